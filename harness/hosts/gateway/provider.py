"""Send a host's request on to the model's provider: forwarded if that speaks the same API, and otherwise translated.

Both ways go through Inspect's `Model.generate`, so its log, limits, retries and cache work as for any call.
"""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    ContentReasoning,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
)
from inspect_ai.tool import ToolInfo
from inspect_ai.util import store

from followthrough.harness.hosts.gateway import settings
from followthrough.harness.hosts.gateway.history import History
from followthrough.harness.hosts.gateway.request import Json, ToolNames, is_built_in
from followthrough.harness.hosts.gateway.wire import FROM_WIRE, Api, without
from followthrough.harness.models import inspect_internals as internals
from followthrough.harness.models.model_call import (
    BrokenReply,
    ConversationSender,
    generate,
    is_overflow,
    is_refused_request,
    provider_message,
    with_user_first,
    without_thinking,
)
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.trace import GATEWAY_NOTES_KEY

logger = logging.getLogger(__name__)

# No other header is passed on, since any of them could hold the host's credentials.
_PASSED_HEADERS = ("anthropic-beta", "anthropic-version", "openai-beta")
# With these, Anthropic and OpenRouter would let another model answer, which would be scored as the one under test.
_FALLBACK_MODELS = ("fallbacks", "models")
_CACHED_REPLY = "provider_reply"


@dataclass
class ProviderState:
    """What one session has learned of one model's provider."""

    sender: ConversationSender
    flags: GenerateConfig
    forwards: bool = True
    """False once the provider has refused a request as the host wrote it, and taken the translation."""
    has_added_messages: bool = False
    refused_settings: set[str] = field(default_factory=set)


