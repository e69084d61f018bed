import json
from functools import partial

import numpy as np
import pytest
from inspect_ai.scorer import Score
from scipy import stats
from statsmodels.stats.multitest import multipletests

from followthrough.harness.scenario.errors import InputError
from followthrough.reports.data.sessions import load_sessions
from followthrough.reports.report import sentences
from followthrough.reports.report.breakdowns import BreakdownCell, breakdowns
from followthrough.reports.report.content import analyse
from followthrough.reports.report.exports import results_json
from followthrough.reports.report.summary import summary_md
from tests.reports.made_logs import Session, judged, numbered, unscored, write_log

REAL = {"compaction_kind": "real", "disruptions": "compact:trim"}
write_live_log = partial(write_log, model="openai/m")


def report_on(folder, **options):
    return analyse(load_sessions(folder), folder / "index.html", **options)


def compared(report):
    return [(each.factor, each.baseline.label, each.treatment.label) for each in report.comparisons]


def test_figures_match_an_independent_computation(tmp_path):
    random = np.random.default_rng(3)
    passes = {nudge: random.random((12, 2, 2)) < p for nudge, p in {"none": 0.4, "line": 0.8, "system": 0.5}.items()}
    for nudge, drawn in passes.items():
        outcomes = {f"s{s}.v{v}": drawn[s, v].astype(int).tolist() for s in range(12) for v in range(2)}
        write_live_log(tmp_path, outcomes, nudge=nudge)
    results = json.loads(results_json(report_on(tmp_path)))
    found = [each for each in results["comparisons"] if each["metric"] == "followthrough"]
    assert [(each["baseline"], each["treatment"]) for each in found] == [("none", "line"), ("none", "system")]
    tests = [stats.ttest_rel(*(passes[n].mean(axis=(1, 2)) for n in (each["treatment"], "none"))) for each in found]
    adjusted = multipletests([test.pvalue for test in tests], method="holm")[1]
    for each, test, p_holm in zip(found, tests, adjusted, strict=True):
        expected = [passes[each["treatment"]].mean() - passes["none"].mean(), *test.confidence_interval(), test.pvalue]
        assert [each[key] for key in ("difference", "low", "high", "p")] == pytest.approx(expected)
        assert (each["pairs"], each["scenarios"], each["p_holm"]) == (24, 12, pytest.approx(p_holm))
    assert [each["verdict"] for each in found] == ["helps", "can't tell"]
    assert results["arms"][0]["pass_hat_k"]["2"]["mean"] == pytest.approx(passes["none"].all(axis=2).mean())


def test_sentences_give_effect_interval_and_verdict(tmp_path):
    write_live_log(tmp_path, numbered([1] * 10 + [0] * 2))
    write_live_log(tmp_path, numbered([0] * 9 + [1] + [0] * 2), nudge="line")
    write_live_log(tmp_path, numbered([1] * 11 + [0]), nudge="snapshot")
    worse, unsettled = report_on(tmp_path).comparisons
    assert (sentences.title(worse), worse.lead.verdict) == ("line against no nudge", "hurts")
    said = sentences.verdict(worse)
    assert said.figures == "Pass rate: 83% → 8%."
    assert said.statistics[0].startswith("The difference is -75.0 points (95% interval -100.0 to -46.3), from 12 pairs")
    assert f"about {unsettled.lead.more_scenarios} more scenarios" in sentences.outlook(unsettled)


def test_arms_are_compared_where_one_thing_differs(tmp_path):
    for host, nudge in [("codex@0.10.0", "line"), ("codex@0.10.0", "none"), ("codex@0.9.0", "none"), ("z", "system")]:
        write_log(tmp_path, {"a": 1}, host=host, nudge=nudge)
    report = report_on(tmp_path)
    assert compared(report) == [
        ("nudge", "codex@0.10.0 · none", "codex@0.10.0 · line"),
        ("host", "codex@0.9.0 · none", "codex@0.10.0 · none"),
    ]
    titles = ["line against no nudge, on Codex 0.10.0", "Codex 0.10.0 against Codex 0.9.0, with no nudge"]
    assert [sentences.title(each) for each in report.comparisons] == titles
    assert any("nothing to compare with z · system" in note for note in report.notes)
    chosen = report_on(tmp_path, baselines=["line"], factors=["nudge"])
    assert compared(chosen) == [("nudge", "codex@0.10.0 · line", "codex@0.10.0 · none")]
    with pytest.raises(InputError, match="unknown baseline 'lime'; did you mean 'line'"):
        report_on(tmp_path, baselines=["lime"])


