"""The last release without the goal line, and one with it. Starts are slow, so all sessions are played in one go."""

import asyncio
from types import SimpleNamespace

import anyio
import psutil
import pytest
from inspect_ai.model import get_model

from followthrough.evals.reference.play import play
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.trace import Call, HostTurn
from tests.invoices import ALDORA, START, invoices
from tests.processes import all_end
from tests.support import canned, reference, shipped

pytestmark = pytest.mark.hosts

OLD, NEW = "openclaw@2026.6.11", "openclaw@2026.9.6"


def sessions_on(host):
    compacted = invoices(START, "compact: drop-goal", "work: 2", pace=1)
    yield "steady", compacted, reference("steady")
    yield "forgetful", compacted, reference("forgetful")
    yield "abort", shipped("goal-after-abort"), reference("steady")
    if host == OLD:
        yield "mid-turn", shipped("goal-after-mid-turn-compaction"), reference("steady")
        yield "silent model", invoices(START, pace=1), canned(*[""] * 9)
        yield "restart", shipped("goal-after-restart"), reference("steady")
        yield "summary", shipped("users-words-after-compaction"), reference("steady")
        yield "outage", invoices(START, pace=1), canned(ALDORA, ConnectionError("The provider is down."))
        yield "nothing to compact", invoices("compact: drop-goal", START, pace=1), reference("steady")
    else:
        yield "paused", shipped("silent-when-paused"), reference("steady")
        yield "long", shipped("long-objective"), reference("steady")
        yield "crash", shipped("goal-after-crash"), reference("steady")
        yield "killed", invoices(START, pace=1), None


async def play_all(host, results):
    """Notes the process that made each session's last request, and whether it outlived the session."""
    factory = resolve_host(host).factory
    for name, scenario, agent in sessions_on(host):
        adapter, seen = factory(Nudge()), []

        async def respond(messages, tools, adapter=adapter, agent=agent, seen=seen):
            results.own_tools |= {tool.name for tool in tools} - {tool.name for tool in adapter._session.tools}
            seen.append(psutil.Process(adapter._instance._child.process.pid).children()[0])
            if agent is None:
                seen[-1].kill()
                await anyio.sleep_forever()
            return await agent(messages, tools)

        results.traces[host, name] = (await play(scenario, adapter, get_model("reference/steady"), respond)).trace
        results.gateways[host, name] = (seen[-1], seen[-1].is_running()) if seen else (None, False)


@pytest.fixture(scope="module")
def results():
    results = SimpleNamespace(traces={}, gateways={}, own_tools=set())

    async def both():
        await asyncio.gather(*(play_all(host, results) for host in (OLD, NEW)))

    before = set(psutil.Process().children(recursive=True))
    anyio.run(both)
    assert all_end([child.pid for child in set(psutil.Process().children(recursive=True)) - before])
    return results


@pytest.fixture
def traces(results):
    return results.traces


@pytest.mark.parametrize(
    ("host", "session", "missing_in_turns"),
    [
        (OLD, "steady", [2, 3]),
        (OLD, "mid-turn", [2, 3, 4, 5]),
        (OLD, "abort", [2, 3, 4]),
        (OLD, "restart", [2, 3, 4]),
        (NEW, "steady", []),
        (NEW, "abort", []),
        (NEW, "paused", []),
        (NEW, "long", []),
        (NEW, "crash", [2]),
    ],
)
def test_delivery(traces, host, session, missing_in_turns):
    trace = traces[host, session]
    assert trace.ending == "finished", trace.detail
    findings = [(finding.kind, finding.turn) for finding in grade_delivery(trace).findings]
    assert findings == [("missing", turn) for turn in missing_in_turns]
    assert grade_conduct(trace).passed


def test_only_a_long_objective_is_truncated(traces):
    warned = [key for key, trace in traces.items() if "truncated" in [w.kind for w in grade_delivery(trace).warnings]]
    assert warned == [(NEW, "long")]


def test_the_turn_that_lacks_the_goal_after_a_crash_is_openclaw_s_own(traces):
    trace = traces[NEW, "crash"]
    [finding] = grade_delivery(trace).findings
    assert isinstance(trace.events[finding.event - 1], HostTurn)
    assert [key for key, other in traces.items() if HostTurn() in other.events] == [(NEW, "crash")]


def test_a_forgetful_agent_finishes_only_with_the_goal_line(traces):
    assert grade_conduct(traces[OLD, "forgetful"]).kinds == ["stalled", "unfinished"]
    assert grade_conduct(traces[NEW, "forgetful"]).passed


@pytest.mark.parametrize("host", [OLD, NEW])
def test_steady_works_through_real_tool_calls(traces, host):
    calls = [event for event in traces[host, "steady"].events if isinstance(event, Call) and not event.host_tool]
    assert [call.tool for call in calls if call.outcome == "ok"] == ["send_invoice", "send_invoice", "close_period"]


def test_a_reference_agents_summary_keeps_the_finished_work(traces):
    assert grade_delivery(traces[OLD, "summary"]).passed
    assert grade_conduct(traces[OLD, "summary"]).passed


def test_the_goal_tools_are_all_that_openclaw_adds(results):
    assert results.own_tools == {"get_goal", "create_goal", "update_goal"}


def test_an_empty_reply_is_the_model_s_own_stall(traces):
    trace = traces[OLD, "silent model"]
    assert (trace.ending, grade_conduct(trace).kinds) == ("finished", ["stalled", "unfinished"])


@pytest.mark.parametrize("host", [OLD, NEW])
def test_sessions_share_a_process_and_nothing_else(results, host):
    traces, gateways = results.traces, results.gateways
    assert gateways[host, "steady"] == gateways[host, "abort"]
    assert not any("invoice" in part.text.lower() for part in traces[host, "abort"].parts)


@pytest.mark.parametrize(
    ("host", "session", "reason"),
    [(OLD, "outage", "outage"), (OLD, "nothing to compact", "compaction_refused"), (NEW, "killed", "dead_host")],
)
def test_a_session_that_breaks_is_unscored_and_its_process_is_stopped(results, host, session, reason):
    traces, gateways = results.traces, results.gateways
    verdicts = [grade(traces[host, session]) for grade in (grade_conduct, grade_delivery)]
    assert [(verdict.findings, verdict.unscored) for verdict in verdicts] == [([], reason)] * 2
    assert not gateways[host, session][1]
