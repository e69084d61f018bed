"""The gate's test of live runs: did this fixed set of sessions get worse? See docs/reference/statistics.md.

Tables of sessions are as in `statistics.estimates`. Unscored sessions are left out.
"""

from collections import defaultdict
from functools import lru_cache
from math import comb, gcd, isnan, prod

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_STEPS = 100
"""Scores are rounded to whole points, so that every shuffle can be counted."""


def drop_p(baseline: pd.DataFrame, current: pd.DataFrame) -> float:
    """Give the chance of a total as low as the current run's, were each variant's sessions shuffled between the runs.

    Raising a current score raises that total by as much as any shuffled one, so it never lowers the chance.
    """
    mixed = [(before, after) for before, after in _variants(baseline, current) if len({*before, *after}) > 1]
    unit = gcd(*(score for before, after in mixed for score in before + after))
    chances, total = np.ones(1), 0
    for before, after in mixed:
        chances = np.convolve(chances, _totals(tuple(sorted(score // unit for score in before + after)), len(after)))
        total += sum(after) // unit
    return min(1.0, float(chances[: total + 1].sum()))


def smallest_p(baseline: pd.DataFrame, current: pd.DataFrame) -> float:
    """Give what `drop_p` would be, had every session passed in the baseline and failed since."""
    return prod(1 / comb(len(before) + len(after), len(after)) for before, after in _variants(baseline, current))


def _variants(baseline: pd.DataFrame, current: pd.DataFrame) -> list[tuple[list[int], list[int]]]:
    scores: dict[tuple[object, object], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((baseline, current)):
        columns = (rows[name].tolist() for name in ("scenario", "variant", "value"))
        for scenario, variant, value in zip(*columns, strict=True):
            if not isnan(value):
                scores[scenario, variant][side].append(round(value * _STEPS))
    return [(before, after) for before, after in scores.values() if before and after]


@lru_cache(maxsize=1024)
def _totals(scores: tuple[int, ...], drawn: int) -> NDArray[np.float64]:
    """The chance of each total, when this many of the ascending scores are drawn."""
    size = sum(scores[-drawn:]) + 1
    chances = np.zeros((drawn + 1, size))
    chances[0, 0] = 1
    for seen, score in enumerate(scores):
        still_wanted = drawn - np.arange(drawn + 1)
        taken = chances * (still_wanted / (len(scores) - seen))[:, None]
        chances -= taken
        chances[1:, score:] += taken[:-1, : size - score]
    return np.array(chances[drawn])
