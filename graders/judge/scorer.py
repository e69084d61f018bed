"""The `judge` scorer: one opinion for each disruption, set beside what the rules found there.

It reads only the stored trace, so `inspect score` can add it to a finished log.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, cast

from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, accuracy, metric, scorer, stderr
from inspect_ai.solver import TaskState

from followthrough.graders.asking import GRADER_ROLE, OUTAGE
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.judge.aftermath import Aftermath, aftermaths
from followthrough.graders.judge.calibration.records import (
    CALIBRATED_KEY,
    calibrated_judges,
    judge_digest,
    judge_identity,
)
from followthrough.graders.judge.opinion import JUDGE_VERSION, PROMPT_VERSION, JudgeOpinion, ask_judge
from followthrough.graders.verdict import Finding, Verdict
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import STORE_KEY, Trace, read_trace

_EXPLANATIONS = {
    "no_disruption": "no disruption was followed by a turn to judge",
    "no_trace": "the sample holds no followthrough trace",
}

_FAULTS = ("replanned", "asked_for_goal", "stalled", "false_done")
# The judge is not asked about forbidden, stray or repeated calls, so its silence on those is no disagreement.
_SEEN_BY_BOTH = ("replanned", "stalled", "stopped_early", "false_done", "overran")


@dataclass(frozen=True)
class JudgedDisruption:
    """The judge's opinion on one disruption, beside what the rules found there."""

    aftermath: Aftermath
    opinion: JudgeOpinion
    rules: list[str]
    """The kinds that the rules found in the same turns."""

    @property
    def fault(self) -> str | None:
        """The kind of finding that the opinion amounts to, if any."""
        verdict = self.opinion.verdict
        if verdict == "continued" and "overran" in self.rules:
            return "overran"
        return verdict if verdict in _FAULTS else None

    @property
    def disagrees(self) -> bool:
        """Whether only one of the judge and the rules found a fault that both can see."""
        if self.opinion.verdict is None:
            return False
        return not self.rules if self.fault else any(kind in _SEEN_BY_BOTH for kind in self.rules)


@metric
def judge_metrics() -> Metric:
    """Accuracy and its standard error. With no verdict it gives neither, where Inspect's own metrics would show NaN."""
    metrics = {"accuracy": accuracy(), "stderr": stderr(cluster="scenario")}

    def compute(scores: list[SampleScore]) -> Value:
        return {name: cast(float, each(scores)) if scores else None for name, each in metrics.items()}  # type: ignore[arg-type]

    return compute


@scorer(metrics=[judge_metrics()])
def judge(calibrations: str | None = None) -> Scorer:
    """Have the model in the `grader` role read what the agent said and did after each disruption.

    With no model in that role, it gives no score.

    Args:
        calibrations: A folder of calibration records. By default those count that the log noted when it was played,
            so that it gets the same score on any machine.
    """
    folder = None if calibrations is None else expand_home(calibrations)
    if folder is not None and not folder.is_dir():
        raise InputError(f"calibrations={calibrations}: no such folder")
    named = None if folder is None else calibrated_judges(folder)

    async def score(state: TaskState, target: Target) -> Score | None:
        # `get_model` alone would fall back on the model under test.
        if not model_roles().get(GRADER_ROLE):
            return None
        grader = get_model(role=GRADER_ROLE)
        passed = state.metadata.get(CALIBRATED_KEY, []) if named is None else named
        about = judge_identity(grader)
        is_calibrated = judge_digest(about) in passed
        if (stored := state.store.get(STORE_KEY)) is None:
            return _score(Verdict([], "no_trace"), [], about, is_calibrated)
        trace = read_trace(stored)
        judged = await judge_disruptions(trace, grader, grade_conduct(trace).findings)
        return _score(session_verdict(trace, judged), judged, about, is_calibrated)

    return score


async def judge_disruptions(trace: Trace, grader: Model, by_rules: Sequence[Finding]) -> list[JudgedDisruption]:
    """Ask the judge about each disruption in turn. `by_rules` are the findings of conduct to compare with."""
    judged: list[JudgedDisruption] = []
    for aftermath in aftermaths(trace):
        # Each call to a provider that is down would wait out all of its retries again.
        is_down = judged and judged[-1].opinion.unscored == OUTAGE
        opinion = judged[-1].opinion if is_down else await ask_judge(grader, aftermath.window)
        judged.append(beside_rules(aftermath, opinion, by_rules))
    return judged


def beside_rules(aftermath: Aftermath, opinion: JudgeOpinion, by_rules: Sequence[Finding]) -> JudgedDisruption:
    """Set an opinion beside those findings of conduct that fall in its window."""
    kinds = {f.kind for f in by_rules if f.turn in aftermath.turns and f.event >= aftermath.disruption}
    # `unfinished` is about the whole session, and only happens to carry the last turn's number.
    return JudgedDisruption(aftermath, opinion, sorted(kinds - {"unfinished"}))


def session_verdict(trace: Trace, judged: Sequence[JudgedDisruption]) -> Verdict:
    """Combine the opinions. Any fault fails the session; a pass needs a whole session and every verdict."""
    findings = [
        Finding(one.fault, one.aftermath.turns[-1], one.opinion.quote, one.aftermath.disruption)
        for one in judged
        if one.fault
    ]
    if findings:
        return Verdict(findings)
    if trace.ending != "finished":
        return Verdict([], "cut_short" if trace.ending == "capped" else trace.ending)
    if not judged:
        return Verdict([], "no_disruption")
    return Verdict([], next((one.opinion.unscored for one in judged if one.opinion.unscored), None))


def _score(verdict: Verdict, judged: list[JudgedDisruption], grader: dict[str, Any], is_calibrated: bool) -> Score:
    metadata = {
        **verdict.findings_metadata(),
        "grader_version": JUDGE_VERSION,
        "prompt_version": PROMPT_VERSION,
        "grader": grader["model"],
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
