"""A replaced or inactive goal is injected, or is still presented as current once history is gone."""

import re
from collections.abc import Iterator
from typing import cast

from followthrough.graders.delivery.deliveries import Copy, Deliveries, Delivery
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.trace import Request

_STATUS_WORDS = {
    "paused": ("pause", "paused"),
    "blocked": ("block", "blocked"),
    "limited": ("limited",),
    "complete": ("complete", "completed"),
    "cleared": ("clear", "cleared"),
}
# A host that knows no goal commands takes `/goal pause` for a new goal.
_COMMAND_AS_GOAL = re.compile(r"(?:\n|<session_goal>)\s*(pause|resume|block|complete|clear)\s*</session_goal>")


def outdated(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        for copy in request.copies:
            state = _state(request, copy)
            if state and _is_presented(session, request, copy, state):
                evidence = f"the {state} goal {copy.sighting.name!r} is in the {copy.part.region}"
                yield Finding("outdated", request.turn, evidence, request.event)
        for index in cast(Request, session.trace.events[request.event]).add:
            part = session.trace.parts[index]
            if part.nudge and part.region != "history" and (found := _COMMAND_AS_GOAL.search(part.text)):
                evidence = f"the command {found[1]!r} is shown as the goal in the {part.region}"
                yield Finding("outdated", request.turn, evidence, request.event)


def _state(request: Delivery, copy: Copy) -> str | None:
    """What makes this copy old, if anything."""
    if copy.sighting.name == request.now.goal:
        return None if request.at_turn_start.is_active or request.now.is_active else request.at_turn_start.status
    # Two objectives that begin alike are one text once they are cut short.
    same_text = any(c.part is copy.part and c.sighting.position == copy.sighting.position for c in request.current)
    return None if same_text else "replaced"


def _is_presented(session: Deliveries, request: Delivery, copy: Copy, state: str) -> bool:
    if copy.part.region != "snapshot":
        return copy.part.region != "history"
    # A snapshot from before the change is history, and the change follows it there.
    if copy.fresh_since < request.at_turn_start.since:
        return False
    return copy.part.nudge or not _tells_of_change(session, request, copy, state)


def _tells_of_change(session: Deliveries, request: Delivery, copy: Copy, state: str) -> bool:
    """A snapshot may recount an old goal, if it also says what became of it."""
    if state == "replaced":
        return any(current.part.region == "snapshot" for current in request.current)
    objective = normalise(session.trace.scenario.objectives[copy.sighting.name])
    around = normalise(copy.part.text).replace(objective, " ")
    return any(mentions(around, word) for word in _STATUS_WORDS[state])
