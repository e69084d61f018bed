"""Scan the folder, and change it to match another. No link is followed, and only regular files are opened."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
import stat
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, TypeVar

from followthrough.harness.worlds.sandbox.inside.inotify import UNKNOWN, FolderWatcher

T = TypeVar("T")

# File times move in ticks, so a file written this lately could change again and keep its time.
_SETTLED_NS = 30_000_000
# Half of a repository's files, and seldom touched, so they are listed again only after an event there.
_OBJECTS = ".git/objects/"


class FolderTree:
    """The working folder, with a node for each path as it was last scanned.

    A node is (kind, mode, size, mtime, digest). A link's digest is its target; a folder's says if it is empty.
    """

    def __init__(self, root: str, watch_events: bool) -> None:
        self.root = root
        self._scans = 0
        self._nodes: dict[str, tuple[Any, ...]] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._watcher = FolderWatcher(root, enabled=watch_events)
        self._touched: set[str] = set()
        self._objects: dict[str, list[tuple[str, os.stat_result]]] = {}
        self._replaced: set[str] = set()

    def scan(self, since: int, most_bytes: int) -> dict[str, Any]:
        """Return the nodes that differ from scan number `since`, or all of them if that was not the last scan."""
        self.ensure_root()
        whole = since != self._scans or not since
        touched = self._touched | self._watcher.paths()
        self._forget(touched | self._replaced)
        if touched or whole:
            changed, gone = self._walk(most_bytes)
        else:
            changed, gone = {path: self._node(path, self._status(path), True) for path in self._replaced}, []
        self._nodes.update(changed)
        for path in gone:
            del self._nodes[path]
            self._stamps.pop(path, None)
        self._scans, self._touched, self._replaced = self._scans + 1, set(), set()
        return {"number": self._scans, "whole": whole, "changed": self._nodes if whole else changed, "gone": gone}

    def _forget(self, touched: set[str]) -> None:
        # A write through a memory map changes none of a file's times.
        for path in touched:
            self._stamps.pop(path, None)
        if touched & {UNKNOWN, "", ".git", _OBJECTS[:-1]} or any(path.startswith(_OBJECTS) for path in touched):
            self._objects.clear()

    def _walk(self, most_bytes: int) -> tuple[dict[str, tuple[Any, ...]], list[str]]:
        settled = time.time_ns() - _SETTLED_NS
        fresh: dict[str, tuple[Any, ...]] = {}
        folders, stamps, seen = [""], self._stamps, set()
        # A file could be changed through a hard link that is made beside the folder.
        self._watcher.watch("../")
        while folders:
            folder = folders.pop()
            if (children := self._objects.get(folder)) is None:
                self._watcher.watch(folder)
                children = self._children(folder)
                if folder.startswith(_OBJECTS):
                    self._objects[folder] = children
            if folder and not children:
                fresh[folder[:-1]] = (*fresh[folder[:-1]][:-1], "empty")
            for name, info in children:
                path, stamp = folder + name, (info.st_ino, info.st_ctime_ns)
                seen.add(path)
                if stamps.get(path) == stamp:
                    continue
                stamps.pop(path, None)
                if stat.S_ISDIR(info.st_mode):
                    fresh[path] = ("folder", info.st_mode & 0o777, 0, 0, "")
                    folders.append(path + "/")
                    continue
                # Sparse files and hard links can claim far more than the disk holds.
                readable = info.st_size <= most_bytes
                most_bytes -= info.st_size if readable else 0
                fresh[path] = self._node(path, info, readable)
                if info.st_ctime_ns < settled:
                    stamps[path] = stamp
        changed = {path: node for path, node in fresh.items() if self._nodes.get(path) != node}
        return changed, list(self._nodes.keys() - seen)

    def fetch(self, pieces: list[list[Any]]) -> list[str]:
        """Return pieces of files, each asked for as [path, offset, length], in base64."""
        found = []
        for path, offset, length in pieces:
            data = b""
            with suppress(OSError), self._open(path) as file:
                file.seek(offset)
                data = file.read(length)
            found.append(base64.b64encode(data).decode())
        return found

    def apply_changes(self, remove: list[str], nodes: list[list[Any]]) -> None:
        """Remove some paths and write others.

        `nodes` are [path, node, offset, data], with each folder before what it holds.
        """
        self.ensure_root()
        self._touched |= self._watcher.paths()
        for path in remove:
            self._with_owner_access(os.path.dirname(path), partial(discard, f"{self.root}/{path}"))
        for path, node, offset, data in nodes:
            self._with_owner_access(os.path.dirname(path), partial(_make, f"{self.root}/{path}", node, offset, data))
        # Where files only took the place of files, the next scan need look at no others.
        files = {path for path, node, *_ in nodes if node[0] == self._nodes.get(path, ("",))[0] == "file"}
        self._replaced |= files
        self._touched |= self._watcher.paths() - files

    def ensure_root(self) -> None:
        """Make the folder again if a command removed it, or left something else in its place."""
        if os.path.islink(self.root) or not os.path.isdir(self.root):
            discard(self.root)
            os.makedirs(self.root)

    def _children(self, folder: str) -> list[tuple[str, os.stat_result]]:
        def listed() -> list[tuple[str, os.stat_result]]:
            children = []
            with os.scandir(f"{self.root}/{folder}") as entries:
                for entry in entries:
                    try:
                        children.append((entry.name, entry.stat(follow_symlinks=False)))
                    except FileNotFoundError:
                        continue
            return children

        try:
            return self._with_owner_access(folder, listed)
        except OSError:
            # Just removed, or nested deeper than a path can name.
            return []

    def _node(self, path: str, info: os.stat_result, readable: bool) -> tuple[Any, ...]:
        with suppress(OSError):
            if stat.S_ISLNK(info.st_mode):
                return (
                    "link",
                    0,
                    0,
                    0,
                    self._with_owner_access(os.path.dirname(path), lambda: os.readlink(f"{self.root}/{path}")),
                )
            if stat.S_ISREG(info.st_mode) and readable:
                digest = hashlib.sha256()
                with self._open(path) as file:
                    while block := file.read(1 << 20):
                        digest.update(block)
                return ("file", info.st_mode & 0o777, info.st_size, info.st_mtime_ns, digest.hexdigest())
        return ("other", 0, info.st_size, 0, f"{stat.S_IFMT(info.st_mode):o}-{info.st_size}")

    def _status(self, path: str) -> os.stat_result:
        return self._with_owner_access(os.path.dirname(path), lambda: os.lstat(f"{self.root}/{path}"))

    def _open(self, path: str) -> Any:
        return self._with_owner_access(path, lambda: open_regular(f"{self.root}/{path}", os.O_RDONLY | os.O_NOFOLLOW))

    def _with_owner_access(self, path: str, action: Callable[[], T]) -> T:
        """Run the action. If the agent took away the owner's permissions, give them back meanwhile."""
        try:
            return action()
        except PermissionError:
            with ExitStack() as relock:
                place = self.root
                for name in ["", *path.split("/")]:
                    place = os.path.join(place, name)
                    mode = os.lstat(place).st_mode
                    if mode & 0o700 != 0o700 and not stat.S_ISLNK(mode):
                        os.chmod(place, mode | 0o700)
                        relock.callback(os.chmod, place, mode)
                return action()


