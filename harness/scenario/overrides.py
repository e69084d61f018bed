"""The task arguments that change a scenario's script."""

from followthrough.harness.scenario.schema import Entry, Scenario, Strategy


def with_compaction(scenario: Scenario, strategy: Strategy) -> Scenario:
    """Every `compact` entry uses this strategy. Mid-turn compactions stay `drop-goal`."""
    script = [entry.model_copy(update={"compact": strategy}) if entry.compact else entry for entry in scenario.script]
    return scenario.replacing(script=script)


def undisturbed(scenario: Scenario) -> Scenario:
    """No compaction, restart, abort or crash. Side requests, commands and failing tools are part of the task."""
    return scenario.replacing(
        script=[_calm(entry) for entry in scenario.script if not (entry.compact or entry.restart)]
    )


def _calm(entry: Entry) -> Entry:
    # With nothing to resume from there is no snapshot.
    expect_goal = None if entry.expect_goal == "snapshot" else entry.expect_goal
    return entry.model_copy(update={"during": None, "expect_goal": expect_goal})
