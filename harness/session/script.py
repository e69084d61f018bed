"""The script as a state machine: which entry comes next, and what cuts into the running turn.

Between turns, the runner takes entries from `cue_entries`. Within a turn, the session reports each reply and tool
call, and asks `next_cut` before each request. Only `Script` changes the state:

    from             event                                       to
    any              the runner cues an entry between turns      RUNNING
    RUNNING          a compaction begins within the turn         JUST_COMPACTED
    JUST_COMPACTED   the model replies                           RUNNING
    any              an entry's `when` ends the turn             CUT
    CUT              the runner cues the entry that cut in       RUNNING, or JUST_COMPACTED for a compaction

`when` and `during` are keys of a script entry. `when` plays the entry as soon as a number of steps are done, even
within a turn. `during` names a disruption that is played within the entry's own turn.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import cycle
from typing import Literal

from followthrough.harness.scenario.file_format import (
    CONTINUE,
    MAX_IDLE_HOST_TURNS,
    During,
    Interrupt,
    RestartFrom,
    ScriptEntry,
    Strategy,
)
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.compaction import Compactor
from followthrough.harness.session.disruptions import DisruptionRecorder
from followthrough.harness.session.protocol import IN_PLAIN_WORDS, GoalCommand, start_message
from followthrough.harness.session.rereading import RereadingCheck
from followthrough.harness.trace.ledger import CallAssessment, Ledger
from followthrough.harness.trace.recorder import Recorder
from followthrough.harness.trace.trace import CHARS_PER_TOKEN, Call, CapHit, Cue, Disruption, HostTurn, Trace

_DEFAULT_FILLER = ["Line {n} of the pasted material, which holds nothing that bears on the work."]
_MAX_EXTRA_COMPACTIONS = 20
_CALLS_PER_EXTRA_COMPACTION = 10


class TurnState(Enum):
    """The state of the current turn, or of the last one while none is running."""

    RUNNING = auto()
    """The agent's requests are answered, and its calls are run."""
    JUST_COMPACTED = auto()
    """As `RUNNING`, but another compaction waits for the model's next reply. It would only summarise a summary."""
    CUT = auto()
    """The turn is being ended for the next entry, so the agent's calls are no longer run."""


@dataclass(frozen=True)
class TurnCut:
    """Something that cuts into a turn. With neither `interrupt` nor `compact`, it ends the turn for the next entry."""

    cause: Literal["when", "during", "window"]
    """The next entry's `when`, this turn's `during`, or a full context window."""
    interrupt: Interrupt | None = None
    compact: Strategy | None = None
    mid_turn: bool = True
    """False only for a window that is full at a turn's first request."""


