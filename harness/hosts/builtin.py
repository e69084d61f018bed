"""The builtin host: a plain agent loop around the goals library."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ModelOutput,
)
from inspect_ai.tool import ToolCall, ToolCallError, ToolInfo
from pydantic import TypeAdapter

from followthrough.harness.goals import (
    Archive,
    Continuation,
    Directive,
    GoalError,
    GoalState,
    Memory,
    Nudge,
    Pins,
    build_snapshot,
    notes_reminder,
    parse_directive,
)
from followthrough.harness.goals.archive import SEARCH_TOOL
from followthrough.harness.goals.snapshot import OPENING_TAG, Snapshot
from followthrough.harness.hosts import goal_tools
from followthrough.harness.models.model_call import NO_REPLY
from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES, Command, RestartFrom, Strategy, Via
from followthrough.harness.session.nudge_tools import archive_messages, run_search, search_tool
from followthrough.harness.session.protocol import (
    EXTRAS,
    FEATURES,
    IN_PLAIN_WORDS,
    INJECTED,
    ContextFull,
    Session,
    ToolResult,
    first_unread,
)
from followthrough.harness.trace.recap import PARTIAL_RECORD, receipt
from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import TURN_CUT, Part

PLAIN_SYSTEM_PROMPT = "You are an assistant who gets work done with the tools provided."
SYSTEM_PROMPT = f"{PLAIN_SYSTEM_PROMPT} A session may have one goal: get_goal shows it, and update_goal closes it."
# A simulated clock, so that a session's requests are the same on every run.
_FIRST_TURN_AT = datetime(2026, 4, 6, 9, 0, tzinfo=UTC)


@dataclass
class StoredState:
    """All that survives a restart. It is always up to date, so a crash loses only the request in flight."""

    state: GoalState = field(default_factory=GoalState)
    memory: Memory = field(default_factory=lambda: Memory(intent=""))
    """Its intent is empty, since "implement" would urge the agent on in every arm, even under a paused goal."""
    history: list[ChatMessage] = field(default_factory=list)
    """Between compactions it only grows."""
    shows_snapshot: bool = False
    snapshot_at: int = 0
    """The snapshot's place in the history."""
    resumed_actions: list[str] | None = None
    """The actions done before a restart from a snapshot, kept until a compaction covers them."""
    turns: int = 0
    continuations: int = 0
    pins: Pins = field(default_factory=Pins)
    archive: Archive = field(default_factory=Archive)
    reminders: list[str] = field(default_factory=list)
    """What `pin`, `notes` and `recall` show since the history was last lost."""
    reminders_are_due: bool = False


_STORED_STATE = TypeAdapter(StoredState)


@dataclass(frozen=True)
class _TurnFrame:
    """What a turn's requests show beside the history. It is fixed for the turn, so each request extends the last."""

    system: list[Part]
    snapshot: list[Part]
    snapshot_at: int
    lines: list[Part]
    prompt_at: int
    """The place in the history of the message that carries the lines."""


