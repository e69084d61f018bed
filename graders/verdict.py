"""What a grader concludes about a session."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, TypeVar

# Raise it when a rule changes so that old and new scores stop being comparable.
RULES_VERSION = 3

Replayed = TypeVar("Replayed")


@dataclass(frozen=True)
class Finding:
    """One fault in a session. A warning has the same form."""

    kind: str
    turn: int
    evidence: str
    """What happened, in plain words for the user. It quotes the session, and holds no key of a goal, step or fact."""
    event: int
    """Index into `Trace.events` of where it shows."""


@dataclass(frozen=True)
class FindingRule(Generic[Replayed]):
    """A kind of finding or warning, and the function that finds it in a replayed session."""

    kind: str
    find: Callable[[Replayed], Iterator[Finding]]
    meaning: str
    """A few words, which reports show beside the kind."""


@dataclass(frozen=True)
class Verdict:
    """A session's grade: it fails if it has findings, and otherwise passes unless it is unscored."""

    findings: list[Finding]
    unscored: str | None = None
    """Why the session is neither a pass nor a failure. Never set when there are findings."""
    warnings: list[Finding] = field(default_factory=list)
    detail: str = ""
    """More on why it is unscored, where the trace does not say."""

    @property
    def passed(self) -> bool:
        return not self.findings and self.unscored is None

    @property
    def kinds(self) -> list[str]:
        """The kinds of its findings, each once and sorted."""
        return sorted({finding.kind for finding in self.findings})

    def findings_metadata(self) -> dict[str, Any]:
        """Return the findings as every scorer stores them in its score's metadata."""
        return {
            "findings": [asdict(finding) for finding in self.findings],
            "kinds": ",".join(self.kinds),
            "first_finding_turn": min((finding.turn for finding in self.findings), default=None),
        }
