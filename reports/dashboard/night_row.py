"""The row of nights: one mark for each night on which a run began or was due."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice

from followthrough.reports.dashboard.content import CrashedRun, Dashboard, has_crashed
from followthrough.reports.dashboard.history import Night
from followthrough.reports.dashboard.schedule import Schedule, missed_nights

NIGHTS_SHOWN = 60
MARKS = {
    "fine": ("✓", "Fine"),
    "fell": ("▼", "A score fell"),
    "open": ("!", "Regression still open"),
    "accepted": ("=", "New level accepted"),
    "thin": ("?", "Too little data"),
    "crashed": ("✕", "Crashed"),
    "missed": ("–", "No run"),
}
"""The symbol and the name of each kind of night."""

_MISSED_AFTER = timedelta(hours=12)
# Leaves room for the last results, however old they are.
_DUE_NIGHTS = 50


@dataclass(frozen=True)
class NightMark:
    """One night in the row."""

    night: date
    kind: str
    """A key of `MARKS`."""
    runs: Sequence[Night | CrashedRun] = field(default_factory=list)
    shown_from: datetime | None = None
    """For a night after the last run: when it counts as missed. The page decides that when it is viewed."""


def night_marks(dashboard: Dashboard) -> list[NightMark]:
    """Mark every night up to the last run, oldest first."""
    runs = defaultdict(list)
    for run in dashboard.runs:
        runs[dashboard.date_of(run)].append(run)
    marks = [NightMark(night, _kind(dashboard, night, runs[night]), runs[night]) for night in dashboard.dates]
    marks += [NightMark(night, "missed") for night in missed_nights(dashboard.dates)]
    return sorted(marks, key=lambda mark: mark.night)


def due_marks(dashboard: Dashboard) -> Iterator[NightMark]:
    """Mark the nights that will be missed if no further run comes."""
    for night in islice(Schedule.of(dashboard.dates).due_after(dashboard.dates[-1]), _DUE_NIGHTS):
        yield NightMark(night, "missed", shown_from=dashboard.clock.start_of(night) + _MISSED_AFTER)


def _kind(dashboard: Dashboard, night: date, runs: Sequence[Night | CrashedRun]) -> str:
    """Judge a night by how it ended, so a run that was repeated with success leaves no mark."""
    open_since = [
        dashboard.date_of(fall.point)
        for regression in dashboard.regressions
        for fall in regression.falls
        if dashboard.date_of(fall.point) <= night and (fall.status == "open" or dashboard.date_of(fall.latest) > night)
    ]
    finished = [run for run in runs if isinstance(run, Night) and run.points]
    latest = {point.line: point for run in finished for point in run.points}
    fell = any(point.status == "regression" for point in latest.values())
    if night in open_since or (fell and open_since):
        return "fell"
    if has_crashed(runs[-1]) or _left_arms_unplayed(dashboard, night, runs):
        return "crashed"
    if night == dashboard.dates[-1]:
        is_thin = bool(dashboard.gaps)
    else:
        played = {point.arm.label for point in latest.values()}
        is_thin = bool(finished[-1].gaps) or any(set(run.missing) - played for run in finished)
        is_thin |= any(point.status == "too little data" for point in latest.values())
    is_accepted = any(point.accepted for point in latest.values())
    return "thin" if is_thin else "open" if open_since else "accepted" if is_accepted else "fine"


def _left_arms_unplayed(dashboard: Dashboard, night: date, runs: Sequence[Night | CrashedRun]) -> bool:
    """Whether a run crashed, and the night's other runs lack an arm that ran the night before."""
    if not any(map(has_crashed, runs)):
        return False
    played = {point.line for run in runs if isinstance(run, Night) for point in run.points}
    last_night = max((dashboard.date_of(run) for run in dashboard.nights if run.time < runs[0].time), default=night)
    before = (run for run in dashboard.nights if dashboard.date_of(run) == last_night)
    return any(point.line not in played for run in before for point in run.points)
