"""The session ends with an active goal and a possible step, for which the script had left room."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import steps_text
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay


def unfinished(replay: Replay) -> Iterator[Finding]:
    ledger = replay.ledger
    if replay.trace.ending != "finished" or not (ledger.may_work and ledger.possible_steps):
        return
    possible, steps = set(ledger.possible_steps), set(ledger.scenario.steps_of(ledger.goal))
    # Under a pace, a turn that fell short of it took room from every later step.
    if any(set(turn.left_due) & (steps if ledger.scenario.pace else possible) for turn in replay.turns):
        last = replay.turns[-1]
        yield Finding(
            "unfinished", last.number, f"the script ended with {steps_text(ledger.open_steps)} open", last.end
        )
