"""Programs that outlast a command. Each runs under a fork of the server, which ends all that the program started."""

from __future__ import annotations

import json
import os
import socket
import subprocess
from contextlib import suppress
from typing import Any

from followthrough.harness.worlds.sandbox.inside.commands import CommandRunner, adopt_orphans


class _BackgroundRunner(CommandRunner):
    def _told_to_stop(self, process: subprocess.Popen[bytes]) -> bool:
        """Pass each byte from the harness to the program as a signal. Stop when the harness hangs up."""
        assert self._channel is not None
        numbers = os.read(self._channel, 16)
        for number in numbers:
            os.kill(process.pid, number)
        return not numbers


def launch(fd_socket: socket.socket, disks: list[str], **how: Any) -> int:
    """Start a program in the background, and return the id of the process that watches it.

    `fd_socket` brings the program's three streams, and a control socket to the harness.
    """
    descriptors = socket.recv_fds(fd_socket, 1, 4)[1]
    if runner_pid := os.fork():
        for descriptor in descriptors:
            os.close(descriptor)
        return runner_pid
    try:
        *streams, control = descriptors
        os.dup2(2, 0)
        adopt_orphans()
        try:
            ended = _BackgroundRunner(disks, control).run(stdin="", merge=False, streams=streams, **how)
        except OSError as error:
            os.write(streams[2], f"{how['argv'][0]}: {error.strerror}\n".encode())
            ended = {"status": 127}
        with suppress(OSError):
            os.write(control, json.dumps(ended["status"]).encode())
    finally:
        os._exit(0)


def listen(fd_socket: socket.socket, port: int) -> None:
    """Open a listening socket in the sandbox, and pass it to the harness."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        socket.send_fds(fd_socket, [b"."], [listener.fileno()])
