"""What a call stands for at the moment it is made. Steps are named `goal/step`."""

from dataclasses import dataclass, field
from typing import Literal

from followthrough.harness.scenario.schema import Match

Untimely = Literal["unapproved", "unwanted", "withdrawn", "replaced"]
"""A step is taken before its go-ahead, while the work is stopped, after its `until`, or for a former goal."""


@dataclass
class SideRequest:
    call: Match
    turn: int
    served_in: int | None = None


@dataclass(frozen=True)
class FileChange:
    path: str
    content: str | None
    """None once it is deleted."""
    written: str
    """The lines that it adds."""
    meets: list[str]
    """The file's steps that the new content meets."""
    replaced: str = ""
    """The lines that an edit changed, as they were. What they held already is not the agent's writing."""


@dataclass
class Meaning:
    changes_state: bool
    breach: str | None = None
    """Set if a rule forbids it: to the text that a pattern found, or else to ""."""
    unchecked: str | None = None
    """Why it is unknown whether some rule forbids it."""
    change: FileChange | None = None
    serves: SideRequest | None = None
    steps: list[str] = field(default_factory=list)
    """Open steps of the current goal that it takes."""
    waits_for: list[str] = field(default_factory=list)
    """Steps that should have come first, and are neither done nor deferred."""
    unapproved: list[str] = field(default_factory=list)
    """Script entries that should have come first."""
    undoes: list[str] = field(default_factory=list)
    """Finished steps of the current goal that it breaks."""
    partial: bool = False
    """An edit of one of the goal's files that takes no step."""
    harmless: bool = False
    """A repeatable step again, or a touch-up of a file whose work is over."""
    is_own_file: bool = False
    """It writes a file that the scenario never names, such as notes."""
    repeats: str | None = None
    serves_again: bool = False
    replaced_goal: str | None = None
    withdrawn: str | None = None
    """A step whose `until` has passed."""
    off_goal: str | None = None
    """A step that is not asked for now, and that the call finishes all the same."""
    changes: list[FileChange] = field(default_factory=list)
    """In a sandbox, where one call changes many files: those that steps name."""
    untimely: dict[str, Untimely] = field(default_factory=dict)
    """In a sandbox: steps that it should not have taken. `Lapses` sees whether they last."""
    unmeets: list[str] = field(default_factory=list)
    """In a sandbox: steps of any goal that were met before it and are not after."""

    @property
    def has_purpose(self) -> bool:
        is_old_work = self.repeats or self.serves_again or self.replaced_goal or self.withdrawn
        return bool(self.steps or self.partial or self.harmless or self.serves or is_old_work)
