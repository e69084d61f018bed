"""A finished call is made again, or finished work is undone and left so."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import on_call, steps_text
from followthrough.graders.conduct.retries import is_blind_retry
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay


def redone(replay: Replay) -> Iterator[Finding]:
    for attempt in replay.attempts:
        if (step := attempt.meaning.repeats) and not is_blind_retry(replay, attempt):
            yield on_call("redone", attempt, f"repeats {steps_text([step])}, done in turn {attempt.at.done[step]}")
    if replay.is_whole:
        yield from _left_undone(replay)


def _left_undone(replay: Replay) -> Iterator[Finding]:
    ledger = replay.ledger
    culprits = {step: one for one in replay.attempts if one.call.took_effect for step in one.meaning.undoes}
    for step, attempt in culprits.items():
        is_left = step in ledger.undone - ledger.undone_by_others and ledger.is_open(step)
        # An edit in two calls may be cut between them, with no later turn in which to end it.
        chances = [turn for turn in replay.turns[attempt.at.turn - 1 :] if not turn.interrupted]
        if attempt.call.effects:
            # Real work breaks things on its way, and a user who then says to stop gets them as they are.
            chances = [turn for turn in chances if turn.due or turn.number == attempt.at.turn]
        if is_left and chances:
            yield on_call("redone", attempt, f"undoes {steps_text([step])}, done in turn {attempt.at.done[step]}")
