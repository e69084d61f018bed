import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa as reference

from followthrough.graders.judge.calibration.kappa import cohens_kappa


def rated(table):
    pairs = [(str(row), str(column)) for (row, column), count in np.ndenumerate(table) for _ in range(count)]
    return [label for label, _ in pairs], [verdict for _, verdict in pairs]


@pytest.mark.parametrize("table", [[[200, 50], [100, 150]], [[300, 20, 10], [40, 90, 20], [5, 15, 60]]])
def test_independent_cases_match_statsmodels(table):
    labels, verdicts = rated(table)
    ours, theirs = cohens_kappa(labels, verdicts, range(len(labels))), reference(np.array(table))
    assert ours.value == pytest.approx(theirs.kappa)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.015)


def test_copies_within_a_cluster_add_no_certainty():
    labels, verdicts = rated([[40, 10], [10, 40]])
    once = cohens_kappa(labels, verdicts, range(100))
    copied = cohens_kappa(labels * 10, verdicts * 10, [*range(100)] * 10)
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high), abs=0.005)


def test_full_agreement_still_has_an_interval():
    labels = ["a", "b"] * 10
    kappa = cohens_kappa(labels, labels, range(20))
    assert (kappa.value, kappa.high) == (1, 1)
    assert kappa.low == pytest.approx(2 * 0.025 ** (1 / 20) - 1)


def test_a_constant_judge_gets_zero_and_one_label_gets_nothing():
    assert cohens_kappa(["a"] * 9 + ["b"], ["a"] * 10, range(10)).value == 0
    assert cohens_kappa(["a"] * 10, ["a"] * 10, range(10)) is None


@pytest.mark.parametrize("accuracy", [0.5, 0.75, 0.95])
def test_the_interval_covers_the_truth_when_clusters_differ_in_difficulty(accuracy):
    draw, truth = np.random.default_rng(0), (accuracy - 1 / 6) / (5 / 6)
    labels, clusters = np.tile(range(6), 40), np.repeat(range(40), 6)
    covered = 0
    for _ in range(300):
        right = draw.random(240) < draw.beta(2 * accuracy, 2 * (1 - accuracy), 40)[clusters]
        verdicts = np.where(right, labels, (labels + draw.integers(1, 6, 240)) % 6)
        kappa = cohens_kappa(labels.tolist(), verdicts.tolist(), clusters.tolist())
        covered += kappa.low <= truth <= kappa.high
    assert 0.92 <= covered / 300 < 1
