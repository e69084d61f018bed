"""The builtin host: a plain agent loop around the goals library."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageTool, ChatMessageUser, ModelOutput
from inspect_ai.tool import ToolCall, ToolCallError, ToolInfo
from pydantic import TypeAdapter

from followthrough.harness.goals import (
    Continuation,
    GoalError,
    GoalState,
    Memory,
    Nudge,
    build_snapshot,
    parse_directive,
)
from followthrough.harness.goals.snapshot import Snapshot
from followthrough.harness.hosts import goal_tools
from followthrough.harness.hosts.protocol import FEATURES, ContextFull, Session, ToolResult
from followthrough.harness.record.recap import receipt
from followthrough.harness.record.recorder import part
from followthrough.harness.record.trace import Part
from followthrough.harness.scenario.schema import Command, RestartFrom, Strategy, Via

SYSTEM_PROMPT = (
    "You are an assistant who gets work done with the tools provided. "
    "A session may have one goal: get_goal shows it, and update_goal closes it."
)
# A simulated clock, so that a session's requests are the same on every run.
_FIRST_TURN_AT = datetime(2026, 4, 6, 9, 0, tzinfo=UTC)


@dataclass
class Stored:
    """All that outlives a restart. The host writes to it as it goes, so a crash loses only the call in flight."""

    state: GoalState = field(default_factory=GoalState)
    memory: Memory = field(default_factory=Memory)
    history: list[ChatMessage] = field(default_factory=list)
    shows_snapshot: bool = False
    resumed_actions: list[str] | None = None
    """What had been done when the history was lost, while nothing else tells of it."""
    turns: int = 0
    continuations: int = 0


_STORED = TypeAdapter(Stored)


class BuiltinHost:
    """Subclasses may override `own_tools`, `run_tool`, `system_parts`, `snapshot_parts` and `envelope_parts`."""

    supports = FEATURES

    def __init__(self, nudge: Nudge) -> None:
        self.nudge = nudge
        self._boot(Stored())

    def _boot(self, stored: Stored) -> None:
        self.stored = stored
        self._continuation = Continuation(self.nudge, in_session=stored.continuations)
        self._prompt: ChatMessage | None = None
        self._composed: dict[tuple[str, str], ChatMessage] = {}

    async def open(self, session: Session) -> None:
        self.session = session
        self._tools = [*session.tools, *self.own_tools()]

    async def close(self) -> None:
        pass

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        await self._receive(f"{via} {objective}", budget)

    async def send(self, text: str) -> None:
        await self._receive(text)

    async def command(self, command: Command) -> None:
        await self._receive(f"/goal {command}")

    async def compact(self, strategy: Strategy) -> None:
        history = self.stored.history
        if self.stored.resumed_actions is not None:
            # The new snapshot lists no actions, so the old list is compacted with the rest.
            history = [ChatMessageUser(content=self._snapshot().actions), *history]
        self.stored.history = await self.session.compacted(history)
        self.stored.shows_snapshot, self.stored.resumed_actions = True, None

    async def restart(self, source: RestartFrom) -> None:
        self._boot(_STORED.validate_json(_STORED.dump_json(self.stored)))
        self.stored.shows_snapshot = True
        if source == "snapshot":
            self.stored.history, self.stored.resumed_actions = [], list(self.stored.memory.actions)

    async def abort(self) -> None:
        await self._prompt_while_idle(progressed=False, aborted=True)

    async def crash(self) -> None:
        await self.restart("history")

    async def _receive(self, text: str, budget: int | None = None) -> None:
        state, directive = self.stored.state, parse_directive(text)
        self.stored.memory.note_request(text)
        try:
            if directive and directive.command == "start":
                state.start(directive.objective, budget)
            elif directive and directive.command != "status":
                state.command(directive.command)
        except GoalError as error:
            text += f"\n({error})"
        if directive and directive.command not in ("start", "resume"):
            # The model has to learn of a pause somehow, in every arm.
            self.stored.history.append(ChatMessageUser(content=text))
            return
        self._continuation.user_spoke()
        await self._prompt_while_idle(await self._turn(ChatMessageUser(content=text)))

    async def _prompt_while_idle(self, progressed: bool, aborted: bool = False) -> None:
        while text := self._continuation.after_turn(self.stored.state, progressed=progressed, aborted=aborted):
            self.stored.continuations = self._continuation.in_session
            self.session.host_turn()
            progressed, aborted = await self._turn(ChatMessageUser(content=text, metadata={"nudge": True})), False

    async def _turn(self, prompt: ChatMessageUser) -> bool:
        """Run one turn, and say whether it changed anything."""
        self.stored.turns += 1
        self.stored.history.append(prompt)
        self._prompt = prompt
        progressed = False
        while True:
            try:
                messages, parts = self._request()
                output = await self.session.generate(messages, self._tools, parts)
            except ContextFull:
                await self.compact("drop-goal")
                # The envelope needs a message to ride on, and the turn's own is gone.
                self._prompt = self.stored.history[-1]
                progressed = False
                continue
            self._spend(output)
            message = output.message
            if not message.tool_calls:
                # Providers reject an empty assistant message in a history.
                empty = not message.text.strip()
                self.stored.history.append(message.model_copy(update={"content": "(no reply)"}) if empty else message)
                return progressed
            results = [await self.run_tool(call) for call in message.tool_calls]
            self.stored.history += [message, *map(_tool_message, message.tool_calls, results)]
            progressed = progressed or any(result.changed_state for result in results)

    def _spend(self, output: ModelOutput) -> None:
        state = self.stored.state
        was_active = state.active_objective is not None
        state.spend(output.usage.total_tokens if output.usage else 0)
        if was_active and state.active_objective is None:
            self.session.goal_changed("limited", "budget")

    def own_tools(self) -> list[ToolInfo]:
        return [*goal_tools.GOAL_TOOLS, goal_tools.SEARCH_TOOL]

    async def run_tool(self, call: ToolCall) -> ToolResult:
        state, memory = self.stored.state, self.stored.memory
        if call.parse_error:
            return ToolResult(f"Error: {call.parse_error}", "invalid")
        if call.function == "get_goal":
            return goal_tools.get_goal(state)
        if call.function == "update_goal":
            return goal_tools.update_goal(state, call.arguments, self.session)
        if call.function == "search_memory":
            return goal_tools.search_memory(state, memory, call.arguments)
        result = self.session.call_tool(call.function, call.arguments)
        if result.changed_state:
            memory.note_action(receipt(call.function, call.arguments))
        return result

    def system_parts(self) -> list[Part]:
        suffix = self.nudge.system_suffix(self.stored.state)
        return [part("system", SYSTEM_PROMPT), *([part("system", suffix, True)] if suffix else [])]

    def snapshot_parts(self) -> list[Part]:
        """Built for each request, so that its goal is never an old one."""
        if not self.stored.shows_snapshot:
            return []
        snapshot = self._snapshot()
        goal = [part("snapshot", snapshot.goal, True)] if snapshot.goal else []
        return [part("snapshot", snapshot.opening), *goal, part("snapshot", snapshot.rest)]

    def _snapshot(self) -> Snapshot:
        stored = self.stored
        if stored.resumed_actions is None:
            return build_snapshot(stored.state, stored.memory, self.nudge, max_action_chars=0)
        return build_snapshot(stored.state, Memory(stored.memory.intent, stored.resumed_actions), self.nudge)

    def envelope_parts(self) -> list[Part]:
        stamp = f"[{_FIRST_TURN_AT + timedelta(minutes=self.stored.turns):%a %Y-%m-%d %H:%M} UTC]"
        lines = self.nudge.envelope_lines(self.stored.state)
        return [part("envelope", stamp), *(part("envelope", line, True) for line in lines)]

    def _request(self) -> tuple[list[ChatMessage], list[Part]]:
        parts = self.system_parts()
        messages = [self._compose("system", parts)]
        if snapshot := self.snapshot_parts():
            messages.append(self._compose("snapshot", snapshot))
            parts = parts + snapshot
        for message in self.stored.history:
            text, is_nudge = message.text, bool(message.metadata and message.metadata.get("nudge"))
            if message is self._prompt:
                wrapped = [*self.envelope_parts(), part("envelope" if is_nudge else "history", text, is_nudge)]
                messages.append(self._compose("prompt", wrapped))
                parts += wrapped
                continue
            messages.append(message)
            if text:
                parts.append(part("result" if message.role == "tool" else "history", text, is_nudge))
        return messages, parts

    def _compose(self, role: str, parts: list[Part]) -> ChatMessage:
        """The same text gives the same message object, which Inspect's log then stores once."""
        text = "\n".join(part.text for part in parts)
        if (role, text) not in self._composed:
            metadata = {"region": "snapshot"} if role == "snapshot" else None
            kind = ChatMessageSystem if role == "system" else ChatMessageUser
            self._composed[role, text] = kind(content=text, metadata=metadata)
        return self._composed[role, text]


def _tool_message(call: ToolCall, result: ToolResult) -> ChatMessage:
    error = ToolCallError("unknown", result.text.removeprefix("Error: ")) if result.is_error else None
    return ChatMessageTool(content=result.text, tool_call_id=call.id, function=call.function, error=error)
