"""Run a host as a child process, on this machine or in a sandbox.

It sees nothing of the user's environment, and never outlives followthrough.
"""

import os
import re
import selectors
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import anyio
import psutil

from followthrough.harness.scratch import ScratchFolder
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import SandboxError, SandboxFolder
from followthrough.harness.worlds.sandbox.bubblewrap import BackgroundProcess

_KEPT_BYTES = 2000
_PIPE_BYTES = 2**20


class LogTail:
    """Keeps the end of what a program writes to a stream, in memory.

    Give `writer` to the program, and close it once the program has started.
    """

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


_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_MAX_OUTPUT_BYTES = 16 * 2**20

_BASE_ENVIRONMENT = {"TZ": "UTC", "LANG": "C.UTF-8", "NO_COLOR": "1", "DO_NOT_TRACK": "1"}


class ScratchHome:
    """A throwaway home for a host. It outlives the host's restarts, and goes at `remove` or at exit."""

    def __init__(self, name: str) -> None:
        self._folder = ScratchFolder(name)
        self.path = self._folder.path
        self.home, self.work, self.tmp, self.bin = (self.path / part for part in ("home", "work", "tmp", "bin"))
        for folder in (self.home, self.work, self.tmp, self.bin):
            folder.mkdir()

    def allow(self, program: Path) -> Path:
        """Put a program on the host's PATH, which starts empty."""
        link = self.bin / program.name
        link.symlink_to(program)
        return link

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "TMPDIR": str(self.tmp), "PATH": str(self.bin), **_BASE_ENVIRONMENT}

    def end_strays(self) -> None:
        """Kill the processes that a host detached, which are known by their HOME. On Linux the supervisor does it."""
        for process in psutil.process_iter() if sys.platform != "linux" else ():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()

    def remove(self) -> None:
        self._folder.remove()


class HostProcess:
    """A running program in a process group of its own, under a supervisor.

    It does not use asyncio's subprocesses, so it can outlive the event loop that started it.
    """

    def __init__(
        self,
        argv: Sequence[str | Path],
        scratch: ScratchHome,
        env: Mapping[str, str] | None = None,
        *,
        piped: bool = False,
    ) -> None:
        """`env` adds to the scratch environment. Output that is not `piped` goes to a log."""
        self.name = Path(argv[0]).name
        self._log = LogTail()
        self._status: int | None = None
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        try:
            with theirs, self._log.writer as log:
                self.process = subprocess.Popen(
                    [sys.executable, "-I", "-S", _SUPERVISOR, str(theirs.fileno()), *argv],
                    cwd=scratch.work,
                    env=scratch.environment() | dict(env or {}),
                    stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                    stdout=subprocess.PIPE if piped else log,
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
                """The supervisor's process. The program inherits its stdin, stdout and stderr."""
        except OSError as error:
            self._socket.close()
            raise Unscorable("dead_host", f"could not start {argv[0]}: {error.strerror}") from None

    @property
    def pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        assert self.process.stdin and self.process.stdout
        return self.process.stdin, self.process.stdout

    @property
    def status(self) -> int | None:
        """The exit status, or None while the program runs."""
        if self._status is None:
            try:
                self._status = int(self._socket.recv(16) or -signal.SIGKILL)
            except BlockingIOError:
                return None
            except ConnectionResetError:
                self._status = -signal.SIGKILL
        return self._status

    @property
    def alive(self) -> bool:
        return self.status is None

    def cpu_seconds(self) -> float:
        total = 0.0
        with suppress(psutil.Error):
            for process in psutil.Process(self.process.pid).children(recursive=True):
                total += sum(process.cpu_times()[:2])
        return total

    def dead_host_error(self, what: str, hide_secrets: Callable[[str], str] = str) -> Unscorable:
        """Build the error to raise for a host that failed. `what` says how, and the end of its log is added."""
        return _dead_host_error(what, self.status, hide_secrets(self._log.text()))

    async def stop(self, grace: float = 5, stop_signal: signal.Signals = signal.SIGTERM) -> None:
        """Ask the group to end, and kill what is left after `grace` seconds or on cancellation."""
        try:
            self._signal(stop_signal)
            with anyio.move_on_after(grace):
                while self.alive:
                    await anyio.sleep(0.02)
        finally:
            self.kill()

    def kill_group(self) -> None:
        """End the program and its group. What it detached, such as a server of its own, lives on until `kill`."""
        self._signal(signal.SIGKILL)

    def kill(self) -> None:
        """End the program and all that it started, at once. Safe to repeat."""
        if self.alive:
            self._status = -signal.SIGKILL
        self._socket.close()
        self.process.wait()

    def _signal(self, number: signal.Signals) -> None:
        with suppress(OSError):
            self._socket.send(bytes([number]))


def _dead_host_error(what: str, status: int | None, tail: str) -> Unscorable:
    ended = "" if status is None else f" (exit status {status})"
    return Unscorable("dead_host", what + ended + (f"; its log ends: {tail}" if tail else ""))


async def run_once(
    argv: Sequence[str | Path],
    scratch: ScratchHome,
    env: Mapping[str, str] | None = None,
    *,
    stdin: bytes = b"",
    timeout: float = 60,
) -> bytes:
    """Run a short program and return what it printed. A failure or a timeout is a dead host."""
    child = HostProcess(argv, scratch, env, piped=True)
    command = " ".join(Path(word).name for word in argv)
    in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True)
    try:
        with anyio.fail_after(timeout):
            async with anyio.create_task_group() as group:
                group.start_soon(in_thread, _write_and_close, child.pipes[0], stdin)
                output = await in_thread(_read_and_close, child.pipes[1])
            if len(output) > _MAX_OUTPUT_BYTES:
                raise child.dead_host_error(f"`{command}` printed more than {_MAX_OUTPUT_BYTES:,} bytes")
            while child.alive:
                await anyio.sleep(0.002)
    except TimeoutError:
        raise child.dead_host_error(f"`{command}` did not end within {timeout:g} s") from None
    finally:
        child.kill()
    if child.status:
        raise child.dead_host_error(f"`{command}` failed")
    return output