def test_models_are_compared_and_each_is_said_to_be_offline_or_live(tmp_path):
    write_log(tmp_path, {"a": 1}, model="reference/steady")
    write_log(tmp_path, {"a": 0}, model="openai/m")
    report = report_on(tmp_path, baselines=["reference/steady"])
    assert compared(report) == [("model", "reference/steady", "openai/m")]
    assert "Played offline by reference/steady." in report.source
    assert "Played live by openai/m." in report.source


@pytest.mark.parametrize(
    ("facts", "title", "said"),
    [
        ({"takeover": True}, "Short sessions (takeover)", "a history that it did not write"),
        ({"disruptions": "off"}, "Short sessions (disruptions off)", "cannot do the task"),
        ({"compaction": "trim"}, "Short sessions (compaction=trim)", "nothing to compare with line"),
    ],
)
def test_other_settings_are_labelled_and_never_paired(tmp_path, facts, title, said):
    write_log(tmp_path, {"a": 0})
    write_log(tmp_path, {"a": 1}, nudge="line", **facts)
    report = report_on(tmp_path)
    assert (report.comparisons, [group.title for group in report.groups]) == ([], ["Short sessions", title])
    assert said in " ".join(report.notes)


def test_changed_scenarios_and_graders_are_left_out_by_name(tmp_path):
    write_log(tmp_path, {"a": 0, "b": 0})
    write_log(tmp_path, {"a": 1, "b": Session(about={"digest": "edited"})}, nudge="line")
    write_log(tmp_path, {"a": 1, "b": 1}, nudge="system", grader_version=2)
    edited, regraded = report_on(tmp_path).comparisons
    assert edited.lead.effect.pairs == 1
    assert sentences.verdict(edited).cautions == ["Left out: 1 sample with different scenario content (b.v0)."]
    assert sentences.verdict(regraded).figures == "No pair of sessions could be compared."
    assert "grader versions (a.v0, b.v0)" in sentences.verdict(regraded).cautions[0]


def test_the_long_form_leads_with_recovery_where_there_was_something_to_recover_from(tmp_path):
    calm = Session(about={"disruptions": ""}, measures={"recovery": None})
    for nudge, recovery in (("none", 0.25), ("line", 0.75)):
        failed = Session("stalled", measures={"recovery": recovery})
        write_log(tmp_path, {"a": failed, "calm": calm}, form="long", nudge=nudge)
    (comparison,) = report_on(tmp_path).comparisons
    lead = comparison.lead
    assert (lead.metric, lead.effect.difference, lead.left_out, lead.extremes) == ("recovery", 0.5, {}, None)
    assert comparison.overall["followthrough"].effect.difference == 0


def test_an_open_verdict_beside_an_interval_without_zero_says_why(tmp_path):
    write_live_log(tmp_path, numbered([0] * 5 + [1] * 20))
    write_live_log(tmp_path, numbered([1] * 25), nudge="line")
    report = report_on(tmp_path)
    lead = report.comparisons[0].lead
    assert (lead.effect.low > 0, lead.verdict) == (True, "can't tell")
    assert "Too few scenarios differ" in summary_md(report)


def test_the_summary_lists_the_findings_of_every_scorer_or_says_that_there_are_none(tmp_path):
    def undeliver(log):
        log.samples[0].scores["delivery"] = Score(value=0, metadata={"kinds": "missing", "grader_version": 1})

    write_log(tmp_path, {"a": Session(judge=judged(0))}, edit=undeliver)
    write_log(tmp_path, {"a": 1}, nudge="line")
    rows = [line.split("|") for line in summary_md(report_on(tmp_path)).splitlines() if "| 1 of 1 |" in line]
    assert [row[-2].strip() for row in rows] == ["delivery: missing 1, judge: replanned 1", "no finding"]


