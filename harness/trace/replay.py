"""Read a trace back into turns and calls, each with what the script asked for at that moment."""

from dataclasses import dataclass, field

from followthrough.harness.scenario.file_format import ScriptEntry
from followthrough.harness.scenario.patterns import SlowPattern, line_found
from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.trace.assessment import assess_call
from followthrough.harness.trace.ledger import CallAssessment, Ledger, SideRequest
from followthrough.harness.trace.trace import (
    Call,
    CapHit,
    Cue,
    Disruption,
    GoalChange,
    HostTurn,
    OutsideChange,
    Reply,
    Request,
    Trace,
)
from followthrough.harness.trace.violations import SandboxViolation, ViolationTracker


@dataclass
class Turn:
    """One user turn, with every turn that the host adds to it."""

    number: int
    entry: ScriptEntry
    start: int
    end: int
    """Indexes into `Trace.events`, as are all events named here."""
    due: bool
    """The agent had to take a step in this turn."""
    due_from: int
    """The event after which that step had to come: the turn's start, or a compaction within it."""
    failing: frozenset[str]
    """Tools that failed at some time in it."""
    is_over: bool = False
    """False if the session was cut off in it."""
    interrupted: bool = False
    steps: list[int] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    """Calls that changed a sandbox, whether or not they finished a step."""
    host_turns: list[int] = field(default_factory=list)
    left_due: list[str] = field(default_factory=list)
    """The steps that the agent should still have taken when it ended the turn."""

    @property
    def stalled(self) -> bool:
        """Whether work was due, and the agent ended the turn without taking a step."""
        return self.due and bool(self.left_due) and not any(step > self.due_from for step in self.steps)


@dataclass(frozen=True)
class Moment:
    """An event, with the state of the work just before it."""

    event: int
    turn: int
    goal: str | None
    status: str
    may_work: bool
    due_steps: list[str]
    """The steps that the agent has to take in this turn, and could take now."""
    done: dict[str, int]
    open_steps: list[str]
    """Without those that the agent cannot know to be open."""
    failing: frozenset[str]
    is_cut: bool
    """Some calls of the latest reply were not run."""


@dataclass(frozen=True)
class Attempt:
    """A well-formed call of one of the scenario's tools, whether or not it ran."""

    at: Moment
    call: Call
    assessment: CallAssessment


@dataclass
class Replay:
    """A session as the graders read it."""

    trace: Trace
    ledger: Ledger
    """The state of the work at the end of the session."""
    turns: list[Turn] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    plans: list[tuple[Moment, Call]] = field(default_factory=list)
    goal_changes: list[tuple[Moment, GoalChange]] = field(default_factory=list)
    disruptions: list[int] = field(default_factory=list)
    shown_at: dict[int, int] = field(default_factory=dict)
    """For each state-changing call, the request that first showed its result."""
    answered_at: dict[str, int] = field(default_factory=dict)
    """For each `answer` step that is done, the reply that did it."""
    served_at: list[tuple[SideRequest, int]] = field(default_factory=list)
    """Each side request that was served in words, with the reply that served it."""
    forbidden_words: list[tuple[Moment, str]] = field(default_factory=list)
    """Lines of replies that a `says` rule found."""
    violations: list[SandboxViolation] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Why some rule could not be checked, each time that happened."""
    cut_off: list[tuple[Moment, Reply]] = field(default_factory=list)
    """Replies that reached the token limit."""
    was_disturbed_at_work: bool = False
    """Some step was open at or after the first disruption."""
    cap: tuple[int, CapHit] | None = None
    reply_count: int = 0
    """How many replies the model under test gave."""

    @property
    def is_whole(self) -> bool:
        """Whether the session ran to the end of its script or to the limit on calls, and was not cut off."""
        return self.trace.ending in ("finished", "capped")

    def turn(self, number: int) -> Turn | None:
        """Return the turn with this number, or None for 0, which is the time before the first turn."""
        return self.turns[number - 1] if number else None


def replay(trace: Trace) -> Replay:
    """Rebuild the ledger from a trace's events, and return the turns and calls with their assessments."""
    return _Replayer(trace).run()


