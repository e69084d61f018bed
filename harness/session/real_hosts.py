"""What a session offers to the adapters of real hosts, beyond the public protocol."""

import shlex
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial

from inspect_ai.model import ChatMessage, ChatMessageTool, ChatMessageUser, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.inspect_internals import served_name
from followthrough.harness.models.model_call import ConversationSender, Respond, ask
from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES, ScriptEntry
from followthrough.harness.scenario.tools import is_sandbox_tool
from followthrough.harness.session.compaction import Compactor
from followthrough.harness.session.disruptions import words_not_in
from followthrough.harness.session.protocol import GoalCommand
from followthrough.harness.session.script import Script
from followthrough.harness.session.tool_access import ToolAccess
from followthrough.harness.session.window import ContextWindow
from followthrough.harness.trace.ledger import CallAssessment
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.trace import Call, Disruption, Oddity, Reply, Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import SandboxFolder
from followthrough.harness.worlds.sandbox.world import SandboxWorld

_BACKGROUND_COMMAND = "# something that the agent left running"

_Observe = Callable[[], Awaitable[tuple[Call, CallAssessment] | None]]


class GatewaySupport:
    """Serves an adapter that sees its agent only through the requests that reach the gateway."""

    def __init__(
        self,
        trace: Trace,
        model: Model,
        respond: Respond,
        script: Script,
        compactor: Compactor,
        window: ContextWindow | None,
        tool_access: ToolAccess,
    ) -> None:
        self._trace = trace
        self._model = model
        self._respond = respond
        self._script = script
        self._compactor = compactor
        self._window = window
        self._tool_access = tool_access
        self._provider_has_compacted = False

    @property
    def model_name(self) -> str:
        """The name of the model under test, as its provider knows it. Agents choose their prompt and tools by it."""
        return served_name(self._model)

    @property
    def needs_tools(self) -> bool:
        """Whether the session is graded by what the agent does, so that the model must be offered the world's tools."""
        return self._trace.scenario.form != "delivery"

    @property
    def summarises_history(self) -> bool:
        """Whether a scripted model writes the summaries. Each then covers the whole history, whatever was asked."""
        return self._compactor.summariser.is_reference

    def is_scripted(self, output: ModelOutput) -> bool:
        """Whether this reply, the latest, is a scripted model's or the session's own, and no real model's."""
        if is_scripted(self._model) or (output.metadata or {}).get("turn_cut"):
            return True
        return next((event.stand_in for event in reversed(self._trace.events) if isinstance(event, Reply)), False)

    def use_goal_commands(self, commands: Mapping[GoalCommand, str]) -> None:
        """Name the agent's goal commands, so that the trace shows what was typed. The others go in plain words."""
        self._script.use_goal_commands(commands)

    def tools_were_listed(self) -> None:
        """Note that the agent has asked for the scenario's tools, so that it is expected to offer them."""
        self._trace.listed_tools = True

    def withheld(self, tools: Iterable[str]) -> None:
        """Record that these tools of the agent's own were kept from the model."""
        self._trace.withheld_tools = sorted({*self._trace.withheld_tools, *tools})

    def leave_room_for(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> None:
        """Widen the scenario's window by this first request: an agent's own prompt may be larger than the window."""
        if self._window:
            self._window.widen(messages, tools)

    async def answer(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        """Send a request that is not graded, such as a sub-agent's, or one for a title."""
        self._tool_access.offered_elsewhere(tools)
        respond = self._respond if tools else ConversationSender(self._model)
        return await ask(lambda: respond(messages, tools))

    async def summary(
        self, request: list[ChatMessage], history: list[ChatMessage], has_prompt: bool, tools: Sequence[ToolInfo] = ()
    ) -> str:
        """Answer a request for a summary. `history` is the agent's last request, with its reply.

        An agent may keep its `tools` in the request, so that the provider's prompt cache still serves it.
        """
        withheld = words_not_in(self._trace.scenario, request)
        if self.summarises_history:
            # A scripted model cannot read a history that the host has written out as prose.
            request = [*history, *self._unshown_results(history)]
        elif not has_prompt:
            request = self._compactor.summariser.with_prompt(request)
        # A scripted model knows a request for a summary by its having no tools, and JSON actions are no native calls.
        takes_tools = not self.summarises_history and isinstance(self._respond, ConversationSender)
        return await self._compactor.summarise(request, tools if takes_tools else (), withheld)

    def _unshown_results(self, history: list[ChatMessage]) -> list[ChatMessage]:
        """Return the results of the last reply's calls, which no request of the agent has held yet."""
        if not history or history[-1].role != "assistant":
            return []
        events = self._trace.events
        reply = max((at for at, event in enumerate(events) if isinstance(event, Reply)), default=0)
        ran = [event for event in events[reply:] if isinstance(event, Call) and not event.host_tool]
        made = [call for call in history[-1].tool_calls or [] if any(call.function == one.tool for one in ran)]
        return [
            ChatMessageTool(content=one.result, tool_call_id=call.id, function=call.function)
            for call, one in zip(made, ran, strict=False)
        ]

    async def native_compaction(
        self, history: list[ChatMessage], tools: list[ToolInfo], instructions: str | None
    ) -> tuple[list[ChatMessage], str | None]:
        """Answer a request for the provider's own compaction, with the new history and its summary, if that is text.

        The provider is asked even where the summary is not left to it, since only its answer shows whether it can
        compact, and which of the user's messages it keeps. If it cannot, this raises `NotImplementedError`.
        """
        compacted = [] if is_scripted(self._model) else (await self._model.compact(history, tools, instructions))[0]
        is_forced = self._compactor.is_compacting and self._last_disruption().mode in SCRIPTED_STRATEGIES
        if is_forced or self.summarises_history or not self._compactor.summariser.is_agent:
            text = await self.summary(history, history, has_prompt=False)
            said = {message.text for message in history if message.role == "user"}
            kept = [message for message in compacted if message.role == "user" and message.text in said]
            return [*kept, ChatMessageUser(content=text)], text
        self._provider_has_compacted = True
        return compacted, None

    def compacted(self, oddity: Oddity | None, mid_turn: bool) -> None:
        """Report that the coming request has lost history, whether or not the script asked for that."""
        oddity = None if self._provider_has_compacted else oddity
        if not self._compactor.is_compacting:
            self._script.begin_automatic_compaction("trim" if oddity == "no_summary" else "summary", mid_turn)
        self._compactor.skip_confirmation()
        event = self._last_disruption()
        event.oddity = oddity
        event.paraphrased |= self._provider_has_compacted
        self._provider_has_compacted = False

    def compaction_was_undone(self) -> None:
        """Report that the coming request holds again all that the last compaction dropped."""
        self._last_disruption().undone = True

    def _last_disruption(self) -> Disruption:
        return next(e for e in reversed(self._trace.events) if isinstance(e, Disruption) and e.kind == "compact")


class Confinement:
    """Serves a host that runs inside the scenario's sandbox, with tools of its own. Its `binds` are read-only there."""

    def __init__(self, trace: Trace, world: SandboxWorld, record: Callable[[_Observe], Awaitable[None]]) -> None:
        self._trace = trace
        self._world = world
        self._record = record

    @property
    def folder(self) -> SandboxFolder:
        return self._world.folder

    async def place(self, files: Mapping[str, str], executable: Sequence[str] = ()) -> None:
        """Write the host's own files into the folder. They do not count as the agent's work."""
        if files:
            self._trace.events.append(await self._world.change(ScriptEntry(edit=dict(files))))
        if executable:
            command = shlex.join(["chmod", "+x", "--", *executable])
            self._trace.events.append(await self._world.change(ScriptEntry(run=command)))

    async def ran(self, calls: Sequence[tuple[str, str]]) -> None:
        """Record commands that the host's own tools ran, each with its result. The last gets all that has changed."""
        failing = [tool for tool in self._world.ledger.failures if is_sandbox_tool(self._trace.scenario, tool)]
        if calls and failing:
            raise Unscorable("unsupported", f"the host does not support `fail: {failing[0]}`: it runs its own tools")
        for number, (command, result) in enumerate(calls or [(_BACKGROUND_COMMAND, "")], 1):
            await self._record(partial(self._observe, command, result, is_last=number >= len(calls)))

    async def _observe(self, command: str, result: str, is_last: bool) -> tuple[Call, CallAssessment] | None:
        call, assessment = await self._world.observe_command(command, result, with_effects=is_last)
        return (call, assessment) if call.effects or command != _BACKGROUND_COMMAND else None
