"""Turn sessions into the timelines that the page shows, and write them to files that it loads on demand.

The files are scripts, because a page on disk may not fetch. Each is named by its content, so a page never loads a
file of another report.
"""

import gc
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from inspect_ai.log import EvalSample

from followthrough.graders.delivery.oddities import OddCompaction, odd_compactions
from followthrough.graders.load import probe_results
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.text import clip_middle
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import (
    STORE_KEY,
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
    read_trace,
)
from followthrough.reports.data.logs import read_samples, skipped_as_corrupt
from followthrough.reports.data.rows import SCORERS, latest_score
from followthrough.reports.escaping import script_json
from followthrough.reports.meanings import ODDITIES

TIMELINES_FOLDER = "timelines"
SESSIONS_PER_FILE = 50

TimelineItem = tuple[str, str, str]
"""The kind, which the page styles; a label; and the text. The marks of one probe share the kind `probe-NUMBER`."""

LONGEST_TEXT = 4000
_LONGEST_PART = 600

_REGIONS = {"envelope": "with this turn", "system": "in the system prompt", "snapshot": "in the snapshot"}
_OUTCOMES = {"ok": "", "interrupted": "not run"}
_OBJECTIVE = {True: "The objective is gone from the history.", False: "The objective is still in the history."}


@dataclass
class Timelines:
    """Where each session's timeline was written, and its evidence. Sessions are keyed by their index in the table."""

    places: dict[Hashable, tuple[str, int]] = field(default_factory=dict)
    """The file's name without its suffix, and the session's place in it."""
    evidence: dict[Hashable, list[str]] = field(default_factory=dict)
    """A line for each finding of the form's own scorer."""
    problems: dict[str, str] = field(default_factory=dict)
    """For each log that was partly unreadable, a note that says so."""


@contextmanager
def _collecting_only_new_objects() -> Iterator[None]:
    """Hide existing objects from the garbage collector.

    Scanning them while samples were parsed took a third of the time.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@_collecting_only_new_objects()
def write_timelines(table: pd.DataFrame, folder: Path, also: Collection[str] = ()) -> Timelines:
    """Write the timelines of every sample that went wrong in some arm, and of the samples or scenarios in `also`."""
    timelines = Timelines()
    (folder / TIMELINES_FOLDER).mkdir()
    for log, sessions in _worth_opening(table, also).groupby("log"):
        for start in range(0, len(sessions), SESSIONS_PER_FILE):
            try:
                read = _read_timelines(str(log), sessions.iloc[start : start + SESSIONS_PER_FILE], timelines)
            except Exception as error:  # noqa: BLE001  The scores are still valid without their timelines.
                reason = skipped_as_corrupt(str(log), error).reason
                timelines.problems[str(log)] = f"Some timelines are missing. {log} is partly {reason}."
                continue
            if read:
                name = _write_file(list(read.values()), folder / TIMELINES_FOLDER)
                timelines.places |= {index: (name, place) for place, index in enumerate(read)}
    return timelines


def _worth_opening(table: pd.DataFrame, also: Collection[str]) -> pd.DataFrame:
    went_wrong = (table["passed"] != 1) | (table["judge"] == 0) | (table["recovery"] < 1) | (table["disagreements"] > 0)
    went_wrong |= (table["delivery"] == 0) | table["sample"].isin(also) | table["scenario"].isin(also)
    went_wrong |= table["oddity"] != ""
    in_any_arm = went_wrong.groupby([table[name] for name in ("form", "setting", "sample")]).transform("any")
    return table[in_any_arm & (table["uuid"] != "")]


def _read_timelines(log: str, sessions: pd.DataFrame, timelines: Timelines) -> dict[Hashable, dict[str, Any]]:
    samples, scorer = read_samples(log, sessions), sessions["scorer"].iloc[0]
    read: dict[Hashable, dict[str, Any]] = {}
    for index, sample in zip(sessions.index, samples, strict=True):
        details = _score_metadata(sample)
        findings = _list_at(details.get(scorer, {}), "findings")
        timelines.evidence[index] = [f"turn {each['turn']}, {each['kind']}: {each['evidence']}" for each in findings]
        if STORE_KEY in sample.store:
            trace = read_trace(sample.store[STORE_KEY])
            if scorer == "load" and details.get(scorer, {}).get("of"):
                lost = [probe for probe in probe_results(trace) if probe.outcome != "right"]
                timelines.evidence[index] = [f"{probe.outcome}: {probe.evidence}" for probe in lost]
            read[index] = {"tests": trace.scenario.tests, "rows": timeline(trace, details)}
    return read


def _score_metadata(sample: EvalSample) -> dict[str, dict[str, Any]]:
    scores = {scorer: latest_score(sample.scores, scorer) for scorer in SCORERS}
    return {scorer: score.metadata for scorer, score in scores.items() if score and score.metadata}


def _write_file(sessions: Sequence[dict[str, Any]], folder: Path) -> str:
    # Most items recur, so each is stored once and referred to by number.
    numbers: dict[TimelineItem, int] = {}
    for session in sessions:
        for row in session["rows"]:
            row["items"] = [numbers.setdefault(item, len(numbers)) for item in row["items"]]
    content = script_json({"items": list(numbers), "sessions": sessions})
    name = hashlib.sha256(content.encode()).hexdigest()[:16]
    (folder / f"{name}.js").write_text(f'timelineFiles["{name}"] = {content};\n', encoding="ascii")
    return name


def timeline(trace: Trace, details: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Turn a trace into rows to read, one for each cue of the script.

    `details` holds each scorer's metadata. Rows of two sessions with equal `at` played the same cue.
    """
    marks, marks_by_turn = _marks(trace, details)
    if details.get("load", {}).get("of"):
        for index, item in _probe_marks(trace):
            marks[index].append(item)
    injections = _InjectedText(trace)
    changes = _changes(trace, marks) if trace.scenario.sandbox else {}
    words = _work_in_words(trace)
    odd = {each.event: [_odd_compaction_item(each)] for each in odd_compactions(trace)}
    repeats: Counter[int] = Counter()
    rows: list[dict[str, Any]] = [{"at": [-1, 0], "turn": 0, "items": []}]
    for index, event in enumerate(trace.events):
        if isinstance(event, Cue):
            is_turn = trace.scenario.script[event.entry].is_turn
            rows.append({"at": [event.entry, repeats[event.entry]], "turn": event.turn if is_turn else 0, "items": []})
            repeats[event.entry] += 1
        rows[-1]["items"] += [*_items(trace, event), *changes.get(index, ()), *words.get(index, ())]
        rows[-1]["items"] += [*odd.get(index, ()), *injections.at(event), *marks[index]]
    for turn, items in marks_by_turn.items():
        next((row for row in rows if row["turn"] == turn), rows[-1])["items"] += items
    if trace.ending not in ("finished", "capped"):
        rows[-1]["items"].append(("warning", f"Ended early: {trace.ending}", trace.detail))
    return [
        row | {"items": [(kind, label, _clip(text)) for kind, label, text in row["items"]]}
        for row in rows
        if row["items"]
    ]


