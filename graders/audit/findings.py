"""All that an audit found."""

from dataclasses import dataclass, field

from followthrough.graders.audit.cases import Case
from followthrough.graders.audit.rules import MEANINGS


@dataclass(frozen=True)
class SessionRead:
    path: str
    host: str
    unread_lines: int


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass
class Audit:
    sessions: list[SessionRead] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    grader: str | None = None

    def worst_first(self) -> list[Case]:
        """Among equals, compactions come first, and the latest of them."""
        return sorted(self.cases, key=_gravity, reverse=True)


def _gravity(case: Case) -> tuple[int, int, bool, str]:
    faults = len(case.flags) + bool(case.opinion and case.opinion.is_fault)
    worst = list(MEANINGS).index(case.flags[0].kind) if case.flags else len(MEANINGS)
    return faults, -worst, case.kind == "compaction", case.time