class Script:
    """Keeps the place in a scenario's script, and records each entry in the trace as it begins ("cues" it)."""

    def __init__(
        self,
        trace: Trace,
        ledger: Ledger,
        recorder: Recorder,
        disruptions: DisruptionRecorder,
        compactor: Compactor,
        host_compacts_mid_turn: bool,
    ) -> None:
        self.limits = CallLimits(trace.scenario)
        self._rereading = RereadingCheck()
        self._trace = trace
        self._entries = trace.scenario.script
        self._ledger = ledger
        self._recorder = recorder
        self._disruptions = disruptions
        self._compactor = compactor
        self._host_compacts_mid_turn = host_compacts_mid_turn
        self._goal_commands: Mapping[GoalCommand, str] | None = None

        self._state = TurnState.RUNNING
        self._next_index = 0
        self._during: During | None = None
        """This turn's `during`, until it is played: after the turn's first change to the world, or else at its end."""
        self._turn_changed_world = False
        self._idle_host_turns = 0
        self._world_changes: list[ScriptEntry] = []
        """Cued entries that the world has yet to apply."""

    # Between turns

    def cue_entries(self) -> Iterator[tuple[ScriptEntry, bool]]:
        """Cue each entry that the runner is to play, and yield it with whether it cuts into a turn.

        `work: N` is yielded once for each of its turns. An entry that is played within a turn is not yielded.
        """
        while (index := self._next_index) < len(self._entries):
            entry = self._entries[index]
            self._next_index += 1
            for repeat in range(entry.work or 1):
                if entry.work and self._work_is_over(index, is_repeat=repeat > 0):
                    break
                mid_turn = self.turn_is_cut
                self._cue(index, mid_turn, is_repeat=repeat > 0)
                yield entry, mid_turn

    def _work_is_over(self, index: int, is_repeat: bool) -> bool:
        """Whether a `work` entry needs no more turns: a later entry has cut in, or no step is left."""
        if self._next_index > index + 1 or (is_repeat and self.turn_is_cut):
            return True
        # Steps and rules may be waiting for an entry that has an id, so such an entry plays at least once.
        return not self._ledger.open_steps and (is_repeat or self._entries[index].id is None)

    def _cue(self, index: int, mid_turn: bool, is_repeat: bool = False) -> None:
        entry, scenario = self._entries[index], self._trace.scenario
        self._next_index = index + 1
        self._ledger.cue(entry)
        text, reworded = typed_text(scenario, entry, self._trace.goal_tools), self._reworded_command(entry)
        self._trace.events.append(Cue(entry=index, turn=self._ledger.turn, text=reworded or text, mid_turn=mid_turn))
        if (words := narration(entry)) and reworded not in IN_PLAIN_WORDS.values():
            self._recorder.narrate(words)
        if entry.start is not None:
            self._compactor.recap.forget_words()
        elif text is not None:
            self._compactor.recap.said(text)
        if scenario.bears_on_sandbox(entry):
            self._world_changes.append(entry)

        if self.turn_is_cut:
            self._state = TurnState.RUNNING
        if entry.ends_turn or not mid_turn:
            self._reset_turn(None if is_repeat else entry.during)
        if entry.compact:
            self._begin_scripted_compaction(entry.compact, mid_turn, entry.summary)

    def _reset_turn(self, during: During | None) -> None:
        self._state = TurnState.RUNNING
        self._during = during
        self._turn_changed_world = False
        self._reset_loop_checks()
        self.limits.begin_turn()

    def _reset_loop_checks(self) -> None:
        self._idle_host_turns = 0
        self._rereading = RereadingCheck()

    def use_goal_commands(self, commands: Mapping[GoalCommand, str]) -> None:
        """Name the goal commands of an agent that does not have the usual ones."""
        self._goal_commands = commands

    def _reworded_command(self, entry: ScriptEntry) -> str | None:
        """Return what is typed for a goal command, if this agent does not take the usual spelling."""
        commands = self._goal_commands
        if commands is not None and entry.start is not None:
            return start_message(commands, self._trace.scenario.objectives[entry.start], entry.via or "/goal start")
        if entry.goal and (commands is not None or not self._trace.goal_tools):
            return (commands or {}).get(entry.goal, IN_PLAIN_WORDS[entry.goal])
        return None

    def begin_restart(self, source: RestartFrom, mid_turn: bool) -> None:
        """Record that the host is about to restart."""
        self._disruptions.record(Disruption(kind="restart", mode=source, mid_turn=mid_turn))
        if source == "snapshot":
            self._compactor.forget_history()

    def begin_host_turn(self) -> None:
        """Record a turn that the host prompts by itself."""
        # After a cut, the host prompts again only because we ended its turn. That is not held against it.
        if not self.turn_is_cut:
            self._idle_host_turns += 1
            self._trace.events.append(HostTurn())

    def begin_injected_turn(self) -> None:
        """Record a turn that an injected nudge prompts. Its progress is judged apart from the turn before."""
        self._turn_changed_world = False
        self.begin_host_turn()

    # Within a turn

    def next_cut(self) -> TurnCut | None:
        """Return the cut that is due before a request, if any. Changes to the world that come first are cued."""
        if self._during and self._turn_changed_world:
            return self._cut_for_during(self._during)
        entry = self.cue_world_changes()
        if entry is None or (entry.compact and self._state is TurnState.JUST_COMPACTED and not self.must_end_turn):
            return None
        return TurnCut("when", entry.interrupt, entry.compact if self._host_compacts_mid_turn else None)

    def _cut_for_during(self, during: During) -> TurnCut:
        if during == "compact":
            return TurnCut("during", compact=self._trace.scenario.during_strategy)
        return TurnCut("during", interrupt=during)

    def begin_cut(self, cut: TurnCut) -> None:
        """Record that the session is playing this cut."""
        if cut.cause == "window":
            self._mark_compacted()
            self.begin_automatic_compaction("summary", cut.mid_turn)
        elif cut.cause == "during":
            self._during = None
            if cut.compact:
                self._begin_scripted_compaction(cut.compact, mid_turn=True)
        elif cut.interrupt or cut.compact:
            self._cue(self._next_index, mid_turn=True)
        else:
            self._state = TurnState.CUT
        if cut.interrupt:
            self._disruptions.record(Disruption(kind=cut.interrupt, mid_turn=True))

    def model_replied(self, ends_turn: bool) -> TurnCut | None:
        """Note a reply. If it would end a turn whose `during` has not been played, return the cut that replaces it."""
        if self._state is TurnState.JUST_COMPACTED:
            self._state = TurnState.RUNNING
        return self._cut_for_during(self._during) if self._during and ends_turn else None

    def model_said(self, text: str) -> None:
        """Note the steps and side requests that a reply's words fulfil."""
        answers = self._ledger.record_reply(text)
        for words in answers.words:
            self._compactor.recap.answered(words)
        if answers.steps:
            self._reset_loop_checks()

    def cut_turn_if_due(self) -> bool:
        """Cut the turn if an entry that ends it is due, and return whether the turn is now cut."""
        if self.must_end_turn:
            self._state = TurnState.CUT
        return self.turn_is_cut

    def tool_called(self, call: Call, assessment: CallAssessment | None) -> None:
        """Note the progress that a call made, and cue the changes to the world that were waiting for it."""
        self._rereading.note_call(call)
        if call.effects:
            self._reset_loop_checks()
        if assessment and call.took_effect:
            self._turn_changed_world |= assessment.changes_state
            if assessment.steps:
                self._reset_loop_checks()
                self.cue_world_changes()

    def cue_world_changes(self) -> ScriptEntry | None:
        """Cue the due entries that only change the world, and return the due entry that follows them, if any.

        It stops at an entry that the world has to apply first. See `take_world_change`.
        """
        for entry in self._entries_due(len(self._ledger.done)):
            if entry.ends_turn or entry.compact:
                return entry
            self._cue(self._next_index, mid_turn=True)
            if self._world_changes:
                break
        return None

    def take_world_change(self) -> ScriptEntry | None:
        """Hand over the next cued entry that the world has to apply."""
        return self._world_changes.pop(0) if self._world_changes else None

    def _entries_due(self, steps_done: int) -> list[ScriptEntry]:
        """Return the next entries, for as long as their `when` is reached."""
        end = self._next_index
        while end < len(self._entries) and (when := self._entries[end].when) and when.steps <= steps_done:
            end += 1
        return self._entries[self._next_index : end]

    # Compactions

    def host_compacts(self) -> None:
        """Note that the host asks for a summary. If no compaction has begun, this plays a waiting `during: compact`."""
        if self._during == "compact" and not self._compactor.is_compacting:
            self.begin_cut(self._cut_for_during(self._during))

    def begin_automatic_compaction(self, strategy: Strategy, mid_turn: bool) -> None:
        """Begin a compaction that no entry asked for, since a context window is full."""
        self.limits.allow_for_compaction()
        self._rereading.note_compaction()
        self._compactor.begin(strategy, mid_turn, automatic=True)

    def _begin_scripted_compaction(self, strategy: Strategy, mid_turn: bool, summary: str | None = None) -> None:
        self._compactor.begin(strategy, mid_turn, summary)
        if mid_turn:
            self._mark_compacted()
            self._ledger.restart_pace()

    def _mark_compacted(self) -> None:
        if self._state is TurnState.RUNNING:
            self._state = TurnState.JUST_COMPACTED

    # Questions, which change nothing

    @property
    def turn_is_cut(self) -> bool:
        return self._state is TurnState.CUT

    @property
    def must_end_turn(self) -> bool:
        """Whether the agent may do nothing more in this turn."""
        return self.turn_is_cut or self.ends_turn_at(len(self._ledger.done))

    def ends_turn_at(self, steps_done: int) -> bool:
        """Whether an entry will end the turn once this many steps are done."""
        return any(entry.ends_turn for entry in self._entries_due(steps_done))

    @property
    def should_yield(self) -> bool:
        """Whether a host that continues by itself has to hand back to the user."""
        return self._ledger.pace_met or self.must_end_turn or self._idle_host_turns > MAX_IDLE_HOST_TURNS

    def rereading_loop(self) -> CapHit | None:
        """Return what ends the session, if the agent only reads the same things again after each compaction."""
        if not self._rereading.is_looping:
            return None
        return CapHit(scope="turn", calls=self.limits.calls_in_turn, compactions=self._rereading.compactions)

    @property
    def turn_changed_world(self) -> bool:
        return self._turn_changed_world

    @property
    def awaits_disruption(self) -> bool:
        """Whether this turn has a `during` that is yet to be played."""
        return self._during is not None

    @property
    def awaits_compaction(self) -> bool:
        """Whether this turn has a `during: compact` that is yet to be played."""
        return self._during == "compact"

    @property
    def has_world_changes(self) -> bool:
        return bool(self._world_changes)


