"""Read one log as plain rows, one for each session that it planned."""

import re
from math import isnan, nan
from typing import Any, get_args

from inspect_ai.log import EvalSampleSummary, read_eval_log_sample_summaries, read_eval_log_samples
from inspect_ai.scorer import Score

from followthrough.graders.load import OUTCOMES
from followthrough.graders.validity import NOT_MEASURED, TOOLS_NOT_OFFERED
from followthrough.harness.trace.scripted import SCRIPTED_PREFIX
from followthrough.harness.trace.unscored import UnscoredReason, shortened
from followthrough.reports.data.arm import read_arm
from followthrough.reports.data.logs import Log

Row = dict[str, Any]

PASS_FAIL_SCORERS = ("followthrough", "delivery", "judge")
SCORERS = (*PASS_FAIL_SCORERS, "load")
MEASURES = (
    "recovery",
    "progress",
    "turns_played",
    "first_attempt_stalls",
    "host_turns",
    "model_calls",
    "input_tokens",
    "output_tokens",
    "nudge_tokens",
    "uncached_tokens",
    "calls_to_step",
    "tokens_to_step",
    "compactions",
    "objective_removed",
    "calls_as_text",
)
FACT_SHARES = ("survival", "guaranteed")
SCENARIO_TEXTS = ("digest", "undisturbed_digest", "tags", "disruptions", "compaction_kind")
TEXT_COLUMNS = (
    *("model", "host", "nudge", "form", "setting", "tier", "sample", "scenario", *SCENARIO_TEXTS),
    *("scorer", "reason", "kinds", "version", "error", "warning_kinds", "grader", "facts", "facts_grader"),
    *("family", "probes", "fates", "oddity", "replacement"),
    *(f"{scorer}_{part}" for scorer in SCORERS for part in ("reason", "kinds", "version")),
    *("seed", "host_build", "nudge_digest", "scenarios_digest", "run", "started", "commit", "created", "log", "uuid"),
)
NUMBER_COLUMNS = (
    *("variant", "epoch", "turns", "passed", *SCORERS, *(f"{scorer}_turn" for scorer in SCORERS)),
    *(*MEASURES, "cost", "calibrated", "judged", "disagreements", "written", "samples_in_run", "control"),
    *(*FACT_SHARES, "compactions_before_finding", "has_conduct"),
    # A load session's score is `load`, and its size is `items`.
    *("items", *OUTCOMES, "of", "summary_tokens", "looped"),
)
NOT_DISRUPTED = "not_disrupted"

_OFFLINE_PROVIDERS = (SCRIPTED_PREFIX, "mockllm/")
_NO_CONDUCT: Row = dict.fromkeys((*MEASURES, "compactions_before_finding", "judged", "disagreements"), nan)
_NO_CONDUCT["followthrough_warnings"] = ""
_RAISED_REASON = re.compile(rf"\b({'|'.join(get_args(UnscoredReason))}): ")
_UNSCORABLE_REPR = re.compile(r"""^Unscorable\((['"])(.*)\1\)$""", re.S)


def read_rows(log: Log) -> list[Row]:
    """Read a row for each planned session.

    A session that left no sample is unscored, and so is every session of an unfinished log.
    """
    shared = _log_columns(log)
    results = log.header.results
    stops = results.early_stopping.early_stops if results and results.early_stopping else []
    stopped = {(str(stop.id), stop.epoch) for stop in stops}
    absent = "not_run" if log.finished else "unfinished_log"
    rows = {key: _unscored("budget" if key in stopped else absent) for key in _planned(log)}
    if log.finished:
        invalidated, has_grader = _invalidated(log), "grader" in (log.header.eval.model_roles or {})
        for summary in read_eval_log_sample_summaries(log.name):
            key = (str(summary.id), summary.epoch)
            rows[key] = _sample_columns(summary, has_grader) | (_unscored("invalidated") if key in invalidated else {})
    return [_whole_row(shared, sample, epoch, row) for (sample, epoch), row in rows.items()]


def latest_score(scores: dict[str, Score] | None, scorer: str) -> Score | None:
    """Find a scorer's newest score. `inspect score --action append` keeps the old one and numbers the new one."""
    named = [name for name in scores or {} if name.rstrip("-0123456789") == scorer]
    return scores[max(named, key=lambda name: (len(name), name))] if scores and named else None


def _whole_row(shared: Row, sample: str, epoch: int, row: Row) -> Row:
    scorer = shared["scorer"]
    if not shared["has_conduct"]:
        # Earlier releases stored conduct scores for such an arm, though they mean nothing.
        row = row | _unscored(NOT_MEASURED, ("followthrough", "judge", "load")) | _NO_CONDUCT
    scenario, variant = re.fullmatch(r"(.*?)(?:\.v(\d+))?", sample, re.S).groups("0")  # type: ignore[union-attr]
    identity = {"sample": sample, "scenario": scenario, "variant": int(variant), "epoch": epoch}
    if scorer == "load":
        family, _, items = scenario.rpartition("-")
        identity |= {"family": family, "items": int(items)}
    outcome = {part: row.get(f"{scorer}_{part}", "") for part in ("reason", "kinds", "version")}
    warned = (kind for name in SCORERS for kind in row.get(f"{name}_warnings", "").split(",") if kind)
    warnings = ",".join(dict.fromkeys(warned))
    # A load session passes if every probe is right.
    passed = nan if isnan(row[scorer]) else float(row[scorer] == 1)
    return shared | identity | row | outcome | {"passed": passed, "warning_kinds": warnings}


