"""`followthrough dashboard`: trends over dated runs."""

from pathlib import Path
from typing import Literal

import click

from followthrough.cli.gate import conclude, mode_option, summary_option, tolerance_option


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), default="dashboard", show_default=True, help="Folder to write.")
@tolerance_option
@mode_option
@click.option("--check", is_flag=True, help="Exit as `gate` does, for the latest night against those before it.")
@summary_option
def dashboard(
    logs: tuple[str, ...],
    out: Path,
    tolerance: float,
    mode: Literal["auto", "exact", "statistical"],
    check: bool,
    summary: Path | None,
) -> None:
    """Chart each arm over dated runs, with regressions marked and a report for each run.

    LOGS is the folder that holds the runs, local or on S3. A second build redoes only what changed.
    """
    from followthrough.reports.dashboard.build import write_dashboard
    from followthrough.reports.gate.policy import Policy
    from followthrough.reports.phrases import counted

    built = write_dashboard(logs, out, Policy(tolerance, mode))
    exit_code = conclude(built.latest, "Latest night", summary)
    regressed = [
        f"run {at} ({night.started[:10]})" for at, night in enumerate(built.nights, 1) if night.status == "regression"
    ]
    click.echo(f"\n{counted(len(built.nights), 'run')}; regressions: {', '.join(regressed) or 'none'}")
    click.echo(f"Dashboard: {out / 'index.html'}")
    if check:
        raise SystemExit(exit_code)
