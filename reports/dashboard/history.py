"""Follow each arm from night to night, holding every result to those before it by the gate's rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from itertools import count

import pandas as pd

from followthrough.reports.dashboard import score_state
from followthrough.reports.dashboard.accepted import Acceptance
from followthrough.reports.dashboard.points import (
    TrendPoint,
    breaks_between,
    drop_examples,
    gated_scores,
    measure_point,
)
from followthrough.reports.dashboard.score_state import BASELINE_NIGHTS, FallNights, ScoreState
from followthrough.reports.data.arm import Arm
from followthrough.reports.data.logs import SkippedLog
from followthrough.reports.gate.checks import Matchup, MetricCheck, Status, check_arms, overall_status
from followthrough.reports.gate.matching import NEW_VERSION, SAME_ARM, SessionsByArm, match_arms
from followthrough.reports.gate.policy import GatePolicy, is_partial

ArmsOf = Callable[[int], SessionsByArm]
"""The sessions of the night at this position, by arm. The column `night` holds the position."""


@dataclass(frozen=True)
class Night:
    """One run on the dashboard, with a point for each of its arms."""

    run: str
    started: str
    commit: str
    folder: str
    points: list[TrendPoint]
    missing: list[str]
    """The labels of arms that ran beside these last time, and are absent now."""
    skipped: list[SkippedLog]
    gaps: list[str]
    """What else the run failed to measure."""
    transcripts: dict[str, tuple[str, int]] = field(default_factory=dict)
    """By `session_key`, the file and the place of each session that shows one of this run's regressions."""

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.started)

    @property
    def changes_folder(self) -> str:
        """Where those transcripts are."""
        return f"{self.folder}/changes"

    @property
    def status(self) -> Status:
        gaps: list[Status] = ["too little data"] if self.missing or self.gaps else []
        return overall_status([*gaps, *(point.status for point in self.points)])


def lines_of(nights: Iterable[Night]) -> dict[int, list[TrendPoint]]:
    """Group the points of these nights by line, oldest first."""
    lines = defaultdict(list)
    for night in nights:
        for point in night.points:
            lines[point.line].append(point)
    return dict(lines)


def next_points(
    nights: Sequence[Night], started: str, arms_of: ArmsOf, policy: GatePolicy, accepted: Sequence[Acceptance]
) -> list[TrendPoint]:
    """Measure and check each arm of the night that follows `nights`.

    `accepted` holds the acceptances up to its start.
    """
    lines, arms = lines_of(nights), arms_of(len(nights))
    continued, unused = _continued_lines(lines, arms), count(len(lines))
    points, matchups = {}, {}
    starts = [*(night.time for night in nights), datetime.fromisoformat(started)]
    for arm, rows in sorted(arms.items()):
        point = points[arm] = measure_point(
            continued[arm] if arm in continued else next(unused), len(nights), arm, rows
        )
        earlier = lines.get(point.line, [])
        if earlier:
            point.score_states = dict(earlier[-1].score_states)
            # The run that an acceptance names may have been deleted since.
            _close_accepted([each for each in accepted if each.started < starts[-1]], point, earlier[-1].arm, starts)
        if previous := next((old for old in reversed(earlier) if not old.shortfall), None):
            point.baseline_night, point.changes = previous.night, arm.changes_since(previous.arm)
            point.breaks = [] if point.shortfall else breaks_between(previous, point)
            exact = policy.is_exact(point.tier == "offline", arm.scorer)
            window = [arms_of(old.night)[old.arm] for old in _baseline_points(earlier, exact, policy.tolerance)]
            matchups[arm] = Matchup(arm, _comparable_sessions(window, rows, arm.scorer), rows)
    # Missing scenarios are allowed here, because the chart already shows them as a break in the line.
    for check in check_arms(matchups.values(), replace(policy, allow_missing=True)):
        points[check.arm].checks.append(check)
        if check.regressed:
            points[check.arm].examples[check.metric] = drop_examples(check, matchups[check.arm])
    live_checks = sum(not check.exact for point in points.values() for check in point.checks)
    for arm, point in points.items():
        line = _LineSessions({each.night: each.arm for each in (*lines.get(point.line, ()), point)}, arms_of)
        _update_score_states(point, line, matchups.get(arm), policy, live_checks)
        _close_accepted(accepted, point, arm, starts)
    return list(points.values())


@dataclass(frozen=True)
class _LineSessions:
    """One arm's sessions on any of its nights."""

    arms: dict[int, Arm]
    arms_of: ArmsOf

    def rows(self, *nights: int) -> pd.DataFrame:
        return pd.concat([self.arms_of(night)[self.arms[night]] for night in nights], ignore_index=True)

    def scores_of(self, metric: str) -> score_state.ScoresOf:
        return cache(lambda night: gated_scores(self.rows(night), metric))


