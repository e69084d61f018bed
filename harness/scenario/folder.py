"""The folder that a sandbox starts from."""

import hashlib
import json
import os
from pathlib import Path

from followthrough.harness.scenario.schema import Sandbox

MAX_FILES = 20_000
MAX_BYTES = 50_000_000


def folder_paths(sandbox: Sandbox) -> list[str]:
    """What is copied from the folder: its files, links and empty folders. No link is followed."""
    folder, size = sandbox_folder(sandbox), 0
    if folder is None:
        return []
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; 'from' is relative to the scenario file")
    found: list[str] = []
    waiting = [folder]
    while waiting:
        parent = waiting.pop()
        children = list(parent.iterdir())
        if not children and parent != folder:
            found.append(parent.relative_to(folder).as_posix())
        # The scenario holds the checks and solutions, and an installer may have added bytecode.
        for child in (child for child in children if child != sandbox.source and child.name != "__pycache__"):
            if child.is_symlink() or child.is_file():
                found.append(child.relative_to(folder).as_posix())
                size += child.lstat().st_size
            elif child.is_dir():
                waiting.append(child)
        if len(found) + len(waiting) > MAX_FILES or size > MAX_BYTES:
            raise ValueError(f"{folder} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB")
    return sorted(found)


def sandbox_folder(sandbox: Sandbox) -> Path | None:
    return folder_of(sandbox.source, sandbox.from_) if sandbox.source and sandbox.from_ else None


def folder_of(scenario_file: Path, written: str) -> Path:
    return Path(os.path.realpath(scenario_file.parent / written))


def contents_digest(sandbox: Sandbox) -> str:
    """It leaves out git's own files, which a mere `git status` changes."""
    digest = hashlib.sha256(json.dumps([sandbox.files, sandbox.hidden], sort_keys=True).encode())
    folder = sandbox_folder(sandbox) or Path()
    for name in folder_paths(sandbox):
        path = folder / name
        if ".git" not in name.split("/") and (path.is_symlink() or path.is_file()):
            content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]
