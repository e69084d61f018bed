"""`summary.md`: the verdicts and the arms, short enough for a pull request."""

from collections.abc import Iterator

from followthrough.reports.escaping import markdown_table, markdown_text
from followthrough.reports.phrases import MISSING, percent
from followthrough.reports.report import keeping, load_sentences, sentences, terms
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.load_tables import capacity_table, load_breakdowns
from followthrough.reports.report.tables import ArmTable, arm_tables

SKIPPED_LOGS_SHOWN = 20


def summary_md(report: Report) -> str:
    """Write the report as Markdown."""
    loads = [group for group in report.leading_groups if group.form == "load"]
    answers = [f"**{markdown_text(load_sentences.answer(group))}**" for group in loads]
    kept = [f"**{markdown_text(each.sentence)}**" for each in report.keepings]
    blocks = ["# followthrough report", *kept, *answers[:1], markdown_text(report.source)]
    if not report.usable:
        blocks.append("**No usable data:** no session was scored.")
    if rows := [[each.name, moment, *cells] for each in report.keepings for moment, cells in each.rows]:
        figures = markdown_table(["agent", "after", *keeping.KINDS.values()], rows)
        blocks += ["## What is kept", figures, markdown_text(keeping.LEGEND)]
    for group in report.leading_groups:
        blocks.append(f"## {markdown_text(group.title)}")
        if group.form == "load":
            blocks += [answers[loads.index(group)] if group is not loads[0] else "", *_load_blocks(group)]
            continue
        blocks += ["\n".join(_verdicts(group)), _arms(group)]
        for table in arm_tables(group):
            blocks += _table_blocks(table)
    skipped = report.sessions.skipped
    notes = [*report.notes, *(f"Skipped {each.log}: {each.reason}." for each in skipped[:SKIPPED_LOGS_SHOWN])]
    if len(skipped) > SKIPPED_LOGS_SHOWN:
        notes.append(f"Skipped {len(skipped) - SKIPPED_LOGS_SHOWN} more logs, which results.json names.")
    if notes:
        blocks += ["## Notes", "\n".join(f"- {markdown_text(note)}" for note in notes)]
    if used := terms.used_in(" ".join(line for group in report.groups for line in _verdicts(group))):
        blocks += ["## Terms", "\n".join(f"- {markdown_text(terms.defined(term))}" for term in used)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table_blocks(table: ArmTable) -> list[str]:
    figures = markdown_table(["arm", *table.columns], [[label, *cells] for label, cells in table.rows])
    return [f"### {table.title}", figures, markdown_text(table.legend)]


def _load_blocks(group: ArmGroup) -> Iterator[str]:
    yield "\n".join([*_verdicts(group), *(f"- {markdown_text(text)}" for text in load_sentences.remarks(group))])
    yield from _table_blocks(capacity_table(group))
    for table in load_breakdowns(group):
        rows = [
            [row.label, *(f"{cell.text} {cell.detail and f'({cell.detail})'}" for cell in row.cells)]
            for row in table.rows
        ]
        yield from (f"### {table.title}", markdown_table(["probes right", *group.arms_and_controls], rows))


def _verdicts(group: ArmGroup) -> Iterator[str]:
    for comparison in group.comparisons:
        text = markdown_text(
            f"{sentences.finding(comparison)} {sentences.outlook(comparison)} {sentences.evidence(comparison)}"
        )
        yield f"- **{markdown_text(sentences.title(comparison))}: {comparison.lead.verdict}.** {text}"
        for other in (comparison.whole, *comparison.splits):
            if (
                other.effect
                and other.compaction in (None, "real", "scripted", "authored")
                and other is not comparison.lead
            ):
                yield f"  - {markdown_text(sentences.besides(other))}"
        yield from (f"  - {markdown_text(caution)}" for caution in sentences.cautions(comparison))


def _arms(group: ArmGroup) -> str:
    header = ["arm", "passed", "unscored", *(sentences.METRIC_NAMES[metric] for metric in group.metrics), "findings"]
    rows = []
    for arm in group.arms:
        rates = [percent(arm.rates[metric].mean if metric in arm.rates else None) for metric in group.metrics]
        findings = sentences.findings(arm) or ("no finding" if arm.passes.of else MISSING)
        passes = arm.passes
        rows.append([arm.label, f"{passes.count}/{passes.of}", len(arm.sessions) - passes.of, *rates, findings])
    return markdown_table(header, rows)
