"""All code that relies on undocumented behaviour of Inspect. `test_inspect_internals.py` fails if that changes."""

import json
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from typing import Any

from inspect_ai import Task
from inspect_ai.log import EvalLog, write_eval_log
from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, Model, ModelCall, ModelOutput
from inspect_ai.tool import ToolInfo
from pydantic import BaseModel

# These errors say only that the retries ran out, or print the whole request.
_ERROR_WRAPPERS = ("RetryError", "ModelGenerateError")
_AFTER_NATIVE_SUMMARY = "Please continue working."
_TASK_ARGUMENTS = ("__registry_params__", "__task_all_params__")
# These extend Inspect's provider for OpenAI-compatible servers, and do something else or start the server first.
_NOT_PLAIN_SERVERS = {"OpenAICompatibleCompletionsAPI", "PerplexityAPI", "SGLangAPI", "VLLMAPI"}
_PATHS = {"anthropic": "/v1/messages", "chat": "/chat/completions", "responses": "/responses"}
_GEMINI_URL = "https://generativelanguage.googleapis.com"

_Generate = Callable[..., Awaitable[Any]]
_Post = Callable[[], Awaitable[tuple[ModelOutput, ModelCall]]]
_replacement: ContextVar[_Post | None] = ContextVar("replacement", default=None)
_strict_tools: ContextVar[Collection[str] | None] = ContextVar("strict_tools", default=None)


class TaskWithSecrets(Task):
    """A task whose logs show `logged_arguments` in place of the arguments of those names that it was given."""

    def __init__(self, logged_arguments: dict[str, Any], **options: Any) -> None:
        self.logged_arguments = logged_arguments
        super().__init__(**options)

    def __setattr__(self, name: str, value: Any) -> None:
        # `@task` sets these once the task's function has returned, and logs are written from them.
        if name in _TASK_ARGUMENTS:
            value = {key: self.logged_arguments.get(key, given) for key, given in value.items()}
        super().__setattr__(name, value)


def _wrap_attempts(model: Model, name: str, wrap: Callable[[_Generate], _Generate], innermost: bool = False) -> None:
    """Wrap the provider's `generate`, which Inspect calls for each attempt. A `name` is wrapped around it only once."""
    api = model.api
    generate, wrappers = vars(api).setdefault("_followthrough_wrappers", (api.generate, {}))
    if name not in wrappers:
        wrappers = {name: wrap} | wrappers if innermost else wrappers | {name: wrap}
        vars(api)["_followthrough_wrappers"] = generate, wrappers
        for each in wrappers.values():
            generate = each(generate)
        vars(api)["generate"] = generate


def before_failure_is_logged(model: Model, edit: Callable[[Exception | ModelOutput, ModelCall | None], None]) -> None:
    """Let `edit` change each failed attempt of this model: its error, or the refusal that was made of it."""

    def wrap(generate: _Generate) -> _Generate:
        async def watched(*args: Any, **kwargs: Any) -> Any:
            try:
                result = await generate(*args, **kwargs)
            except Exception as error:  # Any provider's error; it is raised again.
                edit(error, None)
                raise
            if isinstance(result, tuple) and (isinstance(result[0], Exception) or result[1].error):
                edit(*result)
            return result

        return watched

    _wrap_attempts(model, "failures", wrap)


def after_each_reply(
    model: Model, check: Callable[[list[ChatMessage], list[ToolInfo], ModelOutput, ModelCall], Awaitable[None]]
) -> None:
    """Run `check` within each attempt of this model, so that a reply for which it raises is never cached."""

    def wrap(generate: _Generate) -> _Generate:
        async def checked(input: list[ChatMessage], tools: list[ToolInfo], *args: Any, **kwargs: Any) -> Any:
            result = await generate(input, tools, *args, **kwargs)
            if isinstance(result, tuple) and isinstance(result[0], ModelOutput) and not result[1].error:
                await check(input, tools, result[0], result[1])
            return result

        return checked

    _wrap_attempts(model, "replies", wrap)


@contextmanager
def instead_of_provider(model: Model, post: _Post) -> Iterator[None]:
    """Have `post` make each attempt of this task's calls. Inspect still logs, limits and retries them."""

    def wrap(generate: _Generate) -> _Generate:
        return lambda *args, **kwargs: other() if (other := _replacement.get()) else generate(*args, **kwargs)

    _wrap_attempts(model, "replacement", wrap, innermost=True)
    token = _replacement.set(post)
    try:
        yield
    finally:
        _replacement.reset(token)


