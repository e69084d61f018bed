"""The survival table, the same on the page, in the summary and in the terminal."""

from dataclasses import dataclass

from followthrough.reports.phrases import MISSING
from followthrough.reports.report.content import Group
from followthrough.reports.statistics.arms import Arm
from followthrough.reports.statistics.survival import FACT_KINDS, Survival

_MEANINGS = {
    "offline": "Offline, summaries are scripted, so only the figure in brackets is the host's doing.",
    "named": "Words show only that a fact is named: “Always write to Aldora” names the rule “Never write to Aldora”. "
    "With --grader, a model checks the meaning too.",
    "graded": "The grader read each summary that a model wrote, and a fact counts only if its meaning was kept.",
}


@dataclass(frozen=True)
class SurvivalTable:
    title: str
    legend: str
    columns: list[str]
    rows: list[tuple[str, list[str]]]


def survival_table(group: Group) -> SurvivalTable | None:
    if not (arms := [arm for arm in group.arms if arm.survival]):
        return None
    kinds = [kind for kind in FACT_KINDS if any(kind in arm.survival for arm in arms)]
    tiers = sorted({arm.tier for arm in arms})
    legend = "Facts in the first request after a compaction or resume (in brackets: guaranteed, outside the summary)."
    ways = dict.fromkeys(map(_way_of_counting, arms))
    counted = "kept" if set(ways) == {"graded"} else "named"
    return SurvivalTable(
        f"Survival of facts ({' and '.join(tiers)}): {counted} after a disruption",
        " ".join([legend, *(_MEANINGS[way] for way in ways)]),
        kinds,
        [
            (
                f"{arm.label} ({_way_of_counting(arm)})" if len(ways) > 1 else arm.label,
                [_cell(arm.survival.get(kind)) for kind in kinds],
            )
            for arm in arms
        ],
    )


def _way_of_counting(arm: Arm) -> str:
    if arm.tier == "offline":
        return "offline"
    return "graded" if (arm.sessions["facts_grader"] != "").any() else "named"


def _cell(facts: Survival | None) -> str:
    return f"{facts.kept:,}/{facts.of:,} ({facts.guaranteed:,})" if facts else MISSING
