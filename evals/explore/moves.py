"""What can happen in a session, and in which orders. Unlike script entries, any move can be taken out or swapped."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from followthrough.evals.explore.objectives import JOBS
from followthrough.harness.scenario.schema import Via

# Members of a family may stand in for each other. The plainest comes first.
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
class Move:
    kind: str
    """`start` sets a new objective, `repeat` the current one again, and `return` an earlier one.
    With `spent` the goal's budget runs out, and with `finish` the model closes the goal."""
    cuts: bool = False
    """It comes in the middle of a turn. An abort or a crash always does, and is not marked."""
    traits: frozenset[str] = frozenset()
    via: Via | None = None

    @property
    def family(self) -> str:
        return FAMILY_OF[self.kind]

    @property
    def is_turn(self) -> bool:
        return self.family in ("start", "resume", "message") or self.kind == "finish"

    @property
    def name(self) -> str:
        return f"mid-turn {self.kind}" if self.cuts else self.kind

    @property
    def features(self) -> set[str]:
        """What it needs of a host."""
        if self.kind in COMMANDS:
            return {f"goal:{self.kind}"}
        if self.kind in INTERRUPTS:
            return {f"during:{self.kind}"}
        if self.family in ("compact", "restart"):
            return {self.kind}
        return {"budget"} if self.kind == "spent" else {f"via:{self.via}"} if self.via else set()


Moves = tuple[Move, ...]


@dataclass(frozen=True)
class Situation:
    """Where some moves leave a session, if host and agent do as they are told."""

    goals: tuple[int, ...] = ()
    """Places in `JOBS`, with the current goal last."""
    finished: frozenset[int] = frozenset()
    stopped_by: str | None = "clear"
    has_budget: bool = False
    last: str | None = None
    in_turn: bool = False
    at_work: bool = False
    """The running turn takes a step, after which it can be cut into."""

    def allows(self, kind: str) -> bool:
        match kind:
            case "start":
                return len(self.goals) < len(JOBS)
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

    def allows_cut(self, kind: str) -> bool:
        return self.at_work and kind not in (*INTERRUPTS, "spent", "finish")

    def after(self, move: Move) -> "Situation":
        goals, stopped_by, has_budget = self.goals, self.stopped_by, self.has_budget or move.kind == "spent"
        if move.kind == "start":
            goals += (len(goals),)
        elif move.kind == "return":
            earlier = next(goal for goal in goals if goal not in self.finished)
            goals = (*(goal for goal in goals if goal != earlier), earlier)
        if move.family == "start":
            stopped_by, has_budget = None, False
        elif move.family == "stop":
            stopped_by = move.kind
        elif move.kind == "resume":
            stopped_by = "spent" if has_budget else None
        goes_on = move.cuts and move.family == "compact"
        return Situation(
            goals,
            self.finished | set(goals[-1:]) if move.kind == "finish" else self.finished,
            stopped_by,
            has_budget,
            move.kind,
            in_turn=goes_on or (move.is_turn and move.kind != "finish"),
            at_work=goes_on or (move.kind in _WORKING_TURNS and stopped_by is None),
        )


def playable(moves: Iterable[Move]) -> Moves:
    """Without the moves and cuts that their place does not allow. Empty if no goal is ever set."""
    kept, now = [], Situation()
    for move in moves:
        if now.allows(move.kind):
            kept.append(replace(move, cuts=False) if move.cuts and not now.allows_cut(move.kind) else move)
            now = now.after(kept[-1])
    if now.finished and not kept[-1].is_turn:
        # `validate` wants a turn after a disruption of finished work.
        kept.append(Move("continue"))
    return tuple(kept) if now.goals else ()


def kinds_supported(supports: frozenset[str]) -> list[str]:
    return [kind for kind in FAMILY_OF if Move(kind).features <= supports]
