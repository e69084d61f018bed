"""Follow each arm from night to night, holding every result to those before it by the gate's rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import pandas as pd

from followthrough.reports.dashboard.examples import examples_of
from followthrough.reports.dashboard.points import Point, breaks_between, measure
from followthrough.reports.data.logs import Skipped
from followthrough.reports.gate.checks import Matchup, Status, check_arms, overall
from followthrough.reports.gate.matching import NEW_VERSION, SAME_LABELS, Arm, Arms, match_arms
from followthrough.reports.gate.policy import Policy, is_partial

BASELINE_NIGHTS = 7

ArmsOf = Callable[[int], Arms]
"""The sessions of the night at this position, by arm. The column `night` holds the position."""


@dataclass(frozen=True)
class Night:
    run: str
    started: str
    commit: str
    folder: str
    points: list[Point]
    missing: list[str]
    """Arms that ran the last time that any of these did."""
    skipped: list[Skipped]

    @property
    def status(self) -> Status:
        gaps: list[Status] = ["too little data"] if self.missing else []
        return overall([*gaps, *(point.status for point in self.points)])


def lines_of(nights: Iterable[Night]) -> dict[int, list[Point]]:
    lines = defaultdict(list)
    for night in nights:
        for point in night.points:
            lines[point.line].append(point)
    return dict(lines)


def linked_samples(nights: Sequence[Night]) -> defaultdict[str, set[str]]:
    """For each night's folder, the samples that a later regression links back to."""
    linked = defaultdict(set)
    for point in (point for night in nights for point in night.points):
        for example in (example for examples in point.examples.values() for example in examples.values()):
            linked[nights[example.before.night].folder].add(example.sample)
    return linked


def next_points(nights: Sequence[Night], arms_of: ArmsOf, policy: Policy) -> list[Point]:
    """The points of the night that follows `nights`."""
    lines, arms = lines_of(nights), arms_of(len(nights))
    continued, unused = _continued_lines(lines, arms), count(len(lines))
    points, matchups = {}, {}
    for arm, rows in sorted(arms.items()):
        point = points[arm] = measure(continued[arm] if arm in continued else next(unused), len(nights), arm, rows)
        earlier = lines.get(point.line, [])
        if previous := next((old for old in reversed(earlier) if not old.shortfall), None):
            point.baseline_night, point.changes = previous.night, arm.changes_since(previous.arm)
            point.breaks = [] if point.shortfall else breaks_between(previous, point)
            exact = policy.is_exact(point.tier == "offline", arm.scorer)
            window = [arms_of(old.night)[old.arm] for old in _window(earlier, exact, policy.tolerance)]
            matchups[arm] = Matchup(arm, _comparable(window, rows, arm.scorer), rows)
    # A break in the line already says that scenarios came, went or changed.
    for check in check_arms(matchups.values(), replace(policy, allow_missing=True)):
        points[check.arm].checks.append(check)
        if check.regressed:
            points[check.arm].examples[check.metric] = examples_of(check, matchups[check.arm])
    return list(points.values())


def missing_arms(nights: Sequence[Night], points: Sequence[Point]) -> list[str]:
    present = {point.line for point in points}
    last = next((night for night in reversed(nights) if present & {point.line for point in night.points}), None)
    return [point.arm.label for point in last.points if point.line not in present] if last else []


def _continued_lines(lines: dict[int, list[Point]], arms: Iterable[Arm]) -> dict[Arm, int]:
    """A line goes on with the same arm or, failing that, with a new version of it. Recent lines choose first."""
    ends = [points[-1] for points in lines.values()]
    continued: dict[Arm, int] = {}
    for likenesses in (SAME_LABELS, NEW_VERSION):
        for night in sorted({end.night for end in ends}, reverse=True):
            free = {end.arm: end.line for end in ends if end.night == night and end.line not in continued.values()}
            matches = match_arms(free, set(arms) - continued.keys(), likenesses)
            continued |= {new: free[old] for new, old in matches.items()}
    return continued


def _window(earlier: Sequence[Point], exact: bool, tolerance: float) -> list[Point]:
    usable = [point for point in earlier if not point.shortfall][-BASELINE_NIGHTS:]
    if exact:
        return [point for point in earlier if point.night >= usable[0].night]
    # Pooling steadies the baseline, as long as the level has not moved.
    moved = [at for at, point in enumerate(usable) if point.changes or _stepped(point, tolerance)]
    return usable[max(moved, default=0) :]


def _stepped(point: Point, tolerance: float) -> bool:
    return any(check.regressed or (check.effect and check.effect.low > tolerance) for check in point.checks)


def _comparable(window: Sequence[pd.DataFrame], current: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The window's sessions that played today's content under today's grader; the latest night's if none did."""
    pooled, version = pd.concat(window, ignore_index=True), f"{metric}_version"
    today = pooled["sample"].map(current.groupby("sample")["digest"].max())
    lost = (today == "") | (today.isna() & is_partial(current))
    same_grader = pooled[version].isin(current[version]) | pooled[metric].isna()
    kept = pooled[(lost | (today == pooled["digest"])) & same_grader]
    return kept if kept[metric].count() else window[-1]