def _planned(log: Log) -> list[tuple[str, int]]:
    spec = log.header.eval
    epochs = range(1, (spec.config.epochs or 1) + 1)
    return [(str(sample), epoch) for sample in spec.dataset.sample_ids or [] for epoch in epochs]


def _invalidated(log: Log) -> set[tuple[str, int]]:
    if not log.header.invalidated:
        return set()
    samples = read_eval_log_samples(log.name, all_samples_required=False)
    return {(str(sample.id), sample.epoch) for sample in samples if sample.invalidation}


def _log_columns(log: Log) -> Row:
    """The columns that are the same for every session of a log."""
    spec, arm = log.header.eval, read_arm(log)
    models = [spec.model, *(summariser.model for summariser in log.summarisers)]
    return arm.columns() | {
        "identity": arm,
        "tier": "offline" if all(name.startswith(_OFFLINE_PROVIDERS) for name in models) else "live",
        "scorer": arm.scorer,
        "scenarios_digest": log.task_text("scenarios_digest"),
        "seed": log.task_text("seed"),
        "summary_tokens": _number(log.task_metadata.get("summary_tokens")),
        "control": float(log.is_control),
        "run": log.run,
        "started": log.started,
        "commit": log.commit,
        "samples_in_run": _number(spec.dataset.samples if spec.config.sample_id else None),
        "created": spec.created,
        "written": log.mtime,
        "log": log.name,
    }


def _unscored(reason: str, scorers: tuple[str, ...] = SCORERS) -> Row:
    row: Row = {"recovery": nan}
    for scorer in scorers:
        row |= {scorer: nan, f"{scorer}_reason": reason, f"{scorer}_kinds": "", f"{scorer}_turn": nan}
    return row


def _sample_columns(summary: EvalSampleSummary, has_grader: bool) -> Row:
    raised = _RAISED_REASON.search(summary.error or "")
    row = _unscored(raised[1] if raised else "error" if summary.error else "no_score")
    row |= {name: _text(summary.metadata.get(name)) for name in SCENARIO_TEXTS}
    row |= {"turns": _number(summary.metadata.get("turns")), "uuid": summary.uuid or "", "cost": _cost(summary)}
    row["error"] = shortened(_UNSCORABLE_REPR.sub(r"\2", summary.error or ""))
    if summary.scores and not has_grader:
        row["judge_reason"] = "no_grader"
    for scorer in SCORERS:
        if score := latest_score(summary.scores, scorer):
            row |= _load_columns(score) if scorer == "load" else _score_columns(scorer, score)
            if not summary.error and score.reason in ("unsupported", "compaction_refused", TOOLS_NOT_OFFERED):
                # Where the causes differ, the session is one of delivery, whose scorer comes later.
                row["error"] = _text((score.metadata or {}).get("cause"))
    return row


def _score_columns(scorer: str, score: Score) -> Row:
    details = score.metadata or {}
    scored = score.value in (0, 1)
    row = {
        scorer: _number(score.value) if scored else nan,
        f"{scorer}_reason": "" if scored else _text(score.reason) or "no_score",
        f"{scorer}_kinds": _text(details.get("kinds")) if score.value == 0 else "",
        f"{scorer}_version": _text(details.get("grader_version")),
        f"{scorer}_turn": _number(details.get("first_finding_turn")),
    }
    if scorer == "followthrough":
        row |= {name: _number(details.get(name)) for name in MEASURES if scored or name != "recovery"}
        row["compactions_before_finding"] = _number(details.get("compactions_before_finding"))
    if scorer == "delivery":
        row |= {name: _number(details.get(name)) for name in FACT_SHARES}
        row |= {name: _text(details.get(name)) for name in ("facts", "facts_grader", "fates", "oddity", "replacement")}
        row["delivery_version"] = f"{row['delivery_version']} {row['facts_grader']}".strip()
    if scorer != "judge":
        row[f"{scorer}_warnings"] = _text(details.get("warning_kinds"))
    elif grader := _text(details.get("grader")):
        row |= {name: _number(details.get(name)) for name in ("calibrated", "judged", "disagreements")}
        row["grader"] = grader
        row["judge_version"] = f"{row['judge_version']} {_text(details.get('prompt_version'))} {grader}"
    return row


def _load_columns(score: Score) -> Row:
    details = score.metadata or {}
    row: Row = {name: _number(details.get(name)) for name in MEASURES}
    row |= {name: _text(details.get(name)) for name in ("oddity", "replacement")}
    row["load_version"] = _text(details.get("grader_version"))
    if isnan(share := _number(score.value)):
        return row | {"load_reason": _text(score.reason) or "no_score"}
    row |= {name: details[name] for name in (*OUTCOMES, "of", "probes")}
    row["looped"] = _number(details.get("looped"))
    faults = [outcome for outcome in OUTCOMES if outcome != "right" and details[outcome]]
    return row | {"load": share, "load_reason": "", "load_kinds": ",".join(faults)}


def _cost(summary: EvalSampleSummary) -> float:
    """Give what the agent cost, without its judge, or NaN where Inspect knows no price."""
    priced = [usage.total_cost for usage in summary.model_usage.values() if usage.total_cost is not None]
    judge = summary.role_usage.get("grader")
    cost = sum(priced) - ((judge and judge.total_cost) or 0.0)
    return cost if cost > 0 else nan


def _number(value: Any) -> float:
    return float(value) if isinstance(value, int | float) else nan


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