def _write_and_close(pipe: IO[bytes], data: bytes) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write(data)


def _read_and_close(pipe: IO[bytes]) -> bytes:
    with pipe:
        return pipe.read(_MAX_OUTPUT_BYTES + 1)


_FILE_IS_MISSING = re.compile(r"No such file|No module named|Cannot find (module|package)", re.IGNORECASE)
_HOW_TO_MOUNT = "name what it needs under `binds` in a profile"


class SandboxedProcess:
    """A running program inside a scenario's sandbox, with the methods of a piped `HostProcess`."""

    def __init__(self, process: BackgroundProcess, pipes: tuple[IO[bytes], IO[bytes]], log: LogTail) -> None:
        self.pipes = pipes
        self._process, self._log = process, log

    @classmethod
    async def start(cls, argv: Sequence[str], folder: SandboxFolder, env: Mapping[str, str]) -> "SandboxedProcess":
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        pipes = os.fdopen(our_input, "wb"), os.fdopen(our_output, "rb")
        log = LogTail()
        streams = (its_input, its_output, log.writer.fileno())
        try:
            return cls(await folder.launch(argv, {**_BASE_ENVIRONMENT, **env}, streams), pipes, log)
        except (SandboxError, OSError) as error:
            problem = f"could not start {argv[0]} in the sandbox: {error}"
            raise Unscorable("dead_host", f"{problem}; {_HOW_TO_MOUNT}") from None
        finally:
            os.close(its_input)
            os.close(its_output)
            log.writer.close()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    @property
    def alive(self) -> bool:
        return self.status is None

    def cpu_seconds(self) -> float:
        """Return 0, since the processes in a sandbox cannot be seen from outside."""
        return 0

    def dead_host_error(self, what: str, hide_secrets: Callable[[str], str] = str) -> Unscorable:
        tail = hide_secrets(self._log.text())
        if _FILE_IS_MISSING.search(tail):
            what += f"; if the sandbox lacks one of its files, {_HOW_TO_MOUNT}"
        return _dead_host_error(what, self.status, tail)

    async def stop(self, grace: float, stop_signal: signal.Signals = signal.SIGTERM) -> None:
        try:
            self._process.send_signal(stop_signal)
            with anyio.move_on_after(grace):
                await self._process.wait()
        finally:
            self.kill()

    def kill_group(self) -> None:
        """The same as `kill`, since in a sandbox nothing outlives the program that started it."""
        self.kill()

    def kill(self) -> None:
        self._process.kill()
