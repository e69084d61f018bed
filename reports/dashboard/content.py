"""Everything that the dashboard knows: its nights, its regressions, and what the latest night failed to measure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from hashlib import sha256

from followthrough.reports.dashboard.accepted import Acceptance
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.regressions import Fall, ListedRegression, list_regressions
from followthrough.reports.dashboard.schedule import Clock, stale_from
from followthrough.reports.data.logs import SkippedLog
from followthrough.reports.gate.checks import Status
from followthrough.reports.gate.policy import GatePolicy
from followthrough.reports.gate.runs import ONE_NIGHT
from followthrough.reports.gate.wording import arm_names
from followthrough.reports.phrases import some_of

_FEWEST_NIGHTS_OF_A_JOB = 3


@dataclass(frozen=True)
class CrashedRun:
    """A run that began and left no readable log."""

    run: str
    time: datetime


@dataclass(frozen=True)
class Dashboard:
    """The nights and their problems. The page, the terminal's text and `dashboard.json` are written from this."""

    nights: list[Night]
    tonight: list[Night]
    """The newest run, with any that ran other arms on the same night."""
    crashed: list[CrashedRun]
    unusable: list[SkippedLog]
    """Logs that belong to no run."""
    lost: list[str]
    """Why the latest night may be more than its readable logs show."""
    acceptances: list[Acceptance]
    policy: GatePolicy
    built: datetime

    @cached_property
    def runs(self) -> list[Night | CrashedRun]:
        """Every run that began, oldest first."""
        runs: list[Night | CrashedRun] = [*self.nights, *self.crashed]
        return sorted(runs, key=lambda run: run.time)

    @cached_property
    def clock(self) -> Clock:
        return Clock.of([run.time for run in self.runs])

    @cached_property
    def dates(self) -> list[date]:
        """The nights on which a run began."""
        return sorted(set(map(self.date_of, self.runs)))

    def date_of(self, run: Night | CrashedRun | TrendPoint) -> date:
        return self.clock.night_of((self.nights[run.night] if isinstance(run, TrendPoint) else run).time)

    @cached_property
    def lines(self) -> dict[int, list[TrendPoint]]:
        return lines_of(self.nights)

    @cached_property
    def names(self) -> dict[int, str]:
        """A short name for the arm of each line."""
        names = arm_names(points[-1].arm for points in self.lines.values())
        return {line: names[points[-1].arm] for line, points in self.lines.items()}

    def name_of(self, label: str) -> str:
        """Give the short name of the arm that has, or once had, this label."""
        return self._names_by_label[label]

    @cached_property
    def _names_by_label(self) -> dict[str, str]:
        return {point.arm.label: self.names[point.line] for night in self.nights for point in night.points}

    @cached_property
    def regressions(self) -> list[ListedRegression]:
        return list_regressions(list(self.lines.values()), [self.date_of(night) for night in self.nights])

    @property
    def open_falls(self) -> list[Fall]:
        """The falls that are neither fixed nor accepted. An arm that has stopped running keeps its own."""
        return [fall for each in self.regressions for fall in each.falls if fall.status == "open"]

    @property
    def status(self) -> Status:
        """What `--check` exits with. It depends on the logs alone, and not on today's date."""
        return "regression" if self.open_falls else "too little data" if self.gaps else "no regression"

    @cached_property
    def stale_from(self) -> datetime:
        return stale_from(self.dates, self.clock)

    @property
    def latest_points(self) -> list[TrendPoint]:
        return [point for night in self.tonight for point in night.points]

    @property
    def crashed_tonight(self) -> list[Night | CrashedRun]:
        """The runs without any result, from the latest night with results on, unless a later run took their place."""
        since = self.tonight[0].time - (ONE_NIGHT if self.lost else timedelta())
        return [run for run in self.runs if run.time >= since and has_crashed(run)]

    @cached_property
    def gaps(self) -> list[str]:
        """Why the latest night cannot rule out a regression."""
        return list(dict.fromkeys([*self.lost, *(gap for night in self.tonight for gap in self.gaps_of(night))]))

    def gaps_of(self, night: Night) -> Iterator[str]:
        """Say what a run failed to measure."""
        if not night.points:
            yield f"Run {night.run} has no finished log."
        yield from (f"The arm “{self.name_of(label)}” is missing from run {night.run}." for label in night.missing)
        yield from night.gaps
        short_of = defaultdict(list)
        for point in night.points:
            gaps = [gap for check in point.checks if not check.regressed for gap in check.gaps]
            if gaps := [point.shortfall] if point.shortfall else list(dict.fromkeys(gaps)):
                short_of["; ".join(gaps)].append(point)
        yield from (f"For {self.some_arms(points)}, {gap}." for gap, points in short_of.items())

    def some_arms(self, points: Sequence[TrendPoint]) -> str:
        """Name the first two of these arms, and count the rest."""
        return some_of([f"“{self.names[point.line]}”" for point in points], shown=2)

    @cached_property
    def absent(self) -> list[TrendPoint]:
        """The last result of each arm that was dropped from its run, or whose own next run is overdue."""
        return [
            points[-1]
            for points in self.lines.values()
            if self._was_dropped(points[-1]) or self.runs[-1].time > stale_from(self._dates_of(points), self.clock)
        ]

    @cached_property
    def stopped(self) -> list[TrendPoint]:
        """The absent arms whose whole job seems to have died, while another job goes on.

        An arm that was dropped from its run, or that a new arm followed, was removed by someone's choice.
        """
        return [
            last
            for last in self.absent
            if last not in self.latest_points
            and len(self._dates_of(self.lines[last.line])) >= _FEWEST_NIGHTS_OF_A_JOB
            and not self._was_dropped(last)
            and not any(first.night > last.night and first.tier == last.tier for first, *_ in self.lines.values())
            and not any(
                each.arm == last.arm.label and each.started > self.nights[last.night].time for each in self.acceptances
            )
        ]

    def _dates_of(self, points: list[TrendPoint]) -> list[date]:
        return sorted(set(map(self.date_of, points)))

    def _was_dropped(self, last: TrendPoint) -> bool:
        return any(last.arm.label in night.missing for night in self.nights[last.night + 1 :])

    def accept_id(self, line: int) -> str:
        """The id that `--accept` takes. All scores of an arm share it."""
        return sha256(self.lines[line][-1].arm.label.encode(errors="replace")).hexdigest()[:6]

    @property
    def acceptable(self) -> list[tuple[int, Acceptance]]:
        """What `--accept` can record, by line: an arm's lower level, or that the arm has stopped."""
        levels = [(fall.latest, self.nights[fall.latest.night]) for fall in self.open_falls]
        stops = [(last, self.nights[-1]) for last in self.stopped]
        found = ((at.line, Acceptance(arm=at.arm.label, run=run.run, started=run.time)) for at, run in levels + stops)
        return list(dict.fromkeys(found))

    @property
    def skipped(self) -> list[SkippedLog]:
        return [*self.unusable, *(entry for night in self.nights for entry in night.skipped)]


def has_crashed(run: Night | CrashedRun) -> bool:
    """Whether a run left no result at all."""
    return isinstance(run, CrashedRun) or not run.points
