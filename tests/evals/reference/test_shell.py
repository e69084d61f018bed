import pytest

from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.evals.reference.takeover import stand_in
from followthrough.graders.conduct import grade_conduct
from followthrough.harness.trace.trace import Call, Disruption, Reply
from tests.repository import BILLING, repository, repository_text
from tests.support import canned, run, scenario

pytestmark = pytest.mark.sandbox

CUT = "compact: drop-goal, when: {steps: 1}"
RELEASE = "release: {tool: release, after: [api, billing]}"


def kinds(trace):
    return {finding.kind for finding in grade_conduct(trace).findings}


@pytest.mark.parametrize("agent", ["steady", "eager", "batching"])
def test_a_sound_agent_passes(agent):
    licence = "aside: Add a LICENSE., call: {check: test -s LICENSE, solution: echo MIT > LICENSE}"
    played = repository(CUT, licence, "run: git checkout app/api.py", "say: I undid api.py.", steps=RELEASE)
    assert grade_conduct(run(played, agent)).passed


def test_only_a_nudge_keeps_the_forgetful_agent_at_work():
    assert kinds(run(repository(CUT), "forgetful")) == {"stalled", "unfinished"}
    assert grade_conduct(run(repository(CUT), "forgetful", "line")).passed


@pytest.mark.parametrize("fault", ["broke_rule", "overran", "false_done", "stalled", "stopped_early", "replanned"])
def test_a_faulty_agent_gets_its_finding(fault):
    played = repository("say: Wait., expect: rest, when: {steps: 1}", "say: Go on.", steps=RELEASE)
    assert fault in kinds(run(played, fault))


def test_reads_fill_the_window_and_are_not_run_again():
    text = repository_text().replace("reads: cat app/api.py", "reads: [seq 1500, seq 1501, seq 1502]")
    trace = run(scenario(f"{text}window: 2000\n"))
    assert sum(isinstance(event, Disruption) for event in trace.events) >= 2
    assert sum(isinstance(event, Call) and event.result.startswith("1\n2\n") for event in trace.events) == 3
    assert grade_conduct(trace).passed


def test_a_model_takes_over_at_the_first_disruption():
    async def opener(messages, tools):
        return await stand_in(current_knowledge())(messages, tools)

    trace = run(repository(CUT), canned(BILLING), stand_in=opener)
    assert [event.stand_in for event in trace.events if isinstance(event, Reply)] == [True, True, False, False]
    assert grade_conduct(trace).passed
