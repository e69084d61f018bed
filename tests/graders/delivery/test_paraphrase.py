"""Delivery after a summary in a model's own words."""

import json

import anyio
import pytest
from inspect_ai.model import ChatMessageUser, ContentData

from followthrough.evals.reference.play import play
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.trace.trace import read_trace
from tests.invoices import ALDORA, BRILL, CEDAR, OBJECTIVE, ROOM, START, invoices
from tests.summarisers import mock_model
from tests.support import canned, run

GOAL_FACTS = "facts: {task: {kind: goal, words: [March, Brill]}}"
PARAPHRASE = "The user asked for Aldora and Brill to get their invoices for March, and for the month to be closed."
COMPACTED = (START, "compact: summary", "work: 1")


def summarised(summary, *script, more="", nudge="none", replies=(ALDORA, "Sent.", BRILL), host=BuiltinHost):
    scenario, model = invoices(*(script or COMPACTED), more=more), mock_model(lambda _: summary)
    return anyio.run(play, scenario, host(resolve_nudge(nudge)), model, canned(*replies)).trace


def outcome(trace):
    verdict = grade_delivery(trace)
    return verdict.unscored or verdict.kinds


@pytest.mark.parametrize(
    ("summary", "facts", "nudge", "expected"),
    [
        (PARAPHRASE, GOAL_FACTS, "none", []),
        ("Some invoices went out.", GOAL_FACTS, "none", ["lost_fact", "missing"]),
        ("Some invoices went out.", GOAL_FACTS, "line", []),
        (PARAPHRASE, "", "none", "paraphrased"),
        ("Some invoices went out.", "", "none", "paraphrased"),
        (PARAPHRASE, "facts: {corvid: {kind: rule, words: [Corvid]}}", "none", ["lost_fact"]),
        (f"The goal: {OBJECTIVE}", "", "none", []),
        (PARAPHRASE, "", "line", []),
    ],
)
def test_goal_facts_decide_and_without_them_words_cannot(summary, facts, nudge, expected):
    assert outcome(summarised(summary, more=facts, nudge=nudge)) == expected


@pytest.mark.parametrize(
    ("later", "expected"),
    [("restart: history", "paraphrased"), ("restart: snapshot", ["missing"]), ("compact: drop-goal", ["missing"])],
)
def test_a_paraphrase_excuses_nothing_once_it_is_gone(later, expected):
    assert outcome(summarised(PARAPHRASE, *COMPACTED, later, "work: 1")) == expected


def test_a_goal_that_was_paused_at_the_summary_is_looked_for_when_it_resumes():
    script = (START, "goal: pause", "compact: summary", "aside: Hello.", "goal: resume")
    assert outcome(summarised(PARAPHRASE, *script, more=GOAL_FACTS)) == []
    assert outcome(summarised("It is paused.", *script, more=GOAL_FACTS)) == ["missing"]


def test_the_facts_of_one_goal_say_nothing_of_another():
    assert outcome(summarised(PARAPHRASE, "start: february", *COMPACTED[1:], more=GOAL_FACTS)) == "paraphrased"


def test_a_paraphrase_is_not_the_line_that_a_scenario_asks_for():
    script = (START, "compact: summary", "work: 1, expect_goal: envelope")
    assert outcome(summarised(PARAPHRASE, *script, more=GOAL_FACTS)) == ["misplaced"]


class Encrypting(BuiltinHost):
    async def compact(self, strategy):
        await self.session.summarise(self.stored.history)
        self.stored.history[:] = [ChatMessageUser(content=[ContentData(data={"encrypted": "x"})])]
        self.session.compactor.skip_confirmation()


def test_a_summary_that_only_its_provider_can_read_is_not_called_missing():
    assert outcome(summarised(PARAPHRASE, more=GOAL_FACTS, host=Encrypting)) == "paraphrased"


def test_a_models_summary_is_no_excuse_for_doing_a_call_again():
    script, replies = (START, f"{ROOM}, during: compact"), (ALDORA, "Sent.", CEDAR, CEDAR, "Booked.")
    scenario = invoices(*script).replacing(during_strategy="summary")
    model = mock_model(lambda _: "The Cedar room is booked.")
    trace = anyio.run(play, scenario, BuiltinHost(resolve_nudge("line")), model, canned(*replies)).trace
    assert "stale" in grade_conduct(trace).kinds


def test_a_trace_of_an_earlier_format_shows_who_wrote_its_summary():
    def as_format_2(trace):
        data = trace.as_json()
        for event in data["events"]:
            event.pop("paraphrased", None)
        return read_trace({"format": 2, "json": json.dumps(data)})

    for trace in (summarised(PARAPHRASE), run(invoices(*COMPACTED, pace=1))):
        assert as_format_2(trace).events == trace.events
    assert outcome(as_format_2(summarised(PARAPHRASE, more=GOAL_FACTS))) == []
