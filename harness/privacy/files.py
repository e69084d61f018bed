"""Choose which of a user's files a model may see, and say why each of the others is left out."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from followthrough.harness.privacy.file_contents import has_secret_name, holds_secret
from followthrough.harness.privacy.git import IgnoreRules, history_problem

MAX_FILES = 20_000
MAX_BYTES = 50_000_000

SECRET = "likely secrets"
IGNORED = "ignored files and caches"
GIT_FILES = "git's own files"

_CACHES = {"__pycache__", ".venv", "node_modules", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"}
# Its other folders, such as `modules` and `lfs`, hold contents that the check of the history does not read.
_GIT_FOLDERS = {"objects", "refs", "reftable", "logs", "info", "hooks", "branches"}
_NAMES_SHOWN = 8


@dataclass
class FileSelection:
    """The files that may be shared, and those that may not."""

    paths: list[Path] = field(default_factory=list)
    """Absolute paths of files, links and empty folders."""
    left_out: dict[Path, str] = field(default_factory=dict)
    """The reason for each file or whole folder that is left out."""

    def notes(self, base: Path) -> list[str]:
        """Describe what is left out in one line for each reason, with paths relative to `base` where they are in it."""
        names: dict[str, list[str]] = {}
        for path, reason in self.left_out.items():
            name = (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()
            name = name if name.isprintable() else ascii(name)
            names.setdefault(reason, []).append(f"{name}/" if _is_folder(path) else name)
        lines = []
        for reason, found in sorted(names.items()):
            shown = found if reason == SECRET else found[:_NAMES_SHOWN]
            more = f" and {len(found) - len(shown):,} more" if len(found) > len(shown) else ""
            lines.append(f"Left out {reason}: {', '.join(shown)}{more}")
        return lines


def select_folder(
    folder: Path, *, include: Collection[Path] = (), veto: Callable[[Path], str | None] = lambda _: None
) -> FileSelection:
    """Choose what may be shared of a folder. No link is followed.

    It leaves out what git ignores, likely secrets by name or content, links that lead out, and a `.git` whose history
    holds any of those secrets.

    Args:
        folder: An absolute path with no links in it.
        include: Absolute paths that the user asked for by name. A file is shared whatever it holds. In a folder,
            ignore rules no longer apply, and likely secrets are still left out.
        veto: Returns the caller's own reason to leave a path out, if it has one.

    Raises:
        ValueError: The folder is over the limits, or an ignore file cannot be parsed.
    """
    return _FolderWalk(folder, set(include), veto).select()


def select_files(paths: Iterable[Path], *, include: Collection[Path] = ()) -> FileSelection:
    """Choose what may be shared of some files and folders, given by absolute paths, as `select_folder` does.

    A listed folder gives its files. A listed link is judged by the file that it leads to.
    """
    selection, rules = FileSelection(), dict[Path, IgnoreRules]()
    for path in paths:
        if path.is_dir():
            inner = select_folder(path.resolve(), include=include)
            selection.paths += inner.paths
            selection.left_out |= inner.left_out
            continue
        if path.parent not in rules:
            rules[path.parent] = IgnoreRules.above(path.parent).entering(path.parent)
        if path in include:
            selection.paths.append(path)
        elif (
            has_secret_name(path.as_posix())
            or has_secret_name(path.resolve().name)
            or _file_holds_secret(path, path.name)
        ):
            selection.left_out[path] = SECRET
        elif rules[path.parent].ignores(path, is_folder=False):
            selection.left_out[path] = IGNORED
        else:
            selection.paths.append(path)
    return selection


class _FolderWalk:
    """Walks one folder for `select_folder`."""

    def __init__(self, root: Path, include: set[Path], veto: Callable[[Path], str | None]) -> None:
        self._root, self._include, self._veto = root, include, veto
        self._on_the_way = {parent for path in include for parent in path.parents}
        self._selection = FileSelection()
        self._repositories: list[Path] = []
        self._count = self._size = 0

    def select(self) -> FileSelection:
        # Listing comes before reading, so that a folder over the limits is refused at once.
        rules = None if self._root in self._include else IgnoreRules.above(self._root)
        self._keep_harmless(self._list(self._root, rules))
        for git_folder in self._repositories:
            self._add_repository(git_folder)
        self._selection.paths.sort()
        return self._selection

    def _list(self, top: Path, top_rules: IgnoreRules | None) -> list[Path]:
        found: list[Path] = []
        # Each folder waits with its ignore rules, and with why it is left out if only an included path leads there.
        waiting: list[tuple[Path, IgnoreRules | None, str | None]] = [(top, top_rules, None)]
        while waiting:
            parent, rules, inherited = waiting.pop()
            rules = rules and rules.entering(parent)
            children = sorted(parent.iterdir())
            if not children and parent != top:
                found.append(parent)
            for path in children:
                is_folder, is_included = _is_folder(path), path in self._include
                reason = None if is_included else inherited or self._reason_to_leave(path, is_folder, rules)
                if reason and not (is_folder and path in self._on_the_way):
                    self._selection.left_out[path] = reason
                elif is_folder and path.name == ".git":
                    self._repositories.append(path)
                elif is_folder:
                    waiting.append((path, None if is_included else rules, reason))
                else:
                    found.append(path)
                    self._size += path.lstat().st_size
                    self._count += 1
                if self._count + len(waiting) > MAX_FILES or self._size > MAX_BYTES:
                    raise ValueError(
                        f"{self._root} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, reached at "
                        f"{self._name(path)}; name a smaller folder, or add to its .gitignore"
                    )
        return found

    def _reason_to_leave(self, path: Path, is_folder: bool, rules: IgnoreRules | None) -> str | None:
        if reason := self._veto(path):
            return reason
        if path.name == ".git":
            return None if is_folder else GIT_FILES
        if is_folder and path.parent.name == ".git" and path.name not in _GIT_FOLDERS:
            return GIT_FILES
        # A secret folder that was asked for does not make each of its files a secret.
        asked = next((parent for parent in path.parents if parent in self._include), None) if self._include else None
        name = path.relative_to(asked).as_posix() if asked else self._name(path)
        if has_secret_name(f"{name}/" if is_folder else name):
            return SECRET
        if rules and (path.name in _CACHES or rules.ignores(path, is_folder)):
            return IGNORED
        if path.is_symlink():
            inside = not path.readlink().is_absolute() and Path(os.path.realpath(path)).is_relative_to(self._root)
            return None if inside else "links out of the folder"
        return None if is_folder or path.is_file() else "pipes and sockets"

    def _keep_harmless(self, paths: list[Path]) -> None:
        for path in paths:
            if path not in self._include and not path.is_symlink() and _file_holds_secret(path, self._name(path)):
                self._selection.left_out[path] = SECRET
            else:
                self._selection.paths.append(path)

    def _add_repository(self, git_folder: Path) -> None:
        top, left_out = git_folder.parent, self._selection.left_out
        secrets = [path for path, reason in left_out.items() if reason == SECRET and path.is_relative_to(top)]
        withheld = [path.relative_to(top).as_posix() for path in secrets]
        if git_folder in self._include:
            self._keep_harmless(self._list(git_folder, None))
        elif problem := history_problem(git_folder, withheld):
            left_out[git_folder] = problem
        else:
            before = self._count, self._size
            try:
                self._keep_harmless(self._list(git_folder, None))
            except ValueError:
                left_out[git_folder] = "git history over the limit"
                self._count, self._size = before

    def _name(self, path: Path) -> str:
        return path.as_posix().removeprefix(self._root.as_posix()).lstrip("/")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _file_holds_secret(path: Path, name: str) -> bool:
    if not path.is_file():
        return False
    status = path.stat()
    return _version_holds_secret(path, name, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


# Each variant and each session of a scenario asks about the same files.
@lru_cache(maxsize=4 * MAX_FILES)
def _version_holds_secret(path: Path, name: str, version: tuple[int, int, int]) -> bool:
    return holds_secret(name, path.read_bytes())
