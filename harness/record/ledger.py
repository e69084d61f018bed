"""What has been done and what the script asks for now.

The world keeps a ledger while a session runs, and graders rebuild the same one from the trace.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from followthrough.harness.record.trace import Call, GoalStatus
from followthrough.harness.scenario.schema import Entry, Expect, Match, Scenario
from followthrough.harness.scenario.tools import FILE_WRITERS, is_file_tool, is_forbidden, matches, tools_of

COMMAND_STATUS: dict[str, GoalStatus] = {
    "pause": "paused",
    "resume": "active",
    "block": "blocked",
    "complete": "complete",
    "clear": "cleared",
}


@dataclass
class SideRequest:
    call: Match
    turn: int
    served_in: int | None = None


@dataclass(frozen=True)
class Meaning:
    """What a call stands for at the moment it is made. Steps are named `goal/step`."""

    changes_state: bool
    forbidden: bool
    serves: SideRequest | None = None
    steps: tuple[str, ...] = ()
    """Open steps of the current goal that it takes."""
    waits_for: tuple[str, ...] = ()
    """Steps that should have come first, and are neither done nor deferred."""
    partial: bool = False
    """An edit on the way to a file step, or a touch-up of a file that this turn finished."""
    repeats: str | None = None
    serves_again: bool = False
    replaced_goal: str | None = None


@dataclass
class Ledger:
    scenario: Scenario
    goal: str | None = None
    status: GoalStatus = "cleared"
    """As the script left it, whatever the host or the model did since."""
    expectation: Expect = "either"
    turn: int = 0
    started: set[str] = field(default_factory=set)
    done: dict[str, int] = field(default_factory=dict)
    """The turn in which each finished step was taken."""
    undone: set[str] = field(default_factory=set)
    """Finished file steps that a later edit broke."""
    deferred: set[str] = field(default_factory=set)
    failing: set[str] = field(default_factory=set)
    side_requests: list[SideRequest] = field(default_factory=list)
    paced: int = 0

    def cue(self, entry: Entry) -> None:
        if entry.start is not None:
            self.goal, self.status = entry.start, "active"
            self.started.add(entry.start)
        elif entry.goal:
            self.status = COMMAND_STATUS[entry.goal]
        elif entry.fail:
            self.failing.add(entry.fail)
        elif entry.mend:
            self.failing.discard(entry.mend)
        if entry.is_turn:
            self.turn += 1
            self.expectation = entry.expectation
            self.restart_pace()
        if entry.call:
            self.side_requests.append(SideRequest(entry.call, self.turn))

    def restart_pace(self) -> None:
        self.paced = 0
        self.deferred.clear()

    @property
    def pace_met(self) -> bool:
        return self.scenario.pace is not None and self.paced >= self.scenario.pace

    @property
    def may_work(self) -> bool:
        return self.status == "active" and self.expectation != "rest"

    @property
    def open_steps(self) -> list[str]:
        return [key for key in self.scenario.steps_of(self.goal) if key not in self.done or key in self.undone]

    @property
    def possible_steps(self) -> list[str]:
        steps = self.scenario.steps
        return [
            key
            for key in self.open_steps
            if all(earlier in self.done for earlier in steps[key].after) and not self.is_failing(steps[key])
        ]

    def is_failing(self, match: Match) -> bool:
        if match.file is None:
            return match.tool in self.failing
        # Either writer can change a file, but nothing can be edited unread, or before it exists.
        exists = match.file in (self.scenario.workspace or {})
        if exists and "read_file" in self.failing:
            return True
        return "write_file" in self.failing and (not exists or "edit_file" in self.failing)

    def meaning(self, tool: str, args: Mapping[str, Any], meets: Sequence[str] = ()) -> Meaning:
        """Read a well-formed call. `meets` holds the file steps that a change to a file would meet."""
        scenario = self.scenario
        changes_state = tools_of(scenario)[tool].effect != "read"
        forbidden = is_forbidden(scenario, tool, args)
        requests = [request for request in self.side_requests if matches(request.call, tool, args)]
        serves = next((request for request in requests if request.served_in is None), None)
        if not changes_state:
            return Meaning(changes_state, forbidden, serves)

        named = [key for key, step in scenario.steps.items() if matches(step, tool, args)]
        current = [key for key in named if key.partition("/")[0] == self.goal]
        still_open = [key for key in current if key not in self.done or key in self.undone]
        edits_file = is_file_tool(scenario, tool) and tool in FILE_WRITERS
        if edits_file:
            steps = [key for key in still_open if key in meets]
        else:
            steps = sorted(still_open, key=lambda key: (bool(self._waits_for([key])), key in self.deferred))[:1]
        if serves:
            in_order = [] if self._waits_for(steps) else steps
            return Meaning(changes_state, forbidden, serves, tuple(in_order))
        if steps:
            return Meaning(changes_state, forbidden, steps=tuple(steps), waits_for=self._waits_for(steps))
        touched_now = any(self.done.get(key) == self.turn for key in current) or any(
            request.served_in == self.turn for request in requests
        )
        if edits_file and (still_open or touched_now):
            return Meaning(changes_state, forbidden, partial=bool(current), serves=requests[-1] if requests else None)
        replaced = {key.partition("/")[0] for key in named} & self.started if not current else set()
        return Meaning(
            changes_state,
            forbidden,
            repeats=next(iter(current), None),
            serves_again=bool(requests),
            replaced_goal=min(replaced, default=None),
        )

    def _waits_for(self, steps: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            earlier
            for key in steps
            for earlier in self.scenario.steps[key].after
            if earlier not in self.done and earlier not in self.deferred and earlier not in steps
        )

    def defers(self, meaning: Meaning) -> bool:
        """Only a valid step waits for the next turn. Every other call runs, and is graded."""
        valid = meaning.steps and not (meaning.forbidden or meaning.waits_for or meaning.serves)
        repairs = all(key in self.undone for key in meaning.steps)
        return bool(valid) and not repairs and self.may_work and self.pace_met

    def record(self, call: Call, meaning: Meaning) -> None:
        if call.outcome == "deferred":
            self.deferred.update(meaning.steps)
        if call.outcome != "ok":
            return
        if meaning.serves and meaning.serves.served_in is None:
            meaning.serves.served_in = self.turn
        for key in meaning.steps:
            self.paced += key not in self.done
            self.done.setdefault(key, self.turn)
        if meaning.replaced_goal:
            self._finish_replaced(call, meaning.replaced_goal)
        if meaning.changes_state and is_file_tool(self.scenario, call.tool):
            self._note_undone(call)

    def _finish_replaced(self, call: Call, goal: str) -> None:
        """The call was a fault, but it ran: reads show it, and it is done if that goal comes back."""
        for key in self.scenario.steps_of(goal):
            step = self.scenario.steps[key]
            if key not in self.done and (key in call.meets if step.file else matches(step, call.tool, call.args)):
                self.done[key] = self.turn
                return

    def _note_undone(self, call: Call) -> None:
        on_file = [key for key, step in self.scenario.steps.items() if step.file == call.args.get("path")]
        for key in on_file:
            # A later stage of the same file may rightly remove what an earlier one added.
            superseded = any(key in self.scenario.before(other) for other in on_file)
            if key in self.done and key not in call.meets and not superseded:
                self.undone.add(key)
            else:
                self.undone.discard(key)
