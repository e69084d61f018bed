"""`ctx_search`, from context-mode's own MCP server. Its other tools run code or fetch URLs, and are withheld."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio
from inspect_ai.tool import ToolInfo, ToolParams
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client
from mcp.types import TextContent

from followthrough.harness.hosts.adapters.context_mode.build import Build
from followthrough.harness.hosts.protocol import ToolResult
from followthrough.harness.hosts.wire.log_tail import LogTail
from followthrough.harness.hosts.wire.process import Scratch
from followthrough.harness.trace.unscored import Unscorable

SEARCH = "ctx_search"

_PATIENCE = 60
_T = TypeVar("_T")


class Search:
    """Each call gets a new server. A lasting one throttles by the wall clock, so scores would vary with speed."""

    def __init__(self, build: Build, scratch: Scratch, session_id: str) -> None:
        self._build = build
        node, *args = build.command(build.server)
        env = build.environment(scratch, session_id)
        self._server = StdioServerParameters(command=node, args=args, env=env, cwd=scratch.work)

    async def tool(self) -> ToolInfo:
        if self._build.search_tool is None:
            listed = await self._ask(lambda client: client.list_tools())
            tool = next((tool for tool in listed.tools if tool.name == SEARCH), None)
            if tool is None:
                raise Unscorable("unsupported", f"this build of context-mode has no {SEARCH}")
            parameters = ToolParams.model_validate(tool.input_schema)
            self._build.search_tool = ToolInfo(name=SEARCH, description=tool.description or "", parameters=parameters)
        return self._build.search_tool

    async def call(self, arguments: dict[str, Any]) -> ToolResult:
        result = await self._ask(lambda client: client.call_tool(SEARCH, arguments))
        text = "\n".join(piece.text for piece in result.content if isinstance(piece, TextContent))
        return ToolResult(text, "failed" if result.is_error else "ok")

    async def _ask(self, request: Callable[[ClientSession], Awaitable[_T]]) -> _T:
        errors = LogTail()
        with errors.writer as log:
            async with stdio_client(self._server, log) as streams, ClientSession(*streams) as client:
                try:
                    with anyio.fail_after(_PATIENCE):
                        await client.initialize()
                        return await request(client)
                except (MCPError, TimeoutError) as error:
                    problem = str(error) or f"no answer within {_PATIENCE} s"
        tail = errors.text()
        raise Unscorable("dead_host", f"context-mode's server failed: {problem}; its log ends: {tail or '(empty)'}")
