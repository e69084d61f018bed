"""What a host's session file says happened, in one form for all hosts. Its events make a tree, as sessions branch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

BoundaryKind = Literal["compaction", "abort", "resume"]
BOUNDARY_KINDS: tuple[BoundaryKind, ...] = get_args(BoundaryKind)

Kind = Literal["user", "host", "goal", "agent", "call"] | BoundaryKind
"""Only a person's own words are `user`. Hook output, continuations and a sub-agent's brief are `host`."""


@dataclass(slots=True, eq=False)
class Event:
    kind: Kind
    line: int
    text: str
    """The words, the tool's name, the summary, or the objective of a goal command: none where a goal ends."""
    previous: "Event | None" = None
    next: "Event | None" = None
    """On the branch that was written last."""
    last_said: "Event | None" = None
    """The latest `user` or `goal` event before this one."""
    args: tuple[tuple[str, str], ...] = ()
    result: str | None = None
    failed: bool = False

    def earlier(self) -> Iterator["Event"]:
        """Latest first."""
        event = self.previous
        while event:
            yield event
            event = event.previous

    def said_earlier(self) -> Iterator["Event"]:
        """Latest first."""
        event = self.last_said
        while event:
            yield event
            event = event.last_said

    def later(self) -> Iterator["Event"]:
        event = self.next
        while event:
            yield event
            event = event.next

    @property
    def words(self) -> str:
        """Its text, or the call."""
        return "\n".join([self.text, *(f"{name}: {value}" for name, value in self.args)]) if self.args else self.text


@dataclass(slots=True)
class Boundary:
    kind: BoundaryKind
    event: Event
    mark: str
    """What the host's record keeps when a resume or a fork copies it."""
    time: str
    version: str
    model: str
    kept: str | None = ""
    """What a compaction kept beside its summary. None if the file does not show that."""


@dataclass
class History:
    path: str
    host: str
    events: list[Event]
    boundaries: list[Boundary]
    unread_lines: int

    def release(self) -> None:
        """Drop the links that go forward, so that its memory is freed at once and without a search for cycles."""
        for event in (*self.events, *(boundary.event for boundary in self.boundaries)):
            event.next = None
