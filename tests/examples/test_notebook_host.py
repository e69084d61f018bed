import pytest
from inspect_ai import eval

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.conformance import check_host
from followthrough.harness.scenario.load import SHIPPED
from tests.invoices import START, invoices
from tests.support import run, shipped

HOST = "examples.notebook_host:NotebookHost"


def test_it_conforms():
    not_passed = {result.name: result.outcome for result in check_host(HOST) if result.outcome != "passed"}
    left_out = ("budget", "restart:snapshot", "nudge snapshot", "nudge continuation", "nudge system")
    assert not_passed == dict.fromkeys(left_out, "skipped")


def test_its_pinned_note_keeps_a_forgetful_agent_going_where_the_builtin_control_does_not():
    scenario = shipped("compaction-short-objective")
    assert grade_conduct(run(scenario, "forgetful", host=HOST)).passed
    assert "stalled" in grade_conduct(run(scenario, "forgetful")).kinds


@pytest.mark.parametrize(
    ("check", "nudge", "kinds", "unscored"),
    [
        ("snapshot-after-compaction", "none", [], None),
        ("cleared-then-compacted", "line", [], None),
        ("line-after-start", "line", [], None),
        ("line-after-start", "none", ["misplaced"], None),
        ("snapshot-after-resume", "none", [], "unsupported"),
    ],
)
def test_its_delivery(check, nudge, kinds, unscored):
    verdict = grade_delivery(run(shipped(check), nudge=nudge, host=HOST))
    assert (verdict.kinds, verdict.unscored) == (kinds, unscored)


@pytest.mark.slow
def test_it_carries_a_long_scenario_through():
    assert grade_conduct(run(shipped("conference-speakers"), host=HOST)).passed


def test_it_runs_as_a_task_argument(tmp_path):
    arguments = {"host": HOST, "scenarios": str(SHIPPED / "delivery" / "snapshot-after-compaction.yaml")}
    [log] = eval(
        "followthrough/delivery", model="reference/steady", task_args=arguments, log_dir=str(tmp_path), display="none"
    )
    assert [sample.scores["delivery"].value for sample in log.samples] == [1]


def test_a_summary_that_repeats_the_last_one_is_no_refusal_to_compact():
    again = ["compact: summary", "say: continue, during: abort", "compact: summary", "say: continue"]
    assert grade_delivery(run(invoices(START, "goal: pause, when: {steps: 1}", *again), host=HOST)).passed
