"""The two ways that work stops early: bad input, and a session that cannot be scored."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

from click import ClickException

UnscoredReason = Literal[
    "outage",
    "dead_host",
    "unsupported",
    "compaction_refused",
    "context_overflow",
    "budget",
    "cut_short",
]


class InputError(ClickException, ValueError):
    """The user's file or option is wrong. Click prints the message alone, in our commands and in Inspect's."""

    exit_code = 2


class Unscorable(Exception):
    """The session cannot go on, through no fault of the agent."""

    def __init__(self, reason: UnscoredReason, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason: UnscoredReason = reason
        self.detail = detail


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Word the message for a name that is not among the known ones."""
    choices = list(known)
    if close := get_close_matches(name, choices, n=1):
        return f"unknown {what} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {what} {name!r}; expected one of: {', '.join(choices) or '(none defined)'}"
