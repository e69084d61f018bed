"""Build the dashboard from a folder of logs, with a report for each night, redoing only what changed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

import pandas as pd
from inspect_ai.log import EvalLogInfo
from pydantic import TypeAdapter, ValidationError

from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.scenario.errors import InputError
from followthrough.reports.charts import write_library
from followthrough.reports.dashboard.accepted import Acceptance, read_acceptances
from followthrough.reports.dashboard.content import CrashedRun, Dashboard
from followthrough.reports.dashboard.history import Night, missing_arms, next_points
from followthrough.reports.dashboard.page import write_page
from followthrough.reports.dashboard.points import session_key
from followthrough.reports.dashboard.runs import IndexedLog, RunLogs, group_runs, index_logs
from followthrough.reports.dashboard.score_state import BASELINE_NIGHTS
from followthrough.reports.data.arm import Lineage
from followthrough.reports.data.logs import Location, SkippedLog, find_logs, read_headers
from followthrough.reports.data.sessions import Sessions, sessions_from_logs
from followthrough.reports.gate import lost_logs
from followthrough.reports.gate.matching import SessionsByArm, sessions_by_arm
from followthrough.reports.gate.policy import GatePolicy
from followthrough.reports.gate.runs import ONE_NIGHT, run_folder, shard_of
from followthrough.reports.output import replacing, written_before
from followthrough.reports.report.build import write_report
from followthrough.reports.report.timelines import write_timelines
from followthrough.reports.report.unmeasured import judges_without_verdicts

CACHE_FILE = ".dashboard-cache"


@dataclass(frozen=True)
class BuildCache:
    """What one build leaves for the next. Deleting it costs time and changes nothing else."""

    code: str = field(default_factory=lambda: code_digest([Path(__file__).parents[1]]))
    logs: dict[str, IndexedLog] = field(default_factory=dict)
    reports: dict[str, str] = field(default_factory=dict)
    """For each night's folder, a digest of the logs that its report was made from."""
    nights: dict[str, Night] = field(default_factory=dict)
    """Keyed by a digest of the night's logs, of all earlier nights', of the acceptances so far and of the policy."""


_CACHE_FORMAT = TypeAdapter(BuildCache)


def _read_cache(out: Path) -> BuildCache:
    empty = BuildCache()
    try:
        cache = _CACHE_FORMAT.validate_json((out / CACHE_FILE).read_bytes())
    except (OSError, ValidationError):
        return empty
    return cache if cache.code == empty.code else empty


def write_cache(cache: BuildCache, folder: Path) -> None:
    (folder / CACHE_FILE).write_bytes(_CACHE_FORMAT.dump_json(cache))


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def write_dashboard(logs: Sequence[Location], out: Path, policy: GatePolicy) -> Dashboard:
    """Write the dashboard and each night's report into `out`."""
    files = {file.name: file for file in find_logs(logs)}
    earlier = _read_cache(out)
    entries, skipped = index_logs(files.values(), earlier.logs)
    if not (runs := group_runs(entries)):
        reasons = "".join(f"\n  {entry.log}: {entry.reason}" for entry in skipped)
        raise InputError(f"no followthrough log in {', '.join(map(str, logs))}{reasons}")

    @lru_cache(maxsize=4 * BASELINE_NIGHTS)
    def sessions_of(night: int) -> Sessions:
        return sessions_from_logs(*read_headers(files[name] for name in runs[night].logs))

    tonight = runs[-_count_tonights_runs(runs) :]
    plans = lost_logs.find_planned_runs(logs)
    lost = _lost_tonight(plans, list(files.values()), entries, skipped, tonight)
    fresh, acceptances = BuildCache(logs=entries), read_acceptances(logs)
    crashed = _crashed_runs(plans, entries, skipped)
    with replacing(out, owner="dashboard") as staged:
        _NightBuilder(out, policy, earlier, fresh, sessions_of, acceptances).add_all(runs)
        nights, now = list(fresh.nights.values()), datetime.now(UTC)
        dashboard = Dashboard(nights, nights[-len(tonight) :], crashed, skipped, lost, acceptances, policy, now)
        write_library(staged)
        write_page(dashboard, staged)
        write_cache(fresh, staged)
    for folder in out.glob("nights/????-??-??-????????*"):
        if f"nights/{folder.name}" not in fresh.reports:
            _remove_report(folder / "changes")
            _remove_report(folder)
    return dashboard


