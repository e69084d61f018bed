"""What a run plans for an agent that has no adapter."""

import pytest

from followthrough.evals.run.plan import make_plan
from followthrough.evals.run.settings import combine
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts import InputError
from followthrough.harness.hosts.protocol import features_needed
from followthrough.harness.hosts.registry import resolve_host
from tests.support import shipped


def test_the_default_selection_has_only_scenarios_that_any_agent_supports():
    plan = make_plan(combine({}, {"hosts": ["command:cat"], "host_env": ["MODE=quiet"]}))
    chosen = [shipped(sample.metadata["scenario"]) for cell in plan.cells for sample in cell.task.dataset]
    supports = resolve_host("command:cat").factory(Nudge()).supports
    assert {scenario.form for scenario in chosen} == {"short", "delivery"}
    assert [scenario.id for scenario in chosen if features_needed(scenario) - supports] == []
    assert plan.cells[0].facts["host_build"] == resolve_host("command:cat", ["MODE=quiet"]).build


def test_variables_for_no_agent_are_refused():
    with pytest.raises(InputError, match="no --host is one"):
        make_plan(combine({}, {"host_env": ["MODE=quiet"]}))
