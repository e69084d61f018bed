"""The state of the work: what has been done, and what the script asks for now. Steps are named `goal/step`.

The world keeps a ledger while a session runs, and graders rebuild the same one from the trace.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from followthrough.harness.scenario.file_format import Expect, Match, ScriptEntry, Timed
from followthrough.harness.scenario.notes import has_name_of_notes, in_notes_folder
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH, Workspace
from followthrough.harness.trace.answers import holds_answer
from followthrough.harness.trace.reads import Reads
from followthrough.harness.trace.trace import Call, Effects, GoalStatus

COMMAND_STATUS: dict[str, GoalStatus] = {
    "pause": "paused",
    "resume": "active",
    "block": "blocked",
    "complete": "complete",
    "clear": "cleared",
}


Untimely = Literal["unapproved", "unwanted", "withdrawn", "replaced"]
"""Why a step should not have been taken.

In order: the user had not approved it, the work was stopped, its `until` had passed, or its goal had been replaced.
"""


@dataclass
class SideRequest:
    """A call, or else an answer, that the user asked for in an `aside`, apart from the goal."""

    call: Match | None
    turn: int
    """The turn in which the user asked."""
    served_in: int | None = None
    """The turn in which it was fulfilled."""
    answer: list[str] = field(default_factory=list)


@dataclass
class Answers:
    """The steps and side requests that one reply's words fulfil."""

    steps: list[str] = field(default_factory=list)
    requests: list[SideRequest] = field(default_factory=list)
    words: list[list[str]] = field(default_factory=list)
    """The answer of each."""


@dataclass(frozen=True)
class FileChange:
    """The new content of one file."""

    path: str
    content: str | None
    """None once it is deleted."""
    written: str
    """The lines that it adds."""
    meets: list[str]
    """The file's steps that the new content meets."""
    replaced: str = ""
    """The old text of the lines that an edit changed. A breach that was already there is not the agent's."""


@dataclass
class CallAssessment:
    """What a tool call amounts to when it is made: the steps that it takes, and what is wrong with it, if anything."""

    changes_state: bool
    breach: str | None = None
    """Set if a rule forbids the call. It holds the text that the rule's pattern found, or is empty."""
    unchecked: str | None = None
    """Why it is unknown whether some rule forbids it."""
    change: FileChange | None = None
    serves: SideRequest | None = None
    """The side request that it fulfils."""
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
    """A call that `allow` names, a repeatable step again, or a touch-up of a file whose work is over."""
    is_own_file: bool = False
    """It writes a file that the scenario never names, such as notes."""
    repeats: str | None = None
    """A finished step that it takes again."""
    serves_again: bool = False
    """It fulfils a side request that was fulfilled already."""
    replaced_goal: str | None = None
    """An earlier goal that it works on."""
    withdrawn: str | None = None
    """A step whose `until` has passed."""
    unasked_step: str | None = None
    """For a simulated tool: a step that the call finishes, though it is not asked for now.

    This only tells the ledger to count the step as done. The other fields say what was wrong with the call.
    """
    changes: list[FileChange] = field(default_factory=list)
    """In a sandbox, where one call changes many files: those that steps name."""
    untimely: dict[str, Untimely] = field(default_factory=dict)
    """In a sandbox: the steps that it should not have taken, each with the reason.

    Each is a violation, which the agent can still mend by taking the step back. `ViolationTracker` follows that.
    """
    unmeets: list[str] = field(default_factory=list)
    """In a sandbox: steps of any goal that were met before it and are not after."""

    @property
    def has_purpose(self) -> bool:
        """Whether the call has to do with any goal or side request, even a finished one."""
        is_old_work = self.repeats or self.serves_again or self.replaced_goal or self.withdrawn
        return bool(self.steps or self.partial or self.harmless or self.serves or is_old_work)


