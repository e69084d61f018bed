"""Tell runs apart. An id is not enough: a user may give the same one every night."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from followthrough.reports.data.arm import Lineage, read_arm
from followthrough.reports.data.logs import Log

ONE_NIGHT = timedelta(hours=12)

_SHARD_FOLDER = re.compile(r"/(?:shard-|[^/]+\.shards/)(\d+)$")


@dataclass(frozen=True)
class LogOrigin:
    """What a log's header says about the run that it belongs to."""

    run: str
    by_hand: bool
    """Whether `inspect eval` started it, in which case each log has a run id of its own."""
    started: str
    commit: str
    lineage: Lineage | None
    """None for a control, which is compared with nothing."""


def origin_of(log: Log) -> LogOrigin:
    """Read which run a log belongs to."""
    by_hand = "followthrough_run" not in (log.header.eval.metadata or {})
    return LogOrigin(log.run, by_hand, log.started, log.commit, None if log.is_control else read_arm(log).lineage)


def split_runs(logs: Mapping[str, LogOrigin]) -> list[list[str]]:
    """Group the logs' names by run, oldest run first. Runs that started together keep their order."""
    starts: dict[tuple[str, str], dict[str, LogOrigin]] = defaultdict(dict)
    for name, origin in sorted(logs.items(), key=lambda item: item[1].started):
        starts[origin.run, "" if origin.by_hand else origin.started][name] = origin
    runs: list[dict[str, LogOrigin]] = []
    latest: dict[str, dict[str, LogOrigin]] = {}
    for (run, _), started_together in starts.items():
        if run not in latest or not _is_another_shard(latest[run], started_together):
            latest[run] = {}
            runs.append(latest[run])
        latest[run] |= started_together
    return [list(run) for run in runs]


def real_path(name: str) -> str:
    """Resolve a path or URL, so that all ways to name one file or folder compare equal."""
    return Path(name.split("://", 1)[-1]).resolve().as_posix()


def run_folder(name: str) -> str:
    """Give the folder that a log is in, or that its shard's folder is in."""
    return _SHARD_FOLDER.sub("", _folder(name))


def shard_of(name: str) -> str | None:
    """Give the number of the shard whose folder a log is in, if any."""
    found = _SHARD_FOLDER.search(_folder(name))
    return found[1] if found else None


def _folder(name: str) -> str:
    return real_path(name.rpartition("/")[0])


def _is_another_shard(earlier: Mapping[str, LogOrigin], later: Mapping[str, LogOrigin]) -> bool:
    """Whether logs with the same run id and a later start are more of the same run.

    Each shard notes its own start, and a merged log takes that of one of its shards.
    """
    before, after = (set(map(shard_of, logs)) for logs in (earlier, later))
    if set(map(run_folder, earlier)).isdisjoint(map(run_folder, later)):
        return None not in before | after and before.isdisjoint(after)
    if before | after != {None}:
        return True
    first, second = (datetime.fromisoformat(next(iter(logs.values())).started) for logs in (earlier, later))
    repeated = {log.lineage for log in earlier.values()} & {log.lineage for log in later.values()}
    return second - first <= ONE_NIGHT and not any(repeated)
