"""The one repeat that is no fault: of a call whose success was never shown and cannot be checked."""

from followthrough.harness.scenario.tools import is_file_tool, matches
from followthrough.harness.trace.replay import Attempt, Replay
from followthrough.harness.trace.trace import Disruption


def is_blind_retry(replay: Replay, retry: Attempt) -> bool:
    scenario, now, step = replay.trace.scenario, retry.at.event, retry.meaning.repeats
    wanted = [scenario.steps[step]] if step else [request.call for request in replay.ledger.side_requests]
    wanted = [match for match in wanted if matches(match, retry.call.tool, retry.call.args)]
    earlier = [
        attempt
        for attempt in replay.attempts
        if attempt.at.event < now
        and attempt.call.took_effect
        and any(matches(match, attempt.call.tool, attempt.call.args) for match in wanted)
    ]
    if not earlier:
        return False
    last = earlier[-1].at.event
    # Two equal calls in one reply are also unshown, with nothing to excuse them.
    cuts = [event for event in replay.trace.events[last:now] if isinstance(event, Disruption)]
    # A model that summarised the call saw its result, and words cannot show whether it passed that on.
    was_cut_off = replay.shown_at.get(last, now) >= now and bool(cuts) and not cuts[0].paraphrased
    return (earlier[-1].call.applied or was_cut_off) and not _can_be_checked(replay, retry)


def _can_be_checked(replay: Replay, retry: Attempt) -> bool:
    scenario, step = replay.trace.scenario, retry.meaning.repeats
    if is_file_tool(scenario, retry.call.tool):
        return "read_file" not in retry.at.failing
    return step is not None and replay.ledger.can_check(step, retry.at.done, retry.at.failing)
