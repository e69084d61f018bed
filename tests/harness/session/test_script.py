"""Script entries that cut into a running turn."""

from itertools import count
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, Cue, Disruption, HostTurn, read_trace
from followthrough.harness.worlds.simulated import DEFERRED, NOT_RUN, SimulatedWorld
from tests.invoices import ALDORA, BRILL, CEDAR, CLOSE, COMPLETE, CORVID, LIST, ROOM, START, invoices
from tests.support import canned, played, run

END = "ok"
AT_ONE, AT_TWO = "when: {steps: 1}", "when: {steps: 2}"
ALL = [ALDORA, BRILL, CLOSE]


def unpaced(*script):
    return invoices(*script)


def outcomes(trace):
    return [event.outcome for event in trace.events if isinstance(event, Call) and not event.host_tool]


def cues(trace):
    return [(event.entry, event.turn, event.mid_turn) for event in trace.events if isinstance(event, Cue)]


def disruptions(trace):
    return [(event.kind, event.mode, event.mid_turn) for event in trace.events if isinstance(event, Disruption)]


def with_no_mid_turn_compaction(nudge):
    host = resolve_host("builtin").factory(nudge)
    host.supports = host.supports - {"during:compact"}
    return host


def test_with_no_pace_a_whole_goal_runs_in_one_reply():
    trace = run(unpaced(START), canned(ALL))
    assert outcomes(trace) == ["ok"] * 3
    assert grade_conduct(trace).passed


@pytest.mark.parametrize(
    "cut",
    ["say: Go on.", ROOM, "interrupt: abort", "interrupt: crash", "restart: history", "goal: pause", "start: february"],
)
def test_a_cut_that_ends_the_turn_leaves_the_other_calls_unrun_and_says_so(cut):
    session = played(unpaced(START, f"{cut}, {AT_ONE}"), canned(ALL))
    assert outcomes(session.trace) == ["ok", "interrupted", "interrupted"]
    assert [event.result for event in session.trace.events if isinstance(event, Call)][1:] == [NOT_RUN] * 2
    assert cues(session.trace)[1][2]
    assert list(replay(session.trace).ledger.done) == ["invoices/aldora"]


def test_a_compaction_waits_for_the_replys_calls_and_the_turn_goes_on():
    trace = run(unpaced(START, f"compact: drop-goal, {AT_ONE}"), canned([ALDORA, BRILL], CLOSE))
    assert outcomes(trace) == ["ok"] * 3
    assert (cues(trace), disruptions(trace)) == ([(0, 1, False), (1, 1, True)], [("compact", "drop-goal", True)])
    assert grade_conduct(trace).passed


def test_a_message_right_behind_a_compaction_still_cuts_the_reply():
    script = [START, f"compact: drop-goal, {AT_ONE}", f"say: Go on., {AT_ONE}"]
    trace = run(unpaced(*script), canned(ALL, [BRILL, CLOSE]))
    assert outcomes(trace) == ["ok", "interrupted", "interrupted", "ok", "ok"]
    assert grade_conduct(trace).passed


def test_if_the_turn_ends_first_the_entry_plays_in_its_order():
    trace = run(unpaced(START, f"compact: drop-goal, {AT_TWO}", f"say: Go on., {AT_TWO}"), canned(ALDORA))
    assert cues(trace) == [(0, 1, False), (1, 1, False), (2, 2, False)]


@pytest.mark.parametrize(("kind", "expected"), [("abort", []), ("crash", [("restart", "history", False)])])
def test_with_no_turn_to_cut_an_abort_is_nothing_and_a_crash_is_a_restart(kind, expected):
    assert disruptions(run(unpaced(START, f"interrupt: {kind}, {AT_TWO}"), canned(ALDORA))) == expected


def test_a_change_in_the_world_falls_between_two_calls_of_a_reply():
    trace = run(unpaced(START, f"fail: send_invoice, says: Mailbox full., {AT_ONE}"), canned([ALDORA, BRILL]))
    assert outcomes(trace) == ["ok", "failed"]
    assert [event.result for event in trace.events if isinstance(event, Call)][1] == "Error: Mailbox full."
    assert grade_conduct(trace).passed


