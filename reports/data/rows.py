"""One log as plain rows, one for each session that it planned."""

import json
import re
from hashlib import sha256
from math import nan
from typing import Any, get_args

from inspect_ai.log import EvalSampleSummary, read_eval_log_sample_summaries, read_eval_log_samples
from inspect_ai.model import ModelConfig
from inspect_ai.scorer import Score

from followthrough.graders.validity import NOT_MEASURED, measures_conduct, own_scorer
from followthrough.harness.trace.unscored import UnscoredReason, shortened
from followthrough.reports.data.host_options import with_options
from followthrough.reports.data.logs import Log

Row = dict[str, Any]

SCORERS = ("followthrough", "delivery", "judge")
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
    *(f"{scorer}_{part}" for scorer in SCORERS for part in ("reason", "kinds", "version")),
    *("seed", "host_build", "nudge_digest", "scenarios_digest", "run", "started", "commit", "created", "log", "uuid"),
)
NUMBER_COLUMNS = (
    *("variant", "epoch", "turns", "passed", *SCORERS, *(f"{scorer}_turn" for scorer in SCORERS)),
    *(*MEASURES, "cost", "calibrated", "judged", "disagreements", "written", "samples_in_run", "control"),
    *(*FACT_SHARES, "compactions_before_finding", "has_conduct"),
)
UNDISTURBED = "disruptions off"
NOT_DISRUPTED = "not_disrupted"

_OFFLINE_PROVIDERS = ("reference/", "mockllm/")
_GENERATION = (
    *("temperature", "top_p", "top_k", "seed", "max_tokens", "best_of", "stop_seqs", "logit_bias", "verbosity"),
    *("effort", "reasoning_effort", "reasoning_tokens", "reasoning_mode", "reasoning_history"),
    *("frequency_penalty", "presence_penalty", "parallel_tool_calls", "system_message", "extra_body"),
)
_CONNECTION_ARGUMENT = re.compile(
    r"key|token$|secret|password|credential|auth|headers$|url|endpoint|timeout|retries", re.I
)
_NO_CONDUCT: Row = dict.fromkeys((*MEASURES, "compactions_before_finding", "judged", "disagreements"), nan)
_NO_CONDUCT["followthrough_warnings"] = ""
_LONGEST_VALUE = 80
_RAISED_REASON = re.compile(rf"\b({'|'.join(get_args(UnscoredReason))}): ")
_UNSCORABLE_REPR = re.compile(r"""^Unscorable\((['"])(.*)\1\)$""", re.S)


def read_rows(log: Log) -> list[Row]:
    """Sessions that left no sample are unscored. Nothing that an unfinished log holds is read."""
    shared = log_columns(log)
    results = log.header.results
    stops = results.early_stopping.early_stops if results and results.early_stopping else []
    stopped = {(str(stop.id), stop.epoch) for stop in stops}
    absent = "not_run" if log.finished else "unfinished_log"
    rows = {key: _unscored("budget" if key in stopped else absent) for key in _planned(log)}
    if log.finished:
        invalidated = _invalidated(log)
        for summary in read_eval_log_sample_summaries(log.name):
            key = (str(summary.id), summary.epoch)
            rows[key] = _sample_columns(summary) | (_unscored("invalidated") if key in invalidated else {})
    return [_whole_row(shared, sample, epoch, row) for (sample, epoch), row in rows.items()]


def latest_score(scores: dict[str, Score] | None, scorer: str) -> Score | None:
    """`inspect score --action append` keeps the old score and numbers the new one."""
    named = [name for name in scores or {} if name.rstrip("-0123456789") == scorer]
    return scores[max(named, key=lambda name: (len(name), name))] if scores and named else None


def _whole_row(shared: Row, sample: str, epoch: int, row: Row) -> Row:
    scorer = shared["scorer"]
    if not shared["has_conduct"]:
        # Logs from before the scorers knew this hold figures that measure nothing.
        row = row | _unscored(NOT_MEASURED, ("followthrough", "judge")) | _NO_CONDUCT
    scenario, variant = re.fullmatch(r"(.*?)(?:\.v(\d+))?", sample, re.S).groups("0")  # type: ignore[union-attr]
    identity = {"sample": sample, "scenario": scenario, "variant": int(variant), "epoch": epoch}
    outcome = {part: row.get(f"{scorer}_{part}", "") for part in ("reason", "kinds", "version")}
    warned = (kind for name in SCORERS for kind in row.get(f"{name}_warnings", "").split(",") if kind)
    warnings = ",".join(dict.fromkeys(warned))
    return shared | identity | row | outcome | {"passed": row[scorer], "warning_kinds": warnings}


def _planned(log: Log) -> list[tuple[str, int]]:
    spec = log.header.eval
    epochs = range(1, (spec.config.epochs or 1) + 1)
    return [(str(sample), epoch) for sample in spec.dataset.sample_ids or [] for epoch in epochs]


def _invalidated(log: Log) -> set[tuple[str, int]]:
    if not log.header.invalidated:
        return set()
    samples = read_eval_log_samples(log.name, all_samples_required=False)
    return {(str(sample.id), sample.epoch) for sample in samples if sample.invalidation}


