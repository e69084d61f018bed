"""Sort a folder's logs into runs, reading only the headers that were not seen before."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import PurePath

from inspect_ai.log import EvalLogInfo

from followthrough.reports.data.logs import Skipped, read_headers
from followthrough.reports.gate.runs import Origin, origin_of, split_runs


@dataclass(frozen=True)
class Entry(Origin):
    stamp: tuple[int, float | None]


@dataclass(frozen=True)
class Run:
    logs: dict[str, Entry]
    repeat: int = 1
    """Counts the runs that were given this id on this day."""

    @property
    def first(self) -> Entry:
        return min(self.logs.values(), key=lambda entry: entry.started)

    @property
    def families(self) -> set[tuple[str, ...]]:
        return {entry.family for entry in self.logs.values() if entry.family}

    @property
    def folder(self) -> str:
        """Where its report goes. A run's id is the user's text, so it is no part of the path."""
        name = f"{self.first.started[:10]}-{sha256(self.first.run.encode()).hexdigest()[:8]}"
        return f"nights/{name}" + (f"-{self.repeat}" if self.repeat > 1 else "")


def index_logs(files: Iterable[EvalLogInfo], known: Mapping[str, Entry]) -> tuple[dict[str, Entry], list[Skipped]]:
    entries, skipped = {}, []
    for file in files:
        stamp = (file.size, file.mtime)
        if file.name in known and known[file.name].stamp == stamp:
            entries[file.name] = known[file.name]
            continue
        logs, unusable = read_headers([file])
        skipped += unusable
        for log in logs:
            entries[file.name] = Entry(**vars(origin_of(log)), stamp=stamp)
    return entries, skipped


def group_runs(entries: Mapping[str, Entry]) -> list[Run]:
    """Oldest first. Logs made by hand on one day in one folder are one run, until an arm comes again."""
    by_age = dict(sorted(entries.items(), key=lambda item: (item[1].stamp[1] or 0, item[0])))
    runs: list[Run] = []
    seen = Counter[str]()
    for run in (Run({name: entries[name] for name in names}) for names in split_runs(by_age)):
        if runs and _continues(runs[-1], run):
            runs[-1] = replace(runs[-1], logs=runs[-1].logs | run.logs)
        else:
            seen[run.folder] += 1
            runs.append(replace(run, repeat=seen[run.folder]))
    return runs


def _continues(earlier: Run, later: Run) -> bool:
    occasions = {
        (PurePath(name).parent, entry.started[:10], entry.commit)
        for run in (earlier, later)
        for name, entry in run.logs.items()
    }
    by_hand = earlier.first.by_hand and later.first.by_hand
    return by_hand and len(occasions) == 1 and not earlier.families & later.families
