"""Everything that the dashboard says: the latest night's decision, open regressions and flaky scenarios."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import sha256
from itertools import groupby, pairwise
from typing import Any

from followthrough.reports.dashboard.accepted import Acceptance
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.score_state import Regression
from followthrough.reports.data.logs import SkippedLog
from followthrough.reports.gate.checks import MetricCheck
from followthrough.reports.gate.decision import Decision
from followthrough.reports.gate.lost_logs import PlannedRun
from followthrough.reports.gate.policy import GatePolicy
from followthrough.reports.phrases import percent, sorted_names
from followthrough.reports.statistics.capacity import Capacity

STALE_AFTER = timedelta(days=8)

RECENT_RUNS = 14


@dataclass(frozen=True)
class OpenRegression:
    """A regression in one of an arm's scores that has neither recovered nor been accepted."""

    point: TrendPoint
    """The arm's latest result."""
    metric: str
    regression: Regression
    opened: Night
    latest: Night
    old_capacity: Capacity | None
    """On load: the capacity on the last night at the old level."""

    @property
    def id(self) -> str:
        """The id that `--accept` takes. All scores of an arm share it."""
        return sha256(self.point.arm.label.encode(errors="replace")).hexdigest()[:6]

    @property
    def acceptance(self) -> Acceptance:
        started = datetime.fromisoformat(self.latest.started)
        return Acceptance(arm=self.point.arm.label, run=self.latest.run, started=started)

    @property
    def sentence(self) -> str:
        regression = self.regression
        worse = f" Still worse: {sorted_names(regression.worse)}." if regression.worse else ""
        old, latest = percent(regression.old_level), percent(regression.latest_level)
        if self.old_capacity and self.point.capacity:
            old += f" (capacity {self.old_capacity.text})"
            latest += f" (capacity {self.point.capacity.text})"
        return (
            f"{self.point.arm.label}, {self.metric} score: was {old}, fell in run "
            f"{self.opened.run} ({self.opened.started[:10]}), and is now {latest}.{worse}"
        )

    def figures(self) -> dict[str, Any]:
        """Describe it for `dashboard.json`."""
        return {
            "id": self.id,
            "arm": self.point.arm.label,
            "line": self.point.line,
            "metric": self.metric,
            "since": self.opened.run,
            "old_level": self.regression.old_level,
            "latest_level": self.regression.latest_level,
            "worse": sorted(self.regression.worse),
        }


def open_regressions(nights: Sequence[Night]) -> list[OpenRegression]:
    """List the regressions that are open after the last run. An arm that has stopped running keeps its own."""
    found = []
    for points in lines_of(nights).values():
        last, capacities = points[-1], {point.night: point.capacity for point in points}
        for metric, regression in last.regressions.items():
            old = capacities[regression.old_nights[-1]]
            found.append(OpenRegression(last, metric, regression, nights[regression.opened], nights[last.night], old))
    return found