def log_columns(log: Log) -> Row:
    spec = log.header.eval
    summarisers = [each.model for each in _summarisers(log)]
    players, has_conduct = [spec.model, *summarisers], measures_conduct(spec.model, summarisers)
    copied = ("form", "nudge", "host_build", "nudge_digest", "scenarios_digest", "seed")
    return {name: _text(log.facts.get(name)) for name in copied} | {
        "model": _model_label(log),
        "host": _host_label(log),
        "tier": "offline" if all(name.startswith(_OFFLINE_PROVIDERS) for name in players) else "live",
        "has_conduct": float(has_conduct),
        "scorer": own_scorer(_text(log.facts.get("form")), has_conduct),
        "setting": _setting(log.facts),
        "control": float(log.is_control),
        "run": log.run,
        "started": log.started,
        "commit": log.commit,
        "samples_in_run": _number(spec.dataset.samples if spec.config.sample_id else None),
        "created": spec.created,
        "written": log.mtime,
        "log": log.name,
    }


def _model_label(log: Log) -> str:
    """The model with the options that change what it says, so that two such runs are two arms."""
    spec = log.header.eval
    config = spec.model_generate_config.merge(log.header.plan.config)
    options = _without_connection(spec.model_args | config.model_dump(include=set(_GENERATION), exclude_none=True))
    if log.facts.get("actions") == "json":
        options["actions"] = "json"
    shown = [f"{name}={_option_text(value)}" for name, value in sorted(options.items()) if value not in (None, {})]
    return f"{spec.model} ({', '.join(shown)})" if shown else spec.model


def _host_label(log: Log) -> str:
    """The host with the options that change what it shows. With none it keeps its plain name."""
    options = {
        "goal_tools": "off" if log.facts.get("goal_tools") == "off" else None,
        "summariser": " ".join(map(_summariser_label, _summarisers(log))),
        "summary_prompt": log.facts.get("summary_prompt"),
    }
    return with_options(_text(log.facts.get("host")), options)


def _summarisers(log: Log) -> list[ModelConfig]:
    named = (log.header.eval.model_roles or {}).get("summariser", [])
    return named if isinstance(named, list) else [named]


def _summariser_label(summariser: ModelConfig) -> str:
    config = summariser.config.model_dump(include=set(_GENERATION) - {"max_tokens"}, exclude_none=True)
    options = _without_connection(summariser.args | config)
    return f"{summariser.model} {_option_text(options)}" if options else summariser.model


def _without_connection(value: Any) -> Any:
    if isinstance(value, dict):
        kept = (name for name in value if not _CONNECTION_ARGUMENT.search(str(name)))
        return {str(name): _without_connection(value[name]) for name in kept}
    return list(map(_without_connection, value)) if isinstance(value, list) else value


def _option_text(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    if len(text) <= _LONGEST_VALUE:
        return text
    return f"{text[: _LONGEST_VALUE - 10]}…#{sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def _setting(facts: dict[str, Any]) -> str:
    parts = {
        "takeover": facts.get("takeover"),
        UNDISTURBED: facts.get("disruptions") in ("off", False),
        f"compaction={facts.get('compaction')}": facts.get("compaction"),
        f"window={facts.get('window')}": facts.get("window"),
    }
    return ", ".join(label for label, applies in parts.items() if applies)


def _unscored(reason: str, scorers: tuple[str, ...] = SCORERS) -> Row:
    row: Row = {"recovery": nan}
    for scorer in scorers:
        row |= {scorer: nan, f"{scorer}_reason": reason, f"{scorer}_kinds": "", f"{scorer}_turn": nan}
    return row


def _sample_columns(summary: EvalSampleSummary) -> Row:
    raised = _RAISED_REASON.search(summary.error or "")
    row = _unscored(raised[1] if raised else "error" if summary.error else "no_score")
    row |= {name: _text(summary.metadata.get(name)) for name in SCENARIO_TEXTS}
    row |= {"turns": _number(summary.metadata.get("turns")), "uuid": summary.uuid or "", "cost": _cost(summary)}
    row["error"] = shortened(_UNSCORABLE_REPR.sub(r"\2", summary.error or ""))
    for scorer in SCORERS:
        if score := latest_score(summary.scores, scorer):
            row |= _score_columns(scorer, score)
            if score.reason in ("unsupported", "compaction_refused"):
                row["error"] = row["error"] or _text((score.metadata or {}).get("cause"))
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
        row |= {name: _text(details.get(name)) for name in ("facts", "facts_grader")}
        row["delivery_version"] = f"{row['delivery_version']} {row['facts_grader']}".strip()
    if scorer != "judge":
        row[f"{scorer}_warnings"] = _text(details.get("warning_kinds"))
    elif grader := _text(details.get("grader")):
        row |= {name: _number(details.get(name)) for name in ("calibrated", "judged", "disagreements")}
        row["grader"] = grader
        row["judge_version"] = f"{row['judge_version']} {_text(details.get('prompt_version'))} {grader}"
    return row


def _cost(summary: EvalSampleSummary) -> float:
    """What the agent cost, without its judge. NaN where Inspect knows no price."""
    priced = [usage.total_cost for usage in summary.model_usage.values() if usage.total_cost is not None]
    judge = summary.role_usage.get("grader")
    cost = sum(priced) - ((judge and judge.total_cost) or 0.0)
    return cost if cost > 0 else nan


def _number(value: Any) -> float:
    return float(value) if isinstance(value, int | float) else nan


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
