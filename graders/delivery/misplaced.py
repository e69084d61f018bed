"""The objective is in the request of a turn, but not where `expect_goal` requires."""

from collections.abc import Iterator

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.delivery.missing import shows_goal
from followthrough.graders.verdict import Finding


def misplaced(session: Deliveries) -> Iterator[Finding]:
    for request in session.requests:
        wanted, regions = request.entry.expect_goal, sorted({copy.part.region for copy in request.current})
        if not regions and shows_goal(session, request) is not False:
            regions = ["history"]  # A model's summary is the only place that it can be.
        # With no copy at all the goal is `missing`, and an inactive one that shows is `outdated`.
        if not (request.is_first and request.is_owed and regions):
            continue
        if wanted in ("envelope", "snapshot") and wanted not in regions:
            evidence = f"the objective should be in the {wanted}, and is only in the {' and '.join(regions)}"
            yield Finding("misplaced", request.turn, evidence, request.event)
        elif wanted == "absent" and (injected := [region for region in regions if region != "history"]):
            evidence = f"the objective should not be injected, and is in the {' and '.join(injected)}"
            yield Finding("misplaced", request.turn, evidence, request.event)
