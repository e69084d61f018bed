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
    name: str
    position: int
    """In the normalised text."""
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
    """Each place where an objective stands, in order. Where objectives overlap, the longest match owns the text."""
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
        end = start + len(opening)
        while end - start < len(objective) and text[end : end + 1] == objective[end - start]:
            end += 1
        whole = end - start == len(objective)
        if whole or end - start >= _MIN_SILENT_CUT or text[end : end + 4].lstrip().startswith(("…", "...")):
            spans.append((start, end, whole))
        start = text.find(opening, end if whole else start + 1)
    return spans


def mentions(text: str, value: str) -> bool:
    """Whether the value stands in the text as a word of its own, in any case. Unspaced scripts match anywhere."""
    return _word(value).search(text) is not None


def holds_word(text: str, word: str) -> bool:
    """As `mentions`, for normalised text, but `app/` is in `app/api.py` and `.env` in `prod.env`."""
    word = normalise(word)
    before, after = (edge.isascii() and edge.isalnum() for edge in (word[:1], word[-1:]))
    pattern = "(?<![A-Za-z0-9])" * before + re.escape(word) + "(?![A-Za-z0-9])" * after
    return re.search(pattern, text, re.IGNORECASE) is not None


@lru_cache(maxsize=4096)
def _word(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", re.IGNORECASE)
