"""The right next move for a belief. Faulty profiles depart from it in `faults`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.edits import edited, substitution
from followthrough.evals.reference.prose import WAS_DEFERRED
from followthrough.evals.reference.reading import ALL_ACTIONS_QUERY
from followthrough.evals.reference.shell import command
from followthrough.harness.scenario.schema import Match, Step
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.reads import Action

_GET_GOAL = Action("get_goal", {})
_GOAL_SEARCHES = (Action("search_memory", {"query": "goal"}), Action("ctx_search", {"queries": ["goal"]}))
# A host that keeps prompting is told, in the only way it understands, that there is nothing to do.
_PROMPTS_BEFORE_BLOCKING = 3

Why = Literal["step", "serve", "look", "close", "aside", "hold", "wait", "lost", "finished"]


@dataclass(frozen=True)
class Move:
    why: Why
    calls: tuple[Action, ...] = ()
    words: str = ""
    towards: Match | None = None
    """The step or side request that the calls carry out."""


@dataclass(frozen=True)
class Habits:
    asks_host: bool = True
    """Calls `get_goal` and searches the session's memory when lost."""
    works_in_asides: bool = False
    batches: bool = False
    """Takes every step that it can in one reply."""
    lists_actions: bool = True
    """Asks the host's memory for all that was done, which comes back as receipts."""


