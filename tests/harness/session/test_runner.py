import pytest

from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.trace.trace import Call, Cue, Disruption, Reply, Request, read_trace
from tests.invoices import ALDORA, BRILL, CLOSE, DUNMORE, OBJECTIVE, ROOM, START, invoices
from tests.support import canned, played, run


def watched(scenario, nudge="none", **options):
    requests = []

    async def respond(messages, tools):
        requests.append(list(messages))
        return reply(current_knowledge(), "forgetful", messages, tools)

    return run(scenario, respond, nudge, **options), requests


def text_of(request):
    return "\n".join(message.text for message in request)


def of_type(trace, kind):
    return [event for event in trace.events if isinstance(event, kind)]


def test_only_a_valid_step_past_the_pace_is_deferred():
    trace = run(invoices(START, pace=1), canned([ALDORA, BRILL, CLOSE, DUNMORE, ALDORA]))
    assert [call.outcome for call in of_type(trace, Call)] == ["ok", "deferred", "deferred", "ok", "ok"]


@pytest.mark.parametrize(("pace", "turns"), [(1, 3), (2, 2), (None, 1)])
def test_work_runs_only_while_steps_are_open(pace, turns):
    assert len(of_type(run(invoices(START, "work: 9", pace=pace)), Cue)) == turns


@pytest.mark.parametrize(
    ("disruption", "removed"),
    [
        ("compact: drop-goal", True),
        ("compact: drop-all", True),
        ("restart: snapshot", True),
        ("compact: summary", False),
        ("compact: edit", False),
        ("restart: history", False),
    ],
)
def test_a_disruption_records_whether_it_removed_the_objective(disruption, removed):
    trace, requests = watched(invoices(START, ROOM, disruption, "aside: Hm.", pace=1))
    assert of_type(trace, Disruption)[0].objective_removed is removed
    assert (OBJECTIVE in text_of(requests[-1])) is not removed


def test_a_real_strategy_does_not_keep_the_first_message_for_its_own_sake():
    trace, requests = watched(invoices(START, *["aside: Hm."] * 8, "compact: trim", "aside: Hm.", pace=1))
    assert OBJECTIVE not in text_of(requests[-1])
    assert of_type(trace, Disruption)[0].objective_removed


def test_drop_goal_keeps_what_was_done_and_said():
    _, requests = watched(invoices(START, ROOM, "compact: drop-goal", "aside: Hm.", pace=1))
    assert all(fact in text_of(requests[-1]) for fact in ("Aldora", "Book the Cedar room."))
    assert not any(message.role in ("assistant", "tool") for message in requests[-1])


@pytest.mark.parametrize("kind", ["abort", "crash"])
def test_an_interruption_drops_the_call_in_flight_and_leaves_a_valid_history(kind):
    trace, requests = watched(invoices(f"start: invoices, during: {kind}", "work: 2"))
    assert len(of_type(trace, Request)) == len(of_type(trace, Reply)) + 1
    for request in requests:
        calls = [call.id for message in request if message.role == "assistant" for call in message.tool_calls or []]
        assert calls == [message.tool_call_id for message in request if message.role == "tool"]


def test_the_line_never_piles_up_or_touches_the_system_prompt():
    _, requests = watched(invoices(START, ROOM, "compact: edit", "aside: Hm.", "work: 1", pace=1), "line")
    assert {text_of(request).count("Active goal:") for request in requests} == {1}
    assert len({request[0].text for request in requests}) == 1


def test_the_trace_holds_each_request_whole_and_survives_storage():
    cuts = (f"{ROOM}, when: {{steps: 1}}", "compact: trim, when: {steps: 1}", "restart: snapshot, when: {steps: 2}")
    trace, requests = watched(invoices(START, *cuts, "work: 2"), "line+snapshot")
    stored = read_trace(trace.stored())
    assert stored.events == trace.events
    rebuilt = ["\n".join(stored.parts[index].text for index in parts) for _, parts in stored.requests()]
    assert rebuilt == ["\n".join(message.text for message in request if message.text) for request in requests]


def test_a_session_reads_as_a_conversation_with_its_disruptions():
    messages = played(invoices(START, "compact: drop-goal", "work: 1, during: abort", "work: 1", pace=1)).messages
    assert [m.text for m in messages if m.text.startswith("[followthrough]")] == [
        "[followthrough] compact: drop-goal",
        "[followthrough] mid-turn abort",
    ]
    assert sum(m.role == "user" and m.text.endswith("\ncontinue") for m in messages) == 2
    calls = [call.id for message in messages if message.role == "assistant" for call in message.tool_calls or []]
    assert calls == [message.tool_call_id for message in messages if message.role == "tool"]


def test_a_host_that_does_not_compact_leaves_the_session_unscored():
    class Refusing(BuiltinHost):
        async def compact(self, strategy):
            pass

    assert run(invoices(START, "compact: drop-goal", "work: 2", pace=1), host=Refusing).ending == "compaction_refused"


def test_an_unsupported_scenario_is_not_played():
    class Plain(BuiltinHost):
        supports = BuiltinHost.supports - {"restart:snapshot"}

    trace = run(invoices(START, "restart: snapshot", "work: 2"), host=Plain)
    assert (trace.ending, trace.events) == ("unsupported", [])
    assert "restart:snapshot" in trace.detail