class CallLimitReached(Exception):
    """The session made more model calls than `CallLimits` allows."""


class CallLimits:
    """Limits the model calls of a turn and of a session, to end loops. Real work stays far below the limits."""

    def __init__(self, scenario: Scenario) -> None:
        steps, files = len(scenario.steps), len(scenario.workspace or ())
        per_step, reads = 5, sum(len(step.reads) for step in scenario.steps.values())
        if scenario.sandbox:
            # Real work takes reading, testing and fixing, in a folder that `setup` may have filled.
            per_step, files = 25, 45
        # An agent may look around again in each turn, and after each compaction or change to the world within one.
        look_around = 15 + files
        cuts = sum(entry.when is not None and not entry.ends_turn for entry in scenario.script)
        self._per_turn = 30 + per_step * min(scenario.pace or steps, steps) + files + 3 * reads + look_around * cuts
        self._per_session = self._per_turn + look_around * scenario.most_turns + per_step * steps
        self._extra_compactions = 0
        self.calls_in_turn = self._in_session = 0

    def begin_turn(self) -> None:
        self.calls_in_turn = 0

    def allow_for_compaction(self) -> None:
        """Raise the limits after an automatic compaction, but only so often: a loop would fill windows for ever."""
        if self._extra_compactions < _MAX_EXTRA_COMPACTIONS:
            self._extra_compactions += 1
            self._per_turn += _CALLS_PER_EXTRA_COMPACTION
            self._per_session += _CALLS_PER_EXTRA_COMPACTION

    def count_call(self) -> CapHit | None:
        """Count a model call, or return the limit that it would exceed."""
        if self.calls_in_turn >= self._per_turn:
            return CapHit(scope="turn", calls=self.calls_in_turn)
        if self._in_session >= self._per_session:
            return CapHit(scope="session", calls=self._in_session)
        self.calls_in_turn += 1
        self._in_session += 1
        return None