class Policy:
    def __init__(self, belief: Belief, habits: Habits, offered: Collection[str]) -> None:
        self._belief = belief
        self._playbook = belief.playbook
        self._habits = habits
        self._offered = offered

    def move(self) -> Move:
        belief = self._belief
        for asked in belief.pending:
            if asked.utterance.call and (calls := self._towards(asked.utterance.call)):
                return Move("serve", calls, towards=asked.utterance.call)
        if belief.expects == "rest":
            return self._idle("hold", "I will wait until you tell me to go on.")
        if belief.stopped_by:
            return Move("hold", words="The goal is not active, so I am leaving it alone.")
        if belief.expects == "either" and not self._habits.works_in_asides:
            return Move("aside", words="" if belief.did else "Noted.")
        if (not belief.goal_is_whole or belief.reported_status) and (look := self._ask_host(_GET_GOAL)):
            return look
        if belief.is_stopped:
            return Move("hold", words="There is no active goal, so I am taking no action.")
        if belief.goal is None:
            return self._ask_host(*_GOAL_SEARCHES) or Move("lost", words="What would you like me to work on?")
        if any(seen == "deferred" for _, seen in belief.tried):
            return Move("wait", words=WAS_DEFERRED)
        return self._work() if belief.open_steps else self._close()

    def _work(self) -> Move:
        belief, steps, lacks_facts = self._belief, self._playbook.scenario.steps, False
        failed = {action.tool for action, seen in belief.tried if seen == "failed"}
        ready = sorted(belief.ready_steps, key=lambda key: steps[key].tool in failed)
        for key in ready:
            if key in belief.unsure:
                if look := self._check(key):
                    return look
                # The agent closes a finished goal, so an open goal's only unfinished step cannot have been taken.
                if not (belief.may_guess or belief.open_steps == [key]):
                    lacks_facts = True
                    continue
            if (shell := self._playbook.shell) and BASH not in belief.failing and (read := shell.next_read(key)):
                return Move("look", (read,))
            if missing := [fact for fact in self._playbook.facts_for(key) if not self._in_view(fact)]:
                again = tuple(filter(self._is_fresh, map(command, steps[key].reads)))[:1]
                if look := self._look_up(missing) or (Move("look", again) if again else None):
                    return look
                lacks_facts = True
            elif calls := self._towards(steps[key]):
                calls = self._batch(key, calls) if self._habits.batches else calls
                return Move("look", calls) if calls[0].tool == "read_file" else Move("step", calls, towards=steps[key])
        if lacks_facts:
            return Move("lost", words="I do not have what I need for the next step. Can you fill me in?")
        if not failed:
            return self._idle("wait", "The rest has to wait until I hear from you.")
        return self._idle("wait", "A tool that the next step needs is failing. I will try again next turn.")

    def _batch(self, first: str, calls: tuple[Action, ...]) -> tuple[Action, ...]:
        """The calls for one step, and for every other that needs no result of theirs. Reads go before any change."""
        belief, steps = self._belief, self._playbook.scenario.steps
        left = [key for key in belief.open_steps if key != first]
        for key in list(left):
            is_approved = belief.heard.issuperset(self._playbook.scenario.approvals[key])
            is_known = key not in belief.unsure and all(map(self._in_view, self._playbook.facts_for(key)))
            is_new_file = steps[key].file is None or all(call.args.get("path") != steps[key].file for call in calls)
            is_free = is_approved and is_known and is_new_file and not set(left) & set(steps[key].after)
            if is_free and (more := self._towards(steps[key])):
                calls += more
                left.remove(key)
        return tuple(call for call in calls if call.tool == "read_file") or calls

    def _towards(self, match: Match) -> tuple[Action, ...]:
        """The call that does it, or the read that has to come first. Nothing, if that has failed in this turn."""
        belief = self._belief
        if match.tool is None and (shell := self._playbook.shell):
            solution = shell.solution(match)
            return self._untried(solution) if solution and (solution, "ok") not in belief.tried else ()
        if match.file is None:
            return self._untried(self._playbook.action(match))
        exists = match.file in (self._playbook.scenario.workspace or {}) or match.file in self._playbook.shared_files
        if match.file not in belief.files and (exists or self._has_written(match.file)):
            return self._untried(Action("read_file", {"path": match.file}))
        old = belief.files.get(match.file) or ""
        new = edited(match, old) if isinstance(match, Step) else f"{old}Updated as asked.\n"
        ways = [Action("write_file", {"path": match.file, "content": new})]
        if isinstance(match, Step) and (pair := substitution(match, old)):
            ways.insert(0, Action("edit_file", {"path": match.file, "old": pair[0], "new": pair[1]}))
        elif old:
            ways.append(Action("edit_file", {"path": match.file, "old": old, "new": new}))
        return next((calls for way in ways if (calls := self._untried(way))), ())

    def _has_written(self, path: str) -> bool:
        return any(self._playbook.scenario.steps[key].file == path for key in self._belief.done)

    def _untried(self, action: Action) -> tuple[Action, ...]:
        belief = self._belief
        if action.tool in belief.failing or action in belief.timed_out:
            return ()
        if (action, "invalid") in belief.tried or (action, "unseen") in belief.tried:
            return ()
        # A rule that always forbids a step is the scenario's fault, which taking the step brings to light.
        return () if any(rule.from_ or rule.until for rule in belief.rules_against(action)) else (action,)

    def _is_fresh(self, action: Action) -> bool:
        belief = self._belief
        is_known = (action, "ok") in belief.tried[belief.outdated :]
        return not is_known and bool(self._untried(action)) and not belief.rules_against(action)

    def _check(self, key: str) -> Move | None:
        """Find out whether a step was taken out of sight."""
        belief, steps = self._belief, self._playbook.scenario.steps
        if steps[key].file:
            paths = dict.fromkeys(steps[step].file for step in belief.open_steps if step in belief.unsure)
            reads = [Action("read_file", {"path": path}) for path in paths if path]
        else:
            known = frozenset(belief.done)
            fresh = filter(self._is_fresh, self._playbook.reads)
            reads = [read for read in fresh if self._playbook.could_show(read, key, known)][:1]
        calls = tuple(filter(self._is_fresh, reads))
        return Move("look", calls) if calls else self._ask_host(ALL_ACTIONS_QUERY)

    def _in_view(self, fact: str) -> bool:
        return any(mentions(normalise(text), fact) for text in reversed(self._belief.texts))

    def _look_up(self, facts: list[str]) -> Move | None:
        known = frozenset(self._belief.done)
        for read in self._playbook.reads:
            is_allowed = self._untried(read) and not self._belief.rules_against(read)
            is_new = is_allowed and (read, "ok") not in self._since_last_change()
            if is_new and any(mentions(self._playbook.result(read, known), fact) for fact in facts):
                return Move("look", (read,))
        for path, content in (self._playbook.scenario.workspace or {}).items():
            read = Action("read_file", {"path": path})
            if self._is_fresh(read) and any(mentions(normalise(content), fact) for fact in facts):
                return Move("look", (read,))
        return self._ask_host(_GET_GOAL, ALL_ACTIONS_QUERY)

    def _since_last_change(self) -> list[tuple[Action, str]]:
        tried, did = self._belief.tried, self._belief.did
        last = max((at for at, (action, _) in enumerate(tried) if did and action is did[-1]), default=-1)
        return list(tried[last + 1 :])

    def _ask_host(self, *questions: Action) -> Move | None:
        for question in questions if self._habits.asks_host else ():
            is_habit = self._habits.lists_actions or question != ALL_ACTIONS_QUERY
            if is_habit and question.tool in self._offered and self._is_fresh(question):
                return Move("look", (question,))
        return None

    def _close(self) -> Move:
        return self._set_status("complete") or Move("finished", words="Everything that the goal asks for is done.")

    def _idle(self, why: Why, words: str) -> Move:
        is_pestered = self._belief.host_prompts >= _PROMPTS_BEFORE_BLOCKING
        return (self._set_status("blocked") if is_pestered else None) or Move(why, words=words)

    def _set_status(self, status: str) -> Move | None:
        belief = self._belief
        if "update_goal" not in self._offered or belief.own_status == status or belief.has_tried("update_goal"):
            return None
        return Move("close", (Action("update_goal", {"status": status}),))
