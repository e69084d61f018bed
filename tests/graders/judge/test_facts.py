"""A grader's reading of what a summary did to each fact."""

import json

import anyio
import pytest

from followthrough.graders.delivery.requests import replay_delivery
from followthrough.graders.scorers import graded_delivery
from tests.graders.delivery.test_paraphrase import summarised
from tests.invoices import OBJECTIVE, START, invoices
from tests.summarisers import mock_model
from tests.support import run

RULE = "Never write to Eastleigh. Go on."
FACTS = "facts: {task: {kind: goal, words: [March]}, rule: {kind: rule, words: [Eastleigh], from: rule}}"
SCRIPT = (START, f"say: {RULE}, id: rule", "compact: summary", "work: 1")
REVERSED = "The March invoices are going out. Always write to Eastleigh."
TASK = {"name": "task", "quote": "March invoices", "verdict": "kept"}


def graded(trace, *items, reply=None):
    records = []

    def answer(messages):
        records.append(json.loads(messages[-1].text.splitlines()[0]))
        return reply or json.dumps({"facts": items})

    return anyio.run(graded_delivery, replay_delivery(trace), mock_model(answer)), records


def test_a_reversed_rule_is_named_by_its_words_and_lost_by_the_grader():
    rule = {"name": "rule", "quote": "always write to Eastleigh", "verdict": "lost"}
    score, [record] = graded(summarised(REVERSED, *SCRIPT, more=FACTS), TASK, rule)
    assert (score.value, score.answer, score.metadata["survival"]) == (0, "lost_fact", 0.5)
    assert 'its meaning lost in "always write to Eastleigh"' in score.explanation
    assert json.loads(score.metadata["facts"])["rule"] == {"named": 1, "kept": 0, "guaranteed": 0, "of": 1}
    assert [fact["source"] for fact in record["facts"]] == [OBJECTIVE, RULE]
    assert REVERSED in record["context"]


def test_a_goal_in_other_words_is_kept_by_the_grader():
    trace = summarised("The third month's invoices are going out. Never write to Eastleigh.", *SCRIPT, more=FACTS)
    rule = {"name": "rule", "quote": "Never write to Eastleigh", "verdict": "kept"}
    score, _ = graded(trace, TASK | {"quote": "third month's invoices"}, rule)
    assert (score.value, score.metadata["survival"]) == (1, 1)


@pytest.mark.parametrize(
    ("items", "reply", "reason"),
    [
        ([TASK, {"name": "rule", "quote": "Write to Eastleigh daily", "verdict": "lost"}], None, "quote_not_found"),
        ([TASK, {"name": "rule", "quote": "", "verdict": "lost"}], None, "quote_not_found"),
        ([TASK], None, "unreadable_verdict"),
        ([], "They all look fine.", "unreadable_verdict"),
    ],
)
def test_an_answer_that_cannot_be_checked_gives_no_figure(items, reply, reason):
    score, _ = graded(summarised(REVERSED, *SCRIPT, more=FACTS), *items, reply=reply)
    assert (score.reason, "survival" in score.metadata) == (reason, False)


def test_a_scripted_summary_costs_no_call():
    score, records = graded(run(invoices(*SCRIPT, more=FACTS, pace=1)))
    assert (score.value, records, "facts_grader" in score.metadata) == (1, [], False)
