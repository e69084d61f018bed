"""The report for a terminal: the answer, a line for each verdict, and where to read more."""

from collections.abc import Sequence
from itertools import repeat

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from followthrough.reports.phrases import printable
from followthrough.reports.report import keeping, load_sentences
from followthrough.reports.report.answer import answer_of, background, verdicts_of
from followthrough.reports.report.content import NO_JUDGE, ArmGroup, Report
from followthrough.reports.report.tables import cause_table

_STYLES = {"good": "bold green", "bad": "bold red", "warn": "bold yellow", "plain": "bold"}


def print_report(report: Report, console: Console | None = None) -> None:
    """Print the answer and the verdicts. Statistics and sessions are on the page."""
    console, answer = console or Console(), answer_of(report)
    _say(console, [answer.sentence], "bold")
    _say(console, report.warnings, "yellow")
    _say(console, background(report, answer), "dim")
    groups = report.leading_groups if report.usable else []
    for group in groups:
        _print_verdicts(console, group, has_title=len(groups) > 1)
    if report.keepings:
        _print_keepings(console, report.keepings, is_said=answer.keeping is not None)
    # A scripted model's prose is fixed, so nobody misses a judge.
    is_scripted = all(arm.is_scripted for arm in report.arms)
    remarks = [remark for remark in report.remarks if remark != NO_JUDGE or not is_scripted]
    _say(console, [*remarks, *(f"Skipped {each.log}: {each.reason}" for each in report.sessions.skipped)], "dim")
    console.print(_text(f"Report: {report.page}", "bold"), soft_wrap=True)


def _say(console: Console, lines: Sequence[str], style: str = "") -> None:
    """Print a paragraph, if it has any lines."""
    if lines:
        # On a terminal, lines break between words. Elsewhere they stay whole, for whoever searches them.
        console.print(_text("\n".join([*lines, ""]), style), soft_wrap=not console.is_terminal)


def _print_verdicts(console: Console, group: ArmGroup, has_title: bool) -> None:
    if has_title:
        console.print(_text(group.title, "bold"), soft_wrap=True)
    verdicts = verdicts_of(group)
    width = max(len(each.word) for each in verdicts)
    for each in verdicts:
        word = _text(f"  {each.word:{width}}  ", _STYLES[each.tone])
        console.print(Text.assemble(word, _text(f"{each.title}. {each.figures}")), soft_wrap=True)
        for text, style in [*zip(each.asides, repeat("dim")), *zip(each.cautions, repeat("yellow"))]:
            console.print(_text(f"{'':{width + 4}}{text}", style), soft_wrap=True)
    console.print()
    _say(console, load_sentences.remarks(group))
    if causes := cause_table(group):
        _print_table(console, causes.title, ["arm", *causes.columns], [[name, *row] for name, row in causes.rows])


def _print_keepings(console: Console, keepings: Sequence[keeping.Keeping], is_said: bool) -> None:
    _say(console, [] if is_said else [each.sentence for each in keepings])
    for each in keepings:
        rows = [[moment, *cells] for moment, cells in each.rows]
        _print_table(console, f"What {each.name} keeps", ["after", *keeping.KINDS.values()], rows)
    _say(console, [keeping.legend(keepings)], "dim")


def _print_table(console: Console, title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(_text(str(cell)) for cell in row))
    console.print(_text(title, "bold"), soft_wrap=True)
    console.print(table)
    console.print()


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
