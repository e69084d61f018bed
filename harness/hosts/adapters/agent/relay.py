"""Answers each request that an agent sends to the gateway."""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal

import anyio
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.hosts.adapters.agent import filler
from followthrough.harness.hosts.adapters.agent.conversation import Conversation
from followthrough.harness.hosts.adapters.agent.own_calls import OwnCalls
from followthrough.harness.hosts.adapters.agent.profile import Profile
from followthrough.harness.hosts.adapters.agent.secrets import Secrets
from followthrough.harness.hosts.adapters.agent.tools import Tools
from followthrough.harness.hosts.gateway import Gateway, ModelRequest
from followthrough.harness.hosts.protocol import ContextFull, GatewaySession
from followthrough.harness.hosts.wire.mcp_tools import McpTools
from followthrough.harness.hosts.wire.offered_tools import UNAVAILABLE
from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.trace.trace import CHARS_PER_TOKEN
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import SandboxError

Push = Literal["fill", "report", "overflow"]
"""One answer that moves an agent towards compacting: more output, a high count of tokens, or an error."""

_MAX_OTHER_REQUESTS = 200
# Inside a sandbox, where every port is free.
_GATEWAY_PORT, _MCP_PORT = 61001, 61002
_NO_VERDICT = "(no verdict)"


class Relay:
    def __init__(self, session: GatewaySession, profile: Profile, secrets: Secrets) -> None:
        self.conversation = Conversation(profile.markers)
        self._tools = Tools(session.tools, profile.allow_tools, session.confinement is not None)
        self._own_calls = OwnCalls(session.confinement) if session.confinement else None
        self.gateway = Gateway(naming=self._tools.naming, hide_secrets=secrets.hidden_in_request)
        self.mcp = McpTools(self._before_call)
        self.mcp.session = session
        self.agent_requests = self.in_flight = 0
        self.last_heard = anyio.current_time()
        self.is_compacting = False
        """The script has asked for a compaction, and no request to the model has shown it yet."""
        self.has_compacted = False
        """Since then the agent has asked for a summary, or dropped history."""
        self._session, self._profile = session, profile
        self._pushes: deque[Push] = deque()
        self._other_requests = self._reported = 0
        self._open_calls: set[str] = set()
        """The ids of this turn's calls that were let through, and whose results no request has shown."""
        self._left_by_compaction: list[ChatMessage] | None = None
        """The history that an earlier compaction left, until the agent's next request to the model."""
        self._is_filler_turn = self._turn_is_over = self._was_disturbed = self._follows_summary = False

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

    def begin_turn(self, pushes: Iterable[Push] | None = None) -> None:
        """With `pushes`, it is a turn of filler that no model takes part in."""
        self._is_filler_turn, self._pushes = pushes is not None, deque(pushes or ())
        self.agent_requests = self._other_requests = 0
        self._turn_is_over = False
        self._open_calls.clear()

    def begin_compaction(self) -> None:
        self._follows_summary = self.is_compacting and bool(self.conversation.summaries)
        if self.is_compacting and self.has_compacted:
            self._left_by_compaction = [ChatMessageUser(content=text) for text in self.conversation.summaries]
        self.is_compacting, self.has_compacted = True, False
        self.conversation.summaries.clear()

    async def disturbed(self) -> None:
        """The agent was stopped. What its next request lacks was lost by that."""
        self._was_disturbed = self._turn_is_over = True
        self._is_filler_turn = False
        await self.gateway.drop_requests()

    def filling(self, reports_usage: bool) -> list[Push]:
        settings = self._profile.compaction
        pushes: list[Push] = ["fill"] * -(-settings.filler // filler.RESULT_TOKENS)
        return [*pushes[:-1], "report"] if reports_usage and settings.usage else pushes

    async def look(self, messages: Sequence[ChatMessage] = ()) -> None:
        """Record what the agent's own tools have done to the sandbox."""
        if self._own_calls:
            await self._own_calls.record(messages)

    def permits(self, action: str) -> bool:
        """Whether an agent that asks for permission gets it. Unless the action is allowed, it must be for a call."""
        if self._session.confinement or self._open_calls or action in self._profile.allow_tools:
            return True
        self._session.outside.withheld([action])
        return False

    async def _before_call(self, arguments: dict[str, Any]) -> str | None:
        await self.look()
        return filler.result(arguments, self._profile.compaction.filler > 0)

    def _expect(self, output: ModelOutput) -> list[ToolCall]:
        """Gives the calls of the agent's own tools."""
        own = [call for call in output.message.tool_calls or [] if self._tools.is_own(call.function)]
        self.mcp.expect(output, apart_from=self._tools.taken)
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
        messages = filler.removed(request.messages)
        kind = self.conversation.kind(request, self.mcp.was_listed, self.is_compacting and not self.has_compacted)
        if kind != "side":
            await self.look(messages)
        if kind == "agent" and not self._is_filler_turn:
            return await self._agent(request, messages)
        self._other_requests += 1
        if self._other_requests > _MAX_OTHER_REQUESTS:
            raise Unscorable("dead_host", f"the agent sent {_MAX_OTHER_REQUESTS} {kind} requests in one turn")
        if kind == "agent":
            if self._left_by_compaction is not None:
                self._left_by_compaction = messages
            # History that the compaction before this one took is no sign of this one.
            self.has_compacted |= not self._follows_summary and self.conversation.has_lost(messages)
            return self._push(request)
        if kind == "summary":
            return await self._summary(request, messages)
        if self._is_filler_turn:
            return filler.last_word()
        if kind == "evaluator":
            return await self._verdict(messages)
        tools = self._offered(request)
        output = self._tools.for_agent(await self._session.outside.answer(messages, tools), tools, request.tools)
        if tools:
            self._expect(output)
            self.conversation.subagent_replied(output.message)
        return output

    async def _agent(self, request: ModelRequest, messages: list[ChatMessage]) -> ModelOutput:
        session, conversation = self._session, self.conversation
        has_lost = conversation.has_lost(messages)
        if self.is_compacting and not has_lost:
            if self.has_compacted and not self._pushes:
                raise Unscorable("compaction_refused", "the agent asked for a summary, and then kept its history")
            self.has_compacted = False
            return self._push(request)
        tools = self._offered(request)
        self._check_tools(request, tools)
        if has_lost and (self.is_compacting or conversation.summaries or not self._was_disturbed):
            session.outside.compacted(bool(conversation.summaries), self.agent_requests > 0 and not self._turn_is_over)
        if self._turn_is_over:
            session.host_turn()
        self.is_compacting = self._was_disturbed = self._turn_is_over = False
        self._left_by_compaction = None
        self.agent_requests += 1
        if not conversation.messages:
            session.outside.leave_room_for(messages, tools)
        conversation.agent_asked(messages, bool(request.tools))
        try:
            output = await session.generate(messages, tools, conversation.labelled(messages))
        except ContextFull:
            self.begin_compaction()
            self._pushes = deque([*self.filling(reports_usage=True), "overflow"])
            return self._push(request)
        output = self._tools.for_agent(output, tools, request.tools)
        own = self._expect(output)
        conversation.agent_replied(output.message, [value for call in own for value in call.arguments.values()])
        self._turn_is_over = not output.message.tool_calls
        return output

    def _offered(self, request: ModelRequest) -> list[ToolInfo]:
        tools, withheld = self._tools.for_model(request.tools)
        self._session.outside.withheld(withheld)
        return tools

    def _check_tools(self, request: ModelRequest, offered: list[ToolInfo]) -> None:
        if not self._session.outside.needs_tools or any(map(self._tools.is_the_worlds, request.tools)):
            return
        problem = "the agent offers the model none of the scenario's tools"
        if not self.mcp.was_listed:
            raise Unscorable(
                "unsupported", f"{problem}; have it load them from the MCP server at $FOLLOWTHROUGH_MCP_URL"
            )
        if request.tools and not offered:
            own = ", ".join(tool.name for tool in request.tools)
            raise Unscorable("unsupported", f"{problem}; if it reaches them through one of {own}, use --allow-tool")

    def _push(self, request: ModelRequest) -> ModelOutput:
        if self.has_compacted:
            return filler.last_word()
        usage = self._profile.compaction.usage
        while self._pushes:
            push = self._pushes.popleft()
            if push == "overflow":
                raise ContextFull
            self._reported = usage if push == "report" else 0
            if any(tool.name == PLAN_TOOL and self._tools.is_the_worlds(tool) for tool in request.tools):
                return filler.call(self._reported or _tokens(request.messages))
        return filler.last_word(self._reported)

    async def _summary(self, request: ModelRequest, messages: list[ChatMessage]) -> ModelOutput:
        conversation, tag = self.conversation, self._profile.compaction.tag
        history = conversation.messages if self._left_by_compaction is None else self._left_by_compaction
        text = await self._session.outside.summary(messages, history, not request.asks_to_compact)
        conversation.summaries.append(text)
        self.has_compacted = True
        text = f"<{tag}>\n{text}\n</{tag}>" if tag and f"<{tag}>" not in text else text
        # An agent may take what the summary saved from the difference between this and the count reported before.
        read, self._reported = self._reported or _tokens(request.messages), 0
        return filler.with_usage(ModelOutput.from_content("summary", text), read)

    async def _verdict(self, messages: list[ChatMessage]) -> ModelOutput:
        """The agent asks whether its goal is met. An answer that it cannot read ends the turn, and keeps the goal."""
        if self._session.should_yield:
            return ModelOutput.from_content("none", _NO_VERDICT)
        output = self._tools.for_agent(await self._session.outside.answer(messages, []), [], [])
        found = re.search(r"\{.*\}", output.message.text, re.DOTALL)
        with suppress(ValueError):
            verdict = json.loads(found[0]) if found else {}
            if verdict.get("ok") is True or verdict.get("impossible") is True:
                self._session.goal_changed("complete" if verdict.get("ok") else "blocked", "host")
        return output


def _tokens(messages: list[ChatMessage]) -> int:
    return sum(len(message.text) for message in messages) // CHARS_PER_TOKEN
