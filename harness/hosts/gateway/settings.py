"""A request's settings, such as its temperature: the user's flags override them, and another API gets equivalents."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, get_args

from inspect_ai.model import GenerateConfig, Model, ResponseSchema, get_model_info
from inspect_ai.tool import ToolChoice, ToolFunction
from inspect_ai.util import JSONSchema

from followthrough.harness.hosts.gateway.request import Json, ToolNames, inlined
from followthrough.harness.hosts.gateway.wire import Api, without
from followthrough.harness.models.inspect_internals import reasoning_fields, spoken_apis

_REASONING = ("reasoning_effort", "reasoning_tokens", "effort")
# These work the same whichever way a request is sent.
_ALWAYS_APPLIED = {
    "adaptive_connections",
    "attempt_timeout",
    "cache",
    "extra_body",
    "extra_headers",
    "fail_on_refusal",
    "max_connections",
    "max_retries",
    "max_tool_output",
    "max_transient_retries",
    "system_message",
    "timeout",
}
_CLIENT_ARGUMENTS = {"client_timeout", "default_headers", "max_retries", "timeout"}
_APPLIED_ARGUMENTS = {"responses_api", "stream", "streaming", "strict_tools", *_CLIENT_ARGUMENTS}
_IN_EVERY_API = ("model", "stream", "tools")
_EFFORTS = get_args(get_args(GenerateConfig.model_fields["reasoning_effort"].annotation)[0])
_EFFORT_UP_TO = ((0, "none"), (4096, "low"), (16_000, "medium"), (float("inf"), "high"))
_LEAST_CLAUDE_BUDGET = 1024
_SAMPLING = {"frequency_penalty", "presence_penalty", "temperature", "top_p"}
_ALWAYS_TRANSLATED = {"max_tokens", "response_schema", "tool_choice", *_REASONING}
# What else Inspect's provider for each API passes on.
_TRANSLATED = {
    "anthropic": {"parallel_tool_calls", "stop_seqs"},
    "chat": {"json_mode", "logit_bias", "parallel_tool_calls", "prompt_cache_key", "seed", "stop_seqs", *_SAMPLING},
    "gemini": {"seed", "stop_seqs", "top_k", *_SAMPLING},
    "responses": {"parallel_tool_calls", "prompt_cache_key", "reasoning_summary", "temperature", "top_p", "verbosity"},
}
_WORDS_IN_ERRORS = {
    "max_tokens": r"max_?(completion_|output_?|new_)?tokens|in the completion",
    "reasoning_effort": r"reasoning|effort|think",
    "reasoning_tokens": r"reasoning|think",
    "response_schema": r"response_?format|output_format|text\.format|schema",
    "stop_seqs": r"\bstop",
}


def unapplied_flags(api: Api, model: Model, flags: GenerateConfig) -> list[str]:
    """Return the user's flags and model arguments that only Inspect's own provider can apply."""
    applied = {*_ALWAYS_APPLIED, *api.SETTINGS, *_REASONING}
    unapplied = [name for name, value in vars(flags).items() if value is not None and name not in applied]
    return unapplied + [name for name in model.model_args if name not in _APPLIED_ARGUMENTS]


def with_flags(api: Api, body: Json, model: Model, flags: GenerateConfig) -> Json:
    """Return a request in which the user's flags have replaced the host's own values."""
    reasoning = (
        reasoning_fields(model, api.NAME, flags) if any(vars(flags)[name] is not None for name in _REASONING) else {}
    )
    for name, paths in api.SETTINGS.items():
        if (value := vars(flags).get(name)) is not None and not (reasoning and name in _REASONING):
            body = _with_value(body, next((path for path in paths if _value(body, path) is not None), paths[0]), value)
    for path, value in reasoning.items():
        body = _with_value(body, path, value)
    if (budget := _value(body, "thinking.budget_tokens")) and budget >= (limit := body.get("max_tokens", budget + 1)):
        # Claude refuses a budget that leaves no room for the answer.
        thinking = body["thinking"] | {"budget_tokens": max(limit // 2, _LEAST_CLAUDE_BUDGET)}
        body = body | {"thinking": thinking} if limit > _LEAST_CLAUDE_BUDGET else without(body, "thinking")
    if False in (model.model_args.get("stream"), model.model_args.get("streaming")):
        body = without(body, "stream", "stream_options")
    return body | (flags.extra_body or {})


def read_settings(api: Api, body: Json) -> Json:
    """Return a request's settings under Inspect's names, with `tool_choice`."""
    found = [(name, _value(body, path)) for name, paths in api.SETTINGS.items() for path in paths]
    settings = {name: value for name, value in [*api.special_settings(body).items(), *found] if value is not None}
    if isinstance(settings.get("stop_seqs"), str):
        settings["stop_seqs"] = [settings["stop_seqs"]]
    if "top_k" in settings:
        settings["top_k"] = int(settings["top_k"])
    # A negative budget leaves it to the model.
    if (budget := settings.pop("reasoning_tokens", -1)) >= 0:
        settings["reasoning_tokens"] = budget
        settings.setdefault("reasoning_effort", next(effort for most, effort in _EFFORT_UP_TO if budget <= most))
    if (effort := str(settings.pop("reasoning_effort", "")).lower()) in _EFFORTS:
        settings["reasoning_effort"] = effort
    return settings


def for_model(settings: Json, model: Model, flags: GenerateConfig) -> Json:
    """Return the settings that the user's flags leave open, as far as the model is known to take them."""
    given = {name for name, value in vars(flags).items() if value is not None}
    most_tokens, reasons = _known_limits(str(model))
    if reasons is False or given.intersection(_REASONING):
        given.update(_REASONING)
    if not str(model).startswith("google/"):
        # Elsewhere a budget is ignored or refused, and the effort stands for it.
        given.add("reasoning_tokens")
    settings = without(settings, *given)
    if most_tokens and "max_tokens" in settings:
        settings["max_tokens"] = min(settings["max_tokens"], most_tokens)
    return settings


