"""The dashboard's one state, and its row of nights."""

from dataclasses import replace

import pytest

from followthrough.reports.dashboard import build
from followthrough.reports.dashboard.accepted import add_acceptances
from followthrough.reports.dashboard.night_row import MARKS, night_marks
from followthrough.reports.dashboard.state import outline, state_of
from followthrough.reports.gate.policy import GatePolicy
from tests.reports.dashboard.histories import at, write_run_at
from tests.reports.made_logs import unscored

pytestmark = pytest.mark.slow

OUTAGE = unscored("outage")
LIVE = {"model": "openai/model"}


class History:
    def __init__(self, root):
        self.logs, self.site = root / "logs", root / "site"

    def run(self, day, hours=0, model="reference/forgetful", **arms):
        write_run_at(self.logs, at(day, hours), arms, model=model)
        return self

    def nightly(self, *nights, **facts):
        for day, outcomes in enumerate(nights):
            self.run(day, none=outcomes, **facts)
        return self

    def seen(self, days_later=0.3):
        """The state's name and the row of nights, this long after the last run."""
        built = build.write_dashboard([self.logs], self.site, GatePolicy())
        self.dashboard = replace(built, built=built.runs[-1].time + (at(days_later) - at(0)))
        self.state = state_of(self.dashboard)
        assert next(outline(self.dashboard))[1].lower() == f"{self.state.name}: {self.state.reason}".lower()
        return self.state.name, "".join(MARKS[mark.kind][0] for mark in night_marks(self.dashboard))

    def accept(self):
        add_acceptances([self.logs], [each for _, each in self.dashboard.acceptable])
        return self

    @property
    def regressions(self):
        return [(each.night.day, each.status, len(each.by_line)) for each in self.dashboard.regressions]


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "write_report", lambda *_, **__: None)
    monkeypatch.setattr(build, "write_page", lambda *_: None)
    monkeypatch.setattr(build, "write_library", lambda *_: None)
    return History(tmp_path)


def test_fine_gives_the_score_and_turns_stale_without_a_run(history):
    assert history.nightly(*[[1, 1, 1, 0]] * 3).seen() == ("fine", "✓✓✓")
    assert history.state.reason == (
        "No regression is open. On 4 March 2026, the conduct score was 75% with a scripted model. "
        "That is no worse than before."
    )
    assert history.seen(44)[0] == "stale"
    assert (
        history.state.reason
        == "There has been no run since 4 March 2026, when the conduct score was 75% with a scripted model."
    )
    assert history.dashboard.status == "no regression"


def test_a_real_model_comes_first_and_an_accepted_fall_is_not_called_no_worse(history):
    history.run(0, none=[1] * 12).run(0, 1, none=[1] * 12, **LIVE)
    history.run(1, none=[0] * 12).run(1, 1, none=[1] * 3 + [0] * 9, **LIVE).seen()
    assert history.state.reason.startswith("On 3 March 2026, with a real model, the conduct score of")
    history.accept().seen()
    assert history.state.reason.endswith("25% with a real model; the conduct score was 0% with a scripted model.")


def test_a_weekly_job_is_neither_late_nor_missed_between_its_runs(history):
    for day in (0, 7, 14):
        history.run(day, none=[1])
    assert (history.seen(7.5), history.seen(9)[0]) == (("fine", "✓✓✓"), "stale")


def test_a_regression_is_one_for_all_its_arms_and_open_until_the_last_session_is_back(history):
    for day, (one, other) in enumerate([([1, 1], [1, 1]), ([0, 0], [0, 1]), ([1, 0], [1, 1])]):
        history.run(day, none=one, line=other)
    assert (history.seen(), history.regressions) == (("regression open", "✓▼!"), [(3, "open", 2)])
    assert history.state.reason.endswith("“no nudge” fell from 100% to 0%, and it is now 50%.")
    (regression,) = history.dashboard.regressions
    assert regression.is_partly_fixed
    assert [each.drop.name for each in regression.sessions if not each.is_back] == ["s01.v0"]
    assert (history.seen(44)[0], "stale too" in history.state.warnings[0]) == ("regression open", True)
    assert history.run(3, none=[1, 1], line=[1, 1]).seen() == ("fine", "✓▼!✓")
    assert history.regressions == [(3, "fixed", 2)]


def test_a_second_fault_is_its_own_regression_and_outlives_the_first(history):
    assert history.nightly([1, 1], [0, 1], [0, 0], [1, 0]).seen() == ("regression open", "✓▼▼!")
    assert history.regressions == [(4, "open", 1), (3, "fixed", 1)]
    assert history.accept().seen() == ("fine", "✓▼▼=")
    assert history.regressions == [(4, "accepted", 1), (3, "fixed", 1)]


