import numpy as np
import pytest

from benchmarks.capacity import DEFAULT_LOADS, TRUTHS, as_table, play, simulate, verdict
from followthrough.reports.statistics.capacity import Capacity, LoadSession, fit_curve, paired_load_effect


def sessions(right_by_load, families=9, of=10):
    return [
        LoadSession(str(family), load, right, of) for family in range(families) for load, right in right_by_load.items()
    ]


def test_a_memory_of_known_size_is_found_between_distant_loads():
    # A straight line from 20 to 100 items would put 90% at 30.
    capacity = fit_curve(sessions({20: 10, 100: 6, 300: 2})).capacity
    assert capacity.bound is None
    assert capacity.low <= 60 / 0.9 <= capacity.high
    assert capacity.items == pytest.approx(60 / 0.9, rel=0.15)


@pytest.mark.parametrize(
    ("right_by_load", "expected"),
    [
        ({25: 10, 50: 10, 100: 10, 200: 10}, Capacity(200, "at least", 200, None)),
        ({25: 0, 100: 0}, Capacity(25, "under", 0, 25)),
        ({25: 7, 100: 7}, Capacity(25, "under", 0, 25)),
        ({100: 5}, Capacity(100, "under", 0, 100)),
    ],
)
def test_nothing_is_extrapolated_beyond_the_loads_played(right_by_load, expected):
    assert fit_curve(sessions(right_by_load)).capacity == expected


@pytest.mark.parametrize(("families", "low", "text"), [(1, 0, "probably at least 100"), (40, 100, "at least 100")])
def test_it_takes_many_perfect_sessions_to_prove_a_capacity_from_one_load(families, low, text):
    capacity = fit_curve(sessions({100: 10}, families)).capacity
    assert (capacity, capacity.text) == (Capacity(100, "at least", low, None), text)


def test_two_families_that_always_fail_keep_nine_under_the_target():
    played = [
        each._replace(right=0) if each.family in ("0", "1") else each for each in sessions({25: 10, 50: 10, 100: 10})
    ]
    assert fit_curve(played).capacity.bound == "under"


def test_the_order_of_sessions_changes_nothing():
    played = play(TRUTHS["logistic in log load"], 200, DEFAULT_LOADS, 9, np.random.default_rng(1))
    assert fit_curve(played) == fit_curve(played[::-1])


def three(*rights):
    return [LoadSession(str(family), 500, right, 15) for family, right in enumerate(rights)]


@pytest.mark.parametrize("rights", [(2, 2, 3), (5, 2, 0), (7, 0, 0)])
def test_7_of_45_against_45_of_45_is_a_firm_verdict(rights):
    assert verdict(three(*rights), three(15, 15, 15)) == "helps"
    assert verdict(three(15, 15, 15), three(*rights)) == "hurts"


@pytest.mark.parametrize(
    ("before", "after"), [((14, 14, 14), (15, 15, 15)), ((0,), (15,)), ((0, 0), (15, 15)), ((15,) * 9, (15,) * 9)]
)
def test_thin_evidence_is_no_verdict(before, after):
    effect = paired_load_effect(as_table(three(*before)), as_table(three(*after)))
    assert effect.direction(effect.p) == "can't tell"
    assert effect.low < 0 < effect.high


def test_the_interval_covers_and_a_halving_is_caught_whatever_the_curve():
    """The bounds allow for so few runs. `benchmarks/capacity.py` gives the figures."""
    usual = [truth for truth in TRUTHS.values() if truth.parts > 1]
    results = [simulate(truth, 6, seed=seed) for seed, truth in enumerate(usual)]
    mean = {figure: np.mean([each[figure] for each in results]) for figure in results[0]}
    assert mean["covers"] >= 0.88 and mean["equal arms differ"] <= 0.12 and mean["halving caught"] >= 0.9


def test_a_capacity_is_not_under_a_load_at_which_every_probe_was_right():
    capacity = fit_curve([LoadSession("a", 4, 4, 4), LoadSession("a", 10, 6, 10)]).capacity
    assert (capacity.text, capacity.low) == ("about 4", 0)
