"""Ask git about a user's repository: which files it ignores, and whether its history may be shared."""

import os
import subprocess
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from followthrough.harness.privacy.file_contents import has_secret_name, holds_secret

MAX_HISTORY_BYTES = 50_000_000


def _run_git(folder: Path, *arguments: str) -> bytes | None:
    """Return the output of a git command, or None if it fails or git is not installed."""
    # A git hook sets these, and they would point git at another repository.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
    env = {name: value for name, value in os.environ.items() if name not in inherited} | {"GIT_NO_LAZY_FETCH": "1"}
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", *arguments]
    with suppress(FileNotFoundError, subprocess.CalledProcessError):
        return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    return None


def history_problem(git_folder: Path, withheld: Collection[str]) -> str | None:
    """Return why a `.git` folder must not be shared, if it must not.

    Args:
        git_folder: The repository's `.git`.
        withheld: Paths in the repository that are not shared, so that its history must not hold them either.
    """
    listing = _run_git(git_folder, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch-check")
    if listing is None:
        return "git history that could not be checked"
    if sum(int(line.split()[2]) for line in listing.splitlines()) > MAX_HISTORY_BYTES:
        return "git history too large to check"
    paths = _paths_unless_secret(git_folder, listing)
    if paths is None or any(name.rstrip("/") in paths for name in withheld):
        return "git history with likely secrets"
    return None


@lru_cache(maxsize=16)
def _paths_unless_secret(git_folder: Path, listing: bytes) -> frozenset[str] | None:
    """Return the paths that the history ever held, or None if it holds a secret.

    Objects that no branch reaches are read too, since they are copied.
    """
    named = _run_git(git_folder, "--git-dir=.", "rev-list", "--objects", "--all", "--reflog", "--indexed-objects")
    contents = _run_git(git_folder, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch")
    if named is None or contents is None:
        return None
    paths = {line.partition(b" ")[0]: os.fsdecode(line.partition(b" ")[2]) for line in named.splitlines()}
    if any(map(has_secret_name, set(paths.values()))):
        return None
    position = 0
    while position < len(contents):
        start = contents.index(b"\n", position) + 1
        object_id, kind, size = contents[position:start].split()
        position = start + int(size) + 1
        name = paths.get(object_id, "") if kind == b"blob" else "message.txt"
        if kind != b"tree" and holds_secret(name, contents[start : position - 1]):
            return None
    return frozenset(paths.values())


@dataclass(frozen=True)
class IgnoreRules:
    """The ignore rules that hold in one folder: the user's global ones, `info/exclude` and each `.gitignore`."""

    specs: tuple[tuple[Path, GitIgnoreSpec], ...] = ()
    """Each with the folder that its patterns are relative to, the nearest last."""
    tracked: frozenset[Path] = frozenset()
    """Files that git tracks in spite of a rule, and their folders."""

    @classmethod
    def above(cls, folder: Path) -> "IgnoreRules":
        """Read the rules that reach a folder from outside it, apart from those that would ignore all of it."""
        line = [folder, *folder.parents]
        top = next((each for each in line if (each / ".git").exists()), folder)
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        files = [(top, _path_from_git(top, "config", "--path", "core.excludesFile") or config / "git/ignore")]
        if top != folder:
            files.append((top, _exclude_file(top)))
            files += [(parent, parent / ".gitignore") for parent in line[line.index(top) : 0 : -1]]
        specs = []
        for base, file in files:
            any_file = (folder / "\1").relative_to(base).as_posix()
            patterns = [
                each for each in _read_patterns(file).patterns if not (each.include and each.match_file(any_file))
            ]
            specs.append((base, GitIgnoreSpec(patterns)))
        return cls(tuple(specs), _tracked_though_ignored(folder) if top != folder else frozenset())

    def entering(self, folder: Path) -> "IgnoreRules":
        """Return these rules with the folder's own added."""
        files, tracked = [folder / ".gitignore"], self.tracked
        if (folder / ".git").exists():
            files.insert(0, _exclude_file(folder))
            tracked |= _tracked_though_ignored(folder)
        return IgnoreRules(
            (*self.specs, *((folder, _read_patterns(file)) for file in files if file.is_file())), tracked
        )

    def ignores(self, path: Path, is_folder: bool) -> bool:
        if path in self.tracked:
            return False
        for base, spec in reversed(self.specs):
            name = path.as_posix().removeprefix(base.as_posix()).lstrip("/")
            if (verdict := spec.check_file(f"{name}/" if is_folder else name).include) is not None:
                return verdict
        return False


def _path_from_git(folder: Path, *arguments: str) -> Path | None:
    answer = (_run_git(folder, *arguments) or b"").strip()
    return folder / os.fsdecode(answer) if answer else None


def _exclude_file(top: Path) -> Path:
    # In a linked work tree, `.git` is a file that points to the repository.
    asked = _path_from_git(top, "rev-parse", "--git-path", "info/exclude") if (top / ".git").is_file() else None
    return asked or top / ".git/info/exclude"


def _tracked_though_ignored(folder: Path) -> frozenset[Path]:
    names = _run_git(folder, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard") or b""
    files = [folder / os.fsdecode(name) for name in names.split(b"\0") if name]
    return frozenset(path for file in files for path in (file, *file.parents))


def _read_patterns(file: Path) -> GitIgnoreSpec:
    lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines() if file.is_file() else []
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