def test_an_arm_that_meets_the_same_change_on_a_later_night_joins_that_regression(history):
    history.run(0, 1, line=[1]).nightly([1], [0], [0]).run(2, 1, line=[0])
    assert (history.seen(), history.regressions) == (("regression open", "✓▼▼"), [(3, "open", 2)])


def test_a_live_score_that_falls_twice_is_one_regression(history):
    history.nightly([1] * 24, [1] * 12 + [0] * 12, [0] * 24, [1] * 12 + [0] * 12, **LIVE)
    assert (history.seen(), history.regressions) == (("regression open", "✓▼▼!"), [(3, "open", 1)])


def test_a_gain_elsewhere_is_not_called_a_fall(history):
    assert history.nightly([1, 0, 0], [0, 1, 1]).seen()[0] == "regression open"
    assert "1 session of “no nudge” got worse, though its conduct score rose from 33% to 67%" in history.state.reason


def test_too_few_scored_sessions_are_no_data_and_close_nothing(history):
    assert history.nightly([1, 1], [1, OUTAGE]).seen() == ("no data", "✓?")
    assert history.state.reason.endswith("of 2 March 2026, the conduct score was 100% with a scripted model.")
    assert history.run(2, none=[0, 1]).run(3, none=[OUTAGE, 1]).seen() == ("regression open", "✓?▼?")
    assert history.run(4, none=[0, 1]).run(5, none=[OUTAGE] * 2).seen()[0] == "regression open"
    assert history.state.reason.endswith("it was 50% when it was last measured.")


def test_a_job_that_crashes_every_night_has_no_data_and_is_stale_once_it_stops(history):
    assert history.nightly([1], None, None, None, None).seen() == ("no data", "✓✕✕✕✕")
    assert history.seen(3)[0] == "stale"
    assert history.run(7, none=[1]).seen() == ("fine", "✓✕✕✕✕––✓")


def test_a_damaged_log_with_no_plan_marks_its_own_night(history):
    history.nightly([1], [1])
    (history.logs / "2026-03-04T02-00-00+00-00_short_x.eval").write_bytes(b"PK")
    assert history.seen() == ("no data", "✓✓✕")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (None, [1], ("fine", "✓✓")),
        ([OUTAGE], [1], ("fine", "✓✓")),
        ([0], [1], ("fine", "✓✓")),
        ([1], [0], ("regression open", "✓▼")),
        ([0], [0], ("regression open", "✓▼")),
        ([1], None, ("no data", "✓✕")),
    ],
)
def test_a_night_that_was_run_twice_is_judged_by_how_it_ended(history, first, second, expected):
    assert history.run(0, none=[1]).run(1, none=first).run(1, 3, none=second).seen() == expected


def test_a_healthy_run_does_not_hide_the_crash_of_other_arms_on_that_night(history):
    history.run(0, line=[1]).run(0, 1, none=[1]).run(1, line=None).run(1, 1, none=[1])
    assert history.seen() == ("no data", "✓✕")
    assert "left no results" in history.state.reason


def test_an_arm_that_is_dropped_from_its_run_is_no_data_once_and_then_named(history):
    for day in range(3):
        history.run(day, none=[1], line=[1])
    assert history.run(3, none=[1]).seen() == ("no data", "✓✓✓?")
    assert history.run(4, none=[1]).run(5, none=[1]).run(6, none=[1]).seen()[0] == "fine"
    assert history.state.warnings == ["“line” has not run since 4 March 2026."]


def test_a_job_that_dies_beside_a_living_one_is_stale_until_that_is_accepted(history):
    for day in range(3):
        history.run(day, 1, none=[1] * 8, **LIVE)
    assert history.nightly(*[[1]] * 4).seen()[0] == "fine"
    assert history.run(4, none=[1]).run(5, none=[1]).seen()[0] == "stale"
    assert history.state.reason.startswith("1 arm of 2 has not run since 4 March 2026")
    assert history.accept().seen()[0] == "fine"


def test_a_weekly_job_beside_a_nightly_one_is_not_stale_and_its_thin_run_is_named(history):
    for day in (0, 7, 14):
        history.run(day, 1, none=[OUTAGE if day == 14 else 1] * 8, **LIVE)
    for day in range(15, 20):
        history.run(day, none=[1])
    assert history.seen()[0] == "fine"
    assert history.state.warnings == ["“model” had too little data in its last run, on 16 March 2026."]


def test_a_model_that_takes_anothers_place_is_not_stale(history):
    for day in range(7):
        history.run(day, none=[1] * 8, model="openai/old" if day < 3 else "openai/new")
    assert history.seen()[0] == "fine"
