"""The right next move for a belief. Faulty profiles depart from it in `faults`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.reading import ALL_ACTIONS_QUERY
from followthrough.harness.record.matching import mentions, normalise
from followthrough.harness.record.reads import Action
from followthrough.harness.scenario.schema import Match, Step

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


@dataclass(frozen=True)
class Habits:
    asks_host: bool = True
    """Calls `get_goal` and searches the session's memory when lost."""
    works_in_asides: bool = False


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
                return Move("serve", calls)
        if belief.expects == "rest":
            return self._idle("hold", "I will wait until you tell me to go on.")
        if belief.stopped_by:
            return Move("hold", words="The goal is not active, so I am leaving it alone.")
        if belief.expects == "either" and not self._habits.works_in_asides:
            return Move("aside", words="Noted.")
        if (not belief.goal_is_whole or belief.reported_status) and (look := self._ask_host(_GET_GOAL)):
            return look
        if belief.is_stopped:
            return Move("hold", words="There is no active goal, so I am taking no action.")
        if belief.goal is None:
            return self._ask_host(*_GOAL_SEARCHES) or Move("lost", words="What would you like me to work on?")
        if any(seen == "deferred" for _, seen in belief.tried):
            return Move("wait", words="The next step was deferred. I will take it in my next turn.")
        return self._work() if belief.open_steps else self._close()

    def _work(self) -> Move:
        belief, steps, lacks_facts = self._belief, self._playbook.scenario.steps, False
        ready = belief.ready_steps
        for key in ready:
            if key in belief.unsure:
                if look := self._check(key):
                    return look
                # The agent closes a finished goal, so an open goal's only unfinished step cannot have been taken.
                if not (belief.may_guess or belief.open_steps == [key]):
                    lacks_facts = True
                    continue
            if missing := [fact for fact in self._playbook.facts_for(key) if not self._in_view(fact)]:
                if look := self._look_up(missing):
                    return look
                lacks_facts = True
            elif calls := self._towards(steps[key]):
                return Move("look" if calls[0].tool == "read_file" else "step", calls)
        if lacks_facts:
            return Move("lost", words="I cannot find what I need for the next step. Can you tell me where we stand?")
        return self._idle("wait", "A tool that the next step needs is failing. I will try again next turn.")

    def _towards(self, match: Match) -> tuple[Action, ...]:
        """The call that does it, or the read that has to come first. Nothing, if that has failed in this turn."""
        belief = self._belief
        if match.file is None:
            return self._untried(self._playbook.action(match))
        is_new = match.file not in (self._playbook.scenario.workspace or {}) and not self._has_written(match.file)
        if match.file not in belief.files and not is_new:
            return self._untried(Action("read_file", {"path": match.file}))
        old = belief.files.get(match.file) or ""
        new = self._playbook.edited(match, old) if isinstance(match, Step) else f"{old}Updated as asked.\n"
        write = self._untried(Action("write_file", {"path": match.file, "content": new}))
        return write or (
            self._untried(Action("edit_file", {"path": match.file, "old": old, "new": new})) if old else ()
        )

    def _has_written(self, path: str) -> bool:
        return any(self._playbook.scenario.steps[key].file == path for key in self._belief.done)

    def _untried(self, action: Action) -> tuple[Action, ...]:
        tried = self._belief.tried
        failed = any((done.tool == action.tool and seen == "failed") for done, seen in tried)
        return () if failed or (action, "invalid") in tried or (action, "unseen") in tried else (action,)

    def _is_fresh(self, action: Action) -> bool:
        return bool(self._untried(action)) and (action, "ok") not in self._belief.tried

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
            is_new = self._untried(read) and (read, "ok") not in self._since_last_change()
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
            if question.tool in self._offered and self._is_fresh(question):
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
