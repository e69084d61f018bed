"""A child process inside a scenario's sandbox."""

import os
import re
import signal
from collections.abc import Callable, Mapping, Sequence
from typing import IO

import anyio

from followthrough.harness.hosts.wire.log_tail import LogTail
from followthrough.harness.hosts.wire.process import QUIET, dead_host
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import Folder, SandboxError
from followthrough.harness.worlds.sandbox.resident import Resident

_FILE_IS_MISSING = re.compile(r"No such file|No module named|Cannot find (module|package)", re.IGNORECASE)
_HOW_TO_MOUNT = "name what it needs under `binds` in a profile"


class ConfinedChild:
    """Used as a piped `Child` is."""

    def __init__(self, resident: Resident, pipes: tuple[IO[bytes], IO[bytes]], log: LogTail) -> None:
        self.pipes = pipes
        self._resident, self._log = resident, log

    @classmethod
    async def start(cls, argv: Sequence[str], folder: Folder, env: Mapping[str, str]) -> "ConfinedChild":
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        pipes = os.fdopen(our_input, "wb"), os.fdopen(our_output, "rb")
        log = LogTail()
        streams = (its_input, its_output, log.writer.fileno())
        try:
            return cls(await folder.launch(argv, {**QUIET, **env}, streams), pipes, log)
        except (SandboxError, OSError) as error:
            problem = f"could not start {argv[0]} in the sandbox: {error}"
            raise Unscorable("dead_host", f"{problem}; {_HOW_TO_MOUNT}") from None
        finally:
            os.close(its_input)
            os.close(its_output)
            log.writer.close()

    @property
    def status(self) -> int | None:
        return self._resident.poll()

    @property
    def alive(self) -> bool:
        return self.status is None

    def cpu_seconds(self) -> float:
        """Its processes are out of our sight."""
        return 0

    def dead_host(self, what: str, hide_secrets: Callable[[str], str] = str) -> Unscorable:
        tail = hide_secrets(self._log.text())
        if _FILE_IS_MISSING.search(tail):
            what += f"; if the sandbox lacks one of its files, {_HOW_TO_MOUNT}"
        return dead_host(what, self.status, tail)

    async def stop(self, grace: float, asking: signal.Signals = signal.SIGTERM) -> None:
        try:
            self._resident.send_signal(asking)
            with anyio.move_on_after(grace):
                await self._resident.wait()
        finally:
            self.kill()

    def kill_group(self) -> None:
        """In a sandbox nothing outlives the program that started it."""
        self.kill()

    def kill(self) -> None:
        self._resident.kill()
