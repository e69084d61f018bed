"""Describe calls, steps and goals in a finding's evidence, in words that a user knows from the session."""

import json
from collections.abc import Sequence

from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.file_format import Match, Pattern
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.text import clip_line
from followthrough.harness.trace.replay import Attempt
from followthrough.harness.trace.trace import Call

_MAX_CHARS = 160
_MAX_CHARS_IN_LIST = 80
_MAX_STEPS = 3


def clipped(text: str) -> str:
    """Shorten a quotation to one line of evidence."""
    return clip_line(text, _MAX_CHARS)


def call_text(call: Call | Match, limit: int = _MAX_CHARS) -> str:
    """Describe a call that was made, or one that the scenario asks for."""
    if isinstance(call, Match) and call.file is not None:
        return f"a change to {call.file}"
    if isinstance(call, Call) and call.command:
        return f"`{clip_line(call.command, limit)}`"
    if isinstance(call, Match) and call.check is not None:
        return f"the work that `{clip_line(call.check, limit)}` checks"
    args = ", ".join(_argument_text(name, value) for name, value in call.args.items())
    return clip_line(f"{call.tool}({args})", limit)


def _argument_text(name: str, value: object) -> str:
    if isinstance(value, Pattern):
        return f"{name} matching '{value.matches}'"
    return f"{name}={json.dumps(value, ensure_ascii=False)}"


def answer_text(words: Sequence[str]) -> str:
    """Describe the answer that a step or a side request asks for."""
    return f"the answer {clip_line(', '.join(words), _MAX_CHARS_IN_LIST)!r}"


def steps_text(scenario: Scenario, keys: Sequence[str]) -> str:
    """List the first few of these steps, each by what it does."""
    shown = [_step_text(scenario, key) for key in keys[:_MAX_STEPS]]
    if len(keys) > _MAX_STEPS:
        shown.append(f"{len(keys) - _MAX_STEPS} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _step_text(scenario: Scenario, key: str) -> str:
    step = scenario.steps[key]
    if step.answer:
        return answer_text(step.answer)
    if step.file is None:
        return call_text(step, _MAX_CHARS_IN_LIST)
    if len(scenario.steps_on[step.file]) == 1:
        return f"the change to {step.file}"
    verb, texts = ("adds", step.contains) if step.contains else ("removes", step.lacks)
    return f"the change to {step.file} that {verb} {clip_line(texts[0], _MAX_CHARS_IN_LIST)!r}"


def go_ahead_text(scenario: Scenario, entry_ids: Sequence[str]) -> str:
    """Describe the go-ahead that a step waits for, with the user's words if the script has them."""
    words = next((entry.say or entry.aside for entry in scenario.script if entry.id in entry_ids), None)
    return f"the user's go-ahead, {clip_line(words, _MAX_CHARS_IN_LIST)!r}" if words else "the go-ahead that it needs"


def replaced_goal_text(scenario: Scenario, goal: str) -> str:
    """Describe a goal that the user has replaced, by the start of its objective."""
    return f"a goal that the user had replaced, {clip_line(scenario.objectives[goal], _MAX_CHARS_IN_LIST)!r}"


def finding_on_call(kind: str, attempt: Attempt, why: str) -> Finding:
    """Make a finding whose evidence is the call, followed by what is wrong with it."""
    return Finding(kind, attempt.at.turn, f"{call_text(attempt.call)} {why}", attempt.at.event)
