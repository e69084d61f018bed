"""An OpenAI-compatible server on loopback, with canned replies and injected faults.

with FakeOpenAI([Reply(calls=[("get_goal", {})]), RATE_LIMITED, "Done."]) as server:
    await server.model("responses", stream=True).generate("Hello")
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from inspect_ai.model import GenerateConfig, ModelOutput, get_model

from tests.openai_wire import Reply, Request, history_problem, streamed, whole

KEY = "sk-test-7c1e5a90d3b84f62"
MODEL = "openai-api/fake/agent"


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str
    """`{key}` stands for the key that the client sent."""
    code: str | None = None
    headers: dict = field(default_factory=dict)


class Break(Enum):
    HANG = "no answer until the client gives up"
    DROP = "the connection closes part of the way through the body"
    CUT = "the body ends tidily, but early"
    ERROR_EVENT = "status 200, then an error in place of the rest"


RATE_LIMITED = HttpError(429, "Rate limit reached.", "rate_limit_exceeded", {"Retry-After": "0.05"})
SERVER_ERROR = HttpError(500, "The server had an error.", "server_error")
BAD_KEY = HttpError(401, "Incorrect API key provided: {key}.", "invalid_api_key")
OVERFLOW = HttpError(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded")
PASSING_FAULTS = (RATE_LIMITED, SERVER_ERROR, *Break)


def every_fifth(request):
    """For `faults=`: hit a fifth of the requests, retries included, with each passing fault in turn."""
    turn, place = divmod(request.number, 5)
    return PASSING_FAULTS[turn % len(PASSING_FAULTS)] if place == 1 else None


class FakeOpenAI:
    """`replies` is a function of the `Request`, or a list whose last item repeats.

    A reply is a string, a `Reply`, a `ModelOutput` or a fault (`HttpError` or `Break`). `faults` is a function of the
    request that gives a fault or None. A history that a strict provider would reject gets a 400, and is in `rejected`.
    """

    def __init__(self, replies, faults=None):
        self.requests, self.injected, self.rejected = [], [], []
        self.replies, self.faults = replies if callable(replies) else _in_order(replies), faults
        self._lock, self._stopping = threading.Lock(), threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def env(self):
        """The variables with which `--model openai-api/fake/NAME` reaches this server."""
        return {"FAKE_API_KEY": KEY, "FAKE_BASE_URL": self.url}

    def model(self, api="chat", stream=False, **config):
        """An Inspect model on this server. It retries without waiting, so that tests are quick."""
        model = get_model(
            MODEL,
            base_url=self.url,
            api_key=KEY,
            config=GenerateConfig(**{"max_retries": 5, **config}),
            memoize=False,
            responses_api=api == "responses",
            stream=stream,
            max_retries=0,
        )
        model.api.retry_wait = lambda: lambda state: 0
        return model

    def answer(self, api, body, key):
        with self._lock:
            request = Request(api, body, key, len(self.requests))
            self.requests.append(request)
            if problem := history_problem(request.messages):
                self.rejected.append(problem)
                return request, None, HttpError(400, problem)
            fault = self.faults(request) if self.faults else None
            reply = fault or self.replies(request)
            if isinstance(reply, HttpError | Break):
                self.injected.append(reply)
                return request, Reply("I was about to say more."), reply
            return request, _as_reply(reply), None


def _in_order(replies):
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def _as_reply(reply):
    if isinstance(reply, ModelOutput):
        return Reply(reply.message.text, [(call.function, call.arguments) for call in reply.message.tool_calls or []])
    return Reply(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = {"/v1/chat/completions": "chat", "/v1/responses": "responses"}.get(self.path)
        if api is None:
            return self._send(404, json.dumps({"error": {"message": f"No route {self.path}."}}))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        request, reply, fault = self.server.fake.answer(api, body, key)
        if fault is Break.HANG:
            self.close_connection = True
            return self.server.fake._stopping.wait()
        if fault is Break.ERROR_EVENT and not request.stream:
            fault = SERVER_ERROR
        if isinstance(fault, HttpError):
            error = {"message": fault.message.replace("{key}", key), "type": "api_error", "code": fault.code}
            return self._send(fault.status, json.dumps({"error": error}), fault.headers)
        if request.stream:
            events = streamed(request, reply)
            text, start = "".join(events), "".join(events[:2])
        else:
            text = json.dumps(whole(request, reply))
            start = text[: len(text) // 2]
        kind = {"Content-Type": "text/event-stream"} if request.stream else {}
        if fault is Break.DROP:
            self.close_connection = True
            return self._send(200, start, {**kind, "Content-Length": len(text)})
        if fault is Break.ERROR_EVENT:
            start += f"data: {json.dumps({'error': {'message': 'Overloaded.', 'type': 'server_error'}})}\n\n"
        return self._send(200, start if fault else text, kind)

    def _send(self, status, text, headers=()):
        data = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
