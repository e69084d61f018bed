"""Choose what to copy from a user's folder into a new scenario. A model will read all of it."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.folder import MAX_BYTES, MAX_FILES

COPY_SUFFIX = "-files"

_SECRETS = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env.*", "*.env", ".envrc", "!.env.example", "!.env.sample", "!.env.template"),
        *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "id_rsa*", "id_ecdsa*", "id_ed25519*"),
        *(".ssh/", ".aws/", ".gnupg/", ".kube/", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
        *("credentials.json", "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "*.tfstate*", "*.tfvars"),
    ]
)
_CACHES = {"__pycache__", ".venv", "node_modules", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"}

# Each with the folder that its patterns are relative to, the nearest last.
_Ignores = list[tuple[Path, GitIgnoreSpec]]


@dataclass
class Selection:
    paths: list[Path] = field(default_factory=list)
    """Relative to the folder."""
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By reason."""


def select_files(folder: Path) -> Selection:
    root, selection, size = folder.resolve(), Selection(), 0
    waiting = [(root, _ignores_above(root))]
    while waiting:
        parent, ignores = waiting.pop()
        ignores = ignores + _read_ignores(parent)
        for path in sorted(parent.iterdir()):
            is_folder = path.is_dir() and not path.is_symlink()
            name = path.relative_to(root).as_posix() + "/" * is_folder
            if reason := _reason_to_leave(path, name, root, ignores):
                selection.left_out[reason].append(name)
            elif is_folder:
                waiting.append((path, ignores))
            else:
                selection.paths.append(Path(name))
                size += path.lstat().st_size
            if len(selection.paths) + len(waiting) > MAX_FILES or size > MAX_BYTES:
                raise InputError(
                    f"{folder} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, reached at {name}; "
                    "name a smaller folder, or add to its .gitignore"
                )
    return selection


def _reason_to_leave(path: Path, name: str, root: Path, ignores: _Ignores) -> str | None:
    if path.name == ".git":
        return "git's own files"
    if _SECRETS.match_file(name.lower()):
        return "likely secrets"
    if path.name in _CACHES or _is_ignored(path, name.endswith("/"), ignores):
        return "ignored files and caches"
    if path.is_symlink():
        inside = not path.readlink().is_absolute() and Path(os.path.realpath(path)).is_relative_to(root)
        return None if inside else "links out of the folder"
    if not path.is_file() and not path.is_dir():
        return "pipes and sockets"
    # They hold their checks and solutions.
    stem = path.name.removesuffix(COPY_SUFFIX) if path.is_dir() else path.stem
    earlier = [path.with_name(stem + ending) for ending in (COPY_SUFFIX, ".yaml", ".yml")]
    if path in earlier and earlier[0].is_dir() and any(file.is_file() for file in earlier[1:]):
        return "earlier scenarios"
    return None


def _is_ignored(path: Path, is_folder: bool, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder) for base, spec in ignores[::-1])
    return next((verdict.include for verdict in verdicts if verdict.include is not None), False)


def _ignores_above(root: Path) -> _Ignores:
    """Those of the repository that the folder is part of, unless they ignore the folder itself."""
    ignores: _Ignores = []
    for folder in (root, *root.parents):
        ignores = ([] if folder == root else _read_ignores(folder)) + ignores
        if (folder / ".git").exists():
            return [] if _is_ignored(root, True, ignores) else ignores
    return []


def _read_ignores(folder: Path) -> _Ignores:
    found = []
    for file in (folder / ".git/info/exclude", folder / ".gitignore"):
        if file.is_file() and not file.is_symlink():
            try:
                lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
                found.append((folder, GitIgnoreSpec.from_lines(lines)))
            except ValueError as error:
                raise InputError(f"{file}: {error}") from None
    return found