@dataclass(frozen=True)
class _NightBuilder:
    """Fills the `fresh` cache with nights and writes their reports, reusing what the `earlier` cache holds."""

    out: Path
    policy: GatePolicy
    earlier: BuildCache
    fresh: BuildCache
    sessions_of: Callable[[int], Sessions]
    acceptances: Sequence[Acceptance]

    def add_all(self, runs: Sequence[RunLogs]) -> None:
        damaged = {night.folder for night in self.earlier.nights.values() if night.skipped}
        chain = _digest(self.policy)
        for at, run in enumerate(runs):
            inputs = _digest(run.logs)
            # A log that could not be read may be readable now, though its size and time are the same.
            if run.folder in damaged or self.earlier.reports.get(run.folder) != inputs:
                inputs = _digest(run.logs, *self.sessions_of(at).skipped)
            if self.earlier.reports.get(run.folder) != inputs or not _is_intact(self.out / run.folder):
                # Every night's passing sessions would make a long history slow to build and large to publish.
                write_report(self.sessions_of(at), self.out / run.folder, all_transcripts=False, library="../../")
            self.fresh.reports[run.folder] = inputs
            chain = _digest(chain, inputs, self._accepted_by(run))
            night = self.earlier.nights.get(chain)
            if not night or (night.transcripts and not _is_intact(self.out / night.changes_folder)):
                night = self._with_transcripts(self._night(at, run))
            self.fresh.nights[chain] = night

    def _accepted_by(self, run: RunLogs) -> list[Acceptance]:
        return [each for each in self.acceptances if each.started <= datetime.fromisoformat(run.first.started)]

    def _with_transcripts(self, night: Night) -> Night:
        """Write the transcripts that show this run's regressions, from before and after."""
        examples = [each for point in night.points for drops in point.examples.values() for each in drops.values()]
        if not (shown := {session for each in examples for session in (each.before, each.after)}):
            _remove_report(self.out / night.changes_folder)
            return night
        parts = []
        for at in sorted({session.night for session in shown}):
            rows = self.sessions_of(at).table
            rows = rows[rows["uuid"].isin({session.uuid for session in shown if session.night == at})]
            parts.append(rows.set_axis([session_key(at, uuid) for uuid in rows["uuid"]]))
        table = pd.concat(parts)
        table = table[~table.index.duplicated()]
        with replacing(self.out / night.changes_folder) as folder:
            places = write_timelines(table, folder, everything=True).places
        return replace(night, transcripts={str(key): place for key, place in places.items()})

    def _night(self, at: int, run: RunLogs) -> Night:
        nights = list(self.fresh.nights.values())

        @cache
        def arms_of(night: int) -> SessionsByArm:
            sessions = self.sessions_of(night)
            if night < at and sessions.skipped != nights[night].skipped:
                raise InputError(f"the logs of run {nights[night].run} changed or could not be read; try again")
            return sessions_by_arm(sessions.table[sessions.table["control"] != 1].assign(night=night))

        first, sessions = run.first, self.sessions_of(at)
        points = next_points(nights, first.started, arms_of, self.policy, self._accepted_by(run))
        missing, gaps = missing_arms(nights, points), list(judges_without_verdicts(sessions.table))
        return Night(first.run, first.started, first.commit, run.folder, points, missing, sessions.skipped, gaps)


def _count_tonights_runs(runs: Sequence[RunLogs]) -> int:
    """Count the last runs that belong together, as an offline and a live one do: other arms, within 12 hours."""
    newest, seen = datetime.fromisoformat(runs[-1].first.started), set[Lineage]()
    for taken, run in enumerate(reversed(runs)):
        if run.lineages & seen or newest - datetime.fromisoformat(run.first.started) > ONE_NIGHT:
            return taken
        seen |= run.lineages
    return len(runs)


def _crashed_runs(
    plans: Sequence[lost_logs.PlannedRun], entries: Mapping[str, IndexedLog], skipped: Sequence[SkippedLog]
) -> list[CrashedRun]:
    """The runs that began and left no readable log, oldest first."""
    folders = set(map(run_folder, entries))
    sharded = {entry.run for name, entry in entries.items() if shard_of(name)}
    crashed = [
        CrashedRun(plan.run, plan.started.astimezone(UTC))
        for plan in plans
        if plan.folder not in folders and plan.run not in sharded
    ]
    # `inspect eval` writes no plan, so only the name of a damaged log shows that it ran on that day.
    days = {entry.started[:10] for entry in entries.values()}
    for name in lost_logs.unreadable_without_plan(skipped, plans):
        if (started := lost_logs.date_of(name)) and started[:10] not in days:
            with suppress(ValueError):  # The name only looks like a date.
                crashed.append(CrashedRun(Path(name).name, datetime.fromisoformat(started).replace(tzinfo=UTC)))
                days.add(started[:10])
    return sorted(crashed, key=lambda run: run.time)


def _lost_tonight(
    plans: Sequence[lost_logs.PlannedRun],
    files: Sequence[EvalLogInfo],
    entries: Mapping[str, IndexedLog],
    skipped: Sequence[SkippedLog],
    tonight: Sequence[RunLogs],
) -> list[str]:
    """Why the latest night may be more than its readable logs show."""
    since = datetime.fromisoformat(tonight[-1].first.started) - ONE_NIGHT
    recent = [plan for plan in lost_logs.latest_plans(plans) if plan.started >= since]
    headers, _ = read_headers(
        file
        for file in files
        if file.name in entries and any(plan.is_source_of(file.name, entries[file.name].run) for plan in recent)
    )
    newest = max(files, key=lambda file: (file.mtime or 0, file.name in entries))
    unreadable = [name for name in lost_logs.unreadable_without_plan(skipped, plans) if newest.name.endswith(name)]
    unreadable += lost_logs.unreadable_since(skipped, tonight[0].first.started)
    return [
        *lost_logs.missing_log_gaps(recent, headers),
        *lost_logs.shared_label_gaps(headers),
        *lost_logs.unreadable_log_gaps(unreadable),
    ]


def _is_intact(report: Path) -> bool:
    names = written_before(report)
    return bool(names) and all((report / name).is_file() for name in names)


def _remove_report(folder: Path) -> None:
    if written_before(folder):
        with replacing(folder):
            pass
