"""The dashboard's page, and the same figures as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from followthrough.reports.dashboard.flaky import RECENT_RUNS, flaky_scenarios
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.open_regressions import OpenRegression, open_regressions
from followthrough.reports.dashboard.points import Point, charted_metrics
from followthrough.reports.dashboard.trend import trend_chart
from followthrough.reports.data.logs import Skipped
from followthrough.reports.gate.checks import Check, Status
from followthrough.reports.gate.decision import Decision
from followthrough.reports.gate.losses import Planned
from followthrough.reports.gate.policy import Policy
from followthrough.reports.gate.wording import OFFLINE, fall, live_rule, outcome
from followthrough.reports.output import ENTRY_PAGE
from followthrough.reports.pages import render

STALE_AFTER = timedelta(days=8)


@dataclass(frozen=True)
class Dashboard:
    nights: list[Night]
    tonight: list[Night]
    """The newest run, with any that ran other arms on the same night."""
    crashed: list[Planned]
    """Runs that began and left no readable log."""
    unusable: list[Skipped]
    """Logs that belong to no run."""
    lost: list[str]
    """Why the latest night may be more than its readable logs show."""
    policy: Policy
    built: datetime

    @cached_property
    def open(self) -> list[OpenRegression]:
        return open_regressions(self.nights)

    @property
    def is_stale(self) -> bool:
        return self.built - datetime.fromisoformat(self.nights[-1].started) > STALE_AFTER

    @property
    def crashed_tonight(self) -> list[Planned]:
        return [plan for plan in self.crashed if plan.started >= datetime.fromisoformat(self.tonight[0].started)]

    @property
    def skipped(self) -> list[Skipped]:
        return [*self.unusable, *(entry for night in self.nights for entry in night.skipped)]

    @property
    def latest(self) -> Decision:
        """Tonight's runs against those before them, with every regression that is still open."""
        points = [point for night in self.tonight for point in night.points]
        decision = Decision(self.policy, [check for point in points for check in _worth_saying(point)])
        decision.open_regressions = [
            f"Open: {each.sentence} To accept the new level: --accept {each.id}" for each in self.open
        ]
        if self.is_stale:
            decision.notes.append(f"The last run is from {self.nights[-1].started[:10]}. Nothing since is checked.")
        decision.offline, decision.skipped = any(point.tier == "offline" for point in points), self.skipped
        decision.gaps += self.lost
        for night in self.tonight:
            decision.gaps += [f"{label} is missing from this run." for label in night.missing]
            decision.gaps += night.gaps
            decision.gaps += [] if night.points else [f"Run {night.run} has no finished log."]
        for point in points:
            if not point.checks and point.shortfall:
                decision.gaps.append(f"{point.arm.label}: {point.shortfall}.")
            elif not point.checks:
                decision.notes.append(f"{point.arm.label} has no earlier run to be compared with.")
            decision.notes += [f"{point.arm.label}: {words}." for words in closings(point)]
            if differences := point.changes + point.breaks:
                decision.notes.append(f"{point.arm.label}: {'; '.join(differences)}.")
        return decision


def _worth_saying(point: Point) -> list[Check]:
    """Leave out a pass against a level that is itself a regression, and a fall that the user has accepted."""
    return [
        check
        for check in point.checks
        if not (check.regressed and point.closed.get(check.metric) == "accepted")
        and not (check.status == "no regression" and check.metric in point.regressions)
    ]


def closings(point: Point) -> list[str]:
    endings = {"recovered": "is back at its old level", "accepted": "was accepted at its new level"}
    return [f"the {metric} score {endings[how]}" for metric, how in point.closed.items()]


def shown_status(status: Status, points: Iterable[Point]) -> str:
    """A run with no new fall is not fine while an earlier one is open."""
    return "open regression" if status == "no regression" and any(point.regressions for point in points) else status


def write_page(dashboard: Dashboard, folder: Path) -> None:
    nights = dashboard.nights
    lines = sorted(lines_of(nights).values(), key=lambda points: (points[-1].tier, points[-1].arm.form, points[-1].arm))
    flaky = flaky_scenarios(lines)
    trends = [
        (points, metric, trend_chart(points, nights, metric))
        for points in lines
        for metric in charted_metrics(points[-1].arm)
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
        offline_notice=OFFLINE,
        live_rule=live_rule(dashboard.policy),
        outcome=outcome,
        fall=fall,
        closings=closings,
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


def _newest_first(dashboard: Dashboard) -> list[Night | Planned]:
    timed: list[tuple[datetime, Night | Planned]] = [(plan.started, plan) for plan in dashboard.crashed]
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


def _point_figures(point: Point) -> dict[str, Any]:
    return asdict(point.arm) | {
        "line": point.line,
        "tier": point.tier,
        "status": shown_status(point.status, [point]),
        "open": list(point.regressions),
        "closed": point.closed,
        "rates": {metric: asdict(rate) for metric, rate in point.rates.items()},
        "changes": point.changes,
        "breaks": point.breaks,
        "worse": {check.metric: [drop.name for drop in check.drops] for check in point.checks if check.regressed},
    }
