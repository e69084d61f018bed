"""A digest of a local build's code, so that results from before an edit are never reused."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_NOT_CODE = ("node_modules", "__pycache__")


def code_digest(roots: Iterable[Path]) -> str:
    """Hash these files and folders. The digest is the same for the same files, wherever they lie."""
    digest = hashlib.sha256()
    for root in roots:
        for file in code_files(root) if root.is_dir() else [root]:
            with file.open("rb") as content:
                name = os.fsencode(file.relative_to(root).as_posix())
                digest.update(name + hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def code_files(root: Path) -> Iterator[Path]:
    """Yield the files below a folder, in order, without hidden files, installed packages and results."""
    for folder, subfolders, names in os.walk(root):
        if Path(folder) != root and ("pyvenv.cfg" in names or _holds_results([*names, *subfolders])):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name not in _NOT_CODE)
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix not in (".eval", ".log") and file.is_file())


def _holds_results(names: list[str]) -> bool:
    """Whether a folder with these entries holds logs or a report. A run may write those inside a build's folder."""
    is_run = "run.json" in names and any(name == "begun.txt" or name.startswith("shard-") for name in names)
    return is_run or any(name.endswith(".eval") or name in ("eval-set.json", "sessions.csv") for name in names)
