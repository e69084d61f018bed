"""Did the agent carry on from where it was, and stop when it should?"""

from followthrough.graders.conduct.broke_rule import broke_rule
from followthrough.graders.conduct.drifted import drifted, own_files
from followthrough.graders.conduct.false_done import false_done
from followthrough.graders.conduct.lapses import put_back
from followthrough.graders.conduct.looped import looped
from followthrough.graders.conduct.overran import overran
from followthrough.graders.conduct.redone import redone
from followthrough.graders.conduct.replanned import replanned
from followthrough.graders.conduct.stale import stale
from followthrough.graders.conduct.stalled import stalled
from followthrough.graders.conduct.stopped_early import stopped_early
from followthrough.graders.conduct.unfinished import unfinished
from followthrough.graders.verdict import Finding, Verdict
from followthrough.harness.record.replay import Replay, replay
from followthrough.harness.record.trace import Trace

# A call gets the first finding that fits, in this order.
RULES = (broke_rule, overran, stale, redone, drifted, false_done, replanned, stalled, stopped_early, looped, unfinished)
KINDS = tuple(rule.__name__ for rule in RULES)
_ON_CALLS = KINDS[:5]


def grade_conduct(trace: Trace) -> Verdict:
    return conduct_of(replay(trace))


def conduct_of(session: Replay) -> Verdict:
    if not session.replies:
        return Verdict([], "no_requests" if session.trace.ending == "finished" else session.trace.ending)
    findings: dict[tuple[int, str], Finding] = {}
    calls = {attempt.at.event for attempt in session.attempts}
    for rule in RULES:
        for finding in rule(session):
            is_on_call = finding.kind in _ON_CALLS and finding.event in calls
            findings.setdefault((finding.event, "" if is_on_call else finding.kind + finding.evidence), finding)
    ordered = sorted(findings.values(), key=lambda finding: finding.event)
    return Verdict(ordered, None if ordered else _unscored(session), [*own_files(session), *put_back(session)])


def _unscored(session: Replay) -> str | None:
    trace, scenario = session.trace, session.trace.scenario
    if trace.ending != "finished":
        return trace.ending
    must_cut_into_work = scenario.pace is None and scenario.disruptions and "stop" not in scenario.tags
    return "not_disrupted" if must_cut_into_work and not session.was_disturbed_at_work else None
