"""What the search keeps of a played session: the operations that really happened, and the graders' findings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from followthrough.evals.explore.objectives import traits_of
from followthrough.evals.explore.operations import INTERRUPTS, Operation, Operations
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.file_format import CONTINUE, ScriptEntry
from followthrough.harness.trace.trace import Cue, Disruption, GoalChange, GoalStatus, Part, Trace

_GOAL_NAME = re.compile(r" '.*'")
_STATUS = re.compile(rf"\b({'|'.join(status for status in get_args(GoalStatus) if status != 'active')})\b")


@dataclass(frozen=True)
class Failure:
    """A delivery finding, with what led up to it. Consecutive turns with the same finding are one failure."""

    finding: Finding
    entry: int
    """The index of the script entry that was playing."""
    operations: Operations
    """All the operations that happened before it."""
    correct_until: int
    """How many of those came before the last earlier request that had to show the same thing."""
    request: tuple[Part, ...]
    """The request that the model got."""

    @property
    def symptom(self) -> str:
        """The finding without the goal's name or status, so that failures can be compared."""
        return _symptom(self.finding)


@dataclass(frozen=True)
class PlayResult:
    """The result of playing one scenario."""

    operations: Operations
    failures: tuple[Failure, ...]
    unscored: str | None
    detail: str

    def showing(self, symptom: str) -> list[Failure]:
        """Return the failures that have this symptom."""
        return [failure for failure in self.failures if failure.symptom == symptom]


def result_of(trace: Trace) -> PlayResult:
    """Grade a trace for delivery, and keep what the search needs of it."""
    verdict, happened = grade_delivery(trace), list(_operations_in(trace))
    shown = {(_symptom(finding), finding.turn) for finding in verdict.findings}
    firsts = [finding for finding in verdict.findings if (_symptom(finding), finding.turn - 1) not in shown]
    failures = tuple(_failure(trace, finding, happened) for finding in firsts)
    return PlayResult(tuple(operation for _, operation in happened), failures, verdict.unscored, trace.detail)


def _symptom(finding: Finding) -> str:
    return f"{finding.kind}: {_STATUS.sub('stopped', _GOAL_NAME.sub('', finding.evidence))}"


def _failure(trace: Trace, finding: Finding, happened: list[tuple[int, Operation]]) -> Failure:
    requests = replay_delivery(trace).requests
    is_owed = next((request.is_owed for request in requests if request.event == finding.event), None)
    alike = [request.event for request in requests if request.event < finding.event and request.is_owed == is_owed]
    parts = next((parts for event, parts in trace.requests() if event >= finding.event), [])
    return Failure(
        finding,
        next((cue.entry for cue in reversed(trace.events[: finding.event]) if isinstance(cue, Cue)), 0),
        tuple(operation for event, operation in happened if event < finding.event),
        sum(event < max(alike, default=0) for event, _ in happened),
        tuple(trace.parts[part] for part in parts),
    )


def _operations_in(trace: Trace) -> Iterator[tuple[int, Operation]]:
    """Yield the operations that a trace holds, each with the index of its event."""
    started: list[str] = []
    for index, event in enumerate(trace.events):
        match event:
            case Cue() if (entry := trace.scenario.script[event.entry]).start is not None:
                kind = "start" if entry.start not in started else "repeat" if entry.start == started[-1] else "return"
                traits = traits_of(trace.scenario.objectives[entry.start] if kind == "start" else "")
                started.append(entry.start)
                yield index, Operation(kind, event.mid_turn, traits, None if entry.via == "/goal start" else entry.via)
            case Cue() if entry.goal or entry.is_turn:
                yield index, Operation(entry.goal or _message_kind(entry), event.mid_turn)
            case Disruption() if event.kind in INTERRUPTS:
                yield index, Operation(event.kind)
            case Disruption():
                yield index, Operation(f"{event.kind}:{event.mode}", event.mid_turn)
            case GoalChange(by="model" | "budget"):
                yield index, Operation("finish" if event.by == "model" else "spent")


def _message_kind(entry: ScriptEntry) -> str:
    if entry.aside:
        return "paste" if entry.bulk else "aside"
    return "continue" if entry.work or entry.say == CONTINUE else "rule"
