"""Estimate an arm's capacity, and compare two arms on load. See docs/reference/statistics.md.

No one shape fits every agent's success against load, and between two loads the shape decides the answer. So the fit
weighs many curves by how well each explains the sessions (Bayes's rule on a grid), and the interval spans them.
Resampling the sessions would give no interval where every session is perfect, as is common below the capacity.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from followthrough.graders.intervals import largest_unseen_share
from followthrough.reports.statistics.estimates import ALPHA, ROUNDING, Effect, better_and_worse

TARGET = 0.9
"""Capacity is the load at which this share of probes is still right."""

Floats = NDArray[np.float64]

# Past its bend, a curve falls as load ** -slope. Where the bend's sharpness equals the slope, the curve is logistic in
# log load. A slope of 1 with a sharp bend is a memory of fixed size, and a steep slope is an agent that gives up.
_SLOPES_AND_BENDS = (
    (0.5, 0.5),
    (1, 1),
    (1.5, 1.5),
    (2, 2),
    (3, 3),
    (0.5, 30),
    (1, 4),
    (1, 30),
    (2, 30),
    (5, 30),
    (20, 30),
)
_FLOORS = (0.001, 0.25, 0.5)
"""What guessing gets right."""
_CEILINGS = (0.999, 0.96, 0.8)
"""What is right at the smallest load."""
_SHAPES = np.array([(*form, floor, ceiling) for form, floor, ceiling in product(_SLOPES_AND_BENDS, _FLOORS, _CEILINGS)])
_CORRELATIONS = np.array([(0.001, 0), (0.1, 0), (0.3, 0), (0.65, 0), (0.98, 0), (0.98, 1)])
"""Between two probes of one session: the most, and a power of the share lost that multiplies it.

The last is a model that drops a few items when it is just full, and whole lists when it is far past that.
"""
_FAMILY_SPREADS = np.array([0.05, 0.3, 0.7, 1.5])
"""The standard deviation of the families' log capacities."""
_STEP = 0.1
_MARGIN = 3.0
"""How far beyond the loads played, in log load, a family's curve may bend."""
_DRAWS = 1000


class LoadSession(NamedTuple):
    """One sample's result, with its epochs averaged."""

    family: str
    load: int
    right: float
    of: float


@dataclass(frozen=True)
class Capacity:
    """The load at which 90% of probes are still right, with its 95% interval, within the loads played."""

    items: int
    bound: Literal["at least", "under"] | None
    """Set if the capacity lies beyond the loads played. `items` is then the highest or the lowest of them."""
    low: int
    """0 if it may be under the lowest load."""
    high: int | None
    """None if it may be over the highest load."""

    @property
    def text(self) -> str:
        """The capacity as people read it, such as "about 60" or "at least 200"."""
        doubt = "probably " if self.bound and not self.is_firm_bound else ""
        return f"{doubt}{self.bound or 'about'} {self.items:,}"

    @property
    def is_firm_bound(self) -> bool:
        """Whether the whole interval lies beyond the loads played."""
        return self.bound is not None and self.items == (self.low if self.bound == "at least" else self.high)

    @property
    def interval_text(self) -> str:
        if self.low and self.high:
            return f"{self.low:,} to {self.high:,}"
        return f"{self.low:,} or more" if self.low else f"up to {self.high:,}" if self.high else "unknown"


@dataclass(frozen=True)
class LoadCurve:
    """An arm's fitted share of right probes, from its lowest load to its highest. Each family weighs the same."""

    loads: list[float]
    shares: list[float]
    capacity: Capacity

    def fall_if_halved(self, loads: Iterable[int]) -> float:
        """The least by which the share of right probes at these loads would fall, if the capacity were halved."""
        played = np.log(list(loads))
        now, halved = (np.interp(played + shift, np.log(self.loads), self.shares) for shift in (0, np.log(2)))
        return float((now - halved).mean())


def fit_curve(sessions: Iterable[LoadSession]) -> LoadCurve:
    """Fit success against load. The same sessions always give the same result."""
    sessions = sorted(sessions)
    lowest, highest = min(each.load for each in sessions), max(each.load for each in sessions)
    loads = np.geomspace(lowest, highest, 1 + int(np.ceil(np.log(highest / lowest) / _STEP)))
    curves = _plausible_curves(sessions, loads)
    crossings = np.sort(_crossings(loads, curves))
    low, middle, high = np.quantile(crossings, [ALPHA / 2, 0.5, 1 - ALPHA / 2], method="nearest")
    # With few probes the fit may fall beyond a load whose own probes say otherwise. It then claims no bound.
    is_under = middle < lowest and _share_at(lowest, sessions) < TARGET
    is_over = middle > highest and _share_at(highest, sessions) >= TARGET
    capacity = Capacity(
        items=round(min(max(middle, lowest), highest)),
        bound="under" if is_under else "at least" if is_over else None,
        low=int(min(low, highest)),
        high=None if high > highest else int(np.ceil(max(high, lowest))),
    )
    return LoadCurve(loads.tolist(), np.median(curves, axis=0).tolist(), capacity)


