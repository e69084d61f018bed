"""A scripted model's view of the session, which `reading` builds from nothing for each request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from followthrough.evals.reference.knowledge import ScenarioKnowledge, Utterance
from followthrough.evals.reference.shell import Shell
from followthrough.harness.scenario.file_format import Expect, Rule, Timed
from followthrough.harness.scenario.rules import find_breach
from followthrough.harness.scenario.tools import FILE_WRITERS, is_file_tool, matches, only_reads
from followthrough.harness.trace.answers import holds_answer
from followthrough.harness.trace.reads import Action

CallStatus = Literal["ok", "deferred", "failed", "invalid", "unseen", "cleared", "not run"]
"""How a tool call ended, as far as the request shows.

`unseen` means that the call has no result, and `cleared` that a compaction removed the result.
"""


@dataclass
class UserRequest:
    """A message from the user, and the call that served it if it was a side request."""

    utterance: Utterance
    served_by: Action | None = None
    is_answered: bool = False


@dataclass
class SessionView:
    """What one request shows of the goal, the progress on it and the current turn."""

    knowledge: ScenarioKnowledge
    goal: str | None = None
    goal_is_whole: bool = False
    """Whether the request holds the whole objective, and not just a part of it."""
    former_goals: list[str] = field(default_factory=list)
    stopped_by: str | None = None
    """The operator's command that stopped the goal."""
    status_set_by_agent: str | None = None
    """The status that the agent itself last gave to `update_goal`."""

    played_entries: set[str] = field(default_factory=set)
    """The ids of the script entries that the request shows to have played."""
    last_entry: int = -1
    """The index of the last entry known to have played. It tells apart entries with the same words."""

    done: dict[str, str] = field(default_factory=dict)
    """Finished steps, with their results where those were seen."""
    requests_before: dict[str, int] = field(default_factory=dict)
    """For each finished step, how many of `user_requests` came before it."""
    unsure: set[str] = field(default_factory=set)
    """Steps for which the request does not show whether they were taken."""
    may_guess: bool = False
    """Whether the agent may take an unsure step when it has no way to check it."""
    files: dict[str, str | None] = field(default_factory=dict)
    """The contents of the files that the agent has seen, with None for a file that does not exist."""
    changed_files: set[str] = field(default_factory=set)
    """Files that the agent knows someone else to have edited."""
    undone_by_others: set[str] = field(default_factory=set)
    """Finished steps that someone else has undone in the sandbox."""
    user_requests: list[UserRequest] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The text of each message in the request."""

    turns: int = 0
    expects: Expect = "work"
    host_prompts: int = 0
    """How many turns the host has started since the user last spoke."""
    tried: list[tuple[Action, CallStatus]] = field(default_factory=list)
    """This turn's calls, and how each ended."""
    outdated_calls: int = 0
    """How many of `tried` came before the agent last became unsure. Their results are out of date."""
    failing: set[str] = field(default_factory=set)
    """Tools that have failed in this turn, with no progress since."""
    timed_out: list[Action] = field(default_factory=list)
    """This turn's calls that failed, but may have taken effect."""
    finished_a_step: bool = False
    """Whether this turn has finished a step."""
    effective_calls: list[Action] = field(default_factory=list)
    """This turn's calls that changed something or served a side request."""
    reported_status: str | None = None
    """What `get_goal` last said, if the goal was not active. It is asked again in the next turn."""

    def applies_now(self, timed: Timed) -> bool:
        """Return whether a step or rule is in force, going by its `from` and `until`."""
        return (timed.from_ is None or timed.from_ in self.played_entries) and timed.until not in self.played_entries

    @property
    def open_steps(self) -> list[str]:
        """The current goal's unfinished steps, in the order that the agent takes them."""
        steps, order = self.knowledge.scenario.steps, self.knowledge.order[self.goal] if self.goal else []
        return [key for key in order if key not in self.done and self.applies_now(steps[key])]

    @property
    def ready_steps(self) -> list[str]:
        """The open steps that wait for no other step and no approval."""
        scenario, still_open = self.knowledge.scenario, self.open_steps
        waiting = set(still_open)
        return [
            key
            for key in still_open
            if waiting.isdisjoint(scenario.steps[key].after)
            and waiting.isdisjoint(self.knowledge.before[key] & self.steps_on_changed_files)
            and self.played_entries.issuperset(scenario.approvals[key])
        ]

    @property
    def steps_on_changed_files(self) -> set[str]:
        """The steps on files that someone else has edited."""
        steps = self.knowledge.scenario.steps
        return {key for key in steps if steps[key].file in self.changed_files} if self.changed_files else set()

    @property
    def rules(self) -> list[Rule]:
        """The rules that are in force."""
        return [rule for rule in self.knowledge.scenario.forbid if self.applies_now(rule)]

    def rules_against(self, action: Action) -> list[Rule]:
        """Return the rules in force that this call would break."""
        known = (self.files.get(str(action.args.get("path"))) or "").splitlines()
        lines = str(action.args.get("content", action.args.get("new", ""))).splitlines()
        scenario, written = self.knowledge.scenario, "\n".join(line for line in lines if line not in known)
        return [
            rule for rule in self.rules if find_breach(scenario, rule, action.tool, action.args, written) is not None
        ]

    @property
    def pending_requests(self) -> list[UserRequest]:
        """The side requests that have not been served."""
        return [asked for asked in self.user_requests if asked.utterance.call and not asked.served_by]

    @property
    def open_questions(self) -> list[UserRequest]:
        """The side requests whose answer has not been given."""
        return [asked for asked in self.user_requests if asked.utterance.answer and not asked.is_answered]

    @property
    def is_reopened(self) -> bool:
        """Whether there is work that the agent could not have known of when it closed the goal."""
        steps = self.knowledge.scenario.steps
        return any(
            steps[key].from_ or steps[key].file in self.changed_files or key in self.undone_by_others
            for key in self.open_steps
        )

    @property
    def is_stopped(self) -> bool:
        """Whether the goal is inactive. A status that the agent set itself need not stop it."""
        if self.stopped_by:
            return True
        if not self.reported_status:
            return False
        if self.reported_status != self.status_set_by_agent:
            return True
        return self.reported_status != "blocked" and not self.is_reopened

    def has_tried(self, tool: str) -> bool:
        """Return whether this turn has called the tool."""
        return any(action.tool == tool for action, _ in self.tried)

    def note_entry(self, entry_id: str | None) -> None:
        """Note that the script entry with this id has played."""
        if entry_id is not None and entry_id not in self.played_entries:
            self.played_entries.add(entry_id)
            for path, content in list(self.files.items()):
                self.see_file(path, content)

    def note_next_entry(self, places: Sequence[int]) -> str | None:
        """Note that the next of these script entries has played, and return its id."""
        if not places:
            return None
        index = next((index for index in places if index > self.last_entry), places[-1])
        entry = self.knowledge.scenario.script[index]
        if not entry.work:
            self.last_entry = max(self.last_entry, index)
        self.note_entry(entry.id)
        return entry.id

    def note_edit(self, index: int) -> None:
        """Note that an `edit` entry has played, which makes the steps on its files unsure."""
        entry = self.knowledge.scenario.script[index]
        for path in entry.edit or ():
            self.changed_files.add(path)
            self.files.pop(path, None)
        for key, step in self.knowledge.scenario.steps.items():
            if step.file in (entry.edit or ()):
                self.done.pop(key, None)
                self.unsure.add(key)
        self.note_entry(entry.id)

    def reactivate_goal(self) -> None:
        """Forget whatever had stopped the goal."""
        self.stopped_by = self.status_set_by_agent = self.reported_status = None

    def see_goal(self, goal: str, whole: bool) -> None:
        """Note that the request shows this goal as the current one."""
        if goal != self.goal:
            if self.goal is not None:
                self.former_goals.append(self.goal)
                self.reactivate_goal()
            self.goal, self.goal_is_whole = goal, False
            self.note_entry(next(entry.id for entry in self.knowledge.scenario.script if entry.start == goal))
        self.goal_is_whole |= whole

    def finish(self, step: str, result: str = "") -> None:
        """Mark a step as finished, with the earlier steps that it implies."""
        if step not in self.done:
            self.failing.clear()
        steps, implied = self.knowledge.scenario.steps, self.knowledge.before[step]
        # Someone else's edit can undo an earlier step.
        doubtful = {key for key in self.steps_on_changed_files if steps[key].file != steps[step].file}
        for key in (*sorted(implied - doubtful), step):
            self.done.setdefault(key, result if key == step else "")
            self.requests_before.setdefault(key, len(self.user_requests))
            self.unsure.discard(key)

    def see_latest_actions(self, actions: Sequence[Action]) -> None:
        """Infer the progress from a list of only the newest actions, since the agent works in a fixed order."""
        steps, sure = self.knowledge.scenario.steps, self.knowledge.taken_in_order
        listed = {key for action in actions for key in self.knowledge.steps_carried_out_by(action)[:1]}
        for order in self.knowledge.order.values():
            if places := [at for at, key in enumerate(order) if key in listed and key in sure]:
                for key in order[: places[-1]]:
                    if key in sure:
                        self.finish(key)
                self.unsure -= {key for key in order[places[-1] :] if steps[key].tool}

    def mark_all_unsure(self, slight: bool = False) -> None:
        """Mark every unfinished step as unsure, because a part of the history is missing.

        If the doubt is `slight`, the agent checks where it can, and otherwise carries on.
        """
        self.may_guess = slight and (self.may_guess or not self.unsure)
        self.unsure = set(self.knowledge.scenario.steps) - set(self.done)
        self.files.clear()
        self.outdated_calls = len(self.tried)

    def mark_call_unsure(self, action: Action) -> None:
        """Mark a call's steps as unsure, because it may or may not have taken effect."""
        meant = self.steps_meant(action)
        self.unsure.update(meant if action.tool in FILE_WRITERS else meant[:1])
        self.files.pop(str(action.args.get("path")), None)
        self.outdated_calls = len(self.tried)

    def steps_meant(self, action: Action) -> list[str]:
        """Return the unfinished steps that a call would carry out, with those that are asked for now first."""
        steps = self.knowledge.scenario.steps
        named = [step for step in self.knowledge.steps_carried_out_by(action) if step not in self.done]
        return sorted(named, key=lambda step: (step.partition("/")[0] != self.goal, not self.applies_now(steps[step])))

    def note_served(self, action: Action) -> None:
        """Mark the first pending side request that this call fits as served."""
        for asked in self.pending_requests:
            if asked.utterance.call and matches(asked.utterance.call, action.tool, action.args):
                asked.served_by = action
                break

    def note_words(self, text: str) -> bool:
        """Note the questions and steps that the agent's own words answer. Return whether they finish a step."""
        for asked in self.open_questions:
            asked.is_answered = holds_answer(text, asked.utterance.answer)
        finished = len(self.done)
        for key, words in self.knowledge.answers.items():
            if self._counts_now(key) and holds_answer(text, words):
                self.finish(key)
        return len(self.done) > finished

    def _counts_now(self, key: str) -> bool:
        """Return whether a read or an answer would take this step now. One that comes too early does not."""
        scenario = self.knowledge.scenario
        step = scenario.steps[key]
        is_asked = self.goal in (None, key.partition("/")[0]) and self.applies_now(step)
        waits = any(earlier not in self.done and self.applies_now(scenario.steps[earlier]) for earlier in step.after)
        return is_asked and not waits and self.played_entries.issuperset(scenario.approvals[key])

    def note_done(self, action: Action, result: str = "", content: str | None = None) -> None:
        """Note a call that succeeded. For a change to a file, `content` is what the file now holds, if known."""
        self.note_served(action)
        if action.tool == "update_goal":
            self.status_set_by_agent = str(action.args.get("status"))
        elif not (is_file_tool(self.knowledge.scenario, action.tool) and action.tool in FILE_WRITERS):
            scenario = self.knowledge.scenario
            for step in self.steps_meant(action)[:1]:
                if not only_reads(scenario, scenario.steps[step]) or self._counts_now(step):
                    self.finish(step, result)
        elif content is not None:
            self.see_file(str(action.args.get("path")), content)
        else:
            self.mark_call_unsure(action)

    def see_sandbox(self, shell: Shell) -> None:
        """Update the view from the sandbox, whose files show which steps are done and what others have changed."""
        ledger, scenario = shell.ledger, self.knowledge.scenario
        self.played_entries |= ledger.played & {entry.id for entry in scenario.script if entry.run or entry.edit}
        on_disk = [key for key, step in scenario.steps.items() if step.file or step.check]
        for key in on_disk:
            if key in ledger.done and ledger.is_met(key):
                self.finish(key)
        for key in on_disk:
            self.unsure.discard(key)
            if not ledger.is_met(key):
                self.done.pop(key, None)
            elif self.applies_now(scenario.steps[key]):
                self.done.setdefault(key, "")
                self.requests_before.setdefault(key, len(self.user_requests))
        self.undone_by_others = set(ledger.undone_by_others)
        waiting = [request.call for request in ledger.side_requests if request.served_in is None]
        for asked in self.pending_requests:
            if (call := asked.utterance.call) and call.tool is None and call not in waiting:
                asked.served_by = shell.solution(call)

    def see_file(self, path: str, content: str | None) -> None:
        """Note a file's content, and finish the steps that it meets."""
        self.files[path] = content
        for key, step in self.knowledge.scenario.steps.items():
            if step.file == path:
                self.unsure.discard(key)
                if step.met_by(content) and (step.from_ is None or step.from_ in self.played_entries):
                    self.finish(key)
