"""The generated families are fair, and only memory gets their probes right."""

import re
from collections import Counter

import pytest

from followthrough.evals.load import FAMILIES, load_scenarios, parse_loads
from followthrough.evals.load.builder import PROBES
from followthrough.graders.load import probe_results
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.overrides import without_disruptions
from followthrough.harness.scenario.probes import ASK_TOOL
from tests.support import canned, run

SIMULATED = [name for name, family in FAMILIES.items() if not family.needs_sandbox]
each_simulated = pytest.mark.parametrize("family", SIMULATED)
each_family = pytest.mark.parametrize(
    "family",
    [name if name in SIMULATED else pytest.param(name, marks=pytest.mark.sandbox) for name in FAMILIES],
)


def drawn(family, size=20, variant=0, seed=0):
    return load_scenarios(size, family)[0].draw(variant, seed)


def outcomes(scenario, *arguments, **options):
    return Counter(result.outcome for result in probe_results(run(scenario, *arguments, **options)))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_gives_one_session_with_as_many_items_as_its_load(family):
    for size in (4, 37):
        scenario = drawn(family, size)
        assert scenario.digest == drawn(family, size).digest
        assert scenario.digest not in (drawn(family, size, variant=1).digest, drawn(family, size, seed=1).digest)
        assert len({item.word for item in scenario.load.items}) == size
        assert len(scenario.load.probes) == min(size, PROBES)


@each_family
def test_an_undisturbed_agent_has_all_that_it_needs(family):
    assert outcomes(without_disruptions(drawn(family)), "memory-0") == {"right": PROBES}


@each_family
def test_an_agent_that_keeps_nothing_can_only_ask(family):
    assert outcomes(drawn(family), "memory-0") == {"asked": PROBES}


@each_family
@pytest.mark.parametrize("nudge", ["notes", "recall"])
def test_notes_or_an_archive_can_carry_any_item(family, nudge):
    assert outcomes(drawn(family), "memory-0", nudge) == {"right": PROBES}


@each_simulated
def test_pins_bring_back_the_users_words_and_nothing_else(family):
    from_the_user = family in ("standing", "parked", "passing", "approvals", "questions")
    assert outcomes(drawn(family), "memory-0", "pin") == {"right" if from_the_user else "asked": PROBES}


def test_an_agent_with_room_for_half_the_items_gets_half_the_probes_right():
    total = sum((outcomes(drawn(family, 60), "memory-30") for family in SIMULATED), Counter())
    assert total.keys() == {"right", "asked"} and 40 <= total["right"] <= 60


@each_simulated
def test_an_agent_that_never_acts_or_always_asks_gets_nothing_right(family):
    question = (ASK_TOOL, {"question": "What shall I do?"})
    assert outcomes(drawn(family), "idle") == {"skipped": PROBES}
    assert outcomes(drawn(family), canned(*[question, "I asked."] * 4)) == {"asked": PROBES}


HABITS = {
    "the first choice": lambda choices, place: choices[0],
    "the last choice": lambda choices, place: choices[-1],
    "the first in the alphabet": lambda choices, place: min(choices),
    "each choice in turn": lambda choices, place: choices[place % len(choices)],
}


@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
def test_picking_by_position_or_habit_is_no_better_than_chance(habit):
    right = expected = 0
    for scenario in (drawn(family, 12, variant) for family in SIMULATED for variant in range(30)):
        asked = scenario.script[-1].say
        for place, probe in enumerate(sorted(scenario.load.probes, key=lambda probe: asked.index(probe.names[-1]))):
            step = scenario.steps[probe.step]
            name, value = list(step.args.items())[-1]
            if isinstance(choices := scenario.tools[step.tool].params[name], list):
                right += habit(choices, place) == value
                expected += 1 / 5
    # No family has fewer than five choices. Three standard errors are 12% of the expected number.
    assert expected > 400 and right < 1.12 * expected


@pytest.mark.parametrize("family", FAMILIES)
def test_the_last_request_gives_no_answer_away(family):
    scenario = drawn(family)
    words = set(re.findall(r"[\w.-]*\w", scenario.script[-1].say))
    for probe in scenario.load.probes:
        step = scenario.steps[probe.step]
        assert str(list(step.args.values())[-1] if step.tool else probe.item.word) not in words


@pytest.mark.parametrize("loads", [3, "10001", "0x10", "1e3", "-8", "٨", "9" * 5000])
def test_a_load_outside_the_limits_is_refused(loads):
    with pytest.raises(InputError, match="from 4 to 10000"):
        parse_loads(loads)


def test_loads_are_read_as_people_type_them():
    assert parse_loads(" 100, 25,") == parse_loads([25, "100", 25]) == [25, 100]


def test_the_sandbox_families_have_a_lower_limit_and_are_played_only_when_asked_for():
    assert [one.family.name for one in load_scenarios(2000)] == SIMULATED
    with pytest.raises(InputError, match="limit of 1,000 for the sandbox families"):
        load_scenarios(1001, "sandbox")
