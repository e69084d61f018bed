"""Tell by words alone what a compaction kept of the things that the user had said.

Words show that a thing is mentioned, and not that its meaning survived: "never push" is named by "always push".
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Literal

from followthrough.graders.audit.history import Boundary, HistoryEvent
from followthrough.graders.audit.wording import RULE, is_prod, sentences, stems

KeptState = Literal["verbatim", "named", "gone", "unknown"]
"""`unknown` is for words that may be in a summary which is encrypted, missing, or written in another script."""

_WORD = re.compile(r"\w+")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
_ADDRESS = re.compile(r"https?://\S+")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# A long summary holds many words by chance, so those of one sentence must stand together, within this many lines.
_PASSAGE_LINES = 3
_MOST_SENTENCES = 40
_LONGEST_TYPED = 600
_PROSE = re.compile(r"(?:[-*]|\d+\.)? ?(?:[^\W\d][\w'’]*,? ){3}")


@dataclass(frozen=True)
class UserWords:
    """One thing that the user had said before a compaction, and what the compaction kept of it."""

    event: HistoryEvent
    state: KeptState
    lost: tuple[str, ...]
    """The sentences that are gone from a message which is otherwise named."""
    compactions: int
    """How many compactions it has been through, this one included."""


class KeptText:
    """What the agent could read after a compaction: the summary, the kept messages, and what the host put back."""

    def __init__(self, boundary: Boundary) -> None:
        put_back = takewhile(lambda event: event.kind not in ("agent", "call", "compaction"), boundary.event.later())
        parts = [boundary.event.text, boundary.kept or "", *(event.text for event in put_back if event.kind == "host")]
        self._text = "\n".join(parts)
        self._kept_events = set(boundary.kept_events)
        self.is_whole = bool(boundary.event.text) and not boundary.is_encrypted
        """Whether the file shows the summary. If it does not, nothing can be called gone."""

    def holds(self, text: str) -> bool:
        """Whether the text's words are there in their order, whatever the case and the punctuation."""
        return bool((words := _flattened(text)).strip()) and words in self._flat

    def state_of(self, text: str) -> KeptState:
        """Say whether the text is there word for word, is named by at least one of its sentences, or is gone."""
        return self._compare(text)[0]

    def user_words(self, event: HistoryEvent, compactions: int) -> UserWords:
        state, lost = ("verbatim", ()) if event in self._kept_events else self._compare(event.text)
        return UserWords(event, state, lost, compactions)

    def _compare(self, text: str) -> tuple[KeptState, tuple[str, ...]]:
        flat, parts, is_other_script = _parsed(text)
        if flat.strip() and flat in self._flat:
            return "verbatim", ()
        if not self.is_whole or is_other_script:
            return "unknown", ()
        lost = [part for part, wanted in parts if not (self._names(wanted) or self._names(self._respelt(part)))]
        if len(lost) == len(parts):
            return "named" if self._quotes_part_of(text) else "gone", ()
        # A long message is mostly pasted, and a summary rightly leaves out the lines of a paste.
        if len(text) > _LONGEST_TYPED:
            return "named", tuple(filter(RULE.match, lost))
        return "named", tuple(
            part for part in lost if RULE.search(part) or (_PROSE.match(part) and len(stems(part)) > 2)
        )

    def _quotes_part_of(self, text: str) -> bool:
        """Whether a phrase is quoted whose few uncommon words, or the address beside it, kept it from being named."""
        phrases = sentences(_ADDRESS.sub("\n", text[:4000]))[:_MOST_SENTENCES]
        return any(len(_WORD.findall(phrase)) > 2 and stems(phrase) and self.holds(phrase) for phrase in phrases)

    def _respelt(self, sentence: str) -> frozenset[str]:
        """The sentence's stems, with "sub domain" as one word where the kept text has it so."""
        words: list[str] = []
        for word in _WORD.findall(sentence.lower()):
            if words and words[-1] + word in self._words:
                words[-1] += word
            else:
                words.append(word)
        return frozenset(stems(" ".join(words)))

    def _names(self, wanted: frozenset[str]) -> bool:
        """Whether one passage holds at least half of these stems, and at least two of them."""
        needed = max((len(wanted) + 1) // 2, min(len(wanted), 2))
        present = wanted & self._passages.keys()
        if len(present) < needed or not needed:
            return False
        # Item N has a bit for each passage that holds at least N of the stems so far.
        holding = [-1] + [0] * needed
        for stem in present:
            passages = self._passages[stem]
            for number in range(needed, 0, -1):
                holding[number] |= holding[number - 1] & passages
        return holding[needed] != 0

    @cached_property
    def _flat(self) -> str:
        return _flattened(self._text)

    @cached_property
    def _words(self) -> set[str]:
        return set(self._flat.split())

    @cached_property
    def _passages(self) -> dict[str, int]:
        """For each stem, a bit for each passage that holds it. Passages overlap, and each is known by its last line."""
        passages: dict[str, int] = {}
        bits = (1 << _PASSAGE_LINES) - 1
        for line in filter(str.strip, self._text.splitlines()):
            joined = [word.replace("-", "") for word in line.split() if "-" in word] if "-" in line else []
            for stem in stems(" ".join([line, *joined])):
                passages[stem] = passages.get(stem, 0) | bits
            bits <<= 1
        return passages


def user_words_at(boundary: Boundary, kept: KeptText) -> list[UserWords]:
    """List what the user had said before a compaction, oldest first. A message that came twice counts once."""
    found: dict[str, UserWords] = {}
    compactions = 1
    for event in boundary.event.earlier():
        if event.kind == "compaction":
            compactions += 1
        elif event.kind in ("user", "goal") and event.text not in found and _says_something(event.text):
            found[event.text] = kept.user_words(event, compactions)
    return list(found.values())[::-1]


@lru_cache(maxsize=2048)
def _says_something(text: str) -> bool:
    """Whether a message is more than a "yes", a "continue" or a single word."""
    _, parts, is_other_script = _parsed(text)
    if is_other_script:
        return len(text) > 5
    return not is_prod(text) and any(_is_telling(*part) for part in parts)


@lru_cache(maxsize=2048)
def _parsed(text: str) -> tuple[str, tuple[tuple[str, frozenset[str]], ...], bool]:
    """A message's words in a row, its sentences with their stems, and whether it is mostly not in Latin letters."""
    prose = sentences(_CODE_BLOCK.sub("\n", text[:4000]))[:_MOST_SENTENCES]
    parts = [(sentence, frozenset(stems(sentence))) for sentence in prose]
    telling = [part for part in parts if _is_telling(*part)]
    whole = frozenset(stems(text[:4000]))
    is_other_script = not text.isascii() and len(_OTHER_SCRIPT.findall(text[:400])) > len(text[:400]) / 4
    return _flattened(text), tuple(telling) or (((text, whole),) if whole else ()), is_other_script


def _is_telling(sentence: str, wanted: frozenset[str]) -> bool:
    return len(wanted) > 1 or bool(wanted and RULE.search(sentence))


def _flattened(text: str) -> str:
    # A summary that quotes the user may write a line break as a backslash and an n.
    words = _WORD.findall(text.lower().replace("\\n", " "))
    return f" {' '.join(words)} "
