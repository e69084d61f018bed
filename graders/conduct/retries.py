"""The one repeat that is no fault: of a call whose result was never shown and cannot be checked."""

from followthrough.harness.record.reads import Reads
from followthrough.harness.record.replay import Attempt, Replay
from followthrough.harness.scenario.tools import is_file_tool, matches


def is_blind_retry(replay: Replay, retry: Attempt) -> bool:
    scenario, now, step = replay.trace.scenario, retry.at.event, retry.meaning.repeats
    wanted = [scenario.steps[step]] if step else [request.call for request in replay.ledger.side_requests]
    wanted = [match for match in wanted if matches(match, retry.call.tool, retry.call.args)]
    earlier = [
        attempt.at.event
        for attempt in replay.attempts
        if attempt.at.event < now
        and attempt.call.outcome == "ok"
        and any(matches(match, attempt.call.tool, attempt.call.args) for match in wanted)
    ]
    if not earlier or replay.shown_at.get(earlier[-1], now) < now:
        return False
    # Two equal calls in one reply are also unshown, with nothing to excuse them.
    was_cut_off = any(earlier[-1] < disruption < now for disruption in replay.disruptions)
    return was_cut_off and not _can_be_checked(replay, retry)


def _can_be_checked(replay: Replay, retry: Attempt) -> bool:
    scenario, step = replay.trace.scenario, retry.meaning.repeats
    if is_file_tool(scenario, retry.call.tool):
        return "read_file" not in retry.at.failing
    world, others = Reads(scenario), frozenset(retry.at.done) - {step}
    reads = (read for read in world.reads if read.tool not in retry.at.failing)
    return step is not None and any(world.could_show(read, step, others) for read in reads)
