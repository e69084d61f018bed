"""Ask git about a user's repository, and check whether its history may be shared."""

import os
import subprocess
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from followthrough.harness.privacy.file_contents import has_secret_name, holds_secret

MAX_HISTORY_BYTES = 50_000_000


def git(folder: Path, *arguments: str) -> bytes | None:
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
    listing = git(git_folder, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch-check")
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
    """The paths that the history ever held. Objects that no branch reaches are read too, since they are copied."""
    named = git(git_folder, "--git-dir=.", "rev-list", "--objects", "--all", "--reflog", "--indexed-objects")
    contents = git(git_folder, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch")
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
