"""Find Inspect logs, local or remote, and tell ours from those that cannot be used."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from textwrap import shorten
from typing import Any

from fsspec.core import url_to_fs
from inspect_ai.log import EvalLog, EvalLogInfo, list_eval_logs, read_eval_log

from followthrough.harness.scenario.errors import InputError

Location = str | Path

_SHARD_PATH = re.compile(r"\.shards/\d+/[^/]+$")


@dataclass(frozen=True)
class Skipped:
    log: str
    reason: str
    foreign: bool = False


@dataclass(frozen=True)
class Log:
    """The header of a log that one of our tasks wrote."""

    name: str
    mtime: float
    header: EvalLog

    @property
    def facts(self) -> dict[str, Any]:
        return self._metadata("followthrough")

    @property
    def is_control(self) -> bool:
        """Whether `--control` added it to a run."""
        return bool(self.facts.get("control"))

    @property
    def finished(self) -> bool:
        """Outages raise, so a run that met one ends as `error` with all of its other sessions scored."""
        return self.header.status in ("success", "error")

    @property
    def run(self) -> str:
        """What a log shares with its retries and its fellow shards."""
        if given := self._metadata("followthrough_run").get("id"):
            return str(given)
        if self.header.eval.shards or _SHARD_PATH.search(self.name):
            return _SHARD_PATH.sub(".eval", self.name)
        return self.header.eval.task_id

    @property
    def started(self) -> str:
        return _in_utc(self._metadata("followthrough_run").get("started") or self.header.eval.created)

    @property
    def commit(self) -> str:
        revision = self.header.eval.revision
        return str(self._metadata("followthrough_run").get("commit") or (revision.commit if revision else ""))

    def _metadata(self, key: str) -> dict[str, Any]:
        value = (self.header.eval.metadata or {}).get(key)
        return value if isinstance(value, dict) else {}


def find_logs(logs: Location | Sequence[Location]) -> list[EvalLogInfo]:
    """List the logs at each location, which is a folder or one log."""
    found: dict[str, EvalLogInfo] = {}
    for location in map(str, [logs] if isinstance(logs, str | Path) else logs):
        try:
            filesystem, path = url_to_fs(location)
            listed = list_eval_logs(location) if (exists := filesystem.exists(path)) else []
        except Exception as error:  # Each kind of store raises its own errors.
            raise InputError(f"{location}: cannot list logs: {_brief(error)}") from error
        if not exists:
            raise InputError(f"{location}: no such log or folder")
        found |= {file.name: file for file in listed}
    return [found[name] for name in sorted(found)]


def read_headers(files: Iterable[EvalLogInfo]) -> tuple[list[Log], list[Skipped]]:
    logs, skipped = [], []
    for file in files:
        name = file.name.removeprefix("file://")
        try:
            log = Log(name, file.mtime or 0.0, read_eval_log(name, header_only=True))
        except Exception as error:  # noqa: BLE001  Damage shows as any error of the zip, codec or JSON layers.
            skipped.append(corrupt(name, error))
            continue
        if {"form", "nudge", "host"} <= log.facts.keys():
            logs.append(log)
        else:
            skipped.append(Skipped(name, f"not a followthrough log (task {log.header.eval.task})", foreign=True))
    return logs, skipped


def corrupt(name: str, error: Exception) -> Skipped:
    return Skipped(name, f"corrupt or unreadable ({_brief(error)})")


def _brief(error: Exception) -> str:
    return shorten(f"{type(error).__name__}: {error}", 160, placeholder=" …")


def _in_utc(time: str) -> str:
    moment = datetime.fromisoformat(time)
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
