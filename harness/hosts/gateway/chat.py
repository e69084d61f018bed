"""The Chat Completions API. `wire.Api` describes the public names."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from uuid import uuid4

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentAudio,
    ContentText,
    ModelOutput,
    StopReason,
)
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.gateway import wire as common
from followthrough.harness.hosts.gateway.request import Json, ToolNames
from followthrough.harness.hosts.gateway.wire import Piece, Rename
from followthrough.harness.models.model_call import BrokenReply

NAME = "chat"
_SAME_NAMES = (
    "frequency_penalty",
    "logit_bias",
    "parallel_tool_calls",
    "presence_penalty",
    "prompt_cache_key",
    "seed",
    "temperature",
    "top_k",
    "top_p",
    "verbosity",
)
SETTINGS = {name: [name] for name in _SAME_NAMES} | {
    "max_tokens": ["max_tokens", "max_completion_tokens"],
    "reasoning_effort": ["reasoning_effort", "reasoning.effort"],
    "stop_seqs": ["stop"],
}
# In this API, the provider's web search is turned on by a field: OpenAI's, OpenRouter's or xAI's.
_SEARCH = ("web_search_options", "plugins", "search_parameters")
OTHER_FIELDS = ("messages", "metadata", "response_format", "store", "stream_options", "tool_choice", "user", *_SEARCH)

CUSTOM_PARAMETERS = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
"""How a custom tool, which takes free text, is described to a model of another API."""

_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "content_filter": "content_filter"}
_STOP_REASONS: dict[str | None, StopReason] = {
    "length": "max_tokens",
    "model_length": "model_length",
    "content_filter": "content_filter",
    "error": "unknown",
    None: "unknown",
}
_THINKING = re.compile(r"\A\s*<think>(.*?)</think>\s*", re.DOTALL)
# Some servers repeat these in each chunk. Any other text in a chunk continues the text before it.
_SENT_WHOLE = {"role", "id", "type", "name"}

# The request


def offered_tools(body: Json) -> list[Json]:
    search = [{"type": field} for field in _SEARCH if body.get(field) is not None]
    return [_described(tool) for tool in [*(body.get("tools") or []), *search]]


def _described(tool: Json) -> Json:
    if "function" in tool:
        return dict(tool["function"])
    if "custom" in tool:
        return dict(tool["custom"], parameters=CUSTOM_PARAMETERS, custom=True)
    return {"name": tool["type"], "built_in": True}


def _kind(tool_or_call: Json) -> str:
    return "custom" if "custom" in tool_or_call else "function"


def _renamed(tool_or_call: Json, rename: Rename) -> Json:
    if not (inner := tool_or_call.get(kind := _kind(tool_or_call))):
        return tool_or_call
    return tool_or_call | {kind: inner | {"name": rename(inner["name"])}}


def with_tools(body: Json, rename: Rename, may_force: bool) -> Json:
    kept = [_renamed(tool, rename) for tool in body.get("tools") or [] if rename(_described(tool)["name"])]
    choice = body.get("tool_choice")
    if choice not in (None, "auto", "none") and not may_force:
        body = common.without(body, "tool_choice")
    elif isinstance(choice, dict):
        body = body | {"tool_choice": _renamed(choice, rename)}
    # Tools in the form that OpenAI has retired would get past the withholding.
    body = common.without(body, "functions", "function_call")
    body = common.without(body, *(field for field in _SEARCH if body.get(field) is not None and not rename(field)))
    return common.with_kept_tools(body, kept, "tool_choice", "parallel_tool_calls")


def special_settings(body: Json) -> Json:
    choice, shape = body.get("tool_choice"), body.get("response_format") or {}
    if isinstance(choice, dict):
        choice = choice.get(_kind(choice))
    return {
        "tool_choice": "any" if choice == "required" else choice,
        "response_schema": shape.get("json_schema"),
        "json_mode": shape.get("type") == "json_object" or None,
    }


def split(body: Json, plain: Callable[[str], str]) -> list[Piece]:
    return [Piece(at, [_with_plain_names(message, plain)]) for at, message in enumerate(body["messages"])]


def _with_plain_names(message: Json, plain: Callable[[str], str]) -> Json:
    if calls := message.get("tool_calls"):
        return message | {"tool_calls": [_renamed(call, plain) for call in calls]}
    return message | {"name": plain(message["name"])} if message["role"] == "tool" and message.get("name") else message


def join(body: Json, pieces: list[Piece]) -> Json:
    body = body | {"messages": [message for piece in pieces for message in piece.wire]}
    if body.get("stream"):
        # Limits and budgets need the usage, which a stream holds only on request.
        body["stream_options"] = (body.get("stream_options") or {}) | {"include_usage": True}
    return body


def read(wire: list[Json]) -> list[ChatMessage]:
    [message] = wire
    if message["role"] == "assistant":
        return [_read_assistant(message)]
    content = common.as_content(map(_read_part, common.as_blocks(message.get("content"))))
    if message["role"] == "tool":
        return [ChatMessageTool(content=content, tool_call_id=message["tool_call_id"])]
    roles = {"system": ChatMessageSystem, "developer": ChatMessageSystem, "user": ChatMessageUser}
    return [roles[message["role"]](content=content)]


def _read_part(part: Json) -> Content | None:
    match part:
        case {"text": str(text)}:
            return ContentText(text=text)
        case {"refusal": str(text)}:
            return ContentText(text=text, refusal=True)
        case {"image_url": {"url": address}} | {"file": {"file_data": address}}:
            return common.media(address)
        case {"input_audio": {"data": data, "format": kind}}:
            return ContentAudio(audio=f"data:audio/{kind};base64,{data}", format=kind)
    return None


def _read_assistant(message: Json) -> ChatMessageAssistant:
    content, thought = message.get("content"), message.get("reasoning_content") or message.get("reasoning")
    if isinstance(content, str) and (found := _THINKING.match(content)):
        content, thought = content[found.end() :], found[1]
    items = [common.reasoning(thought) if thought and isinstance(thought, str) else None]
    refusal = [{"refusal": message["refusal"]}] if message.get("refusal") else []
    return ChatMessageAssistant(
        content=common.as_content([*items, *map(_read_part, common.as_blocks(content or None) + refusal)]),
        tool_calls=[_read_call(call) for call in message.get("tool_calls") or []] or None,
    )


def _read_call(call: Json) -> ToolCall:
    if custom := call.get("custom"):
        return ToolCall(call["id"], custom["name"], {"input": custom["input"]})
    return common.read_call(call["id"], call["function"]["name"], call["function"].get("arguments"))


def write(message: ChatMessage) -> list[Json]:
    written: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        written["tool_call_id"] = message.tool_call_id
    elif message.role == "assistant" and message.tool_calls:
        written["tool_calls"] = [_write_call(call, {"name": call.function}) for call in message.tool_calls]
    return [written]


def _write_call(call: ToolCall, tool: Json) -> Json:
    if tool.get("custom"):
        custom = {"name": tool["name"], "input": call.arguments.get("input", "")}
        return {"id": call.id, "type": "custom", "custom": custom}
    function = {"name": tool["name"], "arguments": common.arguments_text(call)}
    return {"id": call.id, "type": "function", "function": function}


def with_suffix(wire: list[Json], text: str) -> list[Json]:
    [message] = wire
    content = message["content"]
    return [
        message | {"content": f"{content}\n{text}" if isinstance(content, str) else content + common.as_blocks(text)}
    ]


# The reply


def from_events(events: Iterable[Json]) -> Json:
    completion: Json = {}
    choices: dict[int, Json] = {}
    for chunk in events:
        if chunk.get("error"):
            raise common.stream_error(chunk["error"])
        completion |= {key: value for key, value in chunk.items() if value}
        for update in chunk.get("choices") or []:
            choice = choices.setdefault(update.get("index", 0), {"message": {"role": "assistant", "content": None}})
            delta = update.get("delta") or {}
            _extend(choice, common.without(update, "delta", "finish_reason"))
            _extend(choice["message"], common.without(delta, "tool_calls"))
            for call in delta.get("tool_calls") or []:
                _extend(_call_for(call, choice["message"].setdefault("tool_calls", [])), call)
            choice["finish_reason"] = update.get("finish_reason") or choice.get("finish_reason")
    return completion | {"object": "chat.completion", "choices": list(choices.values())}


def _call_for(delta: Json, calls: list[Json]) -> Json:
    """Return the call that a chunk continues, or a new one. Some servers give all calls one index, or none."""
    for call in reversed(calls):
        if call.get("index") == delta.get("index") and delta.get("id") in (None, "", call.get("id")):
            return call
    calls.append({})
    return calls[-1]


def _extend(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if isinstance(value, dict) and isinstance(whole.get(key), dict):
            _extend(whole[key], value)
        elif isinstance(value, str | list) and type(whole.get(key)) is type(value) and key not in _SENT_WHOLE:
            whole[key] += value
        elif not whole.get(key) and value is not None:
            whole[key] = value


def read_reply(reply: Json) -> ModelOutput:
    if reply.get("error"):
        raise common.stream_error(reply["error"])
    if not reply.get("choices"):
        raise BrokenReply("the reply held no message")
    choice = reply["choices"][0]
    for call in choice["message"].get("tool_calls") or []:
        call["id"] = call.get("id") or f"call_{uuid4().hex}"
    usage = common.openai_usage(reply, "prompt_tokens", "completion_tokens")
    stop = _STOP_REASONS.get(choice.get("finish_reason"), "stop")
    return common.model_output(reply.get("model") or "", _read_assistant(choice["message"]), stop, usage)


def with_calls(reply: Json, calls: Mapping[str, ToolCall], names: ToolNames) -> Json:
    def kept(made: list[Json]) -> Iterator[Json]:
        for sent in made:
            if call := calls.get(sent.get("id", "")):
                is_unchanged = _read_call(sent).arguments == call.arguments
                rewritten = sent if is_unchanged else common.without(sent, "custom") | _write_call(call, {"name": ""})
                yield _renamed(rewritten, lambda _, name=call.function: names.of_host(name))  # type: ignore[misc]

    def changed(message: Json) -> Json:
        return message | {"tool_calls": list(kept(message["tool_calls"]))} if message.get("tool_calls") else message

    return reply | {"choices": [choice | {"message": changed(choice["message"])} for choice in reply["choices"]]}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    calls = [
        _write_call(call, names.offered.get(call.function, {"name": call.function}))
        for call in output.message.tool_calls or []
    ]
    message = {"role": "assistant", "content": output.message.text} | ({"tool_calls": calls} if calls else {})
    finish = "tool_calls" if calls else _FINISH_REASONS.get(output.stop_reason, "stop")
    prompt, cached, completion = common.token_counts(output)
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


def as_event_stream(reply: Json) -> str:
    chunk = reply | {"object": "chat.completion.chunk", "usage": None}
    chunks = []
    for choice in reply["choices"]:
        delta = dict(choice["message"])
        if delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": at} for at, call in enumerate(delta["tool_calls"])]
        chunks.append(chunk | {"choices": [{"index": choice.get("index", 0), "delta": delta, "finish_reason": None}]})
        chunks.append(chunk | {"choices": [common.without(choice, "message") | {"delta": {}}]})
    chunks.append(chunk | {"choices": [], "usage": reply.get("usage")})
    return "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
