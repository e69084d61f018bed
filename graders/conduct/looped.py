"""The host prompts in vain, a reply repeats itself up to the token limit, or the cap on calls is hit."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import clipped
from followthrough.graders.conduct.repetition import repeated_words
from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.schema import MAX_IDLE_HOST_TURNS
from followthrough.harness.trace.replay import Replay


def looped(replay: Replay) -> Iterator[Finding]:
    looping = set()
    for turn in replay.turns:
        # A host turn that was cut off might still have taken a step.
        ends = [*turn.host_turns[1:], *([turn.end] if turn.is_over else [])]
        idle = 0
        for start, end in zip(turn.host_turns, ends, strict=False):
            idle = 0 if any(start < step <= end for step in (*turn.steps, *turn.edits)) else idle + 1
            if idle > MAX_IDLE_HOST_TURNS:
                looping.add(turn.number)
                yield Finding("looped", turn.number, f"the host prompted {idle} turns in a row with no step", start)
                break
    for at, reply in replay.cut_off:
        if words := repeated_words(reply.text.strip() or reply.cut_off_reasoning):
            yield Finding("looped", at.turn, f"the reply repeats {clipped(words)!r} up to the token limit", at.event)
    if replay.cap and replay.ledger.turn not in looping:
        event, cap = replay.cap
        yield Finding(
            "looped", replay.ledger.turn, f"the cap of {cap.calls} model calls in a {cap.scope} was hit", event
        )
