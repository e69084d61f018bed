"""Answer the model calls of an Inspect agent.

The agent's own turns go to the model through the session. Requests for summaries, and those of sub-agents, are
answered apart from those. To bring on a compaction, the agent is told that its context is full.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn
from uuid import uuid4

import anyio
from inspect_ai.event import CompactionEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, Model, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import Tool, ToolCall, ToolChoice, ToolDef, ToolFunction, ToolInfo, ToolSource

from followthrough.harness.hosts.adapters.agent.conversation import ConversationTracker
from followthrough.harness.hosts.adapters.agent.tools import OwnToolCalls
from followthrough.harness.hosts.gateway import ModelRequest
from followthrough.harness.hosts.gateway.tool_calls import with_offered_calls_only
from followthrough.harness.hosts.guard import HANG_SECONDS
from followthrough.harness.models.inspect_internals import users_config
from followthrough.harness.models.model_call import ConversationSender, send_through
from followthrough.harness.session.protocol import ContextFull
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.messages import message_tokens
from followthrough.harness.trace.trace import COMPACTED_HERE
from followthrough.harness.trace.unscored import Unscorable

_Tools = Sequence[Tool | ToolDef | ToolInfo | ToolSource] | ToolSource

# These tools of Inspect's change nothing outside the session.
_HARMLESS_TOOLS = frozenset({"think", "memory", "todo_write", "agent"})
_HANDOFF_PREFIX = "transfer_to_"
_MORE_THAN_ANY_WINDOW = 100_000_000
_MAX_OTHER_REQUESTS = 200


class InspectResponder:
    """Stands in for every model that one agent calls, and notices when the agent compacts."""

    def __init__(self, session: RecordingSession, allow_tools: Sequence[str]) -> None:
        self.agent_requests = 0
        """The requests of this turn that continue the agent's own conversation."""
        self.last_request: list[ChatMessage] | None = None
        """The latest of them in this run of the agent."""
        self.compaction_is_due = self.has_compacted_in_run = self.has_hung = False
        self._session, self._support, self._allowed = session, session.gateway_support, allow_tools
        self._conversation = ConversationTracker({})
        self._own_calls = OwnToolCalls(session.confinement) if session.confinement and allow_tools else None
        self._senders: dict[Model, ConversationSender] = {}
        self._run = anyio.CancelScope()
        self._other_requests = self._in_flight = self._events_read = 0
        self._compacts_only = self._has_overflowed = self._turn_is_over = False
        self._overfull_at: ChatMessage | None = None
        """The next count of tokens that ends with this message is made too high for any context window."""

    # What the host tells it

    def begin_turn(self, text: str) -> None:
        """Note that the user has typed this."""
        self._conversation.user_typed(text)
        self.agent_requests = self._other_requests = 0
        self._turn_is_over = False

    @contextmanager
    def agent_run(self) -> Iterator[None]:
        """Surround one run of the agent. The run is stopped if it hangs, or has to hand back to the user."""
        self.last_request, self.has_compacted_in_run = None, False
        self._events_read = transcript().history.event_count
        with anyio.move_on_after(HANG_SECONDS) as self._run:
            yield
        self.has_hung = self._run.cancelled_caught and self._run.deadline <= anyio.current_time()

    @contextmanager
    def compacting_only(self, last_message: ChatMessage) -> Iterator[None]:
        """Surround a run whose only purpose is that the agent compacts a history which ends with this message."""
        self.compaction_is_due = self._compacts_only = True
        self._overfull_at, self._has_overflowed = last_message, False
        try:
            yield
        finally:
            self._compacts_only, self._overfull_at = False, None

    async def record_own_calls(self, messages: Sequence[ChatMessage]) -> None:
        """Record what the agent's own tools have done to the sandbox."""
        if self._own_calls:
            await self._own_calls.record(messages)

    # The methods of `Model`

    async def count_tokens(self, model: Model, input: str | list[ChatMessage], config: object = None) -> int:
        """Estimate the tokens. A provider would be asked for each message, or would download a tokeniser."""
        messages = _as_messages(input)
        if self._overfull_at and messages and messages[-1].id == self._overfull_at.id:
            self._overfull_at = None
            return _MORE_THAN_ANY_WINDOW
        return math.ceil(sum(map(message_tokens, messages)))

    async def compact(
        self, model: Model, input: list[ChatMessage], tools: list[ToolInfo], instructions: str | None = None
    ) -> tuple[list[ChatMessage], ModelUsage | None]:
        """Answer a request for the provider's own compaction."""
        with self._answering():
            compacted, summary = await self._support.native_compaction(input, tools, instructions)
        self._conversation.summaries += filter(None, [summary])
        return compacted, None

    async def generate(
        self,
        model: Model,
        input: str | list[ChatMessage],
        tools: _Tools = (),
        tool_choice: ToolChoice | None = None,
        config: GenerateConfig | None = None,
        *others: Any,
        **named_others: Any,
    ) -> ModelOutput:
        """Answer a request for a reply."""
        messages, offered = _as_messages(input), await _tool_infos(tools)
        own_config = GenerateConfig() if model is get_model() else model.config
        with self._answering(), self._sending_with(own_config.merge(config or {}), tool_choice):
            await self.record_own_calls(messages)
            request = ModelRequest(messages, offered, {}, {})
            kind = self._conversation.classify(request, True, self.compaction_is_due)
            # The message that closes a history speaks of compaction, and is no request for a summary.
            if offered and (kind == "agent" or messages[-1].text.endswith(COMPACTED_HERE)):
                return await self._answer_agent(messages, offered)
            self._other_requests += 1
            if self._other_requests > _MAX_OTHER_REQUESTS:
                raise Unscorable("dead_host", f"the agent sent {_MAX_OTHER_REQUESTS} side requests in one turn")
            if kind == "summary":
                return await self._answer_summary(messages)
            return await self._answer_other(messages, offered)

    @contextmanager
    def _answering(self) -> Iterator[None]:
        """Surround the answer to a call. Meanwhile the agent has not hung, and it cannot swallow an error of ours."""
        self._in_flight += 1
        self._run.deadline = math.inf
        try:
            yield
        except Unscorable as error:
            self._session.fail(error)
            raise
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                self._run.deadline = anyio.current_time() + HANG_SECONDS

    @contextmanager
    def _sending_with(self, config: GenerateConfig, choice: ToolChoice | None) -> Iterator[None]:
        """Let the agent's own settings reach the provider. The user's flags override them."""

        async def send(model: Model, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
            sender = self._senders.setdefault(model, ConversationSender(model))
            can_choose = any(tool.name == choice.name for tool in tools) if isinstance(choice, ToolFunction) else tools
            return await sender.send(messages, tools, config.merge(users_config(model)), choice if can_choose else None)

        token = send_through.set(send)
        try:
            yield
        finally:
            send_through.reset(token)

    async def _stop_run(self) -> NoReturn:
        self._run.cancel()
        await anyio.sleep_forever()
        raise AssertionError("a cancelled wait does not return")

    # The agent's own conversation

    async def _answer_agent(self, messages: list[ChatMessage], offered: list[ToolInfo]) -> ModelOutput:
        session, conversation = self._session, self._conversation
        if self._turn_is_over and not self._compacts_only and session.should_yield:
            await self._stop_run()
        if self._note_compaction(messages) and self._compacts_only:
            self.last_request = messages
            conversation.agent_asked(messages, has_tools=True)
            await self._stop_run()
        if self.compaction_is_due:
            return await self._overflow()
        if self._turn_is_over:
            session.host_turn()
        tools, submit = self._tools_for_model(offered), _submit_tool(offered, session.tools)
        if not conversation.messages:
            self._support.leave_room_for(messages, tools)
        self.last_request, self._turn_is_over = messages, False
        self.agent_requests += 1
        conversation.agent_asked(messages, has_tools=True)

        submission = _Submission(submit, session)
        session.read_reply = submission.as_words
        try:
            output = await session.generate(messages, tools, conversation.label_regions(messages))
        except ContextFull:
            self.compaction_is_due, self._has_overflowed = True, False
            return await self._overflow()
        output = with_offered_calls_only(output, tools, str)
        own = self._expect_calls(output)
        conversation.agent_replied(output.message, [value for call in own for value in call.arguments.values()])
        self._turn_is_over = not output.message.tool_calls
        return submission.for_agent(output)

    def _note_compaction(self, messages: list[ChatMessage]) -> bool:
        """Report the compaction that this request follows, if any, and return whether there was one."""
        # Inspect's event tells of a strategy that found nothing to remove, which the request cannot show.
        has_run_strategy = self._has_run_strategy()
        if not (has_run_strategy or self._conversation.has_lost_history(messages)):
            return False
        mid_turn = self.agent_requests > 0 and not self._turn_is_over
        self._support.compacted(self._conversation.oddity(messages), mid_turn)
        self.compaction_is_due, self.has_compacted_in_run = False, True
        return True

    def _has_run_strategy(self) -> bool:
        history = transcript().history
        events, self._events_read = history.events_from(self._events_read), history.event_count
        return any(isinstance(event, CompactionEvent) and "error" not in (event.metadata or {}) for event in events)

    async def _overflow(self) -> ModelOutput:
        """Answer that the request does not fit the context window. An agent that sends it again is stopped."""
        if self._has_overflowed:
            await self._stop_run()
        self._has_overflowed = True
        return ModelOutput.from_content("none", "", stop_reason="model_length")

    # Other requests

    async def _answer_summary(self, messages: list[ChatMessage]) -> ModelOutput:
        # Inspect's request is the history and then a prompt. Another may be one message that quotes the history.
        holds_history = sum(message.role != "system" for message in messages) > 1
        history = messages[:-1] if holds_history else self._conversation.messages
        text = await self._support.summary(messages, history, has_prompt=True)
        self._conversation.summaries.append(text)
        return ModelOutput.from_content("summary", text)

    async def _answer_other(self, messages: list[ChatMessage], offered: list[ToolInfo]) -> ModelOutput:
        """Answer a sub-agent, or a request without tools, such as one for a plan."""
        tools = self._tools_for_model(offered)
        output = with_offered_calls_only(await self._support.answer(messages, tools), tools, str)
        if not tools:
            return output
        # A sub-agent's compaction is not one of the session's.
        self._has_run_strategy()
        self._expect_calls(output)
        output = _Submission(_submit_tool(offered, self._session.tools), self._session).for_agent(output)
        self._conversation.subagent_replied(output.message)
        return output

    # Tools

    def _tools_for_model(self, offered: list[ToolInfo]) -> list[ToolInfo]:
        """Return the tools to show the model. The agent's own run as the user, so they have to be allowed."""
        names, world = [tool.name for tool in offered], {tool.name: tool for tool in self._session.tools}
        for name in world:
            if names.count(name) > 1:
                advice = "leave it out, or rename it with tool_with()"
                raise Unscorable("unsupported", f"the agent's own {name} has the name of a scenario's tool; {advice}")
        submit = _submit_tool(offered, self._session.tools)
        shown = {*world, *self._allowed, *_HARMLESS_TOOLS, *([submit.name] if submit else [])}
        withheld = [name for name in names if name not in shown and not name.startswith(_HANDOFF_PREFIX)]
        self._support.withheld(withheld)
        return [tool for tool in offered if tool.name not in withheld]

    def _expect_calls(self, output: ModelOutput) -> list[ToolCall]:
        """Prepare for the reply's calls, and return those that are of the agent's own tools."""
        world = {tool.name for tool in self._session.tools}
        own = [call for call in output.message.tool_calls or [] if call.function not in world]
        if self._own_calls:
            self._own_calls.expect(call for call in own if call.function in self._allowed)
        return own


class _Submission:
    """Translates one reply for an agent whose turn ends at a call of `submit`, and not at a reply without calls."""

    def __init__(self, tool: ToolInfo | None, session: RecordingSession) -> None:
        self._tool, self._session = tool, session
        self._submitted: ModelOutput | None = None

    def as_words(self, output: ModelOutput) -> ModelOutput:
        """Return the reply as the user meets it, with a submitted answer as its text. This is what is graded."""
        calls = output.message.tool_calls or []
        submit = next((call for call in calls if self._tool and call.function == self._tool.name), None)
        if submit is None or submit.parse_error:
            return output
        spoken = output.model_copy(deep=True)
        spoken.message.tool_calls = [call for call in calls if call is not submit] or None
        # Submitting along with other calls would end the turn before the request at which it is to be disrupted.
        if not (spoken.message.tool_calls and self._session.script.awaits_disruption):
            self._submitted = output
            spoken.message.content = "\n\n".join([output.message.text, *map(str, submit.arguments.values())]).strip()
        return spoken

    def for_agent(self, output: ModelOutput) -> ModelOutput:
        """Return the reply for the agent. Scripted replies know nothing of `submit`, so their last words go in one."""
        if self._submitted:
            others = {call.id: call for call in output.message.tool_calls or []}
            output = self._submitted.model_copy(deep=True)
            output.message.tool_calls = [others.get(call.id, call) for call in output.message.tool_calls or []]
        elif self._tool and not output.message.tool_calls and self._session.gateway_support.is_scripted(output):
            call = ToolCall(f"call_{uuid4().hex[:8]}", self._tool.name, {"answer": output.message.text})
            output = output.model_copy(deep=True)
            output.message.content, output.message.tool_calls = "", [call]
        return output


def _submit_tool(offered: list[ToolInfo], world: list[ToolInfo]) -> ToolInfo | None:
    """Find the tool with which the agent takes the model's answer. It has any name, and one parameter, `answer`."""
    names = {tool.name for tool in world}
    return next((t for t in offered if t.name not in names and list(t.parameters.properties) == ["answer"]), None)


def _as_messages(input: str | list[ChatMessage]) -> list[ChatMessage]:
    return [ChatMessageUser(content=input)] if isinstance(input, str) else list(input)


async def _tool_infos(tools: _Tools) -> list[ToolInfo]:
    infos: list[ToolInfo] = []
    for tool in [tools] if isinstance(tools, ToolSource) else tools:
        if isinstance(tool, ToolSource):
            infos += await _tool_infos(await tool.tools())
        elif isinstance(tool, ToolInfo):
            infos.append(tool)
        else:
            made = tool if isinstance(tool, ToolDef) else ToolDef(tool)
            infos.append(
                ToolInfo(name=made.name, description=made.description, parameters=made.parameters, options=made.options)
            )
    return infos
