"""Estimates over sessions, with the scenario as the unit of evidence. See docs/reference/statistics.md.

A table of sessions has the columns `scenario`, `variant` and `value`, and a row for each epoch.
A value lies between 0 and 1, or is NaN where the session is unscored.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil, log, sqrt
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from followthrough.graders.intervals import largest_unseen_share

ALPHA = 0.05
POWER = 0.8
# Five scenarios all favour the same arm by chance one time in sixteen, so five can never give p < ALPHA.
MIN_SCENARIOS = 6
MIN_SCENARIOS_FOR_T = 10
SMALLEST_EFFECT_SOUGHT = 0.05
ROUNDING = 1e-9

Method = Literal["t", "exact", "too little data"]
Direction = Literal["helps", "hurts", "can't tell"]
Outcome = Literal["helps", "hurts", "can't tell", "mixed", "no change"]
"""The last two are for deterministic runs, where chance explains nothing."""


@dataclass(frozen=True)
class Rate:
    """One arm's mean score, with its 95% interval."""

    mean: float
    low: float
    high: float
    sessions: int
    scenarios: int


@dataclass(frozen=True)
class Effect:
    """Treatment minus baseline, with its 95% interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float
    method: Method
    pairs: int
    scenarios: int
    baseline_mean: float
    treatment_mean: float
    spread: float
    """Standard deviation of the scenarios' differences."""
    better: int
    """The pairs in which the treatment scored higher."""
    worse: int
    baseline_failing: int = 0
    """The pairs in which the baseline fell short of a full score. They are not counted on load."""
    treatment_failing: int = 0

    @property
    def counted_outcome(self) -> Outcome:
        """The verdict of a deterministic run, in which every pair that differs does so on every play."""
        if self.better and self.worse:
            return "mixed"
        return "helps" if self.better else "hurts" if self.worse else "no change"

    def direction(self, adjusted_p: float) -> Direction:
        """Give the verdict, from a p-value that is already corrected for the number of tests."""
        if adjusted_p >= ALPHA or self.low <= 0 <= self.high:
            return "can't tell"
        return "helps" if self.difference > 0 else "hurts"

    def mirrored(self) -> "Effect":
        """Return the same effect with the two arms swapped."""
        swapped = replace(self, baseline_mean=self.treatment_mean, treatment_mean=self.baseline_mean)
        swapped = replace(swapped, better=self.worse, worse=self.better)
        swapped = replace(swapped, baseline_failing=self.treatment_failing, treatment_failing=self.baseline_failing)
        return replace(swapped, difference=-self.difference, low=-self.high, high=-self.low)


def rate(sessions: pd.DataFrame) -> Rate | None:
    """Estimate an arm's mean score, or return None if nothing is scored.

    The interval is Wilson's, at the sample size that the spread between scenarios implies.
    """
    (means,), variants = _scenario_means(sessions)
    if not variants.size:
        return None
    mean, count, scored = float(means.mean()), len(means), int(sessions["value"].count())
    if count == 1:
        return Rate(mean, 0.0, 1.0, scored, count)
    spread = _spread(means)
    size = min(scored, count * mean * (1 - mean) / spread**2) if spread else count
    # This is z²/n in Wilson's formula, with t for z. The larger it is, the nearer the centre moves to one half.
    t2_over_n = _critical_t(count) ** 2 / size
    centre = (mean + t2_over_n / 2) / (1 + t2_over_n)
    half = sqrt(t2_over_n * mean * (1 - mean) + t2_over_n**2 / 4) / (1 + t2_over_n)
    return Rate(mean, min(mean, max(0.0, centre - half)), max(mean, min(1.0, centre + half)), scored, count)


def paired_effect(baseline: pd.DataFrame, treatment: pd.DataFrame, margin: float = 0.0) -> Effect | None:
    """Compare the variants scored in both arms; None if there are none. `p` tests for a difference beyond `margin`."""
    (before, after), variants = _scenario_means(baseline, treatment)
    if not variants.size:
        return None
    differences = after - before
    mean, spread, count = float(differences.mean()), _spread(differences), len(differences)
    low, high = _interval(mean, spread, count)
    p, method = _test(differences, margin)
    means, changes = (float(before.mean()), float(after.mean())), variants[1] - variants[0]
    failing = int((variants[0] < 1 - ROUNDING).sum()), int((variants[1] < 1 - ROUNDING).sum())
    return Effect(mean, low, high, p, method, len(changes), count, *means, spread, *better_and_worse(changes), *failing)


def better_and_worse(differences: NDArray[np.float64]) -> tuple[int, int]:
    """Count the differences above zero, and those below it."""
    return int((differences > ROUNDING).sum()), int((differences < -ROUNDING).sum())


