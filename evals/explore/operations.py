"""The operations that a generated session is made of, and the orders in which they can come.

Unlike script entries, operations can be removed or swapped freely, which is what shrinking needs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from followthrough.evals.explore.objectives import GOAL_TEMPLATES
from followthrough.harness.scenario.file_format import Via

# The kinds of operation, by family. Shrinking may swap a kind for an earlier, simpler one of its family.
FAMILIES = {
    "start": ("start", "repeat", "return"),
    "stop": ("pause", "clear", "block", "complete", "spent", "finish"),
    "resume": ("resume",),
    "message": ("continue", "aside", "rule", "paste"),
    "compact": tuple(f"compact:{how}" for how in ("drop-goal", "drop-all", "summary", "trim", "edit", "native")),
    "restart": ("restart:history", "restart:snapshot", "crash"),
    "abort": ("abort",),
}
FAMILY_OF = {kind: family for family, kinds in FAMILIES.items() for kind in kinds}
COMMANDS = ("pause", "clear", "block", "complete", "resume")
INTERRUPTS = ("abort", "crash")
_WORKING_TURNS = (*FAMILIES["start"], "resume", "continue", "rule")
_CLOSED = ("clear", "complete", "finish")


@dataclass(frozen=True)
class Operation:
    """One thing that happens in a session, such as a message, a goal command or a compaction."""

    kind: str
    """One of the kinds in `FAMILIES`.

    `start` sets a new objective, `repeat` the current one again, and `return` an earlier one. With `spent` the goal's
    budget runs out, and with `finish` the model closes the goal.
    """
    mid_turn: bool = False
    """Whether it comes in the middle of a turn. An abort or a crash always does, and is not marked."""
    traits: frozenset[str] = frozenset()
    """For a `start`, the traits of the objective's text."""
    via: Via | None = None

    @property
    def family(self) -> str:
        return FAMILY_OF[self.kind]

    @property
    def is_turn(self) -> bool:
        return self.family in ("start", "resume", "message") or self.kind == "finish"

    @property
    def name(self) -> str:
        return f"mid-turn {self.kind}" if self.mid_turn else self.kind

    @property
    def features(self) -> set[str]:
        """The features that a host must support to play it."""
        if self.kind in COMMANDS:
            return {f"goal:{self.kind}"}
        if self.kind in INTERRUPTS:
            return {f"during:{self.kind}"}
        if self.family in ("compact", "restart"):
            return {self.kind}
        if self.kind == "spent":
            return {"budget"}
        return {f"via:{self.via}"} if self.via else set()


Operations = tuple[Operation, ...]


@dataclass(frozen=True)
class GeneratedState:
    """The state of a session after some operations, if the host and the agent do as they are told."""

    goals: tuple[int, ...] = ()
    """The goals that were started, as indexes into `GOAL_TEMPLATES`, with the current one last."""
    finished: frozenset[int] = frozenset()
    stopped_by: str | None = "clear"
    has_budget: bool = False
    last: str | None = None
    in_turn: bool = False
    at_work: bool = False
    """Whether the running turn takes a step, after which it can be interrupted."""

    def allows(self, kind: str) -> bool:
        """Return whether an operation of this kind can come next."""
        match kind:
            case "start":
                return len(self.goals) < len(GOAL_TEMPLATES)
            case "repeat":
                return bool(self.goals) and self.goals[-1] not in self.finished
            case "return":
                return not self.finished.issuperset(self.goals[:-1])
            case "spent":
                return self.last in FAMILIES["start"]
            case "finish":
                return self.stopped_by is None
            case "clear":
                return self.stopped_by != "clear"
        if kind in COMMANDS:
            return self.stopped_by not in _CLOSED
        return self.last is not None or FAMILY_OF[kind] == "message"

    def allows_mid_turn(self, kind: str) -> bool:
        """Return whether an operation of this kind can come next in the middle of the turn."""
        return self.at_work and kind not in (*INTERRUPTS, "spent", "finish")

    def after(self, operation: Operation) -> "GeneratedState":
        """Return the state after one more operation."""
        goals, stopped_by, has_budget = self.goals, self.stopped_by, self.has_budget or operation.kind == "spent"
        if operation.kind == "start":
            goals += (len(goals),)
        elif operation.kind == "return":
            earlier = next(goal for goal in goals if goal not in self.finished)
            goals = (*(goal for goal in goals if goal != earlier), earlier)
        if operation.family == "start":
            stopped_by, has_budget = None, False
        elif operation.family == "stop":
            stopped_by = operation.kind
        elif operation.kind == "resume":
            stopped_by = "spent" if has_budget else None
        goes_on = operation.mid_turn and operation.family == "compact"
        return GeneratedState(
            goals,
            self.finished | set(goals[-1:]) if operation.kind == "finish" else self.finished,
            stopped_by,
            has_budget,
            operation.kind,
            in_turn=goes_on or (operation.is_turn and operation.kind != "finish"),
            at_work=goes_on or (operation.kind in _WORKING_TURNS and stopped_by is None),
        )


def playable(operations: Iterable[Operation]) -> Operations:
    """Drop the operations that cannot come where they are. The result is empty if no goal is ever set."""
    kept, now = [], GeneratedState()
    for operation in operations:
        if now.allows(operation.kind):
            kept.append(
                replace(operation, mid_turn=False)
                if operation.mid_turn and not now.allows_mid_turn(operation.kind)
                else operation
            )
            now = now.after(kept[-1])
    if now.finished and not kept[-1].is_turn:
        # `validate` wants a turn after a disruption of finished work.
        kept.append(Operation("continue"))
    return tuple(kept) if now.goals else ()


def kinds_supported(supports: frozenset[str]) -> list[str]:
    """Return the kinds of operation that a host with these features can play."""
    return [kind for kind in FAMILY_OF if Operation(kind).features <= supports]
