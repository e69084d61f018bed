"""Run the programs of a context-mode build: its hook scripts, and the MCP server that has `ctx_search`."""

import json
import os
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import anyio
from inspect_ai.tool import ToolInfo, ToolParams
from inspect_ai.util import concurrency
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client
from mcp.types import TextContent

from followthrough.harness.hosts.install import find_node
from followthrough.harness.hosts.process.child import LogTail, ScratchHome, run_once
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.protocol import ToolResult
from followthrough.harness.trace.unscored import Unscorable

# Each flavour's folder of hooks, and the name that context-mode gives its platform.
_FLAVOURS = {None: ("hooks", "claude-code"), "codex-hooks": ("hooks/codex", "codex")}
_REQUIRED_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact")
_OFFLINE = Path(__file__).with_name("offline.js")


@dataclass
class ContextModeBuild:
    """Where the programs of one build of context-mode are, and how to start them."""

    node: Path
    hooks: Path
    server: Path
    platform: str
    search_tool: ToolInfo | None = None
    """As the build's server describes it. Sessions share it, to save a server start each."""

    @classmethod
    def at(cls, package: Path, flavour: str | None) -> "ContextModeBuild":
        """Find the build in a package's folder, or raise `InputError` with what it lacks."""
        folder, platform = _FLAVOURS[flavour]
        # Not start.mjs, which installs packages and edits the user's settings.
        build = cls(find_node(), package / folder, package / "server.bundle.mjs", platform)
        for file in (*map(build.script, _REQUIRED_EVENTS), build.server):
            if not file.is_file():
                raise InputError(
                    f"{package} is no build of context-mode: it lacks {file.relative_to(package)}; "
                    "name the folder that holds package.json, after `npm run build`"
                )
        return build

    def script(self, event: str) -> Path:
        return self.hooks / f"{event.lower()}.mjs"

    def command(self, script: Path) -> list[str]:
        return [str(self.node), "--require", str(_OFFLINE), str(script)]

    def environment(self, scratch: ScratchHome, session_id: str) -> dict[str, str]:
        """Return the variables for its programs.

        The PATH stays empty: with npm on it, every hook call would try to install a native module.
        """
        return scratch.environment() | {
            "CLAUDE_PROJECT_DIR": str(scratch.work),
            "CLAUDE_SESSION_ID": session_id,
            "CONTEXT_MODE_PROJECT_DIR": str(scratch.work),
            "CONTEXT_MODE_PLATFORM": self.platform,
            "CONTEXT_MODE_SESSION_SUFFIX": "",
            "CONTEXT_MODE_MCP_SENTINEL_DIR": str(scratch.tmp),
        }


# Hooks exit with 0 whatever happens. Their failures show only in these logs, or as an empty database.
_ERROR_LOGS = ("hook-errors.log", "sessionstart-debug.log", "precompact-debug.log")
_STORED_BY = {
    "UserPromptSubmit": "SELECT 1 FROM session_events WHERE source_hook = 'UserPromptSubmit' LIMIT 1",
    "PreCompact": "SELECT 1 FROM session_resume LIMIT 1",
}


class HookRunner:
    """Runs one session's hooks, each in a process of its own, as a real host does."""

    def __init__(self, build: ContextModeBuild, scratch: ScratchHome, session_id: str) -> None:
        self._build, self._scratch, self._session_id = build, scratch, session_id
        self._prompted = False

    async def fire(self, event: str, **fields: Any) -> str:
        """Run the event's hook, if the build has one, and return the text that it gives the model."""
        build, scratch, script = self._build, self._scratch, self._build.script(event)
        if event == "Stop" and not script.is_file():
            return ""
        payload = {"session_id": self._session_id, "cwd": str(scratch.work), "hook_event_name": event, **fields}
        env = build.environment(scratch, self._session_id)
        async with concurrency("context-mode", os.cpu_count() or 1):
            output = await run_once(build.command(script), scratch, env, stdin=json.dumps(payload).encode())
        self._prompted = self._prompted or event == "UserPromptSubmit"
        self._check_logs(event)
        if event in _STORED_BY and self._prompted:
            self._check_stored(event)
        return _additional_context(event, output.decode(errors="replace"))

    def _check_logs(self, event: str) -> None:
        for log in self._scratch.home.glob(".*/context-mode/*.log"):
            if log.name in _ERROR_LOGS and (text := log.read_text(encoding="utf-8", errors="replace").strip()):
                raise _hook_failed(event, f"failed; {log.name} says: {text[:600]}")

    def _check_stored(self, event: str) -> None:
        for file in self._scratch.home.glob(".*/context-mode/sessions/*.db"):
            try:
                with closing(sqlite3.connect(file)) as database:
                    if database.execute(_STORED_BY[event]).fetchone():
                        return
            except sqlite3.Error as error:
                raise _hook_failed(event, f"left a database that cannot be read: {error}") from None
        raise _hook_failed(event, "stored nothing")


def _additional_context(event: str, output: str) -> str:
    if not output.strip():
        if event == "SessionStart":
            raise _hook_failed(event, "printed nothing")
        return ""
    try:
        answer = json.loads(output)
        text: str = (answer.get("hookSpecificOutput") or {}).get("additionalContext", "").strip()
    except (ValueError, AttributeError):
        raise _hook_failed(event, f"printed something other than a hook's JSON: {output[:200]!r}") from None
    if answer.get("decision") == "block" or answer.get("continue") is False:
        raise Unscorable("unsupported", f"context-mode's {event} hook asks to block, which this adapter cannot do")
    return text


def _hook_failed(event: str, what: str) -> Unscorable:
    return Unscorable("dead_host", f"context-mode's {event} hook {what}")


SEARCH_TOOL = "ctx_search"

_PATIENCE = 60
_T = TypeVar("_T")


class SearchTool:
    """`ctx_search`, from context-mode's MCP server. Its other tools run code or fetch URLs, and are withheld.

    Each call gets a new server. A lasting one throttles by the wall clock, so scores would vary with speed.
    """

    def __init__(self, build: ContextModeBuild, scratch: ScratchHome, session_id: str) -> None:
        self._build = build
        node, *args = build.command(build.server)
        env = build.environment(scratch, session_id)
        self._server = StdioServerParameters(command=node, args=args, env=env, cwd=scratch.work)

    async def tool(self) -> ToolInfo:
        if self._build.search_tool is None:
            listed = await self._ask(lambda client: client.list_tools())
            tool = next((tool for tool in listed.tools if tool.name == SEARCH_TOOL), None)
            if tool is None:
                raise Unscorable("unsupported", f"this build of context-mode has no {SEARCH_TOOL}")
            parameters = ToolParams.model_validate(tool.input_schema)
            self._build.search_tool = ToolInfo(
                name=SEARCH_TOOL, description=tool.description or "", parameters=parameters
            )
        return self._build.search_tool

    async def call(self, arguments: dict[str, Any]) -> ToolResult:
        result = await self._ask(lambda client: client.call_tool(SEARCH_TOOL, arguments))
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