def unscored_extremes(
    baseline: pd.DataFrame,
    treatment: pd.DataFrame,
    effect_of: Callable[[pd.DataFrame, pd.DataFrame], Effect | None] = paired_effect,
) -> tuple[Effect, Effect] | None:
    """Give the treatment's worst and best case, had every unscored session gone against it or for it."""
    if not (baseline["value"].hasnans or treatment["value"].hasnans):
        return None
    worst = effect_of(baseline.fillna({"value": 1.0}), treatment.fillna({"value": 0.0}))
    best = effect_of(baseline.fillna({"value": 0.0}), treatment.fillna({"value": 1.0}))
    return (worst, best) if worst and best else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's method, keeping their order."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = floor
    return adjusted


def effect_sought(effect: Effect) -> float:
    """Give the size of effect that `more_scenarios` plans for: the one seen, unless that is too small to matter."""
    return max(abs(effect.difference), SMALLEST_EFFECT_SOUGHT)


def more_scenarios(effect: Effect, comparisons: int = 1) -> int:
    """Estimate how many more scenarios would give 80% power, or rule the effect out where no scenario differed."""
    alpha, sought = ALPHA / comparisons, effect_sought(effect)
    # If all n scenarios favour one arm, the exact test gives p = 2 ** (1 - n). Fewer than this cannot reach alpha.
    min_for_significance = 1 - log(alpha, 2)
    if effect.spread:
        z = special.ndtri(1 - alpha / 2)
        # The last term is Guenther's correction from the normal to the t distribution.
        needed = ((z + special.ndtri(POWER)) * effect.spread / sought) ** 2 + z**2 / 2
    else:
        needed = log(ALPHA / 2) / log(1 - sought / (1 + abs(effect.difference)))
    return max(1, ceil(max(needed, min_for_significance)) - effect.scenarios)


def pass_hat_k(sessions: pd.DataFrame, k: int) -> Rate | None:
    """Estimate pass^k, the chance that k epochs of a variant all pass.

    Variants with fewer scored epochs are left out.
    """
    tally = sessions.groupby(["scenario", "variant"])["value"].agg(["sum", "count"]).reset_index()
    tally = tally[tally["count"] >= k]
    return rate(tally.assign(value=special.comb(tally["sum"], k) / special.comb(tally["count"], k)))


def _scenario_means(*arms: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each arm's mean by scenario, and its mean by variant, over the variants that every arm has scored.

    In NumPy, since pandas takes five times as long on tables this small.
    """
    scenario, variant, value = (
        np.concatenate([arm[column].to_numpy() for arm in arms]) for column in ("scenario", "variant", "value")
    )
    scenario, value = pd.factorize(scenario, sort=True)[0], value.astype(float)
    # Pack each row's scenario and variant numbers into one integer. A variant's number is below len(value), so
    # `// len(value)` gives the scenario back.
    keys, cell = np.unique(scenario * len(value) + pd.factorize(variant, sort=True)[0], return_inverse=True)
    arm = np.repeat(range(len(arms)), list(map(len, arms)))
    totals, epochs = np.zeros((2, len(arms), len(keys)))
    np.add.at(totals, (arm, cell), np.nan_to_num(value))
    np.add.at(epochs, (arm, cell), ~np.isnan(value))
    shared = epochs.all(axis=0)
    _, cluster, sizes = np.unique(keys[shared] // len(value), return_inverse=True, return_counts=True)
    variants = totals[:, shared] / epochs[:, shared]
    return np.array([np.bincount(cluster, own) / sizes for own in variants]), variants


def _spread(values: NDArray[np.floating[Any]]) -> float:
    return float(values.std(ddof=1)) if np.ptp(values) > ROUNDING else 0.0


def _critical_t(count: int) -> float:
    return float(special.stdtrit(count - 1, 1 - ALPHA / 2))


def _interval(mean: float, spread: float, count: int) -> tuple[float, float]:
    if spread:
        half = _critical_t(count) * spread / sqrt(count)
        return max(-1.0, mean - half), min(1.0, mean + half)
    # Every scenario gave the same difference. Up to this share of unplayed ones could still give any from -1 to 1.
    unseen = largest_unseen_share(count)
    return mean - unseen * (1 + mean), mean + unseen * (1 - mean)


def _test(differences: NDArray[np.float64], margin: float) -> tuple[float, Method]:
    count, spread = len(differences), _spread(differences)
    excess = max(0.0, abs(float(differences.mean())) - margin)
    changed = differences[np.abs(differences) > ROUNDING]
    exact: Method = "exact" if count >= MIN_SCENARIOS else "too little data"
    if not spread:
        return (2.0 ** (1 - count) if excess > ROUNDING else 1.0), exact
    t_p = float(2 * special.stdtr(count - 1, -excess * sqrt(count) / spread))
    if count >= MIN_SCENARIOS_FOR_T and len(changed) >= MIN_SCENARIOS:
        return t_p, "t"
    return max(_sign_flip_p(changed), t_p if margin else 0.0), exact


def _sign_flip_p(differences: NDArray[np.float64]) -> float:
    sums = np.array(list(product((-1, 1), repeat=len(differences)))) @ differences
    return float(np.mean(np.abs(sums) >= abs(differences.sum()) - ROUNDING))
