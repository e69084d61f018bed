"""`followthrough explore`: search a host for delivery faults that no scenario scripts."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.reports.phrases import counted, printable

if TYPE_CHECKING:
    from followthrough.evals.explore.files import FaultFolder
    from followthrough.evals.explore.search import FaultSearch
    from followthrough.harness.scenario.resolved import Scenario

_DEFAULT_SESSIONS = 300
_SECONDS_BETWEEN_LINES = 30
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--host", required=True, help="The host or agent to test, named as for `run`.")
@click.option(
    "--host-env",
    metavar="NAME[=VALUE]",
    multiple=True,
    help="An environment variable for the agent. Repeat for several.",
)
@click.option("--out", required=True, type=_FOLDER, help="The folder for each fault's scenario and bug report.")
@click.option("--nudge", default="none", show_default=True, help="A nudge, as for `run`.")
@click.option(
    "--sessions", type=click.IntRange(min=1), help=f"How many sessions to play.  [default: {_DEFAULT_SESSIONS}]"
)
@click.option("--minutes", type=click.FloatRange(min=0, min_open=True), help="Start no session after this long.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed that generates the sessions.")
@click.option(
    "--known",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A scenario file or folder with known faults, which are not reported again.",
)
@click.option("--workers", type=click.IntRange(1, 64), default=1, show_default=True, help="How many processes to use.")
def explore(
    host: str,
    host_env: tuple[str, ...],
    out: Path,
    nudge: str,
    sessions: int | None,
    minutes: float | None,
    seed: int,
    known: tuple[Path, ...],
    workers: int,
) -> None:
    """Search for sessions in which a host loses the goal.

    It plays random sessions with a scripted model, so it needs no key. Each fault in delivery that it finds is
    written as a short scenario that shows the fault.

    Exits with 0 if there is no new fault, 1 if there is, and 3 if the host died or most sessions had no score.
    """
    from followthrough.harness.scenario.nudges import resolve_nudge
    from followthrough.reports.output import update_files

    if minutes is not None and not math.isfinite(minutes):
        raise InputError(f"--minutes should be a number, not {minutes}")
    on_file = [scenario for path in known for scenario in _delivery_scenarios(expand_home(path))]
    nudges = resolve_nudge(nudge)
    # Inspect takes seconds to import, which a typo should not wait for.
    from followthrough.evals.explore.files import FaultFolder
    from followthrough.evals.explore.players import SearchTarget, start_players
    from followthrough.evals.explore.search import FaultSearch
    from followthrough.evals.processes import WorkerEnded
    from followthrough.harness.hosts.registry import host_label, is_program

    if host_env and not is_program(host):
        raise InputError("--host-env needs a --host that is a separate program, such as command:COMMAND or a profile")
    target = SearchTarget(host, nudges, host_env)
    supports = target.supports()
    out, label = expand_home(out), host_label(host) + (f", with the nudge {nudges.label}" if nudges.kinds else "")
    folder = FaultFolder(out, label, partial(update_files, out, "explore"))
    most = sessions or (None if minutes else _DEFAULT_SESSIONS)
    with start_players(target, workers) as playing:
        search, lost = FaultSearch(playing, supports), None
        try:
            with _progress(search, folder, most) as search.on_change:
                search.learn(on_file)
                search.run(seed, most, minutes and minutes * 60)
        except WorkerEnded as error:
            lost = str(error)
        finally:
            _print_results(search, folder)
    if any(fault.status == "confirmed" for fault in search.faults):
        raise SystemExit(1)
    if doubt := lost or search.doubt:
        click.echo(f"No verdict: {doubt}.", err=True)
        raise SystemExit(TOO_LITTLE_DATA)
    click.echo(f"No {'new fault' if on_file else 'fault'} {'repeated' if search.faults else 'was found'}.")


def _delivery_scenarios(path: Path) -> list[Scenario]:
    from followthrough.harness.scenario.load import load_scenarios

    # A nightly search begins with nothing on file.
    if path.is_dir() and not any(file.suffix.lower() in (".yaml", ".yml") for file in path.rglob("*")):
        return []
    return [file.first for file in load_scenarios(path) if file.first.form == "delivery"]


@contextmanager
def _progress(search: FaultSearch, folder: FaultFolder, most: int | None) -> Iterator[Callable[[], None]]:
    from rich.console import Console

    console, told_at, faults = Console(stderr=True), time.monotonic(), list(search.faults)

    def show() -> None:
        nonlocal told_at, faults
        if faults != search.faults:
            faults = list(search.faults)
            folder.keep(faults)
        line = f"Played {search.sessions:,}{f' of {most:,}' if most else ''}, found {len(faults)}"
        if search.is_shrinking:
            line += ", shortening a failed session"
        line += f" ({search.other_sessions:,} more played to shorten and check failures)"
        if console.is_terminal:
            status.update(line)
        elif time.monotonic() - told_at > _SECONDS_BETWEEN_LINES:
            told_at = time.monotonic()
            click.echo(line, err=True)

    with console.status("Starting", refresh_per_second=2) as status:
        yield show


def _print_results(search: FaultSearch, folder: FaultFolder) -> None:
    from followthrough.evals.explore.files import describe_fault

    folder.keep(search.faults)
    for fault in sorted(search.faults, key=lambda fault: fault.status):
        heading = "Fault" if fault.status == "confirmed" else fault.status.capitalize()
        click.echo("\n  ".join([f"{heading}: {folder.file_of(fault)}", *describe_fault(fault)]) + "\n")
    if search.known:
        failing = sum(bool(known.causes) for known in search.known)
        click.echo(f"Known scenarios that still fail, and whose faults are left out: {failing} of {len(search.known)}.")
    for reason, (moves, detail) in search.first_unscored.items():
        first = f"The first is {folder.keep_unscored(reason, moves)}: {printable(detail) or reason}"
        click.echo(f"Unscored ({reason}): {counted(search.unscored[reason], 'session')}. {first}")
    others = f"{search.other_sessions:,} more to shorten the failed ones and check that they fail again"
    click.echo(f"Played {counted(search.sessions, 'session')}, and {others}.")
    pairs, triples = ("{:,} of {:,}".format(*search.coverage.share(length)) for length in (2, 3))
    listed = folder.keep_coverage(search.coverage)
    click.echo(f"Tried {pairs} possible sequences of two events, and {triples} sequences of three. See {listed}")
