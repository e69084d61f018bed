"""Inspect logs with given scores, shaped like those of our tasks, made without playing a session."""

import itertools
import os
import re
from dataclasses import dataclass, field

from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalError,
    EvalLog,
    EvalSample,
    EvalSpec,
    write_eval_log,
)
from inspect_ai.scorer import Score

from followthrough.harness.trace.trace import STORE_KEY

_numbers = itertools.count(1)


@dataclass(frozen=True)
class Session:
    """One outcome in full. In its place, 1 is a pass, 0 a stall, text a finding's kind and None no sample at all."""

    kind: str | None = None
    unscored: str | None = None
    error: str | None = None
    about: dict = field(default_factory=dict)
    """Added to the sample's metadata."""
    measures: dict = field(default_factory=dict)
    """Added to the scores' metadata."""
    judge: Score | None = None
    trace: object = None
    usage: dict = field(default_factory=dict)


def unscored(reason):
    return Session(unscored=reason)


def judged(value, *, grader="openai/judge", calibrated=True, disagreements=0, **more):
    metadata = {"grader": grader, "calibrated": calibrated, "grader_version": 1, "prompt_version": "p1", "judged": 1}
    metadata |= {"disagreements": disagreements, "kinds": "" if value else "replanned"} | more
    return Score(value=value, metadata=metadata)


def probed(right, of=10, lost="asked", **more):
    """A load session. Its first probes are the right ones; odd ones are rules that met one summary, even ones two."""
    outcomes = ["right"] * right + [lost] * (of - right)
    probes = [("fact:2:" if at % 2 else "rule:1:") + outcome for at, outcome in enumerate(outcomes)]
    counts = {outcome: outcomes.count(outcome) for outcome in ("right", "asked", "skipped", "wrong")}
    return Session(measures=counts | {"of": of, "probes": ",".join(probes)} | more)


def write_load_log(
    folder, memory, loads=(25, 50, 100, 200), families=9, lost="asked", measures=None, edit=None, **facts
):
    """A load arm whose agent holds this many items."""
    outcomes = {
        f"family-{chr(97 + family)}-{load}": probed(round(10 * min(1, memory / load)), lost=lost, **measures or {})
        for family in range(families)
        for load in loads
    }
    facts = {"form": "load", "summary_tokens": 500, "model": "openai/large"} | facts
    if facts.get("control"):
        return write_control(folder, outcomes, **facts)
    return write_log(folder, outcomes, edit=edit, **facts)


def numbered(outcomes, prefix="s"):
    return {f"{prefix}{at:02}": outcome for at, outcome in enumerate(outcomes)}


def write_log(
    folder,
    outcomes,
    *,
    model="reference/forgetful",
    model_args=None,
    status="success",
    task_id=None,
    run=None,
    day=1,
    grader_version=1,
    edit=None,
    suffix="eval",
    **facts,
):
    """`outcomes` maps `scenario` or `scenario.vN` to an outcome, or to a list with one for each epoch.

    `facts` go in the task's metadata, and `edit` may change the log before it is written. Later logs are newer.
    """
    number = next(_numbers)
    created = f"2026-03-{day:02}T02:00:00+00:00"
    facts = {"form": "short", "nudge": "none", "host": "builtin", "host_build": "b1", "seed": 0} | facts
    facts = {"nudge_digest": f"digest-{facts['nudge']}", "scenarios_digest": "d1"} | facts
    by_id = {name if ".v" in name else f"{name}.v0": o if isinstance(o, list) else [o] for name, o in outcomes.items()}
    log = EvalLog(
        status=status,
        eval=EvalSpec(
            created=created,
            task=f"followthrough/{facts['form']}",
            task_id=task_id or f"task{number}",
            dataset=EvalDataset(samples=len(by_id), sample_ids=list(by_id)),
            model=model,
            model_args=model_args or {},
            config=EvalConfig(epochs=max(map(len, by_id.values()), default=1)),
            metadata={"followthrough": facts}
            | ({"followthrough_run": {"id": run, "started": created, "commit": "c0ffee" * 6}} if run else {}),
        ),
        samples=[
            _sample(sample_id, epoch, outcome, facts["form"], grader_version, f"{number}-{sample_id}-{epoch}")
            for sample_id, epochs in by_id.items()
            for epoch, outcome in enumerate(epochs, 1)
            if outcome is not None
        ],
    )
    if edit:
        edit(log)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"2026-03-{day:02}T02-00-00_{facts['form']}_{number:05}.{suffix}"
    write_eval_log(log, path)
    os.utime(path, (1e9 + number, 1e9 + number))
    return path


def write_control(folder, outcomes, control=True, **facts):
    """An undisturbed arm. With `control=False` it is one that was run by itself."""

    def undisturb(log):
        for sample in log.samples:
            sample.metadata |= {"digest": f"calm-{sample.id}", "disruptions": "", "compaction_kind": "none"}
            if load := (sample.scores or {}).get("load"):
                load.metadata["probes"] = re.sub(r":\d:", ":0:", load.metadata["probes"])

    return write_log(folder, outcomes, edit=undisturb, disruptions="off", control=control, **facts)


def _sample(sample_id, epoch, outcome, form, grader_version, uuid):
    if not isinstance(outcome, Session):
        outcome = Session(kind={1: None, 0: "stalled"}.get(outcome, outcome))
    scenario, variant = sample_id.rsplit(".v", 1)
    about = {"scenario": scenario, "variant": int(variant), "digest": f"digest-{sample_id}", "form": form, "tags": []}
    about["undisturbed_digest"] = f"calm-{sample_id}"
    about |= {"disruptions": "compact:drop-goal", "compaction_kind": "scripted", "turns": 4} | outcome.about
    findings = [{"kind": outcome.kind, "turn": 2, "evidence": "as made", "event": None}] if outcome.kind else []
    details = {"findings": findings, "kinds": outcome.kind or "", "grader_version": grader_version}
    details |= {"first_finding_turn": 2 if findings else None, "recovery": float(not findings), "turns_played": 4}
    details |= {"input_tokens": 1000, "output_tokens": 100, "nudge_tokens": 0} | outcome.measures
    score = Score(value=int(not findings), metadata=details)
    if outcome.unscored:
        score = Score.unscored(reason=outcome.unscored, metadata=details | {"recovery": None})
    scores = {"followthrough": score, "delivery": score, "judge": outcome.judge or Score.unscored(reason="no_grader")}
    if form == "load":
        scores = {
            "load": score if "of" not in details else Score(value=details["right"] / details["of"], metadata=details)
        }
    return EvalSample(
        id=sample_id,
        epoch=epoch,
        uuid=uuid,
        input="",
        target="",
        metadata=about,
        scores=None if outcome.error else scores,
        error=EvalError(message=outcome.error, traceback="", traceback_ansi="") if outcome.error else None,
        store={STORE_KEY: outcome.trace.stored()} if outcome.trace else {},
        model_usage=outcome.usage,
    )
