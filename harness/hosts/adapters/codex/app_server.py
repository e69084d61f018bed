"""A running `codex app-server`, and JSON-RPC over its standard streams."""

import asyncio
import itertools
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.process.child import HostProcess, ScratchHome
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

PATIENCE = 60
"""Seconds that Codex may stay silent while it waits for nothing of ours."""

_MAX_LINE_BYTES = 64 * 2**20


class AppServer:
    """One `codex app-server` process, and the JSON-RPC connection to it."""

    def __init__(
        self,
        binary: Path,
        scratch: ScratchHome,
        env: dict[str, str],
        on_message: Callable[[str, Json], None],
        on_tool_call: Callable[[Json], Coroutine[None, None, Json]],
        fail: Callable[[Exception], None],
    ) -> None:
        """`on_message` hears of each notification and request. Only a tool's call gets an answer."""
        self.child = HostProcess([binary, "app-server"], scratch, env, piped=True)
        self._on_message, self._on_tool_call, self._fail = on_message, on_tool_call, fail
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._transports: list[asyncio.BaseTransport] = []
        self._tool_calls: set[asyncio.Task[None]] = set()
        self._reading: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        loop, process = asyncio.get_running_loop(), self.child.process
        lines = asyncio.StreamReader(limit=_MAX_LINE_BYTES)
        output, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), process.stdout)
        self._transports.append(output)
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
        self._transports.append(self._input)
        self._reading = asyncio.create_task(self._read(lines))
        self._reading.add_done_callback(self._stopped_reading)
        client = {"name": "followthrough", "version": "1"}
        await self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self._write({"method": "initialized"})

    async def call(self, method: str, **params: Any) -> Json:
        """Send a request, and return its result. A refusal or a long silence raises `Unscorable`."""
        number = next(self._ids)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        self._write({"id": number, "method": method, "params": params})
        try:
            with anyio.fail_after(PATIENCE):
                message = await answer
        except TimeoutError:
            raise self.child.dead_host_error(f"Codex did not answer {method} within {PATIENCE} s") from None
        finally:
            del self._waiting[number]
        if "error" in message:
            reason: UnscoredReason = "compaction_refused" if method == "thread/compact/start" else "unsupported"
            raise Unscorable(reason, f"Codex refused {method}: {message['error'].get('message')}")
        result: Json = message["result"]
        return result

    async def stop(self) -> None:
        """End Codex as its client would, by closing its input."""
        if self._reading:
            self._reading.remove_done_callback(self._stopped_reading)
            self._input.close()
            await asyncio.wait([self._reading], timeout=PATIENCE)
        self.kill()

    def kill(self) -> None:
        if self._reading:
            self._reading.remove_done_callback(self._stopped_reading)
            self._reading.cancel()
        for task in self._tool_calls:
            task.cancel()
        self.child.kill()
        for transport in self._transports:
            transport.close()

    def _write(self, message: Json) -> None:
        if not self._input.is_closing():
            self._input.write(json.dumps(message).encode() + b"\n")

    async def _read(self, lines: asyncio.StreamReader) -> None:
        async for line in lines:
            # A debug build may print other things.
            if line.startswith(b"{"):
                self._dispatch(json.loads(line))
        # Let the exit status arrive.
        with anyio.move_on_after(1):
            while self.child.alive:
                await anyio.sleep(0.01)

    def _dispatch(self, message: Json) -> None:
        if "method" not in message:
            with suppress(KeyError, asyncio.InvalidStateError):
                self._waiting[message["id"]].set_result(message)
            return
        self._on_message(message["method"], message.get("params") or {})
        if message["method"] == "item/tool/call":
            # A call may have to wait for an earlier one that is still unread, so reading must go on.
            self._tool_calls.add(task := asyncio.create_task(self._answer_tool_call(message)))
            task.add_done_callback(self._tool_call_ended)
        elif "id" in message:
            self._write({"id": message["id"], "error": {"code": -32601, "message": "Nobody is there to answer."}})

    async def _answer_tool_call(self, message: Json) -> None:
        self._write({"id": message["id"], "result": await self._on_tool_call(message["params"])})

    def _tool_call_ended(self, task: asyncio.Task[None]) -> None:
        self._tool_calls.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._fail(error)

    def _stopped_reading(self, reading: asyncio.Task[None]) -> None:
        error = None if reading.cancelled() else reading.exception()
        self._fail(error if isinstance(error, Exception) else self.child.dead_host_error("Codex ended unexpectedly"))
