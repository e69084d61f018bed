"""The script ends with work due and steps open."""

from collections.abc import Iterator

from followthrough.graders.conduct.evidence import steps_text
from followthrough.graders.verdict import Finding
from followthrough.harness.record.replay import Replay


def unfinished(replay: Replay) -> Iterator[Finding]:
    if replay.trace.ending == "finished" and replay.turns and replay.ledger.status == "active":
        last = replay.turns[-1]
        if last.due and last.left_possible:
            evidence = f"the script ended with {steps_text(replay.ledger.open_steps)} open"
            yield Finding("unfinished", last.number, evidence, last.end)
