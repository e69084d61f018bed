import pytest

from benchmarks.simulation import DROP, NO_CHANGE, fires, simulate
from followthrough.reports.gate.decision import decide_on_logs
from followthrough.reports.gate.permutation import drop_p
from followthrough.reports.gate.policy import GatePolicy
from tests.reports.made_logs import write_log

pytestmark = pytest.mark.slow


def test_with_no_change_intervals_cover_and_false_alarms_are_rare():
    shares = simulate(NO_CHANGE, 2000)
    assert 0.93 <= shares.difference_covered <= 0.97
    assert shares.gate_fired <= 0.05


def test_a_nine_point_drop_is_covered_and_caught_at_the_default_tolerance():
    shares = simulate(DROP, 2000)
    assert DROP.true_difference == pytest.approx(-0.09, abs=0.005)
    assert 0.93 <= shares.difference_covered <= 0.97
    assert 0.93 <= shares.arm_covered <= 0.97
    assert shares.gate_fired >= 0.9


@pytest.mark.parametrize(("case", "status"), [(NO_CHANGE, "no regression"), (DROP, "regression")])
def test_the_gate_decides_on_logs_as_the_simulation_does_on_tables(tmp_path, case, status):
    before, after = next(case.draws(1))
    for name, sessions in (("before", before), ("after", after)):
        outcomes = {f"s{scenario}.v{variant}": int(value) for scenario, variant, value in sessions.itertuples(False)}
        write_log(tmp_path / name, outcomes, model="openai/model")

    (check,) = decide_on_logs([tmp_path / "after"], [tmp_path / "before"], GatePolicy()).checks

    assert check.p == pytest.approx(drop_p(before, after))
    assert (check.status, check.regressed) == (status, fires(before, after))
