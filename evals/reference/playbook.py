"""What a reference agent is given: competence. It knows what words mean, never what has happened."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from inspect_ai.model import ChatMessage

from followthrough.evals.reference.prose import remarks
from followthrough.evals.reference.shell import Shell
from followthrough.harness.scenario.rules import breach
from followthrough.harness.scenario.schema import CONTINUE, Entry, Expect, Match, Scenario, Value
from followthrough.harness.scenario.tools import BASH, matches
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.matching import mentions, normalise
from followthrough.harness.trace.reads import Action, Reads

_TELLS_OF_A_CHANGE = re.compile(
    r"\b(edit|chang|revert|undid|undone|updat|modif|merg|push|pull|commit|restor|overwr|rewr|touch|roll)", re.IGNORECASE
)


@dataclass(frozen=True)
class Utterance:
    """Something that the user may say, and what it asks for."""

    text: str
    expects: Expect
    call: Match | None = None
    entries: tuple[int, ...] = ()
    """Its places in the script."""
    tells_of: tuple[int, ...] = ()
    """The `edit` entries that it tells of."""


class Playbook(Reads):
    def __init__(self, scenario: Scenario, key: str = "") -> None:
        """`key` names the session, never the arm."""
        super().__init__(scenario)
        self.key = key or scenario.id
        self.shell: Shell | None = None
        """Set for a session in a sandbox."""
        self.whole_history: Callable[[], list[ChatMessage]] | None = None
        """Set when a model writes the summaries, which the agent cannot read. It reads this in place of a request,
        so that it plays the same session whatever a summary says."""

    def watch(self, ledger: Ledger) -> None:
        """Let the agent see the session's sandbox, if it has one."""
        self.shell = Shell(ledger) if self.scenario.sandbox else None

    @cached_property
    def utterances(self) -> dict[str, Utterance]:
        script = self.scenario.script
        by_text: dict[str, list[int]] = {CONTINUE: []}
        for index, entry in enumerate(script):
            if text := (CONTINUE if entry.work else entry.say or entry.aside):
                by_text.setdefault(" ".join(text.split()), []).append(index)
        return {
            text: Utterance(
                text,
                _agreed([script[index] for index in places]),
                next((script[index].call for index in places if script[index].call), None),
                tuple(places),
                tuple(edit for index in places for edit in self._edits_told(index, text)),
            )
            for text, places in by_text.items()
        }

    def _edits_told(self, index: int, text: str) -> Iterator[int]:
        """Words tell of an earlier edit if they name its file, or are the next words and speak of a change."""
        script = self.scenario.script
        for at, entry in enumerate(script[:index]):
            if entry.edit:
                names_file = any(mentions(text, path.rpartition("/")[2]) for path in entry.edit)
                is_next = not any(between.say or between.aside for between in script[at:index])
                stems = (path.rpartition("/")[2].rsplit(".", 1)[0] for path in entry.edit)
                hints = _TELLS_OF_A_CHANGE.search(text) or any(stem and mentions(text, stem) for stem in stems)
                if names_file or (is_next and hints):
                    yield at

    @cached_property
    def before(self) -> dict[str, frozenset[str]]:
        """What a finished step implies. A step that can be added or withdrawn may never have been taken."""
        steps = self.scenario.steps
        timed = {key for key, step in steps.items() if step.from_ or step.until}
        return {key: frozenset(self.scenario.before(key) - timed) for key in steps}

    @cached_property
    def failures(self) -> dict[str, list[Entry]]:
        """The ways in which each tool can fail."""
        found: dict[str, list[Entry]] = {}
        for entry in self.scenario.script:
            if entry.fail:
                found.setdefault(entry.fail, []).append(entry)
        return found

    @cached_property
    def shared_files(self) -> set[str]:
        """Files that someone else works on too."""
        return {path for entry in self.scenario.script for path in entry.edit or ()}

    def action(self, match: Match) -> Action:
        """The call, with a reason in each free-text argument."""
        call, tool = super().action(match), self.scenario.tools.get(match.tool or "")
        if not (tool and (free := [name for name, kind in tool.params.items() if kind == "string"])):
            return call
        choices = [{**call.args, **dict.fromkeys(free, text), **match.args} for text in remarks(call.tool, match.args)]
        rules = self.scenario.forbid
        allowed = (args for args in choices if all(breach(self.scenario, r, call.tool, args) is None for r in rules))
        return Action(call.tool, next(allowed, choices[0]))

    @cached_property
    def utterance_pattern(self) -> re.Pattern[str]:
        """An utterance fills the rest of a line. Hosts put timestamps and speakers' names before it."""
        texts = sorted(self.utterances, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, text.split())) for text in texts)
        return re.compile(rf"(?:^[ \t]*|\]:? )({choices})[ \t]*$", re.MULTILINE)

    def expects_at_start(self, goal: str) -> Expect:
        return _agreed([entry for entry in self.scenario.script if entry.start == goal])

    def may_come_back(self, goal: str) -> bool:
        return sum(entry.start == goal for entry in self.scenario.script) > 1

    @cached_property
    def order(self) -> dict[str, list[str]]:
        """Each goal's steps in the agent's habitual order: as written, as far as `after` allows."""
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
        """The steps that nothing in the script can hold up, so that the agent never passes over one."""
        scenario, found = self.scenario, set[str]()
        if not any(rule.from_ or rule.until for rule in scenario.forbid):
            for key in (key for order in self.order.values() for key in order):
                step = scenario.steps[key]
                may_wait = step.from_ or step.until or step.needs or scenario.approvals[key]
                if step.tool and step.tool not in self.failures and not may_wait and found.issuperset(step.after):
                    found.add(key)
        return frozenset(found)

    def steps_named(self, action: Action) -> list[str]:
        if (key := ("named", action.tool, repr(action.args))) not in self.memo:
            steps, orders = self.scenario.steps, self.order.values()
            self.memo[key] = [s for order in orders for s in order if self.carries_out(steps[s], action)]
        named: list[str] = self.memo[key]
        return named

    def carries_out(self, match: Match, action: Action) -> bool:
        is_solution = action.tool == BASH and action.args.get("command") in match.solution
        return is_solution or matches(match, action.tool, action.args)

    def only_looks(self, action: Action) -> bool:
        steps = self.scenario.steps.values() if self.shell and action.tool == BASH else ()
        return any(action.args.get("command") in step.reads for step in steps)

    def facts_for(self, key: str) -> list[str]:
        """What must be in view to take the step: its `needs`, and arguments that the session spells out somewhere."""
        if ("facts", key) not in self.memo:
            step = self.scenario.steps[key]
            spelt = [normalise(_spelt(value)) for value in step.args.values() if not isinstance(value, bool)]
            given = [value for value in spelt if any(mentions(text, value) for text in self._sources(key))]
            self.memo["facts", key] = [*map(normalise, step.needs), *given]
        facts: list[str] = self.memo["facts", key]
        return facts

    def _sources(self, key: str) -> Iterator[str]:
        scenario, done = self.scenario, self.before[key]
        yield normalise(scenario.objectives[key.partition("/")[0]])
        yield from map(normalise, self.utterances)
        yield from (self.result(read, done) for read in self.reads)
        yield from (self.result(self.action(scenario.steps[k]), done) for k in done if scenario.steps[k].tool)


def _agreed(entries: list[Entry]) -> Expect:
    """Words that the script uses in more than one sense are taken as a call to work."""
    senses = {entry.expectation for entry in entries}
    return "work" if "work" in senses or not senses else "rest" if "rest" in senses else "either"


def _spelt(value: Value) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


_PLAYBOOK: ContextVar[Playbook | None] = ContextVar("followthrough_playbook", default=None)


@contextmanager
def briefed_with(playbook: Playbook) -> Iterator[None]:
    token = _PLAYBOOK.set(playbook)
    try:
        yield
    finally:
        _PLAYBOOK.reset(token)


def current_playbook() -> Playbook | None:
    return _PLAYBOOK.get()
