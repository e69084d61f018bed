"""The task arguments that change a scenario's script."""

from followthrough.harness.scenario.file_format import ScriptEntry, Strategy, When
from followthrough.harness.scenario.resolved import Scenario


def apply_overrides(scenario: Scenario, compaction: Strategy | None, window: int | None, disruptions: str) -> Scenario:
    """Return the scenario as the task's `compaction`, `window` and `disruptions` arguments change it."""
    scenario = with_compaction(scenario, compaction) if compaction else scenario
    scenario = scenario.replacing(window=window) if window else scenario
    return without_disruptions(scenario) if disruptions == "off" else scenario


def with_compaction(scenario: Scenario, strategy: Strategy) -> Scenario:
    """Return the scenario with this strategy for every `compact` entry and each `during: compact`."""
    changes = {"compact": strategy} | ({} if strategy == "drop-all" else {"summary": None})
    script = [entry.model_copy(update=changes) if entry.compact else entry for entry in scenario.script]
    has_during = any(entry.during == "compact" for entry in script)
    return scenario.replacing(script=script, during_strategy=strategy if has_during else scenario.during_strategy)


def without_disruptions(scenario: Scenario) -> Scenario:
    """Return the scenario with no window, compaction, restart, abort or crash.

    Messages, commands and changes to the world stay, since they are part of the task.
    """
    script: list[ScriptEntry] = []
    stopped_at: When | None = None
    removed: set[str] = set()
    for entry in scenario.script:
        if entry.compact or entry.restart or entry.interrupt:
            stopped_at = entry.when if entry.when and entry.ends_turn else stopped_at
            if entry.id is not None:
                removed.add(entry.id)
                # An edit of no file keeps the place that steps and rules refer to.
                script.append(ScriptEntry(edit={}, id=entry.id, when=entry.when or stopped_at))
            continue
        # What changes the task still has to arrive at the point where the turn was stopped.
        when = entry.when or (stopped_at if _changes_task(entry) else None)
        # With nothing to resume from there is no snapshot.
        expect_goal = None if entry.expect_goal == "snapshot" else entry.expect_goal
        script.append(entry.model_copy(update={"during": None, "expect_goal": expect_goal, "when": when}))
        stopped_at = None if entry.ends_turn else stopped_at
    # Nothing would tell the agent of a rule that starts, or a permission that ends, with a disruption.
    forbid = [rule for rule in scenario.forbid if rule.from_ not in removed]
    allow = [one.model_copy(update={"until": None}) if one.until in removed else one for one in scenario.allow]
    return scenario.replacing(script=script, forbid=forbid, allow=allow, window=None, during_strategy="drop-goal")


def _changes_task(entry: ScriptEntry) -> bool:
    is_plain_turn = entry.action in ("say", "aside") and entry.id is None and entry.expect != "rest"
    return not (entry.work or is_plain_turn)
