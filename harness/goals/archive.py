"""A searchable archive of the messages that have left an agent's context, for the `recall` nudge."""

import re
import string
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from math import log

from .nudge import Nudge

SEARCH_TOOL = "search_history"
"""The name under which a host offers `Archive.search`. Its one argument is `query`."""

EMPTY = "The archive is empty: nothing has been removed from your context yet."
NO_MATCH = "No line of the archive holds any of these words."
MORE = "(More lines match than fit here. Search for fewer or rarer words to see them.)"

_MAX_LINE_CHARS = 400
_MAX_WORDS = 100
_NEIGHBOURS = 2
# A word on more lines than this only ranks the lines that rarer words find.
_COMMON_WORD_LINES = 50
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])")


@dataclass
class Archive:
    """Keeps the text that compactions remove, word for word, and finds lines in it."""

    sources: list[str] = field(default_factory=list)
    """For each message, who or what it came from, such as "user"."""
    lines: list[tuple[int, int, str]] = field(default_factory=list)
    """For each line: the index of its message, the index of the heading that it stands under, and its text."""

    def add(self, source: str, text: str) -> None:
        """Keep one message."""
        if not text.strip():
            return
        heading = len(self.lines)
        for line in _split_lines(text):
            if line.endswith((":", "：")) or line.startswith("#"):
                heading = len(self.lines)
            self.lines.append((len(self.sources), heading, line))
        self.sources.append(source)

    def reminder(self, nudge: Nudge) -> str | None:
        """Return the block that stands beside a summary and tells of the archive, or None if that is empty."""
        return f"<archive>\n{nudge.recall_text}\n</archive>" if self.lines and "recall" in nudge.kinds else None

    def search(self, query: str, max_chars: int = Nudge.recall_max_chars) -> str:
        """Return the lines that hold any word of the query, in their original order and within `max_chars`.

        Each word gets its best line before any gets a second, so one query can look up several things. A line comes
        with the heading that it stands under, and with its neighbours if there is room.
        """
        if not self.lines:
            return EMPTY
        if not (matches := self._best_matches(query)):
            return NO_MATCH
        shown, room = _Excerpt(self), max_chars - len(MORE)
        left_out = [at for at in matches if not shown.add({at, self.lines[at][1]}, room)]
        if not left_out:
            for distance in range(1, _NEIGHBOURS + 1):
                for at in matches:
                    shown.add(self._in_same_message(at, {at - distance, at + distance}), room)
        return shown.text() + (MORE if left_out else "")

    def _best_matches(self, query: str) -> list[int]:
        """Return the indexes of the matching lines, most useful first."""
        words = dict.fromkeys(word.strip(string.punctuation) for word in re.split(r"[\s,;|]+", query.casefold()))
        texts = [text.casefold() for _, _, text in self.lines]
        found = [lines for word in list(filter(None, words))[:_MAX_WORDS] if (lines := _lines_with(word, texts))]
        scores: Counter[int] = Counter()
        for lines in found:
            scores.update(dict.fromkeys(lines, round(100 * log(1 + len(texts) / len(lines)))))
        rare = [lines for lines in found if len(lines) <= _COMMON_WORD_LINES] or found
        # Of equal lines the latest comes first, since it may correct an earlier one.
        ranked = [sorted(lines, key=lambda at: (-scores[at], -at)) for lines in sorted(rare, key=len)]
        return list(dict.fromkeys(at for round_ in zip_longest(*ranked) for at in round_ if at is not None))

    def _in_same_message(self, at: int, others: set[int]) -> set[int]:
        return {other for other in others if 0 <= other < len(self.lines) and self.lines[other][0] == self.lines[at][0]}


class _Excerpt:
    """Some lines of an archive, each under a label for its message."""

    _GAP = "...\n"

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._lines: set[int] = set()
        self._messages: set[int] = set()
        self._chars = 0

    def add(self, indexes: set[int], room: int) -> bool:
        """Add all these lines if the text then stays within `room`, and return whether it does."""
        lines = [self._archive.lines[at] for at in indexes - self._lines]
        messages = {message for message, _, _ in lines} - self._messages
        chars = sum(len(text) + 1 + len(self._GAP) for _, _, text in lines) + sum(map(len, map(self._label, messages)))
        if self._chars + chars > room:
            return False
        self._lines |= indexes
        self._messages |= messages
        self._chars += chars
        return True

    def text(self) -> str:
        pieces, previous = [], None
        for at in sorted(self._lines):
            message, _, text = self._archive.lines[at]
            if message != previous:
                pieces.append(self._label(message))
            elif at - 1 not in self._lines:
                pieces.append(self._GAP)
            pieces.append(f"{text}\n")
            previous = message
        return "".join(pieces)

    def _label(self, message: int) -> str:
        return f"[message {message + 1}, {self._archive.sources[message]}]\n"


def _split_lines(text: str) -> Iterator[str]:
    """Yield the lines of a text. A long one is split into sentences, so that a match brings no page of text."""
    for line in filter(None, map(str.rstrip, text.splitlines())):
        for piece in _SENTENCE_END.split(line) if len(line) > _MAX_LINE_CHARS else [line]:
            if len(piece) > _MAX_LINE_CHARS:
                yield from textwrap.wrap(piece, _MAX_LINE_CHARS, break_on_hyphens=False)
            elif piece:
                yield piece


def _lines_with(word: str, texts: list[str]) -> list[int]:
    """Return the lines that hold the word whole. If none does, return those that hold it inside a longer word."""
    within = [at for at, text in enumerate(texts) if word in text]
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    return [at for at in within if whole.search(texts[at])] or within
