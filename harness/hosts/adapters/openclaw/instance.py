"""One OpenClaw with its scratch home and the two servers that it is set up to call. It serves one session at a time."""

import json
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from followthrough.harness.hosts.adapters.openclaw.config import TOOL_PREFIX, configure, environment
from followthrough.harness.hosts.adapters.openclaw.connection import PATIENCE, Connection, Json
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.gateway.server import Answer
from followthrough.harness.hosts.protocol import Session
from followthrough.harness.hosts.wire.mcp_tools import McpTools
from followthrough.harness.hosts.wire.process import Child, Scratch, run_once
from followthrough.harness.trace.unscored import Unscorable

# On a busy machine OpenClaw can miss a deadline of its own while it starts, or find its port taken, and exit.
_LAUNCH_ATTEMPTS = 3


@dataclass(frozen=True)
class Build:
    node: Path
    launcher: Path


class Instance:
    def __init__(self, build: Build) -> None:
        self._scratch = Scratch("openclaw")
        self._command: list[str | Path] = [self._scratch.allow(build.node), build.launcher]
        self._env = environment(self._scratch)
        self._token = secrets.token_urlsafe(24)
        self._gateway = Gateway(lambda name: name.removeprefix(TOOL_PREFIX))
        self.tools = McpTools()
        self._child: Child | None = None
        self._connection: Connection | None = None
        self._on_chat: Callable[[Json], None] | None = None

    @property
    def alive(self) -> bool:
        return bool(self._child and self._child.alive)

    async def settings_schema(self) -> Json:
        printed = await run_once([*self._command, "config", "schema"], self._scratch, self._env, timeout=PATIENCE)
        try:
            # A first launch may print a notice before it.
            schema: Json = json.loads(printed[printed.index(b'{\n  "$schema"') :])
        except ValueError:
            raise Unscorable("unsupported", "`openclaw config schema` printed no schema") from None
        return schema

    async def start(self, schema: Json) -> None:
        self._gateway.start()
        self.tools.start()
        configure(self._scratch, schema, self._token, self._gateway, self.tools)
        await self._launch()

    def attach(self, session: Session, answer: Answer, on_chat: Callable[[Json], None]) -> None:
        self.tools.session, self._on_chat = session, on_chat
        self._gateway.attach(answer, session.fail)

    async def detach(self) -> None:
        self.tools.session = self._on_chat = None
        await self._gateway.detach()

    async def call(self, method: str, **params: Any) -> Json:
        assert self._connection
        return await self._connection.call(method, **params)

    def dead_host(self, what: str) -> Unscorable:
        assert self._child
        return self._child.dead_host(what)

    async def restart(self, *, crash: bool) -> None:
        assert self._child and self._connection
        if crash:
            self._child.kill()
        await self._connection.close()
        await self._child.stop(PATIENCE)
        await self._launch()

    async def close(self) -> None:
        """Safe to repeat."""
        self.tools.session = None
        if self._child:
            self._child.kill()
        self._scratch.remove()
        if self._connection:
            await self._connection.close()
        await self._gateway.close()
        await self.tools.close()

    async def _launch(self) -> None:
        for attempt in range(1, _LAUNCH_ATTEMPTS + 1):
            with socket.create_server(("127.0.0.1", 0)) as unused:
                port = unused.getsockname()[1]
            self._child = Child([*self._command, "gateway", "--port", str(port)], self._scratch, self._env)
            self._connection = Connection(self._child, self._on_event, self._fail)
            try:
                await self._connection.open(port, self._token)
                return
            except Unscorable:
                if self._child.alive or attempt == _LAUNCH_ATTEMPTS:
                    raise
            self._child.kill()
            await self._connection.close()

    def _on_event(self, event: str, payload: Json) -> None:
        if event == "chat" and self._on_chat:
            self._on_chat(payload)

    def _fail(self, error: Exception) -> None:
        if self.tools.session:
            self.tools.session.fail(error)
