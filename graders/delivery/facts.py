"""What became of each of a scenario's facts at each disruption."""

from collections.abc import Iterator
from dataclasses import dataclass

from followthrough.graders.delivery.deliveries import Deliveries, Delivery
from followthrough.harness.scenario.schema import Fact, Scenario
from followthrough.harness.trace.matching import holds_word, normalise
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Cue, Disruption, Request, Trace


@dataclass(frozen=True)
class FactCheck:
    """One fact that holds, in the first request after a disruption."""

    name: str
    fact: Fact
    request: Delivery
    lacking: list[str]
    """Those of its words that the request does not hold."""
    in_summary_only: bool
    was_at_risk: bool
    """It already held when the host compacted or resumed."""
    overruled_by: str | None
    """The grader's quote, if it shows the opposite of what the words do."""

    @property
    def is_kept(self) -> bool:
        return bool(self.lacking) if self.overruled_by else not self.lacking


def fact_checks(session: Deliveries) -> Iterator[FactCheck]:
    trace, scenario = session.trace, session.trace.scenario
    if not scenario.facts:
        return
    requests = {request.event: request for request in session.requests}
    done_at, played_at = steps_done(trace), dict[str | None, int]()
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
                    goals = goals_of(scenario, fact)
                    begins = [played_at.get(fact.from_, index) if fact.from_ else -1, last_start if goals else -1]
                    since = max(*begins, done_at.get(fact.step, index) if fact.step else -1)
                    has_ended = fact.until is not None and fact.until in played_at
                    if since < index and not has_ended and (not goals or _is_pursued(request, goals)):
                        yield FactCheck(
                            name,
                            fact,
                            request,
                            lacking=[word for word in fact.words if word not in words.shown],
                            in_summary_only=any(word in words.summarised for word in fact.words),
                            was_at_risk=max(since, last_look) < last_loss,
                            overruled_by=session.overruled.get((index, name)),
                        )
                last_look = index


def goals_of(scenario: Scenario, fact: Fact) -> set[str]:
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


def steps_done(trace: Trace) -> dict[str, int]:
    """The event at which each step was first taken, if any fact waits for a step."""
    if not any(fact.step for fact in trace.scenario.facts.values()):
        return {}
    taken = (attempt for attempt in reversed(replay(trace).attempts) if attempt.call.took_effect)
    return {key: attempt.at.event for attempt in taken for key in attempt.meaning.steps}
