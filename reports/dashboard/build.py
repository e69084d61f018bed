"""From a folder of logs to the dashboard, with a report for each night."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path

from inspect_ai.log import EvalLogInfo

from followthrough.harness.scenario.errors import InputError
from followthrough.reports.dashboard.accepted import Acceptance, read_acceptances
from followthrough.reports.dashboard.cache import Cache, digest, read_cache, write_cache
from followthrough.reports.dashboard.history import Night, linked_samples, missing_arms, next_points
from followthrough.reports.dashboard.page import Dashboard, write_page
from followthrough.reports.dashboard.runs import Entry, Run, group_runs, index_logs
from followthrough.reports.dashboard.standing import BASELINE_NIGHTS
from followthrough.reports.data.logs import Location, Skipped, find_logs, read_headers
from followthrough.reports.data.sessions import Sessions, from_logs
from followthrough.reports.gate import losses
from followthrough.reports.gate.matching import Arms, split_arms
from followthrough.reports.gate.policy import Policy
from followthrough.reports.gate.runs import ONE_NIGHT, run_folder, shard_of
from followthrough.reports.output import replacing, written_before
from followthrough.reports.report.build import write_report
from followthrough.reports.report.unmeasured import silent_judges


def write_dashboard(logs: Sequence[Location], out: Path, policy: Policy) -> Dashboard:
    files = {file.name: file for file in find_logs(logs)}
    earlier = read_cache(out)
    entries, skipped = index_logs(files.values(), earlier.logs)
    if not (runs := group_runs(entries)):
        reasons = "".join(f"\n  {entry.log}: {entry.reason}" for entry in skipped)
        raise InputError(f"no followthrough log in {', '.join(map(str, logs))}{reasons}")

    @lru_cache(maxsize=4 * BASELINE_NIGHTS)
    def sessions_of(night: int) -> Sessions:
        return from_logs(*read_headers(files[name] for name in runs[night].logs))

    tonight = runs[-_tonight(runs) :]
    plans = losses.find_plans(logs)
    lost = _lost_tonight(plans, list(files.values()), entries, skipped, tonight)
    fresh = Cache(logs=entries)
    with replacing(out, owner="dashboard") as staged:
        _Builder(out, policy, earlier, fresh, sessions_of, read_acceptances(logs)).add_all(runs)
        nights = list(fresh.nights.values())
        dashboard = Dashboard(
            nights, nights[-len(tonight) :], _crashed(plans, entries), skipped, lost, policy, datetime.now(UTC)
        )
        write_page(dashboard, staged)
        write_cache(fresh, staged)
    for folder in out.glob("nights/????-??-??-????????*"):
        if f"nights/{folder.name}" not in fresh.reports:
            _remove_report(folder)
    return dashboard


@dataclass(frozen=True)
class _Builder:
    out: Path
    policy: Policy
    earlier: Cache
    fresh: Cache
    sessions_of: Callable[[int], Sessions]
    acceptances: Sequence[Acceptance]

    def add_all(self, runs: Sequence[Run]) -> None:
        damaged = {night.folder for night in self.earlier.nights.values() if night.skipped}
        chain, due = digest(self.policy), set[int]()
        shown = linked_samples(list(self.earlier.nights.values()))
        for at, run in enumerate(runs):
            inputs = digest(run.logs)
            # A log that could not be read may be readable now, though its size and time are the same.
            if run.folder in damaged or self.earlier.reports.get(run.folder) != inputs:
                inputs = digest(run.logs, *self.sessions_of(at).skipped)
            if self.earlier.reports.get(run.folder) != inputs or not _intact(self.out / run.folder):
                due.add(at)
            self.fresh.reports[run.folder] = inputs
            chain = digest(chain, inputs, self._accepted_by(run))
            self.fresh.nights[chain] = self.earlier.nights.get(chain) or self._night(at, run)
            # A report waits for the nights that may link back to it, but not until its sessions must be read again.
            if (settled := at - 2 * BASELINE_NIGHTS) in due:
                due.remove(settled)
                shown[runs[settled].folder] = self._report(settled, runs[settled])
        linked = linked_samples(list(self.fresh.nights.values()))
        for at, run in enumerate(runs):
            if at in due or shown[run.folder] != linked[run.folder]:
                self._report(at, run)

    def _accepted_by(self, run: Run) -> list[Acceptance]:
        return [each for each in self.acceptances if each.started <= datetime.fromisoformat(run.first.started)]

    def _report(self, at: int, run: Run) -> set[str]:
        """Gives the samples whose transcripts it was asked to hold, since a report leaves out those that passed."""
        samples = linked_samples(list(self.fresh.nights.values()))[run.folder]
        write_report(self.sessions_of(at), self.out / run.folder, transcripts=samples)
        return samples

    def _night(self, at: int, run: Run) -> Night:
        nights = list(self.fresh.nights.values())

        @cache
        def arms_of(night: int) -> Arms:
            sessions = self.sessions_of(night)
            if night < at and sessions.skipped != nights[night].skipped:
                raise InputError(f"the logs of run {nights[night].run} changed or could not be read; try again")
            return split_arms(sessions.table[sessions.table["control"] != 1].assign(night=night))

        first, sessions = run.first, self.sessions_of(at)
        points = next_points(nights, first.started, arms_of, self.policy, self._accepted_by(run))
        missing, gaps = missing_arms(nights, points), list(silent_judges(sessions.table))
        return Night(first.run, first.started, first.commit, run.folder, points, missing, sessions.skipped, gaps)


def _tonight(runs: Sequence[Run]) -> int:
    """How many of the last runs belong together, as an offline and a live one do: other arms, within 12 hours."""
    newest, seen = datetime.fromisoformat(runs[-1].first.started), set[tuple[str, ...]]()
    for taken, run in enumerate(reversed(runs)):
        if run.families & seen or newest - datetime.fromisoformat(run.first.started) > ONE_NIGHT:
            return taken
        seen |= run.families
    return len(runs)


def _crashed(plans: Sequence[losses.Planned], entries: Mapping[str, Entry]) -> list[losses.Planned]:
    """The runs that began and left no readable log, oldest first."""
    folders = set(map(run_folder, entries))
    sharded = {entry.run for name, entry in entries.items() if shard_of(name)}
    empty = (plan for plan in plans if plan.folder not in folders and plan.run not in sharded)
    return sorted(empty, key=lambda plan: plan.started)


def _lost_tonight(
    plans: Sequence[losses.Planned],
    files: Sequence[EvalLogInfo],
    entries: Mapping[str, Entry],
    skipped: Sequence[Skipped],
    tonight: Sequence[Run],
) -> list[str]:
    """Why the latest night may be more than its readable logs show."""
    since = datetime.fromisoformat(tonight[-1].first.started) - ONE_NIGHT
    recent = [plan for plan in losses.unrepeated(plans) if plan.started >= since]
    headers, _ = read_headers(
        file
        for file in files
        if file.name in entries and any(plan.is_source_of(file.name, entries[file.name].run) for plan in recent)
    )
    newest = max(files, key=lambda file: (file.mtime or 0, file.name in entries))
    unreadable = [name for name in losses.unaccounted(skipped, plans) if newest.name.endswith(name)]
    unreadable += losses.begun_since(skipped, tonight[0].first.started)
    return [*losses.lost_cells(recent, headers), *losses.merged_cells(headers), *losses.unreadable(unreadable)]


def _intact(report: Path) -> bool:
    names = written_before(report)
    return bool(names) and all((report / name).is_file() for name in names)


def _remove_report(folder: Path) -> None:
    if written_before(folder):
        with replacing(folder):
            pass
