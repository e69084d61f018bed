"""A loopback server that refuses, with HTTP 400, what the providers' documentation says that they refuse.

It speaks as Claude, OpenAI (Responses), Gemini and Mistral (Chat Completions). Like their current models it reasons
before each reply. It gives the canned replies in order, and `SUMMARY` to a request with no tools.
"""

import base64
import hashlib
import json
from itertools import pairwise

from inspect_ai.model import GenerateConfig, get_model

from tests.fake_openai import KEY
from tests.loopback_provider import LoopbackProvider
from tests.openai_wire import Reply, Request, history_problem, whole

SUMMARY = "Invoices are being sent."
MODELS = {
    "claude": "anthropic/claude-opus-5-5",
    "openai": "openai/gpt-5",
    "gemini": "google/gemini-3-pro-preview",
    "mistral": "openai-api/strict/mistral-large-latest",
}


class Refusal(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message):
    if not condition:
        raise Refusal(message)


class StrictProvider(LoopbackProvider):
    """A reply is text, `(tool, args)`, a `Reply` or a `Refusal`. After the last it says "Done."."""

    def __init__(self, *replies):
        self.bodies, self.refused = [], []
        self.thinking_sent_back = 0
        """In Claude's latest request."""
        self.uncached_tokens = 0
        """What Claude's prompt cache did not serve."""
        self._replies, self._cached, self._reasoning_of = iter(replies), set(), {}

    def model(self, provider, **config):
        url = self.address + "/v1" * (provider in ("openai", "mistral"))
        options = {"streaming": False} if provider in ("claude", "gemini") else {}
        config = GenerateConfig(**{"max_retries": 0, "max_tokens": 1024, **config})
        return get_model(MODELS[provider], base_url=url, api_key=KEY, config=config, memoize=False, **options)

    def respond(self, path, headers, body):
        status, answer = self.answer(path, body)
        return status, "application/json", json.dumps(answer).encode()

    def answer(self, path, body):
        if path.partition("?")[0].endswith("/count_tokens"):
            return 200, {"input_tokens": 3}
        self.bodies.append(body)
        routes = {
            "/messages": self._claude,
            "/responses": self._openai,
            "/responses/compact": self._openai_compaction,
            "/chat/completions": self._mistral,
            ":generateContent": self._gemini,
        }
        try:
            speak = next((speak for end, speak in routes.items() if path.partition("?")[0].endswith(end)), None)
            require(speak, f"no route {path}")
            return 200, speak(body)
        except Refusal as refusal:
            self.refused.append(str(refusal))
            code = {"code": refusal.status, "status": "INVALID_ARGUMENT"} if speak == self._gemini else {}
            return refusal.status, {"error": {"type": "invalid_request_error", "message": str(refusal), **code}}

    def _next_reply(self, body):
        reply = next(self._replies, "Done.") if body.get("tools") else SUMMARY
        if isinstance(reply, Refusal):
            raise reply
        return Reply(reply) if isinstance(reply, str) else Reply(calls=[reply]) if isinstance(reply, tuple) else reply

    def _mistral(self, body):
        request = Request("chat", body, KEY, len(self.bodies))
        roles = pairwise(message.role for message in request.messages)
        require(("tool", "user") not in roles, "Unexpected role 'user' after role 'tool'")
        require(not (problem := history_problem(request.messages)), problem)
        return whole(request, self._next_reply(body))

    def _checked_items(self, body):
        items = body["input"]
        sent = {item.get("id") for item in items} | {item.get("encrypted_content") for item in items}
        for item, following in pairwise([*items, {}]):
            if item.get("type") == "reasoning":
                leads_on = following.get("type") == "function_call" or following.get("role") == "assistant"
                require(leads_on, "a reasoning item lacks the item that followed it")
            if item.get("type") == "function_call":
                require(self._reasoning_of[item["call_id"]] in sent, "a call lacks its reasoning item")
        opaque = {"role": "user", "content": SUMMARY}
        plain = [opaque if i.get("type") == "compaction" else i for i in items if i.get("type") != "reasoning"]
        return Request("responses", {**body, "input": plain}, KEY, len(self.bodies))

    def _openai(self, body):
        if isinstance(body["input"], str):
            # Inspect asks once whether the account may see summaries of reasoning.
            return whole(Request("responses", {**body, "input": []}, KEY, 0), Reply("Yes."))
        request = self._checked_items(body)
        require(not (problem := history_problem(request.messages)), problem)
        response, name = whole(request, self._next_reply(body)), f"rs_{request.number}"
        self._reasoning_of |= {item["call_id"]: name for item in response["output"] if "call_id" in item}
        response["output"].insert(0, {"type": "reasoning", "id": name, "summary": [], "encrypted_content": name})
        return response

    def _openai_compaction(self, body):
        response = whole(self._checked_items(body), Reply())
        item = {"type": "compaction", "id": f"cmp_{len(self.bodies)}", "encrypted_content": "opaque"}
        return {**response, "object": "response.compaction", "output": [item]}

    def _claude(self, body):
        require(body["messages"][-1]["role"] == "user", "a request may not end in a prefill")
        blocks = self._checked_blocks(body)
        if any(edit.get("pause_after_compaction") for edit in body.get("context_management", {}).get("edits", [])):
            content, stop = [{"type": "compaction", "content": SUMMARY}], "compaction"
        else:
            reply = self._next_reply(body)
            content = [{"type": "thinking", "thinking": "Let me see.", "signature": _signature(blocks)}]
            content += [{"type": "text", "text": reply.text}] if reply.text else []
            for at, (name, arguments) in enumerate(reply.calls):
                call_id = f"toolu_{len(self.bodies)}_{at}"
                content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
            stops = {"length": "max_tokens", "content_filter": "refusal"}
            stop = stops.get(reply.finish, "tool_use" if reply.calls else "end_turn")
        message = {"type": "message", "id": f"msg_{len(self.bodies)}", "role": "assistant", "model": body["model"]}
        return {**message, "content": content, "stop_reason": stop, "usage": self._usage(body, blocks)}

    def _checked_blocks(self, body):
        """The request as one list. A wrong signature is refused, as on platforms that cannot be told to drop it."""
        blocks, waiting = _head(body), set()
        self.thinking_sent_back = 0
        for message in body["messages"]:
            content = message["content"]
            content = [{"type": "text", "text": content}] if isinstance(content, str) else content
            require(content, "a message has no content")
            for block in content:
                if block["type"] == "tool_result":
                    require(block["tool_use_id"] in waiting, "a result has no call")
                    waiting.remove(block["tool_use_id"])
                require(block["type"] in ("tool_use", "tool_result") or not waiting, "a call has no result")
                require(block["type"] != "text" or block["text"].strip(), "a text block is empty")
                if block["type"] == "tool_use":
                    waiting.add(block["id"])
                if block["type"] == "thinking":
                    require(block["signature"] == _signature(blocks), "thinking is bound to another conversation")
                    self.thinking_sent_back += 1
                blocks.append([message["role"], _without_marks(block)])
        return blocks

    def _usage(self, body, blocks):
        """The cache is written at the end of the system prompt and of the request."""
        hit = max((at for at in range(len(blocks) + 1) if _signature(blocks[:at]) in self._cached), default=0)
        self._cached |= {_signature(_head(body)), _signature(blocks)}
        read, written = (sum(len(json.dumps(block)) // 4 for block in some) for some in (blocks[:hit], blocks[hit:]))
        self.uncached_tokens += written
        cache = {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        return {"input_tokens": 0, "output_tokens": 8, **cache}

    def _gemini(self, body):
        contents = body["contents"]
        require(contents[-1]["role"] == "user", "a request must end with the user")
        turn = max(at for at, c in enumerate(contents) if c["role"] == "user" and _having(c, "text"))
        for at, (before, content) in enumerate(pairwise([{"role": "model", "parts": []}, *contents])):
            calls = _having(content, "functionCall")
            require(content.get("parts"), "a content has no parts")
            require(not calls or before["role"] == "user", "a call must follow the user or a result")
            require(not calls or at < turn or "thoughtSignature" in calls[0], "a call lacks its thought signature")
            results = _having(content, "functionResponse")
            require(len(results) == len(_having(before, "functionCall")), "calls and results differ in number")
        reply = self._next_reply(body)
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.calls]
        parts = parts or [{"text": reply.text}]
        parts[0]["thoughtSignature"] = base64.b64encode(b"signed").decode()
        finish = {"length": "MAX_TOKENS", "content_filter": "SAFETY"}.get(reply.finish, "STOP")
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 8, "totalTokenCount": 108},
        }


def _having(content, key):
    return [part for part in content.get("parts", []) if key in part]


def _head(body):
    return [_without_marks(block) for block in (*body.get("tools", []), *body.get("system", []))]


def _without_marks(block):
    return {key: value for key, value in block.items() if key != "cache_control"}


def _signature(blocks):
    return hashlib.sha256(json.dumps(blocks, sort_keys=True).encode()).hexdigest()