def open_regular(path: str, flags: int) -> Any:
    """Open a regular file, and refuse any other. Without O_NONBLOCK, opening a named pipe would wait."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o644)
    mode = os.fstat(descriptor).st_mode
    if not stat.S_ISREG(mode):
        os.close(descriptor)
        raise IsADirectoryError(21, "Is a directory") if stat.S_ISDIR(mode) else OSError(22, "Not a regular file")
    return os.fdopen(descriptor, "wb" if flags & os.O_WRONLY else "rb")


def discard(path: str) -> None:
    """Remove a file, link or folder, whatever its depth and permissions."""
    if os.path.islink(path) or not os.path.isdir(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # These cope with any depth and permissions. Neither follows a link.
        subprocess.run(["chmod", "-R", "u+rwx", path], stderr=subprocess.DEVNULL)
        subprocess.run(["rm", "-rf", path], stderr=subprocess.DEVNULL)
        with suppress(FileNotFoundError):
            os.rmdir(path)


def _make(path: str, node: list[Any], offset: int, encoded: str) -> None:
    kind, mode, size, mtime, target = node
    if kind == "link":
        os.symlink(target, path)
    elif kind == "folder":
        with suppress(FileExistsError):
            os.mkdir(path)
        os.chmod(path, mode)
    else:
        data = base64.b64decode(encoded)
        with open_regular(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW) as file:
            file.seek(offset)
            file.write(data)
        if offset + len(data) >= size:
            os.chmod(path, mode)
            os.utime(path, ns=(mtime, mtime))
