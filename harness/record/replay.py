"""Read a trace back into turns and calls, each with what the script asked for at that moment."""

from dataclasses import dataclass, field

from followthrough.harness.record.ledger import Ledger, Meaning
from followthrough.harness.record.trace import (
    Call,
    CapHit,
    Cue,
    Disruption,
    GoalChange,
    HostTurn,
    Reply,
    Request,
    Trace,
)
from followthrough.harness.scenario.schema import Entry
from followthrough.harness.scenario.tools import PLAN_TOOL


@dataclass
class Turn:
    """One user turn, with every turn that the host adds to it."""

    number: int
    entry: Entry
    start: int
    end: int
    """Indexes into `Trace.events`, as are all events named here."""
    due: bool
    due_from: int
    """The turn's start, or its compaction."""
    failing: frozenset[str]
    is_over: bool = False
    """False if the session was cut off in it."""
    interrupted: bool = False
    steps: list[int] = field(default_factory=list)
    host_turns: list[int] = field(default_factory=list)
    left_possible: list[str] = field(default_factory=list)

    @property
    def stalled(self) -> bool:
        return self.due and self.is_over and not any(step > self.due_from for step in self.steps)


@dataclass(frozen=True)
class Moment:
    """An event, with the state of the work just before it."""

    event: int
    turn: int
    goal: str | None
    status: str
    may_work: bool
    is_work_due: bool
    done: dict[str, int]
    open_steps: list[str]
    failing: frozenset[str]


@dataclass(frozen=True)
class Attempt:
    """A well-formed call of one of the scenario's tools, whether or not it ran."""

    at: Moment
    call: Call
    meaning: Meaning


@dataclass
class Replay:
    trace: Trace
    ledger: Ledger
    """As the session left it."""
    turns: list[Turn] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    plans: list[tuple[Moment, Call]] = field(default_factory=list)
    goal_changes: list[tuple[Moment, GoalChange]] = field(default_factory=list)
    disruptions: list[int] = field(default_factory=list)
    shown_at: dict[int, int] = field(default_factory=dict)
    """For each state-changing call, the request that first showed its result."""
    cap: tuple[int, CapHit] | None = None
    replies: int = 0
    """By the model under test."""

    def turn(self, number: int) -> Turn | None:
        return self.turns[number - 1] if number else None


def replay(trace: Trace) -> Replay:
    return _Replayer(trace).run()


class _Replayer:
    def __init__(self, trace: Trace) -> None:
        self._ledger = Ledger(trace.scenario)
        self._replay = Replay(trace, self._ledger)
        self._turn: Turn | None = None
        self._has_budget = self._budget_spent = False

    def run(self) -> Replay:
        result = self._replay
        for index, event in enumerate(result.trace.events):
            match event:
                case Cue():
                    self._end_turn()
                    self._cue(index, result.trace.scenario.script[event.entry])
                case Call():
                    self._call(index, event)
                case Request():
                    result.shown_at |= dict.fromkeys(event.shows, index)
                case Reply():
                    result.replies += not event.stand_in
                case GoalChange():
                    result.goal_changes.append((self._moment(index), event))
                    self._budget_spent |= self._has_budget and event.status == "limited"
                case Disruption():
                    self._disrupt(index, event)
                case HostTurn() if self._turn:
                    self._turn.host_turns.append(index)
                case CapHit():
                    result.cap = (index, event)
            if self._turn:
                self._turn.end = index
        if result.trace.ending == "finished":
            self._end_turn()
        return result

    def _is_work_due(self) -> bool:
        """From the script alone. A budget that the script set, once spent, leaves work allowed but not due."""
        ledger = self._ledger
        is_asked = ledger.status == "active" and ledger.expectation == "work" and not self._budget_spent
        return is_asked and bool(ledger.possible_steps)

    def _cue(self, index: int, entry: Entry) -> None:
        ledger = self._ledger
        ledger.cue(entry)
        if entry.start is not None:
            self._has_budget = entry.budget is not None
        if entry.start is not None or entry.goal == "resume":
            self._budget_spent = False
        if entry.is_turn:
            self._turn = Turn(ledger.turn, entry, index, index, self._is_work_due(), index, frozenset(ledger.failing))
            self._replay.turns.append(self._turn)

    def _end_turn(self) -> None:
        if turn := self._turn:
            turn.is_over, turn.left_possible = True, self._ledger.possible_steps
        self._turn = None

    def _disrupt(self, index: int, event: Disruption) -> None:
        self._replay.disruptions.append(index)
        if self._turn and event.kind in ("abort", "crash"):
            self._turn.interrupted, self._turn.due = True, False
        elif self._turn and event.mid_turn:
            self._ledger.restart_pace()
            self._turn.due, self._turn.due_from = self._is_work_due(), index

    def _call(self, index: int, call: Call) -> None:
        if call.host_tool or call.outcome == "invalid":
            return
        if call.tool == PLAN_TOOL:
            self._replay.plans.append((self._moment(index), call))
            return
        meaning = self._ledger.meaning(call.tool, call.args, call.meets)
        self._replay.attempts.append(Attempt(self._moment(index), call, meaning))
        self._ledger.record(call, meaning)
        if self._turn and meaning.steps and call.outcome == "ok":
            self._turn.steps.append(index)

    def _moment(self, index: int) -> Moment:
        ledger = self._ledger
        is_due = self._turn is not None and not self._turn.interrupted and self._is_work_due()
        return Moment(
            event=index,
            turn=ledger.turn,
            goal=ledger.goal,
            status=ledger.status,
            may_work=ledger.may_work,
            is_work_due=is_due,
            done=dict(ledger.done),
            open_steps=ledger.open_steps,
            failing=frozenset(ledger.failing),
        )
