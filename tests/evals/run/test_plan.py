"""What a run plans for an agent that has no adapter."""

import pytest

from followthrough.evals.run.plan import make_plan
from followthrough.evals.run.settings import combine_settings
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts import InputError
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.session.protocol import features_needed
from tests.support import shipped


def test_the_default_selection_has_only_scenarios_that_any_agent_supports():
    plan = make_plan(combine_settings({}, {"hosts": ["command:cat"], "host_env": ["MODE=quiet"]}))
    chosen = [shipped(sample.metadata["scenario"]) for arm_task in plan.tasks for sample in arm_task.task.dataset]
    supports = resolve_host("command:cat").factory(Nudge()).supports
    assert {scenario.form for scenario in chosen} == {"short", "delivery"}
    assert [scenario.id for scenario in chosen if features_needed(scenario) - supports] == []
    assert plan.tasks[0].info["host_build"] == resolve_host("command:cat", ["MODE=quiet"]).build


def test_variables_for_no_agent_are_refused():
    with pytest.raises(InputError, match="needs a --host that is"):
        make_plan(combine_settings({}, {"host_env": ["MODE=quiet"]}))


@pytest.mark.parametrize(
    ("given", "forms"),
    [
        ({"hosts": ["command:cat"]}, ["short", "delivery"]),
        ({"hosts": ["command:cat"], "summariser": ["openai/small"]}, ["delivery"]),
        ({"summariser": ["openai/small"]}, ["delivery"]),
        ({"models": ["openai/large"], "summariser": ["openai/small"]}, ["short", "delivery"]),
    ],
)
def test_a_default_selection_has_enough_later_rules_and_amendments_to_test_a_summary(given, forms):
    plan = make_plan(combine_settings({}, given))
    assert list(plan.forms) == forms
    chosen = [shipped(sample.metadata["scenario"]) for sample in plan.forms["delivery"].dataset]
    for kind in ("rule", "amendment"):
        assert sum(any(fact.kind == kind and fact.from_ for fact in one.facts.values()) for one in chosen) >= 12


def test_two_commands_that_differ_only_in_a_secret_are_one_host():
    with pytest.raises(InputError, match=r"'command:cat --token \[secret\]' is given 2 times"):
        make_plan(combine_settings({}, {"hosts": ["command:cat --token c4nary-one", "command:cat --token c4nary-two"]}))
