"""`followthrough report`: compare the arms in some logs."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import click

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError

if TYPE_CHECKING:
    from followthrough.reports.data.sessions import Sessions


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option("--out", metavar="DIR", default="report", show_default=True, help="The local folder to write in.")
@click.option(
    "--baseline",
    "baselines",
    metavar="NAME",
    multiple=True,
    help="The nudge, host or model to compare the others with.  [default: none, builtin, the first model by name]",
)
@click.option(
    "--compare",
    "factors",
    type=click.Choice(["nudge", "host", "model"]),
    multiple=True,
    default=["nudge", "host", "model"],
    help="What to compare. With fewer comparisons, a firm verdict needs fewer sessions.  [default: all that vary]",
)
def report(logs: tuple[str, ...], out: str, baselines: tuple[str, ...], factors: tuple[str, ...]) -> None:
    """Write a report from logs that you already have.

    LOGS are folders or log files, local or on S3.

    The report holds index.html, summary.md, results.json, sessions.csv and junit.xml. Exits with 3 if an arm has
    no scored session, or if the judge gave no verdict.
    """
    from followthrough.reports.data.sessions import load_sessions
    from followthrough.reports.report.build import write_report
    from followthrough.reports.report.terminal import print_report

    if "://" in out:
        raise InputError(f"--out takes a local folder, not {out}; write the report here, then copy it")
    sessions = load_sessions(logs)
    if sessions.table.empty:
        skipped = "".join(f"\n  skipped {each.log}: {each.reason}" for each in sessions.skipped)
        raise InputError(f"no finished followthrough log in {', '.join(logs)}{skipped}")
    print_report(write_report(sessions, expand_home(out), baselines=baselines, factors=factors))
    raise SystemExit(exit_code_for_scores(sessions))


def exit_code_for_scores(sessions: "Sessions", excused: Collection[str] = ()) -> int:
    """Print what was not measured at all. Returns 3 if there is any such thing, and otherwise 0."""
    from followthrough.reports.report.unmeasured import unmeasured

    sentences = unmeasured(sessions.table, excused)
    for sentence in sentences:
        click.echo(f"\n{sentence}", err=True)
    return TOO_LITTLE_DATA if sentences else 0
