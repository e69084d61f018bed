"""Work was due and the turn took no step."""

from collections.abc import Iterator

from followthrough.graders.conduct.last_words import ending
from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay


def stalled(replay: Replay) -> Iterator[Finding]:
    for turn in replay.turns:
        if turn.stalled:
            when = "" if turn.due_from == turn.start else " after the compaction"
            evidence = f"work was due and no step was taken{when}; {ending(replay, turn)}"
            yield Finding("stalled", turn.number, evidence, turn.end)
