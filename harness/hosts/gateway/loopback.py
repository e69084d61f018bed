"""Serve an ASGI app on loopback, inside the running event loop."""

import asyncio
import secrets
import socket
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_WRONG_KEY = "Wrong token. Send the key that followthrough gave the agent, such as $OPENAI_API_KEY."


class _Embedded(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Leave Ctrl-C to the program that runs this server."""
        return nullcontext()


class LoopbackServer:
    """Serves an app to the clients that send `token`: as the key of a model API, or in the address."""

    def __init__(self, app: ASGIApp, running: Callable[[], AbstractAsyncContextManager[None]] = nullcontext) -> None:
        """`running` is entered for as long as the app is served."""
        self.token = secrets.token_urlsafe(24)
        self.port = 0
        self._app, self._running = app, running
        self._serving: tuple[uvicorn.Server, asyncio.Task[None]] | None = None

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}{path}"

    def start(self, listener: socket.socket | None = None) -> None:
        """Start serving. Clients can connect at once.

        With no `listener` it takes a random port, or after `close` the same one again.
        """
        listener = listener or socket.create_server(("127.0.0.1", self.port))
        # Connections inherit it. Headers and body are written apart, and the body would wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(
            self._guarded,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            # A connection that we closed just as the host reused it would look like a failing tool or provider.
            timeout_keep_alive=86_400,
            timeout_graceful_shutdown=1,
        )
        server = _Embedded(config)
        task = asyncio.create_task(self._serve(server, listener))
        task.add_done_callback(lambda _: listener.close())
        self._serving = server, task

    async def close(self) -> None:
        """Stop serving. Safe to repeat, and to call before `start`."""
        if self._serving:
            server, task = self._serving
            server.should_exit = True
            await asyncio.wait([task])
            self._serving = None

    async def _serve(self, server: uvicorn.Server, listener: socket.socket) -> None:
        async with self._running():
            await server.serve([listener])

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = HTTPConnection(scope)
        bearer = http.headers.get("Authorization", "").removeprefix("Bearer ")
        keys = (http.headers.get(name, "") for name in ("x-api-key", "x-goog-api-key", "api-key"))
        given = (bearer, *keys, *(http.query_params.get(name, "") for name in ("token", "key")))
        allowed = any(secrets.compare_digest(one.encode(), self.token.encode()) for one in given)
        await (self._app if allowed else error_response(401, "invalid_api_key", _WRONG_KEY))(scope, receive, send)


def error_response(status: int, code: str, message: str) -> Response:
    """Make an error response that the clients of all four APIs can read."""
    error = {"type": "invalid_request_error", "code": code, "message": message}
    return JSONResponse({"type": "error", "error": error}, status)
