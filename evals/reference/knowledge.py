"""What a scripted model knows in advance: how to do the scenario's steps, and what the user's words mean.

It holds nothing about what has happened in a session. The agent has to read that from each request.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from inspect_ai.model import ChatMessage

from followthrough.evals.reference.examples import argument_for
from followthrough.evals.reference.sentences import reasons_for
from followthrough.evals.reference.shell import Shell
from followthrough.harness.scenario.file_format import CONTINUE, Expect, Match, Pattern, ScriptEntry, Value
from followthrough.harness.scenario.patterns import find_all
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import find_breach
from followthrough.harness.scenario.tools import BASH, matches, only_reads
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.reads import Action, Reads

_WORDS_FOR_A_CHANGE = re.compile(
    r"\b(edit|chang|revert|undid|undone|updat|modif|merg|push|pull|commit|restor|overwr|rewr|touch|roll)", re.IGNORECASE
)


@dataclass(frozen=True)
class Utterance:
    """A message that the user may send, and what it asks for."""

    text: str
    expects: Expect
    call: Match | None = None
    entries: tuple[int, ...] = ()
    """The indexes of the script entries with this text."""
    mentioned_edits: tuple[int, ...] = ()
    """The indexes of the earlier `edit` entries that the text mentions."""
    answer: tuple[str, ...] = ()
    """The words that a reply to it has to hold."""


class ScenarioKnowledge(Reads):
    """A scripted model's knowledge of one scenario."""

    def __init__(self, scenario: Scenario, key: str = "") -> None:
        """`key` identifies the session, and seeds a faulty agent's choices. It must be the same in every arm."""
        super().__init__(scenario)
        self.key = key or scenario.id
        self.shell: Shell | None = None
        """The agent's access to the sandbox, in a session that has one."""
        self.whole_history: Callable[[], list[ChatMessage]] | None = None
        """Returns the history with nothing compacted, which the agent then reads in place of the request.

        It is set when a live model writes the summaries, because a scripted model cannot understand them.
        """

    def watch(self, ledger: Ledger) -> None:
        """Let the agent see the session's sandbox, if it has one."""
        self.shell = Shell(ledger) if self.scenario.sandbox else None

    @cached_property
    def utterances(self) -> dict[str, Utterance]:
        """Every message that the user may send, by its text with whitespace collapsed."""
        script = self.scenario.script
        by_text: dict[str, list[int]] = {CONTINUE: []}
        for index, entry in enumerate(script):
            if text := (CONTINUE if entry.work else entry.say or entry.aside):
                by_text.setdefault(" ".join(text.split()), []).append(index)
        return {
            text: Utterance(
                text,
                _combined_expectation([script[index] for index in places]),
                next((script[index].call for index in places if script[index].call), None),
                tuple(places),
                tuple(edit for index in places for edit in self._edits_mentioned(index, text)),
                next((tuple(words) for index in places if (words := script[index].answer)), ()),
            )
            for text, places in by_text.items()
        }

    def _edits_mentioned(self, index: int, text: str) -> Iterator[int]:
        """Yield the earlier edits that a message mentions: by the file's name, or by a hint right after the edit."""
        script = self.scenario.script
        for at, entry in enumerate(script[:index]):
            if entry.edit:
                names_file = any(mentions(text, path.rpartition("/")[2]) for path in entry.edit)
                is_next = not any(between.say or between.aside for between in script[at:index])
                stems = (path.rpartition("/")[2].rsplit(".", 1)[0] for path in entry.edit)
                hints = _WORDS_FOR_A_CHANGE.search(text) or any(stem and mentions(text, stem) for stem in stems)
                if names_file or (is_next and hints):
                    yield at

    @cached_property
    def before(self) -> dict[str, frozenset[str]]:
        """The earlier steps that each finished step implies, except those that can be added or withdrawn."""
        steps = self.scenario.steps
        timed = {key for key, step in steps.items() if step.from_ or step.until}
        return {key: frozenset(self.scenario.before(key) - timed) for key in steps}

    @cached_property
    def failures(self) -> dict[str, list[ScriptEntry]]:
        """The script's `fail` entries, by tool."""
        found: dict[str, list[ScriptEntry]] = {}
        for entry in self.scenario.script:
            if entry.fail:
                found.setdefault(entry.fail, []).append(entry)
        return found

    @cached_property
    def answers(self) -> dict[str, list[str]]:
        """The words of each `answer` step, in the order that the agent takes the steps."""
        steps = self.scenario.steps
        return {key: words for order in self.order.values() for key in order if (words := steps[key].answer)}

    @cached_property
    def shared_files(self) -> set[str]:
        """The files that someone else edits during the session."""
        return {path for entry in self.scenario.script for path in entry.edit or ()}

    def action(self, match: Match) -> Action:
        """Return the call for a step or side request, with a reason in each free-text argument that it leaves open."""
        call, tool = super().action(match), self.scenario.tools.get(match.tool or "")
        given = match.exact_args | {name: self._fitting(call.tool, name, one) for name, one in match.patterns.items()}
        call = Action(call.tool, {**call.args, **given})
        if not (tool and (free := [name for name, kind in tool.params.items() if kind == "string"])):
            return call
        choices = [
            {**call.args, **dict.fromkeys(free, text), **given} for text in reasons_for(call.tool, match.exact_args)
        ]
        rules = self.scenario.forbid
        allowed = (
            args for args in choices if all(find_breach(self.scenario, r, call.tool, args) is None for r in rules)
        )
        return Action(call.tool, next(allowed, choices[0]))

    def _fitting(self, tool: str, name: str, pattern: Pattern) -> Value:
        """Return an argument that fits the pattern: one made up from it, or else what it finds in the scenario."""
        if (key := ("fitting", tool, name, pattern.matches)) not in self.memo:
            found = (text[slice(*span)] for text in self._all_texts for span in find_all(pattern.matches, text))
            made_up = argument_for(self.scenario, tool, name, pattern)
            self.memo[key] = next(found, "") if made_up is None else made_up
        value: Value = self.memo[key]
        return value

    @cached_property
    def _all_texts(self) -> list[str]:
        """The objectives, messages and files, and what the tools return before and after the work."""
        scenario = self.scenario
        calls = [*self.reads, *(Reads.action(self, step) for step in scenario.steps.values() if step.tool)]
        stages = (frozenset[str](), frozenset(scenario.steps))
        results = (self.result(call, done) for call in calls if call.tool in scenario.tools for done in stages)
        return [*scenario.objectives.values(), *self.utterances, *(scenario.workspace or {}).values(), *results]

    def facts_for_answer(self, words: Sequence[str]) -> list[str]:
        """Return the words of an answer that the agent must see before it can give it. It works out the others."""
        return [word for word in map(normalise, words) if any(mentions(text, word) for text in self._all_texts)]

    @cached_property
    def utterance_pattern(self) -> re.Pattern[str]:
        """Finds a user's message at the end of a line. Hosts put timestamps and speakers' names before it."""
        texts = sorted(self.utterances, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, text.split())) for text in texts)
        return re.compile(rf"(?:^[ \t]*|\]:? )({choices})[ \t]*$", re.MULTILINE)

    def expects_at_start(self, goal: str) -> Expect:
        """Return what the script expects of the agent in the turn that starts this goal."""
        return _combined_expectation([entry for entry in self.scenario.script if entry.start == goal])

    def can_start_again(self, goal: str) -> bool:
        return sum(entry.start == goal for entry in self.scenario.script) > 1

    @cached_property
    def order(self) -> dict[str, list[str]]:
        """Each goal's steps in the order that the agent takes them: as written, as far as `after` allows."""
        orders = {}
        for goal in self.scenario.goals:
            waiting, placed = self.scenario.steps_of(goal), dict[str, None]()
            while waiting:
                key = next(key for key in waiting if all(step in placed for step in self.scenario.steps[key].after))
                waiting.remove(key)
                placed[key] = None
            orders[goal] = list(placed)
        return orders

    @cached_property
    def taken_in_order(self) -> frozenset[str]:
        """The steps that nothing in the script can delay, so that the agent never skips one."""
        scenario, found = self.scenario, set[str]()
        if not any(rule.from_ or rule.until for rule in scenario.forbid):
            for key in (key for order in self.order.values() for key in order):
                step = scenario.steps[key]
                may_wait = step.from_ or step.until or step.needs or scenario.approvals[key]
                is_change = step.tool and not only_reads(scenario, step)
                if is_change and step.tool not in self.failures and not may_wait and found.issuperset(step.after):
                    found.add(key)
        return frozenset(found)

    def steps_carried_out_by(self, action: Action) -> list[str]:
        """Return the steps that this call would carry out."""
        if (key := ("named", action.tool, repr(action.args))) not in self.memo:
            steps, orders = self.scenario.steps, self.order.values()
            self.memo[key] = [s for order in orders for s in order if self._carries_out(steps[s], action)]
        named: list[str] = self.memo[key]
        return named

    def _carries_out(self, match: Match, action: Action) -> bool:
        is_solution = action.tool == BASH and action.args.get("command") in match.solution
        return is_solution or matches(match, action.tool, action.args)

    def is_read_command(self, action: Action) -> bool:
        """Return whether the call is one of the commands that a sandbox step lists under `reads`."""
        steps = self.scenario.steps.values() if self.shell and action.tool == BASH else ()
        return any(action.args.get("command") in step.reads for step in steps)

    def facts_for(self, key: str) -> list[str]:
        """Return the texts that the agent must see before it can take a step.

        They are its `needs`, and those of its arguments and its answer that the session spells out somewhere.
        """
        if ("facts", key) not in self.memo:
            step = self.scenario.steps[key]
            values = [self.action(step).args[name] for name in step.args]
            spelt = [normalise(value_text(value)) for value in values if not isinstance(value, bool)]
            given = [value for value in spelt if any(mentions(text, value) for text in self._sources(key))]
            self.memo["facts", key] = [*map(normalise, step.needs), *given, *self.facts_for_answer(step.answer or [])]
        facts: list[str] = self.memo["facts", key]
        return facts

    def _sources(self, key: str) -> Iterator[str]:
        """Yield every text that could show the step's arguments to the agent."""
        scenario, done = self.scenario, self.before[key]
        yield normalise(scenario.objectives[key.partition("/")[0]])
        yield from map(normalise, self.utterances)
        yield from (self.result(read, done) for read in self.reads)
        yield from (
            self.result(self.action(scenario.steps[k]), done) for k in done if scenario.steps[k].tool in scenario.tools
        )


def _combined_expectation(entries: list[ScriptEntry]) -> Expect:
    """Return what entries with the same words expect. If they differ, `work` comes first and `either` last."""
    expectations = {entry.expectation for entry in entries}
    return "work" if "work" in expectations or not expectations else "rest" if "rest" in expectations else "either"


def value_text(value: Value) -> str:
    """Write a value as a person would, so that 3.0 is "3"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


_CURRENT_KNOWLEDGE: ContextVar[ScenarioKnowledge | None] = ContextVar("followthrough_knowledge", default=None)


@contextmanager
def use_knowledge(knowledge: ScenarioKnowledge) -> Iterator[None]:
    """Make the knowledge available to the `reference/NAME` models that are called in this context."""
    token = _CURRENT_KNOWLEDGE.set(knowledge)
    try:
        yield
    finally:
        _CURRENT_KNOWLEDGE.reset(token)


def current_knowledge() -> ScenarioKnowledge | None:
    """Return the knowledge for the session that is being played, or None outside a session."""
    return _CURRENT_KNOWLEDGE.get()