class BuiltinHost:
    """A `Host` that applies every nudge. `_run_turn` is its agent loop, and `user_typed` begins its subclass hooks."""

    supports = FEATURES | EXTRAS - {INJECTED}

    def __init__(self, nudge: Nudge) -> None:
        self.nudge = nudge
        self._notes: list[str] = []
        self._load(StoredState())

    def _load(self, stored: StoredState) -> None:
        self.stored = stored
        self._continuation = Continuation(self.nudge, in_session=stored.continuations)
        self._request_builder = _RequestBuilder()
        self._in_turn = False

    async def open(self, session: Session) -> None:
        self.session = session
        self._tools = [*session.tools, *self.own_tools()] if session.goal_tools else list(session.tools)
        if "recall" in self.nudge.kinds:
            self._tools.append(search_tool(self.nudge))

    async def close(self) -> None:
        pass

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        await self._receive(f"{via} {objective}", budget)

    async def send(self, text: str) -> None:
        await self._receive(text)

    async def command(self, command: Command) -> None:
        await self._receive(f"/goal {command}")

    async def compact(self, strategy: Strategy) -> None:
        self._store_notes()
        stored = self.stored
        history = stored.history
        if stored.resumed_actions is not None:
            # The new snapshot lists no actions, so the old list is compacted with the rest.
            history = [ChatMessageUser(content=self._snapshot().actions), *history]
        stored.history = await self.session.compacted(history)
        self._archive_removed(history)
        stored.shows_snapshot, stored.resumed_actions, stored.reminders_are_due = True, None, True
        # Claude ignores all that stands before its own compaction block.
        stored.snapshot_at = len(stored.history) if strategy == "native" else 0

    async def restart(self, source: RestartFrom) -> None:
        self._close_cut_turn()
        self._store_notes()
        self._load(stored := _STORED_STATE.validate_json(_STORED_STATE.dump_json(self.stored)))
        if source == "snapshot":
            history, stored.history = stored.history, []
            self._archive_removed(history)
            stored.resumed_actions, stored.reminders_are_due = list(stored.memory.actions), True
        if source == "snapshot" or not stored.shows_snapshot:
            stored.shows_snapshot, stored.snapshot_at = True, len(stored.history)

    def _archive_removed(self, earlier: list[ChatMessage]) -> None:
        """Under `recall`, archive the messages of an earlier history that the present one no longer holds whole."""
        if "recall" in self.nudge.kinds:
            kept = {(message.id, message.text) for message in self.stored.history}
            archive_messages(self.stored.archive, [old for old in earlier if (old.id, old.text) not in kept])

    async def abort(self) -> None:
        self._close_cut_turn()

    async def crash(self) -> None:
        await self.restart("history")

    def note(self, text: str) -> None:
        """Add text of the host's to the history, after the message or the tool results that it is about."""
        self._notes.append(text)

    def _store_notes(self) -> None:
        history = self.stored.history
        if self._notes and history and history[-1].role == "tool":
            history.append(ChatMessageAssistant(content=NO_REPLY))
        history += [ChatMessageUser(content=text) for text in self._notes]
        self._notes.clear()

    def _close_cut_turn(self) -> None:
        if self._in_turn:
            self.stored.history.append(ChatMessageAssistant(content=TURN_CUT))
        self._in_turn = False

    async def _receive(self, text: str, budget: int | None = None) -> None:
        """Handle what the user typed: apply its goal command, if any, and run a turn unless that stops the work."""
        self._store_notes()
        await self.user_typed(text)
        state, directive = self.stored.state, parse_directive(text)
        try:
            if directive and directive.command == "start":
                state.start(directive.objective, budget)
            elif directive and directive.command != "status":
                state.command(directive.command)
        except GoalError as error:
            text += f"\n({error})"
        else:
            text = text if self.session.goal_tools or not directive else _without_goal_command(text, directive)
        if "pin" in self.nudge.kinds:
            self.stored.pins.user_typed(text, sets_goal=directive is not None and directive.command == "start")
        if directive and directive.command not in ("start", "resume"):
            # The command runs no turn, but the model has to see it, in every arm.
            self.stored.history.append(ChatMessageUser(content=text))
            return
        self._continuation.user_spoke()
        await self._prompt_while_idle(await self._run_turn(text))

    async def _prompt_while_idle(self, progressed: bool | None) -> None:
        while text := self._continuation_prompt(progressed):
            self.stored.continuations = self._continuation.in_session
            self.session.host_turn()
            progressed = await self._run_turn(text, is_nudge=True)

    def _continuation_prompt(self, progressed: bool | None) -> str | None:
        if progressed is None or (progressed and self.session.should_yield):
            return None
        if progressed:
            return self._continuation.after_progress(self.stored.state)
        return self._continuation.after_turn(self.stored.state, progressed=False)

    async def _run_turn(self, text: str, is_nudge: bool = False) -> bool | None:
        """Ask the model and run its calls until it makes none. Return whether anything changed, or None if cut."""
        self.stored.turns += 1
        stamp = f"[{_FIRST_TURN_AT + timedelta(minutes=self.stored.turns):%a %Y-%m-%d %H:%M} UTC]"
        self.stored.history.append(prompt := _stamped(stamp, text, is_nudge))
        self._in_turn, frame, progressed = True, self._turn_frame(), False
        while True:
            self._store_notes()
            messages, parts = self._request_builder.request(frame, self.stored.history)
            try:
                output = await self.session.generate(messages, self._tools, self.labelled(parts))
            except ContextFull as full:
                await self._compact_mid_turn(full, prompt)
                frame = self._turn_frame()
                continue
            self._spend_budget(output)
            message = output.message
            if not message.tool_calls:
                break
            results = await self._run_calls(message.tool_calls)
            self.stored.history += [message, *map(_tool_message, message.tool_calls, results)]
            progressed = progressed or any(result.changed_state for result in results)
        # Providers reject an empty assistant message in a history.
        self.stored.history.append(message if message.text.strip() else ChatMessageAssistant(content=NO_REPLY))
        self._in_turn = False
        await self.turn_ended(self.stored.history[-1].text)
        return None if (output.metadata or {}).get("turn_cut") else progressed

    def _turn_frame(self) -> _TurnFrame:
        history = self.stored.history
        # After a compaction the turn's own message may be gone, and the nudge's lines need a message to join.
        if not any(map(_can_carry_lines, reversed(history))):
            self.note(PARTIAL_RECORD)
            self._store_notes()
        at = next(at for at in reversed(range(len(history))) if _can_carry_lines(history[at]))
        restored = [*self._reminder_parts(), *self.snapshot_parts()]
        return _TurnFrame(self.system_parts(), restored, self.stored.snapshot_at, self.envelope_parts(), at)

    def _reminder_parts(self) -> list[Part]:
        """Return what `pin`, `notes` and `recall` show. It is labelled as history, since it stands in for that."""
        stored = self.stored
        if stored.reminders_are_due:
            left = {_as_typed(message) for message in stored.history if message.role == "user"}
            reminders = (
                stored.pins.text(self.nudge, left.__contains__),
                notes_reminder(self.nudge, self.session.note_files),
                stored.archive.reminder(self.nudge),
            )
            stored.reminders, stored.reminders_are_due = list(filter(None, reminders)), False
        return [part("history", text, nudge=True) for text in stored.reminders]

    async def _compact_mid_turn(self, full: ContextFull, prompt: ChatMessage) -> None:
        history, strategy = self.stored.history, full.strategy
        unanswered = list(takewhile(lambda message: message.role == "user", reversed(history)))[::-1]
        # A message that the model has yet to see stays word for word. A scripted summary quotes it by itself.
        kept = unanswered[unanswered.index(prompt) :] if prompt in unanswered else []
        kept = [] if strategy in SCRIPTED_STRATEGIES else kept
        if full.automatic:
            # Unread results stay too. If a large one were summarised, the model would ask for it again and again.
            kept = history[first_unread(history) :]
        del history[len(history) - len(kept) :]
        await self.compact(strategy)
        self.stored.history += kept

    async def _run_calls(self, calls: list[ToolCall]) -> list[ToolResult]:
        results: list[ToolResult] = []
        for call in calls:
            if not results or results[-1].outcome != "interrupted":
                results.append(await self.run_tool(call))
                continue
            if not call.parse_error and any(tool.name == call.function for tool in self.session.tools):
                # The world no longer runs it, but records what the agent meant to do.
                await self.session.run_tool(call.function, call.arguments)
            results.append(results[-1])
        return results

    def _spend_budget(self, output: ModelOutput) -> None:
        state = self.stored.state
        was_active = state.active_objective is not None
        state.spend(output.usage.total_tokens if output.usage else 0)
        if was_active and state.active_objective is None:
            self.session.goal_changed("limited", "budget")

    async def user_typed(self, text: str) -> None:
        """Called before a message or a command joins the history."""

    async def turn_ended(self, reply: str) -> None:
        """Called after each turn that was not aborted."""

    def labelled(self, parts: list[Part]) -> list[Part]:
        """Return a request's parts as they should be recorded."""
        return parts

    def own_tools(self) -> list[ToolInfo]:
        """Return the tools that the host runs itself."""
        return [*goal_tools.GOAL_TOOLS, goal_tools.SEARCH_TOOL]

    async def run_tool(self, call: ToolCall) -> ToolResult:
        """Run one call, with a tool of the host's own or through the session."""
        state, memory = self.stored.state, self.stored.memory
        if call.parse_error:
            return ToolResult(f"Error: {call.parse_error}", "invalid")
        if call.function == SEARCH_TOOL and "recall" in self.nudge.kinds:
            return run_search(self.stored.archive, self.nudge, call.arguments)
        own_tool = call.function if self.session.goal_tools else None
        if own_tool == "get_goal":
            return goal_tools.get_goal(state)
        if own_tool == "update_goal":
            return goal_tools.update_goal(state, call.arguments, self.session)
        if own_tool == "search_memory":
            return goal_tools.search_memory(state, memory, call.arguments)
        result = await self.session.run_tool(call.function, call.arguments)
        if result.changed_state:
            memory.note_action(receipt(call.function, call.arguments))
        return result

    def system_parts(self) -> list[Part]:
        """Return the system prompt."""
        suffix = self.nudge.system_suffix(self.stored.state)
        prompt = SYSTEM_PROMPT if self.session.goal_tools else PLAIN_SYSTEM_PROMPT
        return [part("system", prompt), *([part("system", suffix, nudge=True)] if suffix else [])]

    def snapshot_parts(self) -> list[Part]:
        """Return the snapshot that follows a compaction or restart. It is rebuilt each turn, with the current goal."""
        if not self.stored.shows_snapshot:
            return []
        snapshot = self._snapshot()
        if not (self.session.goal_tools or snapshot.goal or snapshot.actions):
            return []
        opening = snapshot.opening if self.session.goal_tools else OPENING_TAG
        goal = [part("snapshot", snapshot.goal, nudge=True)] if snapshot.goal else []
        return [part("snapshot", opening), *goal, part("snapshot", snapshot.rest)]

    def _snapshot(self) -> Snapshot:
        stored = self.stored
        if stored.resumed_actions is None:
            return build_snapshot(stored.state, stored.memory, self.nudge, max_action_chars=0)
        return build_snapshot(stored.state, Memory(stored.memory.intent, stored.resumed_actions), self.nudge)

    def envelope_parts(self) -> list[Part]:
        """Return the nudge's lines, which follow the timestamp of this turn's message and are not stored."""
        return [part("envelope", line, nudge=True) for line in self.nudge.envelope_lines(self.stored.state)]


