"""Sort a folder's logs into runs, reading only the headers that were not seen before."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import PurePath

from inspect_ai.log import EvalLogInfo

from followthrough.reports.data.logs import Skipped, read_headers
from followthrough.reports.data.rows import log_columns
from followthrough.reports.gate.matching import arm_of, family


@dataclass(frozen=True)
class Entry:
    """What a log's header says about the run that it belongs to."""

    stamp: tuple[int, float | None]
    run: str
    by_hand: bool
    """Started by `inspect eval`, which makes a run of each log."""
    started: str
    commit: str
    family: tuple[str, ...]
    """Empty for a control, which has no line of its own."""


@dataclass(frozen=True)
class Run:
    logs: dict[str, Entry]

    @property
    def first(self) -> Entry:
        return min(self.logs.values(), key=lambda entry: entry.started)

    @property
    def families(self) -> set[tuple[str, ...]]:
        return {entry.family for entry in self.logs.values() if entry.family}

    @property
    def folder(self) -> str:
        """Where its report goes. A run's id is the user's text, so it is no part of the path."""
        return f"nights/{self.first.started[:10]}-{sha256(self.first.run.encode()).hexdigest()[:8]}"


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
            by_hand = "followthrough_run" not in (log.header.eval.metadata or {})
            kin = () if log.is_control else family(arm_of(log_columns(log)))
            entries[file.name] = Entry(stamp, log.run, by_hand, log.started, log.commit, kin)
    return entries, skipped


def group_runs(entries: Mapping[str, Entry]) -> list[Run]:
    """Oldest first. Logs made by hand on one day in one folder are one run, until an arm comes again."""
    by_id: dict[str, dict[str, Entry]] = defaultdict(dict)
    for name, entry in sorted(entries.items(), key=lambda item: (item[1].started, item[1].stamp[1] or 0, item[0])):
        by_id[entry.run][name] = entry
    runs: list[Run] = []
    for run in map(Run, by_id.values()):
        if runs and _continues(runs[-1], run):
            runs[-1] = Run(runs[-1].logs | run.logs)
        else:
            runs.append(run)
    return runs


def _continues(earlier: Run, later: Run) -> bool:
    occasions = {
        (PurePath(name).parent, entry.started[:10], entry.commit)
        for run in (earlier, later)
        for name, entry in run.logs.items()
    }
    by_hand = earlier.first.by_hand and later.first.by_hand
    return by_hand and len(occasions) == 1 and not earlier.families & later.families
