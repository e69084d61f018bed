"""The Responses API, with its endpoint for compaction."""

import json
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    ModelOutput,
    messages_from_openai_responses,
)

from followthrough.harness.hosts.gateway.request import Json, ToolNames, token_counts

_STORED = 16


class ResponseStore:
    """Keeps the latest responses, for requests that continue from one by `previous_response_id`."""

    def __init__(self) -> None:
        self._items: dict[str, list[Json]] = {}

    def expanded(self, body: Json) -> Json:
        """Return the request with all of its history as `input`."""
        given, earlier = body.get("input") or [], body.get("previous_response_id")
        if earlier and earlier not in self._items:
            raise ValueError(f"the response {earlier} is not stored; send the whole history")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        return body | {"input": [*self._items.get(earlier or "", ()), *items]}

    def keep(self, body: Json, response: Json) -> None:
        if body.get("store") is not False:
            self._items[response["id"]] = [*body["input"], *response["output"]]
        if len(self._items) > _STORED:
            del self._items[next(iter(self._items))]


def offered_functions(body: Json) -> list[Json]:
    return [
        function | {"namespace": tool["name"]} if tool["type"] == "namespace" else function
        for tool in body.get("tools") or []
        for function in (tool["tools"] if tool["type"] == "namespace" else [tool])
        if function["type"] == "function"
    ]


async def read_messages(body: Json, names: ToolNames) -> list[ChatMessage]:
    messages = await messages_from_openai_responses(
        [plain for item in body["input"] for plain in _with_plain_names(item, names)]
    )
    # An implied call may come first, and some providers demand that the user does.
    opening = next((message for message in messages if message.role != "system"), None)
    if opening and opening.role == "assistant":
        messages.insert(messages.index(opening), ChatMessageUser(content="(The conversation continues.)"))
    if instructions := body.get("instructions"):
        messages.insert(0, ChatMessageSystem(content=instructions))
    return messages


def _with_plain_names(item: Json, names: ToolNames) -> Iterator[Any]:
    kind = item.get("type")
    if kind == "function_call":
        yield _call(item["call_id"], names.plain(item["name"]), item["arguments"])
    elif kind == "function_call_output" and not item.get("call_id"):
        # A result that answers no call, which most providers refuse. Give it the call that it implies.
        call_id = f"implied_{item.get('id') or item['name']}"[:40]
        yield _call(call_id, item["name"], "{}")
        yield {"type": kind, "call_id": call_id, "output": item["output"]}
    elif kind == "compaction":
        yield {"role": "user", "content": b64decode(item["encrypted_content"]).decode()}
    else:
        yield item


def _call(call_id: str, name: str, arguments: str) -> Json:
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    """Write the output as a response. `end_turn: False` in its metadata tells the host to ask again."""
    items: list[Json] = [
        {"type": "function_call", "id": f"fc_{uuid4().hex}", "call_id": call.id, **names.on_wire(call)}
        for call in output.message.tool_calls or []
    ]
    goes_on = (output.metadata or {}).get("end_turn") is False
    if output.message.text or not (items or goes_on):
        content = [{"type": "output_text", "text": output.message.text, "annotations": []}]
        items.insert(0, {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "content": content})
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        **({"end_turn": False} if goes_on else {}),
        "output": [item | {"status": "completed"} for item in items],
        "usage": _usage(output),
    }


def _usage(output: ModelOutput) -> Json:
    prompt, cached, completion = token_counts(output)
    return {
        "input_tokens": prompt,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": completion,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": prompt + completion,
    }


def as_event_stream(response: Json) -> str:
    return "".join(
        f"event: response.{kind}\ndata: {json.dumps({'type': f'response.{kind}', 'sequence_number': at, **data})}\n\n"
        for at, (kind, data) in enumerate(_events(response))
    )


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    yield "created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            [part] = item["content"]
            yield "output_item.added", place | {"item": item | {"content": [], "status": "in_progress"}}
            yield "content_part.added", place | {"content_index": 0, "part": part | {"text": ""}}
            yield "output_text.delta", place | {"content_index": 0, "delta": part["text"], "logprobs": []}
        else:
            yield "output_item.added", place | {"item": item | {"arguments": "", "status": "in_progress"}}
            yield "function_call_arguments.delta", place | {"delta": item["arguments"]}
        yield "output_item.done", place | {"item": item}
    yield "completed", {"response": response}


def build_compaction_reply(output: ModelOutput, items: list[Json]) -> Json:
    """Answer `/v1/responses/compact` as OpenAI does: the user's messages, then one item for the summary."""
    summary = b64encode(output.message.text.encode()).decode()
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response.compaction",
        "created_at": int(time.time()),
        "output": [
            *(_kept_user_message(item) for item in items if item.get("role") == "user"),
            {"type": "compaction", "id": f"cmp_{uuid4().hex}", "encrypted_content": summary},
        ],
        "usage": _usage(output),
    }


def _kept_user_message(message: Json) -> Json:
    content = message["content"]
    parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
    return {"type": "message", "id": f"msg_{uuid4().hex}", "role": "user", "status": "completed", "content": parts}
