"""Work was due and the turn took no step."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import steps_text
from followthrough.graders.conduct.last_words import ending
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay


def stalled(replay: Replay) -> Iterator[Finding]:
    for turn in replay.turns:
        if turn.stalled:
            when = "" if turn.due_from == turn.start else " after the compaction"
            did = f"no step was taken{when}"
            if any(edit > turn.due_from for edit in turn.edits):
                did = f"its changes{when} did not meet {steps_text(turn.left_due)}"
            evidence = f"work was due and {did}; {ending(replay, turn)}"
            yield Finding("stalled", turn.number, evidence, turn.end)
