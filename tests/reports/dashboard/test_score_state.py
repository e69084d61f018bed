"""Properties of the state machine that keeps a regression open, on seeded histories."""

import random

import numpy as np
import pandas as pd
import pytest

from benchmarks.open_regressions import FALL, WEEK, open_nights
from followthrough.reports.dashboard.score_state import FallNights, ScoreState, accept, follow_exactly, follow_live


def night_of(values):
    names = [f"s{at}" for at in range(len(values))]
    return pd.DataFrame({"scenario": names, "sample": names, "variant": names, "epoch": 1}).assign(
        value=np.array(values, dtype=float)
    )


@pytest.mark.parametrize("seed", range(12))
def test_offline_a_session_is_open_exactly_while_it_is_below_its_best_since_the_last_acceptance(seed):
    draw, nights, state = random.Random(seed), [], ScoreState()
    latest, best = {}, {}
    for night in range(20):
        values = [draw.choice([1, 1, 1, 1, 0.5, 0, None]) for _ in range(3)]
        nights.append(night_of(values))
        scored = {f"s{at}": value for at, value in enumerate(values) if value is not None}
        fell = any(value < latest.get(name, 0) for name, value in scored.items())
        fall = FallNights(list(range(night)), [night]) if fell else None
        state = follow_exactly(state, night, fall, nights.__getitem__)
        latest |= scored
        best = {name: max(value, best.get(name, 0)) for name, value in latest.items()}
        if draw.random() < 0.15:
            state, best = accept(state), dict(latest)
        expected = {name: {1: best[name]} for name in latest if latest[name] < best[name]}
        assert (state.regression.worse if state.regression else {}) == expected
        assert bool(state.regression) == bool(expected)


@pytest.mark.parametrize("seed", range(6))
def test_live_it_stays_open_through_any_low_nights_and_closes_within_a_week_at_the_old_level(seed):
    draw = random.Random(seed)
    low = [draw.randint(0, 9) for _ in range(draw.randint(1, 10))]
    passes = [12] * draw.randint(1, 4) + low + [12] * 7
    first_fall, back = passes.index(low[0]), len(passes) - 7
    nights = [night_of(draw.sample([1] * count + [0] * (12 - count), 12)) for count in passes]
    state = ScoreState()
    for night in range(len(nights)):
        falls = night == first_fall or (first_fall < night < back and draw.random() < 0.2)
        fall = FallNights(list(range(night)), [night]) if falls else None
        state = follow_live(state, night, fall, nights.__getitem__, 0.02)
        if first_fall <= night < back:
            assert (state.regression.opened, state.regression.old_level) == (first_fall, 1)
            assert accept(state).regression is None
    assert state.regression is None
    assert not set(state.steady_nights) & set(range(first_fall, back))


@pytest.mark.slow
def test_with_noise_a_half_recovery_stays_open_and_a_whole_one_closes():
    half, whole = (
        np.array([open_nights([*WEEK, *FALL, *[later] * 7], 16, 4, seed) for seed in range(20)])[:, len(WEEK) :]
        for later in (FALL[0] / 2, 0)
    )
    assert half.all()
    assert whole[:, 0].all() and whole[:, -1].mean() <= 0.2
