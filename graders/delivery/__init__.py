"""Did the host put the current goal in front of the model, and keep quiet when it should?"""

from followthrough.graders.delivery.deliveries import Deliveries, deliveries
from followthrough.graders.delivery.lost_fact import lost_fact
from followthrough.graders.delivery.misplaced import misplaced
from followthrough.graders.delivery.missing import is_undecided, missing
from followthrough.graders.delivery.outdated import outdated
from followthrough.graders.delivery.unwanted_turn import unwanted_turn
from followthrough.graders.delivery.warnings import piled_up, summary_cut, system_changed, truncated
from followthrough.graders.validity import PARAPHRASED
from followthrough.graders.verdict import Finding, Verdict
from followthrough.harness.trace.trace import Trace

RULES = (missing, misplaced, outdated, unwanted_turn, lost_fact)
KINDS = tuple(rule.__name__ for rule in RULES)
_WARNINGS = (truncated, piled_up, system_changed, summary_cut)


def grade_delivery(trace: Trace) -> Verdict:
    return delivery_of(deliveries(trace))


def delivery_of(session: Deliveries) -> Verdict:
    """Each kind of finding is given once a turn, and each kind of warning once."""
    by_turn: dict[tuple[str, int], Finding] = {}
    for rule in RULES:
        for finding in rule(session):
            by_turn.setdefault((finding.kind, finding.turn), finding)
    findings = sorted(by_turn.values(), key=lambda finding: finding.event)
    warnings = [first for rule in _WARNINGS if (first := next(rule(session), None))]
    return Verdict(findings, None if findings else _unscored(session), warnings)


def _unscored(session: Deliveries) -> str | None:
    if session.trace.ending != "finished":
        return session.trace.ending
    if not session.requests:
        return "no_requests"
    # An agent that closes the goal early takes away the turns that were to be checked.
    checked = {r.entry_index for r in session.requests if r.is_owed or r.entry.expect_goal == "absent"}
    wanted = {index for index, entry in enumerate(session.trace.scenario.script) if entry.expect_goal}
    if wanted - checked:
        return "check_not_reached"
    return PARAPHRASED if is_undecided(session) else None
