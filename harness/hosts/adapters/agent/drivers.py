"""Give an agent the user's turns, by whichever protocol it speaks. The driver for ACP is in `acp_driver`."""

import asyncio
import json
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import anyio

from followthrough.harness.hosts.adapters.agent.launcher import Launcher
from followthrough.harness.hosts.process.child import HostProcess, SandboxedProcess
from followthrough.harness.privacy.masking import excerpt
from followthrough.harness.trace.unscored import Unscorable

GRACE_SECONDS = 10
"""Seconds for an agent to end by itself."""

_MAX_LINE_BYTES = 64 * 2**20
_TAIL_CHARS = 1000
_QUIET_SECONDS = 0.5
_QUIET_CPU = 0.03


class JsonLineReader(asyncio.StreamReader):
    """A stream reader that returns only the lines that are JSON objects.

    Any other line goes to `on_other`, and one over the size limit is dropped.
    """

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
    """Starts an agent's process, gives it turns and stops it. Each protocol has a subclass."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.child: HostProcess | SandboxedProcess | None = None
        self.transports: list[asyncio.BaseTransport] = []
        self._output = ""
        self._children: list[HostProcess | SandboxedProcess] = []

    @abstractmethod
    async def start(self) -> None:
        """Begin the session, or resume it if it has begun."""

    @abstractmethod
    async def turn(self, text: str) -> str | None:
        """Run one turn until the agent is idle again. Return what went wrong, or None."""

    @abstractmethod
    async def cancel(self) -> None:
        """Ask for the running turn to end, as a user's Ctrl-C does."""

    async def stop(self) -> None:
        """End the agent in good order."""
        if self.child and self.child.alive:
            await self.settle()
            await self.child.stop(GRACE_SECONDS)

    async def settle(self) -> None:
        """Wait until the agent stops using the CPU.

        Agents save their session a moment after a turn, and stopping one sooner would make scores depend on timing.
        """
        with anyio.move_on_after(GRACE_SECONDS):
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
        await self.wait_for_exit(within=GRACE_SECONDS)
        self.launcher.scratch.end_strays()

    def dead_host_error(self, what: str) -> Unscorable:
        """Make the error for an agent that failed, with the end of its log and output and without its secrets."""
        hide = self.launcher.program.secrets.hidden_in_output
        what = excerpt(hide(what), _TAIL_CHARS)
        error = self.child.dead_host_error(what, hide) if self.child else Unscorable("dead_host", what)
        output = hide(self._output.strip())
        return Unscorable("dead_host", f"{error.detail}; its output ends: {output}") if output else error

    def failed_turn_error(self, failure: str) -> Unscorable:
        """Make the error for what the last `turn` returned."""
        return self.dead_host_error(f"the agent {failure}")

    def keep_output(self, text: str) -> None:
        """Keep the end of what the agent printed, for error messages."""
        self._output = (self._output + text)[-_TAIL_CHARS:]

    def end_process(self) -> None:
        """Kill the running process and close its pipes. Whatever it detached lives on until `kill`."""
        if self.child:
            self.child.kill_group()
        while self.transports:
            self.transports.pop().close()

    async def spawn(self, *arguments: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Start the agent with these extra arguments, and return its output and its input."""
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


class CommandDriver(Driver):
    """Runs a program once for each turn, with the user's text on its standard input."""

    async def start(self) -> None:
        """Nothing runs between turns."""

    async def turn(self, text: str) -> str | None:
        self.end_process()
        reader, writer = await self.spawn()
        writer.write(text.encode())
        writer.close()
        # Something that it started may hold its output open, so its exit is what ends the turn.
        reading = asyncio.create_task(self._read(reader))
        try:
            await self.wait_for_exit()
            await asyncio.wait([reading], timeout=0.2)
        finally:
            reading.cancel()
        assert self.child
        return "failed" if self.child.status else None

    async def _read(self, reader: asyncio.StreamReader) -> None:
        while chunk := await reader.read(2**16):
            self.keep_output(chunk.decode(errors="replace"))
            await anyio.lowlevel.checkpoint()

    async def cancel(self) -> None:
        assert self.child
        await self.child.stop(GRACE_SECONDS, signal.SIGINT)


class ClaudeCodeDriver(Driver):
    """Talks to one Claude Code process in its stream of JSON lines."""

    _has_session = False

    async def start(self) -> None:
        flag = "--resume" if self._has_session else "--session-id"
        self._reader, self._writer = await self.spawn(flag, self.launcher.env["FOLLOWTHROUGH_SESSION"])

    async def turn(self, text: str) -> str | None:
        self._has_session = True
        self._write({"type": "user", "message": {"role": "user", "content": text}})
        result: dict[str, Any] | None = None
        async for line in self._reader:
            event = json.loads(line) if line.startswith(b"{") else {}
            if event.get("type") == "result":
                result = event
                self.keep_output(f"\n{event.get('result') or event.get('errors') or ''}")
            # Sub-agents in the background add turns after a result.
            elif result and event.get("subtype") == "session_state_changed" and event["state"] == "idle":
                return "ended its turn with an error" if result.get("is_error") else None
        await self.wait_for_exit(within=1)
        raise self.dead_host_error("the agent ended unexpectedly")

    async def cancel(self) -> None:
        self._write({"type": "control_request", "request_id": "cancel", "request": {"subtype": "interrupt"}})

    async def stop(self) -> None:
        if self.transports:
            self._writer.close()
            await self.wait_for_exit(within=GRACE_SECONDS)

    def _write(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
