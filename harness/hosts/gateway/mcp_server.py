"""The world's tools over MCP, for hosts that take their tools that way."""

import socket
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from inspect_ai.model import ModelOutput
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from followthrough.harness.hosts.gateway.loopback import LoopbackServer
from followthrough.harness.hosts.gateway.tool_calls import CallOrder
from followthrough.harness.session.protocol import Session


class McpToolServer:
    """A stateless streamable-HTTP server on loopback. It serves the tools of `session`, and none without one."""

    def __init__(self, intercept: Callable[[dict[str, Any]], Awaitable[str | None]] | None = None) -> None:
        """`intercept` sees each call first. If it returns text, as for a filler call, the world never gets the call."""
        self.session: Session | None = None
        self.was_listed = False
        self._intercept = intercept
        self._order = CallOrder()
        server: Server[Any] = Server("followthrough", on_list_tools=self._list, on_call_tool=self._call)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self._http = LoopbackServer(manager.handle_request, manager.run)
        self.headers = {"Authorization": f"Bearer {self._http.token}"}
        """What a client must send."""

    @property
    def url(self) -> str:
        return self._http.url("/mcp")

    @property
    def url_with_token(self) -> str:
        """The address for a client that cannot send `headers`."""
        return f"{self.url}?token={self._http.token}"

    def start(self, listener: socket.socket | None = None) -> None:
        self._http.start(listener)

    def expect(self, reply: ModelOutput, apart_from: Collection[str] = ()) -> None:
        """Have this reply's calls run in their order, however they arrive.

        `apart_from` names the tools whose calls the host runs itself.
        """
        tools = self.session.tools if self.session else []
        self._order.expect(reply, [tool for tool in tools if tool.name not in apart_from])

    async def close(self) -> None:
        self.session = None
        await self._http.close()

    async def _list(self, context: object, params: object) -> types.ListToolsResult:
        self.was_listed = True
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
            if self._intercept and (text := await self._intercept(params.arguments or {})) is not None:
                return types.CallToolResult(content=[types.TextContent(text=text)])
            result = await self._order.call_tool(session, params.name, params.arguments or {})
        except Exception as error:
            # Left to the host, our own fault would reach the model as a failing tool.
            session.fail(error)
            raise
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.is_error)
