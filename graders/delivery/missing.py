"""The goal is active and its objective is nowhere in an agent request."""

from collections.abc import Iterator

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.verdict import Finding


def missing(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        if request.is_owed and not request.current and request.entry.expect_goal != "absent":
            evidence = f"the goal {request.now.goal!r} is active, and the request does not hold its objective"
            yield Finding("missing", request.turn, evidence, request.event)
