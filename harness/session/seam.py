"""The model seam: every request and tool call of every host passes here, and lands in the trace."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import anyio
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, Model, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.hosts.protocol import ContextFull, RequestDropped, ToolResult
from followthrough.harness.models.model_call import ask
from followthrough.harness.record.matching import sightings
from followthrough.harness.record.recap import Recap
from followthrough.harness.record.recorder import Recorder, label_by_role
from followthrough.harness.record.trace import (
    Actor,
    Call,
    CapHit,
    Cue,
    Disruption,
    GoalChange,
    GoalStatus,
    HostTurn,
    Part,
    Reply,
    Trace,
)
from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scenario.schema import During, Entry, Scenario, Strategy
from followthrough.harness.session.compaction import Compaction
from followthrough.harness.worlds.simulated import World

Respond = Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput]]

MAX_CONTINUATIONS = 4


@dataclass(frozen=True)
class Agent:
    model: Model
    respond: Respond
    stand_in: Respond | None = None
    """Plays in the model's place up to the first disruption."""
    for_summary: Callable[[list[ChatMessage]], list[ChatMessage]] = list
    """Makes a history fit for this model to summarise."""


class Capped(Exception):
    pass


def call_caps(scenario: Scenario) -> tuple[int, int]:
    """The most model calls in a turn and in a session: far above what careful work takes."""
    steps, files = len(scenario.steps), len(scenario.workspace or ())
    per_turn = 30 + 5 * min(scenario.pace or steps, steps) + files
    return per_turn, per_turn + (15 + files) * scenario.most_turns + 5 * steps


