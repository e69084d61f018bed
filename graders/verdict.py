"""What a grader concludes about a session."""

from dataclasses import dataclass, field

# Raise it when a rule changes so that old and new scores stop being comparable.
RULES_VERSION = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    turn: int
    evidence: str
    event: int
    """Index into `Trace.events` of where it shows."""


@dataclass(frozen=True)
class Verdict:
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
        return sorted({finding.kind for finding in self.findings})