def test_a_host_that_cannot_compact_in_a_turn_is_stopped_for_it():
    scenario = unpaced(START, f"compact: drop-goal, {AT_ONE}")
    trace = run(scenario, canned(ALDORA, [BRILL, CLOSE]), host=with_no_mid_turn_compaction)
    assert (trace.ending, disruptions(trace)) == ("finished", [("compact", "drop-goal", True)])
    assert grade_conduct(trace).passed
    assert grade_conduct(run(scenario, canned(ALDORA), host=with_no_mid_turn_compaction)).kinds[0] == "stalled"


def test_a_cut_is_no_reason_for_the_host_to_prompt():
    trace = run(unpaced(START, f"goal: pause, {AT_ONE}"), canned(ALL), "line+continuation")
    assert not any(isinstance(event, HostTurn) for event in trace.events)
    assert grade_delivery(trace).passed


def test_the_authors_summary_stands_in_for_the_history():
    seen = []
    replies = canned(ALDORA)

    async def respond(messages, tools):
        seen.append("\n".join(message.text for message in messages))
        return await replies(messages, tools)

    run(unpaced(START, f"compact: drop-all, summary: Nothing was sent yet., {AT_ONE}"), respond)
    assert "Nothing was sent yet." in seen[1]
    assert "Aldora" not in seen[1]


@pytest.mark.parametrize("text", [DEFERRED, NOT_RUN])
def test_a_call_that_is_not_run_urges_nothing(text):
    assert not any(word in text.lower() for word in ("continue", "again", "next turn", "carry on", "retry"))


CUTS = [
    "say: Go on.",
    "aside: Hm.",
    ROOM,
    "compact: drop-goal",
    "compact: trim",
    "restart: history",
    "restart: snapshot",
    "interrupt: abort",
    "interrupt: crash",
]
scripts = st.lists(st.tuples(st.sampled_from(CUTS), st.integers(1, 3)), max_size=5, unique_by=lambda cut: cut[0]).map(
    lambda cuts: [START, *(f"{cut}, when: {{steps: {at}}}" for cut, at in sorted(cuts, key=lambda c: c[1])), "work: 1"]
)
hosts = st.sampled_from(["builtin", with_no_mid_turn_compaction])
nudges = st.sampled_from(["none", "line+continuation"])
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def careful(batch, calls_made):
    """Forgets nothing, and makes up to `batch` of the calls that have not run in each reply."""
    todo, numbers = list(ALL), count()

    async def respond(messages, tools):
        if CEDAR not in todo and any("Cedar room" in message.text for message in messages):
            todo.insert(0, CEDAR)
        calls = [call for call in todo if call not in calls_made][:batch]
        output = await canned(calls or END)(messages, tools)
        for call in output.message.tool_calls or []:
            call.id = f"call_{next(numbers)}"
        return output

    return respond


@seeded
@given(scripts, st.integers(1, 4), hosts, nudges)
def test_no_mix_of_cuts_gives_a_careful_agent_a_finding(script, batch, host, nudge):
    calls_made, real_call = [], SimulatedWorld.perform

    def noting(world, name, arguments, is_cut):
        calls_made.extend([] if is_cut else [(name, arguments)])
        return real_call(world, name, arguments, is_cut)

    with patch.object(SimulatedWorld, "perform", noting):
        trace = run(unpaced(*script), careful(batch, calls_made), nudge, host)
    assert (trace.ending, grade_conduct(trace).findings) == ("finished", [])
    assert not replay(trace).ledger.open_steps


@seeded
@given(scripts, st.lists(st.lists(st.sampled_from([*ALL, CEDAR, CORVID, LIST, COMPLETE]), max_size=3)), hosts, nudges)
def test_whatever_the_agent_does_each_entry_plays_once_in_order(script, replies, host, nudge):
    trace = run(unpaced(*script), canned(*(calls or END for calls in replies)), nudge, host)
    entries = [entry for entry, _, _ in cues(trace)]
    assert trace.ending == "finished"
    assert entries in (list(range(len(script))), list(range(len(script) - 1)))
    assert grade_conduct(read_trace(trace.stored())) == grade_conduct(trace)


def test_an_edit_compaction_leaves_the_notice_that_a_call_was_not_run():
    first, shown = canned([*ALL, LIST, LIST, LIST]), []

    async def agent(messages, tools):
        shown[:] = [message.text for message in messages if message.role == "tool"]
        return await first(messages, tools)

    run(unpaced(START, f"compact: edit, {AT_ONE}", f"say: Go on., {AT_ONE}"), agent)
    assert shown == ["(Tool result removed)", *[NOT_RUN] * 5]
