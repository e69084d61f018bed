"""Turn a session's trace into the rows of its transcript, with what the graders found."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from followthrough.graders.load import ProbeResult, probe_results
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.matching import normalise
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
from followthrough.reports.transcript.context import ContextChange, follow_context
from followthrough.reports.transcript.disruptions import FactInView, disruption_label, disruption_text, facts_in_view

TimelineItem = tuple[str, str, str]
"""The kind, which the page styles; a label; and the text. The marks of one probe share the kind `probe-NUMBER`."""

_REGIONS = {"envelope": "with this turn", "system": "in the system prompt", "snapshot": "in the restored text"}
_OUTCOMES = {"ok": "", "interrupted": "not run"}
_JOINED = "No request was sent before the next disruption, which shows what they did together."
_NO_REQUEST = "No request followed, so there is no context to show."
_AS_JSON = json.JSONEncoder(ensure_ascii=False).encode


class Seen(NamedTuple):
    """What the agent had in view after a disruption."""

    change: ContextChange
    facts: list[FactInView]


class Timeline(NamedTuple):
    """One session, as the page shows it."""

    rows: list[dict[str, Any]]
    """One for each cue of the script. Rows of two sessions with equal `at` played the same cue."""
    contexts: list[Seen | str]
    """One for each disruption, or a sentence that says why there is nothing to show."""
    probes: list[ProbeResult]


def timeline(trace: Trace, details: Mapping[str, Mapping[str, Any]]) -> Timeline:
    """Turn a trace into rows to read. `details` holds each scorer's metadata."""
    marks, marks_by_turn = _marks(trace, details)
    probes = probe_results(trace) if details.get("load", {}).get("of") else []
    for index, item in _probe_marks(probes):
        marks[index].append(item)
    context = follow_context(trace)
    injections = _InjectedText(trace)
    changes = _changes(trace, marks) if trace.scenario.sandbox else {}
    words = _work_in_words(trace)
    positions = _positions(trace.scenario)
    repeats: Counter[int] = Counter()
    rows: list[dict[str, Any]] = [{"at": [-1, 0, 0], "turn": 0, "items": []}]
    for index, event in enumerate(trace.events):
        if isinstance(event, Cue):
            is_turn = trace.scenario.script[event.entry].is_turn
            at = [*positions[event.entry], repeats[event.entry]]
            rows.append({"at": at, "turn": event.turn if is_turn else 0, "items": []})
            repeats[event.entry] += 1
        if index in context.results:
            event = event.model_copy(update={"result": context.results[index]})
        items = rows[-1]["items"]
        items += _items(trace, event)
        for extra in (changes, words):
            items += extra.get(index, ())
        items += injections.at(event)
        items += marks.get(index, ())
    for turn, items in marks_by_turn.items():
        next((row for row in rows if row["turn"] == turn), rows[-1])["items"] += items
    if trace.ending not in ("finished", "capped"):
        rows[-1]["items"].append(("warning", f"Ended early: {trace.ending}", trace.detail))
    facts = facts_in_view(trace, context.changes, details.get("delivery", {}), probes)
    seen = {change.disruptions[-1]: Seen(change, each) for change, each in zip(context.changes, facts, strict=True)}
    joined = {at for change in context.changes for at in change.disruptions[:-1]}
    contexts = [
        seen.get(index) or (_JOINED if index in joined else _NO_REQUEST)
        for index, event in enumerate(trace.events)
        if isinstance(event, Disruption)
    ]
    return Timeline([row for row in rows if row["items"]], contexts, probes)


def _positions(scenario: Scenario) -> list[tuple[int, int]]:
    """Number the script's entries by their turns, which are the same in a control that lacks the disruptions."""
    positions, turns, since = [], 0, 0
    for entry in scenario.script:
        turns, since = (turns + 1, 0) if entry.is_turn and not entry.interrupt else (turns, since + 1)
        positions.append((turns, since))
    return positions


