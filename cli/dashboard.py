"""`followthrough dashboard`: trends over dated runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.cli.gate import announce_decision, mode_option, summary_option, tolerance_option
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError

if TYPE_CHECKING:
    from followthrough.reports.dashboard.content import Dashboard


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), default="dashboard", show_default=True, help="Folder to write.")
@tolerance_option
@mode_option
@click.option(
    "--check", is_flag=True, help="Exit 1 while a regression is open, and 3 if the last night has too little data."
)
@click.option(
    "--accept",
    "accepted",
    metavar="ID",
    multiple=True,
    help="Accept an arm's lower level, and record that in LOGS. Give the id of its open regression, or `all`.",
)
@summary_option
def dashboard(
    logs: tuple[str, ...],
    out: Path,
    tolerance: float,
    mode: Literal["auto", "exact", "statistical"],
    check: bool,
    accepted: tuple[str, ...],
    summary: Path | None,
) -> None:
    """Chart each arm over dated runs, with regressions marked and a report for each run.

    LOGS is the folder that holds the runs, local or on S3. A second build redoes only what changed.
    A regression stays open until its arm is back at its old level, or you accept the new one.
    """
    from followthrough.reports.dashboard.build import write_dashboard
    from followthrough.reports.gate.policy import GatePolicy
    from followthrough.reports.phrases import counted

    out, policy = expand_home(out), GatePolicy(tolerance, mode)
    built = write_dashboard(logs, out, policy)
    if accepted:
        _accept(accepted, built, logs)
        built = write_dashboard(logs, out, policy)
    exit_code = announce_decision(built.latest, "Latest night", summary)
    regressed = [
        f"run {at} ({night.started[:10]})" for at, night in enumerate(built.nights, 1) if night.status == "regression"
    ]
    click.echo(f"\n{counted(len(built.nights), 'run')}; regressions: {', '.join(regressed) or 'none'}")
    click.echo(f"Dashboard: {out / 'index.html'}")
    if check:
        raise SystemExit(exit_code)
    if not any(point.rates or not point.shortfall for night in built.nights for point in night.points):
        click.echo("No session of any run was scored, so there is nothing to chart.", err=True)
        raise SystemExit(TOO_LITTLE_DATA)


def _accept(ids: tuple[str, ...], built: "Dashboard", logs: tuple[str, ...]) -> None:
    from followthrough.reports.dashboard.accepted import add_acceptances
    from followthrough.reports.phrases import printable

    known = sorted({each.id for each in built.open})
    for name in ids:
        if name not in (*known, "all"):
            raise InputError(f"--accept {name}: no open regression has this id (open: {', '.join(known) or 'none'})")
    chosen = [each for each in built.open if each.id in ids or "all" in ids]
    if not chosen:
        click.echo("No regression is open, so there is nothing to accept.\n")
        return
    file = add_acceptances(logs, list(dict.fromkeys(each.acceptance for each in chosen)))
    for each in chosen:
        click.echo(printable(f"Accepted: {each.sentence}"))
    click.echo(f"Recorded in {file}\n")
