"""A loopback provider that speaks all four of the gateway's APIs, whole or streamed, and keeps what it receives.

It shares no code with the gateway. Each reply has signed reasoning, and a field that no API has yet.
"""

import json
from dataclasses import dataclass

from inspect_ai.model import GenerateConfig, get_model

from tests.fake_openai import KEY
from tests.loopback_provider import LoopbackProvider
from tests.strict_provider import Refusal

MODELS = {
    "anthropic": "anthropic/claude-opus-4-5",
    "chat": "openai-api/mock/large-model",
    "responses": "openai-api/mock/large-model",
    "gemini": "google/gemini-2.5-pro",
}
_ROUTES = {"/messages": "anthropic", "/chat/completions": "chat", "/responses": "responses", "Content": "gemini"}
NEW_FIELD = {"novelty": {"kept": True}}


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    reply: dict | None = None


class StreamingProvider(LoopbackProvider):
    """`decide(body)` gives each reply: text, `(tool, args)`, a `Refusal`, or bytes to send as the stream."""

    def __init__(self, decide=lambda body: "Done."):
        self.decide, self.received = decide, []

    def url(self, api):
        return self.address + "/v1" * (api in ("chat", "responses"))

    def model(self, api, name=None, arguments=None, **flags):
        arguments = ({"responses_api": api == "responses"} if api in ("chat", "responses") else {}) | (arguments or {})
        config = GenerateConfig(**{"max_retries": 0, **flags})
        return get_model(
            name or MODELS[api], base_url=self.url(api), api_key=KEY, config=config, memoize=False, **arguments
        )

    def respond(self, path, headers, body):
        if "count_tokens" in path:
            return 200, "application/json", b'{"input_tokens": 3}'
        self.received.append(received := Received(path, headers, body))
        api = next(api for end, api in _ROUTES.items() if path.partition("?")[0].endswith(end))
        reply = self.decide(body)
        if isinstance(reply, bytes):
            return 200, "text/event-stream", reply
        if isinstance(reply, Refusal):
            error = {"type": "invalid_request_error", "message": str(reply), "code": reply.status}
            return reply.status, "application/json", json.dumps({"error": error}).encode()
        text, call = (reply, None) if isinstance(reply, str) else ("", reply)
        received.reply, events = _WRITERS[api](len(self.received), body, text, call)
        if not (body.get("stream") or ":stream" in path):
            return 200, "application/json", json.dumps(received.reply).encode()
        named = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
        stream = "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(named, events, strict=True))
        return 200, "text/event-stream", (stream + "data: [DONE]\n\n" * (api == "chat")).encode()


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _anthropic(number, body, text, call):
    blocks = [{"type": "thinking", "thinking": "Let me see.", "signature": f"signed{number}"}]
    steps = [({"thinking": "", "signature": ""}, "thinking_delta", "thinking", "Let me see.")]
    if call:
        blocks.append({"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": call[1]})
        steps.append(({"input": {}}, "input_json_delta", "partial_json", json.dumps(call[1])))
    else:
        blocks.append({"type": "text", "text": text})
        steps.append(({"text": ""}, "text_delta", "text", text))
    ending = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 8}
    start = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], **NEW_FIELD}
    events = [{"type": "message_start", "message": start | {"content": [], "usage": usage | {"output_tokens": 1}}}]
    for index, (block, (empty, kind, key, whole)) in enumerate(zip(blocks, steps, strict=True)):
        deltas = [{"type": kind, key: half} for half in _halves(whole)]
        deltas += [{"type": "signature_delta", "signature": block["signature"]}] if index == 0 else []
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": ending, "usage": {"output_tokens": 8}}, {"type": "message_stop"}]
    return start | ending | {"content": blocks, "usage": usage}, events


def _chat(number, body, text, call):
    message = {"role": "assistant", "content": text or None, "reasoning_content": f"signed{number}"}
    deltas = [message | {"content": None}, *({"content": half} for half in _halves(text) if half)]
    if call:
        made = {"id": f"call_{number}", "type": "function", "index": 0}
        first, second = _halves(arguments := json.dumps(call[1]))
        message["tool_calls"] = [made | {"function": {"name": call[0], "arguments": arguments}}]
        deltas.append({"tool_calls": [made | {"function": {"name": call[0], "arguments": first}}]})
        deltas.append({"tool_calls": [{"index": 0, "function": {"arguments": second}}]})
    ending = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 8, "total_tokens": 108}
    usage["prompt_tokens_details"] = {"cached_tokens": 90}
    start = {"id": f"chatcmpl-{number}", "created": 1, "model": body["model"], **NEW_FIELD}
    chunk = start | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append(chunk | {"choices": [ending | {"delta": {}}]})
    if (body.get("stream_options") or {}).get("include_usage"):
        events.append(chunk | {"choices": [], "usage": usage})
    return start | {"object": "chat.completion", "choices": [ending | {"message": message}], "usage": usage}, events


def _responses(number, body, text, call):
    summary = [{"type": "summary_text", "text": "Let me see."}]
    items = [{"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": f"signed{number}"}]
    if call:
        made = {"call_id": f"call_{number}", "name": call[0], "arguments": json.dumps(call[1])}
        spaces = [tool for tool in body.get("tools") or [] if tool["type"] == "namespace"]
        made |= next(({"namespace": s["name"]} for s in spaces if call[0] in [t["name"] for t in s["tools"]]), {})
        items.append({"type": "function_call", "id": f"fc_{number}", "status": "completed", **made})
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"role": "assistant", "content": content, "phase": "final_answer"}
        items.append({"type": "message", "id": f"msg_{number}", "status": "completed", **said})
    usage = {"input_tokens": 100, "output_tokens": 8, "total_tokens": 108}
    usage |= {"input_tokens_details": {"cached_tokens": 90}, "output_tokens_details": {"reasoning_tokens": 3}}
    start = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": body["model"], **NEW_FIELD}
    reply = start | {"status": "completed", "output": items, "usage": usage, "tools": []}
    events = [{"type": "response.created", "response": start | {"status": "in_progress", "output": []}}]
    events += [{"type": "response.output_item.done", "output_index": at, "item": item} for at, item in enumerate(items)]
    return reply, [*events, {"type": "response.completed", "response": reply}]


def _gemini(number, body, text, call):
    said = (
        [{"functionCall": {"name": call[0], "args": call[1]}}] if call else [{"text": half} for half in _halves(text)]
    )
    # A signature is base64, so its length has to divide by four.
    parts = [{"text": "Let me see.", "thought": True}, said[0] | {"thoughtSignature": f"signed{number:02}"}, *said[1:]]
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 90, "candidatesTokenCount": 8, "totalTokenCount": 108}

    def holding(some, **ending):
        return {"candidates": [{"index": 0, "content": {"role": "model", "parts": some}, **ending}], **NEW_FIELD}

    events = [holding([part]) for part in parts[:-1]]
    events.append(holding(parts[-1:], finishReason="STOP") | {"usageMetadata": usage})
    return holding(parts, finishReason="STOP") | {"usageMetadata": usage}, events


_WRITERS = {"anthropic": _anthropic, "chat": _chat, "responses": _responses, "gemini": _gemini}