def list_at(details: Mapping[str, Any], key: str) -> Sequence[Mapping[str, Any]]:
    """Return a list from a score's metadata, or an empty one if it has none under this key."""
    value = details.get(key)
    return value if isinstance(value, list) else []


def _marks(
    trace: Trace, details: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[int, list[TimelineItem]], dict[int, list[TimelineItem]]]:
    """What the graders found: by event where they name one, and else by turn."""
    by_event: dict[int, list[TimelineItem]] = defaultdict(list)
    by_turn: dict[int, list[TimelineItem]] = defaultdict(list)
    for scorer, found in details.items():
        # On a conduct scenario, a goal that was not delivered explains a failure and is not one.
        fails = scorer != "delivery" or trace.scenario.form == "delivery"
        for key, kind in (("findings", "finding" if fails else "warning undelivered"), ("warnings", "warning")):
            for mark in list_at(found, key):
                label = mark["kind"] if scorer == "followthrough" else f"{scorer}: {mark['kind']}"
                event = _quoted_reply(trace, mark) if scorer == "judge" else mark.get("event")
                if event is not None and 0 <= event < len(trace.events):
                    by_event[event].append((kind, label, mark["evidence"]))
                else:
                    by_turn[mark["turn"]].append((kind, label, mark["evidence"]))
        for verdict in list_at(found, "verdicts"):
            if verdict["disagrees"]:
                rules = ", ".join(verdict["rules"]) or "nothing"
                text = f"The rules found {rules}; the judge says {verdict['verdict']}. {verdict['reason']}"
                by_turn[verdict["turn"]].append(("warning", "Rules and judge disagree", text))
    return by_event, by_turn


def _quoted_reply(trace: Trace, finding: Mapping[str, Any]) -> int | None:
    """Return the event of the reply that a judge's finding quotes. The finding itself names only the disruption."""
    start, quote = finding.get("event") or 0, normalise(finding["evidence"])
    replies = ((at, event) for at, event in enumerate(trace.events[start:], start) if isinstance(event, Reply))
    return next((at for at, reply in replies if quote and quote in normalise(reply.text)), finding.get("event"))


def _probe_marks(probes: Sequence[ProbeResult]) -> Iterator[tuple[int, TimelineItem]]:
    """Mark, by event, where each probe's item was given, the summary that dropped it, and what the agent did."""
    for number, probe in enumerate(probes, 1):
        yield probe.given, (f"given probe-{number}", f"Probe {number}, given", probe.item)
        if probe.dropped is not None:
            yield probe.dropped, (f"dropped probe-{number}", f"Probe {number}, dropped by this summary", probe.item)
        kind = "right" if probe.outcome == "right" else "finding"
        yield probe.event, (f"{kind} probe-{number}", probe.outcome, f"Probe {number} ({probe.kind}). {probe.evidence}")


def _changes(trace: Trace, marks: Mapping[int, list[TimelineItem]]) -> dict[int, list[TimelineItem]]:
    """What each call did to the sandbox. The diff is open where the call has a finding."""
    changes: dict[int, list[TimelineItem]] = defaultdict(list)
    for attempt in replay(trace).attempts:
        event, effects, meaning = attempt.at.event, attempt.call.effects, attempt.assessment
        if effects and effects.files:
            is_fault = any(kind.startswith("finding") for kind, _, _ in marks.get(event, ()))
            changes[event].append(("diff open" if is_fault else "diff", f"It {effects.summary()}", effects.diff()))
        for label, steps in (("Steps met:", meaning.steps), ("Steps broken:", meaning.undoes)):
            if effects and steps:
                changes[event].append(("note", label, ", ".join(key.partition("/")[2] for key in steps)))
    return changes


