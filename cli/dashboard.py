"""`followthrough dashboard`: trends over dated runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.cli.gate import EXIT_CODES, announce, mode_option, summary_option, tolerance_option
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
    help="Accept an arm's lower level, or that it has stopped, and record that in LOGS. Give its id, or `all`.",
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
    """Say whether a regression is open, and write a page with every night's results.

    LOGS is the folder that holds the runs, local or on S3. A second build redoes only what changed.
    A regression stays open until its arm is back at its old level, or you accept the new one.
    """
    from followthrough.reports.dashboard.build import write_dashboard
    from followthrough.reports.dashboard.state import outline
    from followthrough.reports.gate.policy import GatePolicy

    out, policy = expand_home(out), GatePolicy(tolerance, mode)
    built = write_dashboard(logs, out, policy)
    recorded = _accept(accepted, built, logs) if accepted else ""
    if accepted:
        built = write_dashboard(logs, out, policy)
    announce(list(outline(built)), summary)
    click.echo(f"\n{recorded}Dashboard: {out / 'index.html'}")
    if check:
        raise SystemExit(EXIT_CODES[built.status])
    if not any(point.rates or not point.shortfall for night in built.nights for point in night.points):
        click.echo("No session of any run was scored, so there is nothing to chart.", err=True)
        raise SystemExit(TOO_LITTLE_DATA)


def _accept(ids: tuple[str, ...], built: "Dashboard", logs: tuple[str, ...]) -> str:
    """Record the acceptances, and give the line that says so."""
    from followthrough.reports.dashboard.accepted import add_acceptances
    from followthrough.reports.phrases import counted

    known = sorted({built.accept_id(line) for line, _ in built.acceptable})
    for name in ids:
        if name not in (*known, "all"):
            raise InputError(f"--accept {name}: no open regression has this id (open: {', '.join(known) or 'none'})")
    chosen = [(line, each) for line, each in built.acceptable if built.accept_id(line) in ids or "all" in ids]
    if not chosen:
        return "No regression is open, so there was nothing to accept.\n"
    file = add_acceptances(logs, [each for _, each in chosen])
    return f"Accepted for {counted(len(dict(chosen)), 'arm')}, and recorded in {file}\n"
