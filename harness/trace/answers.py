"""Tell whether a reply holds the words of an `answer`, in any of the ways in which models write them.

Both are split into words and numbers, so case, accents, Markdown, punctuation and spacing make no difference. Numbers
are compared by value: "1,250" and "1.250,00" hold 1250, in the digits of any script, and
"4120" does not hold 412.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

import regex

Token = tuple[str | Decimal, ...]
"""A word or a number, as each thing that it may mean. The likeliest comes first."""

_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: number for number, word in enumerate(_SMALL_NUMBERS.split())} | {
    word: 10 * number for number, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000}
_UNIT_NAMES = {
    "kg": "kgs kilo kilos kilogram kilograms",
    "g": "gram grams",
    "km": "kilometre kilometres kilometer kilometers",
    "m": "metre metres meter meters",
    "l": "litre litres liter liters",
    "h": "hr hrs hour hours",
    "min": "mins minute minutes",
    "s": "sec secs second seconds",
    "ms": "millisecond milliseconds",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in names.split()}

# These scripts put no spaces between words, or join particles to them, so each character stands alone.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"(?P<number>[0-9]+(?:[.,'][0-9]+)*)|(?P<minus>(?<![\w-])-(?=\p{{Sc}}?[0-9]))"
    rf"|[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}])+"
)
_POINT_DECIMAL = regex.compile(r"(\d+|[1-9]\d{0,2}(?:[,']\d{2,3})*[,']\d{3})(?:\.(\d+))?")
# "412,000" is never 412 with three decimals.
_COMMA_DECIMAL = regex.compile(r"(\d+|[1-9]\d{0,2}(?:[.']\d{3})+)(?:,(?!\d\d0$)(\d+))?")
_THOUSANDS_MARK = regex.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f\u2019\u066c]|\\,|\{,\})(?=\d{3}(?!\d))")
_SPACED_THOUSANDS = regex.compile(r"(?<![\w.,'-])[1-9]\d{0,2}(?: \d{3})+(?!\d)")
_MIN_LETTERS_FOR_ENDING = 4


def holds_answer(text: str, words: Sequence[str]) -> bool:
    """Return whether the text holds every one of the answer's words or phrases."""
    return all(_holds(text, phrase) for phrase in words)


def without_case_or_accents(text: str) -> str:
    """Return the text in lower case, with no accents, and with full-width and other special forms made plain."""
    return str(regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


def _holds(text: str, phrase: str) -> bool:
    wanted = [token[0] for token in _readings(phrase)[0]]
    if not wanted:
        return phrase.strip() in text
    return any(
        all(meaning in tokens[start + offset] for offset, meaning in enumerate(wanted))
        for tokens in _readings(text)
        for start in range(len(tokens) - len(wanted) + 1)
    )


@lru_cache(maxsize=256)
def _readings(text: str) -> list[list[Token]]:
    """Split a text into tokens, once for each way to read it: "7 412" is one number, or two."""
    text = without_case_or_accents(_THOUSANDS_MARK.sub("'", text)).replace("\u066b", ".")
    text = regex.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    text = regex.sub(r"[\p{Pd}\u2212]", "-", regex.sub(r"\p{Cf}", "", text))
    joined = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", "'"), text)
    readings = [list(_tokens(spelling)) for spelling in dict.fromkeys([joined, text])]
    return [list(_with_number_words_joined(readings[0])), *readings]


def _tokens(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        word = found[0]
        if found["minus"]:
            yield ("minus",)
        elif not found["number"]:
            # A plural, or a German genitive, is the same word.
            stems = {word.removesuffix(ending) for ending in ("s", "es")}
            yield _UNITS.get(word, word), *(stem for stem in stems if len(stem) >= _MIN_LETTERS_FOR_ENDING)
        elif values := _values(word):
            yield values
        else:
            # It is a list with no spaces, a version or a date.
            yield from (_values(part) or (part,) for part in word.split(","))


def _values(number: str) -> Token:
    """Return what a number may mean, with a point or with a comma before its decimals."""
    found = (style.fullmatch(number) for style in (_POINT_DECIMAL, _COMMA_DECIMAL))
    return tuple(Decimal(regex.sub(r"\D", "", parts[1]) + "." + (parts[2] or "0")) for parts in found if parts)


def _with_number_words_joined(tokens: list[Token]) -> Iterator[Token]:
    """Replace English number words, such as "four hundred and twelve", with their value."""
    at = 0
    while at < len(tokens):
        if tokens[at][0] in NUMBER_WORDS:
            value, at = _spelt_number(tokens, at)
            yield (Decimal(value),)
        else:
            yield tokens[at]
            at += 1


def _spelt_number(tokens: list[Token], start: int) -> tuple[int, int]:
    """Return the value of the number words that begin here, and the index of the token after them."""
    total = group = 0
    end, room = start, 100
    for at in range(start, len(tokens)):
        word = str(tokens[at][0])
        if NUMBER_WORDS.get(word, room) < room:
            group += NUMBER_WORDS[word]
            room = 10 if NUMBER_WORDS[word] >= 20 else 0
        elif word == "hundred":
            group, room = group * 100, 100
        elif word in _SCALES:
            total, group, room = total + group * _SCALES[word], 0, 100
        elif word == "and" and room == 100:
            continue
        else:
            break
        end = at + 1
    return total + group, end
