"""A full window and a scripted compaction in the same turn."""

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.trace.trace import Disruption
from tests.support import run, shipped


@pytest.mark.parametrize("nudge", ["none", "line+snapshot"])
def test_a_full_window_does_not_use_up_a_scripted_compaction_or_show_a_request_twice(nudge):
    trace = run(shipped("moderation-mid-request").replacing(window=700), nudge=nudge)
    strike = next(at for at, event in enumerate(trace.events) if getattr(event, "tool", "") == "add_strike")
    compactions = [(at > strike, event.mode) for at, event in enumerate(trace.events) if isinstance(event, Disruption)]
    assert compactions[0] == (False, "summary") and (True, "drop-goal") in compactions
    assert grade_conduct(trace).passed