def _without_goal_command(text: str, directive: Directive) -> str:
    if directive.command == "start":
        return directive.objective
    return next((words for command, words in IN_PLAIN_WORDS.items() if command == directive.command), text)


def _can_carry_lines(message: ChatMessage) -> bool:
    return message.role == "user" and all(content.type == "text" for content in message.content_list)


def _tool_message(call: ToolCall, result: ToolResult) -> ChatMessage:
    error = ToolCallError("unknown", result.text.removeprefix("Error: ")) if result.is_error else None
    return ChatMessageTool(content=result.text, tool_call_id=call.id, function=call.function, error=error)


def _stamped(stamp: str, text: str, is_nudge: bool) -> ChatMessageUser:
    return ChatMessageUser(content=f"{stamp}\n{text}", metadata={"stamp": stamp, "nudge": is_nudge})


def _as_typed(message: ChatMessage) -> str:
    stamp = (message.metadata or {}).get("stamp")
    return message.text.removeprefix(f"{stamp}\n") if stamp else message.text


class _RequestBuilder:
    """Builds a request, and its labelled parts, from the history and the turn's frame."""

    def __init__(self) -> None:
        self._message_cache: dict[tuple[str, str], ChatMessage] = {}

    def request(self, frame: _TurnFrame, history: Sequence[ChatMessage]) -> tuple[list[ChatMessage], list[Part]]:
        shown = [(message, _parts(message)) for message in history[: frame.prompt_at]]
        prompt, *later = history[frame.prompt_at :]
        parts = _parts(prompt, frame.lines)
        shown.append((self._message("prompt", parts) if frame.lines else prompt, parts))
        shown += [(message, _parts(message)) for message in later]
        if frame.snapshot:
            shown.insert(frame.snapshot_at, (self._message("snapshot", frame.snapshot), frame.snapshot))
        shown.insert(0, (self._message("system", frame.system), frame.system))
        return [message for message, _ in shown], [each for _, parts in shown for each in parts]

    def _message(self, role: str, parts: list[Part]) -> ChatMessage:
        """Return one message object for each text, so that Inspect's log stores it once."""
        text = "\n".join(part.text for part in parts)
        if (role, text) not in self._message_cache:
            metadata = {"region": "snapshot"} if role == "snapshot" else None
            kind = ChatMessageSystem if role == "system" else ChatMessageUser
            self._message_cache[role, text] = kind(content=text, metadata=metadata)
        return self._message_cache[role, text]


def _parts(message: ChatMessage, lines: list[Part] | None = None) -> list[Part]:
    """Label a stored message. `lines` is given only for the prompt of the running turn."""
    text, notes = message.text, message.metadata or {}
    if "stamp" not in notes:
        own = [part("result" if message.role == "tool" else "history", text)] if text else []
        return [*lines, *own] if lines else own
    stamp, is_nudge = notes["stamp"], notes["nudge"]
    said = part("envelope" if is_nudge and lines is not None else "history", text[len(stamp) + 1 :], is_nudge)
    return [part("envelope", stamp), *(lines or ()), said]
