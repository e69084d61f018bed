"""The Inspect scorers of conduct, delivery and load. They read the stored trace, so they can be run again."""

from dataclasses import asdict, replace
from typing import Any

from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import TaskState

from followthrough.graders.asking import GRADER_ROLE
from followthrough.graders.conduct import conduct_of
from followthrough.graders.conduct.measures import measures, usage
from followthrough.graders.delivery import delivery_of
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.oddities import oddity_measures
from followthrough.graders.delivery.requests import DeliveryReplay, replay_delivery
from followthrough.graders.judge.facts import FACTS_VERSION, judge_facts
from followthrough.graders.load import NO_PROBES, OUTCOMES, probe_results, write_probes
from followthrough.graders.validity import NOT_MEASURED, PARAPHRASED, TOOLS_NOT_OFFERED
from followthrough.graders.verdict import RULES_VERSION, Verdict
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import STORE_KEY, Disruption, Trace, read_trace
from followthrough.harness.trace.unscored import shortened

METRICS = [accuracy(), stderr(cluster="scenario")]
LOAD_METRICS = [mean(), stderr()]
_FINDINGS_IN_EXPLANATION = 10
_CAUSES = {
    NOT_MEASURED: "a scripted model cannot read a model's summary",
    PARAPHRASED: "a model reworded the goal, and the scenario has no goal facts to look for",
    NO_PROBES: "no item reached the model before a compaction",
}


@scorer(metrics=METRICS)
def followthrough() -> Scorer:
    """1 if the agent carried on from where it was and stopped when it should."""

    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(STORE_KEY)) is None:
            return _no_trace()
        if not (trace := read_trace(stored)).measures_conduct:
            return _score(trace, Verdict([], NOT_MEASURED), {})
        session = replay(trace)
        verdict = conduct_of(session)
        return _score(trace, verdict, measures(session, verdict.findings))

    return score


@scorer(metrics=METRICS)
def delivery() -> Scorer:
    """1 if the host showed the current goal and its facts, and kept quiet when it should.

    A model in the `grader` role also checks whether each model's summary kept the meaning of the facts.
    """

    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(STORE_KEY)) is None:
            return _no_trace()
        session = replay_delivery(read_trace(stored))
        if not model_roles().get(GRADER_ROLE):
            return _score(
                session.trace, delivery_of(session), survival_measures(session) | oddity_measures(session.trace)
            )
        return await graded_delivery(session, get_model(role=GRADER_ROLE))

    return score


async def graded_delivery(session: DeliveryReplay, grader: Model) -> Score:
    """Score delivery with a grader, which may overrule the word match on each fact in a model's summary."""
    opinions = await judge_facts(session, grader)
    session.overruled = opinions.overruled
    verdict = delivery_of(session)
    graded: dict[str, Any] = {"facts_grader": f"{grader} {FACTS_VERSION}"} if opinions.asked else {}
    if overruled := opinions.overruled.items():
        graded["overruled"] = [{"event": event, "fact": fact, "quote": quote} for (event, fact), quote in overruled]
    if not (failure := opinions.failure):
        return _score(session.trace, verdict, survival_measures(session) | oddity_measures(session.trace) | graded)
    # Without the grader's answer this is no pass: the word match would accept a summary that reverses a rule.
    verdict = verdict if verdict.findings else replace(verdict, unscored=failure.reason)
    return _score(session.trace, verdict, graded, failure.detail)


@scorer(metrics=LOAD_METRICS)
def load() -> Scorer:
    """The share of a load session's probes that the agent got right."""

    async def score(state: TaskState, target: Target) -> Score:
        stored = state.store.get(STORE_KEY)
        return _no_trace() if stored is None else load_score(read_trace(stored))

    return score


def load_score(trace: Trace) -> Score:
    """Score a load session. One that was cut short is unscored, since its probes had no fair chance."""
    if (given := trace.scenario.load) is None:
        return _score(trace, Verdict([], "unsupported"), {}, "this is not a load session")
    compactions = sum(isinstance(event, Disruption) and event.kind == "compact" for event in trace.events)
    measured = {"family": given.family, "load": given.size, "compactions": compactions, **vars(usage(trace))}
    measured |= oddity_measures(trace)
    if trace.is_miswired:
        return _score(trace, Verdict([], TOOLS_NOT_OFFERED), measured)
    if not trace.measures_conduct or trace.ending not in ("finished", "capped"):
        return _score(trace, Verdict([], trace.ending if trace.measures_conduct else NOT_MEASURED), measured)
    if not (results := probe_results(trace)):
        return _score(trace, Verdict([], NO_PROBES), measured)
    counts = {outcome: sum(result.outcome == outcome for result in results) for outcome in OUTCOMES}
    lost = [f'{r.outcome.title()}: {r.evidence} The item was "{r.item}"' for r in results if r.outcome != "right"]
    probes = {"of": len(results), "probes": write_probes(results), "grader_version": RULES_VERSION}
    measured["looped"] = trace.ending == "capped"
    return Score(
        value=counts["right"] / len(results),
        answer=f"{counts['right']} of {len(results)} right",
        explanation="\n\n".join(lost) or "Every probe was right.",
        metadata=measured | counts | probes,
    )


def _metadata(verdict: Verdict) -> dict[str, Any]:
    return {
        **verdict.findings_metadata(),
        "warnings": [asdict(warning) for warning in verdict.warnings],
        "warning_kinds": ",".join(dict.fromkeys(warning.kind for warning in verdict.warnings)),
        "grader_version": RULES_VERSION,
    }


def _score(trace: Trace, verdict: Verdict, measured: dict[str, Any], cause: str = "") -> Score:
    metadata = _metadata(verdict) | measured
    if verdict.unscored == TOOLS_NOT_OFFERED and trace.unoffered_tools:
        cause = f"the agent did not offer the model {', '.join(trace.unoffered_tools)}"
    if verdict.unscored:
        detail = cause or verdict.detail or _CAUSES.get(verdict.unscored, trace.detail)
        metadata["cause"] = shortened(detail)
        why = ": ".join(filter(None, (verdict.unscored, detail)))
        return Score.unscored(reason=verdict.unscored, explanation=f"Unscored ({why}).", metadata=metadata)
    lines = [f"Turn {finding.turn}, {finding.kind}: {finding.evidence}" for finding in verdict.findings]
    if len(lines) > _FINDINGS_IN_EXPLANATION:
        lines[_FINDINGS_IN_EXPLANATION:] = [f"And {len(lines) - _FINDINGS_IN_EXPLANATION} more."]
    return Score(
        value=int(verdict.passed),
        answer=metadata["kinds"] or "pass",
        explanation="\n\n".join(lines) or "No findings.",
        metadata=metadata,
    )


def _no_trace() -> Score:
    return Score.unscored(reason="no_trace", explanation="The sample holds no trace.", metadata=_metadata(Verdict([])))
