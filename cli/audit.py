"""`followthrough audit`: find where agents lost the thread in the session files that they already wrote."""

import shutil
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

    from followthrough.graders.audit.cases import Audit
    from followthrough.graders.audit.grader import AuditGrader

_NAMED = 10
_TITLE_WIDTH = 11
_GRADER_OPTIONS = (
    "model_base_url",
    "model_args",
    "model_cost_config",
    "max_connections",
    "timeout",
    "limit",
    "dry_run",
    "yes",
)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--out", metavar="DIR", default="audit", show_default=True, help="The local folder to write in.")
@click.option(
    "--grader",
    "model",
    metavar="MODEL",
    help="Also have this model look for faults. Text from your sessions is sent to it.",
)
@click.option("--model-base-url", help="The address of the grader's API.")
@click.option("-M", "model_args", metavar="NAME=VALUE", multiple=True, help="An argument for the grader's provider.")
@click.option("--model-cost-config", metavar="FILE", help="A file with the grader's prices, as for `run`.")
@click.option("--max-connections", type=click.IntRange(min=1), help="The most requests at one time. [default: 10]")
@click.option("--timeout", type=click.IntRange(min=1), help="Seconds to wait for one answer. [default: 600]")
@click.option("--limit", type=click.IntRange(min=1), help="Grade only this many boundaries, starting with the worst.")
@click.option("--dry-run", is_flag=True, help="Say what the grader would cost, and send and write nothing.")
@click.option("--yes", is_flag=True, help="Send to the grader without asking.")
def audit(
    paths: tuple[Path, ...],
    out: str,
    model: str | None,
    model_base_url: str | None,
    model_args: tuple[str, ...],
    model_cost_config: str | None,
    max_connections: int | None,
    timeout: int | None,
    limit: int | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Show what compaction cost and lost in your own sessions.

    PATHS are session files of Claude Code, Codex, OpenClaw or pi, or folders that hold them. With no PATHS, it reads
    the folders where these agents keep their sessions. It looks at each boundary: a compaction, an abort or a resume.

    It writes index.html, boundaries.csv and audit.json. Session files are only read, and without --grader nothing
    leaves this machine.
    """
    from followthrough.harness.privacy.known_secrets import prepare_scanner

    prepare_scanner()
    from followthrough.evals.audit import audit_files
    from followthrough.evals.importers.files import find_files, usual_folders
    from followthrough.reports.audit.build import write_audit

    context, at_once = click.get_current_context(), max_connections or 10
    needless = [each for each in context.command.params if each.name in _GRADER_OPTIONS and context.params[each.name]]
    if needless and model is None:
        raise InputError(f"{needless[0].opts[0]} goes with --grader")
    if "://" in out or Path(out).is_file():
        raise InputError(f"--out takes a local folder, not {out}")
    folder = expand_home(out)
    config = {"max_connections": at_once, "attempt_timeout": timeout, "timeout": timeout and 3 * timeout}
    grader = None if model is None else _open_audit_grader(model, model_base_url, model_args, model_cost_config, config)
    places = [expand_home(path) for path in paths] or usual_folders()
    if not paths:
        click.echo(f"Looking in {', '.join(map(str, places))}", err=True)
    files = find_files(places, leaving_out=folder)
    with _progress() as progress:
        found = audit_files(progress.track(files, description="Reading"), for_grader=grader is not None)
    if dry_run or not found.sessions:
        _print_skipped(found)
    if not found.sessions:
        raise InputError(f"no session of Claude Code, Codex, OpenClaw or pi in {', '.join(map(str, paths or places))}")
    if grader:
        found.grader = model
        _grade(found, grader, at_once, limit, dry_run, yes)
    if dry_run:
        return
    page = write_audit(found, folder)
    _print_conclusion(found)
    _print_skipped(found)
    click.echo(f"Open {page}")
    if grader and grader.outage:
        click.echo(f"The grader stopped: {grader.outage}. Run this again to ask about the rest.", err=True)
        sys.exit(TOO_LITTLE_DATA)
    opinions = [case.opinion for case in found.cases if case.opinion]
    if found.grader and not any(opinion.verdict for opinion in opinions):
        causes = ", ".join(f"{reason} {count:,}" for reason, count in Counter(o.unscored for o in opinions).items())
        click.echo(f"The grader gave no verdict: {causes or 'there is no boundary to read'}.", err=True)
        sys.exit(TOO_LITTLE_DATA)


def _open_audit_grader(
    name: str, base_url: str | None, args: tuple[str, ...], prices: str | None, config: dict[str, int | None]
) -> "AuditGrader":
    from followthrough.cli.grader import open_grader
    from followthrough.evals.run.models import set_prices
    from followthrough.graders.audit.grader import AuditGrader

    choice, model = open_grader(name, base_url, args, config, "grader")
    if prices:
        set_prices(prices)
    return AuditGrader(model, choice.identity)


def _grade(found: "Audit", grader: "AuditGrader", at_once: int, limit: int | None, dry_run: bool, yes: bool) -> None:
    from followthrough.evals.run.estimate import ModelEstimate
    from followthrough.evals.run.rehearsal import ModelUse
    from followthrough.graders.audit.grader import ANSWER_TOKENS, input_tokens
    from followthrough.reports.phrases import counted

    assert found.grader
    cases = grader.recall(found.worst_first()[:limit])
    if not cases:
        click.echo("The grader has nothing new to read, so nothing is sent.")
        return
    used = ModelUse(calls=len(cases), input=input_tokens(cases), output=ANSWER_TOKENS * len(cases))
    cost = ModelEstimate("Grader", found.grader, used).cost
    price = "unknown (give prices with --model-cost-config)" if cost is None else f"about ${cost:,.2f}"
    click.echo(
        f"Text from your sessions leaves this machine: it is sent to {found.grader}, with known secrets masked.\n"
        f"{counted(len(cases), 'call')}, about {used.input:,.0f} input and {used.output:,.0f} output tokens. "
        f"Cost: {price}."
    )
    if dry_run:
        return
    if not yes and not sys.stdin.isatty() and not grader.is_local:
        raise InputError("nothing was sent, since there is no terminal to ask in; add --yes to send it")
    if not yes and sys.stdin.isatty() and not click.confirm("Send it?"):
        found.grader = None
        return
    with _progress() as progress:
        task = progress.add_task("Grading", total=len(cases))
        grader.grade(cases, at_once, lambda: progress.advance(task))


def _progress() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=2, transient=True)


def _print_skipped(found: "Audit") -> None:
    from followthrough.reports.phrases import counted, printable

    notes = [f"Could not read {counted(s.unread_lines, 'line')} of {s.path}" for s in found.sessions if s.unread_lines]
    notes += [f"{s.path} continues a file that could not be read" for s in found.sessions if s.lacks_start]
    # Hosts keep many other files beside their sessions. Those that look like sessions matter most.
    skipped = sorted(found.skipped, key=lambda each: not each.path.endswith(".jsonl"))
    for some in (notes, [f"Skipped {each.path}: {each.reason}" for each in skipped]):
        more = [f"And {len(some) - _NAMED:,} more like these."] if len(some) > _NAMED else []
        for note in [*some[:_NAMED], *more]:
            click.echo(printable(note), err=True)


def _print_conclusion(found: "Audit") -> None:
    from followthrough.reports.audit.conclusion import conclusion_of

    conclusion = conclusion_of(found)
    rows = [(point.title, " ".join(point.sentences)) for point in conclusion.points]
    rows += [("Unchecked", " ".join(conclusion.unchecked))] if conclusion.unchecked else []
    rows += [("" if at else "Next", step) for at, step in enumerate(conclusion.next_steps)]
    # In a pipe each row stays one line, which a script can search.
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    click.secho(textwrap.fill(conclusion.headline, width), bold=True)
    click.echo()
    for title, text in rows:
        lines = textwrap.wrap(text, max(width - _TITLE_WIDTH, 20), break_on_hyphens=False)
        click.echo(title.ljust(_TITLE_WIDTH) + f"\n{' ' * _TITLE_WIDTH}".join(lines))
    if rows:
        click.echo()
