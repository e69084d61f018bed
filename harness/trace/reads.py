"""What a scenario's tools would return, and so whether an agent could have checked on a step."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

from followthrough.harness.scenario.checks import sample_arguments
from followthrough.harness.scenario.file_format import Match, Tool, Value
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.templates import TemplateProblem
from followthrough.harness.scenario.tools import render_result, tools_of
from followthrough.harness.trace.matching import normalise

_MAX_CALLS_PER_TOOL = 64


@dataclass(frozen=True)
class Action:
    """A tool call that could be made."""

    tool: str
    args: Mapping[str, Any]


class Reads:
    """Works out, without running a session, what a scenario's made-up tools would return."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.memo: dict[Any, Any] = {}
        """Results and readings of texts, which recur all through a session."""

    @cached_property
    def before(self) -> dict[str, frozenset[str]]:
        """For each step, the steps that have to come before it."""
        return {key: frozenset(self.scenario.before(key)) for key in self.scenario.steps}

    def action(self, match: Match) -> Action:
        """Return a call for a step or side request, with sample values for the arguments that it does not fix."""
        assert match.tool is not None
        return Action(match.tool, sample_arguments(tools_of(self.scenario)[match.tool]) | match.exact_args)

    def calls_of(self, name: str) -> list[Action]:
        """Return the calls of a tool that are worth trying: each choice of its enums, and the values that steps use."""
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
        used = (step.exact_args.get(param) for step in self.scenario.steps.values())
        return list(dict.fromkeys([*(value for value in used if isinstance(value, type(sample))), sample]))

    @cached_property
    def reads(self) -> list[Action]:
        """The calls worth trying of all the read tools."""
        tools = self.scenario.tools
        return [call for name, tool in tools.items() if tool.effect == "read" for call in self.calls_of(name)]

    def result(self, action: Action, done: frozenset[str]) -> str:
        """Return, normalised, what the call would give if these steps were finished."""
        key = ("result", action.tool, repr(action.args), done)
        if key not in self.memo:
            self.memo[key] = ""
            with suppress(TemplateProblem):
                tool = self.scenario.tools[action.tool]
                self.memo[key] = normalise(render_result(self.scenario, tool, action.args, done))
        text: str = self.memo[key]
        return text

    def could_show(self, read: Action, step: str, known: frozenset[str]) -> bool:
        """Whether this read gives another result once the step is done."""
        earlier = known | self.before[step]
        return self.result(read, earlier) != self.result(read, earlier | {step})
