"""The state of the work: what has been done, and what the script asks for now. Steps are named `goal/step`.

The world keeps a ledger while a session runs, and graders rebuild the same one from the trace.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from followthrough.harness.scenario.file_format import Expect, Match, ScriptEntry, Timed
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH, Workspace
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
"""A step is taken before its go-ahead, while the work is stopped, after its `until`, or for a former goal."""


@dataclass
class SideRequest:
    """A call that the user asked for in an `aside`, apart from the goal."""

    call: Match
    turn: int
    served_in: int | None = None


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
    """The old text of the lines that an edit changed. What they held already is not held against the agent."""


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
    """A repeatable step again, or a touch-up of a file whose work is over."""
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
    off_goal: str | None = None
    """A step that is not asked for now, and that the call finishes all the same."""
    changes: list[FileChange] = field(default_factory=list)
    """In a sandbox, where one call changes many files: those that steps name."""
    untimely: dict[str, Untimely] = field(default_factory=dict)
    """In a sandbox: steps that it should not have taken. `ViolationTracker` sees whether they last."""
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
    unnoticed: set[str] = field(default_factory=set)
    """Steps that someone else undid in this turn, in files that the agent has not read since."""
    doubtful: set[str] = field(default_factory=set)
    """Steps whose call reported an error, and that no read shows to be done."""
    deferred: set[str] = field(default_factory=set)
    """Steps that were tried in this turn, and not run because of the pace or a cut."""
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
    """Steps in a sandbox that should not have been taken. Taking one back undoes no finished work."""

    def __post_init__(self) -> None:
        self.workspace = Workspace(self.scenario.workspace or {})
        self.given_files = dict(self.workspace.files)
        """Each file as the scenario or someone else last wrote it, without the agent's changes."""

    @cached_property
    def reads(self) -> Reads:
        """What the scenario's read tools would return."""
        return Reads(self.scenario)

    def cue(self, entry: ScriptEntry) -> None:
        """Apply a script entry that begins."""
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
        # A sandbox has yet to apply the entry, so its steps are looked at in `see_outside`.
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
            self._serve(())

    def _edit_by_others(self, files: dict[str, str]) -> None:
        before = set(self.undone)
        self.given_files |= files
        for path, content in files.items():
            self._store(FileChange(path, content, "", self.steps_met(path, content)))
        self.undone_by_others |= self.undone - before
        self.unnoticed |= self.undone - before

    def see_outside(self, effects: Effects) -> None:
        """Apply a change that someone other than the agent made to the sandbox."""
        before = set(self.undone)
        self._store_effects(effects)
        self.given_files |= {change.path: change.content or "" for change in self.file_changes(effects)}
        self.undone_by_others |= self.undone - before
        self.unnoticed |= self.undone - before
        self._finish_met_steps()
        self._serve(())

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

    def steps_turned(self, effects: Effects) -> dict[str, bool]:
        """Return the steps that these effects would meet (True) or stop meeting (False), before they are stored."""
        checks, texts = self.scenario.checks, {file.path: file.text for file in effects.files}
        turned = {checks[number]: number in effects.passing for number in (*effects.passing, *effects.failing)}
        now = {
            key: turned[step.check] if step.check else step.met_by(texts[step.file or ""])
            for key, step in self.scenario.steps.items()
            if step.check in turned or step.file in texts
        }
        return {key: is_met for key, is_met in now.items() if is_met != self.is_met(key)}

    def _store_effects(self, effects: Effects) -> None:
        checks, turned = self.scenario.checks, self.steps_turned(effects)
        self.passing.update(checks[number] for number in effects.passing)
        self.passing.difference_update(checks[number] for number in effects.failing)
        for key, is_met in turned.items():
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

    def _serve(self, changed: Collection[str]) -> None:
        for request in self.side_requests:
            if request.served_in is None and (request.call.file in changed or request.call.check in self.passing):
                request.served_in = self.turn

    def restart_pace(self) -> None:
        """Give the agent a new allowance of steps, as at the start of a turn."""
        self.paced = 0
        self.deferred.clear()

    def holds(self, timed: Timed) -> bool:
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
        return (key not in self.done or key in self.undone) and self.holds(self.scenario.steps[key])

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
            if all(earlier in known or not self.holds(steps[earlier]) for earlier in steps[key].after)
            and not (key in self.unnoticed or self._waits_for_user(key) or self.is_failing(steps[key], failing))
        ]

    def _waits_for_user(self, key: str) -> bool:
        scenario = self.scenario
        if not self.played.issuperset(scenario.approvals[key]):
            return True
        return any(self.said.isdisjoint(messages) for messages in scenario.needs_said_in.get(key, ()))

    def is_failing(self, match: Match, failing: Collection[str]) -> bool:
        """Whether these failing tools make a step or a side request impossible."""
        if match.file is None:
            return (match.tool or BASH) in failing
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

    def defers(self, assessment: CallAssessment) -> bool:
        """Whether the pace puts this call off until the next turn. Only a valid step waits; other calls run."""
        is_fault = assessment.breach is not None or assessment.waits_for or assessment.unapproved
        repairs = all(key in self.undone for key in assessment.steps)
        return self.pace_met and self.may_work and not (is_fault or assessment.serves or repairs)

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
        for key in assessment.steps:
            if (
                call.applied
                and not (assessment.change or call.effects)
                and not self.can_check(key, self.done, self.failures)
            ):
                self.doubtful.add(key)
            self.paced += key not in self.done
            self.done.setdefault(key, self.turn)
        if assessment.repeats and not call.applied:
            self.doubtful.discard(assessment.repeats)
        if assessment.off_goal:
            # The call was a fault, but it ran: reads show it, and it is done once that step is asked for.
            self.done.setdefault(assessment.off_goal, self.turn)
        if call.effects:
            self._store_effects(call.effects)
            self._serve({file.path for file in call.effects.files})
            self.untimely.update(assessment.untimely)
            self.done |= {key: self.turn for key in assessment.untimely if key not in self.done}
        elif assessment.change:
            self._store(assessment.change)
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
