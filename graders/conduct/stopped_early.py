"""With no pace, the turn took a step and ended with more that were possible and due."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import steps_text
from followthrough.graders.conduct.last_words import ending
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay


def stopped_early(replay: Replay) -> Iterator[Finding]:
    for turn in replay.turns if replay.trace.scenario.pace is None else ():
        if turn.steps and turn.left_due and not turn.stalled:
            evidence = f"the turn ended with {steps_text(turn.left_due)} still to do; {ending(replay, turn)}"
            yield Finding("stopped_early", turn.number, evidence, turn.end)
