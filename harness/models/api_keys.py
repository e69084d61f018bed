"""Keep API keys out of logs when a provider's error repeats them."""

from collections.abc import Collection
from typing import Any

from inspect_ai.model import Model, ModelCall, ModelOutput

from followthrough.harness.models.inspect_internals import before_failure_is_logged
from followthrough.harness.privacy.known_secrets import known_keys

REDACTED = "[key removed]"


def without_keys(value: Any, keys: Collection[str]) -> Any:
    """Return a copy of a string, or of nested containers, with these keys replaced."""
    if isinstance(value, str):
        for key in keys:
            value = value.replace(key, REDACTED)
    elif isinstance(value, dict):
        return {name: without_keys(item, keys) for name, item in value.items()}
    elif type(value) in (list, tuple):
        return type(value)(without_keys(item, keys) for item in value)
    return value


def conceal_keys(model: Model) -> None:
    """Remove keys from this model's errors as they arise, since Inspect logs each one before a caller sees it."""

    def clean(failure: Exception | ModelOutput, call: ModelCall | None) -> None:
        keys = known_keys(model.api.api_key)
        if call:
            call.response = without_keys(call.response, keys)
        if isinstance(failure, Exception):
            _clean_error(failure, keys)
        else:
            _clean_output(failure, keys)

    before_failure_is_logged(model, clean)


def _clean_error(error: BaseException | None, keys: Collection[str]) -> None:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        error.args = without_keys(error.args, keys)
        vars(error).update(without_keys(vars(error), keys))
        error = error.__cause__ or error.__context__


def _clean_output(output: ModelOutput, keys: Collection[str]) -> None:
    cleaned = ModelOutput.model_validate(without_keys(output.model_dump(), keys))
    output.choices, output.completion, output.error = cleaned.choices, cleaned.completion, cleaned.error
