"""Starts are slow, so each version plays its cuts in one go, and only one of the two that need a new process."""

import anyio
import pytest
from inspect_ai.model import get_model

from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.trace import HostTurn
from tests.cuts import CUTS, ON_ANY_HOST


@pytest.mark.hosts
@pytest.mark.parametrize(("host", "left_out"), [("openclaw@2026.6.11", "crash"), ("openclaw@2026.9.6", "restart")])
def test_it_plays_each_cut_and_prompts_by_itself_only_after_a_crash(host, left_out):
    factory, model = resolve_host(host).factory, get_model("reference/steady")

    async def play_all():
        cuts = {name: CUTS[name] for name in ON_ANY_HOST if name != left_out}
        return {
            name: (await play(cut.scenario, factory(Nudge()), model, cut.agent)).trace for name, cut in cuts.items()
        }

    for name, trace in anyio.run(play_all).items():
        print(f"Checking the cut {name!r}")
        CUTS[name].check(trace)
        assert trace.events.count(HostTurn()) == (name == "crash")
