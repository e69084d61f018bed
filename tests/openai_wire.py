"""The OpenAI wire formats as a server sees them: Chat Completions and Responses, whole or streamed.

Written without Inspect's converters, so that it checks them.
"""

import json
from dataclasses import dataclass, field

from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolInfo


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    """(name, arguments) pairs. Arguments given as a string are sent as they are, JSON or not."""
    finish: str = "stop"
    """`stop`, `length` or `content_filter`."""
    refusal: str | None = None


@dataclass
class Request:
    api: str
    """`chat` or `responses`."""
    body: dict
    key: str
    number: int

    @property
    def stream(self):
        return bool(self.body.get("stream"))

    @property
    def tools(self):
        functions = (tool.get("function", tool) for tool in self.body.get("tools") or [])
        return [ToolInfo(name=f["name"], description=f["description"], parameters=f["parameters"]) for f in functions]

    @property
    def schema(self):
        """The `name` and `schema` that the reply must follow, if any."""
        if self.api == "chat":
            return (self.body.get("response_format") or {}).get("json_schema")
        wanted = (self.body.get("text") or {}).get("format") or {}
        return wanted if "schema" in wanted else None

    @property
    def messages(self):
        """As Inspect messages."""
        items = self.body["messages"] if self.api == "chat" else _as_chat(self.body["input"])
        names = {call["id"]: call["function"]["name"] for item in items for call in item.get("tool_calls") or []}
        return [_message(item, names) for item in items]

    @property
    def usage(self):
        return len(json.dumps([message.text for message in self.messages])) // 4 + 1, 8


def _as_chat(items):
    messages = []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        if item.get("type") == "function_call":
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": item})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item.get("call_id"), "content": item["output"]})
        else:
            messages.append(dict(item))
    return messages


def _message(item, names):
    content = item.get("content") or ""
    text = content if isinstance(content, str) else "\n".join(p.get("text") or p.get("refusal", "") for p in content)
    if item["role"] == "tool":
        return ChatMessageTool(
            content=text, tool_call_id=item["tool_call_id"], function=names.get(item["tool_call_id"])
        )
    if item["role"] == "assistant":
        calls = [
            ToolCall(call["id"], call["function"]["name"], _arguments(call["function"]["arguments"]))
            for call in item.get("tool_calls") or []
        ]
        return ChatMessageAssistant(content=text, tool_calls=calls or None)
    return ChatMessageUser(content=text) if item["role"] == "user" else ChatMessageSystem(content=text)


def _arguments(text):
    """Over Responses, a client sends broken arguments back as the model wrote them."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return {}


def history_problem(messages):
    """Why a strict provider would reject this history, or None."""
    waiting, seen = set(), set()
    for message in messages:
        if message.role == "tool":
            if message.tool_call_id not in waiting:
                return f"tool result {message.tool_call_id} answers no open call"
            waiting.remove(message.tool_call_id)
            continue
        if waiting:
            break
        calls = getattr(message, "tool_calls", None) or []
        if not calls and not message.text.strip():
            return f"an empty {message.role} message"
        for call in calls:
            if call.id in seen:
                return f"call id {call.id} is used twice"
            seen.add(call.id)
            waiting.add(call.id)
    if waiting:
        return f"calls with no result: {sorted(waiting)}"
    roles = [message.role for message in messages if message.role != "system"]
    if not roles or roles[0] != "user" or roles[-1] == "assistant":
        return f"the conversation must open with the user and not end with the assistant: {roles}"
    return None


def _calls(request, reply):
    for at, (name, arguments) in enumerate(reply.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"call_{request.number}_{at}", {"name": name, "arguments": text}


def whole(request, reply):
    return _completion(request, reply) if request.api == "chat" else _response(request, reply)


def _completion(request, reply):
    message = {"role": "assistant", "content": reply.text or None, "refusal": reply.refusal}
    if reply.calls:
        message["tool_calls"] = [{"id": id_, "type": "function", "function": f} for id_, f in _calls(request, reply)]
    finish = "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish
    read, written = request.usage
    return {
        "id": f"chatcmpl-{request.number}",
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _response(request, reply):
    content = [{"type": "output_text", "text": reply.text, "annotations": []}] if reply.text else []
    if reply.refusal:
        content.append({"type": "refusal", "refusal": reply.refusal})
    said = {"type": "message", "id": f"msg_{request.number}", "role": "assistant", "content": content}
    calls = [{"type": "function_call", "id": f"fc_{id_}", "call_id": id_, **f} for id_, f in _calls(request, reply)]
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish)
    read, written = request.usage
    return {
        "id": f"resp_{request.number}",
        "object": "response",
        "created_at": 0,
        "model": request.body["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [{**item, "status": "completed"} for item in [said] * bool(content) + calls],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def streamed(request, reply):
    """The reply's server-sent events. The first two never complete it."""
    if request.api == "chat":
        return [
            *(f"data: {json.dumps(chunk)}\n\n" for chunk in _chunks(_completion(request, reply))),
            "data: [DONE]\n\n",
        ]
    return [
        f"event: {event['type']}\ndata: {json.dumps({**event, 'sequence_number': at})}\n\n"
        for at, event in enumerate(_events(_response(request, reply)))
    ]


def _chunks(completion):
    [choice], usage = completion.pop("choices"), completion.pop("usage")
    message, head = choice["message"], {**completion, "object": "chat.completion.chunk"}
    text = message["content"] or ""
    deltas = [{"role": "assistant", "refusal": message["refusal"]}, {"content": text[:4]}, {"content": text[4:]}]
    deltas += [{"tool_calls": [{"index": at, **call}]} for at, call in enumerate(message.get("tool_calls", []))]
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield {**head, "choices": [], "usage": usage}


def _events(response):
    begun = {**response, "status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield {"type": "response.created", "response": begun}
    yield {"type": "response.in_progress", "response": begun}
    for at, item in enumerate(response["output"]):
        yield {"type": "response.output_item.added", "output_index": at, "item": item}
        yield {"type": "response.output_item.done", "output_index": at, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
