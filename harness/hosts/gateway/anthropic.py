"""Anthropic's Messages API."""

import json
import re
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageSystem, ModelOutput, messages_from_anthropic

from followthrough.harness.hosts.gateway.request import Json, ToolNames, token_counts

_STOP_REASONS = {"max_tokens": "max_tokens", "model_length": "max_tokens", "content_filter": "refusal"}
# Claude Code's header for the provider, sent as a system block. It changes with each request, and is not for the model.
_BILLING = "x-anthropic-billing-header:"


def offered_functions(body: Json) -> list[Json]:
    """Return the request's tools, without those that the provider would run itself, which have no schema."""
    return [tool | {"parameters": tool["input_schema"]} for tool in body.get("tools") or [] if "input_schema" in tool]


async def read_messages(body: Json, names: ToolNames) -> list[ChatMessage]:
    messages = await messages_from_anthropic([_with_plain_names(message, names) for message in body["messages"]])
    system = body.get("system") or []
    texts = [system] if isinstance(system, str) else [block["text"] for block in system]
    prompt = "\n\n".join(text for text in texts if not text.startswith(_BILLING))
    return [ChatMessageSystem(content=prompt), *messages] if prompt else messages


def _with_plain_names(message: Json, names: ToolNames) -> Any:
    if isinstance(message["content"], str):
        return message
    blocks = [
        block | {"name": names.plain(block["name"])} if block["type"] == "tool_use" else block
        for block in message["content"]
    ]
    return message | {"content": blocks}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    calls = [
        {
            "type": "tool_use",
            "id": re.sub(r"[^\w-]", "_", call.id),
            # This API cannot carry broken arguments, and the host must not run the call without them.
            "name": "malformed_call" if call.parse_error else names.on_wire(call)["name"],
            "input": call.arguments,
        }
        for call in output.message.tool_calls or []
    ]
    text = [{"type": "text", "text": output.message.text}] if output.message.text or not calls else []
    prompt, cached, completion = token_counts(output)
    return {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [*text, *calls],
        "stop_reason": "tool_use" if calls else _STOP_REASONS.get(output.stop_reason, "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": completion},
    }


def as_event_stream(message: Json) -> str:
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in _events(message))


def _events(message: Json) -> Iterator[tuple[str, Json]]:
    yield "message_start", {"message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield "message_delta", {"delta": ending, "usage": message["usage"]}
    yield "message_stop", {}
