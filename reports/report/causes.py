"""The table of why sessions failed, the same on the page, in the summary and in the terminal."""

from dataclasses import dataclass

from followthrough.reports.meanings import CAUSES
from followthrough.reports.report.content import Group

TITLE = "Why sessions failed"

_ALWAYS_SHOWN = ("lost_the_thread", "cannot_do_the_task")


@dataclass(frozen=True)
class CauseTable:
    columns: list[str]
    rows: list[tuple[str, list[int]]]
    """Each arm's label, and counts that add up to its sessions."""
    legend: str


def cause_table(group: Group) -> CauseTable | None:
    if not (arms := list(group.controls)):
        return None
    shown = [cause for cause in CAUSES if cause in _ALWAYS_SHOWN or any(arm.causes[cause] for arm in arms)]
    return CauseTable(
        ["passed", *(CAUSES[cause][0] for cause in shown), "unscored"],
        [
            (arm.label, [arm.passes.count, *(arm.causes[cause] for cause in shown), sum(arm.unscored.values())])
            for arm in arms
        ],
        " ".join(f"{name.capitalize()}: {meaning}." for name, meaning in map(CAUSES.__getitem__, shown)),
    )
