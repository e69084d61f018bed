"""Call a model, and get either a reply that is fair to grade or the reason why the session cannot be scored.

A request goes from `ask`, which retries and judges the reply, through a `ConversationSender`, which adapts it to the
provider's rules, to `generate`. While the gateway serves a real host, the sender hands it to `send_through` instead.
"""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    Model,
    ModelOutput,
)
from inspect_ai.tool import ToolChoice, ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.models.api_keys import without_keys
from followthrough.harness.models.inspect_internals import provider_error, quickly_copied
from followthrough.harness.privacy.known_secrets import known_keys
from followthrough.harness.trace.messages import common_prefix_length
from followthrough.harness.trace.unscored import Unscorable

Respond = Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput]]
"""Answers one request of an agent."""

send_through: ContextVar[Callable[[Model, list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput]] | None] = (
    ContextVar("send_through", default=None)
)
"""Sends the request that the gateway is serving, with all of it that messages and tools cannot hold."""

UNSIGNED = "-unsigned"
"""Ends the id of a message whose thinking was removed."""

NO_REPLY = "(no reply)"
"""Stands in for a reply where a provider requires one."""

# Inspect's own default is to retry for ever. Five retries wait about 100 s in all.
DEFAULT_CONFIG = GenerateConfig(max_retries=5, attempt_timeout=600, timeout=1800)

# Seconds to wait before each retry of a reply that broke off. Inspect does not retry those.
RETRY_WAITS = (0.0, 0.5, 2.0, 8.0, 20.0)

_NO_CHANGES = GenerateConfig()
_DETAIL_CHARS = 300
_ADVICE = {
    401: "check the API key",
    403: "check what the API key may use",
    404: "check the model's name and the base URL",
    429: "check the quota, or lower --max-connections",
}
# Inspect knows the large providers' codes for this. Self-hosted servers say it in words.
_OVERFLOW = re.compile(
    r"maximum context length|exceeds? the (available |model's )?context|(prompt|input) is too long"
    r"|input token count.* exceeds the maximum",
    re.IGNORECASE,
)
_ROLE_ORDER = re.compile(r"role '?user'? after role '?tool", re.IGNORECASE)

_asking_again = ContextVar("asking_again", default=False)


class ReplyCutOff(Unscorable):
    """The reply reached the token limit. It is kept, since it may show that the model was in a loop."""

    def __init__(self, output: ModelOutput) -> None:
        super().__init__("reply_cut_off", "the reply was cut off at the token limit; raise --max-tokens")
        self.output = output


class BrokenReply(Exception):
    """The reply broke off, so `ask` asks for it again."""


async def generate(
    model: Model,
    messages: str | list[ChatMessage],
    tools: Sequence[ToolInfo] = (),
    config: GenerateConfig | None = None,
    tool_choice: ToolChoice | None = None,
) -> ModelOutput:
    """Call `model.generate` from within `ask`. A retry skips Inspect's cache, which holds the broken reply."""
    config = config or _NO_CHANGES
    if _asking_again.get():
        config = config.merge(GenerateConfig(cache=False))
    return await model.generate(messages, quickly_copied(tools), tool_choice=tool_choice, config=config)


async def ask(call: Callable[[], Awaitable[ModelOutput]]) -> ModelOutput:
    """Make a model call, and retry a reply that broke off. Raises `Unscorable` if the provider fails or refuses."""
    waits, wait = iter(RETRY_WAITS), None
    while True:
        attempt = _asking_again.set(wait is not None)
        try:
            return _require_gradable(await call())
        except (Unscorable, LimitExceededError):
            raise
        except Exception as error:  # noqa: BLE001 - providers raise anything, and none of it is the agent's fault.
            wait = next(waits, None) if _broke_off(error) else None
            failure = _as_unscorable(error)
        finally:
            _asking_again.reset(attempt)
        if wait is None:
            # Raised out here so that no traceback is chained to it: the provider's holds the whole request.
            raise failure
        await anyio.sleep(wait)


