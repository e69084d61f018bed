from collections import defaultdict
from itertools import combinations
from math import nan
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint

from followthrough.reports.statistics.estimates import (
    holm,
    more_scenarios,
    paired_effect,
    pass_hat_k,
    rate,
    unscored_extremes,
)


def table(rows):
    return pd.DataFrame(rows, columns=["scenario", "variant", "value"])


def arm(*scenarios):
    """Each argument is a scenario: one value, or a list with a value for each variant."""
    return table([(s, v, float(x)) for s, xs in enumerate(scenarios) for v, x in enumerate(np.atleast_1d(xs))])


def ragged_rows(rng, chance):
    return [
        (f"s{scenario}", variant, nan if rng.random() < 0.1 else float(rng.random() < chance))
        for scenario in range(25)
        for variant in range(rng.integers(1, 6))
        for _ in range(rng.integers(1, 4))
    ]


def epoch_means(rows):
    epochs = defaultdict(list)
    for scenario, variant, value in rows:
        if not np.isnan(value):
            epochs[scenario, variant].append(value)
    return {key: fmean(values) for key, values in epochs.items()}


@pytest.mark.parametrize("seed", range(3))
def test_ragged_data_matches_a_t_test_on_scenario_means(seed):
    rng = np.random.default_rng(seed)
    rows = ragged_rows(rng, 0.4), ragged_rows(rng, 0.55)
    before, after = map(epoch_means, rows)
    clusters = defaultdict(list)
    for key in before.keys() & after.keys():
        clusters[key[0]].append(after[key] - before[key])
    means = [fmean(differences) for differences in clusters.values()]
    expected = stats.ttest_1samp(means, 0)

    effect = paired_effect(table(rows[0]), table(rows[1]).sample(frac=1, random_state=0))

    assert (effect.difference, effect.p) == pytest.approx((fmean(means), expected.pvalue))
    assert (effect.low, effect.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert (effect.pairs, effect.scenarios) == (len(before.keys() & after.keys()), len(clusters))
    assert effect.treatment_mean - effect.baseline_mean == pytest.approx(effect.difference)


def test_balanced_data_matches_cluster_robust_regression():
    before, after = np.random.default_rng(0).integers(0, 2, (2, 30, 5))
    fit = OLS((after - before).ravel(), np.ones(150)).fit(
        cov_type="cluster", cov_kwds={"groups": np.repeat(range(30), 5)}, use_t=True
    )
    effect = paired_effect(arm(*before), arm(*after))
    assert (effect.low, effect.high, effect.p) == pytest.approx((*fit.conf_int()[0], fit.pvalues[0]))


def test_repeating_sessions_adds_no_evidence():
    before, after = (arm(*values) for values in np.random.default_rng(1).integers(0, 2, (2, 20, 3)))
    assert paired_effect(pd.concat([before] * 50), pd.concat([after] * 50)) == paired_effect(before, after)


def test_few_scenarios_get_the_exact_permutation_test():
    after = [0.9, 0.6, 0.8, 0.4, 1.0, 0.7, 0.75, 0.5]
    expected = stats.permutation_test((np.array(after) - 0.5,), np.mean, permutation_type="samples")
    effect = paired_effect(arm(*[0.5] * 8), arm(*after))
    assert (effect.method, effect.p) == ("exact", pytest.approx(expected.pvalue))


def test_four_changes_among_many_ties_are_not_significant():
    after = [1] * 4 + [0] * 56
    assert stats.ttest_1samp(after, 0).pvalue < 0.05
    effect = paired_effect(arm(*[0] * 60), arm(*after))
    assert (effect.p, effect.direction(effect.p)) == (stats.binomtest(4, 4).pvalue, "can't tell")


@pytest.mark.parametrize(
    ("count", "method", "direction"),
    [(1, "too little data", "can't tell"), (5, "too little data", "can't tell"), (6, "exact", "helps")],
)
def test_a_clean_sweep_needs_six_scenarios_however_many_variants(count, method, direction):
    effect = paired_effect(arm(*[[0] * 40] * count), arm(*[[1] * 40] * count))
    exact = stats.binomtest(count, count)
    assert (effect.method, effect.direction(effect.p), effect.p) == (method, direction, exact.pvalue)
    assert (effect.low, effect.high) == pytest.approx((2 * exact.proportion_ci().low - 1, 1))


def test_identical_arms_do_not_claim_certainty():
    effect = paired_effect(arm(*[1] * 20), arm(*[1] * 20))
    bound = stats.binomtest(0, 20).proportion_ci().high
    assert (effect.difference, effect.p, effect.low, effect.high) == pytest.approx((0, 1, -bound, bound))
    enough = 20 + more_scenarios(effect)
    widths = [paired_effect(arm(*[1] * count), arm(*[1] * count)).high for count in (enough - 1, enough)]
    assert widths[0] > 0.05 > widths[1]


def test_rounding_noise_is_not_variance():
    before = np.linspace(0, 0.9, 12)
    assert paired_effect(arm(*before), arm(*(before + 0.1))).method == "exact"


def test_a_margin_tests_for_a_drop_beyond_it():
    after = np.random.default_rng(2).uniform(0.6, 1, 30)
    effect = paired_effect(arm(*[1] * 30), arm(*after), margin=0.17)
    assert effect.p == pytest.approx(stats.ttest_1samp(after - 1, -0.17).pvalue)
    assert paired_effect(arm(*[1] * 30), arm(*after), margin=0.5).p == 1


def test_nothing_to_estimate_gives_none():
    assert paired_effect(arm(1, nan), arm(nan, 1)) is None
    assert paired_effect(arm(), arm(1)) is None
    assert rate(arm(nan)) is None


def test_unscored_sessions_bound_the_effect():
    before, after = arm(0, 0, nan, 1), arm(1, nan, 1, 1)
    worst, best = unscored_extremes(before, after)
    assert (worst.difference, best.difference) == (0.25, 0.75)
    assert unscored_extremes(arm(0), arm(1)) is None


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
@settings(derandomize=True, max_examples=5, deadline=None)
def test_holm_matches_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_holm_never_ranks_a_larger_p_lower():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("comparisons", [1, 4])
def test_more_scenarios_matches_a_power_analysis(comparisons):
    effect = paired_effect(arm(*[0.5] * 12), arm(*[1, 0.25, 0.5] * 4))
    needed = TTestPower().solve_power(effect.difference / effect.spread, alpha=0.05 / comparisons, power=0.8)
    assert 12 + more_scenarios(effect, comparisons) == pytest.approx(needed, abs=1.1)


@pytest.mark.parametrize("passes", [0, 7, 20])
def test_a_rate_over_single_sessions_is_wilsons_at_the_t_quantile(passes):
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, 19))
    size = 19 if 0 < passes < 20 else 20
    estimate = rate(arm(*[1] * passes, *[0] * (20 - passes)))
    expected = proportion_confint(passes / 20 * size, size, alpha, "wilson")
    assert (estimate.low, estimate.high) == pytest.approx(expected)


