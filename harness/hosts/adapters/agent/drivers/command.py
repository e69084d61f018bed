"""A program that is run once for each turn, with the user's text on its standard input."""

import asyncio
import signal

import anyio

from followthrough.harness.hosts.adapters.agent.drivers.base import GRACE, Driver


class CommandDriver(Driver):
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
        await self.child.stop(GRACE, signal.SIGINT)
