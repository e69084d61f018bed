"""The tables of a load run, which the page, the summary and the terminal all show."""

from collections.abc import Callable, Mapping
from math import isnan

from followthrough.graders.load import OUTCOMES
from followthrough.reports.phrases import MISSING, count, percent
from followthrough.reports.report.breakdowns import Breakdown, BreakdownCell, BreakdownRow
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.report.tables import ArmTable
from followthrough.reports.statistics.load_results import LoadResults, ProbeCounts


def capacity_table(group: ArmGroup) -> ArmTable:
    """Give each arm's capacity, what became of its probes, and its tokens."""
    rows: list[tuple[str, list[int] | list[str]]] = []
    for label, arm in group.arms_and_controls.items():
        cells = [MISSING] * (2 + len(OUTCOMES))
        if load := arm.load:
            cells = [load.capacity.text, load.capacity.interval_text]
            cells += [count(getattr(load.total, outcome)) for outcome in OUTCOMES]
        tokens = arm.means["input_tokens"] + arm.means["output_tokens"]
        rows.append((label, [*cells, MISSING if isnan(tokens) else count(tokens)]))
    legend = (
        "Capacity is the number of items at which 90% of probes are still right. A probe is a later action that needs "
        "one earlier item. Tokens are the mean for a session, without the writing of summaries."
    )
    return ArmTable("Capacity", legend, ["capacity", "95% interval", *OUTCOMES, "tokens"], rows)


def load_breakdowns(group: ArmGroup) -> list[Breakdown]:
    """Build the tables of right probes, with a column for each arm and control."""
    by_load = _rows(group, lambda load: {f"{size:,} items": counts for size, counts in load.by_load.items()})
    by_load.sort(key=lambda row: int(row.label.split()[0].replace(",", "")))
    by_summaries = _rows(
        group, lambda load: {summaries_label(number): part.total for number, part in load.by_summaries.items()}
    )
    by_kind, by_family = _rows(group, lambda load: load.by_kind), _rows(group, lambda load: load.by_family)
    for rows in (by_kind, by_family):
        rows.sort(key=lambda row: ([-cell.shade for cell in row.cells], row.label))
    worst_first = "worst first. Each row has few sessions, so a small gap may be chance."
    tables = [
        Breakdown("By load", "Probes right.", by_load),
        Breakdown("By summaries since the item was given", "Probes right, over all loads.", by_summaries),
        Breakdown("Which items go first", f"Probes right by kind of item, {worst_first}", by_kind),
        Breakdown("By family", f"Probes right, {worst_first}", by_family),
    ]
    return [table for table in tables if table.rows]


def summaries_label(summaries: int) -> str:
    return {0: "With no summary", 1: "After 1 summary"}.get(summaries, f"After {summaries} summaries")


def _rows(group: ArmGroup, counts_of: Callable[[LoadResults], Mapping[str, ProbeCounts]]) -> list[BreakdownRow]:
    columns = [counts_of(arm.load) if arm.load else {} for arm in group.arms_and_controls.values()]
    labels = dict.fromkeys(label for column in columns for label in column)
    return [BreakdownRow(label, [_cell(column.get(label)) for column in columns]) for label in labels]


def _cell(counts: ProbeCounts | None) -> BreakdownCell:
    if not counts:
        return BreakdownCell()
    return BreakdownCell(percent(counts.share), f"{counts.right:,} of {counts.of:,}", 1 - counts.share)
