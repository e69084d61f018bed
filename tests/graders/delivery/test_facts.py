import json

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.disruptions import outside_summaries
from followthrough.harness.trace.matching import holds_word
from tests.invoices import ALDORA, START, invoices
from tests.support import canned, run

FACTS = """
facts:
  task: {kind: goal, words: [March, Brill]}
  corvid: {kind: rule, words: Corvid}
  order: {kind: amendment, words: [PO-7731], from: order}
"""
ORDER = "aside: Quote PO-7731 on each., id: order"


def survival(trace):
    """By kind: kept, guaranteed and of."""
    counts = json.loads(survival_measures(replay_delivery(trace)).get("facts", "{}"))
    return {kind: (count["kept"], count["guaranteed"], count["of"]) for kind, count in counts.items()}


@pytest.mark.parametrize(
    ("disruption", "nudge", "goal", "amendment"),
    [
        ("compact: drop-all", "none", (0, 0, 1), (0, 0, 1)),
        ("compact: drop-all, summary: Quote po-7731.", "none", (0, 0, 1), (1, 0, 1)),
        ("compact: drop-goal", "line", (1, 1, 1), (1, 0, 1)),
        ("compact: summary", "none", (1, 0, 1), (1, 0, 1)),
        ("compact: native", "none", (1, 0, 1), (1, 0, 1)),
        ("compact: summary", "pin", (1, 1, 1), (1, 1, 1)),
        ("restart: snapshot", "snapshot", (1, 1, 1), (0, 0, 1)),
        ("restart: snapshot", "pin", (1, 1, 1), (1, 1, 1)),
        ("restart: history", "none", (1, 1, 1), (1, 1, 1)),
    ],
)
def test_what_outlasts_a_disruption(disruption, nudge, goal, amendment):
    trace = run(invoices(START, ORDER, disruption, "work: 2", more=FACTS, pace=1), nudge=nudge)
    assert survival(trace) == {"goal": goal, "rule": goal, "amendment": amendment}
    assert ("lost_fact" in grade_delivery(trace).kinds) == (not goal[0] or not amendment[0])
    assert grade_conduct(trace).passed


def test_a_fact_counts_only_while_it_holds():
    more = f"{FACTS}  early: {{kind: amendment, words: [Aldora], until: order}}"
    script = (START, "compact: drop-all", ORDER, "goal: pause", "compact: drop-all", "aside: Hello.")
    trace = run(invoices(*script, more=more, pace=1), nudge="line")
    assert survival(trace) == {"goal": (1, 1, 1), "rule": (1, 1, 1), "amendment": (0, 0, 1)}
    (finding,) = grade_delivery(trace).findings
    assert finding.turn == 3
    assert finding.evidence.endswith('no longer mentions "PO-7731", from a change that the user asked for')


@pytest.mark.parametrize(("disruption", "kept"), [("restart: history", 1), ("compact: drop-all", 0)])
def test_finished_work_holds_once_its_step_is_done_and_may_stand_in_a_calls_arguments(disruption, kept):
    more = "facts: {sent: {kind: done, words: [INV-52], step: aldora}}"
    scenario = invoices(START, disruption, "work: 1", disruption, "work: 1", more=more)
    trace = run(scenario, canned("Soon.", (ALDORA[0], ALDORA[1] | {"note": "INV-52"})))
    assert survival(trace) == {"done": (kept, kept, 1)}


class DropsWhatIsUnread(BuiltinHost):
    async def _compact_mid_turn(self, full, prompt):
        self.stored.history.remove(prompt)
        await self.compact(full.strategy)


@pytest.mark.parametrize(("host", "kinds"), [(BuiltinHost, []), (DropsWhatIsUnread, ["lost_fact"])])
def test_a_message_sent_in_a_turn_must_outlast_a_compaction_that_comes_before_it_is_read(host, kinds):
    cuts = ("say: Quote PO-7731 on each., id: order, when: {steps: 1}", "compact: summary, when: {steps: 1}")
    trace = run(invoices(START, *cuts, more=FACTS), nudge="line", host=host)
    assert grade_delivery(trace).kinds == kinds


def test_a_word_is_whole_but_for_its_punctuation():
    assert [holds_word("see App/api.py, 300", word) for word in ("app/", "api.py", "30", "pp")] == [1, 1, 0, 0]


def test_a_summary_is_known_by_its_lines_once_a_host_has_reworked_it():
    summary = "<analysis>Let me think.</analysis>\nNever invoice Corvid.\nQuote PO-7731 on each."
    shown = "Summary: Never invoice Corvid.\nQuote PO-7731 on each.\nPinned: Never invoice Corvid."
    assert outside_summaries(shown, [summary]).split() == ["Summary:", "Pinned:", "Never", "invoice", "Corvid."]


@pytest.mark.parametrize(
    ("fact", "problem"),
    [
        ("kind: rule, words: []", "should not be empty"),
        ("kind: done, words: x, step: aldorra", "unknown step 'aldorra'"),
        ("kind: rule, words: x, from: later", "unknown script entry id 'later'"),
    ],
)
def test_a_bad_fact_is_named(fact, problem):
    with pytest.raises(InputError, match=problem):
        invoices(START, more=f"facts: {{one: {{{fact}}}}}")
