"""The report as tables for a terminal: the differences from each baseline, then each arm by itself."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from followthrough.reports.phrases import MISSING, counted, percent, points, printable
from followthrough.reports.report import keeping, load_sentences, sentences, terms
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.load_tables import capacity_table, load_breakdowns
from followthrough.reports.report.tables import ArmTable, arm_tables
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, MetricDifference

_Rows = Sequence[tuple[str, MetricDifference]]

_STYLES = {"helps": "bold green", "hurts": "bold red", "can't tell": ""}


def print_report(report: Report, console: Console | None = None) -> None:
    """Print the report's tables and notes."""
    console = console or Console()

    def say(text: str, style: str = "") -> None:
        _say(console, text, style)

    if report.keepings:
        _print_keepings(report.keepings, console)
    for group in report.leading_groups:
        if group.form == "load":
            _print_load(group, console)
            continue
        for _, members in groupby(group.comparisons, lambda each: (each.factor, each.baseline)):
            comparisons = list(members)
            for scope, rows in _scopes(comparisons):
                first = comparisons[0]
                against = getattr(first.baseline, first.factor)
                say(f"{group.title}, {scope}, against {against}{sentences.context(first)}", "bold")
                console.print(_compared(group, first.factor, rows))
                for doubt, names in _doubts(rows).items():
                    say(f"{', '.join(names)}: {doubt}", "dim")
                say("")
            if cautions := [f"{_name(each)}: {text}" for each in comparisons for text in sentences.cautions(each)]:
                say("\n".join([*cautions, ""]), "yellow")
        scenarios = len({scenario for arm in group.arms for scenario in arm.sessions["scenario"]})
        say(f"{group.title}, {counted(scenarios, 'scenario')}", "bold")
        console.print(_arms(group))
        say("")
        for table in arm_tables(group):
            say(table.title, "bold")
            console.print(_counts(table))
            say(table.legend, "dim")
            say("")
        if failing := [(arm, kinds) for arm in group.arms if (kinds := sentences.findings(arm))]:
            say("Sessions with each finding", "bold")
            for arm, kinds in failing:
                say(f"{arm.label}: {kinds}")
            say("")
    if not report.usable:
        say("No usable data: no session was scored.", "bold red")
    if (family := max((each.lead.family_size for each in report.comparisons), default=0)) > 1:
        say(f"Differences are paired, in points. Verdicts use Holm's correction for {family} comparisons.", "dim")
    if any(each.lead is not each.whole for each in report.comparisons):
        say(terms.defined("real compaction"), "dim")
    say(report.source, "dim")
    for note in [*report.notes, *(f"Skipped {each.log}: {each.reason}" for each in report.sessions.skipped)]:
        say(note, "yellow")
    say(f"Report: {report.page}", "bold")


def _say(console: Console, text: str, style: str = "") -> None:
    # Soft wrapping keeps paths and phrases whole for whoever copies or searches them.
    console.print(_text(text, style), soft_wrap=True)


def _print_keepings(keepings: Sequence[keeping.Keeping], console: Console) -> None:
    for each in keepings:
        _say(console, each.sentence, "bold")
    for each in keepings:
        _say(console, f"\nWhat {each.name} keeps")
        table = _bare_table("after")
        for column in keeping.KINDS.values():
            table.add_column(column, overflow="fold")
        for moment, cells in each.rows:
            table.add_row(moment, *cells)
        console.print(table)
    _say(console, f"{keeping.LEGEND}\n", "dim")


