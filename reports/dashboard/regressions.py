"""List each regression once, for all its arms, and say whether it is open, fixed or accepted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from followthrough.reports.dashboard.points import DropExample, TrendPoint
from followthrough.reports.gate.checks import Drop, MetricCheck
from followthrough.reports.gate.wording import importance

RegressionStatus = Literal["open", "accepted", "fixed"]


@dataclass
class Fall:
    """A fall in one score of one arm, and what became of it."""

    point: TrendPoint
    """The result that first showed it."""
    check: MetricCheck
    latest: TrendPoint
    """The result that closed it, or else the arm's last."""
    status: RegressionStatus = "open"
    level: float | None = None
    """The score in the last run that measured it while the fall was open."""
    still_worse: set[str] = field(default_factory=set)
    """In an exact check, the samples that are not back at their old score."""
    again: list[int] = field(default_factory=list)
    """In a statistical check, the nights on which the score fell further."""

    @property
    def figures(self) -> tuple[float, float]:
        """The score before and after."""
        assert self.check.effect
        return self.check.effect.baseline_mean, self.check.effect.treatment_mean

    @property
    def is_partly_fixed(self) -> bool:
        """Whether some sessions are back. A live score's rise may be chance, so it does not count."""
        return self.status == "fixed" or (self.check.exact and len(self.still_worse) < len(self.check.drops))


@dataclass(frozen=True)
class ChangedSession:
    """A session or scenario that got worse in one arm."""

    fall: Fall
    drop: Drop
    example: DropExample
    is_back: bool


@dataclass(frozen=True)
class ListedRegression:
    """All the falls of one night, with those of arms that first ran again after it."""

    night: date
    falls: list[Fall]
    """The open ones first, and of those a real model's, and then the most telling."""

    @property
    def status(self) -> RegressionStatus:
        return self.falls[0].status

    @property
    def is_partly_fixed(self) -> bool:
        return self.status == "open" and any(fall.is_partly_fixed for fall in self.falls)

    @property
    def by_line(self) -> dict[int, list[Fall]]:
        lines = defaultdict(list)
        for fall in self.falls:
            lines[fall.point.line].append(fall)
        return dict(lines)

    @property
    def sessions(self) -> list[ChangedSession]:
        """Each session once for its arm, though several of its scores fell. Those that are still worse come first."""
        found: dict[tuple[int, str], ChangedSession] = {}
        for fall in self.falls:
            for drop in fall.check.drops:
                is_back = fall.status == "fixed" or (fall.check.exact and drop.name not in fall.still_worse)
                key, example = (fall.point.line, drop.name), fall.point.examples[fall.check.metric][drop.name]
                if key not in found or (found[key].is_back and not is_back):
                    found[key] = ChangedSession(fall, drop, example, is_back)
        return sorted(found.values(), key=lambda session: session.is_back)


def list_regressions(lines: Sequence[Sequence[TrendPoint]], dates: Sequence[date]) -> list[ListedRegression]:
    """Group the falls of these lines by night, open ones first and then the newest. `dates` has each run's night."""
    by_night: dict[date, list[Fall]] = {}
    for fall in sorted((fall for points in lines for fall in _falls_of(points)), key=lambda fall: fall.point.night):
        # An arm that runs less often meets the same change later.
        while_away = (
            night
            for night, falls in by_night.items()
            if falls[0].point.night > (fall.point.baseline_night or 0)
            and all(each.point.line != fall.point.line or each.point is fall.point for each in falls)
            and any(each.point.changes == fall.point.changes for each in falls)
        )
        by_night.setdefault(next(while_away, dates[fall.point.night]), []).append(fall)
    listed = [ListedRegression(night, sorted(falls, key=_order)) for night, falls in reversed(by_night.items())]
    # Of those that are open, a real model's come first.
    return sorted(
        listed, key=lambda each: (0, each.falls[0].point.tier == "offline") if each.status == "open" else (1,)
    )


def _order(fall: Fall) -> tuple[object, ...]:
    return fall.status != "open", fall.status != "accepted", fall.point.tier == "offline", importance(fall.check)


def _falls_of(points: Sequence[TrendPoint]) -> Iterator[Fall]:
    """Yield one arm's falls. Each is brought up to date as the later points are read."""
    open_falls: list[Fall] = []
    for point in points:
        for fall in open_falls:
            _follow(fall, point)
        open_falls = [fall for fall in open_falls if fall.status == "open"]
        for check in (check for check in point.checks if check.regressed):
            same_score = [fall for fall in open_falls if fall.check.metric == check.metric]
            # Exact falls are told apart by their sessions. A live score has only one old level to come back to.
            if same_score and not check.exact:
                same_score[0].again.append(point.night)
                continue
            fall = Fall(point, check, point, still_worse={drop.name for drop in check.drops} if check.exact else set())
            fall.level = fall.figures[1]
            if check.metric not in point.regressions and check.metric in point.accepted:
                fall.status = "accepted"
            else:
                open_falls.append(fall)
            if regression := point.regressions.get(check.metric):
                fall.still_worse |= set(regression.worse).difference(*(each.still_worse for each in same_score))
            yield fall


def _follow(fall: Fall, point: TrendPoint) -> None:
    fall.latest, metric = point, fall.check.metric
    regression = point.accepted.get(metric) or point.regressions.get(metric)
    if regression:
        fall.still_worse &= regression.worse.keys()
    if not regression or (regression.exact and not fall.still_worse):
        fall.status = "fixed"
    elif metric in point.accepted:
        fall.status = "accepted"
    elif not point.shortfall:
        fall.level = regression.latest_level
