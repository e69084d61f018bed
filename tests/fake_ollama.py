"""A server that cuts long prompts as Ollama 0.24 does. A word is a token."""

import json

from tests.fake_openai import FakeOpenAI, _Handler
from tests.openai_wire import Reply, Request, whole


class FakeOllama(FakeOpenAI):
    def __init__(self, window, reply="Done."):
        super().__init__([reply])
        self.window, self.reply = window, reply

    def __enter__(self):
        super().__enter__()
        self._http.RequestHandlerClass = _OllamaHandler
        return self

    def prompt(self, messages):
        for start in range(len(messages)):
            kept = [message for at, message in enumerate(messages) if at >= start or message.role == "system"]
            words = " ".join(message.text for message in kept).split()
            if len(words) <= self.window:
                break
        return words


class _OllamaHandler(_Handler):
    def do_GET(self):
        loaded = [{"name": "other:latest", "context_length": 1}]
        loaded.append({"name": "agent:latest", "context_length": self.server.fake.window})
        self._send(200 if self.path == "/api/ps" else 404, json.dumps({"models": loaded}))

    def do_POST(self):
        server = self.server.fake
        request = Request("chat", json.loads(self.rfile.read(int(self.headers["Content-Length"]))), "", 0)
        words = server.prompt(request.messages)
        if request.body.get("_debug_render_only"):
            return self._send(200, json.dumps({"_debug_info": {"rendered_template": " ".join(words)}}))
        read, written = min(len(words), server.window), len(server.reply.split())
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return self._send(200, json.dumps(whole(request, Reply(server.reply)) | {"usage": usage}))
