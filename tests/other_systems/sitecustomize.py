"""Make this Python look like the system in $SIMULATED_SYSTEM, to followthrough's own modules.

Python imports this file at start-up if its folder is on the path, so it holds in worker processes too. Other libraries
keep the real modules, since told that this is Windows they would load its DLLs.
"""

import builtins
import errno
import os
import re
import signal
import sys
import types
from pathlib import Path

SYSTEM = os.environ["SIMULATED_SYSTEM"]
ONLY_LINUX = {
    "os": r"sched_\w+|pidfd_open|memfd_create|pipe2|waitid|[gs]etres[ug]id|eventfd|unshare|\w+xattr|O_(PATH|TMPFILE)",
    "select": "epoll",
    "signal": "SIGRT.*|SIGPWR|pidfd_send_signal|sigwaitinfo|sigtimedwait",
    "socket": "SO_PEERCRED|SOCK_CLOEXEC|SOCK_NONBLOCK",
}
NOT_ON_WINDOWS = {
    "os": r"fork|killpg|[gs]et(e?[ug]id|pgid|pgrp|sid|loadavg)|f?chown|fchmod|mkfifo|nice|uname|sysconf|statvfs"
    r"|wait[34]?|W[A-Z]+|posix_\w+|pread|pwrite"
    r"|register_at_fork|[gs]et_blocking|O_(NONBLOCK|NOFOLLOW|CLOEXEC|DIRECTORY)",
    "select": "poll",
    "signal": r"SIG(?!(INT|TERM|ABRT|FPE|ILL|SEGV)$)[A-Z0-9]+|alarm|[gs]etitimer|pause|pthread_\w+|sigwait",
    "socket": "AF_UNIX|send_fds|recv_fds|SO_REUSEPORT",
}
UNIX_MODULES = {"fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty"}
REPLACED = {"sys": {"platform": SYSTEM}, "os": {}, "select": {}, "signal": {}, "socket": {}, "ctypes": {}}
if SYSTEM == "win32":
    # There, os.kill ends a process at once, whatever the signal.
    REPLACED["os"] = {"name": "nt", "kill": lambda pid, _: os.kill(pid, signal.SIGKILL)}
    kernel = types.SimpleNamespace(SetConsoleCtrlHandler=lambda *_: 1)
    REPLACED["ctypes"] = {"windll": types.SimpleNamespace(kernel32=kernel)}


class SimulatedModule(types.ModuleType):
    def __getattr__(self, name):
        tables = (ONLY_LINUX, NOT_ON_WINDOWS) if SYSTEM == "win32" else (ONLY_LINUX,)
        if any(re.fullmatch(table.get(self.__name__, ""), name) for table in tables):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r} on {SYSTEM}")
        return REPLACED[self.__name__].get(name) or getattr(sys.modules[self.__name__], name)


def is_ours(namespace):
    return str((namespace or {}).get("__name__")).startswith("followthrough.")


def simulated_import(name, globals=None, locals=None, fromlist=(), level=0, real=builtins.__import__):
    if is_ours(globals) and SYSTEM == "win32" and name in UNIX_MODULES:
        raise ModuleNotFoundError(f"No module named {name!r} on Windows")
    module = real(name, globals, locals, fromlist, level)
    return SimulatedModule(name) if is_ours(globals) and name in REPLACED else module


def open_files():
    return {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}


def refuse_what_the_system_would(event, arguments):
    if event == "os.fork":
        raise OSError(errno.ENOSYS, "processes are spawned here, and not forked")
    if event not in ("open", "os.mkdir", "os.rename", "os.remove", "os.symlink") or isinstance(arguments[0], int):
        return
    paths = [os.fsdecode(path) for path in arguments[: 2 if event == "os.rename" else 1]]
    if paths[0].startswith("/proc/") and any(is_ours(sys._getframe(depth).f_globals) for depth in (1, 2, 3)):
        raise FileNotFoundError(errno.ENOENT, "there is no /proc here", paths[0])
    if SYSTEM != "win32":
        return
    if event == "os.symlink":
        raise PermissionError(errno.EPERM, "a link needs a privilege on Windows", paths[0])
    if re.search(r'[<>:"|?*]|[^./][. ]$', paths[-1]):
        raise OSError(errno.EINVAL, "Windows forbids this name", paths[-1])
    # filelock chooses its own way for each system.
    is_moved = event in ("os.rename", "os.remove") and not paths[0].endswith(".lock")
    if is_moved and open_files() & set(map(os.path.realpath, paths)):
        raise PermissionError(errno.EACCES, "Windows cannot move or remove an open file", paths[0])


builtins.__import__ = simulated_import
sys.addaudithook(refuse_what_the_system_would)
