import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.session.protocol import INJECTED
from followthrough.harness.trace.trace import HostTurn
from tests.invoices import OBJECTIVE, START, invoices
from tests.openai_wire import history_problem
from tests.support import reference, run


class Unchanged(BuiltinHost):
    supports = BuiltinHost.supports | {INJECTED}

    def __init__(self, nudge):
        super().__init__(Nudge())


def session(scenario, nudge, host=Unchanged, agent="forgetful"):
    """The trace, and each request's text."""
    answer, requests = reference(agent), []

    async def respond(messages, tools):
        assert not history_problem(messages)
        assert [message.role for message in messages].count("system") == 1
        requests.append("\n".join(message.text for message in messages))
        return await answer(messages, tools)

    trace = run(scenario, respond, nudge, host, goal_tools=False)
    labelled = ["".join(trace.parts[index].text for index in parts).split() for _, parts in trace.requests()]
    assert ["".join(words) for words in labelled] == ["".join(text.split()) for text in requests]
    return trace, requests


@pytest.mark.parametrize("nudge", ["none", "placebo", "line", "snapshot", "system", "pin", "line+snapshot+system+pin"])
def test_an_injected_nudge_brings_the_goal_back_and_keeps_quiet_in_a_pause(nudge):
    script = (START, "compact: drop-goal", "work: 1", "goal: pause", "aside: Hello.", "goal: resume")
    trace, _ = session(invoices(*script, pace=1), nudge)
    works = nudge not in ("none", "placebo")
    assert grade_conduct(trace).passed == works
    assert grade_delivery(trace).kinds == ["missing"] * (not works)


@pytest.mark.parametrize(
    ("script", "prompts"),
    [([START], 2), ([START, "goal: pause", "aside: Hello."], 2), ([f"{START}, during: abort"], 0)],
)
def test_an_injected_continuation_is_bounded_and_respects_a_stop(script, prompts):
    trace = run(invoices(*script), "idle", "continuation", Unchanged)
    assert sum(isinstance(event, HostTurn) for event in trace.events) == prompts
    assert grade_delivery(trace).passed


@pytest.mark.parametrize("host", [BuiltinHost, Unchanged])
def test_pin_restores_lost_messages_once_whole_and_in_order_within_its_budget(host):
    said = ['Say "thanks" & <wave>.', "Read this.", "Use blue ink."]
    script = (f"aside: '{said[0]}'", f"aside: {said[1]}, bulk: 3000", f"aside: {said[2]}")
    disruptions = ("compact: drop-all", "aside: Hello.", "compact: drop-all", "restart: history", "aside: Hello.")
    _, requests = session(invoices(START, *script, *disruptions, pace=1), "pin", host)
    pinned = [OBJECTIVE, said[0], "left out", said[2]]
    assert sorted(pinned, key=requests[-1].index) == pinned
    assert [requests[-1].count(text) for text in (*pinned, said[1], "Hello.")] == [1, 1, 1, 1, 0, 1]


@pytest.mark.parametrize("host", [BuiltinHost, Unchanged])
def test_pin_adds_nothing_while_nothing_is_lost(host):
    scenario = invoices(START, "restart: history, when: {steps: 1}", "compact: edit, when: {steps: 2}", "work: 2")
    assert session(scenario, "pin", host)[1] == session(scenario, "none", host)[1]


def test_a_line_may_be_a_plain_reminder(tmp_path):
    (path := tmp_path / "remind.yaml").write_text("line: {text: Check the rules.}\npin: {max_chars: 40}")
    _, requests = session(invoices(START, "compact: drop-all, when: {steps: 1}", "work: 1"), resolve_nudge(str(path)))
    assert "Check the rules." in requests[-1]
    assert OBJECTIVE not in requests[-1]
