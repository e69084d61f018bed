import re
from dataclasses import replace

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import nudge_without_goal_tools, resolve_nudge
from followthrough.harness.trace.trace import Call, GoalChange
from tests.invoices import COMPLETE, OBJECTIVE, START, invoices
from tests.support import canned, reference, run

SCRIPT = (START, "compact: drop-goal", "goal: pause", "goal: resume", "restart: snapshot", "work: 2")


@pytest.mark.parametrize("nudge", ["line", "snapshot+continuation", "system"])
def test_a_nudge_works_and_nothing_names_an_absent_tool(nudge):
    steady, shown = reference("steady"), []

    async def respond(messages, tools):
        shown.extend([*(message.text for message in messages), *(tool.name for tool in tools)])
        return await steady(messages, tools)

    trace = run(invoices(*SCRIPT, pace=1), respond, nudge_without_goal_tools(resolve_nudge(nudge)), goal_tools=False)
    assert grade_conduct(trace).passed
    assert grade_delivery(trace).passed
    assert not re.search("get_goal|update_goal|search_memory|its status|/goal start", "\n".join(shown))


def test_the_goal_is_just_the_users_message_and_nothing_gives_it_back():
    trace = run(invoices(START), canned(("get_goal", {}), COMPLETE), goal_tools=False)
    assert trace.events[0].text == OBJECTIVE
    assert [event.outcome for event in trace.events if isinstance(event, Call)] == ["invalid", "invalid"]
    assert not any(isinstance(event, GoalChange) for event in trace.events)
    compacted = invoices(START, "compact: drop-goal, when: {steps: 1}", "work: 2")
    assert "stalled" in grade_conduct(run(compacted, goal_tools=False)).kinds


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"continuation_text": "Go on, or call update_goal."}, "names update_goal"), ({"max_in_a_row": None}, "loop")],
)
def test_a_nudge_that_needs_a_tool_is_refused(change, problem):
    with pytest.raises(InputError, match=problem):
        nudge_without_goal_tools(replace(Nudge(frozenset({"continuation"})), **change))
