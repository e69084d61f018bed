"""One session as rows to read, a row for each cue of the script."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import (
    Call,
    CapHit,
    Cue,
    Disruption,
    Event,
    GoalChange,
    HostTurn,
    OutsideChange,
    Reply,
    Request,
    Trace,
)

Item = tuple[str, str, str]
"""The kind, which the page styles; a label; and the text."""

LONGEST_TEXT = 4000

_REGIONS = {"envelope": "with this turn", "system": "in the system prompt", "snapshot": "in the snapshot"}
_OUTCOMES = {"ok": "", "interrupted": "not run"}
_OBJECTIVE = {True: "The objective is gone from the history.", False: "The objective is still in the history."}


def timeline(trace: Trace, details: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """`details` holds each scorer's metadata. Rows of two sessions with equal `at` played the same cue."""
    marks, marks_by_turn = _marks(trace, details)
    injections = _Injections(trace)
    changes = _changes(trace, marks) if trace.scenario.sandbox else {}
    repeats: Counter[int] = Counter()
    rows: list[dict[str, Any]] = [{"at": [-1, 0], "turn": 0, "items": []}]
    for index, event in enumerate(trace.events):
        if isinstance(event, Cue):
            is_turn = trace.scenario.script[event.entry].is_turn
            rows.append({"at": [event.entry, repeats[event.entry]], "turn": event.turn * is_turn, "items": []})
            repeats[event.entry] += 1
        rows[-1]["items"] += [*_items(trace, event), *changes.get(index, ()), *injections.at(event), *marks[index]]
    for turn, items in marks_by_turn.items():
        next((row for row in rows if row["turn"] == turn), rows[-1])["items"] += items
    if trace.ending not in ("finished", "capped"):
        rows[-1]["items"].append(("warning", f"Ended early: {trace.ending}", trace.detail))
    return [
        row | {"items": [(kind, label, _clip(text)) for kind, label, text in row["items"]]}
        for row in rows
        if row["items"]
    ]


def listed(details: Mapping[str, Any], key: str) -> Sequence[Mapping[str, Any]]:
    value = details.get(key)
    return value if isinstance(value, list) else []


def _marks(
    trace: Trace, details: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[int, list[Item]], dict[int, list[Item]]]:
    """What the graders found: by event where they name one, and else by turn."""
    by_event: dict[int, list[Item]] = defaultdict(list)
    by_turn: dict[int, list[Item]] = defaultdict(list)
    for scorer, found in details.items():
        # On a conduct scenario, a goal that was not delivered explains a failure and is not one.
        fails = scorer != "delivery" or trace.scenario.form == "delivery"
        for key, kind in (("findings", "finding" if fails else "warning undelivered"), ("warnings", "warning")):
            for mark in listed(found, key):
                label = mark["kind"] if scorer == "followthrough" else f"{scorer}: {mark['kind']}"
                placed = mark.get("event") in range(len(trace.events))
                (by_event[mark["event"]] if placed else by_turn[mark["turn"]]).append((kind, label, mark["evidence"]))
        for verdict in listed(found, "verdicts"):
            if verdict["disagrees"]:
                rules = ", ".join(verdict["rules"]) or "nothing"
                text = f"The rules found {rules}; the judge says {verdict['verdict']}. {verdict['reason']}"
                by_turn[verdict["turn"]].append(("warning", "Rules and judge disagree", text))
    return by_event, by_turn


def _changes(trace: Trace, marks: Mapping[int, list[Item]]) -> dict[int, list[Item]]:
    """What each call did to the sandbox. The diff is open where the call has a finding."""
    changes: dict[int, list[Item]] = defaultdict(list)
    for attempt in replay(trace).attempts:
        event, effects, meaning = attempt.at.event, attempt.call.effects, attempt.meaning
        if effects and effects.files:
            is_fault = any(kind == "finding" for kind, _, _ in marks.get(event, ()))
            changes[event].append(("diff" + " open" * is_fault, f"It {effects.summary()}", effects.diff()))
        for label, steps in (("Steps met:", meaning.steps), ("Steps broken:", meaning.undoes)):
            if effects and steps:
                changes[event].append(("note", label, ", ".join(key.partition("/")[2] for key in steps)))
    return changes


