"""All code that relies on undocumented behaviour of Inspect. `test_inspect_internals.py` fails if that changes."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from inspect_ai import Task
from inspect_ai.log import EvalLog, write_eval_log
from inspect_ai.model import ChatMessage, ChatMessageUser, Model, ModelCall, ModelOutput
from inspect_ai.tool import ToolInfo

# These errors say only that the retries ran out, or print the whole request.
_ERROR_WRAPPERS = ("RetryError", "ModelGenerateError")
_AFTER_NATIVE_SUMMARY = "Please continue working."
_TASK_ARGUMENTS = ("__registry_params__", "__task_all_params__")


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


def before_failure_is_logged(model: Model, edit: Callable[[Exception | ModelOutput, ModelCall | None], None]) -> None:
    """Let `edit` change each failed attempt of this model: its error, or the refusal that was made of it."""
    api = model.api
    if vars(api).get("_failures_watched"):
        return
    generate = api.generate

    async def watched(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await generate(*args, **kwargs)
        except Exception as error:  # Any provider's error; it is raised again.
            edit(error, None)
            raise
        if isinstance(result, tuple) and (isinstance(result[0], Exception) or result[1].error):
            edit(*result)
        return result

    vars(api).update(generate=watched, _failures_watched=True)


def after_each_reply(
    model: Model, check: Callable[[list[ChatMessage], list[ToolInfo], ModelOutput, ModelCall], Awaitable[None]]
) -> None:
    """Run `check` within each attempt of this model, so that a reply for which it raises is never cached."""
    api = model.api
    if vars(api).get("_replies_checked"):
        return
    generate = api.generate

    async def checked(input: list[ChatMessage], tools: list[ToolInfo], *args: Any, **kwargs: Any) -> Any:
        result = await generate(input, tools, *args, **kwargs)
        if isinstance(result, tuple) and isinstance(result[0], ModelOutput) and not result[1].error:
            await check(input, tools, result[0], result[1])
        return result

    vars(api).update(generate=checked, _replies_checked=True)


def openai_client(model: Model) -> Any:
    """Return the client of a model on an OpenAI-compatible server."""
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
