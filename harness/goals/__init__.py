"""Session goals and the nudges that keep an agent on them. Standard library only: copy it into any host."""

from .archive import Archive
from .continuation import Continuation
from .directives import Directive, parse_directive
from .memory import Memory
from .notes import notes_reminder
from .nudge import Nudge
from .pins import Pins
from .snapshot import build_snapshot
from .state import Goal, GoalError, GoalState

__all__ = [
    "Archive",
    "Continuation",
    "Directive",
    "Goal",
    "GoalError",
    "GoalState",
    "Memory",
    "Nudge",
    "Pins",
    "build_snapshot",
    "notes_reminder",
    "parse_directive",
]
