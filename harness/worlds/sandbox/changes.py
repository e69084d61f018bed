"""What changed in a folder, as graders and reports need to know it."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from followthrough.harness.worlds.sandbox.limits import Limits
from followthrough.harness.worlds.sandbox.mirror import FileNode, FolderMirror

_IN_GIT = re.compile(r"(?:^|/)\.git/(.*)", re.DOTALL)
# Whatever git does shows in one of these files, so its others are not tracked.
_GIT_STATE = re.compile(r"HEAD|index|config|packed-refs|info/exclude|refs/.*|hooks/.*(?<!\.sample)")


@dataclass(frozen=True)
class FileState:
    """What one path holds at one moment."""

    kind: Literal["file", "link", "other"]
    """Others are pipes, sockets, and folders that are empty or have an unusual mode."""
    digest: str
    size: int
    mode: int
    text: str | None
    """A link's target. None for a binary or large file."""
    content: bytes | None = None
    """Kept only for a file whose content is checked, and that is within `Limits.checked_bytes`."""

    @property
    def executable(self) -> bool:
        return self.kind == "file" and bool(self.mode & 0o100)


@dataclass(frozen=True)
class PathChange:
    """What a path held before and after a change. None means that it did not exist."""

    path: str
    before: FileState | None
    after: FileState | None


class ChangeTracker:
    """Remembers the state of each path, and works out the changes since it was last asked."""

    def __init__(self, mirror: FolderMirror, limits: Limits, is_checked: Callable[[str], bool]) -> None:
        self._mirror, self._limits, self._is_checked = mirror, limits, is_checked
        self._known: dict[str, FileState] = {}

    async def update(self, paths: Iterable[str]) -> list[PathChange]:
        """Return the changes among these paths, with the files' text where they are small enough."""
        nodes = {
            path: self._mirror.nodes.get(path)
            for path in sorted(paths)
            if not (inside := _IN_GIT.search(path)) or _GIT_STATE.fullmatch(inside[1])
        }
        differing = {path: node for path, node in nodes.items() if not _same(self._known.get(path), node)}
        sizes = {path: node.size for path, node in differing.items() if node and node.kind == "file"}
        shown = {path for path, size in sizes.items() if size <= self._limits.text_bytes}
        checked = {
            path
            for path, size in sizes.items()
            if size <= self._limits.checked_bytes and self._is_checked(printable(path))
        }
        contents = await self._mirror.contents(sorted(shown | checked))
        changes = []
        for path, node in differing.items():
            before, after = self._known.pop(path, None), _state_of(node, contents[path] if path in shown else None)
            if after and path in checked:
                after = replace(after, content=contents[path])
            if after:
                self._known[path] = after
            changes.append(PathChange(printable(path), before, after))
        return changes


def in_git(path: str) -> bool:
    return bool(_IN_GIT.search(path))


def printable(name: str) -> str:
    """Escape the bytes of a file's name that are not UTF-8, so that a log can store it."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_text(data: bytes) -> str | None:
    """Decode a file's content, or return None if it is binary."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _same(entry: FileState | None, node: FileNode | None) -> bool:
    other = _state_of(node, None)
    if entry is None or other is None:
        return entry is other
    return (entry.kind, entry.digest, entry.mode) == (other.kind, other.digest, other.mode)


def _state_of(node: FileNode | None, data: bytes | None) -> FileState | None:
    if node is None:
        return None
    if node.kind == "folder":
        return FileState("other", "folder", 0, node.mode, None) if node.digest or node.mode != 0o755 else None
    if node.kind == "link":
        target = os.fsencode(node.digest)
        return FileState("link", hashlib.sha256(target).hexdigest(), len(target), 0, printable(node.digest))
    return FileState(node.kind, node.digest, node.size, node.mode, None if data is None else as_text(data))
