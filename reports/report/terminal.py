"""The report as tables for a terminal: one for each baseline, with the arms that are compared with it."""

from collections.abc import Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from followthrough.reports.phrases import MISSING, counted, percent, points, printable
from followthrough.reports.report import causes, sentences
from followthrough.reports.report.content import Group, Report
from followthrough.reports.statistics.arms import Arm
from followthrough.reports.statistics.comparisons import Comparison

_STYLES = {"helps": "bold green", "hurts": "bold red", "can't tell": ""}


def print_report(report: Report, console: Console | None = None) -> None:
    console = console or Console()

    def say(text: str, style: str = "") -> None:
        # Soft wrapping keeps paths and phrases whole for whoever copies or searches them.
        console.print(_text(text, style), soft_wrap=True)

    for group in report.groups:
        scenarios = len({scenario for arm in group.arms for scenario in arm.sessions["scenario"]})
        heading = f"{group.title}, {counted(scenarios, 'scenario')}"
        for _, members in groupby(group.comparisons, lambda each: (each.factor, each.baseline)):
            comparisons = list(members)
            say(heading + sentences.context(comparisons[0]), "bold")
            console.print(_compared(group, comparisons))
            if any(each.lead.compaction for each in comparisons):
                say("* Over the scenarios with real compaction. Counts and rates are over all.", "dim")
            for each in comparisons:
                for caution in sentences.cautions(each):
                    say(f"{getattr(each.treatment, each.factor)}: {caution}", "yellow")
            say("")
        if group.uncompared:
            say(heading, "bold")
            console.print(_alone(group))
            say("")
        if why := causes.cause_table(group):
            say(causes.TITLE, "bold")
            console.print(_causes(why))
            say(why.legend, "dim")
            say("")
        if failing := [(arm, kinds) for arm in group.arms if (kinds := _findings(arm))]:
            say("Sessions with each finding", "bold")
            for arm, kinds in failing:
                say(f"{arm.label}: {kinds}")
            say("")
    if not report.usable:
        say("No usable data: no session was scored.", "bold red")
    if (family := max((each.lead.family for each in report.comparisons), default=0)) > 1:
        say(f"Differences are paired, in points. Verdicts use Holm's correction for {family} comparisons.", "dim")
    say(report.source, "dim")
    for note in [*report.notes, *(f"Skipped {each.log}: {each.reason}" for each in report.sessions.skipped)]:
        say(note, "yellow")
    say(f"Report: {report.page}", "bold")


def _findings(arm: Arm) -> str:
    found = arm.findings("followthrough") | arm.findings("delivery")
    return ", ".join(f"{kind} {tally.count}" for kind, tally in found.items())


def _compared(group: Group, comparisons: Sequence[Comparison]) -> Table:
    factor, baseline = comparisons[0].factor, comparisons[0].baseline
    table = _table(group, factor)
    table.add_column("difference", justify="right", no_wrap=True)
    table.add_column("95% interval", justify="right", overflow="fold")
    table.add_column("verdict", overflow="fold")
    table.add_row(_text(getattr(baseline, factor)), *_figures(group, baseline), _text("baseline", "dim"))
    for each in comparisons:
        table.add_row(_text(getattr(each.treatment, factor)), *_figures(group, each.treatment), *_effect(group, each))
    return table


def _alone(group: Group) -> Table:
    table = _table(group, "arm")
    for arm in group.uncompared:
        table.add_row(_text(arm.label), *_figures(group, arm))
    return table


def _causes(why: causes.CauseTable) -> Table:
    table = _bare_table("arm")
    for column in why.columns:
        table.add_column(column, justify="right", overflow="fold")
    for label, counts in why.rows:
        table.add_row(_text(label), *map(str, counts))
    return table


def _bare_table(first_column: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(first_column, overflow="fold")
    return table


def _table(group: Group, varied: str) -> Table:
    table = _bare_table(varied)
    table.add_column("passed", justify="right", overflow="fold")
    table.add_column(sentences.METRIC_NAMES[group.leading_metric].removeprefix("goal "), justify="right", no_wrap=True)
    return table


def _figures(group: Group, arm: Arm) -> list[Text]:
    passes, rate = _text(f"{arm.passes.count}/{arm.passes.of}"), arm.rates.get(group.leading_metric)
    if unscored := len(arm.sessions) - arm.passes.of:
        passes.append(f"\n{unscored} unscored", "yellow")
    return [passes, _text(percent(rate.mean if rate else None))]


def _effect(group: Group, comparison: Comparison) -> list[Text]:
    lead = comparison.lead
    if not lead.effect:
        return [_text(MISSING), _text(MISSING), _text("no pairs", "yellow")]
    verdict = lead.verdict + f" on {sentences.METRIC_NAMES[lead.metric]}" * (lead.metric != group.leading_metric)
    difference = points(lead.effect.difference) + "*" * bool(lead.compaction)
    return [_text(difference), _text(sentences.interval(lead.effect)), _text(verdict, _STYLES[lead.verdict])]


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