@dataclass(frozen=True)
class Dashboard:
    """The nights and their problems. The page and `dashboard.json` are written from this."""

    nights: list[Night]
    tonight: list[Night]
    """The newest run, with any that ran other arms on the same night."""
    crashed: list[PlannedRun]
    """Runs that began and left no readable log."""
    unusable: list[SkippedLog]
    """Logs that belong to no run."""
    lost: list[str]
    """Why the latest night may be more than its readable logs show."""
    policy: GatePolicy
    built: datetime

    @cached_property
    def open(self) -> list[OpenRegression]:
        return open_regressions(self.nights)

    @property
    def is_stale(self) -> bool:
        return self.built - datetime.fromisoformat(self.nights[-1].started) > STALE_AFTER

    @property
    def crashed_tonight(self) -> list[PlannedRun]:
        return [plan for plan in self.crashed if plan.started >= datetime.fromisoformat(self.tonight[0].started)]

    @property
    def skipped(self) -> list[SkippedLog]:
        return [*self.unusable, *(entry for night in self.nights for entry in night.skipped)]

    @property
    def latest(self) -> Decision:
        """The decision on tonight's runs against those before them, with every regression that is still open."""
        points = [point for night in self.tonight for point in night.points]
        decision = Decision(self.policy, [check for point in points for check in _checks_to_show(point)])
        decision.open_regressions = [
            f"Open: {each.sentence} To accept the new level: --accept {each.id}" for each in self.open
        ]
        if self.is_stale:
            decision.notes.append(f"The last run is from {self.nights[-1].started[:10]}. Nothing since is checked.")
        decision.offline, decision.skipped = any(point.tier == "offline" for point in points), self.skipped
        decision.gaps += self.lost
        for night in self.tonight:
            decision.gaps += [f"{label} is missing from this run." for label in night.missing]
            decision.gaps += night.gaps
            decision.gaps += [] if night.points else [f"Run {night.run} has no finished log."]
        for point in points:
            if not point.checks and point.shortfall:
                decision.gaps.append(f"{point.arm.label}: {point.shortfall}.")
            elif not point.checks:
                decision.notes.append(f"{point.arm.label} has no earlier run to be compared with.")
            decision.notes += [f"{point.arm.label}: {words}." for words in describe_closed(point)]
            if differences := point.changes + point.breaks:
                decision.notes.append(f"{point.arm.label}: {'; '.join(differences)}.")
        return decision


def _checks_to_show(point: TrendPoint) -> list[MetricCheck]:
    """Leave out a pass against a level that is itself a regression, and a fall that the user has accepted."""
    return [
        check
        for check in point.checks
        if not (check.regressed and point.closed.get(check.metric) == "accepted")
        and not (check.status == "no regression" and check.metric in point.regressions)
    ]


def describe_closed(point: TrendPoint) -> list[str]:
    """Say which of an arm's regressions ended with this run, and how."""
    endings = {"recovered": "is back at its old level", "accepted": "was accepted at its new level"}
    return [f"the {metric} score {endings[how]}" for metric, how in point.closed.items()]


@dataclass(frozen=True)
class FlakyScenario:
    """A scenario whose result goes back and forth while its content, grader and model stay the same."""

    arm: str
    scenario: str
    sample: str
    """The scenario's least steady variant."""
    flips: int
    results: list[bool]


def flaky_scenarios(lines: Iterable[Sequence[TrendPoint]]) -> list[FlakyScenario]:
    """Find the flaky scenarios in each arm's recent runs, the least steady first."""
    # Near its capacity, a load session is meant to go either way.
    found = [flaky for points in lines if points[-1].arm.form != "load" for flaky in _flaky_in(points)]
    return sorted(found, key=lambda flaky: (-flaky.flips, flaky.arm, flaky.scenario))


def _flaky_in(points: Sequence[TrendPoint]) -> Iterable[FlakyScenario]:
    histories = defaultdict(list)
    for point in [point for point in points if not point.shortfall][-RECENT_RUNS:]:
        for sample, outcome in point.outcomes.items():
            if outcome.passed is not None:
                unchanged = (outcome.digest, point.arm.model, *point.versions)
                histories[outcome.scenario, sample, unchanged].append((point.arm, outcome.passed))
    worst: dict[str, FlakyScenario] = {}
    for (scenario, sample, _), history in histories.items():
        results = [passed for _, passed in history]
        streaks = [len(list(streak)) for _, streak in groupby(results)]
        flips = len(streaks) - 1
        # A failure that lasts and is then mended also flips twice, and is no flake.
        unsteady = flips > 2 or (flips == 2 and streaks[1] == 1)
        # Nor is one that comes and goes only with a new host or nudge.
        unexplained = any(old == new and before != after for (old, before), (new, after) in pairwise(history))
        if unsteady and unexplained and (scenario not in worst or flips > worst[scenario].flips):
            worst[scenario] = FlakyScenario(history[-1][0].label, scenario, sample, flips, results)
    return worst.values()
