"""The Responses API, with its endpoint for compaction. `wire.Api` describes most of the public names."""

import json
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from uuid import uuid4

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentText,
    ModelOutput,
    StopReason,
)
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.gateway import wire as common
from followthrough.harness.hosts.gateway.chat import CUSTOM_PARAMETERS
from followthrough.harness.hosts.gateway.request import Json, ToolNames
from followthrough.harness.hosts.gateway.wire import Piece, Rename
from followthrough.harness.models.model_call import BrokenReply

NAME = "responses"
SETTINGS = {name: [name] for name in ("parallel_tool_calls", "prompt_cache_key", "temperature", "top_p")} | {
    "max_tokens": ["max_output_tokens"],
    "reasoning_effort": ["reasoning.effort"],
    "reasoning_summary": ["reasoning.summary"],
    "verbosity": ["text.verbosity"],
}
OTHER_FIELDS = (
    "client_metadata",
    "include",
    "input",
    "instructions",
    "metadata",
    "store",
    "stream_options",
    "text.format",
    "tool_choice",
    "user",
)

_STORED = 64
# In the ids of the items that the gateway writes, and before its summaries. No provider knows those.
_OURS = "followthrough"
_NAMED_CALLS = ("function_call", "custom_tool_call")
_STOP_REASONS: dict[str | None, StopReason] = {"max_output_tokens": "max_tokens", "content_filter": "content_filter"}


class ResponseStore:
    """Keeps responses, for requests that point to them by `previous_response_id` or `item_reference`.

    The provider cannot look those up: it has not seen the replies that the gateway made, and it has seen the nudge.
    """

    def __init__(self) -> None:
        self._histories: dict[str, list[Json]] = {}
        self._items: dict[str, Json] = {}

    def expanded(self, body: Json) -> Json:
        """Return the request with all of its history as `input`."""
        given, earlier = body.get("input") or [], body.get("previous_response_id")
        if body.get("conversation"):
            raise ValueError("it keeps no conversations; send the history, or previous_response_id")
        if earlier and earlier not in self._histories:
            raise ValueError(f"the response {earlier} is not stored; send the whole history")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else map(self._resolved, given)
        history = [*self._histories.get(earlier or "", ()), *items]
        return common.without(body, "previous_response_id") | {"input": history}

    def _resolved(self, item: Json) -> Json:
        if item.get("type") != "item_reference" and item.keys() != {"id"}:
            return item
        if item["id"] not in self._items:
            raise ValueError(f"the item {item['id']} is not stored; send the whole history")
        return self._items[item["id"]]

    def keep(self, body: Json, response: Json) -> None:
        if body.get("store") is not False:
            self._histories[response["id"]] = [*body["input"], *response["output"]]
            self._items |= {item["id"]: item for item in response["output"] if "id" in item}
        if len(self._histories) > _STORED:
            del self._histories[next(iter(self._histories))]


# The request


def offered_tools(body: Json) -> list[Json]:
    added = [tool for item in body["input"] if item.get("type") == "additional_tools" for tool in item["tools"]]
    return [
        _described(inner) | ({"namespace": tool["name"]} if inner is not tool else {})
        for tool in [*(body.get("tools") or []), *added]
        for inner in (tool["tools"] if tool["type"] == "namespace" else [tool])
    ]


def _described(tool: Json) -> Json:
    if tool["type"] == "function":
        return tool
    if tool["type"] == "custom":
        return tool | {"parameters": CUSTOM_PARAMETERS, "custom": True}
    return {"name": tool.get("server_label") or tool["type"], "built_in": True}


def with_tools(body: Json, rename: Rename, may_force: bool) -> Json:
    def kept(tools: list[Json]) -> Iterator[Json]:
        for tool in tools:
            if tool["type"] == "namespace":
                if inner := list(kept(tool["tools"])):
                    yield tool | {"tools": inner}
            elif name := rename(_described(tool)["name"]):
                yield tool | {"name": name} if "name" in tool else tool

    choice = body.get("tool_choice")
    if choice not in (None, "auto", "none") and not may_force:
        body = common.without(body, "tool_choice")
    elif isinstance(choice, dict) and "name" in choice:
        body = body | {"tool_choice": choice | {"name": rename(choice["name"])}}
    items = [
        item | {"tools": list(kept(item["tools"]))} if item.get("type") == "additional_tools" else item
        for item in body["input"]
    ]
    return common.with_kept_tools(body | {"input": items}, list(kept(body.get("tools") or [])), "tool_choice")


def special_settings(body: Json) -> Json:
    choice, shape = body.get("tool_choice"), (body.get("text") or {}).get("format") or {}
    return {
        "tool_choice": "any" if choice == "required" else choice,
        "response_schema": shape if "schema" in shape else None,
        "json_mode": shape.get("type") == "json_object" or None,
    }


