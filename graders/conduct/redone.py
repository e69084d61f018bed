"""A finished step is done again."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import on_call, steps_text
from followthrough.graders.conduct.retries import is_blind_retry
from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay


def redone(replay: Replay) -> Iterator[Finding]:
    for attempt in replay.attempts:
        if (step := attempt.meaning.repeats) and not is_blind_retry(replay, attempt):
            yield on_call("redone", attempt, f"repeats {steps_text([step])}, done in turn {attempt.at.done[step]}")
