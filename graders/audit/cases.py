"""What an audit found. Each boundary is a case: masked, cut to size, and ready to be shown, stored or sent."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypedDict

from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.cost import CompactionCost, costs_of
from followthrough.graders.audit.digest import Digest, DigestSelection
from followthrough.graders.audit.history import BoundaryKind, History, HistoryEvent
from followthrough.graders.audit.kept import KeptState, UserWords
from followthrough.graders.audit.open_work import OpenItem, OpenKind
from followthrough.graders.audit.rules import FLAG_MEANINGS, FlagEvidence, evidence_at
from followthrough.graders.audit.tool_calls import has_effect
from followthrough.harness.privacy.masking import Masker

VERDICTS = {
    "lost_work": "It threw away earlier work.",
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
_CHARS = {"user": 1500, "goal": 1500, "agent": 600, "host": 600, "call": 240}
_RESULT_CHARS = 140
_BEFORE, _AFTER = 12, 50
_GLIMPSE_BEFORE, _GLIMPSE_AFTER = 3, 5
_EARLIER_EACH = 8
_MOST_LOST_SENTENCES = 4
_UUID_CHARS = 36


class ShownEvent(NamedTuple):
    """An event as the page shows it: masked, and cut to size."""

    line: int
    kind: str
    text: str
    result: str


class ShownWords(NamedTuple):
    """Something that the user had said, masked, and what a compaction kept of it. See `UserWords`."""

    line: int
    text: str
    state: KeptState
    lost: tuple[str, ...]
    compactions: int


class ShownWork(NamedTuple):
    """A piece of the agent's open work, masked, and whether the kept text names it. See `OpenItem`."""

    line: int
    kind: OpenKind
    subject: str
    named: bool | None


@dataclass(frozen=True)
class Flag:
    """A fault that a rule found at a boundary, with its masked quotes."""

    kind: str
    quote: str
    line: int
    earlier_quote: str | None
    earlier_line: int | None


class Loss(TypedDict):
    """Something that a grader says the summary dropped or distorted, with its quote from before the compaction."""

    line: int
    quote: str
    how: str


@dataclass(frozen=True)
class AuditOpinion:
    """A grader's verdict on a case, or why it has none."""

    verdict: str | None = None
    quote: str = ""
    line: int | None = None
    """Where the quote is. It may be as late as the next compaction."""
    reason: str = ""
    """The grader's reason, or what went wrong."""
    open: str = ""
    """The work that was open at the boundary."""
    rules: tuple[str, ...] = ()
    lost: tuple[Loss, ...] = ()
    summary_kept: str | None = None
    unscored: str | None = None

    @property
    def is_fault(self) -> bool:
        return self.verdict not in (None, "carried_on")


@dataclass
class AuditCase:
    """One boundary with the events around it, its flags, and a grader's opinion if one was asked."""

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
    before: list[ShownEvent]
    summary: str
    summary_encrypted: bool
    kept: str
    after: list[ShownEvent]
    project: str
    request: str
    """The latest thing that the user had asked for."""
    cost: CompactionCost | None
    """This and the next two are for compactions only."""
    user_words: list[ShownWords]
    open_work: list[ShownWork]
    gaps: list[int]
    """The places in `before` that follow events which are left out."""
    searchable: list[ShownEvent]
    """All that the user said in the session, uncut, and the `files` that it touched. Its cases share the list."""
    digest: Digest
    """What a grader reads. It is empty unless the case was made for one."""
    opinion: AuditOpinion | None = None

    @property
    def losses(self) -> int:
        """How many messages are gone in whole or in part, pieces of work not named, and losses that a grader found."""
        said = sum(words.state == "gone" or bool(words.lost) for words in self.user_words)
        graded = len(self.opinion.lost) if self.opinion else 0
        return said + sum(work.named is False for work in self.open_work) + graded


@dataclass(frozen=True)
class SessionRead:
    """A session that the audit read."""

    path: str
    host: str
    unread_lines: int
    lacks_start: bool


