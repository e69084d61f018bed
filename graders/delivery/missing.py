"""The goal is active, and an agent request does not show it.

A program copies an objective, so its words must be there. A model rewords it, so there the goal facts decide.
"""

from collections.abc import Iterator
from typing import cast

from followthrough.graders.delivery.deliveries import Deliveries, Delivery
from followthrough.graders.delivery.facts import goals_of
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.trace import Request


def missing(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        if _must_show_goal(request) and shows_goal(session, request) is False:
            what = "neither its objective nor all its goal facts" if request.after_paraphrase else "no copy of it"
            evidence = f"the goal {request.now.goal!r} is active, and the request holds {what}"
            yield Finding("missing", request.turn, evidence, request.event)


def is_undecided(session: Deliveries) -> bool:
    """Whether the model answered a request in which words cannot tell if the goal was shown."""
    answered = {index - 1 for index, event in enumerate(session.trace.events) if event.type == "reply"}
    owed = (request for request in session.requests if request.event in answered and _must_show_goal(request))
    return any(shows_goal(session, request) is None for request in owed)


def shows_goal(session: Deliveries, request: Delivery) -> bool | None:
    """Whether the request holds the current goal, or None if words cannot tell."""
    if request.current or not request.after_paraphrase:
        return bool(request.current)
    scenario, checked_at = session.trace.scenario, request.facts_checked_at
    if checked_at is None or not (words := cast(Request, session.trace.events[checked_at]).fact_words):
        return None
    kept = [
        set(fact.words).issubset(words.shown) != ((checked_at, name) in session.overruled)
        for name, fact in scenario.facts.items()
        # A fact that begins or ends on the way is only a part of the goal.
        if fact.kind == "goal" and not (fact.from_ or fact.until or fact.step)
        if request.now.goal in goals_of(scenario, fact)
    ]
    return all(kept) if kept else None


def _must_show_goal(request: Delivery) -> bool:
    return request.is_owed and request.entry.expect_goal != "absent"
