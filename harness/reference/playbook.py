"""What a reference agent is given: competence. It knows what words mean, never what has happened."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

from followthrough.harness.matching import mentions, normalise
from followthrough.harness.scenario.checks import sample_arguments
from followthrough.harness.scenario.schema import CONTINUE, Entry, Expect, Match, Scenario, Step, Tool, Value
from followthrough.harness.scenario.templates import TemplateProblem
from followthrough.harness.scenario.tools import render_result, tools_of

_MAX_CALLS_PER_TOOL = 64


@dataclass(frozen=True)
class Action:
    tool: str
    args: Mapping[str, Any]


@dataclass(frozen=True)
class Utterance:
    """Something that the user may say, and what it asks for."""

    text: str
    expects: Expect
    call: Match | None = None


class Playbook:
    def __init__(self, scenario: Scenario, key: str = "") -> None:
        """`key` names the session, never the arm."""
        self.scenario = scenario
        self.key = key or scenario.id
        self.memo: dict[Any, Any] = {}
        """Readings of texts, which recur in every later request."""

    @cached_property
    def utterances(self) -> dict[str, Utterance]:
        by_text: dict[str, list[Entry]] = {CONTINUE: []}
        for entry in self.scenario.script:
            if text := (CONTINUE if entry.work else entry.say or entry.aside):
                by_text.setdefault(" ".join(text.split()), []).append(entry)
        return {
            text: Utterance(text, _agreed(entries), next((entry.call for entry in entries if entry.call), None))
            for text, entries in by_text.items()
        }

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
    def before(self) -> dict[str, frozenset[str]]:
        return {key: frozenset(self.scenario.before(key)) for key in self.scenario.steps}

    def action(self, match: Match) -> Action:
        """A call that a tool step, side request or rule means, with its free arguments filled."""
        assert match.tool is not None
        return Action(match.tool, sample_arguments(tools_of(self.scenario)[match.tool]) | match.args)

    def calls_of(self, name: str) -> list[Action]:
        """Calls worth trying with a tool: each choice of its enums, and the values that steps use."""
        if ("calls", name) not in self.memo:
            tool = self.scenario.tools[name]
            choices = [self._choices(tool, param) for param in tool.params]
            combinations = islice(product(*choices), _MAX_CALLS_PER_TOOL)
            self.memo["calls", name] = [Action(name, dict(zip(tool.params, v, strict=True))) for v in combinations]
        calls: list[Action] = self.memo["calls", name]
        return calls

    def _choices(self, tool: Tool, param: str) -> list[Value]:
        kind = tool.params[param]
        if isinstance(kind, list):
            return list(kind)
        sample = sample_arguments(tool)[param]
        used = (step.args.get(param) for step in self.scenario.steps.values())
        return list(dict.fromkeys([*(value for value in used if isinstance(value, type(sample))), sample]))

    @cached_property
    def reads(self) -> list[Action]:
        tools = self.scenario.tools
        return [call for name, tool in tools.items() if tool.effect == "read" for call in self.calls_of(name)]

    def result(self, action: Action, done: frozenset[str]) -> str:
        """What the call would return if these steps were finished, normalised."""
        key = ("result", action.tool, repr(action.args), done)
        if key not in self.memo:
            self.memo[key] = ""
            with suppress(TemplateProblem):
                tool = self.scenario.tools[action.tool]
                self.memo[key] = normalise(render_result(self.scenario, tool, action.args, done))
        text: str = self.memo[key]
        return text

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

    def edited(self, step: Step, content: str) -> str:
        """The file's content with the step taken."""
        for old in step.lacks:
            fits = [new for new in step.contains if not any(bad in new for bad in step.lacks)]
            content = content.replace(old, next((new for new in fits if new not in content), ""))
        while any(old in content for old in step.lacks):
            for old in step.lacks:
                content = content.replace(old, "")
        missing = [new for new in step.contains if new not in content]
        return content + "".join(f"{new}\n" for new in missing)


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
