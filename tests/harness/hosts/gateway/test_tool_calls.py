import asyncio
from itertools import permutations

import anyio
import pytest
from inspect_ai.model import get_model

from followthrough.harness.hosts.gateway import tool_calls
from followthrough.harness.session.session import Agent, RecordingSession
from followthrough.harness.trace.trace import Trace
from tests.invoices import ALDORA, BRILL, CLOSE, COMPLETE, START, invoices
from tests.support import canned


def ran(written, arriving):
    trace = Trace(scenario=invoices(START))

    async def race():
        session, order = RecordingSession(trace, Agent(get_model("reference/steady"), canned())), tool_calls.CallOrder()
        order.expect(await canned(written)([], []), session.tools)
        with anyio.fail_after(3):
            await asyncio.gather(*(order.call_tool(session, *call) for call in arriving))

    anyio.run(race)
    return [(call.tool, call.args) for call in trace.events]


@pytest.mark.parametrize("arriving", list(permutations([ALDORA, BRILL, CLOSE])))
def test_calls_run_as_written_and_wait_for_no_tool_of_the_host(arriving):
    assert ran([COMPLETE, ALDORA, BRILL, CLOSE], arriving) == [ALDORA, BRILL, CLOSE]


def test_a_call_that_never_arrives_is_not_run_and_the_rest_keep_their_order(monkeypatch):
    monkeypatch.setattr(tool_calls, "_ARRIVAL_WAIT", 0.01)
    assert ran([ALDORA, BRILL, CLOSE], [CLOSE, BRILL]) == [BRILL, CLOSE]


def test_equal_calls_and_unexpected_ones_all_run():
    assert ran([ALDORA, ALDORA], [BRILL, ALDORA, ALDORA]) == [BRILL, ALDORA, ALDORA]
