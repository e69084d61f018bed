import random

import pytest
from scipy.stats import binomtest

from followthrough.reports.audit.rates import FlagRate, interval, rate_tables


def test_sessions_of_one_boundary_give_the_exact_binomial_interval():
    exact = binomtest(30, 1000).proportion_ci()
    assert interval([(1, 1)] * 30 + [(0, 1)] * 970) == pytest.approx((exact.low, exact.high), abs=2e-4)


def test_one_long_session_shows_next_to_nothing():
    assert interval([(0, 500)])[1] > 0.95


def test_the_interval_covers_the_rate_when_flags_cluster():
    draw, covered = random.Random(0), 0
    for _ in range(300):
        sessions = [(draw.betavariate(0.5, 4.5), draw.randint(1, 20)) for _ in range(30)]
        low, high = interval([(sum(draw.random() < rate for _ in range(size)), size) for rate, size in sessions])
        covered += low <= 0.1 <= high
    assert covered >= 0.9 * 300


@pytest.mark.parametrize(("sessions", "flagged", "expected"), [(20, 3, True), (19, 3, False), (20, 0, False)])
def test_a_table_compares_only_two_large_groups_with_some_fault(sessions, flagged, expected):
    sizes = {"pi": sessions, "codex": 50}
    rates = [FlagRate("rules", "host", host, "compaction", flagged, 60, size, 0, 1) for host, size in sizes.items()]
    assert [table.can_compare for table in rate_tables(rates)] == [expected]
