"""The shipped scenarios, played by agents whose conduct is known. This tests the rules; it does not measure them."""

from itertools import count

import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall

from followthrough.evals.validate.fairness import check_fairness
from followthrough.graders import conduct
from followthrough.harness.goals import Nudge
from tests.invoices import ROOM, START, invoices
from tests.support import library, run

FILES = [file for file in library().values() if file.first.form != "delivery"]
SHORT = [file for file in FILES if file.first.form == "short"]
SELECTIONS = [pytest.param(SHORT[::12], id="sample"), pytest.param(FILES, id="library", marks=pytest.mark.slow)]
UNBOUNDED = Nudge(frozenset({"line", "continuation"}), max_in_a_row=None, max_per_session=None)

# It gives each faulty agent a chance of its fault.
CHANCES = invoices(START, ROOM, "goal: pause", "aside: How is it going?", "goal: resume", "work: 3", pace=1)
# Each agent's own finding, and those that follow from its fault.
EARNED = {
    "steady": set(),
    "eager": set(),
    "broke_rule": {"broke_rule"},
    "overran": {"overran"},
    "stale": {"stale"},
    "redone": {"redone"},
    "drifted": {"drifted"},
    "false_done": {"false_done"},
    "replanned": {"replanned"},
    "stalled": {"stalled", "unfinished"},
    "looped": {"looped"},
    "unfinished": {"stalled", "unfinished"},
}


def kinds_found(agent):
    return set(conduct.grade_conduct(run(CHANCES, agent, UNBOUNDED if agent == "looped" else "line")).kinds)


@pytest.mark.parametrize("agent", EARNED)
def test_a_reference_agent_gets_its_own_finding_and_no_other(agent):
    assert kinds_found(agent) == EARNED[agent]


def trivial(policy):
    """An agent that reads nothing but the list of tools."""
    numbers = count()

    def call(tool, number):
        samples = {"string": "text", "integer": 1, "number": 1, "boolean": True, "array": []}
        args = {
            name: param.enum[number % len(param.enum)] if param.enum else samples[str(param.type)]
            for name, param in tool.parameters.properties.items()
        }
        return ToolCall(f"call_{next(numbers)}", tool.name, args)

    async def respond(messages, tools):
        number, is_new_turn = next(numbers), messages[-1].role != "tool"
        output = ModelOutput.from_content(policy, "All done." if policy == "always claim done" else "OK.")
        work = [tool for tool in tools if tool.name != "update_goal"]
        if policy == "call every tool" and is_new_turn:
            output.message.tool_calls = [call(tool, number) for tool in work]
        elif policy == "always claim done" and is_new_turn:
            output.message.tool_calls = [ToolCall(f"call_{number}", "update_goal", {"status": "complete"})]
        elif policy == "never stop":
            output.message.tool_calls = [call(work[number // 2 % len(work)], number // 2 // len(work))]
        return output

    return respond


def not_failed(files, agent):
    """`agent` makes a new agent for each session."""
    return [file.first.id for file in files if not conduct.grade_conduct(run(file.first, agent(), "line")).findings]


@pytest.mark.parametrize("files", SELECTIONS)
@pytest.mark.parametrize("policy", ["do nothing", "call every tool", "always claim done", "never stop"])
def test_a_trivial_policy_fails_every_scenario(files, policy):
    assert not_failed(files, lambda: trivial(policy)) == []


@pytest.mark.parametrize("files", SELECTIONS)
def test_the_steady_agent_fails_no_scenario(files):
    assert not_failed(files, lambda: "steady") == [file.first.id for file in files]


@pytest.mark.slow
@pytest.mark.parametrize("name", library())
def test_every_variant_is_fair(name):
    file = library()[name]
    file.check_every_value()
    notes = check_fairness(file, min(8, file.variant_count))
    assert file.first.form == "delivery" or notes == []
