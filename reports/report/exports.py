"""The report for other programs: `results.json`, `sessions.csv` and `junit.xml`."""

import json
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import Any, get_args
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from followthrough.graders.delivery.facts import Fate
from followthrough.graders.load import OUTCOMES
from followthrough.reports.data.arm import FACTORS
from followthrough.reports.data.rows import MEASURES, PASS_FAIL_SCORERS
from followthrough.reports.escaping import spreadsheet_text
from followthrough.reports.meanings import CAUSES, UNSCORED
from followthrough.reports.phrases import printable
from followthrough.reports.report.answer import answer_of
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.timelines import Timelines
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, MetricDifference
from followthrough.reports.statistics.load_results import LoadResults

RESULTS_FORMAT = 1

_NO_EFFECT = {
    **dict.fromkeys(("difference", "low", "high", "p")),
    **{"method": "too little data", "pairs": 0, "scenarios": 0, "better": 0, "worse": 0},
    **dict.fromkeys(("baseline_mean", "treatment_mean", "spread")),
}

# New columns go last, so that the others keep their places.
_CSV_MEASURES = [name for name in MEASURES if name != "calls_as_text"]
CSV_COLUMNS = (
    *("sample", "epoch", "scenario", "variant", "form", "setting", "arm", "model", "host", "nudge", "tier"),
    *("passed", "reason", "kinds", "evidence"),
    *(f"{scorer}{part}" for scorer in PASS_FAIL_SCORERS for part in ("", "_reason", "_kinds", "_turn", "_version")),
    *("warning_kinds", "grader", "calibrated", "judged", "disagreements", *_CSV_MEASURES, "cost"),
    *("tags", "disruptions", "compaction_kind", "turns", "seed", "digest", "host_build", "nudge_digest"),
    *("error", "run", "started", "commit", "log"),
    *("cause", "calls_as_text", "compactions_before_finding", "survival", "guaranteed"),
    *("family", "load", *OUTCOMES, "of"),
)


def results_json(report: Report) -> str:
    """Write `results.json`.

    Keys are only ever added. Times and paths go under `source`, so that reruns compare equal.
    """
    sessions = report.sessions
    runs = sessions.table.groupby("run")[["started", "commit"]].min().reset_index(names="id")
    results = {
        "format": RESULTS_FORMAT,
        "tiers": report.named("tier"),
        "models": report.named("model"),
        "answer": answer_of(report).sentence,
        "comparisons": [
            _comparison_json(comparison, estimate)
            for group in report.groups
            for comparison in group.comparisons
            for estimate in comparison.overall.values()
        ],
        "arms": [_arm_json(arm, report) for arm in report.arms],
        "kept": [
            {"agent": each.label, "after": moment, "kind": kind} | {fate: fates[fate] for fate in get_args(Fate)}
            for each in report.keepings
            for moment, kinds in each.fates.items()
            for kind, fates in kinds.items()
        ],
        "survival": [
            {"arm": arm.label, "kind": kind, **asdict(facts)}
            | {name: getattr(arm, name) for name in ("host", "tier", "form", "setting")}
            for arm in report.arms
            for kind, facts in arm.survival.items()
        ],
        "load": [
            {
                "arm": arm.label,
                "family": family,
                "load": load,
                **asdict(counts),
                "of": counts.of,
                "setting": arm.setting,
            }
            for arm in report.arms
            if arm.load
            for (family, load), counts in arm.load.by_family_and_load.items()
        ],
        "capacity": [_capacity_json(arm, arm.load) for arm in report.arms if arm.load],
        "notes": report.notes,
        "source": {
            "runs": runs.to_dict("records"),
            "logs": [log.name for log in sessions.logs],
            "skipped": [asdict(skipped) for skipped in sessions.skipped],
        },
    }
    return json.dumps(_without_nan(results), indent=2, allow_nan=False) + "\n"


def _capacity_json(arm: ArmResults, load: LoadResults) -> dict[str, Any]:
    return {
        "arm": arm.label,
        **asdict(load.capacity),
        "setting": arm.setting,
        "control": arm.is_control,
        "summary_tokens": load.summary_tokens if arm.identity.setting.has_written_summaries else None,
        "by_summaries": [
            {"summaries": summaries, **asdict(part.capacity), **asdict(part.total), "of": part.total.of}
            for summaries, part in load.by_summaries.items()
        ],
        "by_kind": [{"kind": kind, **asdict(counts), "of": counts.of} for kind, counts in sorted(load.by_kind.items())],
    }


def _comparison_json(comparison: Comparison, estimate: MetricDifference) -> dict[str, Any]:
    baseline, treatment = comparison.baseline, comparison.treatment
    splits = comparison.splits if estimate is comparison.whole else []
    return {
        "metric": estimate.metric,
        "baseline": baseline.label,
        "treatment": treatment.label,
        "form": baseline.form,
        "setting": baseline.setting,
        "factor": comparison.factor,
        **_difference_json(comparison, estimate),
        # A comparison has one verdict, even where it rests on a part of these scenarios.
        **_verdict_json(comparison.lead if estimate is comparison.whole else estimate),
        "deterministic": estimate.is_deterministic,
        "left_out": estimate.left_out,
        "by_compaction": {split.compaction: _difference_json(comparison, split) for split in splits},
        "added_per_session": comparison.added,
    }


