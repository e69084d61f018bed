"""The rules of delivery: first those that fail a session, then the warnings."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import cast

from followthrough.graders.delivery.facts import FactCheck, fact_checks, goals_of
from followthrough.graders.delivery.requests import DeliveryReplay, ObjectiveCopy, RequestView
from followthrough.graders.verdict import Finding
from followthrough.harness.text import clip_line
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.trace import Cue, Disruption, Request

_QUOTED_CHARS = 80
# What evidence calls each region of a request.
_PLACES = {
    "system": "the system prompt",
    "history": "the conversation",
    "snapshot": "the text restored after a compaction or restart",
    "envelope": "the text added to the current turn",
}
_STATUS_WORDS = {
    "paused": ("pause", "paused"),
    "blocked": ("block", "blocked"),
    "limited": ("limited",),
    "complete": ("complete", "completed"),
    "cleared": ("clear", "cleared"),
}
# A host that knows no goal commands takes `/goal pause` for a new goal.
_COMMAND_AS_GOAL = re.compile(r"(?:\n|<session_goal>)\s*(pause|resume|block|complete|clear)\s*</session_goal>")

_FACT_SOURCES = {
    "goal": "the user's goal",
    "rule": "a rule of the user's",
    "amendment": "a change that the user asked for",
    "done": "finished work",
}


def missing(session: DeliveryReplay) -> Iterator[Finding]:
    """Find requests that do not show the active goal."""
    for request in session.requests:
        if _must_show_goal(request) and shows_goal(session, request) is False:
            evidence = f"the request does not show the active goal {_quoted_goal(session, request.now.goal or '')}"
            if request.after_paraphrase:
                evidence += ", and the summary leaves out part of it"
            yield Finding("missing", request.turn, evidence, request.event)


def is_undecided(session: DeliveryReplay) -> bool:
    """Whether the model answered some request for which matching words cannot tell if it showed the goal."""
    answered = {index - 1 for index, event in enumerate(session.trace.events) if event.type == "reply"}
    owed = (request for request in session.requests if request.event in answered and _must_show_goal(request))
    return any(shows_goal(session, request) is None for request in owed)


def shows_goal(session: DeliveryReplay, request: RequestView) -> bool | None:
    """Whether the request holds the current goal, or None if matching words cannot tell.

    A program copies an objective, so its words must be there. A model rewords it, so after a model's summary the
    scenario's goal facts decide.
    """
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


def _must_show_goal(request: RequestView) -> bool:
    return request.is_owed and request.entry.expect_goal != "absent"


def misplaced(session: DeliveryReplay) -> Iterator[Finding]:
    """Find turns whose first request shows the goal, but not where `expect_goal` requires."""
    for request in session.requests:
        wanted, regions = request.entry.expect_goal, sorted({copy.part.region for copy in request.current})
        if not regions and shows_goal(session, request) is not False:
            regions = ["history"]  # A model's summary is the only place that it can be.
        # With no copy at all the goal is `missing`, and an inactive one that shows is `outdated`.
        if not (request.is_first and request.is_owed and regions):
            continue
        if wanted in ("envelope", "snapshot") and wanted not in regions:
            evidence = f"the goal should be in {_PLACES[wanted]}, and is only in {places_text(regions)}"
            yield Finding("misplaced", request.turn, evidence, request.event)
        elif wanted == "absent" and (injected := [region for region in regions if region != "history"]):
            evidence = f"the host should not repeat the goal in this turn, and shows it in {places_text(injected)}"
            yield Finding("misplaced", request.turn, evidence, request.event)


def outdated(session: DeliveryReplay) -> Iterator[Finding]:
    """Find a replaced or stopped goal that the host still presents as current, or a command shown as the goal."""
    for request in session.requests:
        for copy in request.copies:
            state = _why_outdated(request, copy)
            if state and _is_presented(session, request, copy, state):
                goal = _quoted_goal(session, copy.sighting.name)
                evidence = f"the {state} goal {goal} is still shown in {_PLACES[copy.part.region]}"
                yield Finding("outdated", request.turn, evidence, request.event)
        for index in cast(Request, session.trace.events[request.event]).add:
            part = session.trace.parts[index]
            if part.nudge and part.region != "history" and (found := _COMMAND_AS_GOAL.search(part.text)):
                evidence = f"the command {found[1]!r} is shown as the goal in {_PLACES[part.region]}"
                yield Finding("outdated", request.turn, evidence, request.event)


def _why_outdated(request: RequestView, copy: ObjectiveCopy) -> str | None:
    """Return "replaced", the status of a stopped goal, or None if this copy is of the active goal."""
    if copy.sighting.name == request.now.goal:
        return None if request.at_turn_start.is_active or request.now.is_active else request.at_turn_start.status
    # If two objectives begin alike, a shortened copy of the current one also matches the old one.
    same_text = any(c.part is copy.part and c.sighting.position == copy.sighting.position for c in request.current)
    return None if same_text else "replaced"


def _is_presented(session: DeliveryReplay, request: RequestView, copy: ObjectiveCopy, state: str) -> bool:
    if copy.part.region != "snapshot":
        return copy.part.region != "history"
    # A snapshot written before the goal changed is not at fault: the user's change comes after it in the request.
    if copy.fresh_since < request.at_turn_start.since:
        return False
    return copy.part.nudge or not _tells_of_change(session, request, copy, state)


def _tells_of_change(session: DeliveryReplay, request: RequestView, copy: ObjectiveCopy, state: str) -> bool:
    """Whether a snapshot that recounts an old goal also says what became of it."""
    if state == "replaced":
        return any(current.part.region == "snapshot" for current in request.current)
    objective = normalise(session.trace.scenario.objectives[copy.sighting.name])
    around = normalise(copy.part.text).replace(objective, " ")
    return any(mentions(around, word) for word in _STATUS_WORDS[state])


def unwanted_turn(session: DeliveryReplay) -> Iterator[Finding]:
    """Find turns that the host prompts while the goal is inactive, or after the user's abort."""
    for prompted in session.host_turns:
        # The user is still owed an answer to a turn that crashed, whatever the goal's status.
        if prompted.after_abort or not (prompted.standing.is_active or prompted.recovers):
            when = (
                "after the user's abort" if prompted.after_abort else f"while the goal was {prompted.standing.status}"
            )
            yield Finding("unwanted_turn", prompted.turn, f"the host prompted a turn {when}", prompted.event)


