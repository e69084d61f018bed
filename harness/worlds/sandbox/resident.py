"""A program that lives on in the sandbox, such as an agent with a shell of its own."""

import signal
import socket
from contextlib import suppress

import anyio

_KILLED = 128 + signal.SIGKILL


class Resident:
    """When it ends, so does all that it started."""

    def __init__(self, line: socket.socket) -> None:
        line.setblocking(False)
        self._line = line
        self._status: int | None = None

    def poll(self) -> int | None:
        """Its exit status as a shell gives it, or None while it runs."""
        if self._status is None:
            try:
                self._status = int(self._line.recv(16) or _KILLED)
            except BlockingIOError:
                return None
            except ConnectionResetError:
                self._status = _KILLED
            self._line.close()
        return self._status

    async def wait(self) -> int:
        while (status := self.poll()) is None:
            await anyio.sleep(0.01)
        return status

    def send_signal(self, number: int) -> None:
        with suppress(OSError):
            self._line.send(bytes([number]))

    def kill(self) -> None:
        """Safe to repeat. `wait` returns once all has ended."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
