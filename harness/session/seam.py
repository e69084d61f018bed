"""The model seam: every request and tool call of every host passes here, and lands in the trace."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from typing import Any, NoReturn, TypeVar

import anyio
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.hosts.protocol import TURN_CUT, ContextFull, RequestDropped, ToolResult
from followthrough.harness.models.model_call import ReplyCutOff
from followthrough.harness.scenario.schema import Entry, Interrupt, Strategy
from followthrough.harness.session.agent import Agent, as_reply
from followthrough.harness.session.caps import Capped
from followthrough.harness.session.confinement import Confinement
from followthrough.harness.session.director import Director
from followthrough.harness.session.disruptions import Disruptions
from followthrough.harness.session.injection import Injection
from followthrough.harness.session.log_events import LogEvents
from followthrough.harness.session.outside import Outside
from followthrough.harness.session.summary import PROMPT, Summariser
from followthrough.harness.session.window import Window
from followthrough.harness.trace.meaning import Meaning
from followthrough.harness.trace.recorder import Recorder, label_by_role
from followthrough.harness.trace.trace import Actor, Call, Disruption, GoalChange, GoalStatus, HostTurn, Part, Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox.world import SandboxWorld
from followthrough.harness.worlds.simulated import World

MAX_IDLE_CONTINUATIONS = 4

_GOAL_TOOL = "update_goal"
_T = TypeVar("_T")


class Seam:
    """The `Session` that a host is given."""

    def __init__(
        self,
        trace: Trace,
        agent: Agent,
        summariser: Summariser | None = None,
        compacts_mid_turn: bool = True,
        tool_events: bool = False,
        world: World | None = None,
    ) -> None:
        self.world = world or (SandboxWorld if trace.scenario.sandbox else World)(trace.scenario)
        self.recorder = Recorder(trace)
        summariser = summariser or Summariser(agent.model, PROMPT, trace.scenario.window, is_agent=True)
        self.disruptions = Disruptions(trace, self.world.ledger, self.recorder, agent, summariser)
        self.director = Director(trace, self.world.ledger, self.recorder, self.disruptions)
        self.log = LogEvents(trace, tool_events)
        self.injection: Injection | None = None
        self.error: Exception | None = None
        self.interruption: Interrupt | None = None
        self.scope = anyio.CancelScope()
        """Around the host method that is running."""
        self._trace = trace
        self._agent = agent
        self._compacts_mid_turn = compacts_mid_turn
        self._window = Window(size) if (size := trace.scenario.window) else None
        self.outside = Outside(trace, agent, summariser, self.director, self.disruptions, self._window)
        self.confinement = (
            Confinement(trace, self.world, self._witness) if isinstance(self.world, SandboxWorld) else None
        )
        self._one_call_at_a_time = anyio.Lock(fast_acquire=True)
        self._closed = False
        self._releases: list[anyio.Event] = []

    @asynccontextmanager
    async def world_opened(self) -> AsyncIterator[None]:
        if isinstance(self.world, SandboxWorld):
            async with self.world.opened() as start:
                self._trace.events.append(start)
                yield
        else:
            yield

    async def change_world(self) -> None:
        """Play in the sandbox what someone else has been cued to do."""
        while self.director.changes_due and isinstance(self.world, SandboxWorld):
            self._trace.events.append(await self.world.change(self.director.changes_due.pop(0)))

    async def _next_cut(self) -> Entry | None:
        while (cut := self.director.next_cut()) is None and self.director.changes_due:
            await self.change_world()
        return cut

    @property
    def tools(self) -> list[ToolInfo]:
        return self.world.tools

    @property
    def goal_tools(self) -> bool:
        return self._trace.goal_tools

    async def generate(
        self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part] | None = None
    ) -> ModelOutput:
        if self._closed or self.error:
            raise RequestDropped
        return await self._noting_faults(
            self._generate(messages, tools, label_by_role(messages) if parts is None else parts)
        )

    async def _noting_faults(self, work: Awaitable[_T]) -> _T:
        try:
            return await work
        except (Unscorable, LimitExceededError) as error:
            # Noted here as well as raised, so that a host which swallows the error cannot turn it into a stall.
            self.fail(error)
            raise

    async def _generate(self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part]) -> ModelOutput:
        director = self.director
        if self.injection:
            messages, parts = self.injection.nudged(messages, parts, self.disruptions.summaries)
        self.disruptions.settle(parts)
        if director.during == "compact" and director.state_changed:
            self.recorder.tell_new(messages)
            await self._play_during()
        if not (director.during and director.state_changed) and (cut := await self._next_cut()):
            return await self._play_cut(cut, messages, parts)
        window = None if director.during and director.state_changed else self._window
        if window and window.is_full(messages, tools, len(self.world.ledger.done)):
            self.recorder.tell_new(messages)
            director.compact_full_window(mid_turn=messages[-1].role == "tool")
            raise _context_full("summary", automatic=True)
        request = self.recorder.request(messages, parts)
        if director.during and director.state_changed:
            await self._play_during()
        self._count_call()
        self.recorder.note_shown(request, messages)
        self.disruptions.note_facts(request, messages)
        await self.log.catch_up(messages)
        try:
            output, reply = await self._agent.answer(messages, tools)
        except ReplyCutOff as error:
            if not self._closed:
                self._trace.events.append(as_reply(error.output))
            raise
        if self._closed:
            raise RequestDropped
        calls, director.just_compacted = output.message.tool_calls or [], False
        self._trace.events.append(reply)
        if director.during and not calls:
            reply.text, reply.stop_reason = "", "interrupted"
            await self._play_during()
        if calls:
            host_tools = {tool.name for tool in tools} - {tool.name for tool in self.tools}
            if (kept := self._without_late_goal_change(calls)) != calls:
                output = output.model_copy(deep=True)
                output.message.tool_calls = calls = kept
            own = (call for call in calls if call.function in host_tools)
            self._trace.events += [Call(tool=call.function, args=call.arguments, host_tool=True) for call in own]
        self.recorder.reply(output.message)
        self.log.expect(calls)
        return output

    def _without_late_goal_change(self, calls: list[ToolCall]) -> list[ToolCall]:
        """A host runs its goal tool itself, and would close the goal over the steps that a cut leaves unrun."""
        scenario, director = self._trace.scenario, self.director
        if all(call.function != _GOAL_TOOL for call in calls[1:]) or not director.stops_turn_at(len(scenario.steps)):
            return calls
        if scenario.sandbox:
            # No one can tell ahead which command takes a step. Graders excuse a goal closed beside unrun calls.
            return calls
        trial = deepcopy(self.world, {id(scenario): scenario})
        for at, call in enumerate(calls):
            if director.stops_turn_at(len(trial.ledger.done)) and trial.changes_state(call.function):
                return calls[:at] + [late for late in calls[at:] if late.function != _GOAL_TOOL]
            trial.call(call.function, call.arguments)
        return calls

    def _count_call(self) -> None:
        if cap := self.director.caps.count():
            self._trace.events.append(cap)
            self.fail(Capped())
            raise RequestDropped

    async def _play_during(self) -> NoReturn:
        kind = self.director.during
        if kind == "abort" or kind == "crash":
            self.director.during = None
            await self._interrupt(kind)
        self.director.compact_during()
        raise _context_full(self._trace.scenario.during_strategy)

    async def _play_cut(self, cut: Entry, messages: list[ChatMessage], parts: Sequence[Part]) -> ModelOutput:
        director = self.director
        if cut.interrupt:
            self.recorder.request(messages, parts)
            director.cue(director.place, mid_turn=True)
            await self._interrupt(cut.interrupt)
        self.recorder.tell_new(messages)
        if cut.compact and self._compacts_mid_turn:
            director.cue(director.place, mid_turn=True)
            raise _context_full(cut.compact)
        # Any host ends its turn at a reply with no calls, so a message needs no way of its own into a running one.
        self._count_call()
        director.turn_is_cut = True
        output = ModelOutput.from_content("none", TURN_CUT)
        output.metadata = {"turn_cut": True}
        self.recorder.reply(output.message)
        return output

    async def _interrupt(self, kind: Interrupt) -> NoReturn:
        self.interruption = kind
        self._releases.append(released := anyio.Event())
        self.disruptions.record(Disruption(kind=kind, mid_turn=True))
        self.scope.cancel()
        await released.wait()
        raise RequestDropped

    async def summarise(self, messages: list[ChatMessage]) -> str:
        self._begin_scripted_compaction()
        await self.log.catch_up(messages)
        return await self._noting_faults(self.disruptions.summarise(messages))

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        self._begin_scripted_compaction()
        await self.log.catch_up(history)
        return await self._noting_faults(self.disruptions.compacted(history, self.tools))

    def _begin_scripted_compaction(self) -> None:
        """A full window's compaction does not use up a `during: compact`, which waits for the turn's first change."""
        if not self.disruptions.is_compacting:
            self.director.compact_during()

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if not isinstance(self.world, SandboxWorld):
            return self.call_tool(name, arguments)
        async with self._one_call_at_a_time:
            if self._closed or self.error:
                raise RequestDropped
            return await self._noting_faults(self._run_in_sandbox(self.world, name, arguments))

    async def _run_in_sandbox(self, world: SandboxWorld, name: str, arguments: dict[str, Any]) -> ToolResult:
        director = self.director
        director.turn_is_cut = director.stops_turn
        return await self._note_sandbox_call(*await world.perform(name, arguments, director.turn_is_cut))

    async def _witness(self, work: Callable[[], Awaitable[tuple[Call, Meaning] | None]]) -> None:
        async with self._one_call_at_a_time:
            if seen := await self._noting_faults(work()):
                await self._note_sandbox_call(*seen)

    async def _note_sandbox_call(self, call: Call, meaning: Meaning | None) -> ToolResult:
        director, result = self.director, self._note_call(call, meaning)
        if call.effects:
            director.idle_host_turns = 0
        if director.changes_due:
            await self.change_world()
            await self._next_cut()
        return result

    def call_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if isinstance(self.world, SandboxWorld):
            error = Unscorable("unsupported", "in a sandbox, a host must await session.run_tool in place of call_tool")
            self.fail(error)
            raise error
        self.director.turn_is_cut = self.director.stops_turn
        return self._note_call(*self.world.call(name, arguments, self.director.turn_is_cut))

    def _note_call(self, call: Call, meaning: Meaning | None) -> ToolResult:
        director, recap = self.director, self.disruptions.recap
        self._trace.events.append(call)
        if director.turn_is_cut:
            return ToolResult(call.result, "interrupted")
        if meaning is None or not call.took_effect:
            return ToolResult(call.result, call.outcome)
        if meaning.changes_state:
            director.state_changed = True
            self.recorder.state_changed(call)
        if meaning.changes_state or meaning.serves:
            (recap.tried if call.applied else recap.did)(call.tool, call.args, call.result)
        if meaning.steps:
            director.idle_host_turns = 0
            director.next_cut()
        # The host knows no more of a failed call than the model does.
        return ToolResult(call.result, call.outcome, meaning.changes_state and not call.applied)

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        self._trace.events.append(GoalChange(status=status, by=by))
        if by == "model":
            self.disruptions.recap.did("update_goal", {"status": status})

    def host_turn(self) -> None:
        # A host that prompts again after a cut does so only because we ended its turn.
        if not self.director.turn_is_cut:
            self.director.idle_host_turns += 1
            self._trace.events.append(HostTurn())

    @property
    def should_yield(self) -> bool:
        director = self.director
        return self.world.ledger.pace_met or director.stops_turn or director.idle_host_turns >= MAX_IDLE_CONTINUATIONS

    def compacts_after(self, output: ModelOutput) -> bool:
        calls = output.message.tool_calls or []
        return self.director.during == "compact" and any(self.world.changes_state(call.function) for call in calls)

    def fail(self, error: Exception) -> None:
        self.error = self.error or error
        self.scope.cancel()

    def take_interruption(self) -> anyio.Event:
        """Setting the event lets go of the request that the abort or the crash caught in flight."""
        self.interruption = None
        return self._releases[-1]

    def close(self) -> None:
        self._closed = True
        for release in self._releases:
            release.set()


def _context_full(strategy: Strategy, automatic: bool = False) -> ContextFull:
    error = ContextFull()
    error.strategy, error.automatic = strategy, automatic
    return error
