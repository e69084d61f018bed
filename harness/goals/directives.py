"""Recognise the user messages that set or control the goal."""

import re
from dataclasses import dataclass

_COMMANDS = ("pause", "resume", "block", "complete", "clear", "status")
_SLASH = re.compile(r"/goal(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_START = re.compile(r"start(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_LABEL = re.compile(r"(?:goal|objective)\s*:\s*(.+)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Directive:
    """A user's command about the goal."""

    command: str
    """`start`, `pause`, `resume`, `block`, `complete`, `clear` or `status`."""
    objective: str = ""


def parse_directive(message: str) -> Directive | None:
    """Return the directive that a message gives, or None for an ordinary message.

    A command word stands alone: `/goal complete the migration` sets an objective.
    """
    message = message.strip()
    if label := _LABEL.fullmatch(message):
        return Directive("start", label[1])
    slash = _SLASH.fullmatch(message)
    if slash is None:
        return None
    rest = slash[1] or "status"
    if rest.lower() in _COMMANDS:
        return Directive(rest.lower())
    start = _START.fullmatch(rest)
    return Directive("start", (start[1] or "") if start else rest)