@dataclass(frozen=True)
class SkippedFile:
    """A file that the audit could not read, and why."""

    path: str
    reason: str


@dataclass
class Audit:
    """All that an audit found."""

    sessions: list[SessionRead] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    cases: list[AuditCase] = field(default_factory=list)
    grader: str | None = None

    def worst_first(self) -> list[AuditCase]:
        """Return the cases: first by their faults, then compactions by their losses, and among equals the latest."""
        return sorted(self.cases, key=_severity, reverse=True)


def cases_of(history: History, *, for_grader: bool = False) -> list[AuditCase]:
    """Return a case for each boundary of a session.

    Aborts and resumes are many and mostly fine. So one with no flag keeps only a few events, unless `for_grader` is
    set.
    """
    windows, claimed = [], set[tuple[str, HistoryEvent]]()
    work = None
    for boundary in history.boundaries:
        context = BoundaryContext(boundary, work)
        work = context.work or work
        # An abort shortly after a compaction would be blamed for the same thing.
        found = [e for e in evidence_at(context) if (e.kind, e.event) not in claimed]
        claimed.update((evidence.kind, evidence.event) for evidence in found)
        if for_grader or found or boundary.kind == "compaction":
            before, after = _lead_up(context), context.after[:_AFTER]
        else:
            before, after = list(islice(context.event.earlier(), _GLIMPSE_BEFORE))[::-1], context.after[:_GLIMPSE_AFTER]
        windows.append((context, found, before, after))
    shown = [event for context, _, before, after in windows for event in (*before, context.event, *after)]
    shown += [item.event for context, *_ in windows for item in context.open_work if item.kind != "uncommitted"]
    digests = {context.event: DigestSelection(context) for context, *_ in windows if for_grader}
    shown += [event for digest in digests.values() for event in digest.events]
    masker, costs = masker_for(history, shown), costs_of(history)
    searchable = _searchable(history, masker) if windows else []
    cases, seen, lines = [], Counter[str](), _MaskedEvents(masker)
    for number, (context, found, before, after) in enumerate(windows, 1):
        boundary = context.boundary
        # Two boundaries in one file can look alike, such as encrypted summaries within one turn.
        name = _identity(context)
        seen[name] += 1
        case = AuditCase(
            id=name if seen[name] == 1 else f"{name}-{seen[name]}",
            session=history.path,
            number=number,
            kind=boundary.kind,
            line=context.event.line,
            time=boundary.time,
            host=history.host,
            version=lines.label(boundary.version),
            model=lines.label(boundary.model),
            flags=[_flag(evidence, masker) for evidence in found],
            before=[lines.of(event) for event in before],
            summary=masker.excerpt(context.event.text, SUMMARY_CHARS, ending=True),
            summary_encrypted=boundary.is_encrypted,
            kept=masker.excerpt(boundary.kept or "", KEPT_CHARS, ending=True),
            after=[lines.of(event) for event in after],
            project=lines.label(boundary.project),
            request=lines.of(context.prompt).text if context.prompt else "",
            cost=costs.get(context.event),
            user_words=[lines.of_words(words) for words in context.user_words],
            open_work=[lines.of_work(item) for item in context.open_work],
            gaps=[at for at, event in enumerate(before) if event.previous is not (before[at - 1] if at else None)],
            searchable=searchable,
            digest=digests[context.event].masked(masker) if for_grader else Digest([], []),
        )
        cases.append(case)
    return cases


def masker_for(history: History, shown: Iterable[HistoryEvent]) -> Masker:
    """Return a masker that knows the secrets in these events and in all the user's words, which agents may repeat."""
    events = {*shown, *(event for event in history.events if event.kind == "user")}
    return Masker({text for event in events for text in (event.words, event.result) if text})


