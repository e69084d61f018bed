"""The world's tools over MCP, for hosts that take their tools that way."""

import asyncio
import secrets
import socket
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import uvicorn
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from followthrough.harness.hosts.protocol import Session


class _Embedded(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Ctrl-C belongs to the program around us."""
        return nullcontext()


class McpTools:
    """A stateless streamable-HTTP server on loopback. It serves the tools of `session`, and none without one."""

    def __init__(self) -> None:
        self.session: Session | None = None
        self.headers = {"Authorization": f"Bearer {secrets.token_urlsafe(24)}"}
        """What a client must send."""
        self.url = ""
        server: Server[Any] = Server("followthrough", on_list_tools=self._list, on_call_tool=self._call)
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self._http = _Embedded(
            uvicorn.Config(
                self._guarded,
                interface="asgi3",
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                # A connection that we closed just as the host reused it would look like a failing tool.
                timeout_keep_alive=86_400,
                timeout_graceful_shutdown=1,
            )
        )
        self._serving: asyncio.Task[None] | None = None

    def start(self) -> None:
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        self._serving = asyncio.create_task(self._serve(listener))
        self._serving.add_done_callback(lambda _: listener.close())

    async def close(self) -> None:
        self.session, self._http.should_exit = None, True
        if self._serving:
            await asyncio.wait([self._serving])

    async def _serve(self, listener: socket.socket) -> None:
        async with self._manager.run():
            await self._http.serve([listener])

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("Authorization", "").encode()
        allowed = secrets.compare_digest(given, self.headers["Authorization"].encode())
        await (self._manager.handle_request if allowed else Response(status_code=401))(scope, receive, send)

    async def _list(self, context: object, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name, description=tool.description, input_schema=tool.parameters.model_dump(exclude_none=True)
            )
            for tool in (self.session.tools if self.session else [])
        ]
        return types.ListToolsResult(tools=tools)

    async def _call(self, context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if not (session := self.session):
            raise MCPError(types.INVALID_REQUEST, "The session is over.")
        try:
            result = session.call_tool(params.name, params.arguments or {})
        except Exception as error:
            # Left to the host, our own fault would reach the model as a failing tool.
            session.fail(error)
            raise
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.is_error)
