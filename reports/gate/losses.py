"""Logs that a run should have left and that cannot be read, so that no other log answers for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from fsspec.core import url_to_fs
from pydantic import AwareDatetime, BaseModel, ValidationError

from followthrough.reports.data.logs import Location, Log, Skipped
from followthrough.reports.data.rows import log_columns
from followthrough.reports.gate.checks import names
from followthrough.reports.gate.matching import arm_of
from followthrough.reports.gate.runs import run_folder, shard_of

_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)")


class _Manifest(BaseModel):
    id: str
    started: AwareDatetime
    cells: dict[str, object]


@dataclass(frozen=True)
class Planned:
    """What the `run.json` in a folder says was to be played."""

    folder: str
    run: str
    started: datetime
    cells: frozenset[str]
    """A name for each arm on each form."""

    def is_source_of(self, name: str, run: str) -> bool:
        return run_folder(name) == self.folder or (run == self.run and shard_of(name) is not None)


def find_plans(locations: Iterable[Location]) -> list[Planned]:
    plans = []
    for filesystem, root in (url_to_fs(str(location)) for location in locations):
        for file in (file for file in filesystem.find(root) if file.endswith("/run.json")):
            with suppress(ValidationError):  # Another program's file.
                found = _Manifest.model_validate_json(filesystem.cat_file(file))
                plans.append(Planned(run_folder(file), found.id, found.started, frozenset(found.cells)))
    return plans


def unrepeated(plans: Sequence[Planned]) -> list[Planned]:
    return [plan for plan in plans if not any(new.started > plan.started and new.cells & plan.cells for new in plans)]


def lost_cells(plans: Iterable[Planned], logs: Sequence[Log]) -> Iterator[str]:
    for plan in plans:
        if lost := plan.cells - {_cell(log) for log in logs if plan.is_source_of(log.name, log.run)}:
            yield f"Run {plan.run} has no readable log of {names(lost)}."


def merged_cells(logs: Iterable[Log]) -> Iterator[str]:
    """Labels leave out what may be a credential, so two arms of one run can come to share one."""
    cells = defaultdict(set)
    for log in logs:
        if (cell := _cell(log)) and not log.is_control:
            cells[log.run, log.started, arm_of(log_columns(log))].add(cell)
    for label in sorted({arm.label for (*_, arm), found in cells.items() if len(found) > 1}):
        yield f"{label} stands for several arms that differ only in connection arguments. Run them apart."


def unaccounted(skipped: Iterable[Skipped], plans: Sequence[Planned]) -> list[str]:
    """The unreadable logs that no `run.json` says anything about."""
    folders = {plan.folder for plan in plans}
    return [entry.log for entry in skipped if not entry.foreign and run_folder(entry.log) not in folders]


def begun_since(skipped: Iterable[Skipped], started: str) -> list[str]:
    """The unreadable logs that Inspect named with this time or a later one. A file's own time changes in a copy."""
    return [entry.log for entry in skipped if not entry.foreign and (date_of(entry.log) or "") >= started[:19]]


def date_of(name: str) -> str | None:
    found = _DATED_NAME.match(PurePath(name).name)
    return found.expand(r"\1T\2:\3:\4") if found else None


def unreadable(logs: Iterable[str], side: str = "the newest run") -> list[str]:
    listed = names(PurePath(log).name for log in logs)
    return [f"Part of {side} may be in a log that cannot be read: {listed}."] if listed else []


def _cell(log: Log) -> str:
    return str((log.header.eval.metadata or {}).get("followthrough_cell", ""))
