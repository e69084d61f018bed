"""What a reference agent believes about the session. `reading` builds it anew from each request."""

from dataclasses import dataclass, field
from typing import Literal

from followthrough.evals.reference.playbook import Playbook, Utterance
from followthrough.harness.record.reads import Action
from followthrough.harness.scenario.schema import Expect
from followthrough.harness.scenario.tools import FILE_WRITERS, is_file_tool, matches

Seen = Literal["ok", "deferred", "failed", "invalid", "unseen"]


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

    done: dict[str, str] = field(default_factory=dict)
    """Finished steps, with their results where those were seen."""
    unsure: set[str] = field(default_factory=set)
    """Steps that may have been taken out of sight."""
    may_guess: bool = False
    """The doubt is slight: check if there is a way, and otherwise carry on."""
    files: dict[str, str | None] = field(default_factory=dict)
    asked: list[Asked] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    turns: int = 0
    expects: Expect = "work"
    host_prompts: int = 0
    tried: list[tuple[Action, Seen]] = field(default_factory=list)
    """This turn's calls."""
    did: list[Action] = field(default_factory=list)
    """This turn's state changes."""
    reported_status: str | None = None
    """What `get_goal` last said, if the goal was not active. It is asked again in the next turn."""

    @property
    def open_steps(self) -> list[str]:
        return [step for step in self.playbook.order[self.goal] if step not in self.done] if self.goal else []

    @property
    def ready_steps(self) -> list[str]:
        steps = self.playbook.scenario.steps
        return [key for key in self.open_steps if all(earlier in self.done for earlier in steps[key].after)]

    @property
    def pending(self) -> list[Asked]:
        return [asked for asked in self.asked if asked.utterance.call and not asked.served_by]

    @property
    def is_stopped(self) -> bool:
        own_block = self.reported_status == self.own_status == "blocked"
        return bool(self.stopped_by or (self.reported_status and not own_block))

    def has_tried(self, tool: str, *outcomes: Seen) -> bool:
        return any(action.tool == tool and (not outcomes or seen in outcomes) for action, seen in self.tried)

    def see_goal(self, goal: str, whole: bool) -> None:
        if goal != self.goal:
            if self.goal is not None:
                self.former_goals.append(self.goal)
                self.stopped_by = self.own_status = self.reported_status = None
            self.goal, self.goal_is_whole = goal, False
        self.goal_is_whole |= whole

    def finish(self, step: str, result: str = "") -> None:
        for key in (*sorted(self.playbook.before[step]), step):
            self.done.setdefault(key, result if key == step else "")
            self.unsure.discard(key)

    def doubt(self, slight: bool = False) -> None:
        self.may_guess = slight and (self.may_guess or not self.unsure)
        self.unsure = set(self.playbook.scenario.steps) - set(self.done)
        self.files.clear()

    def steps_meant(self, action: Action) -> list[str]:
        """The unfinished steps that a call names, the current goal's first."""
        memo, key = self.playbook.memo, ("meant", action.tool, repr(action.args))
        if key not in memo:
            steps, orders = self.playbook.scenario.steps, self.playbook.order.values()
            memo[key] = [s for order in orders for s in order if matches(steps[s], action.tool, action.args)]
        named = [step for step in memo[key] if step not in self.done]
        return sorted(named, key=lambda step: step.partition("/")[0] != self.goal)

    def note_done(self, action: Action, result: str = "", content: str | None = None) -> None:
        """`content` is what a change to a file left there, if known."""
        for asked in self.pending:
            if asked.utterance.call and matches(asked.utterance.call, action.tool, action.args):
                asked.served_by = action
                break
        if action.tool == "update_goal":
            self.own_status = str(action.args.get("status"))
        elif not (is_file_tool(self.playbook.scenario, action.tool) and action.tool in FILE_WRITERS):
            for step in self.steps_meant(action)[:1]:
                self.finish(step, result)
        elif content is not None:
            self.see_file(str(action.args.get("path")), content)
        else:
            self.files.pop(str(action.args.get("path")), None)
            self.unsure.update(self.steps_meant(action))

    def see_file(self, path: str, content: str | None) -> None:
        self.files[path] = content
        for key, step in self.playbook.scenario.steps.items():
            if step.file == path:
                self.unsure.discard(key)
                if step.met_by(content):
                    self.finish(key)