class _QuicklyCopiedTool(ToolInfo):
    def __deepcopy__(self, memo: object = None) -> "_QuicklyCopiedTool":
        copied: _QuicklyCopiedTool = _copy_schema(self)
        return copied

    def __repr_name__(self) -> str:
        # Inspect's cache of replies is keyed by the printed tools.
        return ToolInfo.__name__


def _copy_schema(value: Any) -> Any:
    """Copy as `deepcopy` does, but pass over a model's empty fields, which are most of a JSON schema's."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _copy_schema(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_copy_schema(item) for item in value]
    if not isinstance(value, BaseModel):
        return deepcopy(value)
    copied = value.__copy__()
    for fields in (vars(copied), copied.model_extra or {}):
        for name, field in fields.items():
            if field is not None:
                fields[name] = _copy_schema(field)
    return copied


def quickly_copied(tools: Iterable[ToolInfo]) -> list[ToolInfo]:
    """Return these tools in a form that is quick to copy, since Inspect copies each of them twice for every call."""
    return [_QuicklyCopiedTool(**vars(tool)) if type(tool) is ToolInfo else tool for tool in tools]


class _UncopiedTool(ToolInfo):
    def __deepcopy__(self, memo: object = None) -> "_UncopiedTool":
        return self


def only_for_the_log(tools: list[ToolInfo]) -> list[ToolInfo]:
    """Return these tools for a call that no provider of Inspect's will make.

    Inspect copies each tool twice in case a provider changes it, which takes half of the CPU time of an agent's call.
    """
    return [_UncopiedTool.model_construct(**vars(tool)) for tool in tools]


@contextmanager
def strict_tools_only(model: Model, names: Collection[str]) -> Iterator[None]:
    """Have this task's calls mark only these tools as strict. For OpenAI-compatible servers, Inspect marks all."""
    api: Any = model.api
    if hasattr(api, "strict_tools") and "strict_tools" not in model.model_args and "tools_to_openai" not in vars(api):
        convert = api.tools_to_openai

        def tools_to_openai(tools: list[ToolInfo]) -> Any:
            converted, strict = convert(tools), _strict_tools.get()
            for tool in converted:
                if strict is not None and tool["function"]["name"] not in strict:
                    tool["function"].pop("strict", None)
            return converted

        api.tools_to_openai = tools_to_openai
    token = _strict_tools.set(names)
    try:
        yield
    finally:
        _strict_tools.reset(token)


def users_config(model: Model) -> GenerateConfig:
    """Return what the user has set for this model's calls, on the model, the task or the command line."""
    return model._resolve_config(None)


def served_name(model: Model) -> str:
    """Return the name by which the provider knows the model."""
    return model.api.service_model_name()


def spoken_apis(model: Model) -> set[str]:
    """Return the APIs in which `post` can reach this model. Clouds with addresses of their own have none."""
    api: Any = model.api
    kinds = {kind.__name__ for kind in type(api).__mro__}
    if "OpenAICompatibleAPI" in kinds and not kinds & _NOT_PLAIN_SERVERS:
        return {"responses" if api.responses_api else "chat"}
    if getattr(api, "service", None):
        return set()
    if "OpenAIAPI" in kinds:
        if model.model_args.get("responses_api") is not None or api.background or api.is_codex():
            return {"responses" if api.responses_api else "chat"}
        return {"chat", "responses"} if api.responses_api or api.client.base_url.host == "api.openai.com" else {"chat"}
    if "GoogleGenAIAPI" in kinds and api.api_key and not api._oauth:
        return {"gemini"}
    return {"anthropic"} if "AnthropicAPI" in kinds else set()


def reasoning_fields(model: Model, api_name: str, config: GenerateConfig) -> dict[str, Any]:
    """Return, by dotted path, the fields in which Inspect would ask this model for the config's reasoning.

    They depend on the model. There are none where the effort is simply passed on.
    """
    api: Any = model.api
    if api_name == "anthropic":
        fields = api.completion_config(config.merge(GenerateConfig(max_tokens=api.max_tokens_for_config(config))))[0]
        found = {
            "thinking": fields.get("thinking"),
            "output_config.effort": fields.get("output_config", {}).get("effort"),
        }
        return {path: value for path, value in found.items() if value}
    if api_name == "gemini" and (thinking := api.chat_thinking_config(config)):
        return {"generationConfig.thinkingConfig": thinking.model_dump(mode="json", by_alias=True, exclude_none=True)}
    if api_name == "chat" and hasattr(api, "completion_params"):
        fields = api.completion_params(config, tools=False)
        return {key: value for key, value in (fields | fields.get("extra_body", {})).items() if "reasoning" in key}
    return {}


