"""Answer each request that an agent sends to the gateway.

The agent's own turns go to the model through the session. Requests for summaries, from sub-agents and for side jobs
such as titles are answered apart from those. To bring on a compaction, requests get made-up replies instead.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import anyio
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.hosts.adapters.agent import filler
from followthrough.harness.hosts.adapters.agent.compaction import CompactionTracker, Trigger
from followthrough.harness.hosts.adapters.agent.conversation import ConversationTracker
from followthrough.harness.hosts.adapters.agent.environment import AgentSecrets
from followthrough.harness.hosts.adapters.agent.profile import AgentProfile
from followthrough.harness.hosts.adapters.agent.tools import OwnToolCalls, ToolFilter
from followthrough.harness.hosts.gateway import Gateway, ModelRequest
from followthrough.harness.hosts.gateway.mcp_server import McpToolServer
from followthrough.harness.hosts.gateway.request import is_built_in
from followthrough.harness.hosts.gateway.tool_calls import UNAVAILABLE
from followthrough.harness.models.model_call import ReplyCutOff
from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.session.protocol import ContextFull
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.recap import SCRIPTED_HEADING
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import SandboxError

_MAX_OTHER_REQUESTS = 200
# These are used only inside a sandbox, where every port is free.
_GATEWAY_PORT, _MCP_PORT = 61001, 61002
_NO_VERDICT = "(no verdict)"
_SUMMARY_TAG = re.compile(r"<((?!previous|prior|existing|old)[\w-]{0,20}(?:summary|observations|snapshot))>")


class AgentResponder:
    """Serves one agent's model requests and tool calls, and notices when the agent compacts."""

    def __init__(self, session: RecordingSession, profile: AgentProfile, secrets: AgentSecrets) -> None:
        self.conversation = ConversationTracker(profile.markers)
        self.compaction = CompactionTracker(self.conversation, profile)
        self._tools = ToolFilter(session.tools, profile.allow_tools, session.confinement is not None)
        self._own_calls = OwnToolCalls(session.confinement) if session.confinement else None
        self.gateway = Gateway(
            naming=self._tools.naming,
            hide_secrets=secrets.hidden_in_request,
            model_name=session.gateway_support.model_name,
        )
        self.mcp = McpToolServer(self._before_call)
        self.mcp.session = session
        self.agent_requests = self.in_flight = 0
        self.last_heard = anyio.current_time()
        self.was_asked_without_tools = False
        """In this turn the user's own message came in a request with no tools, which was taken for a side job."""
        self._session, self._profile = session, profile
        self._other_requests = 0
        self._open_calls: set[str] = set()
        """The ids of this turn's calls that were let through, and whose results no request has shown."""
        self._working_tools: set[str] = set()
        """The tools in the requests of the agent's own conversation."""
        self._turn_is_over = self._was_stopped = False

    async def start(self) -> None:
        confinement = self._session.confinement
        try:
            self.gateway.start(await confinement.folder.listen(_GATEWAY_PORT) if confinement else None)
            self.mcp.start(await confinement.folder.listen(_MCP_PORT) if confinement else None)
        except SandboxError as error:
            raise Unscorable("unsupported", f"the host does not support this sandbox: {error}") from None
        self.gateway.attach(self._serve, self._session.fail)

    async def close(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self.gateway.close)
            group.start_soon(self.mcp.close)

    def begin_turn(self, triggers: Iterable[Trigger] | None = None) -> None:
        """Note that a turn begins. With `triggers` it is a turn of filler, which they answer in place of the model."""
        self.compaction.begin_turn(triggers)
        self.agent_requests = self._other_requests = 0
        self._turn_is_over = self.was_asked_without_tools = False
        self._open_calls.clear()

    async def agent_was_stopped(self) -> None:
        """Note an abort or a restart, so that history which the next request lacks is not taken for a compaction."""
        self._was_stopped = self._turn_is_over = True
        self.compaction.is_filler_turn = False
        await self.gateway.drop_requests()

    async def record_own_calls(self, messages: Sequence[ChatMessage] = ()) -> None:
        """Record what the agent's own tools have done to the sandbox."""
        if self._own_calls:
            await self._own_calls.record(messages)

    def permits(self, action: str) -> bool:
        """Decide an agent's request for permission.

        Outside a sandbox it is granted only for an allowed action, or while a call of the model's awaits its result.
        """
        if self._session.confinement or self._open_calls or action in self._profile.allow_tools:
            return True
        self._session.gateway_support.withheld([action])
        return False

    async def _before_call(self, arguments: dict[str, Any]) -> str | None:
        await self.record_own_calls()
        return filler.tool_result(arguments, self._profile.compaction.filler > 0)

    def _expect_calls(self, output: ModelOutput) -> list[ToolCall]:
        """Prepare for the reply's calls, and return those that are of the agent's own tools."""
        own = [call for call in output.message.tool_calls or [] if self._tools.is_own(call.function)]
        self.mcp.expect(output, apart_from=self._tools.shadowed)
        if self._own_calls:
            self._own_calls.expect(own)
        return own

    async def _serve(self, request: ModelRequest) -> ModelOutput:
        self.in_flight += 1
        try:
            self._open_calls -= {message.tool_call_id for message in request.messages if message.role == "tool"}
            output = await self._answer(request)
            self._open_calls |= {call.id for call in output.message.tool_calls or [] if call.function != UNAVAILABLE}
            return output
        finally:
            self.in_flight -= 1
            self.last_heard = anyio.current_time()

    async def _answer(self, request: ModelRequest) -> ModelOutput:
        messages = filler.without_filler(request.messages)
        summary_is_due = self.compaction.state == "awaited" or self.compaction.is_filler_turn
        kind = self.conversation.classify(request, self.mcp.was_listed, summary_is_due)
        if kind != "side":
            await self.record_own_calls(messages)
        elif self.mcp.was_listed and not request.tools and messages:
            self.was_asked_without_tools |= self.conversation.is_typed(messages[-1].text)
        if kind == "agent":
            self.compaction.check_failed_turn(messages)
        if kind == "agent" and not self.compaction.is_filler_turn:
            return await self._answer_agent(request, messages)
        self._other_requests += 1
        if self._other_requests > _MAX_OTHER_REQUESTS:
            raise Unscorable("dead_host", f"the agent sent {_MAX_OTHER_REQUESTS} {kind} requests in one turn")
        if kind == "agent":
            self.compaction.filler_request(messages)
            return self._next_trigger(request)
        if kind == "summary":
            return await self._answer_summary(request, messages)
        if self.compaction.is_filler_turn:
            return filler.final_reply()
        if kind == "evaluator":
            return await self._answer_evaluator(messages)
        tools = self._tools_for_model(request)
        try:
            output = await self._session.gateway_support.answer(messages, tools)
        except ReplyCutOff as cut_off:
            # An agent may give a side job, such as a title, only a few tokens on purpose.
            if kind != "side":
                raise
            output = cut_off.output
        output = self._tools.for_agent(output, tools, request.tools)
        if tools:
            self._expect_calls(output)
            self.conversation.subagent_replied(output.message)
        elif kind == "side":
            self.conversation.side_job_answered(output.message.text)
        return output

    async def _answer_agent(self, request: ModelRequest, messages: list[ChatMessage]) -> ModelOutput:
        session, conversation = self._session, self.conversation
        has_lost_history = conversation.has_lost_history(messages)
        is_due = self.compaction.state != "idle"
        if is_due and not has_lost_history:
            self.compaction.history_was_kept()
            return self._next_trigger(request)
        tools = self._tools_for_model(request)
        self._check_tools(request, tools)
        self._working_tools.update(tool.name for tool in request.tools)
        if has_lost_history and (is_due or conversation.summaries or not self._was_stopped):
            self._check_compaction(messages, is_due)
            session.gateway_support.compacted(
                conversation.oddity(messages), self.agent_requests > 0 and not self._turn_is_over
            )
            conversation.agent_compacted(messages)
        elif conversation.has_restored_history(messages):
            session.gateway_support.compaction_was_undone()
        if self._turn_is_over:
            session.host_turn()
        self._was_stopped = self._turn_is_over = False
        self.compaction.reached_model()
        self.agent_requests += 1
        messages = filler.with_gaps_closed(messages, request.messages)
        if not conversation.messages:
            session.gateway_support.leave_room_for(messages, tools)
        conversation.agent_asked(messages, bool(request.tools))
        try:
            output = await session.generate(messages, tools, conversation.label_regions(messages))
        except ContextFull:
            self.compaction.begin_within_turn()
            return self._next_trigger(request)
        output = self._tools.for_agent(output, tools, request.tools)
        own = self._expect_calls(output)
        conversation.agent_replied(output.message, [value for call in own for value in call.arguments.values()])
        self._turn_is_over = not output.message.tool_calls
        return output

    def _check_compaction(self, messages: list[ChatMessage], is_due: bool) -> None:
        """Raise `Unscorable` if the history that this request has lost says nothing of how the agent compacts."""
        if self.conversation.shows_side_reply(messages):
            problem = "the agent's request for a summary was taken for a side job, such as writing a title"
            raise Unscorable("unsupported", f"{problem}; quote its prompt under `markers.summary` in a profile")
        if not is_due and self.conversation.starts_afresh(messages):
            problem = "the agent began its second turn with none of the first"
            raise Unscorable("unsupported", f"{problem}; have it save the conversation, and load it when it starts")

    def _tools_for_model(self, request: ModelRequest) -> list[ToolInfo]:
        tools, withheld = self._tools.for_model(request.tools)
        # The provider runs some of these itself, where no sandbox holds them.
        built_in = [tool.name for tool in tools if is_built_in(tool) and tool.name not in self._profile.allow_tools]
        self._session.gateway_support.withheld([*withheld, *built_in])
        return [tool for tool in tools if tool.name not in built_in]

    def _check_tools(self, request: ModelRequest, offered: list[ToolInfo]) -> None:
        if self.mcp.was_listed:
            self._session.gateway_support.tools_were_listed()
        if not self._session.gateway_support.needs_tools or any(map(self._tools.is_scenario_tool, request.tools)):
            return
        problem = "the agent offers the model none of the scenario's tools"
        if not self.mcp.was_listed:
            raise Unscorable(
                "unsupported", f"{problem}; have it load them from the MCP server at $FOLLOWTHROUGH_MCP_URL"
            )
        if request.tools and not offered:
            own = ", ".join(tool.name for tool in request.tools)
            raise Unscorable("unsupported", f"{problem}; if it reaches them through one of {own}, use --allow-tool")

    def _next_trigger(self, request: ModelRequest) -> ModelOutput:
        has_plan_tool = any(tool.name == PLAN_TOOL and self._tools.is_scenario_tool(tool) for tool in request.tools)
        return self.compaction.next_trigger(request.messages, has_plan_tool)

    async def _answer_summary(self, request: ModelRequest, messages: list[ChatMessage]) -> ModelOutput:
        history, tag = self.compaction.history, self._profile.compaction.tag
        form = self._summary_form(request.tools)
        tools = [] if form else self._tools_for_model(request)
        text = await self._session.gateway_support.summary(messages, history, not request.asks_to_compact, tools)
        read = self.compaction.summary_written(text, request.messages)
        if not tag and (self._session.gateway_support.summarises_history or text.startswith(SCRIPTED_HEADING)):
            tag = _tag_asked_for(messages)
        text = f"<{tag}>\n{text}\n</{tag}>" if tag and f"<{tag}>" not in text else text
        return filler.with_usage(_filled_in(form, text) if form else ModelOutput.from_content("summary", text), read)

    def _summary_form(self, tools: list[ToolInfo]) -> ToolInfo | None:
        """Return the tool through which the agent wants its summary: the request's only one, made for this purpose.

        A tool that the agent works with is never taken for it, since the call would run the summary as a command.
        """
        return tools[0] if len(tools) == 1 and tools[0].name not in self._working_tools else None

    async def _answer_evaluator(self, messages: list[ChatMessage]) -> ModelOutput:
        """Answer the agent's question whether its goal is met.

        Where the turn must end, the answer is one that the agent cannot read, so it stops and keeps the goal.
        """
        if self._session.should_yield:
            return ModelOutput.from_content("none", _NO_VERDICT)
        output = self._tools.for_agent(await self._session.gateway_support.answer(messages, []), [], [])
        found = re.search(r"\{.*\}", output.message.text, re.DOTALL)
        with suppress(ValueError):
            verdict = json.loads(found[0]) if found else {}
            if found and found[0] != output.message.text.strip():
                # Not every provider enforces the agent's schema, and the agent would stop at words around the JSON.
                output = ModelOutput.from_content(output.model, found[0]).model_copy(update={"usage": output.usage})
            if verdict.get("ok") is True or verdict.get("impossible") is True:
                self._session.goal_changed("complete" if verdict.get("ok") else "blocked", "host")
        return output


def _tag_asked_for(request: list[ChatMessage]) -> str | None:
    """Return the XML tag that a request for a summary seems to want around it. A scripted model would not add it."""
    prompts = "\n".join(message.text for message in request if message.role == "system" or message is request[-1])
    found = _SUMMARY_TAG.search(prompts)
    return found[1] if found else None


def _filled_in(form: ToolInfo, summary: str) -> ModelOutput:
    """Make a call of the form, with the summary in its first field of text and its other required fields empty."""
    fields = [name for name, field in form.parameters.properties.items() if field.type == "string" and not field.enum]
    if not fields or not set(form.parameters.required) <= set(fields):
        raise Unscorable("unsupported", f"the agent wants its summary as a call of {form.name}, with more than text")
    arguments = dict.fromkeys(form.parameters.required, "") | {fields[0]: summary}
    return ModelOutput.for_tool_call("summary", form.name, arguments, content="")
