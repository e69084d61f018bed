"""Answer the harness's requests, which are JSON."""

from __future__ import annotations

import base64
import ctypes
import json
import os
import resource
import signal
import socket
import sys
import zlib
from contextlib import suppress
from typing import Any

from followthrough.harness.worlds.sandbox.inside import background, commands, files, tree

_SET_DUMPABLE = 4
# Commands are stopped long before this. It holds a fork bomb until then.
_MOST_TASKS = 4096
# Git's tidying would go on in the background, and be ended halfway.
_GIT_SETTINGS = "[user]\nname = Agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"


class SandboxServer:
    """Each request names one of these methods, and gives its arguments."""

    def __init__(self, base: str, disks: list[str], channel: int | None) -> None:
        self._base, self._disks = base, disks
        self._tree = tree.FolderTree(os.path.join(base, "work/project"), watch_events=channel is not None)
        self._home, self._tmp = os.path.join(base, "home/agent"), os.path.join(base, "tmp")
        self._commands = commands.CommandRunner(disks, channel)
        self.scan, self.fetch, self.apply_changes = self._tree.scan, self._tree.fetch, self._tree.apply_changes

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"id": request["id"], "result": getattr(self, request["do"])(**request["with"])}
        except OSError as error:
            return {"id": request["id"], "error": [error.errno, error.strerror]}
        except (ValueError, RecursionError):
            return {"id": request["id"], "error": [22, "Not a valid name"]}

    def run(self, argv: list[str], cwd: str, env: dict[str, str], **how: Any) -> dict[str, Any]:
        return self._commands.run(argv, self._path(cwd), self._prepared(env), **how)

    def launch(self, fd_socket: int, env: dict[str, str], **how: Any) -> None:
        with socket.socket(fileno=os.dup(fd_socket)) as opened:
            runner_pid = background.launch(opened, self._disks, cwd=self._tree.root, env=self._prepared(env), **how)
        self._commands.background_children.add(runner_pid)

    def listen(self, fd_socket: int, port: int) -> None:
        with socket.socket(fileno=os.dup(fd_socket)) as opened:
            background.listen(opened, port)

    def read(self, path: str, confined: bool, most_bytes: int) -> str:
        return files.read(self._path(path), self._tree.root if confined else None, most_bytes)

    def write(self, path: str, confined: bool, data: str) -> None:
        self._tree.ensure_root()
        files.write(self._path(path), self._tree.root if confined else None, data)

    def delete(self, path: str) -> None:
        files.delete(self._path(path), self._tree.root)

    def clear_outside_folder(self) -> None:
        """Remove all that was left outside the folder."""
        for disk in self._disks or [os.path.dirname(self._tree.root), os.path.dirname(self._home), self._tmp]:
            for name in os.listdir(disk) if os.path.isdir(disk) and not os.path.islink(disk) else []:
                if (path := os.path.join(disk, name)) != self._tree.root:
                    tree.discard(path)

    def remove_all(self) -> None:
        tree.discard(self._base)

    def stop(self) -> None:
        """Do nothing: the arrival of this request has already stopped the running command."""

    def _prepared(self, env: dict[str, str]) -> dict[str, str]:
        """Put back the folders that a command needs, and complete its environment."""
        self._tree.ensure_root()
        with suppress(OSError):
            os.makedirs(self._tmp, exist_ok=True)
            os.makedirs(self._home)
            with open(os.path.join(self._home, ".gitconfig"), "w") as file:
                file.write(_GIT_SETTINGS)
        if not os.access(self._tree.root, os.X_OK):
            os.chmod(self._tree.root, 0o755)
        return {"PATH": os.environ["PATH"], "HOME": self._home, "TMPDIR": self._tmp, **env}

    def _path(self, path: str) -> str:
        return os.path.join(self._tree.root, path)


def serve(disks: list[str], user: int) -> None:
    """Answer requests until the harness hangs up. This is the sandbox's first process, which no command can signal."""
    if os.getuid() != user:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    # Commands cannot trace it, or open its memory and its channel through /proc.
    ctypes.CDLL(None).prctl(_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NPROC, (_MOST_TASKS, _MOST_TASKS))
    os.umask(0o022)
    channel, server = socket.socket(fileno=0), SandboxServer("/", disks, 0)
    channel.sendall(b"{}\n")
    # It reads no further than the request, so that the next one can interrupt it.
    while length := channel.recv(10, socket.MSG_WAITALL):
        request = bytearray()
        while len(request) < int(length) and (part := channel.recv(int(length) - len(request))):
            request += part
        channel.sendall(json.dumps(server.answer(json.loads(request))).encode() + b"\n")


def answer_once(base: str, request: dict[str, Any]) -> None:
    """Answer one request, in a sandbox where the harness can only run commands."""
    commands.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    os.umask(0o022)
    reply = SandboxServer(os.path.join(os.getcwd(), base), [], None).answer(request)
    # Inspect logs only the first lines of an output, so it is wrapped.
    sys.stdout.buffer.write(base64.encodebytes(zlib.compress(json.dumps(reply).encode(), 1)))