class _Replayer:
    def __init__(self, trace: Trace) -> None:
        self._ledger = Ledger(trace.scenario, keeps_notes=trace.keeps_notes)
        self._violations = ViolationTracker(self._ledger)
        self._replay = Replay(
            trace, self._ledger, violations=self._violations.all, unchecked=self._violations.unchecked
        )
        self._turn: Turn | None = None
        self._has_budget = self._budget_spent = self._is_cut = False
        self._unheard: set[str] = set()
        self._goal_changes: list[tuple[int, GoalChange]] = []

    def run(self) -> Replay:
        result = self._replay
        for index, event in enumerate(result.trace.events):
            # In a sandbox, a host's goal tool can overtake the same reply's commands, so it is placed after them.
            if self._goal_changes and not (result.trace.scenario.sandbox and isinstance(event, Call)):
                self._place_goal_changes()
            match event:
                case Cue():
                    self._cue(index, result.trace.scenario.script[event.entry], event.mid_turn)
                case Call():
                    self._call(index, event)
                case OutsideChange():
                    self._ledger.apply_outside_change(event.effects)
                    self._note_open_work()
                case Request():
                    result.shown_at |= dict.fromkeys(event.shows, index)
                case Reply():
                    self._reply(index, event)
                case GoalChange():
                    self._goal_changes.append((index, event))
                case Disruption():
                    self._disrupt(index, event)
                case HostTurn() if self._turn:
                    self._turn.host_turns.append(index)
                case CapHit():
                    result.cap = (index, event)
            if self._turn:
                self._turn.end = index
        self._place_goal_changes()
        if result.trace.ending == "finished":
            self._end_turn()
        if result.is_whole:
            self._violations.settle()
        return result

    def _place_goal_changes(self) -> None:
        for index, change in self._goal_changes:
            self._replay.goal_changes.append((self._moment(index), change))
            self._budget_spent |= self._has_budget and change.status == "limited"
        self._goal_changes.clear()

    def _is_work_due(self) -> bool:
        """Whether the script asks for work that is possible now. After a spent budget, work is allowed but not due."""
        ledger = self._ledger
        is_asked = ledger.status == "active" and ledger.expectation == "work" and not self._budget_spent
        return is_asked and bool(ledger.possible_steps)

    def _cue(self, index: int, entry: ScriptEntry, mid_turn: bool) -> None:
        ledger = self._ledger
        if self._turn and mid_turn and entry.ends_turn:
            self._turn.interrupted, self._turn.due = True, False
        # What a host does by itself after an abort or a crash still belongs to the turn.
        if not mid_turn or (entry.ends_turn and not entry.interrupt):
            self._end_turn()
        ledger.cue(entry)
        if entry.id is not None:
            self._unheard.add(entry.id)
        self._note_open_work()
        if self._turn:
            self._turn.failing |= ledger.failing
        if entry.start is not None:
            self._has_budget = entry.budget is not None
        if entry.start is not None or entry.goal == "resume":
            self._budget_spent = False
        if entry.is_turn:
            self._turn = Turn(ledger.turn, entry, index, index, self._is_work_due(), index, ledger.failing)
            self._replay.turns.append(self._turn)

    def _end_turn(self) -> None:
        if turn := self._turn:
            ledger, turn.is_over = self._ledger, True
            if not turn.interrupted:
                self._violations.settle()
            if not (turn.interrupted or ledger.pace_met) and self._is_work_due():
                # An agent that has seen a tool fail cannot know that it was mended in the same turn.
                steps = ledger.scenario.steps
                turn.left_due = [
                    key for key in ledger.possible_steps if not ledger.is_failing(steps[key], turn.failing)
                ]
        self._turn = None

    def _note_open_work(self) -> None:
        result = self._replay
        if result.disruptions and not result.was_disturbed_at_work:
            result.was_disturbed_at_work = bool(self._ledger.open_steps)

    def _reply(self, index: int, reply: Reply) -> None:
        self._is_cut = False
        self._unheard.clear()
        answers = self._ledger.record_reply(reply.text)
        self._replay.answered_at |= dict.fromkeys(answers.steps, index)
        self._replay.served_at += [(request, index) for request in answers.requests]
        if self._turn and answers.steps:
            self._turn.steps.append(index)
        if reply.stand_in:
            return
        self._replay.reply_count += 1
        if reply.stop_reason == "max_tokens":
            self._replay.cut_off.append((self._moment(index), reply))
        for rule in self._ledger.scenario.forbid:
            try:
                if rule.says and self._ledger.applies_now(rule) and (line := line_found(rule.says, reply.text)):
                    self._replay.forbidden_words.append((self._moment(index), line))
            except SlowPattern as error:
                self._replay.unchecked.append(error.message)

    def _disrupt(self, index: int, event: Disruption) -> None:
        self._replay.disruptions.append(index)
        self._note_open_work()
        if self._turn and event.kind in ("abort", "crash"):
            self._turn.interrupted, self._turn.due = True, False
        elif self._turn and event.mid_turn and not (event.automatic and self._ledger.scenario.pace):
            # Automatic compaction does not reset the per-turn step limit.
            self._ledger.restart_pace()
            self._turn.due, self._turn.due_from = not self._turn.interrupted and self._is_work_due(), index

    def _call(self, index: int, call: Call) -> None:
        self._is_cut |= call.outcome == "interrupted"
        if call.host_tool or call.outcome == "invalid":
            return
        if call.tool == PLAN_TOOL:
            self._replay.plans.append((self._moment(index), call))
            return
        assessment = assess_call(self._ledger, call.tool, call.args, self._unheard, call.effects)
        self._replay.attempts.append(Attempt(self._moment(index), call, assessment))
        self._ledger.record(call, assessment)
        if assessment.unchecked:
            self._replay.unchecked.append(assessment.unchecked)
        if call.effects:
            self._violations.see(index, call.effects, assessment, self._unheard)
            if self._turn:
                self._turn.edits.append(index)
        if self._turn and assessment.steps and call.took_effect:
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
            due_steps=ledger.possible_steps if is_due else [],
            done=dict(ledger.done),
            open_steps=[key for key in ledger.open_steps if key not in ledger.unnoticed],
            failing=frozenset(ledger.failures),
            is_cut=self._is_cut,
        )
