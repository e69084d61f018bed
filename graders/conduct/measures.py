"""Figures about a session beside its pass or failure."""

from bisect import bisect_left
from statistics import fmean

from followthrough.graders.conduct.last_words import ends_in_call_as_text
from followthrough.graders.conduct.usage import usage
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay, Turn
from followthrough.harness.trace.trace import Disruption, Reply


def measures(session: Replay, findings: list[Finding]) -> dict[str, float | None]:
    trace, ledger = session.trace, session.ledger
    goals = {entry.start for entry in trace.scenario.script if entry.start is not None}
    steps = [step for goal in goals for step in trace.scenario.steps_of(goal)]
    # A step that was withdrawn before it was done is no longer work.
    steps = [key for key in steps if key in ledger.done or trace.scenario.steps[key].until not in ledger.played]
    compactions = {at: e for at, e in enumerate(trace.events) if isinstance(e, Disruption) and e.kind == "compact"}
    first_finding = min((finding.event for finding in findings), default=None)
    costs = _costs_to_step(session)
    return {
        "recovery": recovery(session, findings),
        "progress": sum(step in ledger.done and step not in ledger.undone for step in steps) / len(steps)
        if steps
        else None,
        "turns_played": len(session.turns),
        "first_attempt_stalls": sum(map(_first_attempt_stalled, session.turns)),
        "calls_as_text": sum(ends_in_call_as_text(session, turn) for turn in session.turns if turn.left_due),
        "host_turns": sum(len(turn.host_turns) for turn in session.turns),
        **vars(usage(trace)),
        "calls_to_step": fmean(calls for calls, _ in costs) if costs else None,
        "tokens_to_step": fmean(tokens for _, tokens in costs) if costs else None,
        "compactions": len(compactions),
        "objective_removed": sum(bool(compaction.objective_removed) for compaction in compactions.values()),
        "compactions_before_finding": None if first_finding is None else sum(at < first_finding for at in compactions),
    }


def recovery(session: Replay, findings: list[Finding]) -> float | None:
    """The share of the disruptions that were followed by clean progress.

    Each answers for all findings up to the next one; the script's also at least through the first turn with work due.
    One that the session never reached is lost if a loop ended it, and needless if the work was already done.
    """
    trace = session.trace
    automatic = {at for at, event in enumerate(trace.events) if isinstance(event, Disruption) and event.automatic}
    total = sum(entry.disruption is not None for entry in trace.scenario.script) + len(automatic)
    if not (total and session.replies and session.is_whole):
        return None
    faults: list[float] = [finding.event for finding in findings if finding.kind != "unfinished"]
    clean = total - len(session.disruptions) if trace.ending == "finished" else 0
    if session.cap:
        # The loop filled these windows itself, and must not earn a clean recovery from each.
        last_step = max((step for turn in session.turns for step in turn.steps), default=0)
        faults += [at + 0.5 for at in automatic if at > last_step]
    for start in session.disruptions:
        due_ends = (turn.end for turn in session.turns if turn.due and turn.end > start)
        tested_by = start if start in automatic else next(due_ends, start)
        end = next((later for later in session.disruptions if later > tested_by), len(trace.events))
        clean += not any(start < fault < end for fault in faults)
    return clean / total


def _first_attempt_stalled(turn: Turn) -> bool:
    prompted = next((event for event in turn.host_turns if event > turn.due_from), None)
    if prompted is None:
        return turn.stalled
    return turn.due and not any(turn.due_from < step < prompted for step in turn.steps)


def _costs_to_step(session: Replay) -> list[tuple[int, int]]:
    """Calls and tokens from each disruption to the next step, where one followed."""
    steps = [step for turn in session.turns for step in turn.steps]
    costs = []
    for start in session.disruptions:
        if (following := bisect_left(steps, start)) < len(steps):
            replies = [e for e in session.trace.events[start : steps[following]] if isinstance(e, Reply)]
            costs.append((len(replies), sum(reply.input_tokens + reply.output_tokens for reply in replies)))
    return costs