def test_a_change_is_the_gap_between_the_figures_beside_it(tmp_path):
    def spent(calls, tokens):
        return Session(measures={"model_calls": calls, "tokens_to_step": tokens})

    write_log(tmp_path, {"a": spent(6.44, 991), "b": spent(6.44, None)})
    write_log(tmp_path, {"a": spent(8.06, 1055), "b": spent(8.06, 679)}, nudge="line")
    lines = {line.label: line.cells for table in breakdowns(report_on(tmp_path).groups[0]) for line in table.rows}
    assert lines["Model calls"] == [BreakdownCell("6.4"), BreakdownCell("8.1", "+1.7 vs no nudge")]
    to_step = lines["Tokens from a disruption to the next step"]
    assert to_step == [BreakdownCell("991"), BreakdownCell("867", "1,055 vs 991 for no nudge in 1 pair")]


@pytest.mark.parametrize(
    ("lost", "fragile"), [([None] * 6, True), ([unscored("outage")], False), ([unscored("unsupported")] * 6, False)]
)
def test_best_and_worst_case_are_given_where_they_could_change_the_verdict(tmp_path, lost, fragile):
    write_live_log(tmp_path, numbered([0] * 10 + [1] * len(lost)))
    write_live_log(tmp_path, numbered([1] * 10 + lost), nudge="line")
    report = report_on(tmp_path)
    (comparison,) = report.comparisons
    assert (comparison.lead.verdict, comparison.lead.effect.difference) == ("helps", 1)
    assert ("could change this verdict" in " ".join(sentences.cautions(comparison))) == fragile
    assert ("partial" in report.notes[0]) == fragile
    if fragile:
        assert [case.difference for case in comparison.lead.extremes] == [4 / 16, 10 / 16]


def test_an_arm_is_broken_down_over_its_scored_sessions(tmp_path):
    late = Session("overran", about=REAL | {"tags": ["stop"]}, measures={"first_finding_turn": 4})
    write_log(tmp_path, {"a": 1, "b": 0, "c": late, "d": Session(about=REAL), "e": unscored("outage")})
    dearer = Session(measures={"input_tokens": 1200})
    write_log(tmp_path, {"a": dearer, "e": Session(measures={"input_tokens": 5000})}, nudge="line")
    (group,) = report_on(tmp_path).groups
    assert group.arms[0].on_track == [1, 1, 0.75, 0.75, 0.5]
    cells = {line.label: line.cells for table in breakdowns(group) for line in table.rows}
    counts = {
        "stalled": "1 of 4",
        "overran": "1 of 4",
        "compact:trim": "1 of 2",
        "Passed where stopping is right": "0 of 1",
    }
    assert {label: cells[label][0].detail for label in [*counts, "outage"]} == counts | {"outage": "1 of 5"}
    # What a nudge adds is paired, so the session that only one arm scored has no part in it.
    assert (cells["Input tokens"][1].text, cells["Input tokens"][1].detail) == (
        "3,100",
        "1,200 vs 1,000 for no nudge in 1 pair",
    )


def test_without_a_grader_prose_is_said_to_be_unmeasured(tmp_path):
    write_log(tmp_path, {"a": 1})
    assert report_on(tmp_path).notes == ["No judge was named (--grader), so replanning in prose was not measured."]


@pytest.mark.parametrize("calibrated", [True, False])
def test_a_judge_without_a_passing_calibration_is_marked(tmp_path, calibrated):
    write_log(tmp_path, {"a": Session(judge=judged(0, calibrated=calibrated, disagreements=1)), "b": 1})
    write_log(tmp_path, {"a": Session(judge=judged(1)), "b": 1}, nudge="line")
    report = report_on(tmp_path)
    assert ["openai/judge is not calibrated" in note for note in report.notes] == [True] * (not calibrated)
    assert [arm.disagreements.count for arm in report.arms] == [1, 0]
    estimate = report.comparisons[0].overall["judge"]
    assert (estimate.effect.difference, estimate.left_out) == (1, {})


@pytest.mark.parametrize("other", [{"grader": "openai/other"}, {"prompt_version": "p2"}])
def test_verdicts_of_different_judges_are_not_paired(tmp_path, other):
    write_log(tmp_path, {"a": Session(judge=judged(0))})
    write_log(tmp_path, {"a": Session(judge=judged(1, **other))}, nudge="line")
    (comparison,) = report_on(tmp_path).comparisons
    assert comparison.overall["judge"].effect is None
    assert sentences.verdict(comparison).statistics[0].startswith("Left out of the judge's pass rate: 1 sample")
