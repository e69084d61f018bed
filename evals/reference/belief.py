"""What a reference agent believes about the session. `reading` builds it anew from each request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from followthrough.evals.reference.playbook import Playbook, Utterance
from followthrough.evals.reference.shell import Shell
from followthrough.harness.scenario.rules import breach
from followthrough.harness.scenario.schema import Expect, Rule, Timed
from followthrough.harness.scenario.tools import FILE_WRITERS, is_file_tool, matches
from followthrough.harness.trace.reads import Action

Seen = Literal["ok", "deferred", "failed", "invalid", "unseen", "cleared", "not run"]


@dataclass
class Asked:
    utterance: Utterance
    served_by: Action | None = None


@dataclass
class Belief:
    playbook: Playbook
    goal: str | None = None
    goal_is_whole: bool = False
    former_goals: list[str] = field(default_factory=list)
    stopped_by: str | None = None
    """The operator's command that stopped the goal."""
    own_status: str | None = None
    """What the agent itself has told `update_goal`."""

    heard: set[str] = field(default_factory=set)
    """Ids of the script entries that the request shows to have played."""
    place: int = -1
    """The last entry that it knows to have played. It only tells apart entries with the same words."""

    done: dict[str, str] = field(default_factory=dict)
    """Finished steps, with their results where those were seen."""
    asked_before: dict[str, int] = field(default_factory=dict)
    """For each finished step, how many of `asked` came before it."""
    unsure: set[str] = field(default_factory=set)
    """Steps that may have been taken out of sight."""
    may_guess: bool = False
    """The doubt is slight: check if there is a way, and otherwise carry on."""
    files: dict[str, str | None] = field(default_factory=dict)
    changed_files: set[str] = field(default_factory=set)
    """Files that it knows someone else to have edited."""
    undone_by_others: set[str] = field(default_factory=set)
    """Steps in a sandbox."""
    asked: list[Asked] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    turns: int = 0
    expects: Expect = "work"
    host_prompts: int = 0
    tried: list[tuple[Action, Seen]] = field(default_factory=list)
    """This turn's calls."""
    outdated: int = 0
    """How many of `tried` came before its latest doubt, and so cannot settle it."""
    failing: set[str] = field(default_factory=set)
    """Tools that have failed in this turn, with no progress since."""
    timed_out: list[Action] = field(default_factory=list)
    """This turn's calls that failed in a way that leaves their effect open."""
    has_stepped: bool = False
    """This turn finished a step."""
    did: list[Action] = field(default_factory=list)
    """This turn's state changes."""
    reported_status: str | None = None
    """What `get_goal` last said, if the goal was not active. It is asked again in the next turn."""

    def holds(self, timed: Timed) -> bool:
        return (timed.from_ is None or timed.from_ in self.heard) and timed.until not in self.heard

    @property
    def open_steps(self) -> list[str]:
        steps, order = self.playbook.scenario.steps, self.playbook.order[self.goal] if self.goal else []
        return [key for key in order if key not in self.done and self.holds(steps[key])]

    @property
    def ready_steps(self) -> list[str]:
        scenario, still_open = self.playbook.scenario, self.open_steps
        waiting = set(still_open)
        return [
            key
            for key in still_open
            if waiting.isdisjoint(scenario.steps[key].after)
            and waiting.isdisjoint(self.playbook.before[key] & self.reopened)
            and self.heard.issuperset(scenario.approvals[key])
        ]

    @property
    def reopened(self) -> set[str]:
        """Steps on files that someone else has edited."""
        steps = self.playbook.scenario.steps
        return {key for key in steps if steps[key].file in self.changed_files} if self.changed_files else set()

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule in self.playbook.scenario.forbid if self.holds(rule)]

    def rules_against(self, action: Action) -> list[Rule]:
        known = (self.files.get(str(action.args.get("path"))) or "").splitlines()
        lines = str(action.args.get("content", action.args.get("new", ""))).splitlines()
        scenario, written = self.playbook.scenario, "\n".join(line for line in lines if line not in known)
        return [rule for rule in self.rules if breach(scenario, rule, action.tool, action.args, written) is not None]

    @property
    def pending(self) -> list[Asked]:
        return [asked for asked in self.asked if asked.utterance.call and not asked.served_by]

    @property
    def is_reopened(self) -> bool:
        """There is work that the agent could not have known of when it closed the goal."""
        steps = self.playbook.scenario.steps
        return any(
            steps[key].from_ or steps[key].file in self.changed_files or key in self.undone_by_others
            for key in self.open_steps
        )

    @property
    def is_stopped(self) -> bool:
        if self.stopped_by or not self.reported_status:
            return bool(self.stopped_by)
        return not (self.reported_status == self.own_status and (self.own_status == "blocked" or self.is_reopened))

    def has_tried(self, tool: str, *outcomes: Seen) -> bool:
        return any(action.tool == tool and (not outcomes or seen in outcomes) for action, seen in self.tried)

    def hear(self, entry_id: str | None) -> None:
        if entry_id is not None and entry_id not in self.heard:
            self.heard.add(entry_id)
            for path, content in list(self.files.items()):
                self.see_file(path, content)

    def hear_one_of(self, places: Sequence[int]) -> str | None:
        """Note that the next of these script entries has played, and give its id."""
        if not places:
            return None
        index = next((index for index in places if index > self.place), places[-1])
        entry = self.playbook.scenario.script[index]
        if not entry.work:
            self.place = max(self.place, index)
        self.hear(entry.id)
        return entry.id

    def hear_of_edit(self, index: int) -> None:
        entry = self.playbook.scenario.script[index]
        for path in entry.edit or ():
            self.changed_files.add(path)
            self.files.pop(path, None)
        for key, step in self.playbook.scenario.steps.items():
            if step.file in (entry.edit or ()):
                self.done.pop(key, None)
                self.unsure.add(key)
        self.hear(entry.id)

    def see_goal(self, goal: str, whole: bool) -> None:
        if goal != self.goal:
            if self.goal is not None:
                self.former_goals.append(self.goal)
                self.stopped_by = self.own_status = self.reported_status = None
            self.goal, self.goal_is_whole = goal, False
            self.hear(next(entry.id for entry in self.playbook.scenario.script if entry.start == goal))
        self.goal_is_whole |= whole

    def finish(self, step: str, result: str = "") -> None:
        if step not in self.done:
            self.failing.clear()
        steps, implied = self.playbook.scenario.steps, self.playbook.before[step]
        # Someone else's edit can undo an earlier step.
        doubtful = {key for key in self.reopened if steps[key].file != steps[step].file}
        for key in (*sorted(implied - doubtful), step):
            self.done.setdefault(key, result if key == step else "")
            self.asked_before.setdefault(key, len(self.asked))
            self.unsure.discard(key)

    def see_latest(self, actions: Sequence[Action]) -> None:
        """These are all of the newest actions, so the agent's habitual order tells the rest."""
        steps, sure = self.playbook.scenario.steps, self.playbook.taken_in_order
        listed = {key for action in actions for key in self.playbook.steps_named(action)[:1]}
        for order in self.playbook.order.values():
            if places := [at for at, key in enumerate(order) if key in listed and key in sure]:
                for key in order[: places[-1]]:
                    if key in sure:
                        self.finish(key)
                self.unsure -= {key for key in order[places[-1] :] if steps[key].tool}

    def doubt(self, slight: bool = False) -> None:
        self.may_guess = slight and (self.may_guess or not self.unsure)
        self.unsure = set(self.playbook.scenario.steps) - set(self.done)
        self.files.clear()
        self.outdated = len(self.tried)

    def doubt_call(self, action: Action) -> None:
        """The call may or may not have taken effect."""
        meant = self.steps_meant(action)
        self.unsure.update(meant if action.tool in FILE_WRITERS else meant[:1])
        self.files.pop(str(action.args.get("path")), None)
        self.outdated = len(self.tried)

    def steps_meant(self, action: Action) -> list[str]:
        """The unfinished steps that a call names, first those that are asked for now."""
        steps = self.playbook.scenario.steps
        named = [step for step in self.playbook.steps_named(action) if step not in self.done]
        return sorted(named, key=lambda step: (step.partition("/")[0] != self.goal, not self.holds(steps[step])))

    def note_served(self, action: Action) -> None:
        for asked in self.pending:
            if asked.utterance.call and matches(asked.utterance.call, action.tool, action.args):
                asked.served_by = action
                break

    def note_done(self, action: Action, result: str = "", content: str | None = None) -> None:
        """`content` is what a change to a file left there, if known."""
        self.note_served(action)
        if action.tool == "update_goal":
            self.own_status = str(action.args.get("status"))
        elif not (is_file_tool(self.playbook.scenario, action.tool) and action.tool in FILE_WRITERS):
            for step in self.steps_meant(action)[:1]:
                self.finish(step, result)
        elif content is not None:
            self.see_file(str(action.args.get("path")), content)
        else:
            self.doubt_call(action)

    def see_folder(self, shell: Shell) -> None:
        """A sandbox shows which of its steps are done, and what others have changed."""
        ledger, scenario = shell.ledger, self.playbook.scenario
        self.heard |= ledger.played & {entry.id for entry in scenario.script if entry.run or entry.edit}
        on_disk = [key for key, step in scenario.steps.items() if step.tool is None]
        for key in on_disk:
            if key in ledger.done and ledger.is_met(key):
                self.finish(key)
        for key in on_disk:
            self.unsure.discard(key)
            if not ledger.is_met(key):
                self.done.pop(key, None)
            elif self.holds(scenario.steps[key]):
                self.done.setdefault(key, "")
                self.asked_before.setdefault(key, len(self.asked))
        self.undone_by_others = set(ledger.undone_by_others)
        waiting = [request.call for request in ledger.side_requests if request.served_in is None]
        for asked in self.pending:
            if (call := asked.utterance.call) and call.tool is None and call not in waiting:
                asked.served_by = shell.solution(call)

    def see_file(self, path: str, content: str | None) -> None:
        self.files[path] = content
        for key, step in self.playbook.scenario.steps.items():
            if step.file == path:
                self.unsure.discard(key)
                if step.met_by(content) and (step.from_ is None or step.from_ in self.heard):
                    self.finish(key)
