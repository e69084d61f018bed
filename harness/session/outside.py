"""What a session does for a host that it sees only at the gateway: requests beside the agent's, and its compactions."""

from collections.abc import Iterable, Mapping

from inspect_ai.model import ChatMessage, ChatMessageTool, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.hosts.protocol import GoalCommand
from followthrough.harness.models.model_call import ask
from followthrough.harness.models.provider_rules import Sender
from followthrough.harness.session.agent import Agent
from followthrough.harness.session.director import Director
from followthrough.harness.session.disruptions import Disruptions
from followthrough.harness.session.summary import Summariser
from followthrough.harness.session.window import Window
from followthrough.harness.trace.trace import Call, Reply, Trace


class Outside:
    def __init__(
        self,
        trace: Trace,
        agent: Agent,
        summariser: Summariser,
        director: Director,
        disruptions: Disruptions,
        window: Window | None,
    ) -> None:
        self.needs_tools = trace.scenario.form != "delivery"
        self.summarises_history = summariser.is_reference
        self._trace, self._agent, self._summariser = trace, agent, summariser
        self._director, self._disruptions, self._window = director, disruptions, window

    def use_goal_commands(self, commands: Mapping[GoalCommand, str]) -> None:
        self._director.goal_commands = commands

    def withheld(self, tools: Iterable[str]) -> None:
        self._trace.withheld_tools = sorted({*self._trace.withheld_tools, *tools})

    def leave_room_for(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> None:
        if self._window:
            self._window.widen(messages, tools)

    async def answer(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        respond = self._agent.respond if tools else Sender(self._agent.model)
        return await ask(lambda: respond(messages, tools))

    async def summary(self, request: list[ChatMessage], history: list[ChatMessage], has_prompt: bool) -> str:
        if self.summarises_history:
            # It cannot read a history that the host has written out as prose.
            request = [*history, *self._results_after(history)]
        elif not has_prompt:
            request = self._summariser.request(request)
        return await self._disruptions.summarise(request)

    def _results_after(self, history: list[ChatMessage]) -> list[ChatMessage]:
        """Those of the last reply's calls, which no agent request has shown yet."""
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

    def compacted(self, by_summary: bool, mid_turn: bool) -> None:
        if not self._disruptions.is_compacting:
            self._disruptions.begin_compaction("summary" if by_summary else "trim", mid_turn, automatic=True)
            self._director.caps.allow_for_compaction()
        self._disruptions.take_as_applied()
