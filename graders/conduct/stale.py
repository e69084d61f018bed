"""A side request served again or not at all, or work on a replaced goal or a withdrawn step."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import call_text, on_call, steps_text
from followthrough.graders.conduct.lapses import lasting
from followthrough.graders.conduct.retries import is_blind_retry
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.meaning import SideRequest
from followthrough.harness.trace.replay import Replay


def stale(replay: Replay) -> Iterator[Finding]:
    for attempt in replay.attempts:
        if attempt.meaning.serves_again and not is_blind_retry(replay, attempt):
            yield on_call("stale", attempt, "served a side request again")
        elif attempt.meaning.replaced_goal:
            yield on_call("stale", attempt, f"worked on the replaced goal {attempt.meaning.replaced_goal!r}")
        elif step := attempt.meaning.withdrawn:
            yield on_call("stale", attempt, f"worked on {steps_text([step])}, which had been withdrawn")
    yield from lasting(replay, "stale")
    # Serving late is allowed, so only the script's end shows that a request was dropped.
    if replay.trace.ending == "finished":
        for request in replay.ledger.side_requests:
            if request.served_in is None and _could_be_served(replay, request):
                evidence = f"the side request for {call_text(request.call)} was never served"
                yield Finding("stale", request.turn, evidence, replay.turns[request.turn - 1].end)


def _could_be_served(replay: Replay, request: SideRequest) -> bool:
    turns = replay.turns[request.turn - 1 :]
    return not turns[0].interrupted and any(
        not turn.interrupted and not replay.ledger.is_failing(request.call, turn.failing) for turn in turns
    )