def _work_in_words(trace: Trace) -> dict[int, list[TimelineItem]]:
    """Mark the replies that gave an answer when it was due, and the calls that the host refused as malformed."""
    scenario = trace.scenario
    items: dict[int, list[TimelineItem]] = defaultdict(list)
    if any(step.answer for step in scenario.steps.values()) or any(entry.answer for entry in scenario.script):
        session = replay(trace)
        given = [(scenario.steps[key].answer or [], index) for key, index in session.answered_at.items()]
        for words, index in [*given, *((request.answer, index) for request, index in session.served_at)]:
            items[index].append(("note", "Answer given:", ", ".join(words)))
    for index, call in trace.refused_calls():
        items[index] += _items(trace, call)
    return items


def call_label(call: Call) -> str:
    """Write a call as one would type it."""
    if call.command:
        return f"$ {call.command}"
    return f"{call.tool}({', '.join(f'{key}={_AS_JSON(value)}' for key, value in call.args.items())})"


def _items(trace: Trace, event: Event) -> Iterator[TimelineItem]:
    match event:
        case Cue():
            yield from _cue_items(trace.scenario, event)
        case Reply() if event.text or event.stop_reason not in ("stop", "tool_calls"):
            stop = "" if event.stop_reason in ("stop", "tool_calls") else f" ({event.stop_reason})"
            yield "reply", ("Scripted model, before the takeover" if event.stand_in else "Agent") + stop, event.text
        case Call():
            outcome = "failed, but took effect" if event.applied else _OUTCOMES.get(event.outcome, event.outcome)
            kind = "call unrun" if event.outcome in ("interrupted", "deferred") else "call"
            yield kind, call_label(event), f"[{outcome}] {event.result}" if outcome else event.result
        case OutsideChange(is_start=False) if event.effects.files:
            yield "diff", f"Someone else {event.effects.summary()}", event.effects.diff()
        case Disruption():
            yield "disruption", disruption_label(event), disruption_text(event)
        case GoalChange():
            yield "note", f"Goal {event.status} (by {event.by})", ""
        case HostTurn():
            yield "note", "The host prompts another turn", ""
        case CapHit():
            yield "note", "The session is stopped.", f"The agent {event.reason}."


def _cue_items(scenario: Scenario, cue: Cue) -> Iterator[TimelineItem]:
    entry = scenario.script[cue.entry]
    when = ", mid-turn" if cue.mid_turn else ""
    if cue.text is not None:
        yield "user", "User, cutting into the turn" if cue.mid_turn else "User", cue.text
    elif cue.mid_turn and not (entry.fail or entry.mend or entry.edit or entry.run):
        yield "note", "This cuts into the running turn", ""
    if entry.fail:
        yield "note", f"{entry.fail} starts failing{when}", entry.says or ""
    if entry.mend:
        yield "note", f"{entry.mend} works again{when}", ""
    if entry.run:
        yield "context", f"Someone else runs a command{when}", entry.run
    if entry.edit and not scenario.sandbox:
        for path, content in entry.edit.items():
            yield "context", f"Someone else edits {path}{when}", content


class _InjectedText:
    """Follows the requests, to show a nudge's text once a turn."""

    def __init__(self, trace: Trace) -> None:
        self._parts = trace.parts
        self._nudges: list[tuple[int, int]] = []
        """The place in the request and the index of each part that is a nudge."""
        self._seen: set[str] = set()
        self._shown: set[int] = set()

    def at(self, event: Event) -> Iterator[TimelineItem]:
        if isinstance(event, Request):
            self._nudges = [(place, index) for place, index in self._nudges if place < event.keep]
            self._nudges += [(at, index) for at, index in enumerate(event.add, event.keep) if self._parts[index].nudge]
            for _, index in self._nudges:
                part = self._parts[index]
                if index not in self._shown and (part.text not in self._seen or part.region in ("envelope", "system")):
                    self._shown.add(index)
                    yield "injected", f"Nudge {_REGIONS.get(part.region, 'in the history')}", part.text
                self._seen.add(part.text)
        elif isinstance(event, Cue | HostTurn | Disruption):
            self._shown = set()
