"""The gateway: an HTTP server that takes a host's model requests, and hands them to its adapter."""

import asyncio
import contextvars
import json
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from inspect_ai.model import Model, ModelOutput
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from followthrough.harness.hosts.gateway import anthropic, chat, gemini, responses
from followthrough.harness.hosts.gateway.history import HistoryReader
from followthrough.harness.hosts.gateway.loopback import LoopbackServer, error_response
from followthrough.harness.hosts.gateway.provider import Exchange, ProviderState
from followthrough.harness.hosts.gateway.request import Json, ModelRequest, ToolNames
from followthrough.harness.hosts.gateway.wire import Api
from followthrough.harness.models.model_call import send_through
from followthrough.harness.session.protocol import ContextFull, RequestDropped
from followthrough.harness.trace.trace import CHARS_PER_TOKEN
from followthrough.harness.trace.unscored import Unscorable

RequestHandler = Callable[[ModelRequest], Awaitable[ModelOutput]]
ToolNaming = Callable[[list[Json]], Callable[[str], str]]
"""Given the tools that a request offers, it returns the function that strips the host's prefix from a name."""

_MAX_REQUEST_BYTES = 64 * 2**20
# Other wordings reach a second overflow handler in older OpenClaw, which its stock settings turn off.
_CONTEXT_FULL = "This model's maximum context length was exceeded."
# Claude Code keeps a longer tail the greater the excess is.
_PROMPT_TOO_LONG = "prompt is too long: 200010 tokens > 200000 maximum"
_NO_ROUTE = (
    "followthrough's gateway has no route {route}. It speaks Chat Completions (POST /v1/chat/completions), "
    "Responses (POST /v1/responses), Anthropic's Messages (POST /v1/messages) and "
    "Gemini's API (POST /v1beta/models/MODEL:generateContent or :streamGenerateContent)."
)


@dataclass
class _Attachment:
    answer: RequestHandler
    fail: Callable[[Exception], None]
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    reader: HistoryReader = field(default_factory=HistoryReader)
    providers: dict[Model, ProviderState] = field(default_factory=dict)
    last_tools: tuple[list[Json], ToolNames] | None = None
    store: responses.ResponseStore = field(default_factory=responses.ResponseStore)
    tasks: set[asyncio.Task[Response]] = field(default_factory=set)


class Gateway:
    """Stands in for the model provider of one host process, for one session at a time."""

    def __init__(
        self,
        plain_name: Callable[[str], str] = str,
        naming: ToolNaming | None = None,
        hide_secrets: Callable[[str], str] = str,
        model_name: str = "followthrough",
    ) -> None:
        """`plain_name` undoes what the host does to a tool's name. Give `naming` if that is not known ahead."""
        self._naming = naming or (lambda offered: plain_name)
        self._hide_secrets = hide_secrets
        self.model_name = model_name
        self._attachment: _Attachment | None = None
        apis: dict[str, Api] = {
            "/v1/chat/completions": chat,
            "/v1/responses": responses,
            "/v1/responses/compact": responses,
            "/v1/messages": anthropic,
            "/{version}/models/{model:path}:generateContent": gemini,
            "/{version}/models/{model:path}:streamGenerateContent": gemini,
        }
        routes = [
            *(Route(path, partial(self._serve, api), methods=["POST"]) for path, api in apis.items()),
            Route("/v1/messages/count_tokens", partial(_count_tokens, "input_tokens"), methods=["POST"]),
            Route(
                "/{version}/models/{model:path}:countTokens", partial(_count_tokens, "totalTokens"), methods=["POST"]
            ),
            Route("/v1/models", partial(_models, model_name)),
        ]
        self._http = LoopbackServer(Router(routes, redirect_slashes=False, default=_no_route))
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

    async def _serve(self, api: Api, http: Request) -> Response:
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

    async def _reply(self, api: Api, http: Request, attachment: _Attachment) -> Response:
        path = http.scope["path"]
        try:
            body: Json = json.loads(self._hide_secrets((await _body(http)).decode(errors="surrogatepass")))
            if api is responses:
                body = attachment.store.expanded(body)
            elif api is gemini:
                body |= {"model": http.path_params["model"], "stream": path.endswith(":streamGenerateContent")}
            names = self._tool_names(api.offered_tools(body), attachment)
            history = attachment.reader.read(api, body, names.plain)
        except ClientDisconnect:
            raise RequestDropped from None
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise Unscorable("unsupported", f"the gateway cannot read the host's request: {error!r}") from error
        exchange = Exchange(api, body, http.headers, history, names, attachment.providers)
        send_through.set(exchange.send)
        compacts = path.endswith("/compact")
        request = ModelRequest(list(history.messages), list(names.tools), body, http.headers, compacts)
        output = await attachment.answer(request)
        if compacts:
            return JSONResponse(responses.build_compaction_reply(output, body["input"]))
        attachment.reader.note_reply(output.message, history)
        reply = exchange.reply_for_host(output)
        if api is responses:
            attachment.store.keep(body, reply)
        if not body.get("stream"):
            return Response(json.dumps(reply), media_type="application/json")
        if api is gemini and http.query_params.get("alt") != "sse":
            return Response(json.dumps([reply]), media_type="application/json")
        return Response(api.as_event_stream(reply), media_type="text/event-stream")

    def _tool_names(self, offered: list[Json], attachment: _Attachment) -> ToolNames:
        """Convert a request's tools, unless they are those of the request before."""
        if not attachment.last_tools or attachment.last_tools[0] != offered:
            attachment.last_tools = offered, ToolNames(offered, self._naming(offered))
        return attachment.last_tools[1]


async def _cancel(attachment: _Attachment | None) -> None:
    if attachment and attachment.tasks:
        for task in attachment.tasks:
            task.cancel()
        await asyncio.wait(attachment.tasks)


async def _no_route(scope: Scope, receive: Receive, send: Send) -> None:
    message = _NO_ROUTE.format(route=f"{scope.get('method')} {scope['path']}")
    await error_response(404, "unknown_route", message)(scope, receive, send)


async def _count_tokens(key: str, http: Request) -> Response:
    return JSONResponse({key: len(await _body(http)) // CHARS_PER_TOKEN})


async def _models(name: str, http: Request) -> Response:
    model = {"id": name, "object": "model", "created": 0, "owned_by": "followthrough"}
    return JSONResponse({"object": "list", "data": [model]})


async def _body(http: Request) -> bytearray:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > _MAX_REQUEST_BYTES:
            raise ValueError(f"it is over {_MAX_REQUEST_BYTES:,} bytes")
    return body


def _dropped() -> Response:
    return error_response(400, "request_dropped", "This request will get no answer.")
