"""One live model call. It gives a reply that is fair to grade, or says why the session cannot be scored."""

import copy
import json
import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import anyio
from inspect_ai.model import GenerateConfig, Model, ModelOutput
from inspect_ai.util import LimitExceededError

from followthrough.harness.models.api_keys import known_keys, without_keys
from followthrough.harness.record.unscored import Unscorable

# Inspect's own default is to retry for ever. Five retries wait about 100 s in all.
DEFAULT_CONFIG = GenerateConfig(max_retries=5, attempt_timeout=600, timeout=1800)

# Before each new attempt at a reply that broke off, which Inspect does not retry.
RETRY_WAITS = (0.0, 0.5, 2.0, 8.0, 20.0)

_DETAIL_CHARS = 300
_ADVICE = {
    401: "check the API key",
    403: "check what the API key may use",
    404: "check the model's name and the base URL",
    429: "check the quota, or lower --max-connections",
}
# Inspect knows the large providers' codes for this. Self-hosted servers say it in words.
_OVERFLOW = re.compile(
    r"maximum context length|exceeds? the (available |model's )?context|(prompt|input) is too long", re.IGNORECASE
)


class _BrokenReply(Exception):
    pass


async def ask(call: Callable[[], Awaitable[ModelOutput]]) -> ModelOutput:
    """Make the call. Raises `Unscorable` for a provider's failure; limits and cancellation pass through."""
    waits = iter(RETRY_WAITS)
    while True:
        try:
            return _gradable(await call())
        except (Unscorable, LimitExceededError):
            raise
        except Exception as error:  # noqa: BLE001 - providers raise anything, and none of it is the agent's fault.
            wait = next(waits, None) if _broke_off(error) else None
            failure = _failure(error)
        if wait is None:
            # Raised out here so that no traceback is chained to it: the provider's holds the whole request.
            raise failure
        await anyio.sleep(wait)


def asking(model: Model) -> Model:
    """The model with each call made through `ask`, for code that would take a broken reply as whole."""

    async def generate(*args: Any, **kwargs: Any) -> ModelOutput:
        return await ask(lambda: model.generate(*args, **kwargs))

    checked = copy.copy(model)
    vars(checked)["generate"] = generate
    return checked


def _gradable(output: ModelOutput) -> ModelOutput:
    if not output.choices:
        raise _BrokenReply("the reply held no message")
    empty = not output.message.tool_calls and not output.message.text.strip()
    if output.stop_reason == "model_length":
        raise Unscorable("context_overflow", "the request did not fit the model's context window")
    if output.stop_reason == "max_tokens" and empty:
        raise Unscorable("budget", "the model reached max_tokens before it said or did anything; raise --max-tokens")
    # A stream that is closed early but tidily looks like a short reply, with no stop reason and no usage.
    if output.stop_reason == "unknown" and (empty or not (output.usage and output.usage.total_tokens)):
        raise _BrokenReply("the reply ended without a stop reason")
    return output


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _broke_off(error: Exception) -> bool:
    # By name, since providers' clients are built on different copies of httpx.
    in_transit = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    return in_transit or isinstance(error, _BrokenReply | json.JSONDecodeError)


def _failure(error: Exception) -> Unscorable:
    # Inspect's wrappers say only that retries ran out, or print the request. The provider's words are underneath.
    cause = next(
        (cause for cause in _causes(error) if type(cause).__name__ not in ("RetryError", "ModelGenerateError")), error
    )
    status = getattr(cause, "status_code", None)
    body = getattr(cause, "body", None)
    said = str(body.get("message", cause) if isinstance(body, dict) else cause)
    said = " ".join(without_keys(said, known_keys()).split())[:_DETAIL_CHARS]
    if status == 413 or (status in (400, 422) and _OVERFLOW.search(said)):
        return Unscorable("context_overflow", f"the request did not fit the model's context window: {said}")
    if isinstance(status, int):
        advice = f" ({_ADVICE[status]})" if status in _ADVICE else ""
        return Unscorable("outage", f"the provider answered HTTP {status}{advice}: {said}")
    kind = "" if isinstance(cause, _BrokenReply) else f" ({type(cause).__name__})"
    return Unscorable("outage", f"the model call failed{kind}: {said}")
