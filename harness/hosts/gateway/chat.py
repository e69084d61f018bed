"""The Chat Completions API."""

import json
import time
from typing import Any
from uuid import uuid4

from inspect_ai.model import ChatMessage, ModelOutput, messages_from_openai

from followthrough.harness.hosts.gateway.request import Json, ToolNames, token_counts

_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "content_filter": "content_filter"}


def offered_functions(body: Json) -> list[Json]:
    return [tool["function"] for tool in body.get("tools") or [] if "function" in tool]


async def read_messages(body: Json, names: ToolNames) -> list[ChatMessage]:
    return await messages_from_openai([_with_plain_names(message, names) for message in body["messages"]])


def _with_plain_names(message: Json, names: ToolNames) -> Any:
    # Given a null content, Inspect would move the next reply up into this message.
    plain = message | {"content": message.get("content") or ""}
    plain["tool_calls"] = [
        call | {"function": call["function"] | {"name": names.plain(call["function"]["name"])}}
        for call in message.get("tool_calls") or []
    ]
    return plain


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    calls = [
        {"index": index, "id": call.id, "type": "function", "function": names.on_wire(call)}
        for index, call in enumerate(output.message.tool_calls or [])
    ]
    message = {"role": "assistant", "content": output.message.text} | ({"tool_calls": calls} if calls else {})
    finish = "tool_calls" if calls else _FINISH_REASONS.get(output.stop_reason, "stop")
    prompt, cached, completion = token_counts(output)
    return {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": prompt,
            "prompt_tokens_details": {"cached_tokens": cached},
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
        },
    }


def as_event_stream(completion: Json) -> str:
    [choice] = completion["choices"]
    chunk = completion | {"object": "chat.completion.chunk", "usage": None}
    chunks = [
        chunk | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        chunk | {"choices": [], "usage": completion["usage"]},
    ]
    return "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
