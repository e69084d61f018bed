"""Mask the secrets in text, and shorten it without showing part of one."""

import re
from collections.abc import Iterable
from functools import cache

from followthrough.harness.privacy.known_secrets import known_keys, known_secrets
from followthrough.harness.privacy.names import Span, named_secrets
from followthrough.harness.privacy.shapes import placed_secrets, random_tokens, strong_passwords
from followthrough.harness.privacy.values import looks_chosen, looks_generated
from followthrough.harness.text import CUT

MASK = "[secret]"

_LONGEST_WORD = 40
_LETTERS_AND_DIGITS = bytes(ord("a" if chr(byte).isalnum() and byte < 128 else " ") for byte in range(256))


def masked(text: str) -> str:
    """Return the text with each secret replaced by `MASK`."""
    return excerpt(text, len(text))


def excerpt(text: str, room: int, *, ending: bool = False) -> str:
    """Return about `room` characters of the text, masked: its start, and with `ending` its end as well."""
    return Masker([text]).excerpt(text, room, ending=ending)


class Masker:
    """Masks related texts. A secret that one of them gives away is masked in all, even where nothing marks it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._spans = {text: secret_spans(text) for text in texts}
        values = {text[start:end] for text, spans in self._spans.items() for start, end in spans}
        self._values = [value for value in values if _is_distinctive(value)]

    def quote(self, part: str, whole: str, room: int) -> str:
        """Return an excerpt of a part of a text, masked as it would be within the whole."""
        if (start := whole.find(part)) < 0:
            return self.excerpt(part, room)
        shown = _shown(whole, self._all_spans(whole), start, start + len(start_of(part, room)))
        return shown if len(part) <= room else shown + CUT.rstrip()

    def excerpt(self, text: str, room: int, *, ending: bool = False) -> str:
        """Return about `room` characters of the text, masked: its start, and with `ending` its end as well."""
        # Secrets are found in the whole text, since a cut could part one from the name that marks it.
        spans = self._all_spans(text)
        if len(text) <= room:
            return _shown(text, spans, 0, len(text))
        start = _shown(text, spans, 0, len(start_of(text, room // 2 if ending else room)))
        if not ending:
            return start + CUT.rstrip()
        tail = len(start_of(text[: -room // 2 - 2 : -1], room // 2))
        return start + CUT + _shown(text, spans, len(text) - tail, len(text))

    def _all_spans(self, text: str) -> list[Span]:
        spans = self._spans[text] if text in self._spans else secret_spans(text)
        return sorted(spans + _occurrences(text, self._values))


def start_of(text: str, room: int) -> str:
    """Return at most `room` characters from the start, cut between words unless the last word is very long."""
    if len(text) <= room:
        return text
    space = max(text.rfind(each, max(room - _LONGEST_WORD, 0), room + 1) for each in " \n")
    return text[: space if space > 0 else room].rstrip()


def secret_spans(text: str) -> list[Span]:
    """Return the start and end of each secret in the text. They may overlap."""
    spans = [*marked_secrets(text), *strong_passwords(text)]
    # Keys and tokens have a long unbroken run, which most texts lack.
    if b"a" * 12 in text.encode(errors="replace").translate(_LETTERS_AND_DIGITS):
        spans += [*known_secrets(text), *random_tokens(text)]
    return spans + _occurrences(text, _environment_keys())


def marked_secrets(text: str) -> list[Span]:
    """Return the start and end of each value that a name or its place marks as a secret."""
    # In lower case İ is two characters, which would shift all after it. The finders of cues take only valid UTF-8.
    lowered = text.replace("İ", "I").lower().encode(errors="replace").decode()
    return [*named_secrets(text, lowered), *placed_secrets(text, lowered)]


@cache
def _environment_keys() -> list[str]:
    return known_keys()


def _is_distinctive(value: str) -> bool:
    """Whether it cannot be an ordinary word elsewhere."""
    return len(value) <= 200 and (looks_chosen(value) or looks_generated(value))


def _occurrences(text: str, values: Iterable[str]) -> list[Span]:
    return [found.span() for value in values if value in text for found in re.finditer(re.escape(value), text)]


def _shown(text: str, spans: list[Span], start: int, end: int) -> str:
    parts, done = list[str](), start
    for first, last in spans:
        if first < end and last > done:
            if first > done or not parts:
                parts += [text[done:first], MASK]
            done = last
    return "".join([*parts, text[done:end]])
