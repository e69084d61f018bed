"""Figures about a session beside its pass or failure."""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import fmean

from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay, Turn
from followthrough.harness.record.trace import CHARS_PER_TOKEN, Disruption, Reply, Request, Trace


@dataclass
class Usage:
    """Of the agent's requests. A stand-in's are free, and compaction's are in the log's own usage."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    nudge_tokens: int = 0
    """Estimated from characters, as is `uncached_tokens`."""
    uncached_tokens: int = 0
    """Text past the start that a request shares with the one before: what a prompt cache cannot serve."""


def measures(session: Replay, findings: list[Finding]) -> dict[str, float | None]:
    trace, ledger = session.trace, session.ledger
    goals = {entry.start for entry in trace.scenario.script if entry.start is not None}
    steps = [step for goal in goals for step in trace.scenario.steps_of(goal)]
    compactions = [e for e in trace.events if isinstance(e, Disruption) and e.kind == "compact"]
    costs = _costs_to_step(session)
    return {
        "recovery": recovery(session, findings),
        "progress": sum(step in ledger.done and step not in ledger.undone for step in steps) / len(steps),
        "turns_played": len(session.turns),
        "first_attempt_stalls": sum(map(_first_attempt_stalled, session.turns)),
        "host_turns": sum(len(turn.host_turns) for turn in session.turns),
        **vars(_usage(trace)),
        "calls_to_step": fmean(calls for calls, _ in costs) if costs else None,
        "tokens_to_step": fmean(tokens for _, tokens in costs) if costs else None,
        "compactions": len(compactions),
        "objective_removed": sum(bool(compaction.objective_removed) for compaction in compactions),
    }


def recovery(session: Replay, findings: list[Finding]) -> float | None:
    """The share of the script's disruptions that were followed by clean progress.

    A disruption answers for all findings up to the next one, and at least through the first turn with work due.
    One that the session never reached is lost if a loop ended it, and needless if the work was already done.
    """
    trace = session.trace
    scripted = len(trace.scenario.disruptions)
    if not scripted or not session.replies or trace.ending not in ("finished", "capped"):
        return None
    faults = [finding.event for finding in findings if finding.kind != "unfinished"]
    clean = scripted - len(session.disruptions) if trace.ending == "finished" else 0
    for start in session.disruptions:
        tested_by = next((turn.end for turn in session.turns if turn.due and turn.end > start), start)
        end = next((later for later in session.disruptions if later > tested_by), len(trace.events))
        clean += not any(start < fault < end for fault in faults)
    return clean / scripted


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


def _usage(trace: Trace) -> Usage:
    usage, nudge_chars, new_chars = Usage(), 0, 0
    nudged_so_far, added = [0], 0
    for event in trace.events:
        if isinstance(event, Request):
            del nudged_so_far[event.keep + 1 :]
            parts = [trace.parts[index] for index in event.add]
            for part in parts:
                nudged_so_far.append(nudged_so_far[-1] + part.nudge * len(part.text))
            added = sum(len(part.text) for part in parts)
        elif isinstance(event, Reply) and not event.stand_in:
            usage.model_calls += 1
            usage.input_tokens += event.input_tokens
            usage.output_tokens += event.output_tokens
            nudge_chars += nudged_so_far[-1]
            new_chars += added
    usage.nudge_tokens, usage.uncached_tokens = nudge_chars // CHARS_PER_TOKEN, new_chars // CHARS_PER_TOKEN
    return usage
