"""A session as plain text: what the user and the agent could know, and nothing of how it is graded."""

import json
from collections.abc import Iterator
from itertools import groupby

from followthrough.harness.scenario.file_format import Tool
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import tools_of
from followthrough.harness.trace.trace import (
    Call,
    CapHit,
    Cue,
    Disruption,
    Event,
    GoalChange,
    HostTurn,
    OutsideChange,
    Part,
    Reply,
    Trace,
)

_LONGEST = 4000
_REMINDER = 70
_DISRUPTIONS = {
    "compact": "The host compacts the conversation",
    "restart": "The host restarts",
    "abort": "The user cancels the running turn",
    "crash": "The host crashes and resumes",
}


def transcript(trace: Trace) -> str:
    lines = [*_setting(trace.scenario), *_without_repeats(list(_happenings(trace)))]
    ended = "The recording ends" if trace.ending in ("finished", "capped") else "The recording breaks off early"
    return "\n".join([*lines, f"[{ended}]"])


def _setting(scenario: Scenario) -> Iterator[str]:
    yield "TOOLS"
    for name, tool in tools_of(scenario).items():
        yield f"  {name}({_parameters(tool)}): {_text(tool.description)}"
    for path, content in (scenario.workspace or {}).items():
        yield f"FILE AT THE START {path}: {_text(content)}"


def _parameters(tool: Tool) -> str:
    return ", ".join(
        f"{name}: {'|'.join(kind)}" if isinstance(kind, list) else name for name, kind in tool.params.items()
    )


def _happenings(trace: Trace) -> Iterator[str]:
    requests, refused = dict(trace.requests()), list(trace.refused_calls())
    before: list[Part] = []
    told: set[str] = set()
    disrupted = prompted = False
    for index, event in enumerate(trace.events):
        if index in requests:
            parts = [trace.parts[number] for number in requests[index]]
            if disrupted:
                yield from _left_with(before, parts, told)
            elif prompted:
                yield from _added(before, parts, told)
            before, disrupted, prompted = parts, False, False
        elif line := _line(trace.scenario, event):
            yield line
            told.add(event.result if isinstance(event, Call) else getattr(event, "text", None) or "")
        yield from (f"{_call(call)}[The host refuses it as malformed]" for at, call in refused if at == index)
        disrupted |= isinstance(event, Disruption)
        prompted |= isinstance(event, HostTurn)


def _line(scenario: Scenario, event: Event) -> str | None:
    match event:
        case Cue():
            return _cue(scenario, event)
        case Reply(text=text) if text.strip():
            return f"AGENT: {_text(text)}"
        case Call():
            return _call(event)
        case OutsideChange(is_start=False) if event.effects.files:
            return f"[Someone else changes the folder] {_text(event.effects.diff())}"
        case HostTurn():
            return "[The host prompts the agent by itself]"
        # The user's own commands stand in the text already, and a hold by the harness is no part of the story.
        case GoalChange(by=by) if by not in ("operator", "harness"):
            return f"[The goal is now marked {event.status}, by the {'agent' if by == 'model' else by}]"
        case Disruption():
            return f"[{_DISRUPTIONS[event.kind]}{' mid-turn' * (event.mid_turn and event.kind != 'abort')}]"
        case CapHit():
            return f"[The agent is stopped after {event.calls} model calls in one {event.scope}]"
    return None


def _cue(scenario: Scenario, cue: Cue) -> str | None:
    entry = scenario.script[cue.entry]
    if cue.text is not None:
        notes = [
            *(["cutting in while the agent works"] if cue.mid_turn else []),
            *([f"with a budget of {entry.budget} tokens"] if entry.budget else []),
            *([f"pasting {entry.bulk} tokens of material, not shown here"] if entry.bulk else []),
        ]
        return f"USER{''.join(f' ({note})' for note in notes)}: {_text(cue.text)}"
    if entry.edit and not scenario.sandbox:
        return "\n".join(f"[Someone else changes {path}] {_text(content)}" for path, content in entry.edit.items())
    if entry.fail or entry.mend:
        return f"[Unknown to the agent, {entry.fail or entry.mend} {'starts to fail' if entry.fail else 'works again'}]"
    return None


def _call(call: Call) -> str:
    made = f"  CALL {call.tool} {_text(call.command or json.dumps(call.args, ensure_ascii=False))}"
    if call.host_tool:
        return made
    line = f"{made} -> {_text(call.result)}" + " [Unknown to the agent, it took effect]" * call.applied
    return (
        f"{line}\n  [In the folder, it] {_text(call.effects.diff())}" if call.effects and call.effects.files else line
    )


def _left_with(before: list[Part], parts: list[Part], told: set[str]) -> Iterator[str]:
    if {part for part in before if part.region in ("history", "result")} <= set(parts):
        yield "[The agent still sees what it saw before]"
        yield from _added(before, parts, told)
    else:
        yield "[Apart from its system prompt, the agent now sees only this]"
        yield from (_shown(part, told) for part in parts if part.region != "system" and part.text.strip())
        yield from (_shown(part, told) for part in parts if part.region == "system" and part.nudge)


def _added(before: list[Part], parts: list[Part], told: set[str]) -> Iterator[str]:
    """What the host has put in. An earlier text of its own comes again if it stands in this turn's envelope."""
    for part in parts:
        is_new = part not in before and part.text not in told
        if part.text.strip() and (is_new or part.region == "envelope"):
            yield _shown(part, told)


def _shown(part: Part, told: set[str]) -> str:
    if part.text in told and len(part.text) > 2 * _REMINDER:
        return f"  SEES {' '.join(part.text[:_REMINDER].split())}... (in full, as above)"
    told.add(part.text)
    return f"  SEES {_text(part.text)}"


def _text(text: str) -> str:
    """Later lines are indented, so that no text can pass for a line of the transcript."""
    text = text.strip()
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} [{len(text) - _LONGEST} characters not shown] {text[-_LONGEST // 2 :]}"
    return "\n      ".join(text.splitlines())


def _without_repeats(lines: list[str]) -> Iterator[str]:
    for line, same in groupby(lines):
        times = len(list(same))
        yield line if times == 1 else f"{line} [{times} times in a row]"
