"""The dashboard's page, and the same figures as JSON."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from followthrough.reports import charts
from followthrough.reports.dashboard import night_row
from followthrough.reports.dashboard.content import Dashboard, has_crashed
from followthrough.reports.dashboard.flaky import RECENT_RUNS, flaky_scenarios
from followthrough.reports.dashboard.history import Night
from followthrough.reports.dashboard.points import PlayedSession, TrendPoint, session_key
from followthrough.reports.dashboard.regressions import ChangedSession, ListedRegression
from followthrough.reports.dashboard.schedule import day
from followthrough.reports.dashboard.state import describe_changes, fall_sentence, state_of
from followthrough.reports.dashboard.trend import trends
from followthrough.reports.data.rows import PASS_FAIL_SCORERS
from followthrough.reports.gate import wording
from followthrough.reports.gate.checks import Status
from followthrough.reports.output import ENTRY_PAGE
from followthrough.reports.pages import render
from followthrough.reports.phrases import percent
from followthrough.reports.report.timelines import TIMELINES_FOLDER


def write_page(dashboard: Dashboard, folder: Path) -> None:
    """Write `index.html` and `dashboard.json`."""
    flaky = flaky_scenarios(dashboard.lines.values())
    page = render(
        "dashboard.html.j2",
        dashboard=dashboard,
        nights=dashboard.nights,
        states={overdue: state_of(dashboard, overdue) for overdue in (False, True)},
        marks=night_row.night_marks(dashboard),
        due=list(night_row.due_marks(dashboard)),
        row=night_row,
        trends=list(trends(dashboard)),
        flaky=flaky,
        recent_runs=RECENT_RUNS,
        wording=wording,
        charts=charts,
        day=day,
        has_crashed=has_crashed,
        describe_changes=describe_changes,
        fall_sentence=fall_sentence,
        outcome=_outcome,
        comparison_id=_comparison_id,
        comparisons=dict(_comparisons(dashboard)),
    )
    figures = {
        "status": dashboard.status,
        "stale_from": dashboard.stale_from.isoformat(),
        "open_regressions": list(_open_figures(dashboard)),
        "runs": list(map(_night_figures, dashboard.nights)),
        "crashed_runs": [{"run": each.run, "started": each.time.isoformat()} for each in dashboard.crashed],
        "flaky": list(map(asdict, flaky)),
    }
    (folder / ENTRY_PAGE).write_text(page, encoding="utf-8")
    (folder / "dashboard.json").write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


def _outcome(changed: ChangedSession, session: PlayedSession) -> str:
    """Say how a session did, on the score that fell."""
    if changed.fall.check.metric in PASS_FAIL_SCORERS:
        return "passed" if session.score else f"failed: {session.kinds.replace(',', ', ')}".removesuffix(": ")
    return f"{wording.SCORE_NAMES[changed.fall.check.metric]}: {percent(session.score)}"


def _comparison_id(regression: ListedRegression, changed: ChangedSession, dashboard: Dashboard) -> str:
    """Name a pair of transcripts in a way that lasts as nights are added."""
    return f"{regression.night}/{dashboard.accept_id(changed.fall.point.line)}/{changed.example.sample}"


def _comparisons(dashboard: Dashboard) -> Iterator[tuple[str, dict[str, Any]]]:
    """Describe each pair of transcripts for the page's script."""
    for regression in dashboard.regressions:
        for changed in regression.sessions:
            shown_in, sides = dashboard.nights[changed.fall.point.night], []
            for side, session in (("Before", changed.example.before), ("After", changed.example.after)):
                night, source = dashboard.nights[session.night], None
                if found := shown_in.transcripts.get(session_key(session.night, session.uuid)):
                    folder = f"{shown_in.changes_folder}/{TIMELINES_FOLDER}"
                    source = {"folder": folder, "file": found[0], "place": found[1]}
                name = f"{side}: run {night.run}, {day(dashboard.date_of(night))}"
                sides.append({"name": name, "outcome": _outcome(changed, session), "source": source})
            title = f"{changed.example.sample} in “{dashboard.names[changed.fall.point.line]}”"
            yield _comparison_id(regression, changed, dashboard), {"title": title, "sides": sides}


def _open_figures(dashboard: Dashboard) -> Iterator[dict[str, Any]]:
    for line, (*_, last) in dashboard.lines.items():
        for metric, regression in last.regressions.items():
            yield {
                "id": dashboard.accept_id(line),
                "arm": last.arm.label,
                "line": line,
                "metric": metric,
                "since": dashboard.nights[regression.opened].run,
                "old_level": regression.old_level,
                "latest_level": regression.latest_level,
                "worse": sorted(regression.worse),
            }


def _run_status(status: Status, points: Iterable[TrendPoint]) -> str:
    """Give a run's status, which is "open regression" if nothing new fell but an earlier fall is open."""
    return "open regression" if status == "no regression" and any(point.regressions for point in points) else status


def _night_figures(night: Night) -> dict[str, Any]:
    return {
        "run": night.run,
        "started": night.started,
        "commit": night.commit,
        "report": f"{night.folder}/{ENTRY_PAGE}",
        "status": _run_status(night.status, night.points),
        "missing": night.missing,
        "arms": list(map(_point_figures, night.points)),
    }


def _point_figures(point: TrendPoint) -> dict[str, Any]:
    return point.arm.columns() | {
        "line": point.line,
        "tier": point.tier,
        "status": _run_status(point.status, [point]),
        "open": list(point.regressions),
        "closed": point.closed,
        "rates": {metric: asdict(rate) for metric, rate in point.rates.items()},
        "capacity": point.capacity and asdict(point.capacity),
        "changes": point.changes,
        "breaks": point.breaks,
        "worse": {check.metric: [drop.name for drop in check.drops] for check in point.checks if check.regressed},
    }