def untranslated(settings: Json, model: Model) -> list[str]:
    """Return the settings for which the model's API has no place. Of other APIs than these four, nothing is known."""
    # Where a model speaks both of OpenAI's APIs, Inspect mostly uses the newer.
    if not (api := max(spoken_apis(model), default=None)):
        return []
    return [name for name in settings if name not in _ALWAYS_TRANSLATED | _TRANSLATED[api]]


@lru_cache
def _known_limits(model: str) -> tuple[int | None, bool | None]:
    info = get_model_info(model)
    return (info.output_tokens, info.reasoning) if info else (None, None)


def as_config(settings: Json, model: Model, flags: GenerateConfig) -> GenerateConfig:
    """Return the settings as Inspect takes them."""
    fields = without(settings, "tool_choice", "prompt_cache_key", "json_mode")
    if shape := fields.get("response_schema"):
        schema = JSONSchema.model_validate(inlined(shape.get("schema") or {}))
        named: Json = {"name": "reply"} | {key: shape[key] for key in ("name", "description", "strict") if key in shape}
        fields["response_schema"] = ResponseSchema(json_schema=schema, **named)
    extra = {"prompt_cache_key": settings["prompt_cache_key"]} if "prompt_cache_key" in settings else {}
    if settings.get("json_mode") and "responses" not in spoken_apis(model):
        extra["response_format"] = {"type": "json_object"}
    if extra and spoken_apis(model) & {"chat", "responses"}:
        fields["extra_body"] = extra | (flags.extra_body or {})
    return GenerateConfig(**fields)


def tool_choice(settings: Json, names: ToolNames, may_force: bool) -> ToolChoice | None:
    match settings.get("tool_choice"):
        case "none":
            return "none"
        case "any" if may_force:
            return "any"
        case {"name": name} if may_force:
            return ToolFunction(names.plain(name))
    return None


def forced_tool(settings: Json) -> str | None:
    """Return the host's name for the one tool that the model has to call, if there is one."""
    choice = settings.get("tool_choice")
    return choice.get("name") if isinstance(choice, dict) else None


def named_in(error: str, settings: Collection[str]) -> list[str]:
    """Return the settings that a provider's error message is about."""
    patterns = {name: _WORDS_IN_ERRORS.get(name, name.replace("_", "[_ ]?")) for name in settings}
    return [name for name, pattern in patterns.items() if re.search(pattern, error, re.IGNORECASE)]


def without_equivalent(api: Api, body: Json) -> list[str]:
    """Return the paths of a request's fields that no other API is sent."""
    known = {*_IN_EVERY_API, *api.OTHER_FIELDS, *(path for paths in api.SETTINGS.values() for path in paths)}

    def unknown(fields: Json, within: str) -> Iterator[str]:
        for key, value in fields.items():
            if (path := within + key) in known or value in (None, [], {}):
                continue
            has_known_parts = isinstance(value, dict) and any(each.startswith(f"{path}.") for each in known)
            yield from unknown(value, f"{path}.") if has_known_parts else [path]

    return list(unknown(body, ""))


def _value(body: Json, path: str) -> Any:
    value: Any = body
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _with_value(body: Json, path: str, value: Any) -> Json:
    key, _, rest = path.partition(".")
    return body | {key: _with_value(body.get(key) or {}, rest, value) if rest else value}
