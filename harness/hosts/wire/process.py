"""Child processes that see nothing of the user's environment and never outlive us."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import anyio
import psutil

from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scratch import ScratchFolder

# Its input closes when our process ends, even by SIGKILL; it then ends the group.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$0"'
_LOG_TAIL_BYTES = 2000

QUIET = {"TZ": "UTC", "LANG": "C.UTF-8", "NO_COLOR": "1", "DO_NOT_TRACK": "1"}


class Scratch:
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
        return {"HOME": str(self.home), "TMPDIR": str(self.tmp), "PATH": str(self.bin), **QUIET}

    def end_strays(self) -> None:
        """Kill what a host started and then let go of, which is known by having this home."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()

    def remove(self) -> None:
        self._folder.remove()


class Child:
    """A running program in a process group of its own. It belongs to no event loop."""

    def __init__(
        self, argv: Sequence[str | Path], scratch: Scratch, env: Mapping[str, str] | None = None, *, piped: bool = False
    ) -> None:
        """`env` adds to the scratch environment. Output that is not `piped` goes to a log."""
        self.name = Path(argv[0]).name
        handle, log = tempfile.mkstemp(suffix=".log", dir=scratch.path)
        self._log = Path(log)
        try:
            self.process = subprocess.Popen(
                argv,
                cwd=scratch.work,
                env=scratch.environment() | dict(env or {}),
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else handle,
                stderr=handle,
                start_new_session=True,
            )
        except OSError as error:
            raise Unscorable("dead_host", f"could not start {argv[0]}: {error.strerror}") from None
        finally:
            os.close(handle)
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(self.process.pid)],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        assert self.process.stdin and self.process.stdout
        return self.process.stdin, self.process.stdout

    @property
    def status(self) -> int | None:
        return self.process.poll()

    @property
    def alive(self) -> bool:
        return self.status is None

    def cpu_seconds(self) -> float:
        total = 0.0
        with suppress(psutil.Error):
            for process in (psutil.Process(self.process.pid), *self._descendants()):
                total += sum(process.cpu_times()[:2])
        return total

    def dead_host(self, what: str) -> Unscorable:
        """The error for a host that `what`, with the end of its log."""
        return dead_host(what, self.status, self._log)

    async def stop(self, grace: float = 5, asking: signal.Signals = signal.SIGTERM) -> None:
        """Ask the group to end, and kill what is left after `grace` seconds or on cancellation."""
        descendants = self._descendants()
        try:
            self._signal(asking)
            with anyio.move_on_after(grace):
                while self.alive:
                    await anyio.sleep(0.02)
        finally:
            self._kill(descendants)

    def kill(self) -> None:
        """End the program and all that it started, at once. Safe to repeat."""
        self._kill(self._descendants())

    def _kill(self, descendants: list[psutil.Process]) -> None:
        self._signal(signal.SIGKILL)
        # Some have left the group.
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        self.process.wait()
        self._watchdog.kill()
        with self._watchdog:
            pass

    def _descendants(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.alive:
                return psutil.Process(self.process.pid).children(recursive=True)
        return []

    def _signal(self, number: signal.Signals) -> None:
        # After the first kill, the group's number may belong to someone else.
        if self._watchdog.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)


def dead_host(what: str, status: int | None, log: Path) -> Unscorable:
    tail = ""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        tail = file.read(_LOG_TAIL_BYTES).decode(errors="replace").strip()
    ended = "" if status is None else f" (exit status {status})"
    return Unscorable("dead_host", what + ended + (f"; its log ends: {tail}" if tail else ""))


async def run_once(
    argv: Sequence[str | Path],
    scratch: Scratch,
    env: Mapping[str, str] | None = None,
    *,
    stdin: bytes = b"",
    timeout: float = 60,
) -> bytes:
    """Run a short program and return what it printed. A failure or a timeout is a dead host."""
    child = Child(argv, scratch, env, piped=True)
    command = " ".join(Path(word).name for word in argv)
    try:
        communicate = partial(child.process.communicate, stdin, timeout)
        output, _ = await anyio.to_thread.run_sync(communicate, abandon_on_cancel=True)
    except subprocess.TimeoutExpired:
        raise child.dead_host(f"`{command}` did not end within {timeout:g} s") from None
    finally:
        child.kill()
    if child.process.returncode:
        raise child.dead_host(f"`{command}` failed")
    return output
