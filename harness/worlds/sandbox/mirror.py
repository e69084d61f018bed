"""What a sandbox's folder held when it was last scanned, and how to make it hold other files."""

import base64
import hashlib
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from followthrough.harness.worlds.sandbox.client import SandboxClient, SandboxError
from followthrough.harness.worlds.sandbox.limits import MB


@dataclass(frozen=True)
class SourceFile:
    """A file, link or empty folder to put in a sandbox."""

    data: bytes = b""
    executable: bool = False
    link: str | None = None
    folder: bool = False


def read_source(folder: Path, paths: Iterable[str]) -> dict[str, SourceFile]:
    """Read these paths of a user's folder. A link stays a link."""
    return {path: _read_source_file(folder / path) for path in paths}


def _read_source_file(path: Path) -> SourceFile:
    if path.is_symlink():
        return SourceFile(link=os.readlink(path))  # noqa: PTH115 (a Path would tidy the target)
    if path.is_dir():
        return SourceFile(folder=True)
    return SourceFile(path.read_bytes(), bool(path.stat().st_mode & 0o100))


# Encoded, it stays under Inspect's limit on a command's output.
_BATCH_BYTES = 4 * MB


class FileNode(NamedTuple):
    """One path as the server's scan describes it."""

    kind: Literal["file", "link", "folder", "other"]
    mode: int
    size: int
    mtime: int
    digest: str
    """For a link, its target."""


_FOLDER = FileNode("folder", 0o755, 0, 0, "")


class FilePiece(NamedTuple):
    path: str
    offset: int
    length: int


Fetch = Callable[[list[FilePiece]], Awaitable[list[str]]]
"""From pieces of files to their content in base64."""


class FolderMirror:
    """A list of what a sandbox's folder holds, which each scan brings up to date."""

    def __init__(self, client: SandboxClient, most_bytes: int) -> None:
        self.client, self._most_bytes = client, most_bytes
        self.nodes: dict[str, FileNode] = {}
        self._scan = 0

    async def refresh(self) -> set[str]:
        """Bring `nodes` up to date, and return the paths that may differ."""
        scan = await self.client.ask("scan", since=self._scan, most_bytes=self._most_bytes)
        gone = self.nodes.keys() - scan["changed"].keys() if scan["whole"] else scan["gone"]
        for path in gone:
            del self.nodes[path]
        self.nodes.update((path, FileNode(*node)) for path, node in scan["changed"].items())
        self._scan = scan["number"]
        return {*gone, *scan["changed"]}

    async def fetch(self, pieces: list[FilePiece]) -> list[str]:
        return list(await self.client.ask("fetch", pieces=pieces)) if pieces else []

    async def contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        found = dict.fromkeys(paths, b"")
        for batch in _batches({path: self.nodes[path] for path in found}):
            for piece, data in zip(batch, await self.fetch(batch), strict=True):
                found[piece.path] += base64.b64decode(data)
        return found

    async def change_to(self, wanted: Mapping[str, FileNode], fetch: Fetch) -> None:
        """Make the folder hold exactly `wanted`.

        Only what differs is sent. It is removed first, so that nothing is written through a link.
        """
        await self.refresh()
        if self.nodes == wanted:
            return
        missing = dict(sorted(item for item in wanted.items() if self.nodes.get(item[0]) != item[1]))
        replaced = (
            path
            for path in missing.keys() & self.nodes.keys()
            if {missing[path].kind, self.nodes[path].kind} != {"folder"}
        )
        # Deepest first, so that no path is named after its folder has gone.
        remove = sorted([*(self.nodes.keys() - wanted.keys()), *replaced], reverse=True)
        nodes = [(path, node, 0, "") for path, node in missing.items() if node.kind in ("folder", "link")]
        for batch in _batches({path: node for path, node in missing.items() if node.kind == "file"}):
            for (path, offset, _), data in zip(batch, await fetch(batch), strict=True):
                nodes.append((path, missing[path], offset, data))
            await self.client.ask("apply_changes", remove=remove, nodes=nodes)
            remove, nodes = [], []
        if remove or nodes:
            await self.client.ask("apply_changes", remove=remove, nodes=nodes)


class GivenFiles:
    """A scenario's own files, with the folders that they need."""

    def __init__(self, files: Mapping[str, str | bytes | SourceFile]) -> None:
        self.nodes: dict[str, FileNode] = {}
        self.data: dict[str, bytes] = {}
        now = time.time_ns()
        for name, given in files.items():
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise SandboxError(f"{name!r} is not a path inside the folder")
            if not isinstance(given, SourceFile):
                given = SourceFile(given.encode() if isinstance(given, str) else given)
            if given.folder:
                node = _FOLDER
            elif given.link is None:
                self.data[str(path)] = given.data
                digest = hashlib.sha256(given.data).hexdigest()
                node = FileNode("file", 0o755 if given.executable else 0o644, len(given.data), now, digest)
            else:
                node = FileNode("link", 0, 0, 0, given.link)
            self.nodes[str(path)] = node
        for folder in {str(parent) for name in self.nodes for parent in PurePosixPath(name).parents[:-1]}:
            if self.nodes.setdefault(folder, _FOLDER) != _FOLDER:
                raise SandboxError(f"{folder!r} is given as a file or link, and as the folder of another")

    async def fetch(self, pieces: list[FilePiece]) -> list[str]:
        return [base64.b64encode(self.data[path][offset : offset + length]).decode() for path, offset, length in pieces]


def _batches(files: Mapping[str, FileNode]) -> Iterator[list[FilePiece]]:
    batch: list[FilePiece] = []
    room = _BATCH_BYTES
    for path, node in files.items():
        for offset in range(0, node.size or 1, _BATCH_BYTES):
            length = min(node.size - offset, _BATCH_BYTES)
            if length > room:
                yield batch
                batch, room = [], _BATCH_BYTES
            batch.append(FilePiece(path, offset, length))
            room -= length
    if batch:
        yield batch
