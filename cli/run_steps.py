"""What `followthrough run` does and says, step by step."""

import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from followthrough.cli.exits import TOO_LITTLE_DATA
from followthrough.cli.report import exit_code_for_scores
from followthrough.evals.run import cluster
from followthrough.evals.run.estimate import cost_lines, estimate
from followthrough.evals.run.folder import RunFolder, checked_location
from followthrough.evals.run.manifest import Manifest, flags_to_give_again
from followthrough.evals.run.merge import all_logs, gather_shards, merge, shard_logs
from followthrough.evals.run.models import parse_model_args
from followthrough.evals.run.plan import RunPlan, make_plan
from followthrough.evals.run.progress import gateway_notice, read_progress
from followthrough.evals.run.settings import LIBRARY_FORMS, Settings, combine_settings, flag_of, read_run_file
from followthrough.evals.run.shard import open_models, play_shard
from followthrough.evals.run.workers import run_in_workers
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scratch import remove_abandoned

_SECONDS_BETWEEN_LINES = 60


def run_command(given: dict[str, Any]) -> int:
    """Carry out `followthrough run` with the options that were given, and return its exit code."""
    if "merge" in given:
        _refuse_with("merge", given, set(given) - {"merge", "out"})
        whole = gather_shards(RunFolder.find(given["merge"]))
        return _merge_and_report(whole, _report_dir(given.get("out"), whole), whole.manifest.sessions, [])
    if "resume" in given:
        _refuse_with("resume", given, {"log_dir", "run_id", "dry_run"})
    folder = _only_run(given["resume"]) if "resume" in given else None
    settings = _settings(given, folder)
    if folder and (flags := flags_to_give_again(settings)):
        advice = f"give it again with {flags}, or with --config"
        raise InputError(f"run {folder.manifest.id} did not store a value that may be a secret; {advice}")
    share = _parse_share(given["shard"]) if "shard" in given else None
    plan = make_plan(settings)
    if folder:
        folder.manifest.check_same(plan)
    if "dry_run" in given:
        click.echo("\n".join([*plan.describe(), "", *plan.name_scenarios(), "", *estimate(plan).describe()]))
        return 0
    open_models(settings)
    if "ray" not in given:
        plan.require_sandbox()
    remove_abandoned()
    if settings.out:
        _check_writable(settings.out)
    cost = [] if folder or share else cost_lines(plan)
    with ExitStack() as stack:
        cpus = stack.enter_context(cluster.connected(given["ray"])) if "ray" in given else 1
        if folder:
            shards = _shards_to_resume(folder, share)
        else:
            folder, shards = _create_run(plan, share, settings.workers or cpus, given.get("run_id"))
        click.echo("\n".join([*plan.describe(), *cost, f"Logs:      {folder.url}", ""]))
        planned = sum(plan.sessions(shard, folder.manifest.shards) for shard in shards)
        with _with_resume_advice(folder):
            problems = _play(folder, settings, shards, planned, on_ray="ray" in given)
    if len(shards) == folder.manifest.shards:
        with _with_resume_advice(folder):
            return _merge_and_report(folder, _report_dir(settings.out, folder), planned, problems)
    logs = [log for shard in shards for log in shard_logs(folder, shard, list(folder.manifest.cells))]
    merging = f"followthrough run --merge {shlex.quote(folder.url)}"
    click.echo(f"This share has ended. When all have, make the report with: {merging}")
    if not logs:
        return TOO_LITTLE_DATA if problems else 0
    from followthrough.reports.data.sessions import load_sessions

    exit_code = _report_shortfall(folder, logs, planned, problems)
    # A small share may hold only scenarios that the host does not support. The merge judges the whole run.
    return exit_code_for_scores(load_sessions(logs), excused=["unsupported"]) or exit_code


def _refuse_with(option: str, given: dict[str, Any], others: set[str]) -> None:
    for name in sorted(others & set(given)):
        flag = {"everything": "--all", "model_args": "-M"}.get(name, flag_of(name))
        raise InputError(f"{flag} cannot be used with --{option}")


def _only_run(location: str) -> RunFolder:
    folder, *others = folders = RunFolder.find(location)
    if others:
        listed = "\n".join(f"  {one.url}" for one in folders[-10:])
        raise InputError(f"{location} holds {len(folders)} runs; name the one to resume:\n{listed}")
    return folder


def _settings(given: dict[str, Any], resumed: RunFolder | None) -> Settings:
    base = dict(resumed.manifest.settings) if resumed else {}
    if "config" in given:
        base |= read_run_file(expand_home(given["config"]))
    flags = {name: value for name, value in given.items() if name in Settings.model_fields}
    if "everything" in given:
        _refuse_with("all", given, {"tags", "forms"})
        flags |= {"forms": LIBRARY_FORMS, "tags": []}
    return combine_settings(base, flags, parse_model_args(given.get("model_args", ())), given.get("model_base_url"))