def test_variants_that_always_agree_do_not_narrow_a_rate():
    once, copied = rate(arm(*[1, 0, 1] * 5)), rate(arm(*[[1] * 9, [0] * 9, [1] * 9] * 5))
    assert (copied.low, copied.high, copied.sessions) == pytest.approx((once.low, once.high, 135))


def test_pass_hat_k_is_the_share_of_epoch_subsets_that_all_pass():
    epochs = {"a": [1, 1, 0, 1], "b": [1, 0, 1], "too few": [1, nan]}
    sessions = table([(name, 0, value) for name, values in epochs.items() for value in values])
    expected = fmean(fmean(all(subset) for subset in combinations(epochs[name], 2)) for name in "ab")
    assert pass_hat_k(sessions, 2).mean == pytest.approx(expected)
    assert pass_hat_k(sessions, 5) is None


@given(st.lists(st.tuples(*[st.sampled_from([0, 0.25, 0.5, 1])] * 2), min_size=1, max_size=14))
@settings(derandomize=True, max_examples=40, deadline=None)
def test_swapping_the_arms_mirrors_the_effect(pairs):
    before, after = (arm(*values) for values in zip(*pairs, strict=True))
    effect, mirrored = paired_effect(before, after), paired_effect(after, before)
    assert -1 <= effect.low <= effect.difference <= effect.high <= 1
    assert effect.low < effect.high
    assert (mirrored.low, mirrored.high, mirrored.p) == pytest.approx((-effect.high, -effect.low, effect.p))
