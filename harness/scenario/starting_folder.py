"""The folder that a sandbox starts from."""

import hashlib
import json
import os
from pathlib import Path

from followthrough.harness.privacy.files import FileSelection, select_folder
from followthrough.harness.scenario.file_format import Sandbox
from followthrough.harness.scenario.resolved import Scenario

_NOT_SOURCE = "the scenario and bytecode"


def folder_paths(sandbox: Sandbox) -> list[str]:
    """List what is copied from the folder: its files, links and empty folders. No link is followed."""
    if (folder := sandbox_folder(sandbox)) is None:
        return []
    return sorted(path.relative_to(folder).as_posix() for path in _selection(sandbox, folder).paths)


def left_out_note(scenario: Scenario) -> str | None:
    """Tell the user what of the scenario's folder the sandbox will not hold, if anything."""
    if scenario.sandbox is None or (folder := sandbox_folder(scenario.sandbox)) is None:
        return None
    left_out = _selection(scenario.sandbox, folder).left_out
    lines = FileSelection(left_out={path: why for path, why in left_out.items() if why != _NOT_SOURCE}).notes(folder)
    heading = f"{scenario.id}: the sandbox lacks part of {folder}. To copy a path, name it in sandbox.include."
    return "\n  ".join([heading, *lines]) if lines else None


def _selection(sandbox: Sandbox, folder: Path) -> FileSelection:
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; 'from' is relative to the scenario file")
    include = [Path(os.path.normpath(folder / name)) for name in sandbox.include]
    for name, path in zip(sandbox.include, include, strict=True):
        if not (path.is_relative_to(folder) and os.path.lexists(path) and path.parent == path.parent.resolve()):
            raise ValueError(f"'include' names {name!r}, which is no file or folder in {folder}")

    def veto(path: Path) -> str | None:
        # The scenario holds the checks and solutions, and an installer may have added bytecode.
        return _NOT_SOURCE if path == sandbox.source or path.name == "__pycache__" else None

    return select_folder(folder, include=include, veto=veto)


def sandbox_folder(sandbox: Sandbox) -> Path | None:
    """Return the folder that `sandbox.from` names, if it names one."""
    return folder_of(sandbox.source, sandbox.from_) if sandbox.source and sandbox.from_ else None


def folder_of(scenario_file: Path, written: str) -> Path:
    return Path(os.path.realpath(scenario_file.parent / written))


def contents_digest(sandbox: Sandbox) -> str:
    """Hash the files that the sandbox starts with, apart from git's own, which even `git status` changes."""
    digest = hashlib.sha256(json.dumps([sandbox.files, sandbox.hidden], sort_keys=True).encode())
    folder = sandbox_folder(sandbox) or Path()
    for name in folder_paths(sandbox):
        path = folder / name
        if ".git" not in name.split("/") and (path.is_symlink() or path.is_file()):
            content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]
