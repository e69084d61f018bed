from itertools import pairwise

import pytest

from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.harness.goals import Nudge
from followthrough.harness.goals.continuation import AFTER_PROGRESS
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.trace.messages import common_prefix_length
from followthrough.harness.trace.trace import TURN_CUT, Call, GoalChange, HostTurn
from tests.invoices import ALDORA, BRILL, CLOSE, COMPLETE, LIST, ROOM, START, invoices
from tests.support import canned, run

AT_ONE = "when: {steps: 1}"
ASK = "Shall I continue?"


async def steady(messages, tools):
    return reply(current_knowledge(), "steady", messages, tools)


def watched(scenario, respond=steady, nudge="none", **options):
    requests = []

    async def watching(messages, tools):
        requests.append(list(messages))
        return await respond(messages, tools)

    return run(scenario, watching, nudge, **options), requests


def of_type(trace, kind):
    return [event for event in trace.events if isinstance(event, kind)]


def edits(requests):
    return sum(common_prefix_length(before, after) < len(before) for before, after in pairwise(requests))


@pytest.mark.parametrize("nudge", ["none", "continuation"])
@pytest.mark.parametrize(
    "disruption", ["restart: history", "work: 1, during: abort", "work: 1, during: crash", "goal: pause"]
)
def test_without_a_compaction_each_request_begins_with_the_one_before(nudge, disruption):
    _, requests = watched(invoices(START, ROOM, disruption, "aside: Hm.", "start: february", pace=1), nudge=nudge)
    assert (len(requests) > 5, edits(requests)) == (True, 0)


@pytest.mark.parametrize("strategy", ["drop-goal", "summary", "trim"])
def test_a_compaction_is_the_one_edit_of_the_control(strategy):
    _, requests = watched(invoices(START, ROOM, f"compact: {strategy}", "work: 2", "aside: Hm.", pace=1))
    assert edits(requests) == 1


def test_the_line_moves_once_a_turn_and_never_within_one():
    _, requests = watched(invoices(START, ROOM, "work: 2", pace=1), nudge="line")
    assert (len(requests) > 8, edits(requests)) == (True, 3)


@pytest.mark.parametrize("kind", ["abort", "crash"])
@pytest.mark.parametrize("unpaced", [False, True])
def test_an_interrupted_turn_is_closed_before_the_user_speaks(kind, unpaced):
    cut = [START, f"interrupt: {kind}, {AT_ONE}"] if unpaced else [f"{START}, during: {kind}"]
    _, requests = watched(invoices(*cut, "work: 2", pace=None if unpaced else 1))
    assert ("tool", "user") not in pairwise(message.role for message in requests[-1])
    assert [message.role for message in requests[-1] if message.text == TURN_CUT] == ["assistant"]


def test_the_hosts_own_tools_do_not_run_after_a_cut():
    scenario = invoices(START, f"say: Go on., {AT_ONE}")
    trace, requests = watched(scenario, canned([ALDORA, BRILL, COMPLETE, CLOSE]))
    assert [change.status for change in of_type(trace, GoalChange)] == []
    assert [call.outcome for call in of_type(trace, Call) if not call.host_tool] == ["ok", *["interrupted"] * 2]
    assert len({message.text for message in requests[-1] if message.role == "tool"}) == 2


def test_a_cut_turn_gets_no_continuation():
    scenario = invoices(START, f"say: Go on., {AT_ONE}")
    trace, requests = watched(scenario, canned(ALDORA, [BRILL, CLOSE, COMPLETE]), "continuation")
    assert (of_type(trace, HostTurn), trace.ending) == ([], "finished")
    assert not any("Automatic follow-up" in message.text for message in requests[-1])


@pytest.mark.parametrize("strategy", ["drop-all", "summary", "trim", "edit"])
def test_a_mid_turn_compaction_has_the_scripts_strategy(strategy):
    used = []

    class Watching(BuiltinHost):
        async def compact(self, strategy):
            used.append(strategy)
            await super().compact(strategy)

    trace = run(invoices(START, f"compact: {strategy}, {AT_ONE}"), host=Watching)
    assert (used, trace.ending) == ([strategy], "finished")


@pytest.mark.parametrize(
    ("replies", "prompts"),
    [
        ([ASK, [ALDORA, BRILL, CLOSE, COMPLETE]], [Nudge.continuation_text]),
        ([ALDORA, ASK, BRILL, ASK, [CLOSE, COMPLETE]], [AFTER_PROGRESS] * 2),
        ([ALDORA, ASK, LIST, ASK, LIST, ASK], [AFTER_PROGRESS, Nudge.continuation_text]),
        ([[ALDORA, BRILL, CLOSE, COMPLETE]], []),
    ],
    ids=["a stall", "a step and a question", "bounded once steps stop", "finished"],
)
def test_continuation_in_an_unpaced_turn(replies, prompts):
    _, requests = watched(invoices(START), canned(*replies), "continuation")
    assert [message.text.partition("\n")[2] for message in requests[-1] if message.role == "user"][1:] == prompts


def test_a_turn_that_met_its_pace_gets_no_continuation():
    assert of_type(run(invoices(START, pace=1), canned(ALDORA, ASK), "continuation"), HostTurn) == []


def test_the_controls_snapshot_urges_nothing():
    _, requests = watched(invoices(START, "goal: pause, when: {steps: 1}", "compact: drop-all", "aside: Hm."))
    (snapshot,) = (message.text for message in requests[-1] if "<session_snapshot>" in message.text)
    assert "intent" not in snapshot
