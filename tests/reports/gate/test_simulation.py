import pytest

from benchmarks.simulation import DROP, NO_CHANGE, arm_coverage, simulate
from followthrough.reports.gate.decision import decide_on_logs
from followthrough.reports.gate.policy import Policy, significant_drops
from followthrough.reports.statistics.estimates import paired_effect
from tests.reports.made_logs import write_log

pytestmark = pytest.mark.slow


def test_with_no_change_intervals_cover_and_false_alarms_are_rare():
    covered, fired = simulate(NO_CHANGE, 2000, tolerance=0)
    assert 0.93 <= covered <= 0.97
    assert fired <= 0.065


def test_a_nine_point_drop_is_covered_and_caught():
    covered, fired = simulate(DROP, 2000, tolerance=0)
    assert DROP.true_difference == pytest.approx(-0.09, abs=0.005)
    assert 0.93 <= covered <= 0.97
    assert fired >= 0.85


def test_an_arms_own_interval_covers():
    assert 0.93 <= arm_coverage(DROP, 2000) <= 0.97


@pytest.mark.parametrize(("case", "status"), [(NO_CHANGE, "no regression"), (DROP, "regression")])
def test_the_gate_decides_on_logs_as_the_simulation_does_on_tables(tmp_path, case, status):
    before, after = next(case.draws(1))
    for name, sessions in (("before", before), ("after", after)):
        outcomes = {f"s{scenario}.v{variant}": int(value) for scenario, variant, value in sessions.itertuples(False)}
        write_log(tmp_path / name, outcomes, model="openai/model")
    simulated = paired_effect(before, after)

    (check,) = decide_on_logs([tmp_path / "after"], [tmp_path / "before"], Policy(tolerance=0)).checks

    assert (check.effect.low, check.effect.high) == pytest.approx((simulated.low, simulated.high))
    assert (check.status, [check.regressed]) == (status, significant_drops([simulated]))
