"""What the dashboard concludes from a series of runs. Charts and reports are left out here, for speed."""

import pytest

from followthrough.reports.dashboard import build
from followthrough.reports.dashboard.flaky import flaky_scenarios
from followthrough.reports.dashboard.history import lines_of
from followthrough.reports.dashboard.trend import comparable_stretches
from followthrough.reports.gate.policy import GatePolicy
from tests.reports.made_logs import Session, numbered, unscored, write_log

pytestmark = pytest.mark.slow

OUTAGE = unscored("outage")


@pytest.fixture
def history(tmp_path, monkeypatch):
    """Each argument is a night: its outcomes, or a dict of them and other facts, or a tuple of those."""
    monkeypatch.setattr(build, "write_report", lambda *_, **__: None)
    monkeypatch.setattr(build, "write_page", lambda *_: None)

    def built(*nights, **shared):
        for day, night in enumerate(nights, 1):
            for arm in night if isinstance(night, tuple) else [night]:
                facts = {"day": day, "run": f"night-{day}"} | shared | (arm if isinstance(arm, dict) else {"all": arm})
                write_log(tmp_path / "logs", numbered(facts.pop("all", [1])), **facts)
        return build.write_dashboard([tmp_path / "logs"], tmp_path / "site", GatePolicy())

    return built


def marks(dashboard):
    letters = {"regression": "R", "too little data": "?", "no regression": "."}
    return "".join(letters[night.status] for night in dashboard.nights)


def stretches(dashboard):
    (points,) = lines_of(dashboard.nights).values()
    return [[point.night for point in stretch] for stretch in comparable_stretches(dashboard, points, "followthrough")]


def test_a_regression_is_marked_once_and_again_if_it_returns(history):
    assert marks(history([1, 1], [1, 0], [1, 0], [1, 1], [1, 0])) == ".R..R"


def test_an_outage_is_a_gap_that_hides_no_regression(history):
    dashboard = history([1, 1], [OUTAGE, None], [1, 0])
    assert (marks(dashboard), stretches(dashboard)) == (".?R", [[0], [2]])


@pytest.mark.parametrize(("second", "mark"), [([1] * 5 + [OUTAGE], "?"), ([1] * 5 + [None], "?"), ([1] * 5, ".")])
def test_a_scenario_that_sat_a_night_out_is_held_to_its_last_result(history, second, mark):
    assert marks(history([1] * 6, second, [1] * 5 + [0])) == f".{mark}R"


def test_an_edited_scenario_breaks_the_line_and_the_others_are_still_checked(history):
    edited = Session("stalled", about={"digest": "edited"})
    again = Session("stalled", about={"digest": "again"})
    dashboard = history([1, 1], [1, edited], [1, edited], [0, again])
    assert (marks(dashboard), stretches(dashboard)) == ("...R", [[0], [1, 2], [3]])
    assert dashboard.nights[1].points[0].breaks == ["sessions changed in 1 scenario"]


def test_a_new_grader_breaks_the_line_and_is_no_regression(history):
    dashboard = history([1, 1], *({"all": [0, last], "grader_version": 2} for last in (1, 0)))
    assert (marks(dashboard), stretches(dashboard)) == (".?R", [[0], [1, 2]])


def test_a_line_follows_its_host_through_versions(history):
    dashboard = history({"host": "codex@1"}, {"host": "codex@2"}, {"host": "codex@3", "all": [0]})
    assert (marks(dashboard), stretches(dashboard)) == ("..R", [[0, 1, 2]])
    assert dashboard.nights[2].points[0].changes == ["host codex@2 → codex@3"]


def test_two_versions_run_side_by_side_keep_their_own_lines(history):
    both = ({"host": "codex@1"}, {"host": "codex@2", "all": [0]})
    dashboard = history(both, both)
    assert (marks(dashboard), len(lines_of(dashboard.nights))) == ("..", 2)


def test_a_vanished_arm_is_flagged_and_checked_when_it_returns(history):
    dashboard = history(({}, {"nudge": "line"}), {}, ({}, {"nudge": "line", "all": [0]}))
    assert marks(dashboard) == ".?R"
    assert dashboard.nights[1].missing == ["reference/forgetful · builtin · line · short"]


