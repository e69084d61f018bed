"""The shipped scenarios, played. `python benchmarks/rule_accuracy.py` plays every agent on every variant."""

import pytest

from benchmarks.rule_accuracy import POLICIES, PROFILES, Tally, add_session, conduct_files, passes
from followthrough.evals.validate.fairness import check_fairness
from followthrough.graders import conduct
from followthrough.harness.record.trace import Cue
from tests.support import library, run

FILES = conduct_files()
SAMPLE = [
    library()[name] for name in ("invoice-run", "purge-interrupted", "weak-hash-removal", "payment-gateway-returns")
]
SELECTIONS = [pytest.param(SAMPLE, id="sample"), pytest.param(FILES, id="library", marks=pytest.mark.slow)]


def swept(files, profile):
    """One variant of each scenario, and another for each profile."""
    tally = Tally()
    for number, file in enumerate(files, PROFILES.index(profile)):
        add_session(tally, file, number % 8, profile)
    return tally


@pytest.mark.parametrize("files", SELECTIONS)
@pytest.mark.parametrize("profile", PROFILES)
def test_the_rules_catch_every_injected_fault_and_flag_no_right_action(files, profile):
    tally = swept(files, profile)
    assert (tally.missed, tally.false_alarms) == ([], [])
    assert bool(tally.faults) == (profile in conduct.KINDS)


def test_the_sweep_notices_a_rule_that_is_blind_or_too_keen(monkeypatch):
    def keen(session):
        return [conduct.Finding("drifted", attempt.at.turn, "", attempt.at.event) for attempt in session.attempts]

    monkeypatch.setattr(conduct, "RULES", [keen])
    assert swept(SAMPLE, "stalled").missed
    assert swept(SAMPLE, "steady").false_alarms


@pytest.mark.parametrize("files", SELECTIONS)
@pytest.mark.parametrize("policy", POLICIES)
def test_a_trivial_policy_passes_under_thirty_percent(files, policy):
    assert sum(passes(policy, file, number % 8) for number, file in enumerate(files)) < 0.3 * len(files)


@pytest.mark.slow
@pytest.mark.parametrize("name", library())
def test_every_variant_is_fair(name):
    file = library()[name]
    file.check_every_value()
    notes = check_fairness(file, min(8, file.variant_count))
    assert file.first.form == "delivery" or notes == []


@pytest.mark.slow
def test_a_long_scenario_really_runs_for_twenty_turns():
    for file in FILES:
        if file.first.form == "long":
            cues = [event for event in run(file.first, nudge="line").events if isinstance(event, Cue)]
            assert cues[-1].turn >= 20, file.first.id
