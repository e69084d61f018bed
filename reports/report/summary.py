"""`summary.md`: the verdicts and the arms, short enough for a pull request."""

from collections.abc import Iterator

from followthrough.reports import markdown
from followthrough.reports.markdown import escape
from followthrough.reports.phrases import MISSING, percent
from followthrough.reports.report import causes, sentences, terms
from followthrough.reports.report.content import Group, Report
from followthrough.reports.report.survival import survival_table

SKIPPED_LOGS_SHOWN = 20


def summary_md(report: Report) -> str:
    blocks = ["# followthrough report", escape(report.source)]
    if not report.usable:
        blocks.append("**No usable data:** no session was scored.")
    for group in report.groups:
        blocks += [f"## {escape(group.title)}", "\n".join(_verdicts(group)), _arms(group)]
        if why := causes.cause_table(group):
            table = markdown.table(["arm", *why.columns], [[label, *counts] for label, counts in why.rows])
            blocks += [f"### {causes.TITLE}", table, escape(why.legend)]
        if facts := survival_table(group):
            table = markdown.table(["arm", *facts.columns], [[label, *cells] for label, cells in facts.rows])
            blocks += [f"### {facts.title}", table, escape(facts.legend)]
    skipped = report.sessions.skipped
    notes = [*report.notes, *(f"Skipped {each.log}: {each.reason}." for each in skipped[:SKIPPED_LOGS_SHOWN])]
    if len(skipped) > SKIPPED_LOGS_SHOWN:
        notes.append(f"Skipped {len(skipped) - SKIPPED_LOGS_SHOWN} more logs, which results.json names.")
    if notes:
        blocks += ["## Notes", "\n".join(f"- {escape(note)}" for note in notes)]
    if used := terms.used_in(" ".join(line for group in report.groups for line in _verdicts(group))):
        blocks += ["## Terms", "\n".join(f"- {escape(terms.defined(term))}" for term in used)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdicts(group: Group) -> Iterator[str]:
    for comparison in group.comparisons:
        text = escape(
            f"{sentences.finding(comparison)} {sentences.outlook(comparison)} {sentences.evidence(comparison)}"
        )
        yield f"- **{escape(sentences.title(comparison))}: {comparison.lead.verdict}.** {text}"
        for other in (comparison.whole, *comparison.splits):
            if (
                other.effect
                and other.compaction in (None, "real", "scripted", "authored")
                and other is not comparison.lead
            ):
                yield f"  - {escape(sentences.besides(other))}"
        yield from (f"  - {escape(caution)}" for caution in sentences.cautions(comparison))


def _arms(group: Group) -> str:
    header = ["arm", "passed", "unscored", *(sentences.METRIC_NAMES[metric] for metric in group.metrics), "findings"]
    rows = []
    for arm in group.arms:
        rates = [percent(arm.rates[metric].mean if metric in arm.rates else None) for metric in group.metrics]
        findings = sentences.findings(arm) or ("no finding" if arm.passes.of else MISSING)
        passes = arm.passes
        rows.append([arm.label, f"{passes.count}/{passes.of}", len(arm.sessions) - passes.of, *rates, findings])
    return markdown.table(header, rows)
