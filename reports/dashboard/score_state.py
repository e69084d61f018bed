"""Keep a regression open until the score is back at its old level, and notice a decline too slow for any one night.

This follows one score of one arm. Nights are named by their position. See docs/reference/dashboard.md for the rules.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from followthrough.reports.gate.permutation import drop_p
from followthrough.reports.gate.policy import evidence_of_drop
from followthrough.reports.statistics.estimates import ROUNDING, paired_effect

BASELINE_NIGHTS = 7
# These tests are made again every night, so they are stricter than the gate's.
DECLINE_LEVEL = 0.002
RECOVERY_LEVEL = 0.005
_FEWEST_CALM_NIGHTS = 3
_SMALL_DROP = 0.05
_NO_SIGN_OF_A_DROP = 0.2

ScoresOf = Callable[[int], pd.DataFrame]
"""A night's sessions, as `scenario`, `sample`, `epoch`, `value` and `variant` (the content and the rules)."""


@dataclass(frozen=True)
class FallNights:
    """The nights that had the old level, and those that show the drop."""

    before: list[int]
    after: list[int]


@dataclass(frozen=True)
class Regression:
    """An open regression in one score. `opened` and `fell` are nights."""

    exact: bool
    opened: int
    fell: int
    """The night of the latest fall."""
    old_nights: list[int]
    old_level: float
    latest_level: float
    low_nights: list[int] = field(default_factory=list)
    """Live: the last usable nights, from the latest fall on."""
    worse: dict[str, dict[int, float]] = field(default_factory=dict)
    """Exact: the old score of each session that is still below it, by sample and epoch."""


@dataclass(frozen=True)
class ScoreState:
    """Where one score of one arm stands after a night."""

    regression: Regression | None = None
    steady_nights: list[int] = field(default_factory=list)
    """Live: the first and the last nights at the level that the arm is held to."""
    recovery: list[int] = field(default_factory=list)
    """Live, on the night of a recovery: the nights at the old level, before and after the fall."""


def accept(state: ScoreState) -> ScoreState:
    """Close the regression, and hold the arm to its latest level from now on."""
    if not state.regression:
        return state
    return replace(state, regression=None, steady_nights=state.regression.low_nights[-1:])


def follow_exactly(state: ScoreState, night: int, fall: FallNights | None, scores_of: ScoresOf) -> ScoreState:
    """Update the state of a score that is checked exactly.

    A session that fell stays on the list until it scores as well as it did, whatever was edited meanwhile.
    """
    regression, tonight = state.regression, scores_of(night)
    worse = {sample: dict(epochs) for sample, epochs in regression.worse.items()} if regression else {}
    scores = _by_session(tonight)
    if fall:
        old = _by_session(_same_sessions(fall.before, night, scores_of))
        for (sample, epoch), score in scores.items():
            if score < old.get((sample, epoch), 0) - ROUNDING:
                worse.setdefault(sample, {}).setdefault(epoch, old[sample, epoch])
        regression = replace(regression or _opened(fall, scores_of, exact=True), fell=night)
    for (sample, epoch), score in scores.items():
        if sample in worse and score >= worse[sample].get(epoch, 0) - ROUNDING:
            worse[sample].pop(epoch, None)
    worse = {sample: epochs for sample, epochs in worse.items() if epochs}
    if not (regression and worse):
        return replace(state, regression=None)
    return replace(state, regression=replace(regression, worse=worse, latest_level=_level(tonight, regression)))


def slow_decline(
    state: ScoreState, night: int, scores_of: ScoresOf, tolerance: float, checks: int
) -> FallNights | None:
    """Look for a drop from the first nights at the arm's level to the last ones, tonight included.

    `checks` is the number of live scores that are followed tonight, which share the chance of a false alarm.
    """
    if state.regression:
        return None
    first, last = _ends(_with_tonight(state.steady_nights, night, scores_of))
    # With one night on each side, the gate's own check says more.
    if len(first) < 2:
        return None
    before, after = _pooled(first, scores_of), _pooled(last, scores_of).fillna({"value": 1.0})
    return FallNights(first, last) if evidence_of_drop(before, after, tolerance) * checks <= DECLINE_LEVEL else None