def _share_at(load: int, sessions: list[LoadSession]) -> float:
    played = [each for each in sessions if each.load == load]
    return sum(each.right for each in played) / sum(each.of for each in played)


def _success(shapes: Floats, past_bend: Floats) -> Floats:
    """The share of right probes, at a load whose logarithm lies this far past the curve's bend."""
    slope, bend, floor, ceiling = shapes
    kept = np.exp(-slope / bend * np.logaddexp(0, bend * past_bend))
    return np.asarray(floor + (ceiling - floor) * kept)


@lru_cache(maxsize=64)
def _log_likelihood(load: int, right: float, of: float, first_bend: float, bends: int) -> Floats:
    """How well each shape, correlation and bend explains one session, by the beta-binomial distribution."""
    past_bend = np.log(load) - (first_bend + _STEP * np.arange(bends))
    share = _success(_SHAPES.T[:, :, None, None], past_bend)
    most, power = _CORRELATIONS.T[:, :, None]
    weight = 1 / (most * (1 - share) ** power) - 1
    hits, misses = share * weight, (1 - share) * weight
    return np.asarray(special.betaln(hits + right, misses + of - right) - special.betaln(hits, misses))


def _plausible_curves(sessions: list[LoadSession], loads: Floats) -> Floats:
    """Draw curves in proportion to how well they explain the sessions. Returns a row of shares at `loads` for each.

    The families share a shape. Each has its own bend, from a normal distribution of unknown centre and spread.
    """
    bends = np.arange(np.log(loads[0]) - _MARGIN, np.log(loads[-1]) + _MARGIN, _STEP)
    families = sorted({each.family for each in sessions})
    fits = np.zeros((len(families), len(_SHAPES), len(_CORRELATIONS), len(bends)))
    for family, *result in sessions:
        fits[families.index(family)] += _log_likelihood(*result, bends[0], len(bends))
    best = fits.max(axis=-1, keepdims=True)
    fits = np.exp(fits - best)

    # A row for each spread and centre, with the chance of each bend.
    populations = special.softmax(-0.5 * ((bends - bends[:, None]) / _FAMILY_SPREADS[:, None, None]) ** 2, axis=-1)
    populations = populations.reshape(-1, len(bends))
    chances = special.softmax(sum(np.log(fit @ populations.T + 1e-300) for fit in fits) + best.sum(axis=0))

    random = np.random.default_rng(0)
    drawn = random.choice(chances.size, _DRAWS, p=chances.ravel())
    shape, correlation, population = np.unravel_index(drawn, chances.shape)
    cumulative = (fits[:, shape, correlation] * populations[population]).cumsum(axis=-1)
    bend = (cumulative < random.random((len(families), _DRAWS, 1)) * cumulative[..., -1:]).sum(axis=-1)
    # Each draw stands for its whole cell of the grid.
    places = bends[bend] + _STEP * random.uniform(-0.5, 0.5, _DRAWS)
    return np.asarray(_success(_SHAPES[shape].T[:, :, None], np.log(loads) - places[..., None]).mean(axis=0))


def _crossings(loads: Floats, curves: Floats) -> Floats:
    """The load at which each curve falls through the target: 0 if it starts under it, and infinity if it never does."""
    return np.array([np.interp(-TARGET, -curve, loads, left=0, right=np.inf) for curve in curves])


def paired_load_effect(baseline: pd.DataFrame, treatment: pd.DataFrame) -> Effect | None:
    """Compare the share of right probes over the samples scored in both arms; None if there are none.

    The tables are as in `estimates.py`, with the number of probes as `of`. Each sample is one draw, so it is the unit
    of a paired t test.
    """
    before, after = (
        # An unscored session that stands in for a worst or best case has no count of probes.
        side.dropna(subset="value")
        .fillna({"of": side["of"].max()})
        .groupby("variant")
        .agg(share=("value", "mean"), of=("of", "sum"))
        for side in (baseline, treatment)
    )
    before, after = before.align(after, "inner")
    if before.empty:
        return None
    differences, count = after["share"] - before["share"], len(before)
    mean, spread = float(differences.mean()), float(differences.std()) if count > 1 else 0.0
    # A few sessions may agree by luck, so their spread is taken to be at least that of independent probes.
    pooled = (before["share"] + after["share"]) / 2
    least_spread = sqrt((pooled * (1 - pooled) * (1 / before["of"] + 1 / after["of"])).mean())
    error = max(spread, least_spread) / sqrt(count)
    if count == 1:
        half, p = 2.0, 1.0
    elif error < ROUNDING:
        half, p = largest_unseen_share(count), 1.0
    else:
        half = float(special.stdtrit(count - 1, 1 - ALPHA / 2)) * error
        p = float(2 * special.stdtr(count - 1, -abs(mean) / error))
    better, worse = better_and_worse(differences.to_numpy())
    return Effect(
        difference=mean,
        low=max(-1.0, mean - half),
        high=min(1.0, mean + half),
        p=p,
        method="t" if count > 1 else "too little data",
        pairs=count,
        scenarios=count,
        baseline_mean=float(before["share"].mean()),
        treatment_mean=float(after["share"].mean()),
        spread=spread,
        better=better,
        worse=worse,
    )
