"""Scenarios whose result goes back and forth while their content, grader and arm stay the same."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from followthrough.reports.dashboard.points import Point

RECENT_RUNS = 14


@dataclass(frozen=True)
class Flaky:
    arm: str
    scenario: str
    sample: str
    """The scenario's least steady variant."""
    flips: int
    results: list[bool]


def flaky_scenarios(lines: Iterable[Sequence[Point]]) -> list[Flaky]:
    found = [flaky for points in lines for flaky in _flaky_in(points)]
    return sorted(found, key=lambda flaky: (-flaky.flips, flaky.arm, flaky.scenario))


def _flaky_in(points: Sequence[Point]) -> Iterable[Flaky]:
    histories = defaultdict(list)
    for point in [point for point in points if not point.shortfall][-RECENT_RUNS:]:
        for sample, outcome in point.outcomes.items():
            if outcome.passed is not None:
                histories[outcome.scenario, sample, point.arm, (outcome.digest, *point.versions)].append(outcome.passed)
    worst: dict[str, Flaky] = {}
    for (scenario, sample, arm, _), results in histories.items():
        streaks = [len(list(streak)) for _, streak in groupby(results)]
        flips = len(streaks) - 1
        # A failure that lasts and is then mended also flips twice, and is no flake.
        unsteady = flips > 2 or (flips == 2 and streaks[1] == 1)
        if unsteady and (scenario not in worst or flips > worst[scenario].flips):
            worst[scenario] = Flaky(arm.label, scenario, sample, flips, results)
    return worst.values()