def follow_live(
    state: ScoreState, night: int, fall: FallNights | None, scores_of: ScoresOf, tolerance: float
) -> ScoreState:
    """Update the state of a live score with a night that has enough scored sessions."""
    regression, steady = state.regression, state.steady_nights
    if fall:
        regression = regression or _opened(fall, scores_of, exact=False)
        regression = replace(regression, fell=night, low_nights=fall.after)
        steady = [each for each in steady if each not in fall.after]
    elif not regression:
        return ScoreState(None, _after_any_rise(steady, night, scores_of, tolerance))
    else:
        regression = replace(regression, low_nights=[*regression.low_nights, night][-2 * BASELINE_NIGHTS :])
        if back := _nights_back_at_level(regression, scores_of, tolerance):
            return ScoreState(None, [*steady, *back], recovery=[*regression.old_nights, *back])
    regression = replace(regression, latest_level=_level(scores_of(night), regression))
    return ScoreState(regression, steady)


def _opened(fall: FallNights, scores_of: ScoresOf, exact: bool) -> Regression:
    night = fall.after[-1]
    before = _same_sessions(fall.before, night, scores_of).dropna(subset="value")
    if exact:
        before = before.drop_duplicates(["sample", "epoch"], keep="last")
    level = _mean(before)
    return Regression(exact, night, night, fall.before, level, level)


def _nights_back_at_level(regression: Regression, scores_of: ScoresOf, tolerance: float) -> list[int]:
    """The latest nights, if they show that the old level is back. A drop that is merely not significant does not."""
    nights = regression.low_nights
    since_fall = [night for night in nights if night > regression.fell][-BASELINE_NIGHTS:]
    old = _by_name(_same_sessions(regression.old_nights, regression.opened, scores_of))
    fallen = _by_name(scores_of(regression.fell))
    for count in range(1, len(since_fall) + 1):
        recent = _by_name(_pooled(since_fall[-count:], scores_of)).dropna(subset="value")
        # A session that was removed or lost since has not recovered.
        recent = pd.concat([recent, fallen[~fallen["variant"].isin(recent["variant"])]])
        if not (effect := paired_effect(old, recent)):
            continue
        drop = -effect.difference - ROUNDING
        if count == len(since_fall) >= _FEWEST_CALM_NIGHTS:
            # The old level is an estimate too, and after a false alarm it is likely to be a high one.
            may_be_noise = drop <= _SMALL_DROP or count == BASELINE_NIGHTS
            if drop <= tolerance or (may_be_noise and drop_p(old, recent) > _NO_SIGN_OF_A_DROP):
                return since_fall
        if drop <= tolerance and drop_p(recent, _by_name(_pooled(nights[:-count], scores_of))) <= RECOVERY_LEVEL:
            return since_fall[-count:]
    return []


def _after_any_rise(steady: Sequence[int], night: int, scores_of: ScoresOf, tolerance: float) -> list[int]:
    """Add tonight to the steady nights. After a clear gain, the arm is held to the higher level."""
    nights = _with_tonight(steady, night, scores_of)
    first, last = _ends(nights)
    if first and evidence_of_drop(_pooled(last, scores_of), _pooled(first, scores_of), tolerance) <= DECLINE_LEVEL:
        return last
    return nights


def _with_tonight(steady: Sequence[int], night: int, scores_of: ScoresOf) -> list[int]:
    """Leave out the middle of a long stretch, and nights whose sessions have mostly changed since."""
    variants = scores_of(night)["variant"]
    nights = [*(each for each in steady if scores_of(each)["variant"].isin(variants).mean() >= 0.5), night]
    return nights[:BASELINE_NIGHTS] + nights[BASELINE_NIGHTS:][-BASELINE_NIGHTS:]


def _ends(nights: list[int]) -> tuple[list[int], list[int]]:
    half = len(nights) // 2
    return nights[:half], nights[len(nights) - half :]


def _pooled(nights: Sequence[int], scores_of: ScoresOf) -> pd.DataFrame:
    return pd.concat(map(scores_of, nights), ignore_index=True)


def _same_sessions(nights: Sequence[int], like: int, scores_of: ScoresOf) -> pd.DataFrame:
    pooled = _pooled(nights, scores_of)
    return pooled[pooled["variant"].isin(scores_of(like)["variant"])]


def _by_name(sessions: pd.DataFrame) -> pd.DataFrame:
    """Pair sessions by their id alone, so that an edit neither closes a regression nor keeps it from closing."""
    return sessions.assign(variant=sessions["sample"])


def _by_session(sessions: pd.DataFrame) -> dict[tuple[str, int], float]:
    """Each session's latest score."""
    scored = sessions.dropna(subset="value")
    return dict(zip(zip(scored["sample"], scored["epoch"], strict=True), scored["value"], strict=True))


def _mean(sessions: pd.DataFrame) -> float:
    return float(sessions.groupby("scenario")["value"].mean().mean())


def _level(sessions: pd.DataFrame, regression: Regression) -> float:
    return _mean(sessions) if sessions["value"].count() else regression.latest_level