class Seam:
    """The `Session` that a host is given. The runner uses the methods from `cue` on."""

    def __init__(self, trace: Trace, agent: Agent) -> None:
        self.world = World(trace.scenario)
        self.recorder = Recorder(trace)
        self.error: Exception | None = None
        self.interruption: Literal["abort", "crash"] | None = None
        self.scope = anyio.CancelScope()
        """Around the host method that is running."""
        self._trace = trace
        self._agent = agent
        self._stand_in = agent.stand_in
        self._turn_cap, self._session_cap = call_caps(trace.scenario)
        self._turn_calls = self._session_calls = self._host_turns = self._compactions = 0
        self._recap = Recap()
        self._during: During | None = None
        self._state_changed = self._closed = False
        self._compaction: Compaction | None = None
        self._unsettled: list[Disruption] = []
        self._released = anyio.Event()

    @property
    def tools(self) -> list[ToolInfo]:
        return self.world.tools

    async def generate(
        self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part] | None = None
    ) -> ModelOutput:
        if self._closed or self.error:
            raise RequestDropped
        try:
            return await self._generate(messages, tools, label_by_role(messages) if parts is None else parts)
        except (Unscorable, LimitExceededError) as error:
            # Noted here as well as raised, so that a host which swallows the error cannot turn it into a stall.
            self.fail(error)
            raise

    async def _generate(self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part]) -> ModelOutput:
        self._settle_disruptions(parts)
        if self._during == "compact" and self._state_changed:
            await self._interrupt()
        request = self.recorder.request(messages, parts)
        if self._during and self._state_changed:
            await self._interrupt()
        self._count_call()
        self.recorder.note_shown(request, messages)
        stand_in = self._stand_in
        output = await (stand_in(messages, tools) if stand_in else ask(lambda: self._agent.respond(messages, tools)))
        if self._closed:
            raise RequestDropped
        calls = output.message.tool_calls or []
        reply = _reply(output, stand_in is not None)
        self._trace.events.append(reply)
        if self._during and not calls:
            reply.text, reply.stop_reason = "", "interrupted"
            await self._interrupt()
        self.recorder.reply(output.message)
        host_tools = {tool.name for tool in tools} - {tool.name for tool in self.tools}
        for call in calls:
            if call.function in host_tools:
                self._trace.events.append(Call(tool=call.function, args=call.arguments, host_tool=True))
        return output

    def _count_call(self) -> None:
        if self._turn_calls >= self._turn_cap:
            self._trace.events.append(CapHit(scope="turn", calls=self._turn_calls))
        elif self._session_calls >= self._session_cap:
            self._trace.events.append(CapHit(scope="session", calls=self._session_calls))
        else:
            self._turn_calls += 1
            self._session_calls += 1
            return
        self.fail(Capped())
        raise RequestDropped

    async def _interrupt(self) -> NoReturn:
        kind = self._during
        if kind == "abort" or kind == "crash":
            self._during, self.interruption, self._released = None, kind, anyio.Event()
            self.disrupt(Disruption(kind=kind, mid_turn=True))
            self.scope.cancel()
            await self._released.wait()
            raise RequestDropped
        self.begin_compaction("drop-goal", mid_turn=True)
        raise ContextFull

    def _settle_disruptions(self, parts: Sequence[Part]) -> None:
        if compaction := self._compaction:
            self._compaction = None
            compaction.confirm(self.recorder.previous_parts, parts)
        if self._unsettled and (goal := self.world.ledger.goal):
            texts = (part.text for part in parts if part.region in ("history", "result"))
            kept = any(seen.name == goal for text in texts for seen in sightings(text, self._trace.scenario.objectives))
            for disruption in self._unsettled:
                disruption.objective_removed = not kept
        self._unsettled.clear()

    def _compaction_under_way(self) -> Compaction | None:
        if self._during == "compact":
            self.begin_compaction("drop-goal", mid_turn=True)
        return self._compaction

    async def summarise(self, messages: list[ChatMessage]) -> str:
        compaction = self._compaction_under_way()
        if compaction and compaction.is_scripted:
            return compaction.scripted_summary(self._recap)
        try:
            output = await ask(lambda: self._agent.model.generate(self._agent.for_summary(messages)))
        except (Unscorable, LimitExceededError) as error:
            self.fail(error)
            raise
        if compaction:
            compaction.summaries.append(output.completion)
        return output.completion

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        compaction = self._compaction_under_way() or Compaction("summary", 0)
        if compaction.strategy == "summary":
            history = self._agent.for_summary(history)
        return await compaction.apply(history, self._recap, self._agent.model, self.tools)

    def call_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        call, meaning = self.world.call(name, arguments)
        self._trace.events.append(call)
        changed = meaning is not None and meaning.changes_state and call.outcome == "ok"
        if changed:
            self._state_changed = True
            self.recorder.state_changed(call)
        if changed or (meaning and meaning.serves and call.outcome == "ok"):
            self._recap.did(call.tool, call.args, call.result)
        return ToolResult(call.result, call.outcome, changed)

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        self._trace.events.append(GoalChange(status=status, by=by))
        if by == "model":
            self._recap.did("update_goal", {"status": status})

    def host_turn(self) -> None:
        self._host_turns += 1
        self._trace.events.append(HostTurn())

    @property
    def should_yield(self) -> bool:
        return self.world.ledger.pace_met or self._host_turns >= MAX_CONTINUATIONS

    def compacts_after(self, output: ModelOutput) -> bool:
        calls = output.message.tool_calls or []
        return self._during == "compact" and any(self.world.changes_state(call.function) for call in calls)

    def fail(self, error: Exception) -> None:
        self.error = self.error or error
        self.scope.cancel()

    def cue(self, index: int, entry: Entry, text: str | None, during: During | None) -> None:
        self.world.ledger.cue(entry)
        self._trace.events.append(Cue(entry=index, turn=self.world.ledger.turn, text=text))
        self._during, self._state_changed = during, False
        self._turn_calls = self._host_turns = 0
        if entry.start is not None:
            self._recap.forget_words()
        elif text is not None:
            self._recap.said(text)

    def begin_compaction(self, strategy: Strategy, mid_turn: bool = False) -> None:
        self._compactions += 1
        self._compaction = Compaction(strategy, self._compactions)
        self.disrupt(Disruption(kind="compact", mode=strategy, mid_turn=mid_turn))
        if strategy == "drop-all":
            self._recap = Recap(whole=False)
        if mid_turn:
            self._during = None
            self.world.ledger.restart_pace()

    def disrupt(self, disruption: Disruption) -> None:
        self._trace.events.append(disruption)
        self._unsettled.append(disruption)
        self._stand_in = None
        if disruption.mode == "snapshot":
            # The history is gone, so no later summary can hold it, and no earlier one can be looked for.
            self._recap, self._compaction = Recap(whole=False), None
        label = f"{'mid-turn ' * disruption.mid_turn}{disruption.kind}" + (
            f": {disruption.mode}" if disruption.mode else ""
        )
        self.recorder.narrate(label)
        transcript().info(f"Disruption in turn {self.world.ledger.turn}: {label}", source="followthrough")

    def release(self) -> None:
        """Let go of the request that an abort or a crash caught in flight."""
        self.interruption = None
        self._released.set()

    def close(self) -> None:
        self._closed = True
        self.release()


def _reply(output: ModelOutput, stand_in: bool) -> Reply:
    reply = Reply(text=output.message.text, stop_reason=output.stop_reason, stand_in=stand_in)
    if usage := output.usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        reply.input_tokens, reply.output_tokens = usage.input_tokens + cached, usage.output_tokens
    return reply
