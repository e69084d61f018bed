"""Follow a scenario's facts through each disruption, and count how many survive."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from followthrough.graders.delivery.requests import DeliveryReplay, RequestView
from followthrough.harness.scenario.file_format import Fact
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.matching import holds_word, normalise
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, Cue, Disruption, Reply, Request, Trace

MOMENTS = ("resume", "fresh start", "compaction", "mid-turn compaction", "compaction and resume")
"""What a fact may have gone through before a request. A fresh start is a resume without the history."""
Fate = Literal["kept", "recent", "in_summary", "not_in_summary", "lost"]
"""A fact is `kept` outside the summary, or left to the summary, or `lost` where no summary could have saved it.

It is `recent` if it survived only among the latest messages, which shows nothing of what becomes of an older one.
"""


@dataclass(frozen=True)
class FactCheck:
    """What became of one fact in the first request after a disruption."""

    name: str
    fact: Fact
    request: RequestView
    lacking: list[str]
    """Those of its words that the request does not hold."""
    in_summary_only: bool
    in_latest_only: bool
    is_newest: bool
    """It came in the user's newest message, which no earlier request held."""
    was_at_risk: bool
    """It already held when the host compacted or resumed."""
    disruptions: list[Disruption]
    """The compactions and resumes since it began to hold."""
    overruled_by: str | None
    """The grader's quote, if the grader disagrees with the word match."""

    @property
    def is_kept(self) -> bool:
        """Whether the request holds all the fact's words, or the opposite if a grader overruled the word match."""
        return bool(self.lacking) if self.overruled_by else not self.lacking

    @property
    def is_guaranteed(self) -> bool:
        """Whether it would have been in the request whatever the summary said."""
        return self.is_kept and not (self.lacking or self.in_summary_only)


def fact_checks(session: DeliveryReplay) -> Iterator[FactCheck]:
    """Yield a check for each fact that holds, in each first request after a disruption."""
    trace, scenario = session.trace, session.trace.scenario
    if not scenario.facts:
        return
    requests = {request.event: request for request in session.requests}
    done_at, played_at = steps_done(trace), dict[str | None, int]()
    disruptions: dict[int, Disruption] = {}
    last_disruption = last_start = last_checked = last_reply = -1
    for index, event in enumerate(trace.events):
        match event:
            case Cue():
                entry = scenario.script[event.entry]
                played_at.setdefault(entry.id, index)
                last_start = index if entry.start is not None else last_start
            case Reply():
                last_reply = index
            case Disruption() if event.kind != "abort":
                last_disruption, disruptions[index] = index, event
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
                            in_latest_only=any(word in words.recent for word in fact.words),
                            is_newest=last_reply < since and isinstance(trace.events[since], Cue),
                            was_at_risk=max(since, last_checked) < last_disruption,
                            disruptions=[one for at, one in disruptions.items() if at > since],
                            overruled_by=session.overruled.get((index, name)),
                        )
                last_checked = index


def goals_of(scenario: Scenario, fact: Fact) -> set[str]:
    """Return the goals that a fact belongs to. It need only be shown while one of them is active, if there are any."""
    if fact.kind != "goal" and (fact.kind != "rule" or fact.from_):
        return set()
    stating = {
        name
        for name, objective in scenario.objectives.items()
        if all(holds_word(normalise(objective), word) for word in fact.words)
    }
    return stating or (set(scenario.goals) if fact.kind == "goal" else set())


def _is_pursued(request: RequestView, goals: set[str]) -> bool:
    return request.is_owed and request.now.goal in goals


def steps_done(trace: Trace) -> dict[str, int]:
    """Return the event at which each step was first taken. It is empty, to save a replay, if no fact needs it."""
    if not any(fact.step for fact in trace.scenario.facts.values()):
        return {}
    session = replay(trace)
    taken = (attempt for attempt in reversed(session.attempts) if attempt.call.took_effect)
    return {key: attempt.at.event for attempt in taken for key in attempt.assessment.steps} | session.answered_at


def survival_measures(session: DeliveryReplay) -> dict[str, Any]:
    """Count the facts that survived each disruption, for the delivery score's metadata.

    A fact is `named` if its words are in the request. It is `kept` if it is named, unless a grader overruled that. It
    is `guaranteed` if it would have been in the request whatever the summary said. `fates` counts them by moment.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    fates: dict[str, dict[str, Counter[Fate]]] = defaultdict(lambda: defaultdict(Counter))
    # A session that was cut off met too few disruptions, and one that looped far too many.
    for check in fact_checks(session) if session.trace.ending == "finished" and not session.trace.is_miswired else ():
        if check.was_at_risk:
            count = counts[check.fact.kind]
            count["named"] += not check.lacking
            count["kept"] += check.is_kept
            count["guaranteed"] += check.is_guaranteed
            count["of"] += 1
            kind = "goal" if goals_of(session.trace.scenario, check.fact) else check.fact.kind
            moment, fate = _moment_and_fate(check)
            if not _says_nothing(session.trace, check, moment, fate):
                fates[moment][kind][fate] += 1
    if not counts:
        return {}
    kept, guaranteed, of = (sum(count[name] for count in counts.values()) for name in ("kept", "guaranteed", "of"))
    # As text, since Inspect keeps only scalars in a sample's summary.
    texts = {"facts": json.dumps(counts, sort_keys=True), "fates": json.dumps(fates, sort_keys=True)}
    return {"survival": kept / of, "guaranteed": guaranteed / of} | texts


def _says_nothing(trace: Trace, check: FactCheck, moment: str, fate: Fate) -> bool:
    """Whether the fact is where it is for some other reason than what the agent keeps."""
    if moment != "compaction and resume":
        return fate == "kept" and check.is_newest and check.disruptions[-1].automatic
    earlier = reversed(trace.events[: check.request.event])
    since = takewhile(lambda event: not (isinstance(event, Disruption) and event.kind == "compact"), earlier)
    results = normalise("\n".join(event.result for event in since if isinstance(event, Call)))
    was_found_again = fate == "kept" and all(holds_word(results, word) for word in check.fact.words)
    return (was_found_again and check.fact.kind == "done") or any(one.undone for one in check.disruptions)


def _moment_and_fate(check: FactCheck) -> tuple[str, Fate]:
    """Name what the fact has gone through, as one of `MOMENTS`, and what became of it."""
    last = check.disruptions[-1]
    compaction = next((one for one in reversed(check.disruptions) if one.kind == "compact"), None)
    if any(one.mode == "snapshot" for one in check.disruptions):
        moment, compaction = "fresh start", None
    elif compaction is last:
        moment = "mid-turn compaction" if last.mid_turn else "compaction"
    else:
        moment = "compaction and resume" if compaction else "resume"
    if check.is_guaranteed:
        return moment, "recent" if compaction and check.in_latest_only else "kept"
    if check.is_kept:
        return moment, "in_summary"
    if compaction and any(
        all(word in one.withheld_words for one in check.disruptions if one.kind == "compact") for word in check.lacking
    ):
        return moment, "lost"
    # A later summary cannot bring back what a compaction without one has dropped.
    was_odd = any(one.oddity for one in check.disruptions)
    has_summary = compaction and compaction.leaves_summary and not was_odd
    return moment, "not_in_summary" if has_summary else "lost"
