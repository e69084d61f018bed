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

from followthrough.graders.judge.calibration.assessment import Assessment
from followthrough.graders.judge.calibration.cases import Case, cases_digest
from followthrough.graders.judge.opinion import OUTAGE, Opinion, ask_judge
from followthrough.graders.judge.records import calibrations_dir
from followthrough.graders.judge.scorer import GRADER_ROLE
from followthrough.harness.trace.unscored import Unscorable

RECORD_FORMAT = 1


def collect_opinions(grader: Model, cases: Sequence[Case], on_answer: Callable[[], None]) -> tuple[list[Opinion], str]:
    """Each case's opinion, and the log's path. Raises `Unscorable` at an outage, which says nothing of the judge."""
    by_id, opinions = {case.id: case for case in cases}, dict[str, Opinion]()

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
    judge: dict[str, Any], cases: Sequence[Case], opinions: Sequence[Opinion], assessment: Assessment, log: str
) -> dict[str, Any]:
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
    """A scorer that runs at the same time sees the old record or the new one, never half of one."""
    draft = path.with_suffix(f".{os.getpid()}.draft")
    draft.write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)
