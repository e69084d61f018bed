"""Put the cases to a grader as an Inspect task, and keep the outcome."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from followthrough.graders.asking import GRADER_ROLE, OUTAGE
from followthrough.graders.judge.calibration.assessment import Assessment
from followthrough.graders.judge.calibration.cases import LabelledCase, cases_digest
from followthrough.graders.judge.calibration.records import calibrations_dir
from followthrough.graders.judge.opinion import JudgeOpinion, ask_judge
from followthrough.harness.trace.unscored import Unscorable

RECORD_FORMAT = 1


def collect_opinions(
    grader: Model, cases: Sequence[LabelledCase], on_answer: Callable[[], None]
) -> tuple[list[JudgeOpinion], str]:
    """Ask the judge about each case, and return its opinions and the log's path.

    Raises `Unscorable` at an outage, since that says nothing about the judge.
    """
    by_id, opinions = {case.id: case for case in cases}, dict[str, JudgeOpinion]()

    @solver
    def ask_about_case() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            case = by_id[state.input_text]
            opinion = opinions[case.id] = await ask_judge(get_model(role=GRADER_ROLE, required=True), case)
            state.metadata.update(asdict(opinion))
            if opinion.unscored == OUTAGE:
                raise Unscorable("outage", opinion.reason)
            on_answer()
            return state

        return solve

    samples = [Sample(id=case.id, input=case.id, target=case.label) for case in cases]
    (log,) = inspect_ai.eval(
        inspect_ai.Task(name="calibration", dataset=samples, solver=ask_about_case()),
        model="none",
        model_roles={GRADER_ROLE: grader},
        # Apart from the logs of sessions, which reports read by the folder.
        log_dir=str(calibrations_dir() / "logs"),
        max_samples=grader.config.max_connections,
        display="none",
    )
    for opinion in opinions.values():
        if opinion.unscored == OUTAGE:
            raise Unscorable("outage", opinion.reason)
    if len(opinions) < len(cases):
        raise Unscorable("cut_short", log.error.message if log.error else "the run was cancelled")
    return [opinions[case.id] for case in cases], log.location


def as_record(
    judge: dict[str, Any],
    cases: Sequence[LabelledCase],
    opinions: Sequence[JudgeOpinion],
    assessment: Assessment,
    log: str,
) -> dict[str, Any]:
    """Return the record of a calibration, as it is stored."""
    return {
        "format": RECORD_FORMAT,
        "judge": judge,
        "outcome": assessment.outcome,
        "reasons": assessment.reasons,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "cases_digest": cases_digest(cases),
        "clusters": assessment.clusters,
        "log": log,
        "agreement": asdict(assessment.judge),
        "baseline": asdict(assessment.baseline),
        "cases": [
            {"id": case.id, "label": case.label, "labelled": case.labelled, **asdict(opinion)}
            for case, opinion in zip(cases, opinions, strict=True)
        ],
    }


def save_record(record: dict[str, Any], path: Path) -> None:
    """Write the record atomically, since a scorer may be reading it at the same time."""
    draft = path.with_suffix(f".{os.getpid()}.draft")
    draft.write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)