@dataclass
class Exchange:
    """One request of a host, and the provider's reply to it."""

    api: Api
    body: Json
    headers: Mapping[str, str]
    history: History
    names: ToolNames
    providers: dict[Model, ProviderState]
    """Shared by all requests of the session."""
    _replies: dict[str | None, Json] = field(default_factory=dict)

    def reply_for_host(self, output: ModelOutput) -> Json:
        """Return the provider's own reply, with the calls that the output has left, or else write one."""
        if (reply := self._replies.get(output.message.id)) is None:
            return self.api.build_reply(output, self.names, self.body.get("model", ""))
        return self.api.with_calls(reply, {call.id: call for call in output.message.tool_calls or []}, self.names)

    async def send(self, model: Model, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        """Send the request to this model, with these messages and tools in place of the host's."""
        if model not in self.providers:
            self.providers[model] = ProviderState(ConversationSender(model), internals.users_config(model))
        state = self.providers[model]
        if is_scripted(model):
            return await state.sender.send(_for_translation(messages), tools)
        if not (state.forwards and self.api.NAME in internals.spoken_apis(model)):
            return await self._translate(model, state, messages, tools)
        if unapplied := settings.unapplied_flags(self.api, model, state.flags):
            _say_once(f"The agent's requests to {model} are translated, to apply {', '.join(unapplied)}.")
            return await self._translate(model, state, messages, tools)
        try:
            return await self._forward(model, state, messages, tools)
        except Exception as error:
            said = provider_message(error)
            # A small window may overflow only with the room that the host has asked for the reply.
            if not is_refused_request(error) or (is_overflow(error) and not settings.named_in(said, ["max_tokens"])):
                raise
        output = await self._translate(model, state, messages, tools)
        if output.choices and output.stop_reason not in ("content_filter", "model_length"):
            state.forwards = False
            _say_once(
                f"{model} refused the agent's request as it was, so the session's requests are translated: {said}"
            )
        return output

    def _may_force(self, wanted: Json, tools: list[ToolInfo]) -> bool:
        """Whether the model can be made to call a tool. If the one meant is withheld, it would call others for ever."""
        shown = {tool.name for tool in tools}
        if forced := settings.forced_tool(wanted):
            return self.names.plain(forced) in shown
        return shown >= self.names.offered.keys()

    async def _forward(
        self, model: Model, state: ProviderState, messages: list[ChatMessage], tools: list[ToolInfo]
    ) -> ModelOutput:
        state.has_added_messages |= not all(map(self.history.has, messages))
        # What the host's own edits do to Claude's signed thinking is for the host to mend. A nudge's are for us.
        with_valid_thinking = state.sender.without_outdated_thinking(messages, tools)
        sent = with_valid_thinking if state.has_added_messages else messages
        body = self._forwarded_body(model, state.flags, sent, tools)
        headers = {name: self.headers[name] for name in _PASSED_HEADERS if name in self.headers}

        async def post() -> tuple[ModelOutput, ModelCall]:
            reply = self._whole(await internals.post(model, self.api.NAME, body, headers, state.flags.extra_headers))
            output = self.api.read_reply(reply)
            self._replies[output.message.id] = reply
            output.metadata = {_CACHED_REPLY: reply} if state.flags.cache else None
            return output, ModelCall.create(body, reply)

        config = None
        if state.flags.cache:
            # The cache's key covers only what Inspect knows of a request.
            config = GenerateConfig(extra_body={"request": sha256(json.dumps(body).encode()).hexdigest()})
        with internals.instead_of_provider(model, post):
            output = await generate(model, sent, internals.only_for_the_log(tools), config)
        state.sender.note_reply(messages, tools, output)
        if output.metadata and _CACHED_REPLY in output.metadata:
            self._replies[output.message.id] = output.metadata[_CACHED_REPLY]
        return output

    def _forwarded_body(
        self, model: Model, flags: GenerateConfig, messages: list[ChatMessage], tools: list[ToolInfo]
    ) -> Json:
        shown = {tool.name for tool in tools}
        first = [ChatMessageSystem(content=flags.system_message)] if flags.system_message else []
        body = self.api.with_tools(
            self.api.join(self.body, self.history.write([*first, *messages])),
            lambda name: plain if (plain := self.names.plain(name)) in shown else None,
            self._may_force(self.api.special_settings(self.body), tools),
        )
        body = without(body, *_FALLBACK_MODELS) | {"model": internals.served_name(model)}
        return settings.with_flags(self.api, body, model, flags)

    def _whole(self, answer: str) -> Json:
        """Return a provider's answer as one reply. Some servers send that even if they were asked for a stream."""
        if answer.lstrip().startswith("{"):
            return dict(json.loads(answer))
        try:
            return self.api.from_events(_events(answer))
        except LookupError as error:
            raise BrokenReply(f"the provider's stream lacks {error}") from None

    async def _translate(
        self, model: Model, state: ProviderState, messages: list[ChatMessage], tools: list[ToolInfo]
    ) -> ModelOutput:
        built_in = [f"the tool {tool.name}" for tool in tools if is_built_in(tool)]
        wanted = settings.for_model(settings.read_settings(self.api, self.body), model, state.flags)
        untranslated = settings.untranslated(wanted, model)
        for lost in [*settings.without_equivalent(self.api, self.body), *untranslated, *built_in]:
            _say_once(f"The agent's requests are translated for {model}, which leaves out {lost}.")
        messages, tools = _for_translation(messages), [tool for tool in tools if not is_built_in(tool)]
        if not str(model).startswith(("anthropic/", "openai/")):
            messages = _with_one_system_prompt(messages)
        strict = {name for name, tool in self.names.offered.items() if tool.get("strict")}
        while True:
            carried = {name: value for name, value in wanted.items() if name not in state.refused_settings}
            config = settings.as_config(carried, model, state.flags)
            choice = settings.tool_choice(carried, self.names, self._may_force(carried, tools))
            try:
                with internals.strict_tools_only(model, strict):
                    return await state.sender.send(messages, tools, config, choice)
            except Exception as error:
                # The host chose its settings for another kind of model.
                said = provider_message(error)
                if not (is_refused_request(error) and (refused := settings.named_in(said, carried))):
                    raise
            state.refused_settings.update(refused)
            _say_once(f"{model} refused the agent's {' and '.join(refused)}, so its requests go without.")


def _for_translation(messages: list[ChatMessage]) -> list[ChatMessage]:
    return with_user_first([without_thinking(each) if _has_wire_reasoning(each) else each for each in messages])


def _with_one_system_prompt(messages: list[ChatMessage]) -> list[ChatMessage]:
    """Turn each system message within the conversation into the user's. Many chat templates drop or refuse those."""
    opening = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
    return messages[:opening] + [
        ChatMessageUser(id=f"{message.id}-user", content=message.content) if message.role == "system" else message
        for message in messages[opening:]
    ]


def _has_wire_reasoning(message: ChatMessage) -> bool:
    content = [] if isinstance(message.content, str) else message.content
    return any(isinstance(each, ContentReasoning) and each.internal == FROM_WIRE for each in content)


def _events(stream: str) -> Iterator[Json]:
    """Read the data of each server-sent event."""
    for event in re.split(r"\r?\n\r?\n", stream):
        data = "\n".join(re.findall(r"^data: ?(.*?)\r?$", event, re.MULTILINE))
        if data and data != "[DONE]":
            yield json.loads(data)


def _say_once(note: str) -> None:
    """Keep a note with the sample, for `followthrough run` to print. `inspect eval` shows it as a warning."""
    if note not in (notes := store().get(GATEWAY_NOTES_KEY, list[str]())):
        store().set(GATEWAY_NOTES_KEY, [*notes, note])
        _warn_once(note)


@cache
def _warn_once(warning: str) -> None:
    logger.warning(warning)
