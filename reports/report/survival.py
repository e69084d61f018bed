"""The survival table, the same on the page, in the summary and in the terminal."""

from dataclasses import dataclass

from followthrough.reports.phrases import MISSING
from followthrough.reports.report.content import Group
from followthrough.reports.statistics.survival import FACT_KINDS, Survival

_MEANINGS = {
    "offline": "Offline, summaries are scripted, so only the figure in brackets is the host's doing.",
    "live": "Live, a model wrote the summaries of real compactions, so this shows what the summary prompt keeps.",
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
    legend = "Facts in the first request after a compaction or resume (of which guaranteed: outside the summary)."
    return SurvivalTable(
        f"Survival of facts ({' and '.join(tiers)})",
        " ".join([legend, *(_MEANINGS[tier] for tier in tiers)]),
        kinds,
        [
            (arm.label + f" ({arm.tier})" * (len(tiers) > 1), [_cell(arm.survival.get(kind)) for kind in kinds])
            for arm in arms
        ],
    )


def _cell(facts: Survival | None) -> str:
    return f"{facts.kept:,}/{facts.of:,} ({facts.guaranteed:,})" if facts else MISSING