def _parse_share(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard {text!r}: write K/N with K from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _check_writable(out: str) -> None:
    if "://" in out:
        raise InputError(f"--out {out}: the report goes in a local folder")
    path = Path(checked_location(out))
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"--out {out}: cannot write in {existing}: {error.strerror}") from None


def _create_run(
    plan: RunPlan, share: tuple[int, int] | None, workers: int, run_id: str | None
) -> tuple[RunFolder, list[int]]:
    """Create the run's folder, and return it with the shards to play here: one for each worker."""
    total = workers * (share[1] if share else 1)
    shards = _shards_of(share or (1, 1), total)
    return RunFolder.create(plan.settings.log_dir, Manifest.of(plan, total), run_id, shards), shards


def _shards_to_resume(folder: RunFolder, share: tuple[int, int] | None) -> list[int]:
    total = folder.manifest.shards
    if share is None:
        return folder.begun_shards() or _shards_of((1, 1), total)
    if total % share[1]:
        raise InputError(f"--shard {share[0]}/{share[1]}: run {folder.manifest.id} was split into {total} shards")
    for shard in (shards := _shards_of(share, total)):
        folder.claim(shard)
    return shards


def _shards_of(share: tuple[int, int], total: int) -> list[int]:
    each = total // share[1]
    return list(range((share[0] - 1) * each + 1, share[0] * each + 1))


def _play(folder: RunFolder, settings: Settings, shards: list[int], sessions: int, on_ray: bool) -> list[str]:
    jobs = [partial(play_shard, folder, settings, shard) for shard in shards]
    with _progress(sessions) as advance:
        if on_ray:
            return cluster.run_on_cluster(jobs, advance)
        if len(jobs) > 1 and (settings.workers or 1) > 1:
            return run_in_workers(jobs, settings.workers or 1, advance)
        for job in jobs:
            job(advance)
    return []


@contextmanager
def _with_resume_advice(folder: RunFolder) -> Iterator[None]:
    """Add to any error a note on how to resume the run."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, OSError) and error.strerror:
            error.filename = error.filename or folder.url
        error.add_note(_how_to_resume(folder))
        raise


@contextmanager
def _progress(sessions: int) -> Iterator[Callable[[int], None]]:
    """Show progress: on a terminal a bar that goes when it is done, and elsewhere a line now and then."""
    console = Console(stderr=True)
    columns = ("Sessions", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, refresh_per_second=2, transient=True, disable=not console.is_terminal
    ) as bar:
        row, done, said_at = bar.add_task("", total=sessions), 0, monotonic()

        def advance(count: int) -> None:
            nonlocal done, said_at
            done += count
            bar.update(row, completed=done)
            if bar.disable and count and monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
                said_at = monotonic()
                click.echo(f"{done:,} of {sessions:,} sessions", err=True)

        yield advance


def _report_dir(out: str | None, folder: RunFolder) -> Path:
    if out:
        _check_writable(out)
        return expand_home(out)
    return Path(folder.url if folder.is_local else f"logs/{folder.manifest.id}", "report")


def _merge_and_report(folder: RunFolder, out: Path, planned: int, problems: list[str]) -> int:
    # Imported here so that a dry run does not wait for pandas and SciPy.
    from followthrough.reports.report.build import write_report
    from followthrough.reports.report.terminal import print_report

    merge(folder)
    report = write_report(folder.url, out) if (logs := all_logs(folder)) else None
    if report:
        print_report(report, Console())
    if missing := sorted(set(range(1, folder.manifest.shards + 1)) - set(folder.begun_shards())):
        problems.append(f"missing from this folder: shard {', '.join(map(str, missing))} of {folder.manifest.shards}")
    exit_code = _report_shortfall(folder, logs, planned, problems)
    return (exit_code_for_scores(report.sessions) or exit_code) if report else TOO_LITTLE_DATA


def _report_shortfall(folder: RunFolder, logs: list[str], planned: int, problems: list[str]) -> int:
    """Print what the run lacks, if anything, and return the exit code."""
    if not folder.manifest.settings.builtin_only and (notice := gateway_notice(logs)):
        click.echo("\n".join(["", *notice]))
    found = read_progress(logs)
    if found.played >= planned:
        return 0
    lines = [f"\nThe run is partial: {found.played:,} of {planned:,} sessions were played to their end."]
    if found.held_back:
        lines.append(f"  The token budget is spent: {found.tokens:,} tokens used. Raise --token-budget to go on.")
    lines += [f"  {count or 'A task'} ended by {error}" for error, count in found.errors.most_common(5)]
    click.echo("\n".join([*lines, *(f"  {problem}" for problem in problems), _how_to_resume(folder)]), err=True)
    return 0 if found.held_back and not (found.errors or problems) else TOO_LITTLE_DATA


def _how_to_resume(folder: RunFolder) -> str:
    flags = flags_to_give_again(folder.manifest.settings)
    return f"To continue: followthrough run --resume {shlex.quote(folder.url)} {flags}".rstrip()
