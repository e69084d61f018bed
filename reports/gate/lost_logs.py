"""Notice logs that a run should have left and that cannot be read, so that an older log never stands in for them.

A "gap" is a sentence that says why a regression cannot be ruled out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from fsspec.core import url_to_fs
from pydantic import AwareDatetime, BaseModel, ValidationError

from followthrough.reports.data.arm import read_arm
from followthrough.reports.data.logs import Location, Log, SkippedLog
from followthrough.reports.gate.runs import run_folder, shard_of
from followthrough.reports.phrases import sorted_names

_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)")


class _RunFile(BaseModel):
    id: str
    started: AwareDatetime
    cells: dict[str, object]


@dataclass(frozen=True)
class PlannedRun:
    """What the `run.json` in a folder says was to be played."""

    folder: str
    run: str
    started: datetime
    cells: frozenset[str]
    """A name for each arm on each form."""

    def is_source_of(self, name: str, run: str) -> bool:
        """Whether this run wrote the log with this name and run id."""
        return run_folder(name) == self.folder or (run == self.run and shard_of(name) is not None)


def find_planned_runs(locations: Iterable[Location]) -> list[PlannedRun]:
    """Read every `run.json` in or below these locations."""
    plans = []
    for filesystem, root in (url_to_fs(str(location)) for location in locations):
        for file in (file for file in filesystem.find(root) if file.endswith("/run.json")):
            with suppress(ValidationError):  # Another program's file.
                found = _RunFile.model_validate_json(filesystem.cat_file(file))
                plans.append(PlannedRun(run_folder(file), found.id, found.started, frozenset(found.cells)))
    return plans


def latest_plans(plans: Sequence[PlannedRun]) -> list[PlannedRun]:
    """Keep the runs that no later one repeats, even in part."""
    return [plan for plan in plans if not any(new.started > plan.started and new.cells & plan.cells for new in plans)]


def missing_log_gaps(plans: Iterable[PlannedRun], logs: Sequence[Log]) -> Iterator[str]:
    """Report each run that planned an arm and left no readable log of it."""
    for plan in plans:
        if lost := plan.cells - {_cell(log) for log in logs if plan.is_source_of(log.name, log.run)}:
            which = "" if lost == plan.cells else f" of {sorted_names(lost)}"
            yield f"Run {plan.run} has no readable log{which}."


def shared_label_gaps(logs: Iterable[Log]) -> Iterator[str]:
    """Report arms of one run that share a label, which can happen because labels leave out possible credentials."""
    cells = defaultdict(set)
    for log in logs:
        if (cell := _cell(log)) and not log.is_control:
            cells[log.run, log.started, read_arm(log)].add(cell)
    for label in sorted({arm.label for (*_, arm), found in cells.items() if len(found) > 1}):
        yield f"{label} stands for several arms that differ only in connection arguments. Run them apart."


def unreadable_without_plan(skipped: Iterable[SkippedLog], plans: Sequence[PlannedRun]) -> list[str]:
    """List the unreadable logs that no `run.json` says anything about."""
    folders = {plan.folder for plan in plans}
    return [entry.log for entry in skipped if not entry.foreign and run_folder(entry.log) not in folders]


def unreadable_since(skipped: Iterable[SkippedLog], started: str) -> list[str]:
    """List the unreadable logs whose names hold this time or a later one.

    A file's own time is not used, since it changes in a copy.
    """
    return [entry.log for entry in skipped if not entry.foreign and (date_of(entry.log) or "") >= started[:19]]


def date_of(name: str) -> str | None:
    """Read the time with which Inspect begins a log's name."""
    found = _DATED_NAME.match(PurePath(name).name)
    return found.expand(r"\1T\2:\3:\4") if found else None


def unreadable_log_gaps(logs: Iterable[str], side: str = "the newest run") -> list[str]:
    """Report that these logs may hold part of a run."""
    listed = sorted_names(PurePath(log).name for log in logs)
    return [f"Part of {side} may be in a log that cannot be read: {listed}."] if listed else []


def _cell(log: Log) -> str:
    return str((log.header.eval.metadata or {}).get("followthrough_cell", ""))
