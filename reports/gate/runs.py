"""Tell runs apart. An id is not enough: a user may give the same one every night."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from followthrough.reports.data.logs import Log
from followthrough.reports.data.rows import log_columns
from followthrough.reports.gate.matching import arm_of, family

ONE_NIGHT = timedelta(hours=12)

_SHARD_FOLDER = re.compile(r"/(?:shard-|[^/]+\.shards/)(\d+)$")


@dataclass(frozen=True)
class Origin:
    """What a log's header says about the run that it belongs to."""

    run: str
    by_hand: bool
    """Started by `inspect eval`, which makes a run of each log."""
    started: str
    commit: str
    family: tuple[str, ...]
    """Empty for a control, which is compared with nothing."""


def origin_of(log: Log) -> Origin:
    by_hand = "followthrough_run" not in (log.header.eval.metadata or {})
    return Origin(log.run, by_hand, log.started, log.commit, () if log.is_control else family(arm_of(log_columns(log))))


def split_runs(logs: Mapping[str, Origin]) -> list[list[str]]:
    """The names of each run's logs, oldest run first. Runs that started together keep their order."""
    starts: dict[tuple[str, str], dict[str, Origin]] = defaultdict(dict)
    for name, origin in sorted(logs.items(), key=lambda item: item[1].started):
        starts[origin.run, "" if origin.by_hand else origin.started][name] = origin
    runs: list[dict[str, Origin]] = []
    latest: dict[str, dict[str, Origin]] = {}
    for (run, _), started_together in starts.items():
        if run not in latest or not _is_further_shard(latest[run], started_together):
            latest[run] = {}
            runs.append(latest[run])
        latest[run] |= started_together
    return [list(run) for run in runs]


def real_path(name: str) -> str:
    """The same for every way to name one file or folder."""
    return Path(name.split("://", 1)[-1]).resolve().as_posix()


def run_folder(name: str) -> str:
    """The folder that a log is in, or that its shard's folder is in."""
    return _SHARD_FOLDER.sub("", _folder(name))


def shard_of(name: str) -> str | None:
    found = _SHARD_FOLDER.search(_folder(name))
    return found[1] if found else None


def _folder(name: str) -> str:
    return real_path(name.rpartition("/")[0])


def _is_further_shard(earlier: Mapping[str, Origin], later: Mapping[str, Origin]) -> bool:
    """Each shard notes its own start, and a merged log takes that of one of its shards."""
    before, after = (set(map(shard_of, logs)) for logs in (earlier, later))
    if set(map(run_folder, earlier)).isdisjoint(map(run_folder, later)):
        return None not in before | after and before.isdisjoint(after)
    if before | after != {None}:
        return True
    first, second = (datetime.fromisoformat(next(iter(logs.values())).started) for logs in (earlier, later))
    repeated = {log.family for log in earlier.values()} & {log.family for log in later.values()}
    return second - first <= ONE_NIGHT and not any(repeated)