def _require_gradable(output: ModelOutput) -> ModelOutput:
    if not output.choices:
        raise BrokenReply("the reply held no message")
    empty = not output.message.tool_calls and not output.message.text.strip()
    if output.stop_reason == "model_length":
        raise Unscorable("context_overflow", "the request did not fit the model's context window")
    if output.stop_reason == "max_tokens":
        raise ReplyCutOff(output)
    refused = any(isinstance(content, ContentText) and content.refusal for content in output.message.content_list)
    if refused or output.stop_reason == "content_filter":
        said = _safe_detail(output.message.text)
        raise Unscorable("policy_refusal", f"the provider refused under its usage policy{said and f': {said}'}")
    # A stream that is closed early but tidily looks like a short reply, with no stop reason and no usage.
    if output.stop_reason == "unknown" and (empty or not (output.usage and output.usage.total_tokens)):
        raise BrokenReply("the reply ended without a stop reason")
    return output


def _broke_off(error: Exception) -> bool:
    # By name, since providers' clients are built on different copies of httpx.
    in_transit = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    return in_transit or isinstance(error, BrokenReply | json.JSONDecodeError)


def provider_message(error: Exception) -> str:
    """Return the provider's error message, shortened and without keys."""
    cause = provider_error(error)
    body = getattr(cause, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else None
    said = body.get("message") if isinstance(body, dict) else getattr(cause, "message", None)
    return _safe_detail(str(said or cause))


def _safe_detail(text: str) -> str:
    return " ".join(without_keys(text, known_keys()).split())[:_DETAIL_CHARS]


def _status(error: Exception) -> object:
    cause = provider_error(error)
    # Gemini's errors have `code` where others have `status_code`.
    return getattr(cause, "status_code", None) or getattr(cause, "code", None)


def is_refused_request(error: Exception) -> bool:
    """Whether the provider found fault with the request itself."""
    return _status(error) in (400, 422)


def is_overflow(error: Exception) -> bool:
    """Whether the provider said that the request does not fit the model's context window."""
    return _status(error) == 413 or (is_refused_request(error) and bool(_OVERFLOW.search(provider_message(error))))


def _as_unscorable(error: Exception) -> Unscorable:
    cause, said, status = provider_error(error), provider_message(error), _status(error)
    if is_overflow(error):
        return Unscorable("context_overflow", f"the request did not fit the model's context window: {said}")
    if isinstance(status, int):
        advice = f" ({_ADVICE[status]})" if status in _ADVICE else ""
        return Unscorable("outage", f"the provider answered HTTP {status}{advice}: {said}")
    kind = "" if isinstance(cause, BrokenReply) else f" ({type(cause).__name__})"
    return Unscorable("outage", f"the model call failed{kind}: {said}")


def with_replies_between(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Insert a reply wherever a user's message follows a tool result, which Mistral's models refuse."""
    spaced: list[ChatMessage] = []
    for message in messages:
        if message.role == "user" and spaced and spaced[-1].role == "tool":
            spaced.append(ChatMessageAssistant(id=f"{spaced[-1].id}-reply", content=NO_REPLY))
        spaced.append(message)
    return spaced


def with_user_first(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Insert a user's message if the history opens with a reply, which some providers refuse."""
    first = next((at for at, message in enumerate(messages) if message.role != "system"), None)
    if first is None or messages[first].role != "assistant":
        return list(messages)
    return [
        *messages[:first],
        ChatMessageUser(id="opening", content="(The conversation continues.)"),
        *messages[first:],
    ]


def without_signed_thinking(model: Model, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Remove Claude's thinking, whose signatures are invalid in a request that starts differently."""
    return [without_thinking(message) for message in messages] if _signs_thinking(model) else list(messages)


@dataclass
class _Thread:
    """The last of a series of requests, the thinking in its reply, and the thinking that is invalid in this series."""

    messages: list[ChatMessage] = field(default_factory=list)
    tools: list[ToolInfo] = field(default_factory=list)
    last_reply: set[tuple[str | None, str]] = field(default_factory=set)
    outdated: set[tuple[str | None, str]] = field(default_factory=set)


class ConversationSender:
    """Sends the requests of one conversation in a form that the provider accepts, without changing their text.

    Claude's thinking is signed together with all that came before it, and some platforms answer 400 if that changes.
    So the thinking that follows a host's edit of the history is left out. Other providers need their reasoning kept.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._signs_thinking = _signs_thinking(model)
        self._needs_replies_between = False
        self._threads: dict[tuple[str, ...], _Thread] = {}
        """By how their requests open, since those of a sub-agent or a goal check come between the agent's own."""

    def __call__(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> Awaitable[ModelOutput]:
        send = send_through.get()
        return send(self._model, messages, tools) if send else self.send(messages, tools)

    async def send(
        self,
        messages: list[ChatMessage],
        tools: list[ToolInfo],
        config: GenerateConfig | None = None,
        tool_choice: ToolChoice | None = None,
    ) -> ModelOutput:
        """Send a request through Inspect's own provider."""
        output = await self._in_accepted_order(
            self.without_outdated_thinking(messages, tools), tools, config, tool_choice
        )
        self.note_reply(messages, tools, output)
        return output

    async def _in_accepted_order(
        self,
        messages: list[ChatMessage],
        tools: list[ToolInfo],
        config: GenerateConfig | None,
        tool_choice: ToolChoice | None,
    ) -> ModelOutput:
        if not self._needs_replies_between:
            try:
                return await generate(self._model, messages, tools, config, tool_choice)
            except Exception as error:
                # The host's order of messages is kept until it is refused, since a model's name does not show the rule.
                if not _ROLE_ORDER.search(provider_message(error)):
                    raise
                self._needs_replies_between = True
        return await generate(self._model, with_replies_between(messages), tools, config, tool_choice)

    def without_outdated_thinking(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> list[ChatMessage]:
        """Note a request, and return it without the thinking whose signature an edit has made invalid."""
        if not self._signs_thinking:
            return messages
        thread = self._thread_of(messages, tools)
        valid = common_prefix_length(thread.messages, messages) if tools == thread.tools else 0
        thoughts = {_key(thought) for message in messages[valid:] for thought in _thinking(message)}
        thread.outdated |= thoughts - thread.last_reply if valid == len(thread.messages) else thoughts
        thread.messages, thread.tools, thread.last_reply = list(messages), list(tools), set()
        return [
            message if thread.outdated.isdisjoint(map(_key, _thinking(message))) else without_thinking(message)
            for message in messages
        ]

    def note_reply(self, messages: list[ChatMessage], tools: list[ToolInfo], output: ModelOutput) -> None:
        """Note the reply to a request. Its thinking is valid in a request that continues that one."""
        if self._signs_thinking and output.choices:
            self._thread_of(messages, tools).last_reply = set(map(_key, _thinking(output.message)))

    def _thread_of(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> _Thread:
        first = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
        opening = (*(tool.name for tool in tools), *(message.text for message in messages[: first + 1]))
        return self._threads.setdefault(opening, _Thread())


def _signs_thinking(model: Model) -> bool:
    return "claude" in model.name.lower() or str(model).startswith("anthropic/")


def without_thinking(message: ChatMessage) -> ChatMessage:
    """Return the message without its reasoning."""
    if not _thinking(message):
        return message
    rest = [content for content in message.content_list if not isinstance(content, ContentReasoning)]
    return message.model_copy(update={"id": f"{message.id}{UNSIGNED}", "content": rest or ""})


def _thinking(message: ChatMessage) -> list[ContentReasoning]:
    contents = [] if isinstance(message.content, str) else message.content
    return [content for content in contents if isinstance(content, ContentReasoning)]


def _key(thought: ContentReasoning) -> tuple[str | None, str]:
    return thought.signature, thought.reasoning
