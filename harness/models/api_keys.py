"""Keep API keys out of logs when a provider's error repeats them."""

import os
import re
from collections.abc import Collection
from typing import Any

from inspect_ai.model import Model, ModelOutput

REDACTED = "[key removed]"

_SECRET_NAME = re.compile(r"(API_KEY|_TOKEN|SECRET(_ACCESS_KEY)?)$")
# Local servers take placeholders such as "x" or "ollama", which are ordinary text as well.
_SHORTEST_KEY = 8


def known_keys(*given: str | None) -> list[str]:
    """The given keys and those in the environment, longest first since one may contain another."""
    values = [*given, *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))]
    keys = {value.strip() for value in values if value}
    return sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)


def without_keys(value: Any, keys: Collection[str]) -> Any:
    if isinstance(value, str):
        for key in keys:
            value = value.replace(key, REDACTED)
    elif isinstance(value, dict):
        return {name: without_keys(item, keys) for name, item in value.items()}
    elif type(value) in (list, tuple):
        return type(value)(without_keys(item, keys) for item in value)
    return value


def conceal_keys(model: Model) -> None:
    """Clean this model's errors at the provider, since Inspect logs each failed attempt before a caller sees it."""
    api = model.api
    if "generate" in vars(api):
        return
    generate = api.generate

    async def concealing(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await generate(*args, **kwargs)
        except Exception as error:  # Any provider's error; it is raised again.
            _clean_error(error, known_keys(api.api_key))
            raise
        if not isinstance(result, tuple):
            return result
        # Providers return a rejected request's error, or turn it into a refusal.
        output, call = result
        if isinstance(output, Exception) or call.error:
            keys = known_keys(api.api_key)
            call.response = without_keys(call.response, keys)
            if isinstance(output, Exception):
                _clean_error(output, keys)
            else:
                _clean_output(output, keys)
        return result

    vars(api)["generate"] = concealing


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
