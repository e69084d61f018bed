"""Find an objective in text that a host has escaped, reflowed or cut short."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

# A shorter start of an objective counts only when an ellipsis shows that it was cut.
_MIN_SILENT_CUT = 80
_MIN_MARKED_CUT = 24

_JSON_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt]))?")
_XML_ESCAPE = re.compile(r"&(?:amp;)*(lt|gt|quot|apos|amp|#\d+|#x[0-9a-fA-F]+);")


@dataclass(frozen=True)
class Sighting:
    """One place where a goal's objective appears in a text, whole or cut short."""

    name: str
    position: int
    """An index into the normalised text."""
    whole: bool


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Undo any depth of JSON and XML escaping, and collapse whitespace. Apply it to both sides of a match."""
    if "\\" in text:
        text = _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " " if match[2] else "", text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "&" in text:
        text = _XML_ESCAPE.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    return " ".join(text.split())


def sightings(text: str, objectives: Mapping[str, str]) -> list[Sighting]:
    """Find each place where an objective appears, in order. Of overlapping matches, only the longest counts."""
    text = normalise(text)
    spans = [
        (start, end, name, whole)
        for name, objective in objectives.items()
        for start, end, whole in _spans(text, normalise(objective))
    ]
    return [
        Sighting(name, start, whole)
        for start, end, name, whole in sorted(spans)
        if not any(
            a <= start and end <= b and (b - a, other_whole) > (end - start, whole) for a, b, _, other_whole in spans
        )
    ]


def _spans(text: str, objective: str) -> list[tuple[int, int, bool]]:
    spans = []
    opening = objective[:_MIN_MARKED_CUT]
    start = text.find(opening) if opening else -1
    while start >= 0:
        end = start + len(objective if text.startswith(objective, start) else opening)
        while end - start < len(objective) and text[end : end + 1] == objective[end - start]:
            end += 1
        whole = end - start == len(objective)
        if whole or end - start >= _MIN_SILENT_CUT or text[end : end + 4].lstrip().startswith(("…", "...")):
            spans.append((start, end, whole))
        start = text.find(opening, end if whole else start + 1)
    return spans


def mentions(text: str, value: str) -> bool:
    """Whether the text holds the value as a whole word, ignoring case. Scripts without spaces match anywhere."""
    return _word(value).search(text) is not None


def holds_word(text: str, word: str) -> bool:
    """Whether normalised text holds the word. Unlike `mentions`, it finds `app/` in `app/api.py`."""
    return re.search(word_pattern(word), text, re.IGNORECASE) is not None


def word_pattern(word: str) -> str:
    """Return the regular expression with which `holds_word` looks for the word. JavaScript reads it alike."""
    word = normalise(word)
    pattern = re.escape(word)
    if word[:1].isascii() and word[:1].isalnum():
        pattern = f"(?<![A-Za-z0-9]){pattern}"
    if word[-1:].isascii() and word[-1:].isalnum():
        pattern = f"{pattern}(?![A-Za-z0-9])"
    return pattern


@lru_cache(maxsize=4096)
def _word(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", re.IGNORECASE)
