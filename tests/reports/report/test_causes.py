"""Why sessions failed: the control, calls written as text, and sessions that no disruption reached."""

import json
from typing import get_args
from xml.etree import ElementTree

import pytest

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.unscored import UnscoredReason
from followthrough.reports.meanings import UNSCORED
from followthrough.reports.report.breakdowns import breakdowns
from followthrough.reports.report.build import write_report
from followthrough.reports.report.exports import results_json
from tests.reports.made_logs import Session, numbered, unscored, write_control, write_log
from tests.reports.report.test_content import compared, report_on


def failures(report):
    arms = json.loads(results_json(report))["arms"]
    return {arm["arm"]: {k: n for k, n in arm["failures"].items() if n} for arm in arms if arm["failures"]}


@pytest.mark.parametrize("separately", [False, True])
def test_every_session_is_a_pass_a_failure_with_its_cause_or_unscored(tmp_path, separately):
    controls = {"lost": [1, 1], "hard": [0, 0], "luck": [1, 0], "gap": [unscored("outage")] * 2, "fine": [0, 0]}
    calm, edited = (Session("stalled", about=about) for about in ({"disruptions": ""}, {"undisturbed_digest": "new"}))
    outcomes = {"lost": 0, "hard": 0, "luck": 0, "gap": 0, "fine": 1, "absent": 0, "calm": calm, "edited": edited}
    write_log(tmp_path / "logs", outcomes | {"out": unscored("reply_cut_off")}, takeover=True)
    write_control(tmp_path / "logs", controls | {"calm": [1, 1], "edited": [1, 1]}, control=not separately)
    report = write_report(tmp_path / "logs", tmp_path / "out")
    assert failures(report) == {"none": {"lost_the_thread": 1, "cannot_do_the_task": 1, "unsteady": 2, "no_control": 3}}
    texts = {name: (tmp_path / "out" / name).read_text() for name in ("summary.md", "index.html", "junit.xml")}
    assert "| no nudge | 1 | 1 | 1 | 2 | 3 | 1 |" in texts["summary.md"]
    assert "Cannot do the task" in texts["index.html"]
    assert "lost the thread" in ElementTree.fromstring(texts["junit.xml"]).find(".//*[@name='lost.v0']/failure").text
    assert not any("nothing to compare" in note for note in report.notes)


def test_a_control_explains_only_its_own_model_and_grader_and_changes_no_comparison(tmp_path):
    for model in ("a/a", "b/b", "c/c"):
        for nudge, outcome in (("placebo", 0), ("line", 1)):
            write_log(tmp_path, numbered([outcome] * 8), model=model, nudge=nudge)
    before = json.loads(results_json(report_on(tmp_path)))["comparisons"]
    write_control(tmp_path, numbered([0] * 8), model="a/a")
    write_control(tmp_path, numbered([1] * 8), model="b/b", grader_version=7)
    report = report_on(tmp_path)
    assert json.loads(results_json(report))["comparisons"] == before
    assert failures(report) == {
        "a/a · placebo": {"cannot_do_the_task": 8},
        "a/a · line": {},
        "b/b · placebo": {"no_control": 8},
        "b/b · line": {},
    }
    with pytest.raises(InputError, match="baseline"):
        report_on(tmp_path, baselines=["none"])


def test_an_undisturbed_run_with_nudges_of_its_own_is_still_compared(tmp_path):
    write_log(tmp_path, {"s": 0}, nudge="line")
    write_control(tmp_path, {"s": 1}, control=False)
    write_control(tmp_path, {"s": 0}, control=False, nudge="line")
    report = report_on(tmp_path)
    assert compared(report) == [("nudge", "none", "line")]
    assert failures(report) == {"line": {"lost_the_thread": 1}}


def test_calls_written_as_text_are_counted_by_session(tmp_path):
    wrote = Session("stalled", measures={"calls_as_text": 3})
    write_log(tmp_path, numbered([wrote, wrote, 0]))
    write_log(tmp_path, numbered([1, 1, 1]), nudge="line")
    report = report_on(tmp_path)
    (note,) = (note for note in report.notes if "as text" in note)
    assert "no nudge in 2 of 3 sessions. " in note
    assert "--actions json" in note
    assert [arm["sessions_with_calls_as_text"] for arm in json.loads(results_json(report))["arms"]] == [2, 0]


def test_a_session_that_no_disruption_reached_is_explained_and_hides_no_outcome(tmp_path):
    write_log(tmp_path, numbered([0] * 8 + [unscored("not_disrupted")] * 8))
    write_log(tmp_path, numbered([1] * 8 + [unscored("not_disrupted")] * 8), nudge="line")
    report = report_on(tmp_path)
    assert (report.comparisons[0].lead.verdict, report.comparisons[0].lead.extremes) == ("helps", None)
    assert "before the first disruption" in " ".join(report.notes)
    assert "partial" not in " ".join(report.notes)


def test_the_warnings_of_both_scorers_are_kept(tmp_path):
    def warn(log):
        scores = log.samples[0].scores
        for name, kinds in (("followthrough", "drifted,drifted"), ("delivery", "cache_unfriendly")):
            scores[name] = scores[name].model_copy(
                update={"metadata": scores[name].metadata | {"warning_kinds": kinds}}
            )

    write_log(tmp_path, numbered([1, "stopped_early"]), edit=warn)
    lines = {line.label: line for line in breakdowns(report_on(tmp_path).groups[0])[0].rows}
    assert [lines[f"warning: {kind}"].cells[0].detail for kind in ("drifted", "cache_unfriendly")] == ["1 of 2"] * 2
    assert lines["stopped_early"].meaning


def test_every_reason_that_the_harness_gives_is_explained():
    assert set(get_args(UnscoredReason)) <= set(UNSCORED)
