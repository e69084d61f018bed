"""The HTTP side of the gateway."""

import asyncio
import contextvars
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from inspect_ai.model import ModelOutput
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, Router

from followthrough.harness.hosts.protocol import ContextFull, RequestDropped
from followthrough.harness.hosts.wire.gateway import chat, responses
from followthrough.harness.hosts.wire.gateway.originals import Originals
from followthrough.harness.hosts.wire.gateway.request import Json, ModelRequest, ToolNames
from followthrough.harness.hosts.wire.loopback import LoopbackServer, refusal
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
    tasks: set[asyncio.Task[Response]] = field(default_factory=set)


class Gateway:
    """Serves one host process, and one session at a time."""

    def __init__(self, plain_name: Callable[[str], str] = str) -> None:
        """`plain_name` undoes what the host does to a tool's name."""
        self._plain_name = plain_name
        self._attachment: _Attachment | None = None
        apis = {"/v1/chat/completions": chat, "/v1/responses": responses}
        routes = [Route(path, partial(self._serve, api), methods=["POST"]) for path, api in apis.items()]
        self._http = LoopbackServer(Router(routes, redirect_slashes=False))
        self.token = self._http.token

    @property
    def url(self) -> str:
        return self._http.url("/v1")

    def start(self) -> None:
        self._http.start()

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
        await self._http.close()

    async def _serve(self, api: ModuleType, http: Request) -> Response:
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
            return refusal(400, "context_length_exceeded", _CONTEXT_FULL)
        # Left to the host, an error would look like an agent that stopped.
        if isinstance(error, Exception) and not isinstance(error, RequestDropped):
            attachment.fail(error)
        return _dropped()

    async def _reply(self, api: ModuleType, http: Request, attachment: _Attachment) -> Response:
        names = ToolNames(self._plain_name)
        try:
            body: Json = json.loads(await _body(http))
            messages, tools = await api.read(body, names)
        except ClientDisconnect:
            raise RequestDropped from None
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise Unscorable("unsupported", f"the gateway cannot read the host's request: {error!r}") from error
        request = ModelRequest(attachment.originals.restore(messages), tools, body, http.headers)
        output = await attachment.answer(request)
        attachment.originals.note_reply(output.message)
        reply = api.whole(output, names, body.get("model", ""))
        if body.get("stream"):
            return Response(api.streamed(reply), media_type="text/event-stream")
        return Response(json.dumps(reply), media_type="application/json")


async def _body(http: Request) -> bytearray:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > _MAX_REQUEST_BYTES:
            raise ValueError(f"it is over {_MAX_REQUEST_BYTES:,} bytes")
    return body


def _dropped() -> Response:
    return refusal(400, "request_dropped", "This request will get no answer.")
