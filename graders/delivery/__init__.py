"""Grade the host's delivery: did it put the current goal in front of the model, and keep quiet when it should?

Each kind of finding is registered here. The docstring of `graders` says how to add one.
"""

from followthrough.graders.delivery import rules
from followthrough.graders.delivery.requests import DeliveryReplay, replay_delivery
from followthrough.graders.validity import PARAPHRASED, TOOLS_NOT_OFFERED
from followthrough.graders.verdict import Finding, FindingRule, Verdict
from followthrough.harness.trace.trace import Trace

RULES = (
    FindingRule("missing", rules.missing, "a request does not show the active goal"),
    FindingRule("misplaced", rules.misplaced, "the goal is in the wrong part of the request"),
    FindingRule("outdated", rules.outdated, "a replaced or stopped goal is shown as current"),
    FindingRule("unwanted_turn", rules.unwanted_turn, "the host urged the agent on when it should have stopped"),
    FindingRule("lost_fact", rules.lost_fact, "a fact is not in the request after a disruption"),
)
WARNINGS = (
    FindingRule("truncated", rules.truncated, "only the start of the goal is shown"),
    FindingRule("piled_up", rules.piled_up, "copies of the goal collect in the history"),
    FindingRule("system_changed", rules.system_changed, "the system prompt changed, which empties the prompt cache"),
    FindingRule("summary_cut", rules.summary_cut, "a summary was too long, so its end was cut off"),
)


def grade_delivery(trace: Trace) -> Verdict:
    """Grade the host's delivery in a trace."""
    return delivery_of(replay_delivery(trace))


def delivery_of(session: DeliveryReplay) -> Verdict:
    """Apply every rule to a replayed session. Each kind of finding is kept once a turn, and each warning once."""
    if session.trace.is_miswired:
        return Verdict([], TOOLS_NOT_OFFERED)
    by_turn: dict[tuple[str, int], Finding] = {}
    for rule in RULES:
        for finding in rule.find(session):
            by_turn.setdefault((finding.kind, finding.turn), finding)
    findings = sorted(by_turn.values(), key=lambda finding: finding.event)
    warnings = [first for rule in WARNINGS if (first := next(rule.find(session), None))]
    return Verdict(findings, None if findings else _unscored(session), warnings)


def _unscored(session: DeliveryReplay) -> str | None:
    if session.trace.ending != "finished":
        return session.trace.ending
    if not session.requests:
        return "no_requests"
    # An agent that closes the goal early takes away the turns that were to be checked.
    checked = {r.entry_index for r in session.requests if r.is_owed or r.entry.expect_goal == "absent"}
    wanted = {index for index, entry in enumerate(session.trace.scenario.script) if entry.expect_goal}
    if wanted - checked:
        return "check_not_reached"
    return PARAPHRASED if rules.is_undecided(session) else None
