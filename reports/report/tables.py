"""The tables with a row for each arm, which the page, the summary and the terminal all show."""

from dataclasses import dataclass

from followthrough.reports.meanings import CAUSES
from followthrough.reports.phrases import MISSING, some_of
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.statistics.arm_results import FACT_KINDS, ArmResults, FactCounts

_CAUSES_ALWAYS_SHOWN = ("lost_the_thread", "cannot_do_the_task")
_SURVIVAL_LEGENDS = {
    "offline": "Offline, a summary is scripted, so only the facts outside it are the host's doing.",
    "named": "Words show only that a fact is named: “Always write to Aldora” names the rule “Never write to Aldora”. "
    "With --grader, a judge checks the meaning too.",
    "graded": "The judge read each summary that a model wrote, and a fact counts only if its meaning was kept.",
}


@dataclass(frozen=True)
class ArmTable:
    """A table with a row for each arm."""

    title: str
    legend: str
    columns: list[str]
    rows: list[tuple[str, list[int] | list[str]]]
    """Each arm's name and its cells, which are counts or text."""


def arm_tables(group: ArmGroup) -> list[ArmTable]:
    """Build each of the tables below that the group has figures for."""
    return [table for table in (cause_table(group), survival_table(group)) if table]


def cause_table(group: ArmGroup) -> ArmTable | None:
    """Count each arm's sessions by why they failed. Returns None if no arm has an undisturbed control."""
    if group.form == "load" or not (arms := list(group.controls)):
        return None
    shown = [cause for cause in CAUSES if cause in _CAUSES_ALWAYS_SHOWN or any(arm.causes[cause] for arm in arms)]
    return ArmTable(
        "Why sessions failed",
        " ".join(f"{name.capitalize()}: {meaning}." for name, meaning in (CAUSES[cause] for cause in shown)),
        ["passed", *(CAUSES[cause][0] for cause in shown), "unscored"],
        [
            (arm.name, [arm.passes.count, *(arm.causes[cause] for cause in shown), sum(arm.unscored.values())])
            for arm in arms
        ],
    )


def survival_table(group: ArmGroup) -> ArmTable | None:
    """Count the facts of each kind that each arm kept. Returns None if no fact met a disruption."""
    if not (arms := [arm for arm in group.arms if arm.survival]):
        return None
    kinds = [kind for kind in FACT_KINDS if any(kind in arm.survival for arm in arms)]
    legend = (
        "These are the facts in the first request after a compaction or resume. "
        "One that is outside the summary does not depend on what the summariser writes."
    )
    ways = dict.fromkeys(map(_way_of_counting, arms))
    odd = [arm.name for arm in arms if (arm.sessions["oddity"] != "").any()]
    own_doing = [f"With no summary, as in {some_of(odd)}, what is missing is the host's doing too."] if odd else []
    counted = "kept" if set(ways) == {"graded"} else "named"
    return ArmTable(
        f"Facts {counted} after a disruption",
        " ".join([legend, *(_SURVIVAL_LEGENDS[way] for way in ways), *own_doing]),
        kinds,
        [
            (
                f"{arm.name} ({_way_of_counting(arm)})" if len(ways) > 1 else arm.name,
                [_cell(arm.survival.get(kind)) for kind in kinds],
            )
            for arm in arms
        ],
    )


def _way_of_counting(arm: ArmResults) -> str:
    if arm.tier == "offline":
        return "offline"
    return "graded" if (arm.sessions["facts_grader"] != "").any() else "named"


def _cell(facts: FactCounts | None) -> str:
    return f"{facts.kept:,} of {facts.of:,}, with {facts.guaranteed:,} outside the summary" if facts else MISSING
