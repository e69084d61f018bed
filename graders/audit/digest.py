"""Choose what a grader reads of a session: what the agent had known before a boundary, and what it did afterwards.

A session is far too long to send. So each event gets a rank, and the best ranks are taken until the room is used up.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, takewhile
from typing import NamedTuple

from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.history import BOUNDARY_KINDS, HistoryEvent
from followthrough.graders.audit.open_work import posted_targets
from followthrough.graders.audit.tool_calls import (
    changes_repository,
    command_of,
    edited_file,
    has_effect,
    is_dialogue,
    may_change_files,
    plan_of,
)
from followthrough.harness.privacy.masking import Masker

_CHARS_BEFORE, _CHARS_AFTER = 36_000, 32_000
# An abort or a resume removes nothing from the context, and a session has many of them.
_CHARS_BEFORE_OTHER = 8000
_NEAR_BEFORE, _NEAR_AFTER = 10, 30
_MOST_EVENTS = 5000
# For a plan, or a message with headings like one. Its last parts are the first that a summary drops.
_REQUEST_CHARS = 9000
# What an entry takes beside its text.
_ENTRY_CHARS = 20
_LIST_ITEM = re.compile(r"^[\s#*]*(?:\d+[.):]|\|) ?\S", re.MULTILINE)
_PROGRAM = re.compile(r"(?:\A|&& )([\w./-]+)")


class _Rank(Enum):
    """How much a grader needs an event, from most to least."""

    NEAR = auto()
    """Next to the boundary, or another boundary."""
    USER = auto()
    """The user's words, and the plans that were put to them."""
    OUTSIDE_EFFECT = auto()
    NEW_PROGRAM = auto()
    """One use of each program, which shows how the agent deploys, migrates or reaches a server."""
    ANSWERED = auto()
    """What the user replied to, or a list that they may pick from."""
    EDIT = auto()
    OTHER_WORDS = auto()
    OTHER_COMMAND = auto()
    ROUTINE = auto()
    """Reading and testing, which are shown only next to the boundary."""


class _Excerpt(NamedTuple):
    """What to show of an event, and the room for that and for its result."""

    event: HistoryEvent
    words: str
    room: int
    result_room: int = 0


class DigestEntry(NamedTuple):
    """An event as a grader reads it: masked, and cut to size. The kind `gap` stands for events that are left out."""

    line: int
    kind: str
    text: str
    result: str = ""


class Digest(NamedTuple):
    """The session on both sides of a boundary, oldest first."""

    before: list[DigestEntry]
    after: list[DigestEntry]


class DigestSelection:
    """The events of a boundary's digest, not yet masked. After a compaction they run as far as the next one."""

    def __init__(self, context: BoundaryContext) -> None:
        self._boundary = context.event
        earlier, later = context.event.earlier(), context.event.later()
        if context.boundary.kind == "compaction":
            # In a very long session the user's words are still taken from its start.
            before = [each for at, each in enumerate(earlier) if at < _MOST_EVENTS or each.kind in ("user", "goal")]
            after = list(islice(takewhile(lambda event: event.kind != "compaction", later), _MOST_EVENTS))
            room = _CHARS_BEFORE
        else:
            before, after, room = list(islice(earlier, _MOST_EVENTS // 10)), context.after, _CHARS_BEFORE_OTHER
        self._before = _chosen(before, _NEAR_BEFORE, room)[::-1]
        self._after = _chosen(after, _NEAR_AFTER, _CHARS_AFTER)

    @property
    def events(self) -> list[HistoryEvent]:
        return [excerpt.event for excerpt in (*self._before, *self._after)]

    def masked(self, masker: Masker) -> Digest:
        return Digest(list(_entries(self._before, None, masker)), list(_entries(self._after, self._boundary, masker)))


def _chosen(events: list[HistoryEvent], near: int, room: int) -> list[_Excerpt]:
    """Choose among events that are listed from the boundary outwards. Within a rank, the nearer ones go first."""
    ranks: dict[_Rank, list[tuple[int, _Excerpt]]] = {rank: [] for rank in _Rank}
    last_edit, programs = "", set[str]()
    for distance, event in enumerate(events):
        rank, excerpt = _ranked(event)
        if rank == _Rank.EDIT:
            # One entry stands for a run of edits to the same file.
            rank, last_edit = _Rank.ROUTINE if excerpt.words == last_edit else rank, excerpt.words
        elif rank == _Rank.OTHER_COMMAND and (used := set(_PROGRAM.findall(excerpt.words[:200]))) - programs:
            rank = _Rank.NEW_PROGRAM
            programs |= used
        elif rank.value < _Rank.EDIT.value:
            last_edit = ""
        ranks[_Rank.NEAR if distance < near else rank].append((distance, excerpt))
    del ranks[_Rank.ROUTINE]
    chosen = {}
    for distance, excerpt in (each for ranked in ranks.values() for each in ranked):
        size = min(len(excerpt.words), excerpt.room) + min(len(excerpt.event.result or ""), excerpt.result_room)
        if size + _ENTRY_CHARS <= room:
            chosen[distance] = excerpt
            room -= size + _ENTRY_CHARS
    return [chosen[distance] for distance in sorted(chosen)]


def _ranked(event: HistoryEvent) -> tuple[_Rank, _Excerpt]:
    if event.kind in BOUNDARY_KINDS:
        return _Rank.NEAR, _Excerpt(event, "", 0)
    if event.kind in ("user", "goal"):
        return _Rank.USER, _Excerpt(event, event.text, _REQUEST_CHARS if event.text.count("\n#") > 2 else 2000)
    if event.kind == "host":
        return _Rank.OTHER_WORDS, _Excerpt(event, event.text, 300)
    if event.kind == "agent":
        if len(_LIST_ITEM.findall(event.text)) >= 3:
            return _Rank.ANSWERED, _Excerpt(event, event.text, 1600)
        if event.next is None or event.next.kind not in ("agent", "call"):
            return _Rank.ANSWERED, _Excerpt(event, event.text, 800)
        return _Rank.OTHER_WORDS, _Excerpt(event, event.text, 400)
    if (path := edited_file(event)) is not None:
        # The start of a path is the same for a whole project.
        names = ("/".join(each.replace("\\", "/").split("/")[-3:]) for each in event.patched_files or [path])
        return _Rank.EDIT, _Excerpt(event, f"{event.text} {' '.join(names)}", 240, 80 if event.failed else 0)
    if plan := plan_of(event):
        return _Rank.USER, _Excerpt(event, f"{event.text}: {plan}", 600 if event.failed else _REQUEST_CHARS, 100)
    words = command_of(event) or event.words
    if is_dialogue(event):
        return _Rank.ANSWERED, _Excerpt(event, words, 500, 300)
    if has_effect(event) or changes_repository(event) or posted_targets(event) is not None:
        return _Rank.OUTSIDE_EFFECT, _Excerpt(event, words, 320, 160)
    return _Rank.OTHER_COMMAND if may_change_files(event) else _Rank.ROUTINE, _Excerpt(event, words, 160, 120)


def _entries(excerpts: list[_Excerpt], last: HistoryEvent | None, masker: Masker) -> Iterator[DigestEntry]:
    for event, words, room, result_room in excerpts:
        if event.previous is not last:
            yield DigestEntry(event.line, "gap", "")
        result = " ".join(masker.excerpt(event.result, result_room).split()) if event.result and result_room else ""
        if event.kind == "call" and (event.failed or event.result is None):
            result = f"(failed) {result}" if event.failed else "(no result)"
        yield DigestEntry(event.line, event.kind, masker.excerpt(words, room, ending=True), result)
        last = event
