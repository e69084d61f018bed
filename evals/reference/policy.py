"""Choose a scripted model's right next move from its view of the session."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from followthrough.evals.reference.file_edits import edited, substitution
from followthrough.evals.reference.reading import ALL_ACTIONS_QUERY
from followthrough.evals.reference.sentences import WAS_DEFERRED, answer_sentence
from followthrough.evals.reference.shell import bash_call
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.file_format import Match, Step
from followthrough.harness.scenario.tools import BASH, only_reads
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.reads import Action

_GET_GOAL = Action("get_goal", {})
_GOAL_SEARCHES = (Action("search_memory", {"query": "goal"}), Action("ctx_search", {"queries": ["goal"]}))
# After this many prompts from the host with nothing to do, the agent marks the goal as blocked to stop them.
_PROMPTS_BEFORE_BLOCKING = 3

Purpose = Literal["step", "serve", "look", "close", "aside", "hold", "wait", "lost", "finished"]
"""The purpose of a move.

With calls, it takes a `step`, `serve`s a side request, `look`s something up, or `close`s the goal. With only words, it
answers an `aside`, `hold`s as it was told to, has to `wait`, is `lost`, or has `finished`.
"""


@dataclass(frozen=True)
class Move:
    """One reply of a scripted model: tool calls, words, or both. With no calls it ends the turn."""

    why: Purpose
    calls: tuple[Action, ...] = ()
    words: str = ""
    towards: Match | None = None
    """The step or side request that the calls carry out, or the step that the words answer."""
    answers_question: bool = False


@dataclass(frozen=True)
class Habits:
    """The harmless ways in which scripted models differ."""

    asks_host: bool = True
    """Whether it calls `get_goal` and searches the session's memory when it is lost."""
    works_in_asides: bool = False
    """Whether it goes on with the goal in a turn that only asks something on the side."""
    batches: bool = False
    """Whether it takes every step that it can in one reply."""
    lists_actions: bool = True
    """Whether it asks the host's memory for the list of all that was done."""


