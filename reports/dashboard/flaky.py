"""Find the scenarios whose result goes back and forth for no reason."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from followthrough.reports.dashboard.points import TrendPoint

RECENT_RUNS = 14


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