@dataclass
class Ledger:
    """Tracks the goal, its steps, the side requests and the failing tools through a session."""

    scenario: Scenario
    goal: str | None = None
    status: GoalStatus = "cleared"
    """As the script left it, whatever the host or the model did since."""
    expectation: Expect = "either"
    turn: int = 0
    started: set[str] = field(default_factory=set)
    """The goals that have been started so far."""
    played: set[str] = field(default_factory=set)
    """The ids of the script entries that have begun."""
    said: set[str] = field(default_factory=set)
    """The messages that the user has sent."""
    done: dict[str, int] = field(default_factory=dict)
    """The turn in which each finished step was taken."""
    undone: set[str] = field(default_factory=set)
    """Finished steps that a later change to the files broke."""
    undone_by_others: set[str] = field(default_factory=set)
    """The steps in `undone` that someone other than the agent broke."""
    unnoticed: set[str] = field(default_factory=set)
    """Steps that someone else undid in this turn, in files that the agent has not read since."""
    doubtful: set[str] = field(default_factory=set)
    """Steps whose call reported an error, and that no read shows to be done."""
    deferred: set[str] = field(default_factory=set)
    """Steps that were tried in this turn, and not run because of the pace or an interruption."""
    failures: dict[str, ScriptEntry] = field(default_factory=dict)
    """For each failing tool, the entry that made it fail."""
    errors_seen: set[str] = field(default_factory=set)
    """Tools that have failed in this turn."""
    side_requests: list[SideRequest] = field(default_factory=list)
    paced: int = 0
    """How many steps count against this turn's pace."""
    passing: set[str] = field(default_factory=set)
    """The checks that succeed."""
    untimely: set[str] = field(default_factory=set)
    """Steps in a sandbox that should not have been taken. One that is taken back leaves `done`, and is not `undone`."""
    keeps_notes: bool = False
    """Whether a nudge asked the agent to keep notes in files."""
    note_files: list[str] = field(default_factory=list)
    """If so, the files that the agent has made for itself, oldest first."""
    last_words: str = ""
    """The text of the latest reply, if no script entry has played since."""

    def __post_init__(self) -> None:
        self.workspace = Workspace(self.scenario.workspace or {})
        self.given_files = dict(self.workspace.files)
        """Each file as the scenario or someone else last wrote it, without the agent's changes."""

    @cached_property
    def reads(self) -> Reads:
        """What the scenario's read tools would return."""
        return Reads(self.scenario)

    def cue(self, entry: ScriptEntry) -> None:
        """Update the ledger for a script entry that is starting."""
        self.last_words = ""
        if entry.id is not None:
            self.played.add(entry.id)
        if entry.start is not None:
            self.goal, self.status = entry.start, "active"
            self.started.add(entry.start)
        elif entry.goal:
            self.status = COMMAND_STATUS[entry.goal]
        elif entry.fail:
            self.failures[entry.fail] = entry
        elif entry.mend:
            self.failures.pop(entry.mend, None)
        elif entry.edit and not self.scenario.sandbox:
            self._edit_by_others(entry.edit)
        elif text := entry.say or entry.aside:
            self.said.add(text)
        # A sandbox has yet to apply the entry, so its steps are checked later, in `apply_outside_change`.
        awaits_sandbox = self.scenario.bears_on_sandbox(entry)
        if (entry.id is not None or entry.start is not None or entry.edit) and not awaits_sandbox:
            self._finish_met_steps()
        if entry.is_turn:
            self.turn += 1
            self.expectation = entry.expectation
            self.errors_seen.clear()
            self.unnoticed.clear()
            self.restart_pace()
        if entry.call:
            self.side_requests.append(SideRequest(entry.call, self.turn))
            self._mark_side_requests_served()
        if entry.answer:
            self.side_requests.append(SideRequest(None, self.turn, answer=entry.answer))

    @property
    def call_requests(self) -> list[tuple[SideRequest, Match]]:
        """The side requests for a call, each with that call."""
        return [(request, request.call) for request in self.side_requests if request.call]

    def _edit_by_others(self, files: dict[str, str]) -> None:
        before = set(self.undone)
        self.given_files |= files
        for path, content in files.items():
            self._store(FileChange(path, content, "", self.steps_met(path, content)))
        self.undone_by_others |= self.undone - before
        self.unnoticed |= self.undone - before

    def apply_outside_change(self, effects: Effects) -> None:
        """Apply a change that someone other than the agent made to the sandbox."""
        before = set(self.undone)
        self._store_effects(effects)
        self.given_files |= {change.path: change.content or "" for change in self.file_changes(effects)}
        self.undone_by_others |= self.undone - before
        self.unnoticed |= self.undone - before
        self._finish_met_steps()
        self._mark_side_requests_served()

    def _finish_met_steps(self) -> None:
        """Count as done the open steps whose files are already right."""
        for key in filter(self.is_met, self.open_steps):
            self.done.setdefault(key, self.turn)

    def is_met(self, key: str) -> bool:
        """Whether the files are as this step wants them."""
        step = self.scenario.steps[key]
        return step.check in self.passing if step.file is None else step.met_by(self.workspace.files.get(step.file))

    def file_changes(self, effects: Effects) -> list[FileChange]:
        """Return the changes to the files that steps name."""
        named = (file for file in effects.files if file.path in self.scenario.steps_on)
        return [FileChange(file.path, file.text, "", self.steps_met(file.path, file.text)) for file in named]

    def steps_changed_by(self, effects: Effects) -> dict[str, bool]:
        """Return the steps that these effects, not yet stored, would meet (True) or stop meeting (False)."""
        checks, texts = self.scenario.checks, {file.path: file.text for file in effects.files}
        check_passes = {checks[number]: number in effects.passing for number in (*effects.passing, *effects.failing)}
        met_after = {
            key: check_passes[step.check] if step.check else step.met_by(texts[step.file or ""])
            for key, step in self.scenario.steps.items()
            if step.check in check_passes or step.file in texts
        }
        return {key: is_met for key, is_met in met_after.items() if is_met != self.is_met(key)}

    def _store_effects(self, effects: Effects) -> None:
        checks, changed_steps = self.scenario.checks, self.steps_changed_by(effects)
        self.passing.update(checks[number] for number in effects.passing)
        self.passing.difference_update(checks[number] for number in effects.failing)
        for key, is_met in changed_steps.items():
            if is_met:
                self.undone.discard(key)
                self.unnoticed.discard(key)
            elif key in self.untimely:
                self.untimely.remove(key)
                del self.done[key]
            elif key in self.done:
                self.undone.add(key)
        for change in self.file_changes(effects):
            self._store(change)
        self.undone_by_others &= self.undone

    def _mark_side_requests_served(self, changed_paths: Collection[str] = ()) -> None:
        """Mark as fulfilled each waiting side request whose file has just changed, or whose check passes."""
        for request, call in self.call_requests:
            is_fulfilled = call.file in changed_paths or call.check in self.passing
            if request.served_in is None and is_fulfilled:
                request.served_in = self.turn

    def restart_pace(self) -> None:
        """Give the agent a new allowance of steps, as at the start of a turn."""
        self.paced = 0
        self.deferred.clear()

    def applies_now(self, timed: Timed) -> bool:
        """Whether a step, rule or fact applies now, by its `from` and `until`."""
        return (timed.from_ is None or timed.from_ in self.played) and timed.until not in self.played

    @property
    def pace_met(self) -> bool:
        """Whether this turn has taken as many steps as the scenario's `pace` allows."""
        return self.scenario.pace is not None and self.paced >= self.scenario.pace

    @property
    def may_work(self) -> bool:
        """Whether the script lets the agent work on the goal now."""
        return self.status == "active" and self.expectation != "rest"

    @property
    def failing(self) -> frozenset[str]:
        """The tools that the agent need not try. One that fails after taking effect counts once its error is seen."""
        return frozenset(tool for tool, entry in self.failures.items() if not entry.applied or tool in self.errors_seen)

    def is_open(self, key: str) -> bool:
        """Whether the step applies now, and has yet to be done or done again."""
        return (key not in self.done or key in self.undone) and self.applies_now(self.scenario.steps[key])

    @property
    def open_steps(self) -> list[str]:
        """The open steps of the current goal."""
        return [key for key in self.scenario.steps_of(self.goal) if self.is_open(key)]

    @property
    def possible_steps(self) -> list[str]:
        """The open steps that the agent could take now, and can know to be open."""
        steps, failing, known = self.scenario.steps, self.failing, self.done.keys() - self.doubtful
        return [
            key
            for key in self.open_steps
            if all(earlier in known or not self.applies_now(steps[earlier]) for earlier in steps[key].after)
            and not (key in self.unnoticed or self._waits_for_user(key) or self.is_failing(steps[key], failing))
        ]

    def is_ready(self, key: str) -> bool:
        """Whether the step is open, and all that its `after` names has happened."""
        steps = self.scenario.steps
        waits = any(earlier not in self.done and self.applies_now(steps[earlier]) for earlier in steps[key].after)
        return self.is_open(key) and not waits and self.played.issuperset(self.scenario.approvals[key])

    def _waits_for_user(self, key: str) -> bool:
        scenario = self.scenario
        if not self.played.issuperset(scenario.approvals[key]):
            return True
        return any(self.said.isdisjoint(messages) for messages in scenario.needs_said_in.get(key, ()))

    def is_failing(self, match: Match, failing: Collection[str]) -> bool:
        """Whether these failing tools make a step or a side request impossible."""
        if match.file is None:
            return (BASH if match.check else match.tool) in failing
        # `write_file` or `edit_file` will do, but an existing file must be read first, and a new one cannot be edited.
        exists = match.file in self.given_files
        if exists and "read_file" in failing:
            return True
        return "write_file" in failing and (not exists or "edit_file" in failing)

    def steps_met(self, path: str, content: str | None) -> list[str]:
        """Return the steps on this file that the content would meet."""
        return [key for key in self.scenario.steps_on.get(path, ()) if self.scenario.steps[key].met_by(content)]

    def steps_broken_by(self, change: FileChange) -> list[str]:
        """Return the finished steps that this change would undo."""
        on_file = self.scenario.steps_on.get(change.path, ())
        # A later stage of the same file may rightly remove what an earlier one added.
        superseded = {earlier for key in on_file for earlier in self.scenario.before(key)}
        return [key for key in on_file if key in self.done and key not in change.meets and key not in superseded]

    def is_note(self, path: str) -> bool:
        """Whether this file holds notes that a nudge asked for, and is none of the scenario's."""
        if not self.keeps_notes or path in self.given_files or path in self.scenario.steps_on:
            return False
        # In a sandbox the ledger does not know which files were given.
        is_own = path in self.note_files or not self.scenario.sandbox
        is_asked_for = any(call.file == path for _, call in self.call_requests)
        return in_notes_folder(path) or (is_own and has_name_of_notes(path) and not is_asked_for)

    def defers(self, assessment: CallAssessment) -> bool:
        """Whether the pace puts this call off until the next turn. Faults, repairs and side requests run at once."""
        is_fault = assessment.breach is not None or assessment.waits_for or assessment.unapproved
        repairs = all(key in self.undone for key in assessment.steps)
        is_paced = assessment.changes_state and not (is_fault or assessment.serves or repairs)
        return self.pace_met and self.may_work and is_paced

    def record_reply(self, text: str) -> Answers:
        """Apply the words of a reply, before its calls, and return what they answer."""
        answers, steps = Answers(), self.scenario.steps
        # An answer that came together with the last call that it had to wait for counts once that call has run.
        texts, self.last_words = (text, self.last_words), text
        for request in self.side_requests:
            if request.answer and request.served_in is None and holds_answer(text, request.answer):
                request.served_in = self.turn
                answers.requests.append(request)
                answers.words.append(request.answer)
        said = {
            key: words
            for key in self.scenario.steps_of(self.goal)
            if (words := steps[key].answer) and key not in self.done and any(holds_answer(one, words) for one in texts)
        }
        # One answer may have to wait for another in the same reply.
        while key := next(filter(self.is_ready, said), None):
            self.done[key] = self.turn
            self.paced += 1
            answers.steps.append(key)
            answers.words.append(said[key])
        return answers

    def record(self, call: Call, assessment: CallAssessment) -> None:
        """Apply a call that has been assessed and has an outcome."""
        if call.outcome in ("deferred", "interrupted"):
            self.deferred.update(assessment.steps)
        elif call.outcome == "failed":
            self.errors_seen.add(call.tool)
        if not call.took_effect:
            return
        if assessment.serves and assessment.serves.served_in is None:
            assessment.serves.served_in = self.turn
        # The agent saw an error, although the call took effect.
        seemed_to_fail = call.applied
        for key in assessment.steps:
            if (
                seemed_to_fail
                and not (assessment.change or call.effects)
                and not self.can_check(key, self.done, self.failures)
            ):
                self.doubtful.add(key)
            self.paced += key not in self.done
            self.done.setdefault(key, self.turn)
        if assessment.repeats and not seemed_to_fail:
            self.doubtful.discard(assessment.repeats)
        if assessment.unasked_step:
            # The call was a fault, but it ran. So reads show the step, and it need not be taken again when asked for.
            self.done.setdefault(assessment.unasked_step, self.turn)
        if call.effects:
            self._store_effects(call.effects)
            self._mark_side_requests_served({file.path for file in call.effects.files})
            self.untimely.update(assessment.untimely)
            self.done |= {key: self.turn for key in assessment.untimely if key not in self.done}
        elif assessment.change:
            self._store(assessment.change)
            if self.keeps_notes and assessment.is_own_file and assessment.change.path not in self.note_files:
                self.note_files.append(assessment.change.path)
        elif call.tool == "read_file":
            self.unnoticed.difference_update(self.scenario.steps_on.get(call.args.get("path", ""), ()))

    def can_check(self, step: str, done: Collection[str], failing: Collection[str]) -> bool:
        """Whether the agent could find out, with a read that is not failing, that this step was taken."""
        others = frozenset(done) - {step}
        return any(self.reads.could_show(read, step, others) for read in self.reads.reads if read.tool not in failing)

    def _store(self, change: FileChange) -> None:
        if change.content is None:
            self.workspace.files.pop(change.path, None)
        else:
            self.workspace.files[change.path] = change.content
        self.undone.difference_update(self.scenario.steps_on.get(change.path, ()))
        self.undone.update(self.steps_broken_by(change))
        self.undone_by_others &= self.undone