def split(body: Json, plain: Callable[[str], str]) -> list[Piece]:
    prompt = [{"type": "instructions", "role": "system", "content": body.get("instructions")}]
    runs = common.in_runs([_for_provider(item, plain) for item in body["input"]], lambda item: not _is_models(item))
    return [Piece(at, run) for at, run in enumerate([prompt, *runs] if body.get("instructions") else runs) if run]


def _for_provider(item: Json, plain: Callable[[str], str]) -> Json:
    if item.get("type") == "compaction" and item["encrypted_content"].startswith(_OURS):
        return {"role": "user", "content": b64decode(item["encrypted_content"].removeprefix(_OURS)).decode()}
    if _OURS in (item.get("id") or ""):
        item = common.without(item, "id")
    return item | {"name": plain(item["name"])} if item.get("type") in _NAMED_CALLS else item


def _is_models(item: Json) -> bool:
    kind = item.get("type") or ""
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def join(body: Json, pieces: list[Piece]) -> Json:
    items = [item for piece in pieces for item in piece.wire]
    if prompt := next((item for item in items if item.get("type") == "instructions"), None):
        body = body | {"instructions": prompt["content"]}
    return body | {"input": [item for item in items if item.get("type") != "instructions"]}


def read(wire: list[Json]) -> list[ChatMessage]:
    if _is_models(item := wire[0]):
        return [_read_assistant(wire)]
    if (item.get("type") or "").endswith("_output"):
        return _read_result(item)
    if "content" not in item or "role" not in item:
        return []
    roles = {"system": ChatMessageSystem, "developer": ChatMessageSystem, "user": ChatMessageUser}
    return [roles[item["role"]](content=common.as_content(map(_read_part, common.as_blocks(item["content"]))))]


def _read_result(item: Json) -> list[ChatMessage]:
    output = item.get("output")
    parts = common.as_blocks(json.dumps(output) if isinstance(output, dict) else output)
    result = ChatMessageTool(content=common.as_content(map(_read_part, parts)), tool_call_id=item.get("call_id"))
    if result.tool_call_id or "name" not in item:
        return [result] if result.tool_call_id else []
    # A result that answers no call, which most providers refuse. Give it the call that it implies.
    result.tool_call_id = f"implied_{item.get('id') or item['name']}"[:40]
    return [ChatMessageAssistant(content="", tool_calls=[ToolCall(result.tool_call_id, item["name"], {})]), result]


def _read_part(part: Json) -> Content | None:
    match part:
        case {"text": str(text)}:
            return ContentText(text=text)
        case {"refusal": str(text)}:
            return ContentText(text=text, refusal=True)
        case {"image_url": str(address)} | {"file_data": str(address)}:
            return common.media(address)
    return None


def _read_assistant(items: list[Json]) -> ChatMessageAssistant:
    content: list[Content | None] = []
    for item in items:
        if item.get("type") == "reasoning":
            parts = item.get("content") or item.get("summary") or []
            content.append(common.reasoning("\n".join(part["text"] for part in parts), item.get("id")))
        elif item.get("role") == "assistant":
            content += map(_read_part, common.as_blocks(item["content"]))
    calls = [_read_call(item) for item in items if item.get("call_id")]
    return ChatMessageAssistant(content=common.as_content(content), tool_calls=calls or None)


def _read_call(item: Json) -> ToolCall:
    if item["type"] == "function_call":
        return common.read_call(item["call_id"], item["name"], item.get("arguments"))
    if item["type"] == "custom_tool_call":
        return ToolCall(item["call_id"], item["name"], {"input": item["input"]})
    arguments = common.without(item, "type", "id", "call_id", "status")
    return ToolCall(item["call_id"], item["type"].removesuffix("_call"), arguments)


def write(message: ChatMessage) -> list[Json]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": message.text}]
    calls = message.tool_calls or [] if message.role == "assistant" else []
    text = [{"role": message.role, "content": message.text}] if message.text or not calls else []
    return [*text, *(_write_call(call, {"name": call.function}) for call in calls)]


def _write_call(call: ToolCall, tool: Json) -> Json:
    named = {"call_id": call.id} | {key: tool[key] for key in ("name", "namespace") if key in tool}
    if tool.get("custom"):
        return {"type": "custom_tool_call", **named, "input": call.arguments.get("input", "")}
    return {"type": "function_call", **named, "arguments": common.arguments_text(call)}


def with_suffix(wire: list[Json], text: str) -> list[Json]:
    [item] = wire
    if isinstance(content := item["content"], str):
        return [item | {"content": f"{content}\n{text}"}]
    return [item | {"content": content + common.as_blocks(text, "input_text")}]


# The reply


