"""Throwaway folders. Making one also removes any that killed processes left behind in the same parent folder."""

import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

_PREFIX = "followthrough-"

# A folder's process holds the lock for as long as it lives. The mark tells our folders from a user's, and is written
# only once the lock is held.
_LOCK = ".lock"
_MARK = ".followthrough-scratch"


class ScratchFolder:
    """A temporary folder that is removed by `remove`, at the end of a `with` block, or at exit."""

    def __init__(self, name: str, parent: Path | None = None) -> None:
        """Make it in the system's temporary folder, or as a hidden folder in `parent`."""
        remove_abandoned(parent)
        folder = tempfile.TemporaryDirectory(prefix=f"{_prefix(parent)}{name}-", dir=parent, ignore_cleanup_errors=True)
        self.path = Path(folder.name).resolve()
        lock = FileLock(self.path / _LOCK, thread_local=False)
        lock.acquire()
        self.remove = weakref.finalize(self, _remove, folder, lock)
        (self.path / _MARK).touch()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the scratch folders whose process has ended."""
    for folder in (parent or Path(tempfile.gettempdir())).glob(f"{_prefix(parent)}*"):
        # It may be in use (a lock's timeout is an OSError), someone else's, or just removed.
        with suppress(OSError):
            if (folder / _MARK).exists():
                with FileLock(folder / _LOCK, blocking=False):
                    pass
                shutil.rmtree(folder, ignore_errors=True)


def _prefix(parent: Path | None) -> str:
    return f".{_PREFIX}" if parent else _PREFIX


def _remove(folder: tempfile.TemporaryDirectory[str], lock: BaseFileLock) -> None:
    lock.release()
    folder.cleanup()