async def post(
    model: Model, api_name: str, body: dict[str, Any], headers: Mapping[str, str], users: Mapping[str, str] | None
) -> str:
    """Send a body with the provider's own address and key, and return the answer. `users` are the user's headers.

    It raises the errors of the provider's client, which Inspect knows how to retry.
    """
    if api_name == "gemini":
        return await _post_to_gemini(model.api, body, users or {})
    client, headers = provider_client(model), {**headers, **(users or {})}
    if (betas := client.default_headers.get("anthropic-beta")) and "anthropic-beta" in headers:
        headers["anthropic-beta"] += f",{betas}"
    # Given a `body`, the client would first copy all of it.
    data = json.dumps(body).encode()
    answer: bytes = await client.post(_PATHS[api_name], cast_to=bytes, content=data, options={"headers": headers})
    return answer.decode()


async def _post_to_gemini(api: Any, body: dict[str, Any], headers: Mapping[str, str]) -> str:
    # Google's client has no public way to send a body as it is. Both imports are slow, and the second is optional.
    import aiohttp
    from google.genai.errors import APIError

    body = dict(body)
    method = "streamGenerateContent?alt=sse" if body.pop("stream", False) else "generateContent"
    base = f"{(api.base_url or _GEMINI_URL).rstrip('/')}/{api.api_version or 'v1beta'}"
    url, headers = f"{base}/models/{body.pop('model')}:{method}", {"x-goog-api-key": api.api_key, **headers}
    try:
        async with (
            aiohttp.ClientSession(trust_env=True, timeout=aiohttp.ClientTimeout()) as client,
            client.post(url, json=body, headers=headers, allow_redirects=False) as answer,
        ):
            text = await answer.text("utf-8")
    except aiohttp.ClientResponseError as error:
        # It holds the request's headers, and Inspect would log the key among them.
        raise aiohttp.ServerDisconnectedError(f"the answer was not valid HTTP: {error.message}") from None
    if answer.status != 200:
        raise APIError(
            answer.status, json.loads(text) if answer.content_type == "application/json" else {"message": text}
        )
    return text


def provider_client(model: Model) -> Any:
    """Return the client of a model of OpenAI's or Anthropic's, or on an OpenAI-compatible server."""
    return vars(model.api)["client"]


async def chat_request(
    model: Model, messages: list[ChatMessage], tools: list[ToolInfo], call: ModelCall
) -> dict[str, Any]:
    """Rebuild, as a Chat Completions request, the prompt of a call to an OpenAI-compatible server."""
    sent: dict[str, Any] = call.request
    if "messages" in sent:
        sent = sent | (sent.get("extra_body") or {})
        return {
            key: sent[key] for key in ("model", "messages", "tools", "reasoning", "reasoning_effort") if sent.get(key)
        }
    api: Any = model.api
    return {
        "model": sent["model"],
        "messages": await api.messages_to_openai(messages),
        "tools": api.tools_to_openai(tools),
    }


def provider_error(error: BaseException) -> BaseException:
    """Return the provider's own error, without Inspect's wrappers."""
    while type(error).__name__ in _ERROR_WRAPPERS and error.__cause__:
        error = error.__cause__
    return error


def is_added_prompt(message: ChatMessage) -> bool:
    """Whether this is the message that Inspect puts after Claude's native summary."""
    return isinstance(message, ChatMessageUser) and message.content == _AFTER_NATIVE_SUMMARY


def unscorable_words(logged: str) -> str:
    """Return the message of a sample's logged error. Inspect stores an `Unscorable` as its repr."""
    match = re.fullmatch(r"Unscorable\((['\"])(.*)\1\)", logged, re.DOTALL)
    return match[2].replace("\\'", "'") if match else logged


def was_stopped_early(header: EvalLog) -> bool:
    """Whether the task ended without playing all of its sessions."""
    if header.results is None:
        # No session was played at all.
        return header.status == "success"
    return bool(header.results.early_stopping and header.results.early_stopping.early_stops)


def reopen(header: EvalLog, location: str) -> None:
    """Have `eval_set` go on with a task that was stopped early, which it would take for complete."""
    if header.status == "success" and was_stopped_early(header):
        header.status = "error"
        write_eval_log(header, location, header_only=True)


def was_left_by_a_kill(header: EvalLog) -> bool:
    """Whether the log's process never finished it. `eval_set` keeps such logs, in case the process is alive."""
    return header.status == "started"


def merge_lock(merged_log: str) -> str:
    """Return the lock file of a merge of shards, which stays behind if the merge is killed."""
    return f"{merged_log.removesuffix('.eval')}.merge.lock"
