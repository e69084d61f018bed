"""The end of what a program writes to a stream. However much it writes, little is kept, and nothing goes to disk."""

import os
import selectors
import threading
from contextlib import suppress

_KEPT_BYTES = 2000
_PIPE_BYTES = 2**20


class LogTail:
    """Give `writer` to the program, and close it once the program has started."""

    def __init__(self) -> None:
        self._reader, writer = os.pipe()
        self.writer = os.fdopen(writer, "w", encoding="utf-8")
        os.set_blocking(self._reader, False)
        self._kept = b""
        self._is_open = True
        self._lock = threading.Lock()
        threading.Thread(target=self._drain, name="log tail", daemon=True).start()

    def text(self) -> str:
        self._read()
        return self._kept.decode(errors="replace").strip()

    def _drain(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._reader, selectors.EVENT_READ)
            while selector.select() and self._read():
                pass
        with self._lock:
            self._is_open = False
            os.close(self._reader)

    def _read(self) -> bool:
        """Take what waits in the pipe. False once every writer has closed it."""
        with self._lock, suppress(BlockingIOError):
            data = os.read(self._reader, _PIPE_BYTES) if self._is_open else b""
            self._kept = (self._kept + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]
            return bool(data)
        return True
