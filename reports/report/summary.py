"""`summary.md`: the answer and the verdicts, short enough for a pull request, with the figures folded away."""

from collections.abc import Iterable, Iterator

from followthrough.reports.escaping import markdown_table, markdown_text
from followthrough.reports.phrases import MISSING, percent
from followthrough.reports.report import keeping, load_sentences, sentences, terms
from followthrough.reports.report.answer import answer_of, background, verdicts_of
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.load_tables import capacity_table, load_breakdowns
from followthrough.reports.report.tables import ArmTable, arm_tables

SKIPPED_LOGS_SHOWN = 20


def summary_md(report: Report) -> str:
    """Write the report as Markdown."""
    answer, groups = answer_of(report), report.leading_groups
    blocks = ["# followthrough report", f"**{markdown_text(answer.sentence)}**"]
    blocks += [f"> {markdown_text(warning)}" for warning in report.warnings]
    blocks += map(markdown_text, background(report, answer))
    for group in groups if report.usable else ():
        blocks += [f"## {markdown_text(group.title)}", "\n".join(_verdicts(group))]
        blocks.append(markdown_text(" ".join(load_sentences.remarks(group))))
    if rows := [[each.name, moment, *cells] for each in report.keepings for moment, cells in each.rows]:
        said = _bullets(each.sentence for each in report.keepings if each is not answer.keeping)
        figures = markdown_table(["agent", "after", *keeping.KINDS.values()], rows)
        blocks += ["## What is kept", said, figures, markdown_text(keeping.legend(report.keepings))]
    skipped = report.sessions.skipped
    notes = [*report.remarks, *(f"Skipped {each.log}: {each.reason}." for each in skipped[:SKIPPED_LOGS_SHOWN])]
    if len(skipped) > SKIPPED_LOGS_SHOWN:
        notes.append(f"Skipped {len(skipped) - SKIPPED_LOGS_SHOWN} more logs, which results.json names.")
    blocks += ["## Notes", _bullets(filter(None, [report.source, *notes]))]
    if statistics := [block for group in groups for block in _statistics(group)]:
        texts = [text for group in groups for each in verdicts_of(group) for text in (each.figures, *each.statistics)]
        if used := terms.used_in(" ".join(texts)):
            statistics += ["### Terms", _bullets(map(terms.defined, used))]
        blocks += ["<details><summary>Statistics</summary>", *statistics, "</details>"]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {markdown_text(text)}" for text in texts)


def _verdicts(group: ArmGroup) -> Iterator[str]:
    for each in verdicts_of(group):
        yield f"- **{markdown_text(each.title)}: {markdown_text(each.word)}.** {markdown_text(each.figures)}"
        yield from (f"  - {markdown_text(text)}" for text in (*each.asides, *each.cautions))


def _statistics(group: ArmGroup) -> Iterator[str]:
    yield f"### {markdown_text(group.title)}"
    yield _bullets(f"{each.title}. {' '.join(each.statistics)}" for each in verdicts_of(group) if each.statistics)
    if group.form != "load":
        yield _arms(group)
        for table in arm_tables(group):
            yield from _table_blocks(table)
        return
    yield from _table_blocks(capacity_table(group))
    for breakdown in load_breakdowns(group):
        rows = [
            [row.label, *(f"{cell.text} {cell.detail and f'({cell.detail})'}" for cell in row.cells)]
            for row in breakdown.rows
        ]
        yield from (f"#### {breakdown.title}", markdown_table(["probes right", *group.arms_and_controls], rows))


def _table_blocks(table: ArmTable) -> list[str]:
    figures = markdown_table(["arm", *table.columns], [[label, *cells] for label, cells in table.rows])
    return [f"#### {table.title}", figures, markdown_text(table.legend)]


def _arms(group: ArmGroup) -> str:
    header = ["arm", "passed", "unscored", *(sentences.METRIC_NAMES[metric] for metric in group.metrics), "findings"]
    rows = []
    for arm in group.arms:
        rates = [percent(arm.rates[metric].mean if metric in arm.rates else None) for metric in group.metrics]
        findings = sentences.findings(arm) or ("no finding" if arm.passes.of else MISSING)
        passes = arm.passes
        rows.append([arm.name, f"{passes.count:,} of {passes.of:,}", len(arm.sessions) - passes.of, *rates, findings])
    return markdown_table(header, rows)