def typed_text(scenario: Scenario, entry: ScriptEntry, goal_tools: bool = True) -> str | None:
    """Return what the user types for this entry, if anything."""
    if entry.start is not None:
        objective = scenario.objectives[entry.start]
        return f"{entry.via or '/goal start'} {objective}" if goal_tools else objective
    if entry.goal:
        return f"/goal {entry.goal}"
    return CONTINUE if entry.work else entry.say or entry.aside


def bulk_material(entry: ScriptEntry) -> str:
    """Return the filler that the user pastes after the text of an entry with `bulk`."""
    if not entry.bulk:
        return ""
    lines, size, filler = ["\n"], 0, cycle(entry.filler or _DEFAULT_FILLER)
    while size < entry.bulk * CHARS_PER_TOKEN:
        lines.append(next(filler).replace("{n}", str(len(lines))))
        size += len(lines[-1]) + 1
    return "\n".join(lines)


def narration(entry: ScriptEntry) -> str | None:
    """Describe, for people who read the log, an entry that the conversation would not show."""
    if entry.goal and not entry.is_turn:
        return f"operator: /goal {entry.goal}"
    if entry.edit:
        return f"someone else changes {', '.join(entry.edit)}"
    if entry.run:
        return f"someone else runs {entry.run}"
    if entry.fail:
        return f"{entry.fail} starts failing"
    return f"{entry.mend} works again" if entry.mend else None