def test_a_lost_shard_is_too_little_data(history):
    def planned_two(log):
        log.eval.dataset.samples, log.eval.config.sample_id = 2, log.eval.dataset.sample_ids

    assert marks(history([1, 1], [1], [1, 1], edit=planned_two)) == ".?."


def test_an_unfinished_night_is_not_passed_over(history):
    dashboard = history({}, {"status": "started"})
    assert (marks(dashboard), dashboard.status) == (".?", "too little data")


def test_the_latest_night_takes_in_a_second_run_of_other_arms(history):
    dashboard = history([1], ({"all": [0]}, {"run": "second", "nudge": "line"}))
    assert (marks(dashboard), dashboard.status) == (".R.", "regression")


def test_logs_made_by_hand_are_one_run_until_an_arm_comes_again(history):
    dashboard = history(({}, {"nudge": "line"}, {}, {"nudge": "line", "all": [0]}), run=None)
    assert (marks(dashboard), [len(night.points) for night in dashboard.nights]) == (".R", [2, 2])


def test_live_noise_is_not_marked_and_a_lasting_drop_is_marked_once(history):
    def passing(share, shift):
        return [int((at + shift) % 8 < 8 * share) for at in range(16)]

    nights = [passing(7 / 8, shift) for shift in range(3)] + [passing(1 / 8, shift) for shift in range(2)]
    assert marks(history(*nights, model="openai/model")) == "...R."


def test_a_live_gain_that_is_lost_again_is_marked(history):
    assert marks(history(*[[0] * 8] * 3, [1] * 8, [0] * 8, model="openai/model")) == "....R"


def test_flaky_means_back_and_forth_not_broken_then_mended(history):
    scenarios = [[1, 0, 1, 0, 1], [1, 1, 0, 1, 1], [1, 0, 0, 1, 1], [1, 1, 0, 0, 0], [1, OUTAGE, 1, 1, 1]]
    dashboard = history(*map(list, zip(*scenarios, strict=True)))
    flaky = flaky_scenarios(lines_of(dashboard.nights).values())
    assert [(entry.scenario, entry.flips) for entry in flaky] == [("s00", 4), ("s01", 2)]


def test_a_control_has_no_line_and_is_never_missed(history):
    control = {"disruptions": "off", "control": True}
    dashboard = history(([1], control), ([1], control | {"all": [0]}), [1])
    assert (marks(dashboard), len(lines_of(dashboard.nights))) == ("...", 1)


def test_a_night_that_no_disruption_reached_is_no_gap_and_hides_no_regression(history):
    dashboard = history([1, 1], [unscored("not_disrupted")] * 2, [1, "stopped_early"])
    assert marks(dashboard) == "..R"
    assert not any(point.breaks for night in dashboard.nights for point in night.points)


def test_a_run_id_that_is_used_again_is_another_night(history):
    dashboard = history([1], [0], [1], run="nightly")
    assert (marks(dashboard), len({night.folder for night in dashboard.nights})) == (".R.", 3)


def test_a_run_id_that_is_used_again_on_one_day_has_a_report_of_its_own(history):
    def an_hour_later(log):
        log.eval.metadata["followthrough_run"]["started"] = "2026-03-01T03:00:00+00:00"

    dashboard = history(({}, {"all": [0], "edit": an_hour_later}), run="nightly")
    assert (marks(dashboard), len({night.folder for night in dashboard.nights})) == (".R", 2)


@pytest.mark.parametrize("change", [{"model_args": {"body": {"effort": "low"}}}, {"nudge_digest": "edited"}])
def test_a_change_of_model_or_nudge_and_back_is_no_flake(history, change):
    dashboard = history({}, change | {"all": [0]}, {})
    assert (marks(dashboard), flaky_scenarios(lines_of(dashboard.nights).values())) == (".R.", [])


def test_an_offline_drop_links_to_the_night_that_last_scored_the_session(history):
    (point,) = history([1] * 6, [OUTAGE, *[1] * 5], [0, 0, *[1] * 4]).nights[-1].points
    nights = {name: (each.before.night, each.after.night) for name, each in point.examples["followthrough"].items()}
    assert nights == {"s00.v0": (0, 2), "s01.v0": (1, 2)}
