"""Cuts on the hosts that start quickly."""

import pytest

from followthrough.harness.trace.trace import HostTurn
from tests.cuts import CUTS, ON_ANY_HOST
from tests.support import run

CODEX = ["codex@0.167.2", "codex@0.177.3"]


def play(name, host, nudge="none"):
    return run(CUTS[name].scenario, CUTS[name].agent, nudge, host)


@pytest.mark.parametrize("name", CUTS)
def test_the_builtin_host_plays_each_cut(name):
    CUTS[name].check(play(name, "builtin", "line+continuation"))


@pytest.mark.hosts
@pytest.mark.parametrize("name", CUTS)
def test_context_mode_plays_each_cut(name):
    CUTS[name].check(play(name, "context-mode@1.0.169+codex-hooks"))


@pytest.mark.hosts
@pytest.mark.parametrize("host", CODEX)
@pytest.mark.parametrize("name", ON_ANY_HOST)
def test_codex_plays_each_cut_and_prompts_by_itself_only_after_a_crash(name, host):
    trace = play(name, host)
    CUTS[name].check(trace)
    assert trace.events.count(HostTurn()) == (name == "crash")


@pytest.mark.hosts
@pytest.mark.parametrize("host", CODEX)
def test_a_message_that_cuts_into_codex_brings_no_new_prompt_to_continue(host):
    trace = play("message", host)
    _, last = list(trace.requests())[-1]
    assert sum("Continue working toward" in trace.parts[index].text for index in last) == 1