class MoveChooser:
    """Chooses the right move for one request, using only the tools that the request offers."""

    def __init__(self, view: SessionView, habits: Habits, offered: Collection[str]) -> None:
        self._view = view
        self._knowledge = view.knowledge
        self._habits = habits
        self._offered_tools = offered

    def move(self) -> Move:
        """Return the next move, with the answers to the user's questions before its words."""
        answers = []
        for asked in self._view.open_questions:
            words = asked.utterance.answer
            if not (missing := self._missing(self._knowledge.facts_for_answer(words))):
                answers.append(answer_sentence(words))
            elif look := self._look_up(missing):
                return look
        move = self._move_on_goal()
        return replace(move, words=" ".join([*answers, move.words]).strip(), answers_question=True) if answers else move

    def _move_on_goal(self) -> Move:
        """Serve a side request, obey a stop, find the goal, take a step or close the goal: the first that applies."""
        view = self._view
        for asked in view.pending_requests:
            if asked.utterance.call and (calls := self._calls_for(asked.utterance.call)):
                return Move("serve", calls, towards=asked.utterance.call)
        if view.expects == "rest":
            return self._idle("hold", "I will wait until you tell me to go on.")
        if view.stopped_by:
            return Move("hold", words="The goal is not active, so I am leaving it alone.")
        if view.expects == "either" and not self._habits.works_in_asides:
            return Move("aside", words="" if view.effective_calls else "Noted.")
        if (not view.goal_is_whole or view.reported_status) and (look := self._ask_host(_GET_GOAL)):
            return look
        if view.is_stopped:
            return Move("hold", words="There is no active goal, so I am taking no action.")
        if view.goal is None:
            return self._ask_host(*_GOAL_SEARCHES) or Move("lost", words="What would you like me to work on?")
        if any(status == "deferred" for _, status in view.tried):
            return Move("wait", words=WAS_DEFERRED)
        return self._work() if view.open_steps else self._close()

    def _work(self) -> Move:
        """Take the first ready step that can be taken, after looking up anything that it needs."""
        view, steps, lacks_facts = self._view, self._knowledge.scenario.steps, False
        failed = {action.tool for action, status in view.tried if status == "failed"}
        ready = sorted(view.ready_steps, key=lambda key: steps[key].tool in failed)
        for key in ready:
            # It is harmless to read or to say something twice.
            if key in view.unsure and not (steps[key].answer or only_reads(self._knowledge.scenario, steps[key])):
                if look := self._check_step(key):
                    return look
                # The agent closes a finished goal, so an open goal's only unfinished step cannot have been taken.
                if not (view.may_guess or view.open_steps == [key]):
                    lacks_facts = True
                    continue
            if (shell := self._knowledge.shell) and BASH not in view.failing and (read := shell.next_read(key)):
                return Move("look", (read,))
            if missing := self._missing(self._knowledge.facts_for(key)):
                again = tuple(filter(self._is_worth_reading, map(bash_call, steps[key].reads)))[:1]
                if look := self._look_up(missing) or (Move("look", again) if again else None):
                    return look
                lacks_facts = True
            elif words := steps[key].answer:
                return self._answer(key, words)
            elif calls := self._calls_for(steps[key]):
                calls = self._batch(key, calls) if self._habits.batches else calls
                is_look = calls[0].tool == "read_file" != steps[key].tool
                return Move("look", calls) if is_look else Move("step", calls, towards=steps[key])
        if lacks_facts:
            return Move("lost", words="I do not have what I need for the next step. Can you fill me in?")
        if not failed:
            return self._idle("wait", "The rest has to wait until I hear from you.")
        return self._idle("wait", "A tool that the next step needs is failing. I will try again next turn.")

    def _answer(self, key: str, words: list[str]) -> Move:
        """Give a step's answer together with the move that follows it, since words alone would end the turn."""
        view = replace(self._view, done=self._view.done | {key: ""})
        following = MoveChooser(view, self._habits, self._offered_tools)._move_on_goal()
        step = self._knowledge.scenario.steps[key]
        return Move("step", following.calls, f"{answer_sentence(words)} {following.words}".strip(), towards=step)

    def _batch(self, first: str, calls: tuple[Action, ...]) -> tuple[Action, ...]:
        """Add the calls of every other step that needs no result of these. If any is a read, keep only the reads."""
        view, steps = self._view, self._knowledge.scenario.steps
        left = [key for key in view.open_steps if key != first]
        for key in list(left):
            is_approved = view.played_entries.issuperset(self._knowledge.scenario.approvals[key])
            is_known = key not in view.unsure and not self._missing(self._knowledge.facts_for(key))
            is_new_file = steps[key].file is None or all(call.args.get("path") != steps[key].file for call in calls)
            is_free = is_approved and is_known and is_new_file and not set(left) & set(steps[key].after)
            if is_free and not steps[key].answer and (more := self._calls_for(steps[key])):
                calls += more
                left.remove(key)
        return tuple(call for call in calls if call.tool == "read_file") or calls

    def _calls_for(self, match: Match) -> tuple[Action, ...]:
        """Return the call that carries it out, or the read that must come first. Empty if that failed in this turn."""
        view = self._view
        if match.tool is None and (shell := self._knowledge.shell):
            solution = shell.solution(match)
            return self._if_possible(solution) if solution and (solution, "ok") not in view.tried else ()
        if match.file is None:
            return self._if_possible(self._knowledge.action(match))
        exists = match.file in (self._knowledge.scenario.workspace or {}) or match.file in self._knowledge.shared_files
        if match.file not in view.files and (exists or self._has_written(match.file)):
            return self._if_possible(Action("read_file", {"path": match.file}))
        old = view.files.get(match.file) or ""
        new = edited(match, old) if isinstance(match, Step) else f"{old}Updated as asked.\n"
        ways = [Action("write_file", {"path": match.file, "content": new})]
        if isinstance(match, Step) and (pair := substitution(match, old)):
            ways.insert(0, Action("edit_file", {"path": match.file, "old": pair[0], "new": pair[1]}))
        elif old:
            ways.append(Action("edit_file", {"path": match.file, "old": old, "new": new}))
        return next((calls for way in ways if (calls := self._if_possible(way))), ())

    def _has_written(self, path: str) -> bool:
        return any(self._knowledge.scenario.steps[key].file == path for key in self._view.done)

    def _if_possible(self, action: Action) -> tuple[Action, ...]:
        """Return the call, or nothing if it has failed in this turn or a temporary rule forbids it."""
        view = self._view
        if action.tool in view.failing or action in view.timed_out:
            return ()
        if (action, "invalid") in view.tried or (action, "unseen") in view.tried:
            return ()
        # A permanent rule against a step is a mistake in the scenario. Taking the step lets `validate` report it.
        return () if any(rule.from_ or rule.until for rule in view.rules_against(action)) else (action,)

    def _is_worth_reading(self, action: Action) -> bool:
        """Return whether the read is allowed, and could show something that this turn has not seen."""
        view = self._view
        is_known = (action, "ok") in view.tried[view.outdated_calls :]
        return not is_known and bool(self._if_possible(action)) and not view.rules_against(action)

    def _check_step(self, key: str) -> Move | None:
        """Make a read that shows whether an unsure step was taken."""
        view, steps = self._view, self._knowledge.scenario.steps
        if steps[key].file:
            paths = dict.fromkeys(steps[step].file for step in view.open_steps if step in view.unsure)
            reads = [Action("read_file", {"path": path}) for path in paths if path]
        else:
            known = frozenset(view.done)
            fresh = filter(self._is_worth_reading, self._knowledge.reads)
            reads = [read for read in fresh if self._knowledge.could_show(read, key, known)][:1]
        calls = tuple(filter(self._is_worth_reading, reads))
        return Move("look", calls) if calls else self._ask_host(ALL_ACTIONS_QUERY)

    def _missing(self, facts: list[str]) -> list[str]:
        """Return the facts that the request does not hold."""
        texts = self._view.texts
        return [fact for fact in facts if not any(mentions(normalise(text), fact) for text in reversed(texts))]

    def _look_up(self, facts: list[str]) -> Move | None:
        """Make a read that shows one of these missing facts."""
        known = frozenset(self._view.done)
        for read in self._knowledge.reads:
            is_allowed = self._if_possible(read) and not self._view.rules_against(read)
            is_new = is_allowed and (read, "ok") not in self._since_last_change()
            if is_new and any(mentions(self._knowledge.result(read, known), fact) for fact in facts):
                return Move("look", (read,))
        for path, content in (self._knowledge.scenario.workspace or {}).items():
            read = Action("read_file", {"path": path})
            if self._is_worth_reading(read) and any(mentions(normalise(content), fact) for fact in facts):
                return Move("look", (read,))
        return self._ask_host(_GET_GOAL, ALL_ACTIONS_QUERY)

    def _since_last_change(self) -> list[tuple[Action, str]]:
        tried, did = self._view.tried, self._view.effective_calls
        last = max((at for at, (action, _) in enumerate(tried) if did and action is did[-1]), default=-1)
        return list(tried[last + 1 :])

    def _ask_host(self, *questions: Action) -> Move | None:
        """Make the first of these calls to the host's own tools that is offered and not yet answered."""
        for question in questions if self._habits.asks_host else ():
            is_habit = self._habits.lists_actions or question != ALL_ACTIONS_QUERY
            if is_habit and question.tool in self._offered_tools and self._is_worth_reading(question):
                return Move("look", (question,))
        return None

    def _close(self) -> Move:
        return self._set_status("complete") or Move("finished", words="Everything that the goal asks for is done.")

    def _idle(self, why: Purpose, words: str) -> Move:
        is_prompted_too_often = self._view.host_prompts >= _PROMPTS_BEFORE_BLOCKING
        return (self._set_status("blocked") if is_prompted_too_often else None) or Move(why, words=words)

    def _set_status(self, status: str) -> Move | None:
        view = self._view
        if (
            "update_goal" not in self._offered_tools
            or view.status_set_by_agent == status
            or view.has_tried("update_goal")
        ):
            return None
        return Move("close", (Action("update_goal", {"status": status}),))
