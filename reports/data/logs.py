"""Find Inspect logs, local or remote, and read their headers, samples and traces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas as pd
from fsspec.core import url_to_fs
from inspect_ai.log import EvalLog, EvalLogInfo, EvalSample, list_eval_logs, read_eval_log, read_eval_log_samples_by_id
from inspect_ai.model import ModelConfig

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import STORE_KEY, Trace, read_trace

Location = str | Path

_SHARD_PATH = re.compile(r"\.shards/\d+/[^/]+$")

_AT_A_TIME = 10
_UNREAD_FIELDS = {"events", "messages", "attachments"}


@dataclass(frozen=True)
class SkippedLog:
    """A log that cannot be used, and why. `foreign` means that some other task wrote it."""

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
    def task_metadata(self) -> dict[str, Any]:
        """What our task stored about itself: its form, host, nudge and options."""
        return self._metadata("followthrough")

    def task_text(self, key: str) -> str:
        """Return a value of `task_metadata` as text, which is empty if the log lacks it."""
        value = self.task_metadata.get(key)
        return "" if value is None else str(value)

    @property
    def summarisers(self) -> list[ModelConfig]:
        named = (self.header.eval.model_roles or {}).get("summariser", [])
        return named if isinstance(named, list) else [named]

    @property
    def is_control(self) -> bool:
        """Whether `--control` added it to a run."""
        return bool(self.task_metadata.get("control"))

    @property
    def finished(self) -> bool:
        """Whether the log was closed.

        An outage raises, so a run that met one has the status `error` though its other sessions are scored.
        """
        return self.header.status in ("success", "error")

    @property
    def run(self) -> str:
        """The id of the run, which a log shares with its retries and with the other shards."""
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


def read_headers(files: Iterable[EvalLogInfo]) -> tuple[list[Log], list[SkippedLog]]:
    """Read each log's header. Returns our logs, and those that are damaged or not ours."""
    logs, skipped = [], []
    for file in files:
        name = file.name.removeprefix("file://")
        try:
            log = Log(name, file.mtime or 0.0, read_eval_log(name, header_only=True))
        except Exception as error:  # noqa: BLE001  Damage shows as any error of the zip, codec or JSON layers.
            skipped.append(skipped_as_corrupt(name, error))
            continue
        if {"form", "nudge", "host"} <= log.task_metadata.keys():
            logs.append(log)
        else:
            skipped.append(SkippedLog(name, f"not a followthrough log (task {log.header.eval.task})", foreign=True))
    return logs, skipped


def skipped_as_corrupt(name: str, error: Exception) -> SkippedLog:
    """Describe a log that raised an error when it was read."""
    return SkippedLog(name, f"corrupt or unreadable ({_brief(error)})")


def _brief(error: Exception) -> str:
    return shorten(f"{type(error).__name__}: {error}", 160, placeholder=" …")


def _in_utc(time: str) -> str:
    moment = datetime.fromisoformat(time)
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()


def read_samples(log: str, sessions: pd.DataFrame) -> list[EvalSample]:
    """Read the samples of these sessions from their log, in the same order, without their events and messages."""
    keys = list(zip(sessions["sample"].tolist(), sessions["epoch"].tolist(), strict=True))
    return read_eval_log_samples_by_id(log, keys, exclude_fields=_UNREAD_FIELDS)


def traces_of(sessions: pd.DataFrame) -> Iterator[Trace]:
    """Read the traces of these sessions, a few at a time to save memory."""
    for log, rows in sessions[sessions["uuid"] != ""].groupby("log"):
        for start in range(0, len(rows), _AT_A_TIME):
            samples = read_samples(str(log), rows.iloc[start : start + _AT_A_TIME])
            yield from (read_trace(sample.store[STORE_KEY]) for sample in samples if STORE_KEY in sample.store)
