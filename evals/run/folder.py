"""A run's folder, on a local disk or in S3.

run.json                 the manifest
*.eval                   one log for each arm and form
shard-K/                 where shard K works: `eval_set` refuses to run inside Inspect's layout for shards
NAME.shards/K/*.eval     that layout, where a shard's logs wait for the merge
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Self

import fsspec
from filelock import FileLock, Timeout
from pydantic import ValidationError

from followthrough.evals.run.manifest import Manifest
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError

MANIFEST = "run.json"

# Long enough for the workers of a run that was just killed to notice and stop.
_LOCK_WAIT = 15


@dataclass(frozen=True)
class RunFolder:
    """The folder of one run, with the manifest that it holds."""

    url: str
    manifest: Manifest

    @classmethod
    def create(cls, log_dir: str, manifest: Manifest, run_id: str | None, shards: list[int]) -> Self:
        """Make a fresh folder, or join the one that the other shards of this plan have made."""
        if run_id is not None and (not re.fullmatch(r"\w[\w.-]{0,99}", run_id) or run_id.endswith(".shards")):
            raise InputError(
                f"--run-id {run_id!r}: use up to 100 letters, digits, dots and dashes, not ending in .shards"
            )
        log_dir = checked_location(log_dir)
        has_all_shards = len(shards) == manifest.shards
        for name in [run_id] if run_id else _run_ids(manifest, has_all_shards):
            folder = cls(f"{log_dir}/{name}", manifest.model_copy(update={"id": name}))
            if folder._begin(shards, has_all_shards):
                return folder
        raise InputError(f"{folder.url} already holds this or another run; use --resume, or another --run-id")

    @classmethod
    def find(cls, location: str) -> list[Self]:
        """Return the run in this folder, or else the runs below it."""
        location = checked_location(location)
        fs, root = fsspec.url_to_fs(location)
        if not fs.isdir(root):
            raise InputError(f"{location}: no such folder")
        here = f"{root}/{MANIFEST}"
        files = [here] if fs.exists(here) else [file for file in fs.find(root) if file.endswith(f"/{MANIFEST}")]
        if not files:
            raise InputError(f"{location} holds no run: there is no {MANIFEST} in it or below it")
        urls = [location + file.removeprefix(root).removesuffix(f"/{MANIFEST}") for file in files]
        return [cls(url, _read_manifest(url)) for url in urls]

    @property
    def fs(self) -> Any:
        # Other machines write here too, so listings must not be cached.
        return fsspec.url_to_fs(self.url, use_listings_cache=False)[0]

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def work_dir(self, shard: int) -> str:
        """Return the folder in which a shard writes its logs."""
        return self.url if self.manifest.shards == 1 else f"{self.url}/shard-{shard}"

    def waiting_dir(self, task_name: str, shard: int) -> str:
        """Return the folder in which a shard's log of one task waits for the merge."""
        return f"{self.url}/{task_name}.shards/{shard}"

    def merged_log(self, task_name: str) -> str:
        return f"{self.url}/{task_name}.eval"

    def logs_in(self, folder: str) -> list[str]:
        names = [name.rpartition("/")[2] for name in self.fs.ls(folder, detail=False)] if self.fs.isdir(folder) else []
        return [f"{folder}/{name}" for name in sorted(names) if name.endswith(".eval")]

    def move(self, file: str, folder: str) -> None:
        self.fs.makedirs(folder, exist_ok=True)
        self.fs.mv(file, f"{folder}/{file.rpartition('/')[2]}")

    def begun_shards(self) -> list[int]:
        return [shard for shard in range(1, self.manifest.shards + 1) if self.fs.exists(self._claim_file(shard))]

    def claim(self, shard: int) -> bool:
        """Mark a shard as begun. Returns False if it was begun before."""
        self.fs.makedirs(self.work_dir(shard), exist_ok=True)
        try:
            with self.fs.open(self._claim_file(shard), "xb") as file:
                file.write(self.manifest.started.encode())
        except FileExistsError:
            return False
        return True

    @contextmanager
    def locked(self, folder: str) -> Iterator[None]:
        """Keep two processes from playing, and paying for, the same sessions. S3 has no such lock."""
        if not self.is_local:
            yield
            return
        try:
            held = FileLock(Path(folder, ".lock")).acquire(timeout=_LOCK_WAIT)
        except Timeout:
            raise InputError(f"another process is still at work in {folder}; wait for it, or stop it") from None
        with held:
            yield

    def _claim_file(self, shard: int) -> str:
        return f"{self.work_dir(shard)}/begun.txt"

    def _begin(self, shards: list[int], has_all_shards: bool) -> bool:
        """Write the manifest and claim the shards. Returns False if the folder or a shard is taken."""
        fs, file = self.fs, f"{self.url}/{MANIFEST}"
        if fs.exists(file):
            if has_all_shards or _read_manifest(self.url).digest != self.manifest.digest:
                return False
        elif has_all_shards and fs.exists(self.url) and fs.ls(self.url):
            return False
        else:
            fs.makedirs(self.url, exist_ok=True)
            # Shards that start together each write it, so it must never be seen half written.
            draft = f"{file}.{secrets.token_hex(4)}"
            fs.pipe_file(draft, self.manifest.model_dump_json(indent=2).encode())
            fs.mv(draft, file)
        return all(self.claim(shard) for shard in shards)


def checked_location(location: str) -> str:
    """Return a local or S3 folder in its standard form. Raises `InputError` if logs cannot be kept there."""
    location = location.removeprefix("file://")
    if location.startswith("s3://"):
        if odd := re.search(r"[#?]|::", location):
            raise InputError(f"{location}: Inspect cannot keep logs under an S3 name that holds {odd[0]!r}")
        bucket = location.removeprefix("s3://").partition("/")[0]
        try:
            fsspec.filesystem("s3").call_s3("head_bucket", Bucket=bucket)
        except Exception as error:  # noqa: BLE001 - botocore has an error of its own for each way to fail.
            raise InputError(f"{location}: cannot use the bucket {bucket!r}: {error}") from None
        return location.rstrip("/")
    if "://" in location:
        raise InputError(f"{location}: logs go in a local folder or under s3://")
    path = expand_home(location).resolve()
    if "::" in str(path):
        raise InputError(f"{path}: Inspect cannot keep logs in a folder whose path holds '::'; choose another")
    if blocker := next((part for part in (path, *path.parents) if part.is_file()), None):
        raise InputError(f"{blocker} is a file, not a folder")
    return path.as_posix()


def _run_ids(manifest: Manifest, has_all_shards: bool) -> Iterator[str]:
    """Yield names to try for a new run's folder."""
    started = datetime.fromisoformat(manifest.started)
    for attempt in count(1):
        if has_all_shards:
            yield f"{started:%Y-%m-%dT%H-%M-%S}-{secrets.token_hex(2)}"
        else:
            # Shards that are started separately must all choose the same name.
            yield f"{started:%Y-%m-%d}-{manifest.digest[:8]}" + (f"-{attempt}" if attempt > 1 else "")


def _read_manifest(url: str) -> Manifest:
    with fsspec.open(f"{url}/{MANIFEST}", "rb") as file:
        content = file.read()
    try:
        return Manifest.model_validate_json(content)
    except ValidationError:
        raise InputError(f"{url}/{MANIFEST} is damaged, or is not from this release of followthrough") from None