def _update_score_states(
    point: TrendPoint, line: _LineSessions, matchup: Matchup | None, policy: GatePolicy, live_checks: int
) -> None:
    """Open, keep or close a regression in each of the arm's scores, given tonight's result."""
    checks, offline = {check.metric: check for check in point.checks}, point.tier == "offline"
    for metric in dict.fromkeys([*checks, *point.score_states, *policy.metrics_for(point.arm, offline)]):
        before, scores_of, fall = point.score_states.get(metric, ScoreState()), line.scores_of(metric), None
        if matchup and metric in checks and checks[metric].regressed:
            fall = FallNights(sorted(set(matchup.baseline["night"].tolist())), [point.night])
        if before.regression.exact if before.regression else policy.is_exact(offline, metric):
            if not (fall or before.regression):
                continue
            after = score_state.follow_exactly(before, point.night, fall, scores_of)
        elif not fall and (point.shortfall or not scores_of(point.night)["value"].count()):
            continue
        else:
            if metric in checks and not fall:
                fall = score_state.slow_decline(before, point.night, scores_of, policy.tolerance, max(1, live_checks))
                if fall:
                    _mark_slow_decline(point, checks[metric], fall, line, policy)
            after = score_state.follow_live(before, point.night, fall, scores_of, policy.tolerance)
        point.score_states[metric] = after
        if before.regression and not after.regression:
            point.closed[metric] = "recovered"


def _mark_slow_decline(
    point: TrendPoint, tonight: MetricCheck, fall: FallNights, line: _LineSessions, policy: GatePolicy
) -> None:
    """Put the gate's check of the first nights against the last ones in place of tonight's."""
    matchup = Matchup(point.arm, line.rows(*fall.before), line.rows(*fall.after))
    (check,) = check_arms([matchup], replace(policy, metrics=(tonight.metric,), allow_missing=True))
    check.regressed = True
    check.notes.append(f"a slow decline: the last {len(fall.after)} runs against the first at the old level")
    point.checks[point.checks.index(tonight)] = check
    point.examples[check.metric] = drop_examples(check, matchup)
    point.baseline_night = fall.before[-1]


def _close_accepted(accepted: Iterable[Acceptance], point: TrendPoint, arm: Arm, starts: Sequence[datetime]) -> None:
    """Close each regression that the user accepted after its latest fall."""
    times = [each.started for each in accepted if each.arm == arm.label]
    for metric, regression in point.regressions.items():
        if any(time >= starts[regression.fell] for time in times):
            point.score_states[metric] = score_state.accept(point.score_states[metric])
            point.closed[metric], point.accepted[metric] = "accepted", regression


def missing_arms(nights: Sequence[Night], points: Sequence[TrendPoint]) -> list[str]:
    """Name the arms that are absent from `points`, though they ran the last time that any of these did."""
    present = {point.line for point in points}
    last = next((night for night in reversed(nights) if present & {point.line for point in night.points}), None)
    return [point.arm.label for point in last.points if point.line not in present] if last else []


def _continued_lines(lines: dict[int, list[TrendPoint]], arms: Iterable[Arm]) -> dict[Arm, int]:
    """Find the line that each arm continues: that of the same arm, or else of an older version.

    Recent lines are matched first.
    """
    ends = [points[-1] for points in lines.values()]
    continued: dict[Arm, int] = {}
    for keys in (SAME_ARM, NEW_VERSION):
        for night in sorted({end.night for end in ends}, reverse=True):
            free = {end.arm: end.line for end in ends if end.night == night and end.line not in continued.values()}
            matches = match_arms(free, set(arms) - continued.keys(), keys)
            continued |= {new: free[old] for new, old in matches.items()}
    return continued


def _baseline_points(earlier: Sequence[TrendPoint], exact: bool, tolerance: float) -> list[TrendPoint]:
    """Choose the earlier points of a line that tonight's result is compared with."""
    usable = [point for point in earlier if not point.shortfall][-BASELINE_NIGHTS:]
    if exact:
        return [point for point in earlier if point.night >= usable[0].night]
    # Pooling steadies the baseline, as long as the level has not moved.
    for point in reversed(usable):
        since = [each for each in usable if each.night >= point.night]
        if point.closed.get(point.arm.scorer) == "recovered":
            steady = point.score_states[point.arm.scorer].recovery
            return [*(each for each in earlier if each.night in steady), *since[1:]][-BASELINE_NIGHTS:] or since
        if point.changes or _changed_level(point, tolerance):
            return since
    return usable


def _changed_level(point: TrendPoint, tolerance: float) -> bool:
    return any(check.regressed or (check.effect and check.effect.low > tolerance) for check in point.checks)


def _comparable_sessions(window: Sequence[pd.DataFrame], current: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Pool the earlier sessions that had today's content and grader. If there are none, use the latest night's."""
    pooled, version = pd.concat(window, ignore_index=True), f"{metric}_version"
    today = pooled["sample"].map(current.groupby("sample")["digest"].max())
    lost = (today == "") | (today.isna() & is_partial(current))
    same_grader = pooled[version].isin(current[version]) | pooled[metric].isna()
    kept = pooled[(lost | (today == pooled["digest"])) & same_grader]
    return kept if kept[metric].count() else window[-1]
