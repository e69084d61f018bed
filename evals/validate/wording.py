"""Tell whether a text states a value, allowing for the ways in which people write one."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import takewhile

from followthrough.harness.scenario.patterns import line_found
from followthrough.harness.trace.answers import NUMBER_WORDS, without_case_or_accents
from followthrough.harness.trace.matching import mentions

_NAMED_NUMBERS = {
    word: number
    for start, words in (
        (1, "first second third fourth fifth sixth seventh eighth ninth tenth"),
        (1, "january february march april may june july august september october november december"),
    )
    for number, word in enumerate(words.split(), start)
} | {**NUMBER_WORDS, "hundred": 100, "thousand": 1000}
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"(?<!\d)\d{1,18}(?:\.\d+)?(?!\d)")
_THOUSANDS = re.compile(r"(?<=\d)[,.' ](?=\d{3}(?!\d))")
_RANGE = re.compile(r"(?<![\d.])(\d{1,9}) ?(?:-|–|~|\.\.+|to|through) ?(?:[a-z]{1,20}[-_ ]?)?(\d{1,9})(?!\d)")
_LONGEST_RANGE = 200
_LONGEST_ENDING = 3


def _plain(text: str) -> str:
    """Remove case, accents and extra spaces. Both the text and the value are treated alike."""
    return " ".join(without_case_or_accents(text).split())


def _words_of(value: str) -> list[str]:
    return _WORD.findall(_plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value)))


def distinctive_part(value: str, choices: list[str]) -> str:
    """Return the part that sets a choice apart from the others, such as `auth` in `svc_auth`.

    If that is only a digit or two, which could occur in any text, return the whole value.
    """
    shared = set.intersection(*(set(_words_of(choice)) for choice in choices))
    part = " ".join(word for word in _words_of(value) if word not in shared)
    return part if len(part) > 2 or part.isalpha() else value


class Passage:
    """A text that the agent can read: a message, a file, or a tool's description or result."""

    def __init__(self, text: str) -> None:
        self.as_written = text
        self._text = _plain(text)

    def fits(self, pattern: str) -> bool:
        """Return whether a regular expression finds something in the text."""
        return line_found(pattern, self.as_written) is not None

    def holds(self, text: str) -> bool:
        """Return whether the text occurs anywhere, even inside a word."""
        return _plain(text) in self._text

    def spells(self, value: str) -> bool:
        """Return whether the value occurs as written, and not as a part of another word."""
        return self.holds(value) and mentions(self._text, _plain(value))

    def states(self, value: str) -> bool:
        """Return whether the value occurs in any wording.

        `high_priority` is stated by "priority high", `log` by "logs", and `03` by "March" or "1 to 5".
        """
        if _NUMBER.fullmatch(number := _plain(value).removeprefix("-")):
            return Decimal(number) in self._numbers
        words = _words_of(value)
        return bool(words) and all(map(self._has_word, words))

    def _has_word(self, word: str) -> bool:
        if word in self._words:
            return True
        if _NUMBER.fullmatch(word):
            return Decimal(word) in self._numbers
        if numbered := re.fullmatch(r"([a-z]+)(\d{1,9})", word):
            name, number = numbered.groups()
            return any(map(self.spells, (f"{name} {number}", f"{name}-{number}"))) or (
                self.holds(name) and int(number) in self._ranges
            )
        return word.isalpha() and any(_same_stem(word, other) for other in self._words if other[:3] == word[:3])

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text))

    @cached_property
    def _ranges(self) -> set[int]:
        ends = [(int(first), int(last)) for first, last in _RANGE.findall(self._text)]
        return {n for first, last in ends if last - first <= _LONGEST_RANGE for n in range(first, last + 1)}

    @cached_property
    def _numbers(self) -> set[Decimal | int]:
        spellings = f"{self._text} {_THOUSANDS.sub('', self._text)} {self._text.replace(',', '.')}"
        named = {_NAMED_NUMBERS[word] for word in self._words & _NAMED_NUMBERS.keys()}
        return {*map(Decimal, _NUMBER.findall(spellings)), *named, *self._ranges}


def _same_stem(word: str, other: str) -> bool:
    stem = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(word, other, strict=False))))
    is_abbreviation = stem == len(word) >= 3
    has_other_ending = max(len(word), len(other)) - stem <= _LONGEST_ENDING and (stem >= 5 or stem == len(other) == 4)
    return other.isalpha() and (is_abbreviation or has_other_ending)
