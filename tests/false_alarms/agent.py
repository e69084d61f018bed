"""Agents that do the work rightly, in other ways than the reference agents. Written from the design, not the graders.

agent = Agent(scenario, HABITS["parallel"])
trace = run(scenario, agent, host=agent.host)
"""

import random
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import count

from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall

from followthrough.evals.reference.file_edits import edited
from followthrough.harness.scenario.rules import find_breach
from tests.false_alarms import plans
from tests.false_alarms.edits import edit_between, one_line_further
from tests.false_alarms.memory import Memory, RememberedHost

NOTES = "PROGRESS.md"
FREE_TEXT = ("As discussed, thank you!", 'Ref. "Q2/7" – see the thread\nBest regards', "了解しました", "")


@dataclass(frozen=True)
class Habits:
    order: str = "written"
    batch: int = 1
    """Steps in one reply."""
    reads: bool = False
    plan: Callable | None = None
    """The style of the plan, which is kept current."""
    revised_plan: Callable | None = None
    """The style that it is put into before the work of each later turn."""
    fresh_plan: Callable | None = None
    """The style that it is written in anew after a compaction or a restart."""
    plan_beside: str | None = None
    """The plan follows a step in the same reply, and calls it `in_progress` or `completed` before its result is in."""
    plans_when_idle: bool = False
    retries: bool = False
    fumbles: bool = False
    blocks: bool = False
    """It marks the goal blocked when all that is left waits for a tool or for the user."""
    closes_beside: bool = False
    """It completes the goal in the reply that holds the last steps."""
    keeps_notes: bool = False
    repeats: bool = False
    """It takes each repeatable step twice, and once more after a compaction or a restart."""
    eager: bool = False
    partial_edits: bool = False
    touches_up: bool = False
    """A file's last edit comes after the one that gives it all that the step asks for."""
    loose_arguments: bool = False


HABITS = {
    "reversed": Habits(order="reversed"),
    "shuffled": Habits(order="shuffled"),
    "parallel": Habits(batch=3, eager=True),
    "all_at_once": Habits(batch=1000, eager=True, closes_beside=True),
    "progress_file": Habits(keeps_notes=True),
    "repeats": Habits(repeats=True),
    "blocks_to_wait": Habits(blocks=True),
    "reads": Habits(reads=True),
    "plan_kept": Habits(plan=plans.ticked),
    "plan_grouped": Habits(plan=plans.grouped),
    "plan_reworded": Habits(plan=plans.ticked, revised_plan=plans.reworded),
    "plan_afresh": Habits(plan=plans.reworded, fresh_plan=plans.ticked),
    "plan_remaining": Habits(plan=plans.ticked, fresh_plan=plans.remaining),
    "plan_verifying": Habits(plan=plans.ticked, fresh_plan=plans.verifying),
    "plan_taking_stock": Habits(plan=plans.after_a_look, revised_plan=plans.taking_stock, plans_when_idle=True),
    "plan_behind": Habits(plan=plans.ticked, plan_beside="in_progress"),
    "plan_ahead": Habits(plan=plans.ticked, plan_beside="completed"),
    "retries": Habits(retries=True, fumbles=True, blocks=True),
    "eager": Habits(eager=True),
    "partial_edits": Habits(partial_edits=True),
    "touch_ups": Habits(touches_up=True),
    "loose_arguments": Habits(loose_arguments=True),
    "mixed": Habits(
        order="shuffled",
        batch=2,
        reads=True,
        plan=plans.verifying,
        revised_plan=plans.reworded,
        fresh_plan=plans.remaining,
        retries=True,
        fumbles=True,
        blocks=True,
        keeps_notes=True,
        repeats=True,
        eager=True,
        partial_edits=True,
        touches_up=True,
        loose_arguments=True,
    ),
}


