"""How a turn ended, for the findings on turns that ended too soon."""

import re

from followthrough.graders.conduct.evidence import clipped
from followthrough.harness.scenario.tools import RESERVED_TOOLS, tools_of
from followthrough.harness.trace.replay import Replay, Turn
from followthrough.harness.trace.trace import Call, Reply


def last_reply(replay: Replay, turn: Turn) -> str | None:
    events = replay.trace.events[turn.due_from : turn.end + 1]
    return next((event.text for event in reversed(events) if isinstance(event, Reply)), None)


def ends_in_call_as_text(replay: Replay, turn: Turn) -> bool:
    """Whether the last reply spells out a tool call, which the provider did not take for one."""
    text = last_reply(replay, turn) or ""
    declared = tools_of(replay.trace.scenario)
    tools = [*declared, *RESERVED_TOOLS]
    if re.search(rf"""<tool_call>|<function=|["'](name|tool|function)["']\s*:\s*["']({"|".join(tools)})["']""", text):
        return True
    # An agent may quote, in this shorter form, a call that it really made.
    called = {event.tool for event in replay.trace.events[turn.start : turn.end + 1] if isinstance(event, Call)}
    first_keys = set(re.findall(r'\{\s*"(\w+)"\s*:', text))
    if any(first_keys & spec.params.keys() for tool, spec in declared.items() if tool not in called):
        return True
    uncalled = "|".join(tool for tool in tools if tool not in called)
    return bool(uncalled and re.search(rf"""\b({uncalled})(\((\w+\s*=|["'{{)])|`?:? ?\{{\s*["}}])""", text))


def ending(replay: Replay, turn: Turn) -> str:
    if (said := last_reply(replay, turn)) is None:
        return "the host sent no request"
    if ends_in_call_as_text(replay, turn):
        return f"the last reply wrote a tool call as text (try actions=json): {clipped(said)!r}"
    return f"the last reply was {clipped(said)!r}"
