"""The error for bad input, and its usual wording."""

from collections.abc import Iterable
from difflib import get_close_matches

from click import ClickException


class InputError(ClickException, ValueError):
    """The user's file or option is wrong. Click prints the message alone, in our commands and in Inspect's."""

    exit_code = 2


def describe_unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Write the message for a name that is not among the known ones, with the closest if one is close."""
    choices = list(known)
    if close := get_close_matches(name, choices, n=1):
        return f"unknown {what} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {what} {name!r}; expected one of: {', '.join(choices) or '(none defined)'}"