def _difference_json(comparison: Comparison, estimate: MetricDifference) -> dict[str, Any]:
    cases = [{"difference": case.difference, "low": case.low, "high": case.high} for case in estimate.extremes or ()]
    effect = asdict(estimate.effect) if estimate.effect else _NO_EFFECT
    return {
        **{name: value for name, value in effect.items() if not name.endswith("_failing")},
        "p_holm": estimate.p_holm if estimate.effect else None,
        "headline": estimate is comparison.lead,
        "worst_case": cases[0] if cases else None,
        "best_case": cases[1] if cases else None,
        **_verdict_json(estimate),
    }


def _verdict_json(estimate: MetricDifference) -> dict[str, Any]:
    return {
        # Programs know three values of `verdict`. `outcome` has the two more that a deterministic run can give.
        "verdict": estimate.verdict if estimate.verdict in ("helps", "hurts") else "can't tell",
        "outcome": estimate.verdict,
        "more_scenarios": estimate.more_scenarios,
        "unscored_could_change_verdict": estimate.fragile,
    }


def _arm_json(arm: ArmResults, report: Report) -> dict[str, Any]:
    return {
        "arm": arm.label,
        **{name: getattr(arm, name) for name in (*FACTORS, "tier", "form", "setting")},
        "sessions": len(arm.sessions),
        "scored": arm.passes.of,
        "passed": arm.passes.count,
        "unscored": arm.unscored,
        "rates": {metric: asdict(rate) for metric, rate in arm.rates.items()},
        "pass_hat_k": {k: asdict(rate) for k, rate in arm.pass_hat.items()},
        "findings": {
            scorer: {kind: tally.count for kind, tally in arm.findings(scorer).items()} for scorer in PASS_FAIL_SCORERS
        },
        "by_disruption": {name: {"passed": each.count, "scored": each.of} for name, each in arm.by_disruption.items()},
        "on_track_by_turn": arm.on_track,
        "on_track_by_compactions": [asdict(stretch) for stretch in arm.by_compactions],
        "by_compaction": {
            kind: {"passed": each.count, "scored": each.of} for kind, each in arm.by_compaction_kind.items()
        },
        "judge": {"judged": arm.disagreements.of, "disagreements": arm.disagreements.count, "unscored": arm.unjudged},
        "per_session": arm.means,
        "control": arm.is_control,
        "failures": arm.causes if arm in report.controls and arm.form != "load" else None,
        "warnings": arm.warnings,
        "sessions_with_calls_as_text": arm.calls_as_text,
        "ignored_nudges": [
            kind
            for each in report.ignored_nudges
            if (each.host, each.nudge) == (arm.host, arm.nudge)
            for kind in each.kinds
        ],
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and isnan(value) else value


def write_csv(table: pd.DataFrame, timelines: Timelines, path: Path) -> None:
    """Write `sessions.csv`, with a row for each planned session."""
    rows = table.assign(evidence=[" | ".join(timelines.evidence.get(index, ())) for index in table.index])
    rows = rows.assign(load=rows["items"])[list(CSV_COLUMNS)]
    for name in rows.select_dtypes(exclude="number"):
        rows[name] = rows[name].map({text: spreadsheet_text(text) for text in rows[name].unique()})
    rows.to_csv(path, index=False, float_format="%.10g", lineterminator="\n", encoding="utf-8")


def junit_xml(report: Report, timelines: Timelines) -> str:
    """Write `junit.xml`, with a suite for each arm and form, and a case for each session.

    Unscored sessions are skipped cases.
    """
    root = Element("testsuites", _junit_totals(report.arms), name="followthrough")
    for group in report.groups:
        root.extend([_junit_suite(f"{_suite_title(group)}: {arm.label}", arm, timelines) for arm in group.arms])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'


def _suite_title(group: ArmGroup) -> str:
    """CI services track a test by its suite's name, so these stay as they are whatever the page calls a form."""
    form = {"short": "Short form", "long": "Long form"}.get(group.form, group.form.capitalize())
    return form + "".join(group.title.partition(" (")[1:])


def _junit_totals(arms: list[ArmResults]) -> dict[str, str]:
    tests, scored = sum(len(arm.sessions) for arm in arms), sum(arm.passes.of for arm in arms)
    failures = scored - sum(arm.passes.count for arm in arms)
    return {"tests": str(tests), "failures": str(failures), "errors": "0", "skipped": str(tests - scored)}


def _junit_suite(name: str, arm: ArmResults, timelines: Timelines) -> Element:
    suite = Element("testsuite", _junit_totals([arm]), name=name)
    properties = SubElement(suite, "properties")
    for fact in (*FACTORS, "tier"):
        SubElement(properties, "property", name=fact, value=getattr(arm, fact))
    columns = arm.sessions[["sample", "seed", "epoch", "reason", "kinds", "error", "passed", "cause"]]
    several_seeds, several_epochs = columns["seed"].nunique() > 1, columns["epoch"].nunique() > 1
    for index, sample, seed, epoch, reason, kinds, error, passed, cause in columns.itertuples():
        case_name = sample
        if several_seeds:
            case_name += f" seed {seed}"
        if several_epochs:
            case_name += f" epoch {epoch}"
        case = SubElement(suite, "testcase", classname=name, name=case_name)
        if reason:
            SubElement(case, "skipped", message=f"unscored: {reason}").text = error or UNSCORED.get(reason, "")
        elif not passed:
            failure = SubElement(case, "failure", message=kinds, type=kinds.split(",")[0])
            failure.text = "\n".join(
                [*timelines.evidence.get(index, ()), *([": ".join(CAUSES[cause])] if cause else [])]
            )
    return suite
