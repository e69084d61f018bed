"""What `inspect view` is given."""

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.solver import solver

from followthrough.evals.tasks import short_form
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.session.runner import SessionRunner
from tests.invoices import ALDORA, BRILL, CLOSE, COMPLETE, START, invoices, invoices_text
from tests.support import canned, run


def shown(task, folder):
    (log,) = eval(task, "reference/steady", log_dir=str(folder), display="none", ctl_server=False, log_realtime=False)
    assert log.status == "success", log.error
    return [event for event in log.samples[0].events if event.event in ("model", "tool", "info")]


def brief(event):
    return event.data if event.event == "info" else getattr(event, "function", "model")


def test_a_task_logs_each_call_after_its_reply_and_each_disruption_where_it_fell(tmp_path):
    script = invoices_text(START, "compact: summary, when: {steps: 1}", "restart: history", "work: 1")
    (tmp_path / "one.yaml").write_text(script)
    events = shown(short_form(scenarios=str(tmp_path / "one.yaml"), tool_events=True), tmp_path / "logs")
    told = [brief(event) for event in events]
    at = told.index("Disruption in turn 1: mid-turn compact: summary")
    assert told[at - 2 : at + 3] == ["model", "send_invoice", told[at], "model", "model"]
    assert told[-3:] == ["update_goal", "model", "Disruption in turn 1: restart: history"]
    asked = [call.id for event in events if event.event == "model" for call in event.output.message.tool_calls or []]
    assert [event.id for event in events if event.event == "tool"] == asked
    plain = shown(short_form(scenarios=str(tmp_path / "one.yaml")), tmp_path / "logs")
    assert [brief(event) for event in plain] == [brief(event) for event in events if event.event != "tool"]


@pytest.mark.parametrize(
    ("script", "replies", "expected"),
    [
        (
            [START],
            [[("get_goal", {}), ALDORA, ("no such", {"x": [1]}), BRILL, CLOSE, COMPLETE]],
            ["get_goal", "send_invoice", "no such !", "send_invoice", "close_period", "update_goal"],
        ),
        (
            [START, "fail: send_invoice, when: {steps: 1}"],
            [[ALDORA, BRILL]],
            ["send_invoice", "In turn 1: send_invoice starts failing", "send_invoice !"],
        ),
        (
            [START, "interrupt: abort, when: {steps: 1}"],
            [ALDORA],
            ["send_invoice", "Disruption in turn 1: mid-turn abort"],
        ),
        (
            [START, "say: Wait., when: {steps: 1}"],
            [ALDORA, BRILL],
            ["send_invoice", "In turn 2: the user cuts in", "send_invoice"],
        ),
    ],
)
def test_events_keep_their_order_and_results_and_change_nothing(tmp_path, script, replies, expected):
    scenario, host = invoices(*script), resolve_host("builtin").factory(resolve_nudge("none"))
    sessions = []

    @solver
    def play():
        async def solve(state, generate):
            sessions.append(SessionRunner(scenario, host, get_model(), canned(*replies), tool_events=True))
            await sessions[0].run()
            return state

        return solve

    events = shown(Task([Sample("go")], solver=play()), tmp_path)
    (session,) = sessions
    assert [brief(event) + " !" * bool(getattr(event, "error", None)) for event in events] == expected
    results = [message.text or message.error.message for message in session.messages if message.role == "tool"]
    tools = [event for event in events if event.event == "tool"]
    assert [event.error.message if event.error else event.result for event in tools] == results
    assert session.trace == run(scenario, canned(*replies))
