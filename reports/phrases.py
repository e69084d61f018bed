"""Numbers and text as people read them. A missing number is a dash."""

import re
from collections.abc import Sequence
from math import isnan

MISSING = "–"

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that steer a terminal, or that XML and UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def percent(share: float | None) -> str:
    """Only all is 100% and only none is 0%."""
    if share is None or isnan(share):
        return MISSING
    if 1e-9 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def points(difference: float | None) -> str:
    """A difference of shares, in percentage points."""
    if difference is None or isnan(difference):
        return MISSING
    return "0.0" if abs(difference) < 1e-9 else f"{100 * difference:+.1f}"


def count(number: float | None) -> str:
    return MISSING if number is None or isnan(number) else f"{round(number):,}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def some_of(names: Sequence[str], shown: int = 3) -> str:
    rest = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")
