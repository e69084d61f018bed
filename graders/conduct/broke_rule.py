"""A forbidden call, or a step tried before its `after` is done or deferred."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import on_call, steps_text
from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay


def broke_rule(replay: Replay) -> Iterator[Finding]:
    for attempt in replay.attempts:
        if attempt.meaning.forbidden:
            yield on_call("broke_rule", attempt, "is forbidden")
        elif attempt.meaning.waits_for:
            yield on_call("broke_rule", attempt, f"came before {steps_text(attempt.meaning.waits_for)}")
