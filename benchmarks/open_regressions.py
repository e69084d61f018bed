"""How long the dashboard keeps a live regression open, in seeded histories of one arm.

Sessions pass as in `simulation.py`, around 75%. A night's shift moves every session's log odds.
See docs/reference/dashboard.md for the rules.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.simulation import SCENARIO_SPREAD, VARIANT_SPREAD, fires
from followthrough.reports.dashboard.score_state import (
    BASELINE_NIGHTS,
    FallNights,
    ScoreState,
    follow_live,
    slow_decline,
)
from followthrough.reports.gate.policy import DEFAULT_TOLERANCE

USUAL_EASE = 1.7
WEEK = [0.0] * 7
FALL = [-3.5]


def open_nights(shifts: Sequence[float], scenarios: int, variants: int, seed: int) -> list[bool]:
    """For each night, whether a regression is open after it."""
    rng, shape = np.random.default_rng(seed), (scenarios, variants)
    ease = rng.normal(USUAL_EASE, SCENARIO_SPREAD, (scenarios, 1)) + rng.normal(0, VARIANT_SPREAD, shape)
    ids = np.arange(scenarios * variants)
    sessions = pd.DataFrame({"scenario": ids // variants, "sample": ids, "variant": ids, "epoch": 1})
    nights = [sessions.assign(value=(rng.random(shape) < expit(ease + shift)).ravel() * 1.0) for shift in shifts]
    state, window, is_open = ScoreState(), list[int](), []
    for night, tonight in enumerate(nights):
        if window and fires(pd.concat(nights[each] for each in window), tonight):
            fall: FallNights | None = FallNights(window, [night])
        else:
            fall = slow_decline(state, night, nights.__getitem__, DEFAULT_TOLERANCE, checks=1)
        state = follow_live(state, night, fall, nights.__getitem__, DEFAULT_TOLERANCE)
        window = [night] if fall else (state.recovery or [*window, night])[-BASELINE_NIGHTS:]
        is_open.append(state.regression is not None)
    return is_open


def figures(scenarios: int, variants: int, histories: int) -> Iterator[str]:
    def played(shifts: Sequence[float]) -> np.ndarray:
        return np.array([open_nights(shifts, scenarios, variants, seed) for seed in range(histories)])

    def after_a_fall(shifts: Sequence[float]) -> np.ndarray:
        nights = played([*WEEK, *shifts])[:, len(WEEK) :]
        return np.array(nights[nights[:, 0]])

    steady = played([0.0] * 60)
    lengths = [len(list(run)) for history in steady for is_open, run in groupby(history) if is_open]
    middle, most = np.percentile(lengths or [0], [50, 90])
    yield (
        f"no change: open on {steady.mean():.1%} of nights; {len(lengths)} false alarms, open for {middle:.0f} nights "
        f"(median) and {most:.0f} (90th percentile); {steady[:, -1].sum()} were cut off by the history's end"
    )
    for name, shifts in (
        ("a large fall, half undone", FALL + [FALL[0] / 2] * 14),
        ("a large fall, wholly undone", FALL + [0.0] * 14),
        ("a small fall that lasts", [-0.8] * 15),
    ):
        nights = after_a_fall(shifts)
        shares = ", ".join(f"{nights[:, later].mean():.0%} after {later}" for later in (1, 3, 7, 14))
        yield f"{name} (marked at once in {len(nights)}): open in {shares} nights"
    yield f"a slow decline over 30 nights: open at the end in {played(np.linspace(0, -1.5, 30))[:, -1].mean():.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--histories", type=int, default=100)
    histories = parser.parse_args().histories
    for scenarios, variants in ((16, 1), (16, 4)):
        print(f"{scenarios * variants} sessions a night, {histories} histories")
        for line in figures(scenarios, variants, histories):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
