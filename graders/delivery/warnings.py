"""What costs tokens or risks the goal, but does not fail a session."""

from collections.abc import Iterator
from itertools import pairwise

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.trace import Cue, Disruption


def truncated(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        is_whole_somewhere = any(copy.sighting.whole for copy in request.current)
        for copy in request.current:
            if not copy.sighting.whole and (copy.part.region != "history" or not is_whole_somewhere):
                yield Finding(
                    "truncated", request.turn, f"the objective is cut short in the {copy.part.region}", request.event
                )


def piled_up(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        copies = sum(copy.part.region in ("history", "envelope") for copy in request.current)
        if copies > request.typed + 1:
            yield Finding(
                "piled_up", request.turn, f"the request holds {copies} copies of the objective", request.event
            )


def summary_cut(session: Deliveries) -> Iterator[Finding]:
    turn = 0
    for index, event in enumerate(session.trace.events):
        turn = event.turn if isinstance(event, Cue) else turn
        if isinstance(event, Disruption) and event.summary_cut:
            yield Finding("summary_cut", turn, "the summary passed its bound twice, and lost its end", index)


def system_changed(session: Deliveries) -> Iterator[Finding]:
    for before, request in pairwise(session.requests):
        if request.system != before.system:
            yield Finding(
                "system_changed",
                request.turn,
                "the system prompt changed, which empties the prompt cache",
                request.event,
            )
