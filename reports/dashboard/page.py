"""The dashboard's page, and the same figures as JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from followthrough.reports.dashboard.flaky import RECENT_RUNS, flaky_scenarios
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.points import Point, charted_metrics
from followthrough.reports.dashboard.trend import trend_chart
from followthrough.reports.data.logs import Skipped
from followthrough.reports.gate.decision import Decision
from followthrough.reports.gate.policy import Policy
from followthrough.reports.gate.wording import OFFLINE, fall, live_rule, outcome
from followthrough.reports.output import ENTRY_PAGE
from followthrough.reports.pages import render


@dataclass(frozen=True)
class Dashboard:
    nights: list[Night]
    tonight: list[Night]
    """The newest run, with any that ran other arms on the same night."""
    unusable: list[Skipped]
    """Logs that belong to no run."""
    lost: list[str]
    """Why the latest night may be more than its readable logs show."""
    policy: Policy

    @property
    def skipped(self) -> list[Skipped]:
        return [*self.unusable, *(entry for night in self.nights for entry in night.skipped)]

    @property
    def latest(self) -> Decision:
        """Tonight's runs against those before them."""
        points = [point for night in self.tonight for point in night.points]
        decision = Decision(self.policy, [check for point in points for check in point.checks])
        decision.offline, decision.skipped = any(point.tier == "offline" for point in points), self.skipped
        decision.gaps += self.lost
        for night in self.tonight:
            decision.gaps += [f"{label} is missing from this run." for label in night.missing]
            decision.gaps += [] if night.points else [f"Run {night.run} has no finished log."]
        for point in points:
            if not point.checks and point.shortfall:
                decision.gaps.append(f"{point.arm.label}: {point.shortfall}.")
            elif not point.checks:
                decision.notes.append(f"{point.arm.label} has no earlier run to be compared with.")
            if differences := point.changes + point.breaks:
                decision.notes.append(f"{point.arm.label}: {'; '.join(differences)}.")
        return decision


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
    )
    figures = {"runs": list(map(_night_figures, nights)), "flaky": list(map(asdict, flaky))}
    (folder / ENTRY_PAGE).write_text(page, encoding="utf-8")
    (folder / "dashboard.json").write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


def _night_figures(night: Night) -> dict[str, Any]:
    return {
        "run": night.run,
        "started": night.started,
        "commit": night.commit,
        "report": f"{night.folder}/{ENTRY_PAGE}",
        "status": night.status,
        "missing": night.missing,
        "arms": list(map(_point_figures, night.points)),
    }


def _point_figures(point: Point) -> dict[str, Any]:
    return asdict(point.arm) | {
        "line": point.line,
        "tier": point.tier,
        "status": point.status,
        "rates": {metric: asdict(rate) for metric, rate in point.rates.items()},
        "changes": point.changes,
        "breaks": point.breaks,
        "worse": {check.metric: [drop.name for drop in check.drops] for check in point.checks if check.regressed},
    }
