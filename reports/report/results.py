"""`results.json`. Keys are only ever added. Times and paths stand under `source`, so that reruns compare equal."""

import json
from dataclasses import asdict
from math import isnan
from typing import Any

from followthrough.reports.data.rows import SCORERS
from followthrough.reports.data.sessions import FACTORS
from followthrough.reports.report.content import Report
from followthrough.reports.statistics.arms import Arm
from followthrough.reports.statistics.comparisons import Comparison, Estimate

FORMAT = 1

_NO_EFFECT = {
    **dict.fromkeys(("difference", "low", "high", "p")),
    **{"method": "too little data", "pairs": 0, "scenarios": 0},
    **dict.fromkeys(("baseline_mean", "treatment_mean", "spread")),
}


def results_json(report: Report) -> str:
    sessions = report.sessions
    runs = sessions.table.groupby("run")[["started", "commit"]].min().reset_index(names="id")
    results = {
        "format": FORMAT,
        "tiers": report.named("tier"),
        "models": report.named("model"),
        "comparisons": [
            _comparison(comparison, estimate)
            for group in report.groups
            for comparison in group.comparisons
            for estimate in comparison.overall.values()
        ],
        "arms": [_arm(arm, report) for arm in report.arms],
        "survival": [
            {"arm": arm.label, "kind": kind, **asdict(facts)}
            | {name: getattr(arm, name) for name in ("host", "tier", "form", "setting")}
            for arm in report.arms
            for kind, facts in arm.survival.items()
        ],
        "notes": report.notes,
        "source": {
            "runs": runs.to_dict("records"),
            "logs": [log.name for log in sessions.logs],
            "skipped": [asdict(skipped) for skipped in sessions.skipped],
        },
    }
    return json.dumps(_without_nan(results), indent=2, allow_nan=False) + "\n"


def _comparison(comparison: Comparison, estimate: Estimate) -> dict[str, Any]:
    baseline, treatment = comparison.baseline, comparison.treatment
    splits = comparison.splits if estimate is comparison.whole else []
    return {
        "metric": estimate.metric,
        "baseline": baseline.label,
        "treatment": treatment.label,
        "form": baseline.form,
        "setting": baseline.setting,
        "factor": comparison.factor,
        **_estimate(comparison, estimate),
        "left_out": estimate.left_out,
        "by_compaction": {split.compaction: _estimate(comparison, split) for split in splits},
        "added_per_session": comparison.added,
    }


def _estimate(comparison: Comparison, estimate: Estimate) -> dict[str, Any]:
    cases = [{"difference": case.difference, "low": case.low, "high": case.high} for case in estimate.extremes or ()]
    return {
        **(asdict(estimate.effect) if estimate.effect else _NO_EFFECT),
        "p_holm": estimate.p_holm if estimate.effect else None,
        "verdict": estimate.verdict,
        "headline": estimate is comparison.lead,
        "more_scenarios": estimate.more_scenarios,
        "worst_case": cases[0] if cases else None,
        "best_case": cases[1] if cases else None,
        "unscored_could_change_verdict": estimate.fragile,
    }


def _arm(arm: Arm, report: Report) -> dict[str, Any]:
    return {
        "arm": arm.label,
        **{name: getattr(arm, name) for name in (*FACTORS, "tier", "form", "setting")},
        "sessions": len(arm.sessions),
        "scored": arm.passes.of,
        "passed": arm.passes.count,
        "unscored": arm.unscored,
        "rates": {metric: asdict(rate) for metric, rate in arm.rates.items()},
        "pass_hat_k": {k: asdict(rate) for k, rate in arm.pass_hat.items()},
        "findings": {scorer: {kind: tally.count for kind, tally in arm.findings(scorer).items()} for scorer in SCORERS},
        "by_disruption": {name: {"passed": each.count, "scored": each.of} for name, each in arm.by_disruption.items()},
        "on_track_by_turn": arm.on_track,
        "on_track_by_compactions": [asdict(stretch) for stretch in arm.by_compactions],
        "by_compaction": {
            kind: {"passed": each.count, "scored": each.of} for kind, each in arm.by_compaction_kind.items()
        },
        "judge": {"judged": arm.disagreements.of, "disagreements": arm.disagreements.count, "unscored": arm.unjudged},
        "per_session": arm.means,
        "control": arm.is_control,
        "failures": arm.causes if arm in report.controls else None,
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
