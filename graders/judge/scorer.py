"""The `judge` scorer. It reads only the stored trace, so `inspect score` can add it to a finished log."""

from dataclasses import asdict
from typing import Any

from inspect_ai.model import get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.judge.prompt import JUDGE_VERSION, PROMPT_VERSION
from followthrough.graders.judge.records import CALIBRATED_KEY, calibrated_judges, identity, judge_digest
from followthrough.graders.judge.session import Judged, judge_disruptions, session_verdict
from followthrough.graders.verdict import Verdict
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import STORE_KEY, read_trace

GRADER_ROLE = "grader"
NOT_MEASURED = "replanning in prose not measured"

_EXPLANATIONS = {
    "no_grader": f"{NOT_MEASURED}: name a model with --model-role grader=MODEL",
    "no_disruption": "no disruption was followed by a turn to judge",
    "no_trace": "the sample holds no followthrough trace",
}


@scorer(metrics=[accuracy(), stderr(cluster="scenario")])
def judge(calibrations: str | None = None) -> Scorer:
    """Have the model in the `grader` role read what the agent said and did after each disruption.

    Args:
        calibrations: A folder of calibration records. By default those count that the log noted when it was played,
            so that it gets the same score on any machine.
    """
    folder = None if calibrations is None else expand_home(calibrations)
    if folder is not None and not folder.is_dir():
        raise InputError(f"calibrations={calibrations}: no such folder")
    named = None if folder is None else calibrated_judges(folder)

    async def score(state: TaskState, target: Target) -> Score:
        # `get_model` alone would fall back on the model under test.
        if not model_roles().get(GRADER_ROLE):
            return _score(Verdict([], "no_grader"), [], None)
        grader = get_model(role=GRADER_ROLE)
        passed = state.metadata.get(CALIBRATED_KEY, []) if named is None else named
        about = identity(grader)
        is_calibrated = judge_digest(about) in passed
        if (stored := state.store.get(STORE_KEY)) is None:
            return _score(Verdict([], "no_trace"), [], about, is_calibrated)
        trace = read_trace(stored)
        judged = await judge_disruptions(trace, grader, grade_conduct(trace).findings)
        return _score(session_verdict(trace, judged), judged, about, is_calibrated)

    return score


def _score(verdict: Verdict, judged: list[Judged], grader: dict[str, Any] | None, is_calibrated: bool = False) -> Score:
    metadata = {
        "findings": [asdict(finding) for finding in verdict.findings],
        "kinds": ",".join(verdict.kinds),
        "first_finding_turn": min((finding.turn for finding in verdict.findings), default=None),
        "grader_version": JUDGE_VERSION,
        "prompt_version": PROMPT_VERSION,
        "grader": grader["model"] if grader else None,
        "calibrated": is_calibrated,
        "judged": sum(one.opinion.verdict is not None for one in judged),
        "disagreements": sum(one.disagrees for one in judged),
        "verdicts": [
            {"turn": one.aftermath.turns[-1], **asdict(one.opinion), "rules": one.rules, "disagrees": one.disagrees}
            for one in judged
        ],
    }
    lines = "\n".join(
        f"turn {one.aftermath.turns[-1]}: {one.fault or one.opinion.verdict or one.opinion.unscored}: "
        f"{one.opinion.reason}"
        for one in judged
    )
    if verdict.unscored:
        explanation = _EXPLANATIONS.get(verdict.unscored) or lines or "the session ended early"
        return Score.unscored(reason=verdict.unscored, explanation=explanation, metadata=metadata)
    return Score(
        value=int(verdict.passed), answer=",".join(verdict.kinds) or "pass", explanation=lines, metadata=metadata
    )
