"""A regression stays open until the arm is back at its old level, or the user accepts the new one."""

import json
import shutil

import pytest

from followthrough.reports.dashboard import build
from followthrough.reports.dashboard.accepted import FILE_NAME, Acceptance, add_acceptances, read_acceptances
from followthrough.reports.dashboard.build import CACHE_FILE
from tests.reports.dashboard.test_build import dashboard
from tests.reports.gate.folders import write_run
from tests.reports.made_logs import Session, judged, numbered, unscored, write_log

LIVE = {"model": "openai/model"}
BOTH_TIERS = pytest.mark.parametrize("tier", [{}, LIVE], ids=["offline", "live"])


def passing(count, of=12):
    return [1] * count + [0] * (of - count)


class History:
    def __init__(self, root):
        self.logs, self.site, self.day = root / "logs", root / "site", 0

    def add(self, *nights, **facts):
        for outcomes in nights:
            self.day += 1
            write_log(self.logs / str(self.day), numbered(outcomes), day=self.day, run=f"r{self.day}", **facts)
        return self

    def check(self, *options):
        self.result = dashboard(self.logs, self.site, "--check", *options)
        return self.result.exit_code

    @property
    def figures(self):
        return json.loads((self.site / "dashboard.json").read_text())


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "write_report", lambda *_, **__: None)
    return History(tmp_path)


@BOTH_TIERS
def test_a_partial_recovery_stays_open_and_a_whole_one_closes_it(history, tier):
    assert history.add(passing(12), passing(2), passing(5), **tier).check() == 1
    reason = (
        f"2 March 2026, with a {'real' if tier else 'scripted'} model, "
        "the conduct score of “no nudge” fell from 100% to 17%, and it is now 42%."
    )
    assert history.result.output.splitlines()[0] == f"Regression open: on {reason}"
    assert reason in (history.site / "index.html").read_text()
    assert [run["status"] for run in history.figures["runs"]] == ["no regression", "regression", "open regression"]
    assert {each["since"] for each in history.figures["open_regressions"]} == {"r2"}
    assert history.add(passing(12), **tier).check() == 0
    assert history.figures["open_regressions"] == []
    assert "Back at the old level" in history.result.output


@pytest.mark.slow
@BOTH_TIERS
def test_an_accepted_level_holds_without_the_cache_until_the_next_fall(history, tier):
    history.add(passing(24, 24), passing(12, 24), **tier)
    assert history.check("--accept", "all") == 0
    assert history.add(passing(12, 24), **tier).check() == 0
    cached = history.figures
    (history.site / CACHE_FILE).unlink()
    assert (history.check(), history.figures) == (0, cached)
    assert history.add(passing(0, 24), **tier).check() == 1
    assert {each["old_level"] for each in history.figures["open_regressions"]} == {0.5}


def test_one_arm_is_accepted_by_its_id_and_deleting_the_line_opens_it_again(history):
    for day, outcome in ((1, 1), (2, 0)):
        write_run(history.logs / str(day), {"none": [outcome], "line": [outcome]}, day=day)
    assert history.check("--accept", "typo") == 2
    assert not (history.logs / FILE_NAME).exists()
    first, *_, last = history.figures["open_regressions"]
    assert history.check("--accept", first["id"]) == 1
    assert {each["arm"] for each in history.figures["open_regressions"]} == {last["arm"]}
    assert history.check("--accept", last["id"]) == 0
    (history.logs / FILE_NAME).write_text("\ufeff\r\n")
    assert history.check() == 1
    (history.logs / FILE_NAME).write_text("\nall\n")
    assert (history.check(), f"{FILE_NAME}:2" in history.result.output) == (2, True)


def test_acceptances_are_kept_in_a_store_that_is_not_a_local_disk(tmp_path):
    logs = [f"memory://{tmp_path.name}/logs"]
    both = [Acceptance(arm=arm, run="r1", started="2026-03-01T02:00:00+00:00") for arm in ("a · b", "c")]
    for one in both:
        add_acceptances(logs, [one])
    assert read_acceptances(logs) == both


@pytest.mark.slow
def test_an_acceptance_outlives_the_run_that_it_names(history):
    assert history.add([1], [0], [0]).check("--accept", "all") == 0
    shutil.rmtree(history.logs / "3")
    assert history.add([0]).check() == 0


@pytest.mark.slow
@BOTH_TIERS
def test_it_outlasts_the_window_crashed_nights_and_a_second_fall(history, tier):
    history.add(passing(24, 24), *[passing(12, 24)] * 9, [unscored("outage")] * 24, **tier)
    assert history.check() == 1
    assert history.add(passing(12, 24), status="started", **tier).check() == 1
    assert history.add(passing(0, 24), *[passing(12, 24)] * 3, **tier).check() == 1
    assert {(each["since"], each["old_level"]) for each in history.figures["open_regressions"]} == {("r2", 1)}
    assert history.add(passing(24, 24), **tier).check() == 0


@pytest.mark.slow
@BOTH_TIERS
@pytest.mark.parametrize("change", ["edited", "removed", "regraded"])
def test_a_change_of_scenarios_or_rules_closes_nothing_and_a_pass_after_it_does(history, tier, change):
    history.add(passing(12), passing(2), **tier)
    facts = tier | ({"grader_version": 2} if change == "regraded" else {})
    about = {"digest": "edited"} if change == "edited" else {}
    failing = [] if change == "removed" else [Session("stalled", about=about)] * 10
    assert history.add(*[[1, 1, *failing]] * 3, **facts).check() == 1
    history.add([1, 1, *[Session(about=about)] * 10], **facts).check()
    assert history.figures["open_regressions"] == []


@pytest.mark.slow
def test_an_arm_that_stops_running_stays_open_until_it_is_accepted(history):
    history.add([1], [0], nudge="line").add([1], [1])
    assert (history.check(), history.check("--accept", "all")) == (1, 0)


@pytest.mark.slow
def test_one_small_night_that_is_no_longer_significant_closes_nothing(history):
    assert history.add(passing(8, 8), passing(0, 8), passing(7, 8), **LIVE).check() == 1


@pytest.mark.slow
def test_a_decline_that_no_single_night_shows_is_marked(history):
    assert history.add(*(passing(24 - night // 2, 24) for night in range(16)), **LIVE).check() == 1
    assert "a slow decline" in (history.site / "index.html").read_text()
    assert history.check("--accept", "all") == 0
    assert history.add(*[passing(17, 24)] * 3, **LIVE).check() == 0


@pytest.mark.slow
def test_nothing_scored_or_a_silent_judge_is_no_success(history):
    history.add([unscored("outage")])
    assert dashboard(history.logs, history.site).exit_code == 3
    silent = judged(1).model_copy(update={"value": float("nan"), "reason": "grader_outage"})
    assert history.add([Session(judge=silent)]).check() == 3
    assert "gave no verdict" in history.result.output
