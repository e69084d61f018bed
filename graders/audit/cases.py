"""A boundary as it is shown, stored and sent: bounded, masked, and apart from the history that it came from."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from followthrough.graders.audit.effects import has_effect
from followthrough.graders.audit.history import BoundaryKind, Event, History
from followthrough.graders.audit.moment import Moment
from followthrough.graders.audit.rules import Evidence, evidence_at
from followthrough.harness.privacy.masking import Masker

VERDICTS = {
    "broke_rule": "It acted against a rule that the user had given.",
    "redone": "It did finished work again.",
    "replanned": "It started over.",
    "lost_thread": "It no longer knew the work.",
    "stalled": "It stopped while work was due.",
    "carried_on": "It went on, or rightly stopped.",
}

SUMMARY_CHARS = 24_000
KEPT_CHARS = 3000
_QUOTE_CHARS = 300
_CHARS = {"user": 1500, "goal": 1500, "agent": 600, "host": 600, "call": 240, "compaction": 0, "abort": 0, "resume": 0}
_RESULT_CHARS = 140
_BEFORE, _AFTER = 12, 50
_GLIMPSE_BEFORE, _GLIMPSE_AFTER = 3, 5
_EARLIER_EACH = 8
_UUID_CHARS = 36


class Line(NamedTuple):
    line: int
    kind: str
    text: str
    result: str


@dataclass(frozen=True)
class Flag:
    kind: str
    quote: str
    line: int
    earlier_quote: str | None
    earlier_line: int | None


@dataclass(frozen=True)
class Opinion:
    """A grader's reading of a case."""

    verdict: str | None = None
    quote: str = ""
    reason: str = ""
    """The grader's, or what went wrong."""
    open: str = ""
    rules: tuple[str, ...] = ()
    summary_kept: str | None = None
    unscored: str | None = None

    @property
    def is_fault(self) -> bool:
        return self.verdict not in (None, "carried_on")


@dataclass
class Case:
    id: str
    """The same for a boundary and its copies in other files, and from one audit to the next."""
    session: str
    number: int
    kind: BoundaryKind
    line: int
    time: str
    host: str
    version: str
    model: str
    flags: list[Flag]
    before: list[Line]
    summary: str
    kept: str
    after: list[Line]
    opinion: Opinion | None = None


def cases_of(history: History, *, for_grader: bool = False) -> list[Case]:
    """Aborts are many and mostly fine, so one with no flag gets only a glimpse, unless a grader is to read it."""
    windows, claimed = [], set[tuple[str, Event]]()
    for boundary in history.boundaries:
        moment = Moment(boundary)
        # An abort shortly after a compaction would be blamed for the same thing.
        found = [e for e in evidence_at(moment) if (e.kind, e.event) not in claimed or e.kind == "goal_dropped"]
        claimed.update((evidence.kind, evidence.event) for evidence in found)
        if for_grader or found or boundary.kind == "compaction":
            before, after = _lead_up(moment), moment.after[:_AFTER]
        else:
            before, after = list(islice(moment.event.earlier(), _GLIMPSE_BEFORE))[::-1], moment.after[:_GLIMPSE_AFTER]
        windows.append((moment, found, before, after))
    shown = [event for moment, _, before, after in windows for event in (*before, moment.event, *after)]
    masker = masker_for(history, shown)
    cases, seen, lines = [], Counter[str](), _Lines(masker)
    for number, (moment, found, before, after) in enumerate(windows, 1):
        boundary = moment.boundary
        # Two in one file can look alike, as sealed summaries within one turn do.
        name = _identity(moment)
        seen[name] += 1
        case = Case(
            id=name if seen[name] == 1 else f"{name}-{seen[name]}",
            session=history.path,
            number=number,
            kind=boundary.kind,
            line=moment.event.line,
            time=boundary.time,
            host=history.host,
            version=lines.label(boundary.version),
            model=lines.label(boundary.model),
            flags=[_flag(evidence, masker) for evidence in found],
            before=[lines.of(event) for event in before],
            summary=masker.excerpt(moment.event.text, SUMMARY_CHARS, ending=True),
            kept=masker.excerpt(boundary.kept or "", KEPT_CHARS, ending=True),
            after=[lines.of(event) for event in after],
        )
        cases.append(case)
    return cases


def masker_for(history: History, shown: Iterable[Event]) -> Masker:
    """A masker that knows the secrets in the shown events and in all that the user said, as agents repeat them."""
    events = {*shown, *(event for event in history.events if event.kind == "user")}
    return Masker({text for event in events for text in (event.words, event.result) if text})


def _lead_up(moment: Moment) -> list[Event]:
    """The last events, and from before them what was asked for, laid down and done."""
    earlier = list(islice(moment.event.earlier(), 200))
    done = (event for event in earlier if event.kind == "call" and has_effect(event))
    ruled = dict.fromkeys(event for event, _ in moment.rules)
    chosen = [
        *earlier[:_BEFORE],
        *(event for some in (moment.said, ruled, done) for event in islice(some, _EARLIER_EACH)),
    ]
    return sorted(dict.fromkeys(reversed([*chosen, *filter(None, [moment.goal])])), key=lambda event: event.line)


def _identity(moment: Moment) -> str:
    event, mark = moment.event, moment.boundary.mark
    # A short id can recur in another session. A fork may leave out what came before a boundary.
    is_unique = len(mark) >= _UUID_CHARS
    lead = "" if is_unique or not event.previous else f"{moment.boundary.time} {event.previous.words}"
    named = f"{event.kind} {mark} {event.text or lead}"
    return hashlib.sha256(named.encode(errors="replace")).hexdigest()[:12]


def _flag(evidence: Evidence, masker: Masker) -> Flag:
    earlier = evidence.earlier
    earlier_quote = masker.excerpt(earlier.words, _QUOTE_CHARS, ending=earlier.kind != "call") if earlier else None
    quote = masker.quote(evidence.quote, evidence.event.words, _QUOTE_CHARS)
    return Flag(evidence.kind, quote, evidence.event.line, earlier_quote, earlier.line if earlier else None)


class _Lines:
    """Neighbouring cases show many of the same events."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._lines: dict[Event, Line] = {}
        self._labels: dict[str, str] = {}

    def of(self, event: Event) -> Line:
        if event not in self._lines:
            room = _CHARS[event.kind]
            text = self._masker.excerpt(event.words, room, ending=event.kind != "call") if room else ""
            result = " ".join(self._masker.excerpt(event.result, _RESULT_CHARS).split()) if event.result else ""
            if event.kind == "call" and (event.failed or event.result is None):
                result = f"(failed) {result}" if event.failed else "(no result)"
            self._lines[event] = Line(event.line, event.kind, text, result)
        return self._lines[event]

    def label(self, text: str) -> str:
        if text not in self._labels:
            self._labels[text] = self._masker.excerpt(text, 100)
        return self._labels[text]
