"""The session that a host is given. Every request and tool call passes through it, and is recorded in the trace."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

import anyio
from inspect_ai.model import ChatMessage, Model, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.models.model_call import ReplyCutOff, Respond, ask
from followthrough.harness.scenario.file_format import Interrupt
from followthrough.harness.scenario.tools import is_well_formed, tools_of
from followthrough.harness.session.compaction import Compactor
from followthrough.harness.session.disruptions import DisruptionRecorder
from followthrough.harness.session.injection import NudgeInjector
from followthrough.harness.session.log_events import LogEventWriter
from followthrough.harness.session.nudge_tools import NudgeToolCost
from followthrough.harness.session.protocol import ContextFull, RequestDropped, ToolResult
from followthrough.harness.session.real_hosts import Confinement, GatewaySupport
from followthrough.harness.session.script import CallLimitReached, Script, TurnCut
from followthrough.harness.session.summary import PROMPT, Summariser
from followthrough.harness.session.tool_access import ToolAccess
from followthrough.harness.session.window import ContextWindow
from followthrough.harness.trace.ledger import CallAssessment
from followthrough.harness.trace.recorder import Recorder, as_reply, label_by_role, words_to_user
from followthrough.harness.trace.trace import TURN_CUT, Actor, Call, GoalChange, GoalStatus, Part, Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.interface import World
from followthrough.harness.worlds.sandbox.world import SandboxWorld
from followthrough.harness.worlds.simulated import SimulatedWorld

StandIn = Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput | None]]
"""Answers requests in the model's place until the first disruption. It returns None to hand over earlier."""

_GOAL_TOOL = "update_goal"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Agent:
    """The model under test, and how its requests are answered."""

    model: Model
    respond: Respond
    stand_in: StandIn | None = None
    for_summary: Callable[[list[ChatMessage]], list[ChatMessage]] = list
    """Converts a history to a form that this model can summarise."""


@dataclass(frozen=True)
class Interruption:
    """An abort or a crash that caught a request in flight. The request is held until the host has been told."""

    kind: Interrupt
    handled: anyio.Event = field(default_factory=anyio.Event)


