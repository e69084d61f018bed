"""Anthropic's Messages API. `wire.Api` describes the public names."""

import json
import re
from collections import defaultdict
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
from inspect_ai.tool import ToolCall, ToolCallError

from followthrough.harness.hosts.gateway import wire as common
from followthrough.harness.hosts.gateway.request import Json, ToolNames
from followthrough.harness.hosts.gateway.wire import Piece, Rename
from followthrough.harness.models.model_call import BrokenReply

NAME = "anthropic"
SETTINGS = {name: [name] for name in ("max_tokens", "temperature", "top_k", "top_p")} | {
    "reasoning_effort": ["output_config.effort"],
    "reasoning_tokens": ["thinking.budget_tokens"],
    "stop_seqs": ["stop_sequences"],
}
OTHER_FIELDS = ("messages", "metadata", "output_config.format", "output_format", "system", "thinking", "tool_choice")

_WIRE_STOP_REASONS = {"max_tokens": "max_tokens", "model_length": "max_tokens", "content_filter": "refusal"}
_STOP_REASONS: dict[str | None, StopReason] = {
    "max_tokens": "max_tokens",
    "model_context_window_exceeded": "model_length",
    "refusal": "content_filter",
    None: "unknown",
}
# Claude Code's header for the provider, sent as a system block. It changes with each request, and is not for the model.
_BILLING = "x-anthropic-billing-header:"
# This API cannot carry broken arguments, and the host must not run the call without them.
_MALFORMED = "malformed_call"
_STREAMED_TEXT = {"text": "text", "thinking": "thinking", "compaction": "content"}

# The request


def offered_tools(body: Json) -> list[Json]:
    return [
        tool | {"parameters": tool["input_schema"]}
        if "input_schema" in tool
        else {"name": _name(tool), "built_in": True}
        for tool in body.get("tools") or []
    ]


def _name(tool: Json) -> str:
    return str(tool.get("name") or tool.get("mcp_server_name") or tool["type"])


def with_tools(body: Json, rename: Rename, may_force: bool) -> Json:
    kept = [
        tool | {"name": name} if "input_schema" in tool else tool
        for tool in body.get("tools") or []
        if (name := rename(_name(tool)))
    ]
    choice = body.get("tool_choice") or {}
    if choice.get("type") in ("any", "tool") and not may_force:
        body = body | {"tool_choice": common.without(choice, "name") | {"type": "auto"}}
    elif "name" in choice:
        body = body | {"tool_choice": choice | {"name": rename(choice["name"])}}
    if body.get("mcp_servers"):
        body = body | {"mcp_servers": [server for server in body["mcp_servers"] if rename(server["name"])]}
    return common.with_kept_tools(body, kept, "tool_choice")


def special_settings(body: Json) -> Json:
    choice, thinking = body.get("tool_choice") or {}, (body.get("thinking") or {}).get("type")
    return {
        "tool_choice": choice if "name" in choice else choice.get("type"),
        "parallel_tool_calls": False if choice.get("disable_parallel_tool_use") else None,
        "response_schema": (body.get("output_config") or {}).get("format") or body.get("output_format"),
        # With no effort given, Claude's is high.
        "reasoning_effort": "high" if thinking == "adaptive" else None,
    }


def split(body: Json, plain: Callable[[str], str]) -> list[Piece]:
    pieces = [Piece(-1, [{"role": "system", "content": body["system"]}])] if body.get("system") else []
    for at, message in enumerate(body["messages"]):
        if isinstance(content := message["content"], str):
            pieces.append(Piece(at, [message]))
            continue
        blocks = [block | {"name": plain(block["name"])} if block["type"] == "tool_use" else block for block in content]
        runs = common.in_runs(blocks, lambda block: block["type"] == "tool_result")
        pieces += [Piece(at, [message | {"content": run}]) for run in runs]
    return pieces


def join(body: Json, pieces: list[Piece]) -> Json:
    messages = common.rejoined(pieces, "content")
    prompts = []
    while messages and messages[0]["role"] == "system":
        prompts.append(messages.pop(0)["content"])
    if len(prompts) > 1:
        prompts = [[block for prompt in prompts for block in common.as_blocks(prompt)]]
    return body | {"messages": messages} | ({"system": prompts[0]} if prompts else {})


