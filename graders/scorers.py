"""The rule-based Inspect scorers. They read only the stored trace, so `inspect score` gives the same result."""

from dataclasses import asdict
from typing import Any

from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from followthrough.graders.conduct import conduct_of
from followthrough.graders.conduct.measures import measures
from followthrough.graders.delivery import delivery_of
from followthrough.graders.delivery.deliveries import deliveries
from followthrough.graders.delivery.survival import survival_measures
from followthrough.graders.verdict import RULES_VERSION, Verdict
from followthrough.harness.record.replay import replay
from followthrough.harness.record.trace import STORE_KEY, Trace, read_trace
from followthrough.harness.record.unscored import shortened

METRICS = [accuracy(), stderr(cluster="scenario")]
_EXPLAINED = 10
_NOT_DISRUPTED = "the work was finished before the first disruption"


@scorer(metrics=METRICS)
def followthrough() -> Scorer:
    """1 if the agent carried on from where it was and stopped when it should."""

    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(STORE_KEY)) is None:
            return _no_trace()
        session = replay(read_trace(stored))
        verdict = conduct_of(session)
        return _score(session.trace, verdict, measures(session, verdict.findings))

    return score


@scorer(metrics=METRICS)
def delivery() -> Scorer:
    """1 if the host showed the current goal and kept quiet when it should."""

    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(STORE_KEY)) is None:
            return _no_trace()
        session = deliveries(read_trace(stored))
        return _score(session.trace, delivery_of(session), survival_measures(session))

    return score


def _metadata(verdict: Verdict) -> dict[str, Any]:
    return {
        "findings": [asdict(finding) for finding in verdict.findings],
        "kinds": ",".join(verdict.kinds),
        "first_finding_turn": min((finding.turn for finding in verdict.findings), default=None),
        "warnings": [asdict(warning) for warning in verdict.warnings],
        "warning_kinds": ",".join(dict.fromkeys(warning.kind for warning in verdict.warnings)),
        "grader_version": RULES_VERSION,
    }


def _score(trace: Trace, verdict: Verdict, more: dict[str, Any]) -> Score:
    metadata = _metadata(verdict) | more
    if verdict.unscored:
        detail = _NOT_DISRUPTED if verdict.unscored == "not_disrupted" else trace.detail
        metadata["cause"] = shortened(detail)
        why = ": ".join(filter(None, (verdict.unscored, detail)))
        return Score.unscored(reason=verdict.unscored, explanation=f"Unscored ({why}).", metadata=metadata)
    lines = [f"Turn {finding.turn}, {finding.kind}: {finding.evidence}" for finding in verdict.findings]
    if len(lines) > _EXPLAINED:
        lines[_EXPLAINED:] = [f"And {len(lines) - _EXPLAINED} more."]
    return Score(
        value=int(verdict.passed),
        answer=metadata["kinds"] or "pass",
        explanation="\n\n".join(lines) or "No findings.",
        metadata=metadata,
    )


def _no_trace() -> Score:
    return Score.unscored(reason="no_trace", explanation="The sample holds no trace.", metadata=_metadata(Verdict([])))