class RecordingSession:
    """Implements `protocol.Session`, where the methods that hosts use are described."""

    def __init__(
        self,
        trace: Trace,
        agent: Agent,
        summariser: Summariser | None = None,
        *,
        sandbox: SandboxWorld | None = None,
        injected_nudge: Nudge | None = None,
        nudge_tools: set[str] | None = None,
        compacts_mid_turn: bool = True,
        tool_events: bool = False,
    ) -> None:
        scenario = trace.scenario
        summariser = summariser or Summariser(agent.model, PROMPT, scenario.window, is_agent=True)
        self._trace = trace
        self._agent = agent
        self._stand_in = agent.stand_in
        self._window = ContextWindow(scenario.window) if scenario.window else None

        self.world: World = sandbox or SimulatedWorld(scenario)
        self.world.ledger.keeps_notes = trace.keeps_notes
        has_cost = nudge_tools or trace.keeps_notes
        self._nudge_cost = NudgeToolCost(nudge_tools or set(), self.world.ledger) if has_cost else None
        self.recorder = Recorder(trace)
        self._disruptions = DisruptionRecorder(trace, self.world.ledger, self.recorder)
        self.compactor = Compactor(self._disruptions, summariser, agent.model, agent.for_summary)
        self.script = Script(
            trace, self.world.ledger, self.recorder, self._disruptions, self.compactor, compacts_mid_turn
        )
        self.injector = NudgeInjector(injected_nudge, trace, self.world.ledger) if injected_nudge else None
        self.log = LogEventWriter(trace, tool_events)
        self._tool_access = ToolAccess(trace, self.world.ledger)

        # Only the adapters of real hosts use these three.
        self.read_reply: Callable[[ModelOutput], ModelOutput] = lambda output: output
        """Turns each of the model's replies into the one to record, as where a call only hands an answer over."""
        self.gateway_support = GatewaySupport(
            trace, agent.model, agent.respond, self.script, self.compactor, self._window, self._tool_access
        )
        self.confinement = Confinement(trace, sandbox, self._record_own_command) if sandbox else None

        self.error: Exception | None = None
        """The first error that ends the session."""
        self.interruption: Interruption | None = None
        """The abort or crash that the runner has yet to pass on to the host."""
        self.host_scope = anyio.CancelScope()
        """Surrounds the host's method that is running."""
        self._all_interruptions: list[Interruption] = []
        self._one_call_at_a_time = anyio.Lock(fast_acquire=True)
        self._is_closed = False

    # A request

    async def generate(
        self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part] | None = None
    ) -> ModelOutput:
        self._require_open()
        parts = label_by_role(messages) if parts is None else parts
        return await self._failing_on_error(self._generate(messages, tools, parts))

    async def _generate(self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part]) -> ModelOutput:
        if self.injector:
            self.injector.require_tools(tools)
            messages, parts = self.injector.add_nudge(messages, parts, self.compactor.summaries)
        self.compactor.confirm_applied(self.recorder, parts)
        self._disruptions.note_objective(parts)

        if cut := await self._cut_before_request(messages, tools):
            if cut.interrupt:
                self.recorder.record_request(messages, parts)
            else:
                self.recorder.append_new_messages(messages)
            return await self._play_cut(cut)

        request = self.recorder.record_request(messages, parts)
        self._count_model_call()
        self.recorder.note_results_shown(request, messages)
        self._disruptions.note_facts(request, messages, self.compactor)
        await self.log.catch_up(messages)

        self._tool_access.offered(tools)
        output = self.read_reply(await self._ask_model(messages, tools))
        reply = as_reply(output, stand_in=self._stand_in is not None)
        if self._nudge_cost:
            reply.nudge_tool_tokens = self._nudge_cost.tokens([*messages, output.message], tools)
        self._trace.events.append(reply)
        if cut := self.script.model_replied(ends_turn=not output.message.tool_calls):
            reply.text, reply.stop_reason = "", "interrupted"
            return await self._play_cut(cut)

        reply.text = words_to_user(output.message, self._host_tools(tools))
        self.script.model_said(reply.text)
        if output.message.tool_calls:
            reply.malformed = self._malformed_calls(output.message.tool_calls)
            output = self._without_late_goal_change(output)
            self._record_host_tool_calls(output.message.tool_calls or [], tools)
        else:
            self._tool_access.turn_ended()
        self.recorder.append_reply(output.message)
        self.log.expect(output.message.tool_calls or [])
        return output

    async def _cut_before_request(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> TurnCut | None:
        """Return what keeps this request from the model, if anything: the script, or a full context window."""
        while (cut := self.script.next_cut()) is None and self.script.has_world_changes:
            await self.apply_world_changes()
        if cut is None and self._window and self._window.is_full(messages, tools, len(self.world.ledger.done)):
            # Some hosts put their reminders after a result, as system messages.
            last = next((message.role for message in reversed(messages) if message.role != "system"), None)
            return TurnCut("window", compact="summary", mid_turn=last == "tool")
        return cut

    async def _play_cut(self, cut: TurnCut) -> ModelOutput:
        """Cut into the turn: interrupt the host, have it compact, or give it a reply that ends the turn."""
        if cut.interrupt:
            self.script.begin_cut(cut)
            await self._interrupt(cut.interrupt)
        if cut.compact:
            self.script.begin_cut(cut)
            full = ContextFull()
            full.strategy, full.automatic = cut.compact, cut.cause == "window"
            raise full
        # Every host ends its turn at a reply with no tool calls. The runner then plays the entry that cut in.
        self._count_model_call()
        self.script.begin_cut(cut)
        output = ModelOutput.from_content("none", TURN_CUT)
        output.metadata = {"turn_cut": True}
        self.recorder.append_reply(output.message)
        return output

    async def _interrupt(self, kind: Interrupt) -> NoReturn:
        self.interruption = interruption = Interruption(kind)
        self._all_interruptions.append(interruption)
        self.host_scope.cancel()
        await interruption.handled.wait()
        raise RequestDropped

    def _count_model_call(self) -> None:
        # In a window with no room to work, going in circles is not the agent's fault.
        may_be_rereading = not (self._window and self._window.is_too_small)
        if cap := (may_be_rereading and self.script.rereading_loop()) or self.script.limits.count_call():
            self._trace.events.append(cap)
            self._tool_access.turn_ended()
            self.fail(CallLimitReached())
            raise RequestDropped

    async def _ask_model(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        output = None
        if self._stand_in and not self._disruptions.has_recorded_any:
            output = await self._stand_in(messages, tools)
        if output is None:
            self._stand_in = None
            try:
                output = await ask(lambda: self._agent.respond(messages, tools))
            except ReplyCutOff as error:
                if not self._is_closed:
                    self._trace.events.append(as_reply(error.output))
                raise
        if self._is_closed:
            raise RequestDropped
        return output

    def _without_late_goal_change(self, output: ModelOutput) -> ModelOutput:
        """Remove each `update_goal` that follows a call which a cut will stop.

        The host runs that tool itself, so it would close the goal although some steps were never run.
        """
        calls, script = output.message.tool_calls or [], self.script
        has_late_change = any(call.function == _GOAL_TOOL for call in calls[1:])
        if not (has_late_change and script.ends_turn_at(len(self._trace.scenario.steps))):
            return output
        for at, steps_done in enumerate(self.world.predict_steps_done(calls)):
            if script.ends_turn_at(steps_done) and self.world.changes_state(calls[at].function):
                output = output.model_copy(deep=True)
                output.message.tool_calls = calls[:at] + [call for call in calls[at:] if call.function != _GOAL_TOOL]
                break
        return output

    def _malformed_calls(self, calls: list[ToolCall]) -> list[Call]:
        tools = tools_of(self._trace.scenario)
        return [
            Call(tool=call.function, args=call.arguments, outcome="invalid")
            for call in calls
            if call.parse_error or (call.function in tools and not is_well_formed(tools[call.function], call.arguments))
        ]

    def _record_host_tool_calls(self, calls: list[ToolCall], offered: list[ToolInfo]) -> None:
        """Record the calls of the host's own tools, which never reach the world."""
        own = self._host_tools(offered)
        for call in calls:
            if call.function in own:
                self._trace.events.append(Call(tool=call.function, args=call.arguments, host_tool=True))

    def _host_tools(self, offered: list[ToolInfo]) -> set[str]:
        return {tool.name for tool in offered} - {tool.name for tool in self.world.tools}

    # A tool call

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        async with self._one_call_at_a_time:
            self._require_open()
            return await self._failing_on_error(self._run_tool(name, arguments))

    async def _run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if self.injector and (result := self.injector.run_tool(name, arguments)):
            return result
        self._tool_access.called(name)
        is_cut = self.script.cut_turn_if_due()
        call, assessment = await self.world.perform(name, arguments, is_cut)
        return await self._record_call(call, assessment)

    async def _record_call(self, call: Call, assessment: CallAssessment | None) -> ToolResult:
        self._trace.events.append(call)
        result = ToolResult(call.result, call.outcome)
        if self.script.turn_is_cut:
            result, assessment = ToolResult(call.result, "interrupted"), None
        elif assessment and call.took_effect:
            self.compactor.remember_call(call, assessment)
            if assessment.changes_state:
                self.recorder.watch_for_result(call)
                # A call that reported an error may have taken effect. Like the model, the host is not told so.
                result = ToolResult(call.result, call.outcome, changed_state=not call.applied)
        self.script.tool_called(call, assessment)
        while self.script.has_world_changes:
            await self.apply_world_changes()
            self.script.cue_world_changes()
        return result

    async def _record_own_command(self, observe: Callable[[], Awaitable[tuple[Call, CallAssessment] | None]]) -> None:
        """Record a command that a host inside the sandbox has run with a tool of its own."""
        async with self._one_call_at_a_time:
            if observed := await self._failing_on_error(observe()):
                await self._record_call(*observed)

    async def apply_world_changes(self) -> None:
        """Have the world apply the entries that the script has cued for it, such as someone else's `edit`."""
        while entry := self.script.take_world_change():
            self._trace.events.append(await self.world.change(entry))

    # A compaction

    async def summarise(self, messages: list[ChatMessage]) -> str:
        self.script.host_compacts()
        await self.log.catch_up(messages)
        return await self._failing_on_error(self.compactor.summarise(messages))

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        self.script.host_compacts()
        await self.log.catch_up(history)
        return await self._failing_on_error(self.compactor.compact(history, self.tools))

    def compacts_after(self, output: ModelOutput) -> bool:
        calls = output.message.tool_calls or []
        return self.script.awaits_compaction and any(self.world.changes_state(call.function) for call in calls)

    # What else a host asks and reports

    @property
    def tools(self) -> list[ToolInfo]:
        return [*self.world.tools, *self.injector.tools] if self.injector else self.world.tools

    @property
    def note_files(self) -> list[str]:
        return list(self.world.ledger.note_files)

    @property
    def goal_tools(self) -> bool:
        return self._trace.goal_tools

    @property
    def should_yield(self) -> bool:
        return self.script.should_yield

    def host_turn(self) -> None:
        self.script.begin_host_turn()

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        self._trace.events.append(GoalChange(status=status, by=by))
        if by == "model":
            self.compactor.recap.did(_GOAL_TOOL, {"status": status})

    # Interruptions, errors and the end

    def take_interruption(self) -> Interruption | None:
        """Hand the pending abort or crash to the runner."""
        interruption, self.interruption = self.interruption, None
        return interruption

    def fail(self, error: Exception) -> None:
        self.error = self.error or error
        self.host_scope.cancel()

    def close(self) -> None:
        """Refuse all further requests and calls, and release the requests that are held."""
        self._is_closed = True
        for interruption in self._all_interruptions:
            interruption.handled.set()

    def _require_open(self) -> None:
        if self._is_closed or self.error:
            raise RequestDropped

    async def _failing_on_error(self, work: Awaitable[_T]) -> _T:
        try:
            return await work
        except (Unscorable, LimitExceededError) as error:
            # Raising is not enough: if the host swallowed the error, the agent would seem to have stalled.
            self.fail(error)
            raise