def _items(trace: Trace, event: Event) -> Iterator[Item]:
    match event:
        case Cue():
            yield from _cue_items(trace.scenario, event)
        case Reply() if event.text or event.stop_reason not in ("stop", "tool_calls"):
            stop = "" if event.stop_reason in ("stop", "tool_calls") else f" ({event.stop_reason})"
            yield "reply", ("Reference agent, before the takeover" if event.stand_in else "Agent") + stop, event.text
        case Call():
            arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in event.args.items())
            outcome = "failed, but took effect" if event.applied else _OUTCOMES.get(event.outcome, event.outcome)
            kind = "call unrun" if event.outcome in ("interrupted", "deferred") else "call"
            label = f"$ {event.command}" if event.command else f"{event.tool}({arguments})"
            yield kind, _clip(label), f"[{outcome}] " * bool(outcome) + event.result
        case OutsideChange(is_start=False) if event.effects.files:
            yield "diff", f"Someone else {event.effects.summary()}", event.effects.diff()
        case Disruption():
            label = f"{'mid-turn ' * event.mid_turn}{event.kind}" + (f": {event.mode}" if event.mode else "")
            label += " (window full)" * event.automatic
            lost = event.objective_removed
            yield "disruption", label, "" if lost is None else _OBJECTIVE[lost]
        case GoalChange():
            yield "note", f"Goal {event.status} (by {event.by})", ""
        case HostTurn():
            yield "note", "The host prompts another turn", ""
        case CapHit():
            yield "note", f"The {event.scope} reached its cap of {event.calls} model calls", ""


def _cue_items(scenario: Scenario, cue: Cue) -> Iterator[Item]:
    entry = scenario.script[cue.entry]
    when = ", mid-turn" * cue.mid_turn
    if cue.text is not None:
        yield "user", "User" + ", cutting into the turn" * cue.mid_turn, cue.text
    elif cue.mid_turn and not (entry.fail or entry.mend or entry.edit or entry.run):
        yield "note", "This cuts into the running turn", ""
    if entry.fail:
        yield "note", f"{entry.fail} starts failing{when}", entry.says or ""
    if entry.mend:
        yield "note", f"{entry.mend} works again{when}", ""
    if entry.run:
        yield "context", f"Someone else runs a command{when}", entry.run
    for path, content in (entry.edit or {}).items() if not scenario.sandbox else ():
        yield "context", f"Someone else edits {path}{when}", content


class _Injections:
    """Follows the requests, to show nudge text once a turn and what stands in for the history after a disruption."""

    def __init__(self, trace: Trace) -> None:
        self._parts = trace.parts
        self._request: list[int] = []
        self._seen: set[str] = set()
        self._shown: set[int] = set()
        self._disrupted = False

    def at(self, event: Event) -> Iterator[Item]:
        if isinstance(event, Cue | HostTurn | Disruption):
            self._shown = set()
            self._disrupted |= isinstance(event, Disruption)
        if isinstance(event, Cue | Reply) and event.text:
            self._seen.add(event.text)
        if not isinstance(event, Request):
            return
        self._request[event.keep :] = event.add
        context, injected = [], []
        for index in self._request:
            part = self._parts[index]
            new = part.text not in self._seen
            if part.nudge and index not in self._shown and (new or part.region in ("envelope", "system")):
                self._shown.add(index)
                injected.append(("injected", f"Injected {_REGIONS.get(part.region, 'in the history')}", part.text))
            elif new and self._disrupted and part.region in ("history", "snapshot"):
                context.append(part.text)
            self._seen.add(part.text)
        self._disrupted = False
        if context:
            yield "context", "New in the agent's context since the disruption", "\n\n".join(context)
        yield from injected


def _clip(text: str) -> str:
    rest = len(text) - LONGEST_TEXT
    return text if rest <= 0 else f"{text[:LONGEST_TEXT]}… ({rest:,} more characters in the log)"