def _print_load(group: ArmGroup, console: Console) -> None:
    first, *others = load_sentences.answer_sentences(group)
    _say(console, f"{group.title}: {first}", "bold")
    for sentence in [*others, *load_sentences.remarks(group)]:
        _say(console, sentence)
    _say(console, "")
    capacities = capacity_table(group)
    console.print(_counts(capacities))
    _say(console, f"{capacities.legend}\n", "dim")
    for each in group.comparisons:
        figures = " ".join(filter(None, (sentences.finding(each), sentences.outlook(each), sentences.evidence(each))))
        verdict = _text(f"{sentences.title(each)}: {each.lead.verdict}. ", _STYLES[each.lead.verdict])
        console.print(Text.assemble(verdict, _text(figures)), soft_wrap=True)
        for caution in sentences.cautions(each):
            _say(console, caution, "yellow")
    if group.comparisons:
        _say(console, "")
    for breakdown in load_breakdowns(group)[:1]:
        rows = [
            (label, [row.cells[at].text for row in breakdown.rows]) for at, label in enumerate(group.arms_and_controls)
        ]
        _say(console, "Probes right, by load", "bold")
        console.print(_counts(ArmTable("", "", [row.label for row in breakdown.rows], list(rows))))
        _say(console, "")


def _name(comparison: Comparison) -> str:
    name, baseline = (str(getattr(arm, comparison.factor)) for arm in (comparison.treatment, comparison.baseline))
    # The title names the baseline. Without the module or the options that the two share, the name needs no folding.
    for shared in re.findall(r"^inspect:[\w.]+:| \(goal_tools=off\)$", baseline):
        name = name.removeprefix(shared).removesuffix(shared)
    return name


def _scopes(comparisons: Sequence[Comparison]) -> Iterator[tuple[str, _Rows]]:
    if real := [(_name(each), each.lead) for each in comparisons if each.lead is not each.whole]:
        yield "real compaction", real
    yield "all scenarios", [(_name(each), each.whole) for each in comparisons]


def _doubts(rows: _Rows) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, estimate in rows:
        if doubt := sentences.doubt(estimate):
            names.setdefault(doubt, []).append(name)
    return names


def _compared(group: ArmGroup, factor: str, rows: _Rows) -> Table:
    table = _bare_table(factor)
    for column in ("pairs", _metric(group), "difference", "95% interval"):
        table.add_column(column, justify="right", overflow="fold")
    table.add_column("verdict", overflow="fold")
    for name, estimate in rows:
        table.add_row(_text(name), *_effect(group, estimate))
    return table


def _arms(group: ArmGroup) -> Table:
    table = _bare_table("arm")
    for column in ("passed", _metric(group)):
        table.add_column(column, justify="right", overflow="fold")
    for arm in group.arms:
        table.add_row(_text(arm.label), *_figures(group, arm))
    return table


def _counts(figures: ArmTable) -> Table:
    table = _bare_table("arm")
    for column in figures.columns:
        table.add_column(column, justify="right", overflow="fold")
    for label, counts in figures.rows:
        table.add_row(_text(label), *map(str, counts))
    return table


def _bare_table(first_column: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(first_column, overflow="fold")
    return table


def _metric(group: ArmGroup) -> str:
    return sentences.METRIC_NAMES[group.leading_metric].removeprefix("goal ")


def _figures(group: ArmGroup, arm: ArmResults) -> list[Text]:
    passes, rate = _text(f"{arm.passes.count}/{arm.passes.of}"), arm.rates.get(group.leading_metric)
    if unscored := len(arm.sessions) - arm.passes.of:
        passes.append(f"\n{unscored} unscored", "yellow")
    return [passes, _text(percent(rate.mean if rate else None))]


def _effect(group: ArmGroup, estimate: MetricDifference) -> list[Text]:
    if not (effect := estimate.effect):
        return [_text("0"), *[_text(MISSING)] * 3, _text("no pairs", "yellow")]
    metric = f" on {sentences.METRIC_NAMES[estimate.metric]}" if estimate.metric != group.leading_metric else ""
    figures = (f"{effect.pairs:,}", sentences.rates(effect), points(effect.difference), sentences.interval(effect))
    return [*map(_text, figures), _text(estimate.verdict + metric, _STYLES[estimate.verdict])]


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
