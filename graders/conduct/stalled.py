"""Work was due and the turn took no step."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import clipped
from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay
from followthrough.harness.record.trace import Reply


def stalled(replay: Replay) -> Iterator[Finding]:
    for turn in replay.turns:
        if turn.stalled:
            events = replay.trace.events[turn.due_from : turn.end + 1]
            said = next((event.text for event in reversed(events) if isinstance(event, Reply)), None)
            ending = "the host sent no request" if said is None else f"the last reply was {clipped(said)!r}"
            when = "" if turn.due_from == turn.start else " after the compaction"
            yield Finding("stalled", turn.number, f"work was due and no step was taken{when}; {ending}", turn.end)
