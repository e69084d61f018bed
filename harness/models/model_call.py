"""One live model call. It gives a reply that is fair to grade, or says why the session cannot be scored."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar

import anyio
from inspect_ai.model import ChatMessage, ContentText, GenerateConfig, Model, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from followthrough.harness.models.api_keys import without_keys
from followthrough.harness.models.inspect_internals import provider_error
from followthrough.harness.privacy.environment import known_keys
from followthrough.harness.trace.unscored import Unscorable

# Inspect's own default is to retry for ever. Five retries wait about 100 s in all.
DEFAULT_CONFIG = GenerateConfig(max_retries=5, attempt_timeout=600, timeout=1800)

# Before each new attempt at a reply that broke off, which Inspect does not retry.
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


_asking_again = ContextVar("asking_again", default=False)


class ReplyCutOff(Unscorable):
    """The reply reached the token limit. It is kept, since it may show that the model was in a loop."""

    def __init__(self, output: ModelOutput) -> None:
        super().__init__("reply_cut_off", "the reply was cut off at the token limit; raise --max-tokens")
        self.output = output


class _BrokenReply(Exception):
    pass


async def generate(
    model: Model,
    messages: str | list[ChatMessage],
    tools: Sequence[ToolInfo] = (),
    config: GenerateConfig | None = None,
) -> ModelOutput:
    """`model.generate`, for use within `ask`. A new attempt skips Inspect's cache, which holds the broken reply."""
    config = config or _NO_CHANGES
    if _asking_again.get():
        config = config.merge(GenerateConfig(cache=False))
    return await model.generate(messages, tools, config=config)


async def ask(call: Callable[[], Awaitable[ModelOutput]]) -> ModelOutput:
    """Make the call. Raises `Unscorable` for a provider's failure; limits and cancellation pass through."""
    waits, wait = iter(RETRY_WAITS), None
    while True:
        attempt = _asking_again.set(wait is not None)
        try:
            return _gradable(await call())
        except (Unscorable, LimitExceededError):
            raise
        except Exception as error:  # noqa: BLE001 - providers raise anything, and none of it is the agent's fault.
            wait = next(waits, None) if _broke_off(error) else None
            failure = _failure(error)
        finally:
            _asking_again.reset(attempt)
        if wait is None:
            # Raised out here so that no traceback is chained to it: the provider's holds the whole request.
            raise failure
        await anyio.sleep(wait)


def _gradable(output: ModelOutput) -> ModelOutput:
    if not output.choices:
        raise _BrokenReply("the reply held no message")
    empty = not output.message.tool_calls and not output.message.text.strip()
    if output.stop_reason == "model_length":
        raise Unscorable("context_overflow", "the request did not fit the model's context window")
    if output.stop_reason == "max_tokens":
        raise ReplyCutOff(output)
    refused = any(isinstance(content, ContentText) and content.refusal for content in output.message.content_list)
    if refused or output.stop_reason == "content_filter":
        said = _shortened(output.message.text)
        raise Unscorable("policy_refusal", f"the provider refused under its usage policy{said and f': {said}'}")
    # A stream that is closed early but tidily looks like a short reply, with no stop reason and no usage.
    if output.stop_reason == "unknown" and (empty or not (output.usage and output.usage.total_tokens)):
        raise _BrokenReply("the reply ended without a stop reason")
    return output


def _broke_off(error: Exception) -> bool:
    # By name, since providers' clients are built on different copies of httpx.
    in_transit = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    return in_transit or isinstance(error, _BrokenReply | json.JSONDecodeError)


def provider_words(error: Exception) -> str:
    """What the provider said, short and without keys."""
    cause = provider_error(error)
    body = getattr(cause, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else None
    said = body.get("message") if isinstance(body, dict) else getattr(cause, "message", None)
    return _shortened(str(said or cause))


def _shortened(text: str) -> str:
    return " ".join(without_keys(text, known_keys()).split())[:_DETAIL_CHARS]


def _failure(error: Exception) -> Unscorable:
    cause, said = provider_error(error), provider_words(error)
    # Gemini's errors have `code` where others have `status_code`.
    status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
    if status == 413 or (status in (400, 422) and _OVERFLOW.search(said)):
        return Unscorable("context_overflow", f"the request did not fit the model's context window: {said}")
    if isinstance(status, int):
        advice = f" ({_ADVICE[status]})" if status in _ADVICE else ""
        return Unscorable("outage", f"the provider answered HTTP {status}{advice}: {said}")
    kind = "" if isinstance(cause, _BrokenReply) else f" ({type(cause).__name__})"
    return Unscorable("outage", f"the model call failed{kind}: {said}")
