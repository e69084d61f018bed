"""Git's ignore rules: the user's global ones, a repository's `info/exclude`, and each `.gitignore` down to a file."""

import os
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from followthrough.harness.privacy.repository import git


@dataclass(frozen=True)
class IgnoreRules:
    """The rules that hold in one folder."""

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
        files = [(top, _asked_path(top, "config", "--path", "core.excludesFile") or config / "git/ignore")]
        if top != folder:
            files.append((top, _exclude_file(top)))
            files += [(parent, parent / ".gitignore") for parent in line[line.index(top) : 0 : -1]]
        specs = []
        for base, file in files:
            any_file = (folder / "\1").relative_to(base).as_posix()
            patterns = [each for each in _read(file).patterns if not (each.include and each.match_file(any_file))]
            specs.append((base, GitIgnoreSpec(patterns)))
        return cls(tuple(specs), _tracked_though_ignored(folder) if top != folder else frozenset())

    def entering(self, folder: Path) -> "IgnoreRules":
        """Add the folder's own rules."""
        files, tracked = [folder / ".gitignore"], self.tracked
        if (folder / ".git").exists():
            files.insert(0, _exclude_file(folder))
            tracked |= _tracked_though_ignored(folder)
        return IgnoreRules((*self.specs, *((folder, _read(file)) for file in files if file.is_file())), tracked)

    def ignores(self, path: Path, is_folder: bool) -> bool:
        if path in self.tracked:
            return False
        for base, spec in reversed(self.specs):
            name = path.as_posix().removeprefix(base.as_posix()).lstrip("/")
            if (verdict := spec.check_file(f"{name}/" if is_folder else name).include) is not None:
                return verdict
        return False


def _asked_path(folder: Path, *arguments: str) -> Path | None:
    answer = (git(folder, *arguments) or b"").strip()
    return folder / os.fsdecode(answer) if answer else None


def _exclude_file(top: Path) -> Path:
    # In a linked work tree, `.git` is a file that points to the repository.
    asked = _asked_path(top, "rev-parse", "--git-path", "info/exclude") if (top / ".git").is_file() else None
    return asked or top / ".git/info/exclude"


def _tracked_though_ignored(folder: Path) -> frozenset[Path]:
    names = git(folder, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard") or b""
    files = [folder / os.fsdecode(name) for name in names.split(b"\0") if name]
    return frozenset(path for file in files for path in (file, *file.parents))


def _read(file: Path) -> GitIgnoreSpec:
    lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines() if file.is_file() else []
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
