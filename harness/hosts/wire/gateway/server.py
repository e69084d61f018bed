"""The HTTP side of the gateway."""

import asyncio
import contextvars
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from aiohttp import web
from inspect_ai.model import ModelOutput

from followthrough.harness.hosts.protocol import ContextFull, RequestDropped
from followthrough.harness.hosts.wire.gateway import chat, responses
from followthrough.harness.hosts.wire.gateway.originals import Originals
from followthrough.harness.hosts.wire.gateway.request import Json, ModelRequest, ToolNames
from followthrough.harness.record.unscored import Unscorable

Answer = Callable[[ModelRequest], Awaitable[ModelOutput]]

_MAX_REQUEST_BYTES = 64 * 2**20
# Other wordings reach a second overflow handler in older OpenClaw, which its stock settings turn off.
_CONTEXT_FULL = "This model's maximum context length was exceeded."


@dataclass
class _Attachment:
    answer: Answer
    fail: Callable[[Exception], None]
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    originals: Originals = field(default_factory=Originals)
    tasks: set[asyncio.Task[web.Response]] = field(default_factory=set)


class Gateway:
    """Serves one host process, and one session at a time."""

    def __init__(self, plain_name: Callable[[str], str] = str) -> None:
        """`plain_name` undoes what the host does to a tool's name."""
        self.token = secrets.token_urlsafe(24)
        self.port = 0
        self._plain_name = plain_name
        self._attachment: _Attachment | None = None
        self._runner: web.AppRunner | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    async def start(self) -> None:
        """Listen on a random port, or after `close` on the same one again."""
        app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
        app.router.add_post("/v1/chat/completions", partial(self._serve, chat))
        app.router.add_post("/v1/responses", partial(self._serve, responses))
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    def attach(self, answer: Answer, fail: Callable[[Exception], None]) -> None:
        """Answer requests in the caller's context, which holds the sample's transcript and limits.

        What `answer` raises goes to `fail`, apart from `ContextFull` and `RequestDropped`.
        """
        self._attachment = _Attachment(answer, fail)

    async def detach(self) -> None:
        """Cancel the requests in flight, and refuse new ones."""
        attachment, self._attachment = self._attachment, None
        if attachment and attachment.tasks:
            for task in attachment.tasks:
                task.cancel()
            await asyncio.wait(attachment.tasks)

    async def close(self) -> None:
        await self.detach()
        runner, self._runner = self._runner, None
        if runner:
            await runner.cleanup()

    async def _serve(self, api: ModuleType, http: web.Request) -> web.Response:
        given = http.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            return _refusal(401, "invalid_api_key", "Wrong token.")
        if not (attachment := self._attachment):
            return _dropped()
        task = asyncio.create_task(self._reply(api, http, attachment), context=attachment.context.copy())
        attachment.tasks.add(task)
        task.add_done_callback(attachment.tasks.discard)
        await asyncio.wait([task])
        error = RequestDropped() if task.cancelled() else task.exception()
        if error is None:
            return task.result()
        if isinstance(error, ContextFull):
            return _refusal(400, "context_length_exceeded", _CONTEXT_FULL)
        # Left to the host, an error would look like an agent that stopped.
        if isinstance(error, Exception) and not isinstance(error, RequestDropped):
            attachment.fail(error)
        return _dropped()

    async def _reply(self, api: ModuleType, http: web.Request, attachment: _Attachment) -> web.Response:
        names = ToolNames(self._plain_name)
        try:
            body: Json = await http.json()
            messages, tools = await api.read(body, names)
        except ConnectionError:
            raise RequestDropped from None
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError, web.HTTPClientError) as error:
            raise Unscorable("unsupported", f"the gateway cannot read the host's request: {error!r}") from error
        request = ModelRequest(attachment.originals.restore(messages), tools, body, http.headers)
        output = await attachment.answer(request)
        attachment.originals.note_reply(output.message)
        reply = api.whole(output, names, body.get("model", ""))
        if body.get("stream"):
            return web.Response(text=api.streamed(reply), content_type="text/event-stream")
        return web.json_response(reply)


def _dropped() -> web.Response:
    return _refusal(400, "request_dropped", "This request will get no answer.")


def _refusal(status: int, code: str, message: str) -> web.Response:
    error = {"type": "invalid_request_error", "code": code, "message": message}
    return web.json_response({"error": error}, status=status)
