"""A script that runs a program, and ends all that it started: `supervisor.py SOCKET PROGRAM [ARGUMENT...]`.

Each byte that arrives on the socket is a signal for the program's group, and the exit status is sent back. When the
socket closes, as it does even if followthrough is killed, every descendant is killed. On Linux that includes those
that detached themselves, since orphans become children of this process.

It starts for every turn of some agents, so it imports little.
"""

import ctypes
import os
import select
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127


class Supervisor:
    def __init__(self, socket: int, program: int) -> None:
        self._socket, self._program = socket, program
        self._has_group = True

    def run(self, child_ended: int) -> None:
        """Return when the socket closes, or when nothing is left to watch."""
        while self._reap() or self._has_group:
            ready, _, _ = select.select([self._socket, child_ended], [], [])
            if child_ended in ready:
                os.read(child_ended, 4096)
            elif number := os.read(self._socket, 1):
                self._signal_group(number[0])
            else:
                return

    def kill_all(self) -> None:
        self._signal_group(signal.SIGKILL)
        # Killing a child makes its children ours.
        while killed := [child for child in _children() if _kill(child)]:
            for child in killed:
                os.waitpid(child, 0)

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any are left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._program:
                    os.write(self._socket, b"%d" % os.waitstatus_to_exitcode(ended[1]))
        except ChildProcessError:
            return False
        finally:
            self._signal_group(0)
        return True

    def _signal_group(self, number: int) -> None:
        try:
            if self._has_group:
                os.killpg(self._program, number)
        except (ProcessLookupError, PermissionError):
            # From now on the group's number may belong to someone else.
            self._has_group = False


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")) if sys.platform == "linux" else ():  # noqa: PTH208
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
            parent = stat.read().rpartition(b")")[2].split()[1]
            if int(parent) == os.getpid():
                found.append(int(name))
    return found


def _kill(process: int) -> bool:
    try:
        os.kill(process, signal.SIGKILL)
    except PermissionError:
        return False
    return True


def main(socket: int, argv: list[str]) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(socket, False)
    child_ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    try:
        # Python ignores these two signals, and the program would inherit that.
        program = os.posix_spawnp(argv[0], argv, os.environ, setpgroup=0, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except OSError as error:
        print(f"could not start {argv[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os.write(socket, b"%d" % _CANNOT_START)
        return
    # The streams must close when the program closes them.
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    supervisor = Supervisor(socket, program)
    try:
        with suppress(ConnectionError):
            supervisor.run(child_ended)
    finally:
        supervisor.kill_all()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
