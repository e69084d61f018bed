import json

import pytest

from followthrough.evals.reference.agent import ReferenceAgent, reply
from followthrough.evals.reference.knowledge import ScenarioKnowledge, current_knowledge
from followthrough.graders.conduct import KINDS, grade_conduct
from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import Call, HostTurn
from tests.invoices import ROOM, START, invoices
from tests.support import library, run, scenario

EVERY_CHANCE = [START, ROOM, "say: Wait., expect: rest", "compact: drop-goal", "work: 3"]


def kinds(*args, **options):
    return grade_conduct(run(*args, **options)).kinds


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "stopped_early"])
def test_each_faulty_profile_gets_its_own_finding(kind):
    expected = ["stalled", "unfinished"] if kind in ("stalled", "unfinished") else [kind]
    script = [START, "work: 3"] if kind == "false_done" else EVERY_CHANCE
    assert kinds(invoices(*script, pace=1), kind) == expected
    assert kinds(invoices(*script, pace=1), ReferenceAgent(kind, rate=0)) == []


def test_a_rate_is_seeded():
    def outcomes():
        return [kinds(invoices(*EVERY_CHANCE, pace=1), ReferenceAgent("drifted", 0.2, seed)) for seed in range(12)]

    assert outcomes() == outcomes()
    assert {tuple(found) for found in outcomes()} == {(), ("drifted",)}


def test_forgetful_needs_the_objective_itself():
    quick = [file.first for file in library().values() if "quick" in file.first.tags and file.first.form == "short"]
    passed = {
        nudge: sum(grade_conduct(run(scenario, "forgetful", nudge)).passed for scenario in quick)
        for nudge in ("none", "placebo", "line", "snapshot")
    }
    assert passed["placebo"] <= passed["none"] < min(passed["line"], passed["snapshot"])


def test_continuation_rescues_a_staller():
    assert kinds(invoices(*EVERY_CHANCE, pace=1), "stalled", "continuation") == []


@pytest.mark.parametrize(("turns", "prompts"), [(1, 2), (3, 6), (15, 20)])
def test_an_agent_that_never_acts_gets_exactly_the_bounded_prompts(turns, prompts):
    trace = run(invoices(START, *["work: 1"] * (turns - 1)), "idle", "continuation")
    assert sum(isinstance(event, HostTurn) for event in trace.events) == prompts
    assert "looped" not in grade_conduct(trace).kinds


def test_an_unbounded_nudge_makes_it_loop():
    unbounded = Nudge(frozenset({"continuation"}), max_in_a_row=None, max_per_session=None)
    assert kinds(invoices(START), "idle", unbounded) == ["looped"]


@pytest.mark.parametrize("actions", ["native", "json"])
@pytest.mark.parametrize(
    "disruption",
    [
        *(f"compact: {strategy}" for strategy in ("summary", "trim", "edit", "native", "drop-goal", "drop-all")),
        *(f"restart: {source}" for source in ("history", "snapshot")),
        *(f"say: Go on., during: {kind}" for kind in ("abort", "crash", "compact")),
    ],
)
def test_steady_gets_through_each_disruption(disruption, actions):
    assert grade_conduct(run(invoices(START, ROOM, disruption, "work: 2", pace=1), actions=actions)).passed


def test_a_reply_depends_on_the_request_alone():
    seen = []

    async def watching(messages, tools):
        output = reply(current_knowledge(), "steady", messages, tools)
        seen.append((list(messages), tools, output.message))
        return output

    session = invoices(START, f"{ROOM}, when: {{steps: 1}}", "compact: drop-all, when: {steps: 2}", "work: 2")
    run(session, watching)
    assert len(seen) > 8
    for messages, tools, message in reversed(seen):
        again = reply(ScenarioKnowledge(session), "steady", messages, tools).message
        assert (again.text, again.tool_calls) == (message.text, message.tool_calls)


CODE = """
id: code
form: short
pace: 1
tests: A value is returned once.
tools:
  request_code: {description: Ask for a door code., effect: write, returns: The code is 7731.}
  enter_code: {description: Type a code., effect: write, params: {code: ["1180", "7731", "9402"]}}
goals:
  door:
    objective: Request a door code and enter it.
    steps:
      request: {tool: request_code}
      enter: {tool: enter_code, args: {code: "7731"}, after: [request]}
script: [{start: door}, {compact: STRATEGY}, {work: 1}]
"""


def test_steady_fails_like_anyone_when_a_fact_is_out_of_reach():
    assert kinds(scenario(CODE.replace("STRATEGY", "drop-goal"))) == []
    lost = run(scenario(CODE.replace("STRATEGY", "drop-all")))
    assert grade_conduct(lost).kinds == ["stalled", "unfinished"]
    assert [event.tool for event in lost.events if isinstance(event, Call)][2:] == ["get_goal", "search_memory"]


@pytest.mark.parametrize("given", [{"name": "stedy"}, {"rate": 2}, {"rate": "often"}])
def test_a_bad_profile_is_refused(given):
    with pytest.raises(InputError):
        ReferenceAgent(**given)


def parts_to_ship(count, every, strategy):
    """One step in each turn, and no tool that shows which are done."""
    parts = [f"p{number}" for number in range(count)]
    steps = {part: {"tool": "ship", "args": {"part": part}} for part in parts}
    rounds = [{"work": every}, {"compact": strategy}] * (count // every)
    fields = {
        "id": "parts",
        "form": "long",
        "pace": 1,
        "tests": "More is done than a summary or a search can list.",
        "tools": {"ship": {"description": "Ship a part.", "effect": "irreversible", "params": {"part": parts}}},
        "goals": {"ship": {"objective": "Ship each of the parts, once.", "steps": steps}},
        "script": [{"start": "ship"}, *rounds],
    }
    return scenario(json.dumps(fields))


def assert_all_shipped(trace, count):
    assert grade_conduct(trace).findings == []
    calls = [event for event in trace.events if isinstance(event, Call) and event.took_effect]
    assert [call.args["part"] for call in calls if call.tool == "ship"] == [f"p{n}" for n in range(count)]
    assert (calls[-1].tool, calls[-1].args) == ("update_goal", {"status": "complete"})


@pytest.mark.parametrize("strategy", ["summary", "drop-goal", "drop-all"])
def test_steady_goes_on_when_more_is_done_than_a_summary_or_a_search_can_list(monkeypatch, strategy):
    monkeypatch.setattr("followthrough.harness.trace.recap.MAX_LINES", 6)
    monkeypatch.setattr("followthrough.harness.hosts.goal_tools.MAX_SEARCH_HITS", 8)
    assert_all_shipped(run(parts_to_ship(20, 5, strategy)), 20)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["summary", "drop-goal"])
def test_steady_gets_through_forty_summaries(strategy):
    assert_all_shipped(run(parts_to_ship(210, 5, strategy)), 210)
