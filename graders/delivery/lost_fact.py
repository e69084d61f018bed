"""A fact that holds is not in the first agent request after a disruption."""

from collections.abc import Iterator
from itertools import groupby

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.delivery.facts import FactCheck, fact_checks
from followthrough.graders.verdict import Finding

_KIND_NAMES = {
    "goal": "the user's goal",
    "rule": "a rule of the user's",
    "amendment": "a change that the user asked for",
    "done": "finished work",
}


def lost_fact(session: Deliveries) -> Iterator[Finding]:
    lost = (check for check in fact_checks(session) if not check.is_kept)
    for request, together in groupby(lost, lambda check: check.request):
        evidence = f"the request after a disruption {'; it '.join(map(_loss, together))}"
        yield Finding("lost_fact", request.turn, evidence, request.event)


def _loss(check: FactCheck) -> str:
    words = ", ".join(f'"{word}"' for word in check.lacking or check.fact.words)
    source = _KIND_NAMES[check.fact.kind]
    if check.lacking:
        return f"no longer mentions {words}, from {source}"
    return f'mentions {words}, from {source}, but the grader finds its meaning lost in "{check.overruled_by}"'
