"""A host's session file, in one form for all hosts. Sessions can branch, so its events make a tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

BoundaryKind = Literal["compaction", "microcompaction", "abort", "resume"]
"""A microcompaction clears old tool results. It writes no summary, and leaves every message in place."""
BOUNDARY_KINDS: tuple[BoundaryKind, ...] = get_args(BoundaryKind)

EventKind = Literal["user", "host", "goal", "agent", "call"] | BoundaryKind
"""Only a person's own words are `user`. Hook output, continuations and a sub-agent's brief are `host`."""

InputRoute = Literal["prompt", "queue", "rejection", "answer"]
"""How the user's words came: to start a turn, during one, on rejecting a call, or in answer to a tool's question."""


@dataclass(slots=True, eq=False)
class HistoryEvent:
    """One message, tool call, goal command or boundary, linked to its neighbours."""

    kind: EventKind
    line: int
    """Below zero for an event that a Codex fork inherits from another file."""
    text: str
    """The words, the tool's name, the summary, or the objective of a goal command: none where a goal ends."""
    previous: "HistoryEvent | None" = None
    next: "HistoryEvent | None" = None
    """On the branch that was written last."""
    last_said: "HistoryEvent | None" = None
    """The latest `user` or `goal` event before this one."""
    args: tuple[tuple[str, str], ...] = ()
    result: str | None = None
    """The start of a call's result."""
    failed: bool = False
    time: str = ""
    """In ISO 8601, or empty if the record has none."""
    route: InputRoute = "prompt"
    result_chars: int = 0
    """The length of the whole result."""
    patched_files: tuple[str, ...] = ()
    """Every file that a patch changes, since `args` holds only the patch's start."""

    def earlier(self) -> Iterator["HistoryEvent"]:
        """Yield the events before this one, latest first."""
        event = self.previous
        while event:
            yield event
            event = event.previous

    def said_earlier(self) -> Iterator["HistoryEvent"]:
        """Yield the user's earlier messages and goal commands, latest first."""
        event = self.last_said
        while event:
            yield event
            event = event.last_said

    def later(self) -> Iterator["HistoryEvent"]:
        """Yield the events after this one, on the branch that was written last."""
        event = self.next
        while event:
            yield event
            event = event.next

    @property
    def words(self) -> str:
        """The event's text, with its arguments if it is a call."""
        return "\n".join([self.text, *(f"{name}: {value}" for name, value in self.args)]) if self.args else self.text


@dataclass(slots=True)
class Boundary:
    """A place where the agent may lose the thread. A measure of a compaction is None if the file does not give it."""

    kind: BoundaryKind
    event: HistoryEvent
    stable_id: str
    """An id that stays the same when a resume or a fork copies the boundary into another file."""
    time: str
    version: str
    model: str
    project: str = ""
    """The folder that the agent was started in."""
    kept: str | None = ""
    """What a compaction kept beside its summary. None if the file does not show that."""
    kept_events: tuple[HistoryEvent, ...] = ()
    """The earlier events that a compaction kept word for word beside its summary, oldest first."""
    is_encrypted: bool = False
    """Whether the summary is encrypted. The event then has no text, and nobody can tell what the summary lacks."""
    trigger: str = ""
    """`auto` or `manual`, if the file says."""
    tokens_before: int | None = None
    tokens_after: int | None = None
    """The size of the next request, or else the host's own estimate."""
    seconds: float | None = None
    """How long the compaction took."""


@dataclass
class History:
    """One session as it was read from a host's file."""

    path: str
    host: str
    events: list[HistoryEvent]
    boundaries: list[Boundary]
    unread_lines: int
    lacks_start: bool = False
    """Whether it continues another file, which could not be read."""

    def release(self) -> None:
        """Drop the links that go forward, so that its memory is freed at once and without a search for cycles."""
        for event in (*self.events, *(boundary.event for boundary in self.boundaries)):
            event.next = None
