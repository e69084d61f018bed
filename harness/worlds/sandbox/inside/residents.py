"""Programs that outlast a command. Each has a warden: a copy of the keeper that ends all that the program started."""

from __future__ import annotations

import json
import os
import socket
import subprocess
from contextlib import suppress
from typing import Any

from followthrough.harness.worlds.sandbox.inside.commands import Commands, adopt_orphans


class _Warden(Commands):
    def _told_to_stop(self, process: subprocess.Popen[bytes]) -> bool:
        """Each byte from the harness is a signal for the program, and hanging up ends it."""
        assert self._channel is not None
        numbers = os.read(self._channel, 16)
        for number in numbers:
            os.kill(process.pid, number)
        return not numbers


def launch(hatch: socket.socket, disks: list[str], **how: Any) -> int:
    """The hatch brings the program's three streams, and the line to the harness. Returns the warden's process id."""
    descriptors = socket.recv_fds(hatch, 1, 4)[1]
    if warden := os.fork():
        for descriptor in descriptors:
            os.close(descriptor)
        return warden
    try:
        *streams, line = descriptors
        os.dup2(2, 0)
        adopt_orphans()
        try:
            ended = _Warden(disks, line).run(stdin="", merge=False, streams=streams, **how)
        except OSError as error:
            os.write(streams[2], f"{how['argv'][0]}: {error.strerror}\n".encode())
            ended = {"status": 127}
        with suppress(OSError):
            os.write(line, json.dumps(ended["status"]).encode())
    finally:
        os._exit(0)


def listen(hatch: socket.socket, port: int) -> None:
    with socket.create_server(("127.0.0.1", port)) as listener:
        socket.send_fds(hatch, [b"."], [listener.fileno()])
