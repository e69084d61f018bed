"""`followthrough gate`: fail when a run is worse than its baseline."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

if TYPE_CHECKING:
    from followthrough.reports.gate.wording import OutlineLine

EXIT_CODES = {"no regression": 0, "regression": 1, "too little data": 3}


def _share(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not 0 <= value < 1:
        raise click.BadParameter("give a share from 0 to below 1, such as 0.05 for 5 points")
    return value


tolerance_option = click.option(
    "--tolerance",
    metavar="SHARE",
    default=0.02,
    show_default=True,
    callback=_share,
    help="A drop in a live arm's score up to this size is accepted: 0.02 is 2 points.",
)
mode_option = click.option(
    "--mode",
    type=click.Choice(["auto", "exact", "statistical"]),
    default="auto",
    show_default=True,
    help="auto is exact for scripted models and statistical for live models.",
)
summary_option = click.option(
    "--summary",
    type=click.Path(dir_okay=False),
    # Outside GitHub, "$GITHUB_STEP_SUMMARY" is empty.
    callback=lambda _context, _option, value: Path(value) if value else None,
    help="Append the decision to this file as Markdown, such as $GITHUB_STEP_SUMMARY.",
)


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option("--baseline", metavar="LOGS", multiple=True, required=True, help="The logs to hold this run to.")
@tolerance_option
@mode_option
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(["followthrough", "delivery", "recovery", "judge", "survival", "guaranteed", "load"]),
    multiple=True,
    help="Check only this score. Repeat it for several.",
)
@click.option("--allow-missing", is_flag=True, help="Accept arms and scenarios that were removed, edited or replaced.")
@summary_option
def gate(
    logs: tuple[str, ...],
    baseline: tuple[str, ...],
    tolerance: float,
    mode: Literal["auto", "exact", "statistical"],
    metrics: tuple[str, ...],
    allow_missing: bool,
    summary: Path | None,
) -> None:
    """Fail when a run is worse than its baseline.

    LOGS are folders or logs, local or on S3. Exits with 0 for no regression, 1 for a regression, 2 for bad input
    and 3 for too little usable data.
    """
    from followthrough.reports.gate.decision import decide_on_logs
    from followthrough.reports.gate.policy import GatePolicy
    from followthrough.reports.gate.wording import gate_outline

    decision = decide_on_logs(logs, baseline, GatePolicy(tolerance, mode, tuple(dict.fromkeys(metrics)), allow_missing))
    announce(list(gate_outline(decision)), summary)
    raise SystemExit(EXIT_CODES[decision.status])


def announce(outline: list["OutlineLine"], summary: Path | None) -> None:
    """Print a decision, and append it to the `summary` file if there is one."""
    from followthrough.reports.gate.wording import as_markdown, as_text

    click.echo(as_text(outline))
    if summary:
        summary.parent.mkdir(parents=True, exist_ok=True)
        with summary.open("a", encoding="utf-8") as file:
            file.write(as_markdown(outline))