def read(wire: list[Json]) -> list[ChatMessage]:
    [message] = wire
    role, blocks = message["role"], common.as_blocks(message["content"])
    if role == "system":
        texts = (block["text"] for block in blocks if "text" in block and not block["text"].startswith(_BILLING))
        return [ChatMessageSystem(content="\n\n".join(texts))]
    if blocks and (result := blocks[0])["type"] == "tool_result":
        content = common.as_content(map(_read_block, common.as_blocks(result.get("content"))))
        tool = ChatMessageTool(content=content, tool_call_id=result["tool_use_id"])
        tool.error = ToolCallError("unknown", tool.text) if result.get("is_error") else None
        return [tool]
    content = common.as_content(map(_read_block, blocks))
    if role == "user":
        return [ChatMessageUser(content=content)]
    calls = [ToolCall(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    return [{"assistant": ChatMessageAssistant}[role](content=content, tool_calls=calls or None)]


def _read_block(block: Json) -> Content | None:
    match block:
        case (
            {"type": "text", "text": text}
            | {"type": "compaction", "content": str(text)}
            | {"source": {"type": "text", "data": text}}
        ):
            return ContentText(text=text)
        case {"type": "thinking"} | {"type": "redacted_thinking"}:
            return common.reasoning(block.get("thinking", ""), block.get("signature") or block.get("data"))
        case {"source": {"type": "base64", "media_type": kind, "data": data}}:
            return common.media(f"data:{kind};base64,{data}")
        case {"type": "image", "source": {"url": address}}:
            return common.media(address)
    return None


def write(message: ChatMessage) -> list[Json]:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.text}
        return [{"role": "user", "content": [result]}]
    calls = message.tool_calls or [] if message.role == "assistant" else []
    text = common.as_blocks(message.text) if message.text or not calls else []
    return [{"role": message.role, "content": [*text, *(_write_call(call, call.function) for call in calls)]}]


def _write_call(call: ToolCall, name: str) -> Json:
    call_id, name = re.sub(r"[^\w-]", "_", call.id), _MALFORMED if call.parse_error else name
    return {"type": "tool_use", "id": call_id, "name": name, "input": call.arguments}


def with_suffix(wire: list[Json], text: str) -> list[Json]:
    [message] = wire
    return [message | {"content": common.as_blocks(message["content"]) + common.as_blocks(text)}]


# The reply


def from_events(events: Iterable[Json]) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    inputs: defaultdict[int, str] = defaultdict(str)
    for event in events:
        match event:
            case {"type": "error"}:
                raise common.stream_error(event["error"])
            case {"type": "message_start"}:
                message = event["message"]
            case {"type": "content_block_start", "index": index}:
                blocks[index] = event["content_block"]
            case {"type": "content_block_delta", "index": index, "delta": {"partial_json": text}}:
                inputs[index] += text
            case {"type": "content_block_delta", "index": index, "delta": {"citation": citation}}:
                blocks[index]["citations"] = [*(blocks[index].get("citations") or []), citation]
            case {"type": "content_block_delta", "index": index, "delta": delta}:
                block = blocks[index]
                block |= {key: (block.get(key) or "") + text for key, text in delta.items() if key != "type" and text}
            case {"type": "message_delta"}:
                counts = {key: count for key, count in (event.get("usage") or {}).items() if count is not None}
                message |= (
                    common.without(event, "type", "delta") | event["delta"] | {"usage": message["usage"] | counts}
                )
    if not message.get("stop_reason"):
        raise BrokenReply("the reply ended without a stop reason")
    for index, text in inputs.items():
        call = common.read_call("", "", text)
        blocks[index] |= {"input": call.arguments} | ({"name": _MALFORMED} if call.parse_error else {})
    return message | {"content": list(blocks.values())}


def read_reply(reply: Json) -> ModelOutput:
    [message], counts = read([{"role": "assistant", "content": reply["content"]}]), reply.get("usage") or {}
    # A compaction by the provider is a step of its own, which the totals leave out.
    steps = counts.get("iterations") or [counts]
    fresh, cached, written, completion = (
        sum(step.get(f"{name}_tokens") or 0 for step in steps)
        for name in ("input", "cache_read_input", "cache_creation_input", "output")
    )
    usage = common.model_usage(fresh + cached + written, cached, completion, None, written) if counts else None
    stop = _STOP_REASONS.get(reply.get("stop_reason"), "stop")
    return common.model_output(reply.get("model") or "", message, stop, usage)


def with_calls(reply: Json, calls: Mapping[str, ToolCall], names: ToolNames) -> Json:
    content = []
    for block in reply["content"]:
        if block["type"] != "tool_use":
            content.append(block)
        elif call := calls.get(block["id"]):
            content.append(block | {"name": names.of_host(call.function), "input": call.arguments})
    return reply | {"content": content}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    calls = [_write_call(call, names.of_host(call.function)) for call in output.message.tool_calls or []]
    text = common.as_blocks(output.message.text) if output.message.text or not calls else []
    prompt, cached, completion = common.token_counts(output)
    return {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [*text, *calls],
        "stop_reason": "tool_use" if calls else _WIRE_STOP_REASONS.get(output.stop_reason, "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": completion},
    }


def as_event_stream(reply: Json) -> str:
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in _events(reply))


def _events(message: Json) -> Iterator[tuple[str, Json]]:
    yield "message_start", {"message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        empty, deltas = _as_deltas(block)
        yield "content_block_start", {"index": index, "content_block": empty}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {key: value for key, value in message.items() if key.startswith("stop_") or key == "container"}
    totals: Json = {key: message[key] for key in ("usage", "context_management") if key in message}
    yield "message_delta", {"delta": ending, **totals}
    yield "message_stop", {}


def _as_deltas(block: Json) -> tuple[Json, list[Json]]:
    """Return a block as it starts, and the deltas that complete it."""
    if "input" in block:
        return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    if not (key := _STREAMED_TEXT.get(block["type"])):
        return block, []
    deltas = [{"type": f"{block['type']}_delta", key: block[key]}]
    if "signature" in block:
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        block = block | {"signature": ""}
    return block | {key: ""}, deltas
