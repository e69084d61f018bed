"""Start and stop OpenClaw, and pass running instances from one session to the next."""

import asyncio
import json
import os
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
from anyio.lowlevel import RunVar

from followthrough.harness.hosts.adapters.openclaw.config import TOOL_PREFIX, configure, environment
from followthrough.harness.hosts.adapters.openclaw.connection import PATIENCE, OperatorConnection
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.gateway.mcp_server import McpToolServer
from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.gateway.server import RequestHandler
from followthrough.harness.hosts.process.child import HostProcess, ScratchHome, run_once
from followthrough.harness.session.protocol import Session
from followthrough.harness.trace.unscored import Unscorable

# On a busy machine OpenClaw can miss a deadline of its own while it starts, or find its port taken, and exit.
_LAUNCH_ATTEMPTS = 3


@dataclass(frozen=True)
class OpenClawBuild:
    node: Path
    launcher: Path


class OpenClawInstance:
    """One OpenClaw process with its scratch home, its gateway and its tools. It serves one session at a time."""

    def __init__(self, build: OpenClawBuild) -> None:
        self._scratch = ScratchHome("openclaw")
        self._command: list[str | Path] = [self._scratch.allow(build.node), build.launcher]
        self._env = environment(self._scratch)
        self._token = secrets.token_urlsafe(24)
        self._gateway = Gateway(lambda name: name.removeprefix(TOOL_PREFIX))
        self.tools = McpToolServer()
        self._child: HostProcess | None = None
        self._connection: OperatorConnection | None = None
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

    def attach(self, session: Session, answer: RequestHandler, on_chat: Callable[[Json], None]) -> None:
        self.tools.session, self._on_chat = session, on_chat
        self._gateway.attach(answer, session.fail)

    async def detach(self) -> None:
        self.tools.session = self._on_chat = None
        await self._gateway.detach()

    async def call(self, method: str, **params: Any) -> Json:
        assert self._connection
        return await self._connection.call(method, **params)

    def dead_host_error(self, what: str) -> Unscorable:
        assert self._child
        return self._child.dead_host_error(what)

    async def restart(self, *, crash: bool) -> None:
        assert self._child and self._connection
        if crash:
            self._child.kill()
        await self._connection.close()
        await self._child.stop(PATIENCE)
        await self._launch()

    async def close(self) -> None:
        """Stop everything and remove the scratch home. Safe to repeat."""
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
            self._child = HostProcess([*self._command, "gateway", "--port", str(port)], self._scratch, self._env)
            self._connection = OperatorConnection(self._child, self._on_event, self._fail)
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


# Each takes over 1 GB, and more than a core while it starts.
_MOST_INSTANCES = min(4, max(1, (os.cpu_count() or 1) // 2))
_IDLE_SECONDS = 15

_POOLS: RunVar[dict[OpenClawBuild, "InstancePool"]] = RunVar("openclaw_pools")


def pool_for(build: OpenClawBuild) -> "InstancePool":
    """Return this build's pool. It lasts as long as the event loop, so no instance outlives a run."""
    pools = _POOLS.get({})
    _POOLS.set(pools)
    return pools.setdefault(build, InstancePool(build))


class InstancePool:
    """Passes running instances from session to session, since a start costs as much as dozens of turns."""

    def __init__(self, build: OpenClawBuild) -> None:
        self._build = build
        self._places = asyncio.Semaphore(_MOST_INSTANCES)
        self._first_launch = asyncio.Lock()
        self._schema: Json | None = None
        self._idle: dict[OpenClawInstance, asyncio.Task[None]] = {}
        self._timers: set[asyncio.Task[None]] = set()

    async def take(self) -> OpenClawInstance:
        """Wait for a place, and return a running instance. Hand it to `keep` or `discard` afterwards."""
        await self._places.acquire()
        instance = next((idle for idle in self._idle if idle.alive), None)
        if instance:
            self._idle.pop(instance).cancel()
            return instance
        instance = OpenClawInstance(self._build)
        try:
            # OpenClaw finishes its own installation on its first launch.
            async with self._first_launch:
                self._schema = self._schema or await instance.settings_schema()
            await instance.start(self._schema)
        except BaseException:
            with anyio.CancelScope(shield=True):
                await self.discard(instance)
            raise
        return instance

    async def keep(self, instance: OpenClawInstance) -> None:
        """Take an instance back for the next session. It is closed if none wants it soon."""
        timer = self._idle[instance] = asyncio.create_task(self._close_if_unwanted(instance))
        self._timers.add(timer)
        timer.add_done_callback(self._timers.discard)
        self._places.release()
        # A task that is cancelled before its first step never reaches its `finally`.
        await asyncio.sleep(0)

    async def discard(self, instance: OpenClawInstance) -> None:
        try:
            await instance.close()
        finally:
            self._places.release()

    async def _close_if_unwanted(self, instance: OpenClawInstance) -> None:
        try:
            await asyncio.sleep(_IDLE_SECONDS)
        finally:
            if self._idle.get(instance) is asyncio.current_task():
                del self._idle[instance]
                await instance.close()
