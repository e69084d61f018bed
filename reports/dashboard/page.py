"""The dashboard's page, and the same figures as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from followthrough.reports.dashboard.content import (
    RECENT_RUNS,
    STALE_AFTER,
    Dashboard,
    describe_closed,
    flaky_scenarios,
)
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.trend import trend_chart
from followthrough.reports.gate.checks import Status
from followthrough.reports.gate.lost_logs import PlannedRun
from followthrough.reports.gate.wording import OFFLINE_NOTICE, describe_check, describe_drop, describe_live_rule
from followthrough.reports.output import ENTRY_PAGE
from followthrough.reports.pages import render


def shown_status(status: Status, points: Iterable[TrendPoint]) -> str:
    """Give the status to show, which is "open regression" if nothing new fell but an earlier fall is open."""
    return "open regression" if status == "no regression" and any(point.regressions for point in points) else status


def write_page(dashboard: Dashboard, folder: Path) -> None:
    """Write `index.html` and `dashboard.json`."""
    nights = dashboard.nights
    lines = sorted(lines_of(nights).values(), key=lambda points: (points[-1].tier, points[-1].arm.form, points[-1].arm))
    flaky = flaky_scenarios(lines)
    trends = [
        (points, metric, trend_chart(points, nights, metric))
        for points in lines
        for metric in points[-1].arm.leading_metrics
    ]
    page = render(
        "dashboard.html.j2",
        dashboard=dashboard,
        nights=nights,
        latest=dashboard.latest,
        lines=lines,
        trends=trends,
        flaky=flaky,
        recent_runs=RECENT_RUNS,
        offline_notice=OFFLINE_NOTICE,
        live_rule=describe_live_rule(dashboard.policy),
        describe_check=describe_check,
        describe_drop=describe_drop,
        describe_closed=describe_closed,
        shown_status=shown_status,
        runs=_newest_first(dashboard),
        stale_after_days=STALE_AFTER.days,
    )
    figures = {
        "status": dashboard.latest.status,
        "open_regressions": [each.figures() for each in dashboard.open],
        "runs": list(map(_night_figures, nights)),
        "crashed_runs": [{"run": plan.run, "started": plan.started.isoformat()} for plan in dashboard.crashed],
        "flaky": list(map(asdict, flaky)),
    }
    (folder / ENTRY_PAGE).write_text(page, encoding="utf-8")
    (folder / "dashboard.json").write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


def _newest_first(dashboard: Dashboard) -> list[Night | PlannedRun]:
    timed: list[tuple[datetime, Night | PlannedRun]] = [(plan.started, plan) for plan in dashboard.crashed]
    timed += [(datetime.fromisoformat(night.started), night) for night in dashboard.nights]
    return [run for _, run in sorted(timed, key=lambda item: item[0])][::-1]


def _night_figures(night: Night) -> dict[str, Any]:
    return {
        "run": night.run,
        "started": night.started,
        "commit": night.commit,
        "report": f"{night.folder}/{ENTRY_PAGE}",
        "status": shown_status(night.status, night.points),
        "missing": night.missing,
        "arms": list(map(_point_figures, night.points)),
    }


def _point_figures(point: TrendPoint) -> dict[str, Any]:
    return point.arm.columns() | {
        "line": point.line,
        "tier": point.tier,
        "status": shown_status(point.status, [point]),
        "open": list(point.regressions),
        "closed": point.closed,
        "rates": {metric: asdict(rate) for metric, rate in point.rates.items()},
        "capacity": point.capacity and asdict(point.capacity),
        "changes": point.changes,
        "breaks": point.breaks,
        "worse": {check.metric: [drop.name for drop in check.drops] for check in point.checks if check.regressed},
    }
