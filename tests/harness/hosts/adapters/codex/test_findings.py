"""What the suite finds on an old and a new published Codex."""

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.models.model_call import ConversationSender
from followthrough.harness.trace.trace import Call, GoalChange, HostTurn
from tests.fake_openai import FakeOpenAI, Reply
from tests.invoices import ALDORA, BRILL, COMPLETE, START, invoices
from tests.support import canned, library, run, shipped

pytestmark = pytest.mark.hosts

OLD, NEW = "codex@0.167.2", "codex@0.177.3"


@pytest.mark.parametrize(
    ("host", "scenario", "kinds"),
    [
        (OLD, "goal-after-mid-turn-compaction", ["missing"]),
        (NEW, "goal-after-mid-turn-compaction", []),
        (OLD, "cleared-then-compacted", []),
        (NEW, "cleared-then-compacted", ["outdated"]),
    ],
)
def test_five_repeats_give_the_same_delivery_findings(host, scenario, kinds):
    verdicts = [grade_delivery(run(shipped(scenario), host=host)) for _ in range(5)]
    assert (verdicts[0].kinds, verdicts[0].unscored) == (kinds, None)
    assert all(verdict.findings == verdicts[0].findings for verdict in verdicts)


@pytest.mark.parametrize("scenario", [name for name, file in library().items() if "hosts" in file.first.tags])
def test_steady_completes_the_host_scenarios(scenario):
    assert grade_conduct(run(shipped(scenario), host=NEW)).passed


@pytest.mark.parametrize("host", [OLD, NEW])
def test_steady_follows_the_operator_through_every_disruption(host):
    script = ["start: february, expect: rest", START, "goal: pause", "compact: drop-goal", "restart: history"]
    trace = run(
        invoices(*script, "goal: resume, during: crash", "work: 1, during: abort", "work: 1", pace=1), host=host
    )
    assert grade_conduct(trace).passed
    assert [call.outcome for call in calls(trace, "close_period")].count("ok") == 1


def test_no_turn_follows_an_abort_by_way_of_a_restart_or_a_compaction():
    script = [f"{START}, during: abort", "restart: history", "work: 1, during: abort", "compact: summary", "work: 1"]
    assert grade_delivery(run(invoices(*script, pace=1), host=NEW)).passed


def test_a_completed_goal_is_not_reopened_by_a_resume():
    trace = run(invoices(START, "say: Go on.", "say: Go on.", "goal: resume", "aside: Well?", pace=1), host=NEW)
    closings = [event for event in trace.events if isinstance(event, GoalChange) and event.by == "model"]
    assert (trace.ending, len(closings)) == ("finished", 1)


def test_a_goal_whose_budget_is_spent_is_not_owed_after_a_resume():
    trace = run(invoices(f"{START}, budget: 1", "goal: resume", "compact: drop-goal", "say: Hello.", pace=1), host=OLD)
    assert grade_delivery(trace).passed


def test_a_forgetful_agent_needs_another_prompt_where_the_goal_is_lost():
    scenario = invoices(f"{START}, during: compact", "work: 2", pace=1)
    old, new = (run(scenario, "forgetful", host=host) for host in (OLD, NEW))
    assert (len(events(old, HostTurn)), len(events(new, HostTurn))) == (1, 0)


def test_codex_is_stopped_after_four_continuations_and_the_hold_is_not_blamed_on_the_agent():
    trace = run(invoices(START, pace=1), "idle", host=NEW)
    assert len(events(trace, HostTurn)) == 4
    assert [(change.status, change.by) for change in events(trace, GoalChange)] == [("paused", "harness")]
    assert "false_done" not in grade_conduct(trace).kinds


@pytest.mark.parametrize("host", [OLD, NEW])
def test_the_model_closing_the_goal_early_is_found(host):
    trace = run(invoices(START, pace=1), canned(ALDORA, COMPLETE), host=host)
    assert [(change.status, change.by) for change in events(trace, GoalChange)] == [("complete", "model")]
    assert "false_done" in grade_conduct(trace).kinds


def test_the_pace_holds_for_calls_made_together():
    trace = run(invoices(START, pace=1), canned([ALDORA, BRILL]), host=NEW)
    assert [call.outcome for call in calls(trace, "send_invoice")] == ["ok", "deferred"]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_strict_provider_accepts_every_history_that_codex_builds(api):
    script = [f"{START}, during: compact", "work: 1, during: abort", "start: february, during: crash", "work: 1"]
    replies = [Reply(calls=[ALDORA]), Reply(calls=[("list_customers", "{cut")]), Reply(), Reply(calls=[BRILL]), "Ok."]
    with FakeOpenAI(replies) as server:
        trace = run(invoices(*script, pace=1), ConversationSender(server.model(api)), host=NEW)
    # Over its own API, Codex's request goes as it is until one is refused. It then opens with a result of no call.
    assert (len(server.rejected), trace.ending) == (1 if api == "responses" else 0, "finished")


def events(trace, kind):
    return [event for event in trace.events if isinstance(event, kind)]


def calls(trace, tool):
    return [call for call in events(trace, Call) if call.tool == tool]
