"""The report as tables for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from followthrough.reports import sentences
from followthrough.reports.arms import Arm
from followthrough.reports.comparisons import Comparison
from followthrough.reports.phrases import MISSING, counted, percent, points, printable
from followthrough.reports.report import Group, Report

_STYLES = {"helps": "bold green", "hurts": "bold red", "can't tell": ""}


def print_report(report: Report, console: Console | None = None) -> None:
    console = console or Console()

    def say(text: str, style: str = "") -> None:
        # Soft wrapping keeps paths and phrases whole for whoever copies or searches them.
        console.print(_text(text, style), soft_wrap=True)

    for group in report.groups:
        console.print(_table(group))
        for comparison in group.comparisons:
            for caution in sentences.cautions(comparison):
                say(f"{sentences.title(comparison)}: {caution}", "yellow")
        console.print()
    if not report.usable:
        say("No usable data: no session was scored.", "bold red")
    if report.source:
        say(report.source, "dim")
    for note in report.notes:
        say(note, "yellow")
    for skipped in report.sessions.skipped:
        say(f"Skipped {skipped.log}: {skipped.reason}", "yellow")
    say(f"Report: {report.page}", "bold")


def _table(group: Group) -> Table:
    metric = next(iter(group.metrics), "")
    scenarios = len({scenario for arm in group.arms for scenario in arm.sessions["scenario"]})
    heading = _text(f"{group.title}, {counted(scenarios, 'scenario')}", "bold")
    table = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.min_width = len(heading)
    table.collapse_padding = True
    table.add_column("arm", overflow="fold")
    table.add_column("passed", justify="right", no_wrap=True)
    table.add_column(sentences.METRIC_NAMES.get(metric, "score").removeprefix("goal "), justify="right")
    if group.comparisons:
        table.add_column("difference", justify="right", overflow="fold")
        table.add_column("95% interval", justify="right", overflow="fold")
        table.add_column("verdict", overflow="fold")
    for arm in group.arms:
        rate = arm.rates.get(metric)
        own = [_text(arm.label), _passes(arm), _text(percent(rate.mean if rate else None))]
        against = [_difference(group, each, metric) for each in group.comparisons if each.treatment is arm]
        is_baseline = any(each.baseline is arm for each in group.comparisons)
        table.add_row(*own, *(against[0] if against else [_text("baseline", "dim")] * is_baseline))
        for further in against[1:]:
            table.add_row("", "", "", *further)
    return table


def _passes(arm: Arm) -> Text:
    text = _text(f"{arm.passes.count}/{arm.passes.of}")
    if unscored := len(arm.sessions) - arm.passes.of:
        text.append(f"\n{unscored} unscored", "yellow")
    return text


def _difference(group: Group, comparison: Comparison, metric: str) -> list[Text]:
    lead = comparison.lead
    if not lead.effect:
        return [_text(MISSING), _text(MISSING), _text("no pairs", "yellow")]
    verdict = _text(lead.verdict, _STYLES[lead.verdict])
    if len({each.factor for each in group.comparisons}) > 1:
        verdict.append(printable(f" vs {getattr(comparison.baseline, comparison.factor)}"), "not bold dim")
    if lead.metric != metric:
        verdict.append(f" on {sentences.METRIC_NAMES[lead.metric]}", "not bold dim")
    if lead.compaction:
        verdict.append(f" with {sentences.COMPACTION_NAMES[lead.compaction]}", "not bold dim")
    return [_text(points(lead.effect.difference)), _text(sentences.interval(lead.effect)), verdict]


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