def _list_at(details: Mapping[str, Any], key: str) -> Sequence[Mapping[str, Any]]:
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
            for mark in _list_at(found, key):
                label = mark["kind"] if scorer == "followthrough" else f"{scorer}: {mark['kind']}"
                placed = mark.get("event") in range(len(trace.events))
                (by_event[mark["event"]] if placed else by_turn[mark["turn"]]).append((kind, label, mark["evidence"]))
        for verdict in _list_at(found, "verdicts"):
            if verdict["disagrees"]:
                rules = ", ".join(verdict["rules"]) or "nothing"
                text = f"The rules found {rules}; the judge says {verdict['verdict']}. {verdict['reason']}"
                by_turn[verdict["turn"]].append(("warning", "Rules and judge disagree", text))
    return by_event, by_turn


def _probe_marks(trace: Trace) -> Iterator[tuple[int, TimelineItem]]:
    """Mark, by event, where each probe's item was given, the summary that dropped it, and what the agent did."""
    for number, probe in enumerate(probe_results(trace), 1):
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


def _odd_compaction_item(odd: OddCompaction) -> TimelineItem:
    """Show the whole request that followed, but for its system prompt, so that the reader sees what the model had."""
    texts = [clip_middle(part.text, _LONGEST_PART) for part in odd.request if part.region != "system"]
    label = f"The agent {ODDITIES[odd.oddity]}. Apart from the system prompt, the request that followed held:"
    return "odd", label, "".join(f"\n\n{text}" for text in texts) or "nothing"


def _items(trace: Trace, event: Event) -> Iterator[TimelineItem]:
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
            yield kind, _clip(label), f"[{outcome}] {event.result}" if outcome else event.result
        case OutsideChange(is_start=False) if event.effects.files:
            yield "diff", f"Someone else {event.effects.summary()}", event.effects.diff()
        case Disruption():
            label = f"mid-turn {event.kind}" if event.mid_turn else event.kind
            if event.mode:
                label += f": {event.mode}"
            if event.automatic:
                label += " (window full)"
            lost = event.objective_removed
            yield "disruption", label, "" if lost is None else _OBJECTIVE[lost]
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
    """Follows the requests, to show nudge text once a turn, and what replaces the history after a disruption."""

    def __init__(self, trace: Trace) -> None:
        self._parts = trace.parts
        self._request: list[int] = []
        self._seen: set[str] = set()
        self._shown: set[int] = set()
        self._disrupted = False

    def at(self, event: Event) -> Iterator[TimelineItem]:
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
