import pytest
from statsmodels.stats.proportion import proportion_confint

from followthrough.graders.intervals import clopper_pearson, clustered_interval, largest_unseen_share


@pytest.mark.parametrize("hits", [0, 1, 7, 20])
def test_the_interval_agrees_with_statsmodels(hits):
    assert clopper_pearson(hits / 20, 20) == pytest.approx(proportion_confint(hits, 20, method="beta"))


def test_the_largest_unseen_share_is_the_top_of_the_interval_for_no_hits():
    assert largest_unseen_share(12) == pytest.approx(proportion_confint(0, 12, method="beta")[1])


def test_clusters_never_count_for_more_than_their_observations():
    assert clustered_interval(0.5, 40, 40, variance=0.0) == clopper_pearson(0.5, 40)
    assert clustered_interval(0.5, 40, 4, variance=None) == clopper_pearson(0.5, 4)
