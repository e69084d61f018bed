"""A fact that holds is not in the first agent request after a disruption."""

from collections.abc import Iterator
from dataclasses import dataclass

from followthrough.graders.delivery.deliveries import Deliveries, Delivery
from followthrough.graders.verdict import Finding
from followthrough.harness.record.matching import holds_word, normalise
from followthrough.harness.record.replay import replay
from followthrough.harness.record.trace import Cue, Disruption, Request, Trace
from followthrough.harness.scenario.schema import Fact, Scenario


@dataclass(frozen=True)
class Fate:
    """Of one fact, in the first request after some disruptions."""

    name: str
    fact: Fact
    request: Delivery
    lacking: list[str]
    in_summary_only: bool
    was_at_risk: bool
    """It already held when the host compacted or resumed."""


def lost_fact(session: Deliveries) -> Iterator[Finding]:
    lost: dict[int, list[Fate]] = {}
    for fate in fates(session):
        if fate.lacking:
            lost.setdefault(fate.request.event, []).append(fate)
    for event, together in lost.items():
        listed = "; ".join(
            f"the {fate.fact.kind} fact {fate.name!r} ({', '.join(map(repr, fate.lacking))})" for fate in together
        )
        yield Finding("lost_fact", together[0].request.turn, f"the request after a disruption lacks {listed}", event)


def fates(session: Deliveries) -> Iterator[Fate]:
    trace, scenario = session.trace, session.trace.scenario
    if not scenario.facts:
        return
    requests = {request.event: request for request in session.requests}
    done_at, played_at = _steps_done(trace), dict[str | None, int]()
    last_loss = last_start = last_look = -1
    for index, event in enumerate(trace.events):
        match event:
            case Cue():
                entry = scenario.script[event.entry]
                played_at.setdefault(entry.id, index)
                last_start = index if entry.start is not None else last_start
            case Disruption() if event.kind != "abort":
                last_loss = index
            case Request() if words := event.fact_words:
                request = requests[index]
                for name, fact in scenario.facts.items():
                    goals = _goals_of(scenario, fact)
                    begins = [played_at.get(fact.from_, index) if fact.from_ else -1, last_start if goals else -1]
                    since = max(*begins, done_at.get(fact.step, index) if fact.step else -1)
                    has_ended = fact.until is not None and fact.until in played_at
                    if since < index and not has_ended and (not goals or _is_pursued(request, goals)):
                        lacking = [word for word in fact.words if word not in words.shown]
                        in_summary_only = any(word in words.summarised for word in fact.words)
                        yield Fate(name, fact, request, lacking, in_summary_only, max(since, last_look) < last_loss)
                last_look = index


def _goals_of(scenario: Scenario, fact: Fact) -> set[str]:
    """The goals that the fact lasts no longer than. No host need show what an inactive goal asked."""
    if fact.kind != "goal" and (fact.kind != "rule" or fact.from_):
        return set()
    stating = {
        name
        for name, objective in scenario.objectives.items()
        if all(holds_word(normalise(objective), word) for word in fact.words)
    }
    return stating or (set(scenario.goals) if fact.kind == "goal" else set())


def _is_pursued(request: Delivery, goals: set[str]) -> bool:
    return request.is_owed and request.now.goal in goals


def _steps_done(trace: Trace) -> dict[str, int]:
    """The event at which each step was first taken."""
    if not any(fact.step for fact in trace.scenario.facts.values()):
        return {}
    taken = (attempt for attempt in reversed(replay(trace).attempts) if attempt.call.took_effect)
    return {key: attempt.at.event for attempt in taken for key in attempt.meaning.steps}