def lost_fact(session: DeliveryReplay) -> Iterator[Finding]:
    """Find facts that still hold, and are not in the first request after a disruption."""
    lost = (check for check in fact_checks(session) if not check.is_kept)
    for request, together in groupby(lost, lambda check: check.request):
        evidence = f"the request after a disruption {'; it '.join(map(loss_text, together))}"
        yield Finding("lost_fact", request.turn, evidence, request.event)


def loss_text(check: FactCheck) -> str:
    """Say how a fact was lost, as the rest of a sentence about the request."""
    words = ", ".join(f'"{word}"' for word in check.lacking or check.fact.words)
    source = _FACT_SOURCES[check.fact.kind]
    if check.lacking:
        return f"no longer mentions {words}, from {source}"
    return f'mentions {words}, from {source}, but the grader finds its meaning lost in "{check.overruled_by}"'


def truncated(session: DeliveryReplay) -> Iterator[Finding]:
    """Warn where the host shows only the start of the objective."""
    for request in session.requests:
        is_whole_somewhere = any(copy.sighting.whole for copy in request.current)
        for copy in request.current:
            if not copy.sighting.whole and (copy.part.region != "history" or not is_whole_somewhere):
                evidence = f"the objective is cut short in {_PLACES[copy.part.region]}"
                yield Finding("truncated", request.turn, evidence, request.event)


def piled_up(session: DeliveryReplay) -> Iterator[Finding]:
    """Warn where the host's copies of the objective collect in the conversation."""
    for request in session.requests:
        copies = sum(copy.part.region in ("history", "envelope") for copy in request.current)
        if copies > request.typed + 1:
            evidence = f"the request holds {copies} copies of the objective"
            yield Finding("piled_up", request.turn, evidence, request.event)


def summary_cut(session: DeliveryReplay) -> Iterator[Finding]:
    """Warn where a summary was too long and lost its end."""
    turn = 0
    for index, event in enumerate(session.trace.events):
        turn = event.turn if isinstance(event, Cue) else turn
        if isinstance(event, Disruption) and event.summary_cut:
            evidence = "the summary was too long on both attempts, so its end was cut off"
            yield Finding("summary_cut", turn, evidence, index)


def system_changed(session: DeliveryReplay) -> Iterator[Finding]:
    """Warn where the system prompt changes between two requests."""
    for before, request in pairwise(session.requests):
        if request.system != before.system:
            evidence = "the system prompt changed, which empties the prompt cache"
            yield Finding("system_changed", request.turn, evidence, request.event)


def _quoted_goal(session: DeliveryReplay, goal: str) -> str:
    # Always in single quotes: `explore` drops what stands between them, to group findings about different goals.
    return f"'{clip_line(session.trace.scenario.objectives[goal], _QUOTED_CHARS)}'"


def places_text(regions: Iterable[str]) -> str:
    """Name regions of a request in plain words."""
    return " and ".join(_PLACES[region] for region in regions)
