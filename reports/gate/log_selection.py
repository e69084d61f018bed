"""Choose which logs are checked and which are their baseline, when a folder holds more than one run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspect_ai.log import EvalLogInfo

from followthrough.reports.data.arm import read_arm
from followthrough.reports.data.logs import Location, Log, find_logs, read_headers
from followthrough.reports.data.sessions import Sessions, sessions_from_logs
from followthrough.reports.gate import lost_logs
from followthrough.reports.gate.runs import origin_of, real_path, run_folder, split_runs
from followthrough.reports.phrases import sorted_names


@dataclass(frozen=True)
class SelectedLogs:
    """The sessions to check and those of their baseline, with what the user should know about the choice."""

    current: Sessions
    baseline: Sessions
    gaps: list[str]
    notes: list[str]
    may_be_incomplete: bool
    """Whether some log cannot be read, so that whatever the run lacks may be in it."""


def select_logs(logs: Sequence[Location], baseline: Sequence[Location]) -> SelectedLogs:
    """Take the newest runs in `logs`, and the runs in `baseline` that came before them."""
    files, baseline_files = find_logs(logs), find_logs(baseline)
    plans, in_baseline = lost_logs.find_planned_runs(logs), _paths(baseline_files)
    # Logs that both sides hold belong to the side that names them more narrowly.
    if in_baseline < _paths(files):
        files = [file for file in files if real_path(file.name) not in in_baseline]
        plans = [plan for plan in plans if plan.folder not in map(run_folder, in_baseline)]
    headers, skipped = read_headers(files)
    stored, baseline_skipped = read_headers(baseline_files)
    # Controls are not checked. Leaving them out first also keeps two runs from looking like repeats because of one.
    latest, notes = _without_superseded_runs([log for log in headers if not log.is_control])
    if any(log.is_control for log in headers):
        notes.append("The undisturbed control is not checked.")
    stored = [log for log in stored if not log.is_control]
    gaps, earlier = [], _runs_before(latest, stored)
    if stored and not earlier:
        if _is_meant_as_its_own_baseline(latest, stored, logs, baseline):
            earlier = stored
            notes.append("The run was compared with itself.")
        else:
            gaps.append("The baseline holds no run from before the one being checked.")
    current = sessions_from_logs(latest, skipped)
    unplanned = lost_logs.unreadable_without_plan(skipped, plans)
    gaps += lost_logs.missing_log_gaps(lost_logs.latest_plans(plans), headers)
    gaps += [*lost_logs.shared_label_gaps([*latest, *earlier]), *_unfinished(latest, current.logs)]
    if latest:
        recent = lost_logs.unreadable_since(skipped, min(log.started for log in latest))
        gaps += lost_logs.unreadable_log_gaps([*recent, *(name for name in unplanned if not lost_logs.date_of(name))])
    if earlier:
        recent = lost_logs.unreadable_since(set(baseline_skipped) - set(skipped), max(log.started for log in earlier))
        gaps += lost_logs.unreadable_log_gaps(recent, "the baseline")
    return SelectedLogs(current, sessions_from_logs(earlier, baseline_skipped), gaps, notes, bool(unplanned))


def _paths(files: Iterable[EvalLogInfo | Log]) -> set[str]:
    return {real_path(file.name) for file in files}


def _runs(logs: Iterable[Log]) -> list[list[Log]]:
    named = {log.name: log for log in sorted(logs, key=lambda log: log.mtime)}
    return [[named[name] for name in run] for run in split_runs({name: origin_of(log) for name, log in named.items()})]


def _without_superseded_runs(logs: Sequence[Log]) -> tuple[list[Log], list[str]]:
    """Drop each run that a later one repeats even in part, so that old passes never fill the later run's gaps."""
    kept, dropped, played = [], [], set[tuple[str, ...]]()
    for run in reversed(_runs(logs)):
        sessions = _sessions_of(run)
        if sessions & played:
            dropped.append(run[0].run)
        else:
            kept += run
        played |= sessions
    return kept, [f"Left out older runs that a later one repeats: {sorted_names(dropped)}."] if dropped else []


def _runs_before(latest: Sequence[Log], stored: Sequence[Log]) -> list[Log]:
    """Keep the baseline's runs from before the one being checked, which would otherwise be its own baseline."""
    checked, runs = {(log.run, log.started) for log in latest}, _runs(stored)
    own = [at for at, run in enumerate(runs) if any((log.run, log.started) in checked for log in run)]
    if len(own) == len(runs) and not _paths(latest) & _paths(stored):
        # A copy of the run, or other arms of it.
        return list(stored)
    return [log for at, run in enumerate(runs[: max(own, default=None)]) if at not in own for log in run]


def _is_meant_as_its_own_baseline(
    latest: Sequence[Log], stored: Sequence[Log], logs: Sequence[Location], baseline: Sequence[Location]
) -> bool:
    """Whether the user named one run, in the same way, on both sides."""
    if {real_path(str(path)) for path in logs} != {real_path(str(path)) for path in baseline}:
        return False
    firsts = [origin_of(run[0]) for run in _runs(stored)]
    by_hand = all(first.by_hand for first in firsts) and len({first.lineage for first in firsts}) == len(firsts)
    together = len({(run_folder(log.name), log.started[:10]) for log in stored}) == 1
    return len(latest) == len(stored) and (len(firsts) == 1 or (by_hand and together))


def _unfinished(logs: Sequence[Log], read: Sequence[Log]) -> list[str]:
    played, usable = _sessions_of(read), {log.name for log in read}
    lost = sorted_names(
        log.name.rpartition("/")[2] for log in logs if log.name not in usable and _sessions_of([log]) - played
    )
    return [f"Part of the newest run is in an unfinished or damaged log: {lost}."] if lost else []


def _sessions_of(logs: Sequence[Log]) -> set[tuple[str, ...]]:
    """Name each planned session by its arm's label, its seed and its sample, so that a new build repeats an old one."""
    sessions = set[tuple[str, ...]]()
    for log in logs:
        label, seed = read_arm(log).label, log.task_text("seed")
        sessions.update((label, seed, str(sample)) for sample in log.header.eval.dataset.sample_ids or [])
    return sessions