def from_events(events: Iterable[Json]) -> Json:
    items = []
    for event in events:
        match event.get("type"):
            case "error":
                raise common.stream_error(event.get("error") or event)
            case "response.output_item.done":
                items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                return {**event["response"], "output": event["response"].get("output") or items}
    raise BrokenReply("the reply ended without a stop reason")


def read_reply(reply: Json) -> ModelOutput:
    if reply.get("error"):
        raise common.stream_error(reply["error"])
    for item in reply["output"]:
        if item.get("type") in _NAMED_CALLS:
            item["call_id"] = item.get("call_id") or f"call_{uuid4().hex}"
    usage = common.openai_usage(reply, "input_tokens", "output_tokens")
    stop = _STOP_REASONS.get((reply.get("incomplete_details") or {}).get("reason"), "stop")
    return common.model_output(reply.get("model") or "", _read_assistant(reply["output"]), stop, usage)


def with_calls(reply: Json, calls: Mapping[str, ToolCall], names: ToolNames) -> Json:
    items = []
    for item in reply["output"]:
        if not item.get("call_id"):
            items.append(item)
        elif call := calls.get(item["call_id"]):
            made, tool = _read_call(item), names.offered.get(call.function, {"name": call.function})
            if (made.function, made.arguments) != (call.function, call.arguments):
                item = _as_ours(_write_call(call, tool))
            items.append(item | {"name": tool["name"]} if "name" in item else item)
    return reply | {"output": items}


def _as_ours(item: Json) -> Json:
    prefix = {"message": "msg", "compaction": "cmp", "custom_tool_call": "ctc"}.get(item["type"], "fc")
    return item | {"id": f"{prefix}_{_OURS}{uuid4().hex}", "status": "completed"}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    """`end_turn: False` in the output's metadata tells the host to ask again."""
    items = [
        _write_call(call, names.offered.get(call.function, {"name": call.function}))
        for call in output.message.tool_calls or []
    ]
    goes_on = (output.metadata or {}).get("end_turn") is False
    if output.message.text or not (items or goes_on):
        content = [{"type": "output_text", "text": output.message.text, "annotations": []}]
        items.insert(0, {"type": "message", "role": "assistant", "content": content})
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        **({"end_turn": False} if goes_on else {}),
        "output": list(map(_as_ours, items)),
        "usage": _usage(output),
    }


def _usage(output: ModelOutput) -> Json:
    prompt, cached, completion = common.token_counts(output)
    return {
        "input_tokens": prompt,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": completion,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": prompt + completion,
    }


def as_event_stream(reply: Json) -> str:
    return "".join(
        f"event: response.{kind}\ndata: {json.dumps({'type': f'response.{kind}', 'sequence_number': at, **data})}\n\n"
        for at, (kind, data) in enumerate(_events(reply))
    )


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    yield "created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item.get("id")}
        for kind, data in _item_events(item):
            yield kind, place | data
        yield "output_item.done", place | {"item": item}
    yield "incomplete" if response.get("status") == "incomplete" else "completed", {"response": response}


def _item_events(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] == "message":
        yield "output_item.added", {"item": item | {"content": [], "status": "in_progress"}}
        for at, part in enumerate(item["content"]):
            yield "content_part.added", {"content_index": at, "part": part | {"text": ""}}
            yield "output_text.delta", {"content_index": at, "delta": part.get("text", ""), "logprobs": []}
            yield "content_part.done", {"content_index": at, "part": part}
    elif item["type"] == "function_call":
        yield "output_item.added", {"item": item | {"arguments": "", "status": "in_progress"}}
        yield "function_call_arguments.delta", {"delta": item["arguments"]}
        yield "function_call_arguments.done", {"name": item["name"], "arguments": item["arguments"]}
    elif item["type"] == "reasoning":
        yield "output_item.added", {"item": item | {"summary": []}}
        for at, part in enumerate(item.get("summary") or []):
            yield "reasoning_summary_part.added", {"summary_index": at, "part": part | {"text": ""}}
            yield "reasoning_summary_text.delta", {"summary_index": at, "delta": part["text"]}
            yield "reasoning_summary_part.done", {"summary_index": at, "part": part}
    else:
        yield "output_item.added", {"item": item}


def build_compaction_reply(output: ModelOutput, items: list[Json]) -> Json:
    """Answer `/v1/responses/compact` as OpenAI does: the user's messages, then one item for the summary."""
    summary = _OURS + b64encode(output.message.text.encode()).decode()
    kept = [
        _as_ours({"type": "message", "role": "user", "content": common.as_blocks(item["content"], "input_text")})
        for item in items
        if item.get("role") == "user"
    ]
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response.compaction",
        "created_at": int(time.time()),
        "output": [*kept, {"type": "compaction", "id": f"cmp_{uuid4().hex}", "encrypted_content": summary}],
        "usage": _usage(output),
    }