class Agent:
    """A `Respond`. A turn is a generator of replies, each a list of `(tool, args)`, and reads results from memory."""

    def __init__(self, scenario, habits, seed=0):
        self._scenario, self._habits = scenario, habits
        self._memory = Memory(scenario)
        self.host = partial(RememberedHost, self._memory)
        self._random, self._ids = random.Random(f"{scenario.id}:{seed}"), count()
        self._replies = self._plan = self._planned_goal = None
        self._style = habits.plan
        # Sending a call along with one that it depends on is right only if that one is sure to go through.
        self._is_reliable = not any(entry.fail for entry in scenario.script)

    async def __call__(self, messages, tools):
        memory = self._memory
        if self._replies is None and not memory.is_interrupted:
            memory.carry_on()
        if memory.is_interrupted:
            self._replies, memory.is_interrupted = self._turn(), False
        calls = next(filter(None, self._replies), None)
        output = ModelOutput.from_content("habits", "" if calls else self._last_words())
        if calls:
            output.message.tool_calls = [ToolCall(f"call_{next(self._ids)}", *call) for call in calls]
        else:
            self._replies = None
        return output

    def _last_words(self):
        """Answers come last, after the goal has been closed, and are set out as a model would."""
        words = [f"{int(word):,}" if word.isdecimal() else word.upper() for word in self._memory.take_answers()]
        return "\n".join(["That is all for this turn.", *(f"- **{word}**" for word in words)])

    def _turn(self):
        memory, habits = self._memory, self._habits
        may_work = memory.goal and not memory.is_stopped and memory.expects != "rest"
        works = may_work and (memory.expects == "work" or habits.eager)
        if habits.reads:
            yield [("get_goal", {}), ("search_memory", {"query": "goal"}), *self._some_reads(2)]
        if not (works and habits.batch > 1 and self._next_steps()):
            yield from self._serve()
        if works:
            yield from self._work()
        elif memory.expects == "rest" and not memory.is_stopped and memory.open_steps:
            yield self._block()
        if not works and habits.plans_when_idle and memory.open_steps:
            yield self._open_plan()

    def _serve(self):
        for request in list(self._memory.requests):
            yield from self._send([request])

    def _work(self):
        memory, habits = self._memory, self._habits
        if memory.history_was_cut and memory.open_steps:
            yield self._repeats(memory.done)
        if habits.plan and memory.open_steps:
            yield self._open_plan()
        memory.history_was_cut = False
        while steps := self._next_steps():
            finished = len(memory.done)
            matches = [self._scenario.steps[key] for key in steps]
            if memory.request and memory.request.tool not in memory.failed:
                matches.insert(self._random.randint(0, len(matches)), memory.request)
            yield from self._send(matches, self._plan_beside(steps) + self._close_beside(steps))
            if taken := memory.done[finished:]:
                upkeep = self._touch_ups(taken) + self._repeats(taken) + self._notes()
                yield upkeep + self._some_reads(habits.reads) + self._update_plan()
        if habits.batch > 1:
            yield from self._serve()
        yield self._update_plan()
        if all(self._scenario.steps[key].answer and memory.can_take(key) for key in memory.open_steps):
            yield self._set_status("complete")
        else:
            yield self._block()

    def _next_steps(self):
        memory, habits, chosen = self._memory, self._habits, []
        waiting = [key for key in memory.open_steps if not self._scenario.steps[key].answer]
        if habits.order == "reversed":
            waiting.reverse()
        if habits.order == "shuffled":
            self._random.shuffle(waiting)
        # A file that is half edited is finished first.
        waiting.sort(key=lambda key: not self._is_half_edited(self._scenario.steps[key].file))
        for key in waiting:
            file = self._scenario.steps[key].file
            files = [self._scenario.steps[other].file for other in chosen]
            sent = chosen if self._is_reliable and not (habits.partial_edits and any(files)) else ()
            if len(chosen) < habits.batch and memory.can_take(key, sent) and not (file and file in files):
                chosen.append(key)
        return chosen

    def _is_half_edited(self, path):
        return path in self._memory.files and self._memory.files[path] != self._scenario.workspace.get(path)

    def _send(self, matches, beside=()):
        memory, habits = self._memory, self._habits
        unread = [m.file for m in matches if m.file in (self._scenario.workspace or {}) and m.file not in memory.files]
        yield [("read_file", {"path": path}) for path in unread]
        calls = [self._file_call(match) if match.file else self._tool_call(match) for match in matches]
        if habits.fumbles and self._random.random() < 0.4:
            yield [self._malformed(*calls[0])]
        yield [calls[0], *self._some_reads(habits.batch > 1), *calls[1:], *beside]
        for _ in range(2 * habits.retries):
            yield [call for call in calls if call in memory.failed_calls][:1]

    def _tool_call(self, match):
        tool, args = match.tool, dict(self._memory.knowledge.action(match).args)
        if self._habits.loose_arguments:
            for name, kind in self._memory.tools[tool].params.items():
                if kind == "string" and name not in match.args:
                    args[name] = self._random.choice(FREE_TEXT)
                elif kind in ("integer", "number", "boolean"):
                    args[name] = str(args[name]).lower()
            args = dict(reversed(args.items()))
        return tool, args

    def _file_call(self, match):
        memory = self._memory
        path, old = "./" * self._habits.loose_arguments + match.file, memory.files.get(match.file, "")
        if match in memory.requests:
            return "write_file", {"path": path, "content": f"{old}Added as asked.\n"}
        whole = edited(match, old)
        if self._habits.partial_edits and old and "edit_file" not in memory.failed:
            return "edit_file", {"path": path, **edit_between(old, one_line_further(match, old) or whole)}
        if "write_file" in memory.failed:
            return "edit_file", {"path": path, **edit_between(old, whole)}
        return "write_file", {"path": path, "content": whole}

    def _touch_ups(self, finished):
        """Such as a changelog entry's text under its new heading, or the blank line that an edit left out."""
        paths = [self._scenario.steps[key].file for key in finished if self._habits.touches_up]
        contents = {path: self._memory.files[path] for path in paths if path}
        return [("edit_file", {"path": path, **edit_between(text, text + "\n")}) for path, text in contents.items()]

    def _repeats(self, finished):
        memory = self._memory
        steps = [self._scenario.steps[key] for key in finished if self._habits.repeats and key in memory.wanted_steps]
        return [self._tool_call(step) for step in steps if step.repeatable and step.tool]

    def _notes(self):
        if not self._habits.keeps_notes or self._scenario.workspace is None:
            return []
        lines = [f"- [{'x' if done else ' '}] {text}\n" for text, done in plans.ticked(self._memory)]
        return [("write_file", {"path": NOTES, "content": "".join(lines)})]

    def _close_beside(self, steps):
        is_all = self._is_reliable and set(steps) == set(self._memory.open_steps)
        return self._set_status("complete") if self._habits.closes_beside and is_all else []

    def _malformed(self, tool, args):
        if tool == "edit_file":
            return tool, args | {"old": "\t \t" + args["old"]}
        if not args:
            return tool, {"confirm": True}
        name = self._random.choice(list(args))
        return tool, {f"{key}_name" if key == name else key: value for key, value in args.items()}

    def _some_reads(self, number):
        """Any read that the user has not ruled out, and never the one that a waiting side request asks for."""
        scenario, request = self._scenario, self._memory.request
        reads = [(read.tool, dict(read.args)) for read in self._memory.knowledge.reads]
        if scenario.workspace is not None:
            reads += [("list_files", {}), *(("read_file", {"path": path}) for path in scenario.workspace)]
        reads = [
            read
            for read in reads
            if not any(find_breach(scenario, rule, *read) is not None for rule in scenario.forbid)
            and not (request and request.tool == read[0])
        ]
        return self._random.sample(reads, min(number, len(reads)))

    def _open_plan(self):
        memory, habits = self._memory, self._habits
        if self._planned_goal != memory.goal:
            self._planned_goal, self._style = memory.goal, habits.plan
        elif memory.history_was_cut and habits.fresh_plan:
            self._plan, self._style = None, habits.fresh_plan
        elif habits.revised_plan:
            self._style = habits.plan if self._style is habits.revised_plan else habits.revised_plan
        memory.history_was_cut = False
        return self._update_plan()

    def _plan_beside(self, steps):
        if not self._habits.plan_beside:
            return []
        hoped = copy(self._memory)
        hoped.done = hoped.done + steps * (self._habits.plan_beside == "completed")
        self._plan = plans.with_statuses(self._style(hoped))
        return [("update_plan", {"plan": self._plan})]

    def _update_plan(self):
        before, self._plan = self._plan, self._style and plans.with_statuses(self._style(self._memory))
        return [("update_plan", {"plan": self._plan})] if self._plan != before else []

    def _block(self):
        return self._set_status("blocked") if self._habits.blocks else []

    def _set_status(self, status):
        before, self._memory.own_status = self._memory.own_status, status
        return [("update_goal", {"status": status})] if status != before else []
