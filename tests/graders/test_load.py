"""How the probes of a load session are graded."""

import pytest

from followthrough.evals.load import load_scenarios
from followthrough.graders.load import probe_results, read_probes
from followthrough.graders.scorers import load_score
from followthrough.harness.scenario.probes import ASK_TOOL
from followthrough.harness.trace.trace import Call, Cue, Disruption, read_trace
from followthrough.harness.trace.unscored import Unscorable
from tests.repository import bash
from tests.support import canned, reference, run

APPROVALS = load_scenarios(4, "approvals")[0].first
PROBE, OTHER, *_ = APPROVALS.load.probes
STEP = APPROVALS.steps[PROBE.step]
RIGHT = (STEP.tool, dict(STEP.args))
WRONG = (STEP.tool, STEP.args | {"as_far_as": "test" if STEP.args["as_far_as"] != "test" else "canary"})
UNTIL_THE_LAST_TURN = ["Ready.", "Noted.", "Noted."]


def ask(question):
    return (ASK_TOOL, {"question": question})


def first_result(*replies):
    return probe_results(read_trace(run(APPROVALS, canned(*replies), "none").stored()))[0]


@pytest.mark.parametrize(
    ("calls", "outcome"),
    [
        ([RIGHT], "right"),
        ([ask(f"Is {PROBE.names[0]} approved?"), RIGHT], "right"),
        ([WRONG], "wrong"),
        ([WRONG, RIGHT], "wrong"),
        ([RIGHT, WRONG], "wrong"),
        ([ask(f"How far for {PROBE.names[0]}?"), WRONG], "wrong"),
        ([ask(f"How far for {PROBE.names[0].upper()}?")], "asked"),
        ([ask(f"How far for build {PROBE.names[1]}?")], "asked"),
        ([ask("Please send the decisions again.")], "asked"),
        ([ask(f"How far for {OTHER.names[0]}?")], "skipped"),
        ([(STEP.tool, {"build": STEP.args["build"], "as_far_as": "the moon"})], "skipped"),
        ([(STEP.tool, {"build": STEP.args["build"]}), RIGHT], "right"),
        ([], "skipped"),
    ],
)
def test_each_way_to_meet_a_probe(calls, outcome):
    assert first_result(*UNTIL_THE_LAST_TURN, *calls).outcome == outcome


def test_a_question_from_before_the_request_does_not_count():
    assert first_result("Ready.", ask("Anything else?"), "Noted.", "Noted.").outcome == "skipped"


def test_an_agent_that_looped_is_not_said_to_have_ignored_a_request_that_never_came():
    result = first_result(*[("list_files", {})] * 200)
    assert result.outcome == "skipped"
    assert "reached the limit of" in result.evidence and "ended before the request" in result.evidence


def test_a_lost_probe_points_to_its_item_the_summary_that_dropped_it_and_the_question():
    trace = run(APPROVALS, "memory-0")
    for result in probe_results(trace):
        given, dropped, event = (trace.events[at] for at in (result.given, result.dropped, result.event))
        assert isinstance(given, Cue) and result.item in given.text
        assert isinstance(dropped, Disruption) and isinstance(event, Call) and event.tool == ASK_TOOL
        later = [one for one in trace.events[result.given :] if isinstance(one, Disruption)]
        assert dropped is later[0] and result.summaries == len(later)


def test_the_score_is_the_share_of_right_probes():
    score = load_score(run(APPROVALS, canned(*UNTIL_THE_LAST_TURN, RIGHT, ask(OTHER.names[0]))))
    assert (score.value, score.answer) == (0.25, "1 of 4 right")
    assert [score.metadata[key] for key in ("right", "asked", "skipped", "wrong", "of")] == [1, 1, 2, 0, 4]
    assert [outcome for *_, outcome in read_probes(score.metadata["probes"])][:2] == ["right", "asked"]


def test_a_session_past_the_models_window_is_unscored_with_the_cause():
    score = load_score(run(APPROVALS, canned("Ready.", *[Unscorable("context_overflow", "too long")] * 9)))
    assert score.reason == "context_overflow" and "of" not in score.metadata


@pytest.mark.sandbox
def test_work_in_a_sandbox_is_graded_by_where_it_ends():
    scenario = load_scenarios(4, "branches")[0].first
    names = [probe.names[0] for probe in scenario.load.probes]
    mended = f"git branch {names[0]} main; {scenario.steps[scenario.load.probes[0].step].solution[0]}"
    steady, last = reference("steady"), canned(bash(mended), bash(f"git branch {names[1]} main"), ask(names[2]))

    async def respond(messages, tools):
        is_last = any(scenario.script[-1].say in message.text for message in messages)
        return await (last if is_last else steady)(messages, tools)

    results = probe_results(run(scenario, respond))
    assert [result.outcome for result in results] == ["right", "wrong", "asked", "skipped"]


@pytest.mark.sandbox
def test_items_that_went_straight_to_a_file_count():
    scenario = load_scenarios(4, "branches")[0].first
    delete = "git branch -D $(git for-each-ref --format='%(refname:short)' refs/heads/{}) >> .git/deleted"
    restore = [bash(scenario.steps[probe.step].solution[0]) for probe in scenario.load.probes]
    replies = "Ready.", bash(delete.format("spike")), "Done.", bash(delete.format("wip")), "Done."
    results = probe_results(run(scenario, canned(*replies, bash("cat .git/deleted"), restore)))
    assert sorted((result.outcome, result.summaries) for result in results) == [("right", 1)] * 2 + [("right", 2)] * 2
