"""The bubblewrap command line: all that a sandbox can see."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path

USER = 65534
DISKS = ["/work", "/home", "/tmp", "/dev/shm"]
"""All that is writable. Each is held in memory, so nothing is left on the machine however the run ends."""

# Not the whole of /usr, where containers keep the user's code, nor of /etc.
_PROGRAMS = [
    *(f"{top}/{name}" for top in ("/usr", "") for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec")),
    *("/usr/share", "/usr/include", "/usr/local/bin", "/usr/local/lib", "/etc/alternatives", "/etc/ld.so.cache"),
]
_MADE_UP = {
    "/etc/passwd": f"agent:x:{USER}:{USER}::/home/agent:/bin/bash\n",
    "/etc/group": f"agent:x:{USER}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n",
}


@contextmanager
def bubblewrap_options(disk_bytes: int, binds: Sequence[Path] = ()) -> Iterator[tuple[list[str], list[int]]]:
    """Yield bubblewrap's options, and the descriptors of the open files that they name."""
    options = ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox", "--cap-drop", "ALL"]
    options += ["--clearenv", "--setenv", "PATH", "/usr/bin:/bin:/usr/local/bin", "--chdir", "/"]
    if _can_change_user():
        # Root would own the machine's /dev/null even in a user namespace, so the server becomes USER for real.
        options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        options += ["--unshare-user", "--uid", str(USER), "--gid", str(USER)]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for disk in DISKS:
        options += ["--perms", "0777", "--size", str(disk_bytes), "--tmpfs", disk]
    shown = [*(path for path in map(Path, _PROGRAMS) if path.exists()), *binds]
    # Bubblewrap would make the folders above a mount private to root.
    for folder in sorted({parent for path in shown for parent in path.parents[:-1]} - set(map(Path, DISKS))):
        options += ["--dir", str(folder)]
    for path in shown:
        linked = path.is_symlink() and path not in binds
        options += ["--symlink", str(path.readlink()), str(path)] if linked else ["--ro-bind", str(path), str(path)]
    # An installed copy of the library would give away its checks and solutions.
    library = Path(str(files("followthrough.harness"))).resolve().parent / "datasets"
    if any(library.is_relative_to(path) for path in shown):
        options += ["--tmpfs", str(library), "--remount-ro", str(library)]
    with ExitStack() as stack:
        descriptors = []
        for name, text in _MADE_UP.items():
            reader, writer = os.pipe()
            stack.callback(os.close, reader)
            with os.fdopen(writer, "w") as file:
                file.write(text)
            descriptors.append(reader)
            options += ["--perms", "0444", "--file", str(reader), name]
        yield [*options, "--remount-ro", "/dev", "--remount-ro", "/"], descriptors


def _can_change_user() -> bool:
    """Whether we are root and `USER` exists. The root of a user namespace may have no other user to become."""
    ranges = (map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines())
    return os.geteuid() == 0 and any(first <= USER < first + count for first, _, count in ranges)
