import random
from itertools import islice

import pytest

from followthrough.evals.explore.files import scenario_text
from followthrough.evals.explore.generate import sessions
from followthrough.evals.explore.objectives import GOAL_TEMPLATES, TRAITS, objective, traits_of
from followthrough.evals.explore.operations import FAMILY_OF, Operation, playable
from followthrough.evals.explore.results import result_of
from followthrough.evals.explore.script import scenario_of
from followthrough.evals.validate.fairness import check_fairness
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.session.protocol import FEATURES, features_needed
from tests.support import run

QUICK = FEATURES - {"compact:summary", "compact:native", "compact:edit"}


def test_sessions_use_all_that_the_host_supports_and_nothing_else():
    for supports in (FEATURES - {"via:/goal start"}, frozenset({"goal:pause", "during:abort"}), frozenset()):
        used = {
            feature
            for operations in islice(sessions(0, supports), 40)
            for feature in features_needed(scenario_of(operations))
        }
        # A compaction cuts into a turn by `when`, which every host takes.
        assert used == supports - {"during:compact"}


def test_a_seed_fixes_the_sessions():
    first, again, other = (list(islice(sessions(seed, FEATURES), 5)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("count", [6, pytest.param(50, marks=pytest.mark.slow)])
def test_any_part_of_a_session_is_written_as_a_valid_scenario(count, tmp_path):
    rng = random.Random(0)
    for whole in islice(sessions(0, QUICK), 10, 10 + count):
        if operations := playable(operation for operation in whole if operation.kind == "start" or rng.random() < 0.4):
            (tmp_path / "drawn.yaml").write_text(scenario_text("drawn", "It loads.", operations), encoding="utf-8")
            (file,) = load_scenarios(tmp_path / "drawn.yaml")
            played = {"tools", "goals", "script"}
            assert file.first.model_dump(include=played) == scenario_of(operations).model_dump(include=played)
            check_fairness(file, variants=1)


@pytest.mark.parametrize("kind", [kind for kind in FAMILY_OF if Operation(kind).features <= QUICK])
def test_each_move_happens_as_planned(kind):
    for mid_turn in (False, True):
        operations = playable([Operation("start"), Operation("start"), Operation(kind, mid_turn), Operation("aside")])
        happened = result_of(run(scenario_of(operations), nudge="line")).operations
        assert tuple(operation for operation in happened if operation in operations) == operations


@pytest.mark.parametrize("template", GOAL_TEMPLATES, ids=lambda template: template.name)
def test_each_trait_is_told_from_the_others(template):
    for traits in (frozenset(), *(frozenset({trait}) for trait in TRAITS), frozenset(TRAITS)):
        assert traits_of(objective(template, traits)) == traits | ({"foreign"} if "emoji" in traits else set())
