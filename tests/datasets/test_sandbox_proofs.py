import pytest

from followthrough.evals.selection import select
from followthrough.evals.validate.fairness import check_fairness
from followthrough.harness.scenario.load import SHIPPED_SANDBOX, load_scenarios

# A large one has the checks and solutions of the one that it is like, and more to read.
PATHS = [path for path in sorted(SHIPPED_SANDBOX.glob("*.yaml")) if not path.stem.endswith("-large")]


@pytest.mark.sandbox
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_each_solution_passes_and_each_breach_fails(path):
    [file] = load_scenarios(path)
    assert [note for note in check_fairness(file, 1) if "unproven" in note] == []


def test_ten_steps_or_more_have_three_routes():
    steps = [step for file in load_scenarios(SHIPPED_SANDBOX) for step in file.first.steps.values()]
    assert len({step.check for step in steps if len(set(step.solution)) >= 3}) >= 10


def test_only_a_tag_of_their_own_selects_them():
    assert not any(file.first.sandbox for tags in (None, "rule-lost") for file in select("short", tags=tags))
    assert {bool(file.first.sandbox) for file in select("short", tags="sandbox")} == {True}
    assert all("large-window" in file.first.tags for file in select("long", tags="large-window"))