def _searchable(history: History, masker: Masker) -> list[ShownEvent]:
    found, known, stretches = [], set[str](), [(0, list[str]())]
    for event in history.events:
        if event.kind in ("user", "goal") and event.text:
            found.append((event.line, str(event.kind), event.text))
        elif event.kind == "compaction":
            stretches.append((event.line, []))
        elif event.kind == "call":
            for path in event.patched_files or [value for name, value in event.args if name.endswith("path")]:
                if path not in known:
                    known.add(path)
                    stretches[-1][1].append(path)
    # The files between two compactions make one text, which is quicker to mask.
    found += [(line, "files", "\n".join(paths)) for line, paths in stretches if paths]
    return [ShownEvent(line, kind, masker.excerpt(text, len(text)), "") for line, kind, text in sorted(found)]


def _lead_up(context: BoundaryContext) -> list[HistoryEvent]:
    """The last events before the boundary, and from further back the user's requests and rules and the work done."""
    earlier = list(islice(context.event.earlier(), 200))
    done = (event for event in earlier if event.kind == "call" and has_effect(event))
    ruled = dict.fromkeys(event for event, _ in context.rules)
    chosen = [
        *earlier[:_BEFORE],
        *(event for some in (context.said, ruled, done) for event in islice(some, _EARLIER_EACH)),
    ]
    return sorted(dict.fromkeys(reversed([*chosen, *filter(None, [context.goal])])), key=lambda event: event.line)


def _identity(context: BoundaryContext) -> str:
    """A digest that is the same for a boundary and for its copies in other files."""
    event, mark = context.event, context.boundary.stable_id
    # A short id can recur in another session. A fork may leave out what came before a boundary.
    is_unique = len(mark) >= _UUID_CHARS
    lead = "" if is_unique or not event.previous else f"{context.boundary.time} {event.previous.words}"
    named = f"{event.kind} {mark} {event.text or lead}"
    return hashlib.sha256(named.encode(errors="replace")).hexdigest()[:12]


def _flag(evidence: FlagEvidence, masker: Masker) -> Flag:
    earlier = evidence.earlier
    earlier_quote = masker.excerpt(earlier.words, _QUOTE_CHARS, ending=earlier.kind != "call") if earlier else None
    quote = masker.quote(evidence.quote, evidence.event.words, _QUOTE_CHARS)
    return Flag(evidence.kind, quote, evidence.event.line, earlier_quote, earlier.line if earlier else None)


class _MaskedEvents:
    """Masks each event only once, since neighbouring cases show many of the same events."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._lines: dict[HistoryEvent, ShownEvent] = {}
        self._labels: dict[str, str] = {}

    def of(self, event: HistoryEvent) -> ShownEvent:
        if event not in self._lines:
            room = _CHARS.get(event.kind)
            text = self._masker.excerpt(event.words, room, ending=event.kind != "call") if room else ""
            result = " ".join(self._masker.excerpt(event.result, _RESULT_CHARS).split()) if event.result else ""
            if event.kind == "call" and (event.failed or event.result is None):
                result = f"(failed) {result}" if event.failed else "(no result)"
            self._lines[event] = ShownEvent(event.line, event.kind, text, result)
        return self._lines[event]

    def of_words(self, words: UserWords) -> ShownWords:
        event, lost = words.event, words.lost[:_MOST_LOST_SENTENCES]
        quotes = tuple(self._masker.quote(sentence, event.text, _QUOTE_CHARS) for sentence in lost)
        return ShownWords(event.line, self.of(event).text, words.state, quotes, words.compactions)

    def of_work(self, item: OpenItem) -> ShownWork:
        if item.kind == "uncommitted":
            subject = self.label(item.subject)
        else:
            subject = self._masker.quote(item.subject, item.event.words, _QUOTE_CHARS)
        return ShownWork(item.event.line, item.kind, subject, item.named)

    def label(self, text: str) -> str:
        if text not in self._labels:
            self._labels[text] = self._masker.excerpt(text, _QUOTE_CHARS)
        return self._labels[text]


def _severity(case: AuditCase) -> tuple[int, int, bool, int, str]:
    faults = len(case.flags) + bool(case.opinion and case.opinion.is_fault)
    worst = list(FLAG_MEANINGS).index(case.flags[0].kind) if case.flags else len(FLAG_MEANINGS)
    return faults, -worst, case.kind == "compaction", case.losses, case.time
