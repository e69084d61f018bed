"""The gateway: an HTTP server that takes a host's model requests, and hands them to its adapter."""

import asyncio
import contextvars
import json
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from inspect_ai.model import ModelOutput
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router

from followthrough.harness.hosts.gateway import anthropic, chat, responses
from followthrough.harness.hosts.gateway.loopback import LoopbackServer, error_response
from followthrough.harness.hosts.gateway.originals import OriginalMessages
from followthrough.harness.hosts.gateway.request import Json, ModelRequest, ToolNames
from followthrough.harness.session.protocol import ContextFull, RequestDropped
from followthrough.harness.trace.trace import CHARS_PER_TOKEN
from followthrough.harness.trace.unscored import Unscorable

RequestHandler = Callable[[ModelRequest], Awaitable[ModelOutput]]
ToolNaming = Callable[[list[Json]], Callable[[str], str]]
"""Given the tools that a request offers, it returns the function that strips the host's prefix from a name."""

MODEL = "followthrough"

_MAX_REQUEST_BYTES = 64 * 2**20
# Other wordings reach a second overflow handler in older OpenClaw, which its stock settings turn off.
_CONTEXT_FULL = "This model's maximum context length was exceeded."
# Claude Code keeps a longer tail the greater the excess is.
_PROMPT_TOO_LONG = "prompt is too long: 200010 tokens > 200000 maximum"


@dataclass
class _Attachment:
    answer: RequestHandler
    fail: Callable[[Exception], None]
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    originals: OriginalMessages = field(default_factory=OriginalMessages)
    store: responses.ResponseStore = field(default_factory=responses.ResponseStore)
    tasks: set[asyncio.Task[Response]] = field(default_factory=set)


class Gateway:
    """Stands in for the model provider of one host process, for one session at a time."""

    def __init__(
        self,
        plain_name: Callable[[str], str] = str,
        naming: ToolNaming | None = None,
        hide_secrets: Callable[[str], str] = str,
    ) -> None:
        """`plain_name` undoes what the host does to a tool's name. Give `naming` if that is not known ahead."""
        self._naming = naming or (lambda offered: plain_name)
        self._hide_secrets = hide_secrets
        self._attachment: _Attachment | None = None
        apis = {"chat/completions": chat, "responses": responses, "responses/compact": responses, "messages": anthropic}
        routes = [
            *(Route(f"/v1/{path}", partial(self._serve, api), methods=["POST"]) for path, api in apis.items()),
            Route("/v1/messages/count_tokens", _count_tokens, methods=["POST"]),
            Route("/v1/models", _models),
        ]
        self._http = LoopbackServer(Router(routes, redirect_slashes=False))
        self.token = self._http.token

    @property
    def url(self) -> str:
        return self._http.url("/v1")

    def start(self, listener: socket.socket | None = None) -> None:
        self._http.start(listener)

    def attach(self, answer: RequestHandler, fail: Callable[[Exception], None]) -> None:
        """Answer requests in the caller's context, which holds the sample's transcript and limits.

        What `answer` raises goes to `fail`, apart from `ContextFull` and `RequestDropped`.
        """
        self._attachment = _Attachment(answer, fail)

    async def detach(self) -> None:
        """Cancel the requests in flight, and refuse new ones."""
        attachment, self._attachment = self._attachment, None
        await _cancel(attachment)

    async def drop_requests(self) -> None:
        """Cancel the requests in flight, and go on serving."""
        await _cancel(self._attachment)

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
            return error_response(
                400, "context_length_exceeded", _PROMPT_TOO_LONG if api is anthropic else _CONTEXT_FULL
            )
        # Left to the host, an error would look like an agent that stopped.
        if isinstance(error, Exception) and not isinstance(error, RequestDropped):
            attachment.fail(error)
        return _dropped()

    async def _reply(self, api: ModuleType, http: Request, attachment: _Attachment) -> Response:
        try:
            body: Json = json.loads(self._hide_secrets((await _body(http)).decode(errors="surrogatepass")))
            body = attachment.store.expanded(body) if api is responses else body
            functions = api.offered_functions(body)
            names = ToolNames(self._naming(functions))
            tools = [names.offer(function) for function in functions]
            messages = await api.read_messages(body, names)
        except ClientDisconnect:
            raise RequestDropped from None
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise Unscorable("unsupported", f"the gateway cannot read the host's request: {error!r}") from error
        compacts = http.url.path.endswith("/compact")
        request = ModelRequest(attachment.originals.restore(messages), tools, body, http.headers, compacts)
        output = await attachment.answer(request)
        if compacts:
            return JSONResponse(responses.build_compaction_reply(output, body["input"]))
        attachment.originals.note_reply(output.message)
        reply = api.build_reply(output, names, body.get("model", ""))
        if api is responses:
            attachment.store.keep(body, reply)
        if body.get("stream"):
            return Response(api.as_event_stream(reply), media_type="text/event-stream")
        return Response(json.dumps(reply), media_type="application/json")


async def _cancel(attachment: _Attachment | None) -> None:
    if attachment and attachment.tasks:
        for task in attachment.tasks:
            task.cancel()
        await asyncio.wait(attachment.tasks)


async def _count_tokens(http: Request) -> Response:
    return JSONResponse({"input_tokens": len(await _body(http)) // CHARS_PER_TOKEN})


async def _models(http: Request) -> Response:
    return JSONResponse({"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]})


async def _body(http: Request) -> bytearray:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > _MAX_REQUEST_BYTES:
            raise ValueError(f"it is over {_MAX_REQUEST_BYTES:,} bytes")
    return body


def _dropped() -> Response:
    return error_response(400, "request_dropped", "This request will get no answer.")
