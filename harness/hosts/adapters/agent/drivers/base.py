"""What all drivers share: the agent's process and its streams."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import anyio

from followthrough.harness.hosts.adapters.agent.launcher import Launcher
from followthrough.harness.hosts.wire.confined import ConfinedChild
from followthrough.harness.hosts.wire.process import Child
from followthrough.harness.privacy.masking import excerpt
from followthrough.harness.trace.unscored import Unscorable

GRACE = 10
"""Seconds for an agent to end by itself."""

_MAX_LINE_BYTES = 64 * 2**20
_TAIL_CHARS = 1000
_QUIET_SECONDS = 0.5
_QUIET_CPU = 0.03


class JsonLineReader(asyncio.StreamReader):
    """Read by line, it gives only JSON objects. Any other line goes to `on_other`, and an endless one is dropped."""

    def __init__(self, on_other: Callable[[str], None]) -> None:
        super().__init__(limit=_MAX_LINE_BYTES)
        self._on_other = on_other

    async def readuntil(self, separator: Any = b"\n") -> bytes:
        while True:
            try:
                line = await super().readuntil(separator)
            except asyncio.LimitOverrunError as error:
                await self.readexactly(error.consumed)
                continue
            if line.lstrip().startswith(b"{"):
                return line
            self._on_other(line[-_TAIL_CHARS:].decode(errors="replace"))


class Driver(ABC):
    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.child: Child | ConfinedChild | None = None
        self.transports: list[asyncio.BaseTransport] = []
        self._output = ""
        self._children: list[Child | ConfinedChild] = []

    @abstractmethod
    async def start(self) -> None:
        """Begin the session, or resume it if it has begun."""

    @abstractmethod
    async def turn(self, text: str) -> str | None:
        """Return when the agent is idle again, with what went wrong, if anything did."""

    @abstractmethod
    async def cancel(self) -> None:
        """Ask for the running turn to end, as a user's Ctrl-C does."""

    async def stop(self) -> None:
        """End the agent in good order."""
        if self.child and self.child.alive:
            await self.settle()
            await self.child.stop(GRACE)

    async def settle(self) -> None:
        """Wait for the agent to go quiet. It writes its session a moment late, and a race must not decide a score."""
        with anyio.move_on_after(GRACE):
            while self.child and self.child.alive:
                before = self.child.cpu_seconds()
                await anyio.sleep(_QUIET_SECONDS)
                if self.child.cpu_seconds() - before < _QUIET_CPU:
                    return

    async def kill(self) -> None:
        """End the agent, and all that it has started in any turn."""
        while self._children:
            self._children.pop().kill()
        self.end_process()
        await self.wait_for_exit(within=GRACE)
        self.launcher.scratch.end_strays()

    def dead_host(self, what: str) -> Unscorable:
        hide = self.launcher.program.secrets.hidden_in_output
        what = excerpt(hide(what), _TAIL_CHARS)
        error = self.child.dead_host(what, hide) if self.child else Unscorable("dead_host", what)
        output = hide(self._output.strip())
        return Unscorable("dead_host", f"{error.detail}; its output ends: {output}") if output else error

    def keep_output(self, text: str) -> None:
        self._output = (self._output + text)[-_TAIL_CHARS:]

    def end_process(self) -> None:
        if self.child:
            self.child.kill_group()
        while self.transports:
            self.transports.pop().close()

    async def spawn(self, *arguments: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        self.child, self._output = await self.launcher.start(*arguments), ""
        self._children.append(self.child)
        loop, (stdin, stdout) = asyncio.get_running_loop(), self.child.pipes
        reader = JsonLineReader(self.keep_output)
        output, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), stdout)
        self.transports.append(output)
        pipe, flow = await loop.connect_write_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), stdin)
        self.transports.append(pipe)
        return reader, asyncio.StreamWriter(pipe, flow, None, loop)

    async def wait_for_exit(self, within: float | None = None) -> None:
        with anyio.move_on_after(within):
            while self.child and self.child.alive:
                await anyio.sleep(0.02)
