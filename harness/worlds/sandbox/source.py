"""Read a user's files as the start of a sandbox."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SourceFile:
    data: bytes = b""
    executable: bool = False
    link: str | None = None
    folder: bool = False


def read_source(folder: Path, paths: Iterable[str]) -> dict[str, SourceFile]:
    """A link stays a link."""
    return {path: _read(folder / path) for path in paths}


def _read(path: Path) -> SourceFile:
    if path.is_symlink():
        return SourceFile(link=os.readlink(path))  # noqa: PTH115 (a Path would tidy the target)
    if path.is_dir():
        return SourceFile(folder=True)
    return SourceFile(path.read_bytes(), bool(path.stat().st_mode & 0o100))
