"""Run a command within its limits, and end all that it started."""

from __future__ import annotations

import base64
import ctypes
import os
import resource
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

_TICK = 0.05
_SET_CHILD_SUBREAPER = 36


class ClippedOutput:
    """The start and the end of a stream."""

    def __init__(self, keep: int) -> None:
        self.half, self.head, self.tail, self.size = keep // 2, b"", b"", 0

    def add(self, data: bytes) -> None:
        room = self.half - len(self.head)
        self.head, self.size = self.head + data[:room], self.size + len(data)
        self.tail = (self.tail + data[room:])[-self.half :]

    def encoded(self) -> str:
        left_out = self.size - len(self.head) - len(self.tail)
        gap = f"\n[... {left_out:,} bytes of output left out ...]\n" if left_out else ""
        return base64.b64encode(self.head + gap.encode() + self.tail).decode()


class CommandRunner:
    """Runs one command at a time."""

    def __init__(self, disks: list[str], channel: int | None) -> None:
        """`disks` are a sandbox's own file systems, if it is ours alone. Anything on `channel` stops the command."""
        self._disks, self._channel = disks, channel
        self.background_children: set[int] = set()
        """Children that outlast a command."""
        self._child_ended, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def run(
        self,
        argv: list[str],
        cwd: str,
        env: dict[str, str],
        stdin: str,
        merge: bool,
        limits: dict[str, Any],
        streams: list[int] | None = None,
    ) -> dict[str, Any]:
        """Run a command, and return its status, its output and the limit that it reached, if any.

        `streams` are handed over to the command, in place of pipes.
        """
        given = streams or [subprocess.PIPE, subprocess.PIPE, subprocess.STDOUT if merge else subprocess.PIPE]
        full_before, files_before = self._full(), self._files()
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=given[0],
            stdout=given[1],
            stderr=given[2],
            start_new_session=True,
            preexec_fn=lambda: _restrict(limits),
        )
        for stream in streams or []:
            os.close(stream)
        outputs = {
            pipe.fileno(): ClippedOutput(limits["shown_bytes"]) for pipe in (process.stdout, process.stderr) if pipe
        }
        # A folder that is already over the limit can still be tidied.
        most_files = max(limits["files"], files_before + 100)
        with process:
            try:
                limit = self._watch(process, base64.b64decode(stdin), outputs, limits, most_files)
            finally:
                self._end_all(process)
            for pipe, output in outputs.items():
                os.set_blocking(pipe, False)
                with suppress(BlockingIOError):
                    output.add(os.read(pipe, 1 << 20))
        status = process.returncode
        if not limit and self._files() > most_files:
            limit = "files"
        if not limit and (status == 128 + signal.SIGXFSZ or self._full() - full_before):
            limit = "disk"
        return {"status": status, "limit": limit, "outputs": [output.encoded() for output in outputs.values()]}

    def _watch(
        self,
        process: subprocess.Popen[bytes],
        stdin: bytes,
        outputs: dict[int, ClippedOutput],
        limits: dict[str, Any],
        most_files: int,
    ) -> str | None:
        """Wait for the command's end, or for the limit that it passes."""
        feed = process.stdin
        if feed:
            os.set_blocking(feed.fileno(), False)
        watched = [*outputs, self._child_ended, *([] if self._channel is None else [self._channel])]
        started = counted = time.monotonic()
        while process.returncode is None:
            if feed and not stdin:
                feed.close()
            readable, writable, _ = select.select(watched, [feed] if feed and stdin else [], [], _TICK)
            if writable:
                try:
                    stdin = stdin[os.write(writable[0].fileno(), stdin) :]
                except BrokenPipeError:
                    stdin = b""
            for ready in readable:
                if ready == self._channel:
                    if process.returncode is None and self._told_to_stop(process):
                        return "stopped"
                    continue
                data = os.read(ready, 1 << 16)
                if ready == self._child_ended:
                    self._reap(process, os.WNOHANG)
                elif data:
                    outputs[ready].add(data)
                else:
                    watched.remove(ready)
            if sum(output.size for output in outputs.values()) > limits["output_bytes"]:
                return "output"
            now = time.monotonic()
            if now - counted >= _TICK and process.returncode is None:
                counted = now
                if now - started > limits["seconds"]:
                    return "time"
                if self._files() > most_files:
                    return "files"
                if self._disks and sum(name.isdigit() for name in os.listdir("/proc")) > limits["processes"]:
                    return "processes"
        return None

    def _told_to_stop(self, process: subprocess.Popen[bytes]) -> bool:
        return True

    def _reap(self, process: subprocess.Popen[bytes], options: int) -> None:
        """Collect every child that has ended, since orphans become the server's children too."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, options))[0]:
                self.background_children.discard(ended[0])
                if ended[0] == process.pid:
                    process.returncode = _status(ended[1])

    def _end_all(self, process: subprocess.Popen[bytes]) -> None:
        if os.getpid() == 1 and not self.background_children:
            # The server is the sandbox's first process, so all others are this command's.
            with suppress(ProcessLookupError):
                os.kill(-1, signal.SIGKILL)
            self._reap(process, 0)
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        while (children := _children() - self.background_children) or process.returncode is None:
            for child in children:
                os.kill(child, signal.SIGKILL)
            time.sleep(0.001)
            self._reap(process, os.WNOHANG)

    def _full(self) -> set[str]:
        return {disk for disk in self._disks if not os.statvfs(disk).f_bavail}

    def _files(self) -> int:
        return sum(usage.f_files - usage.f_ffree for usage in map(os.statvfs, self._disks))


def adopt_orphans() -> None:
    """Have Linux make orphaned descendants children of this process, so that it can end them."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _children() -> set[int]:
    found = set()
    for name in filter(str.isdigit, os.listdir("/proc")) if sys.platform == "linux" else ():
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.add(int(name))
    return found


def _status(waited: int) -> int:
    return 128 + os.WTERMSIG(waited) if os.WIFSIGNALED(waited) else os.WEXITSTATUS(waited)


def _restrict(limits: dict[str, Any]) -> None:
    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: limits["disk_bytes"]}
    wanted[resource.RLIMIT_DATA] = limits["memory_bytes"]
    for kind, most in wanted.items():
        # A lower limit may already hold.
        with suppress(ValueError):
            resource.setrlimit(kind, (most, most))
