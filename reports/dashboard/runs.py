"""Sort a folder's logs into runs, reading only the headers that were not seen before."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import PurePath

from inspect_ai.log import EvalLogInfo

from followthrough.reports.data.arm import Lineage
from followthrough.reports.data.logs import SkippedLog, read_headers
from followthrough.reports.gate.runs import LogOrigin, origin_of, split_runs


@dataclass(frozen=True)
class IndexedLog(LogOrigin):
    """A log's origin, with the size and time of the file that it was read from."""

    stamp: tuple[int, float | None]


@dataclass(frozen=True)
class RunLogs:
    """The logs of one run, by name."""

    logs: dict[str, IndexedLog]
    repeat: int = 1
    """Counts the runs that were given this id on this day."""

    @property
    def first(self) -> IndexedLog:
        return min(self.logs.values(), key=lambda entry: entry.started)

    @property
    def lineages(self) -> set[Lineage]:
        return {entry.lineage for entry in self.logs.values() if entry.lineage}

    @property
    def folder(self) -> str:
        """The folder of the run's report. The run's id is the user's text, so only its digest is in the path."""
        name = f"{self.first.started[:10]}-{sha256(self.first.run.encode()).hexdigest()[:8]}"
        return f"nights/{name}" + (f"-{self.repeat}" if self.repeat > 1 else "")


def index_logs(
    files: Iterable[EvalLogInfo], known: Mapping[str, IndexedLog]
) -> tuple[dict[str, IndexedLog], list[SkippedLog]]:
    """Read the origin of each log, reusing the `known` ones whose files have not changed."""
    entries, skipped = {}, []
    for file in files:
        stamp = (file.size, file.mtime)
        if file.name in known and known[file.name].stamp == stamp:
            entries[file.name] = known[file.name]
            continue
        logs, unusable = read_headers([file])
        skipped += unusable
        for log in logs:
            entries[file.name] = IndexedLog(**vars(origin_of(log)), stamp=stamp)
    return entries, skipped


def group_runs(entries: Mapping[str, IndexedLog]) -> list[RunLogs]:
    """Group logs into runs, oldest first.

    Logs from `inspect eval` on one day in one folder are one run, until an arm comes again.
    """
    by_age = dict(sorted(entries.items(), key=lambda item: (item[1].stamp[1] or 0, item[0])))
    runs: list[RunLogs] = []
    seen = Counter[str]()
    for run in (RunLogs({name: entries[name] for name in names}) for names in split_runs(by_age)):
        if runs and _continues(runs[-1], run):
            runs[-1] = replace(runs[-1], logs=runs[-1].logs | run.logs)
        else:
            seen[run.folder] += 1
            runs.append(replace(run, repeat=seen[run.folder]))
    return runs


def _continues(earlier: RunLogs, later: RunLogs) -> bool:
    occasions = {
        (PurePath(name).parent, entry.started[:10], entry.commit)
        for run in (earlier, later)
        for name, entry in run.logs.items()
    }
    by_hand = earlier.first.by_hand and later.first.by_hand
    return by_hand and len(occasions) == 1 and not earlier.lineages & later.lineages
