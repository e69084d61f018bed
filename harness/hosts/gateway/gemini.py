"""Gemini's API. `wire.Api` describes the public names.

Its address, not its body, names the model and asks for a stream. The server adds both to the body, as other APIs do.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import groupby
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
from followthrough.harness.hosts.gateway.request import Json, ToolNames
from followthrough.harness.hosts.gateway.wire import Piece, Rename
from followthrough.harness.models.model_call import BrokenReply

NAME = "gemini"
_IN_GENERATION_CONFIG = {
    "frequency_penalty": ["frequencyPenalty"],
    "max_tokens": ["maxOutputTokens"],
    "presence_penalty": ["presencePenalty"],
    # Google's Python client leaves some inner names as Python spells them, which the API also takes.
    "reasoning_effort": ["thinkingConfig.thinkingLevel", "thinkingConfig.thinking_level"],
    "reasoning_tokens": ["thinkingConfig.thinkingBudget", "thinkingConfig.thinking_budget"],
    "seed": ["seed"],
    "stop_seqs": ["stopSequences"],
    "temperature": ["temperature"],
    "top_k": ["topK"],
    "top_p": ["topP"],
}
SETTINGS = {name: [f"generationConfig.{path}" for path in paths] for name, paths in _IN_GENERATION_CONFIG.items()}
OTHER_FIELDS = (
    "contents",
    "generationConfig.responseJsonSchema",
    "generationConfig.responseMimeType",
    "generationConfig.responseSchema",
    "generationConfig.thinkingConfig",
    "systemInstruction",
    "toolConfig",
)

_DECLARATIONS = "functionDeclarations"
_FINISH_REASONS = {"max_tokens": "MAX_TOKENS", "model_length": "MAX_TOKENS", "content_filter": "SAFETY"}
_STOP_REASONS: dict[str | None, StopReason] = {"STOP": "stop", "MAX_TOKENS": "max_tokens"}
_STOP_REASONS |= dict.fromkeys(("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"), "content_filter")

# The request


def offered_tools(body: Json) -> list[Json]:
    offered = []
    for group in body.get("tools") or []:
        for function in group.get(_DECLARATIONS) or []:
            schema = function.get("parametersJsonSchema") or function.get("parameters_json_schema")
            offered.append({"parameters": schema} | function)
        offered += [{"name": name, "built_in": True} for name in group if name != _DECLARATIONS]
    return offered


def with_tools(body: Json, rename: Rename, may_force: bool) -> Json:
    groups = []
    for group in body.get("tools") or []:
        functions = [each | {"name": name} for each in group.get(_DECLARATIONS) or [] if (name := rename(each["name"]))]
        built_in = {name: tool for name, tool in group.items() if name != _DECLARATIONS and rename(name)}
        groups.append(built_in | ({_DECLARATIONS: functions} if functions else {}))
    if calling := _calling(body):
        if names := calling.get("allowedFunctionNames"):
            calling = calling | {"allowedFunctionNames": [new for name in names if (new := rename(name))]}
        if calling.get("mode") == "ANY" and not may_force:
            calling = {"mode": "AUTO"}
        body = body | {"toolConfig": body["toolConfig"] | {"functionCallingConfig": calling}}
    if not offered_tools(body):
        return body
    return common.with_kept_tools(body, [group for group in groups if group], "toolConfig")


def _calling(body: Json) -> Json:
    return (body.get("toolConfig") or {}).get("functionCallingConfig") or {}


def special_settings(body: Json) -> Json:
    calling, config = _calling(body), body.get("generationConfig") or {}
    choice: str | Json | None = {"ANY": "any", "NONE": "none"}.get(calling.get("mode", ""))
    if choice == "any" and len(names := calling.get("allowedFunctionNames") or []) == 1:
        choice = {"name": names[0]}
    schema = config.get("responseJsonSchema") or config.get("responseSchema")
    return {
        "tool_choice": choice,
        "response_schema": schema and {"schema": schema},
        "json_mode": (not schema and config.get("responseMimeType") == "application/json") or None,
    }


def split(body: Json, plain: Callable[[str], str]) -> list[Piece]:
    prompt = body.get("systemInstruction")
    pieces = [Piece(-1, [{"role": "system", "instruction": prompt}])] if prompt else []
    missing_ids = _MissingIds()
    for at, content in enumerate(body["contents"]):
        parts = [missing_ids.fill(_with_plain_name(part, plain)) for part in content.get("parts") or []]
        runs = common.in_runs(parts, lambda part: "functionResponse" in part)
        pieces += [Piece(at, [content | {"parts": run}]) for run in runs]
    return pieces


def _with_plain_name(part: Json, plain: Callable[[str], str]) -> Json:
    return part | {key: part[key] | {"name": plain(part[key]["name"])} for key in part if key.startswith("function")}


class _MissingIds:
    """Gives ids to calls and results that have none, and are paired by their order. Inspect pairs them by id."""

    def __init__(self) -> None:
        self._copies: Counter[str] = Counter()
        self._unanswered: list[str] = []

    def fill(self, part: Json) -> Json:
        if call := part.get("functionCall"):
            digest = sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()[:16]
            self._copies[digest] += 1
            self._unanswered.append(call.get("id") or f"call_{digest}_{self._copies[digest]}")
            return part | {"call_id": self._unanswered[-1]}
        if (result := part.get("functionResponse")) and self._unanswered:
            at = self._unanswered.index(result["id"]) if result.get("id") in self._unanswered else 0
            return part | {"call_id": self._unanswered.pop(at)}
        return part


def join(body: Json, pieces: list[Piece]) -> Json:
    entries = common.rejoined(pieces, "parts")
    prompts = [entry["instruction"] for entry in entries if "instruction" in entry]
    contents = [
        entry | {"parts": [common.without(part, "call_id") for part in entry["parts"]]}
        for entry in entries
        if "instruction" not in entry
    ]
    if prompts:
        body = body | {"systemInstruction": prompts[-1] | {"parts": [p for each in prompts for p in each["parts"]]}}
    return body | {"contents": contents}


def read(wire: list[Json]) -> list[ChatMessage]:
    [content] = wire
    if "instruction" in content:
        return [ChatMessageSystem(content="\n".join(part.get("text", "") for part in content["instruction"]["parts"]))]
    parts = content["parts"]
    if content.get("role") == "model":
        return [_read_assistant(parts)]
    if parts and (result := parts[0].get("functionResponse")):
        return [ChatMessageTool(content=_result_text(result.get("response")), tool_call_id=parts[0].get("call_id"))]
    return [ChatMessageUser(content=common.as_content(map(_read_part, parts)))]


def _result_text(response: Json | None) -> str:
    match list((response or {}).values()):
        case [str(text)]:
            return text
    return json.dumps(response, ensure_ascii=False)


def _read_part(part: Json) -> Content | None:
    match part:
        case {"text": str(text)}:
            return ContentText(text=text)
        case {"inlineData": {"mimeType": kind, "data": data}} | {"inlineData": {"mime_type": kind, "data": data}}:
            return common.media(f"data:{kind};base64,{data}")
    return None


def _read_assistant(parts: list[Json]) -> ChatMessageAssistant:
    content: list[Content] = []
    # A streamed text comes in many parts.
    for is_thought, run in groupby((part for part in parts if part.get("text")), lambda part: part.get("thought")):
        text = "".join(part["text"] for part in run)
        content.append(common.reasoning(text) if is_thought else ContentText(text=text))
    calls = [
        ToolCall(part.get("call_id") or call["id"], call["name"], call.get("args") or {})
        for part in parts
        if (call := part.get("functionCall"))
    ]
    return ChatMessageAssistant(content=common.as_content(content), tool_calls=calls or None)


def write(message: ChatMessage) -> list[Json]:
    if message.role == "system":
        return [{"role": "system", "instruction": {"parts": [{"text": message.text}]}}]
    if message.role == "tool":
        result = {"id": message.tool_call_id, "name": message.function, "response": {"output": message.text}}
        return [{"role": "user", "parts": [{"functionResponse": result}]}]
    if message.role == "user":
        return [{"role": "user", "parts": [{"text": message.text}]}]
    return [_write_assistant(message, str)]


def _write_assistant(message: ChatMessageAssistant, name_of: Callable[[str], str]) -> Json:
    parts: list[Json] = [{"text": message.text}] if message.text or not message.tool_calls else []
    for call in message.tool_calls or []:
        # This API cannot carry broken arguments, and the host must not run the call without them.
        name = "malformed_call" if call.parse_error else name_of(call.function)
        parts.append({"functionCall": {"id": call.id, "name": name, "args": call.arguments}})
    return {"role": "model", "parts": parts}


def with_suffix(wire: list[Json], text: str) -> list[Json]:
    [entry] = wire
    return [entry | {"instruction": entry["instruction"] | {"parts": [*entry["instruction"]["parts"], {"text": text}]}}]


# The reply


def from_events(events: Iterable[Json]) -> Json:
    reply: Json = {}
    candidate: Json = {}
    parts: list[Json] = []
    for chunk in events:
        if "error" in chunk:
            raise common.stream_error(chunk["error"])
        reply |= chunk
        for update in (chunk.get("candidates") or [])[:1]:
            candidate |= update
            parts += _parts(update)
    if not candidate.get("finishReason") and "promptFeedback" not in reply:
        raise BrokenReply("the reply ended without a stop reason")
    return reply | {"candidates": [candidate | {"content": {"role": "model", "parts": parts}}]}


def _parts(candidate: Json) -> list[Json]:
    return (candidate.get("content") or {}).get("parts") or []


def read_reply(reply: Json) -> ModelOutput:
    candidate, usage = (reply.get("candidates") or [{}])[0], None
    for part in _parts(candidate):
        if "functionCall" in part:
            part["functionCall"]["id"] = part["functionCall"].get("id") or f"call_{uuid4().hex}"
    if counts := reply.get("usageMetadata"):
        thought = counts.get("thoughtsTokenCount")
        prompt = counts.get("promptTokenCount", 0) + counts.get("toolUsePromptTokenCount", 0)
        completion = counts.get("candidatesTokenCount", 0) + (thought or 0)
        usage = common.model_usage(prompt, counts.get("cachedContentTokenCount", 0), completion, thought)
    is_blocked = (reply.get("promptFeedback") or {}).get("blockReason")
    stop = "content_filter" if is_blocked else _STOP_REASONS.get(candidate.get("finishReason"), "unknown")
    return common.model_output(reply.get("modelVersion") or "", _read_assistant(_parts(candidate)), stop, usage)


def with_calls(reply: Json, calls: Mapping[str, ToolCall], names: ToolNames) -> Json:
    def kept(parts: list[Json]) -> Iterator[Json]:
        for part in parts:
            if not (made := part.get("functionCall")):
                yield part
            elif call := calls.get(made.get("id")):
                yield part | {"functionCall": made | {"name": names.of_host(call.function), "args": call.arguments}}

    candidates = [
        each | {"content": {"role": "model", "parts": list(kept(_parts(each)))}} for each in reply["candidates"]
    ]
    return reply | {"candidates": candidates}


def build_reply(output: ModelOutput, names: ToolNames, model: str) -> Json:
    prompt, cached, completion = common.token_counts(output)
    finish = _FINISH_REASONS.get(output.stop_reason, "STOP")
    return {
        "candidates": [
            {"index": 0, "content": _write_assistant(output.message, names.of_host), "finishReason": finish}
        ],
        "usageMetadata": {
            "promptTokenCount": prompt,
            "cachedContentTokenCount": cached,
            "candidatesTokenCount": completion,
            "totalTokenCount": prompt + completion,
        },
        "modelVersion": model,
        "responseId": uuid4().hex,
    }


def as_event_stream(reply: Json) -> str:
    # Each part gets a chunk of its own, since clients take a chunk that begins with a thought for nothing else.
    candidate = reply["candidates"][0]
    *first, last = [{"role": "model", "parts": [part]} for part in _parts(candidate) or [{"text": ""}]]
    opening = common.without(reply, "usageMetadata")
    chunks = [opening | {"candidates": [{"index": 0, "content": content}]} for content in first]
    chunks.append(reply | {"candidates": [candidate | {"content": last}]})
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
