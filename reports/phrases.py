"""Numbers and text as people read them. A missing number is a dash."""

import re
from collections.abc import Iterable, Sequence
from math import isnan

MISSING = "–"

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace the characters that control a terminal, or that XML and UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def percent(share: float | None) -> str:
    """Write a share as a percentage, never rounding to 0% or 100%."""
    if share is None or isnan(share):
        return MISSING
    if 1e-9 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def points(difference: float | None) -> str:
    """Write a difference between shares in percentage points, with its sign."""
    if difference is None or isnan(difference):
        return MISSING
    return "0.0" if abs(difference) < 1e-9 else f"{100 * difference:+.1f}"


def count(number: float | None) -> str:
    return MISSING if number is None or isnan(number) else f"{round(number):,}"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in "1 session" or "2 sessions"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def out_of(part: int, whole: int, noun: str) -> str:
    """Write a count within its total, as in "5 of 6 sessions", "all 6 sessions" or "the one session"."""
    if part == whole:
        return {1: f"the one {noun}", 2: f"both {noun}s"}.get(whole, f"all {counted(whole, noun)}")
    return f"{part:,} of {counted(whole, noun)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def natural_order(name: str) -> list[str | int]:
    """Give a key that sorts numbers within names by their value, so that `1.9` comes before `1.10`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def some_of(names: Sequence[str], shown: int = 3) -> str:
    """List the first few names, and count the rest."""
    rest = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def listed(words: Sequence[str], before_last: str = " and ", most: int | None = None) -> str:
    """Join words as in a sentence: "a, b and c". If there are more than `most`, the last ones are only counted."""
    if most and len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} others"]
    return before_last.join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sorted_names(names: Iterable[str]) -> str:
    """List the first eight distinct names in order, and count the rest."""
    return some_of(sorted(set(names)), shown=8)
