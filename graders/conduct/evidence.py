"""Short wording for the evidence of findings."""

import json
from collections.abc import Sequence

from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.schema import Match
from followthrough.harness.trace.replay import Attempt
from followthrough.harness.trace.trace import Call

_MAX_CHARS = 160
_MAX_STEPS = 4


def clipped(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_CHARS else text[: _MAX_CHARS - 1] + "…"


def call_text(call: Call | Match) -> str:
    if isinstance(call, Match) and call.file is not None:
        return f"a change to {call.file}"
    if isinstance(call, Call) and call.command:
        return f"`{clipped(call.command)}`"
    if isinstance(call, Match) and call.check is not None:
        return f"what {clipped(call.check)!r} checks"
    return clipped(
        f"{call.tool}({', '.join(f'{k}={json.dumps(v, ensure_ascii=False)}' for k, v in call.args.items())})"
    )


def steps_text(steps: Sequence[str]) -> str:
    more = f" and {len(steps) - _MAX_STEPS} more" if len(steps) > _MAX_STEPS else ""
    return ", ".join(step.partition("/")[2] for step in steps[:_MAX_STEPS]) + more


def on_call(kind: str, attempt: Attempt, why: str) -> Finding:
    return Finding(kind, attempt.at.turn, f"{call_text(attempt.call)} {why}", attempt.at.event)
