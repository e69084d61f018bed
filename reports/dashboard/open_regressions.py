"""The regressions that are open after the last run, by arm and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from followthrough.reports.dashboard.accepted import Acceptance
from followthrough.reports.dashboard.history import Night, lines_of
from followthrough.reports.dashboard.points import Point
from followthrough.reports.dashboard.standing import Regression
from followthrough.reports.gate.checks import names
from followthrough.reports.phrases import percent


@dataclass(frozen=True)
class OpenRegression:
    point: Point
    """The arm's latest."""
    metric: str
    regression: Regression
    opened: Night
    latest: Night

    @property
    def id(self) -> str:
        """What `--accept` takes. All scores of an arm share it."""
        return sha256(self.point.arm.label.encode(errors="replace")).hexdigest()[:6]

    @property
    def acceptance(self) -> Acceptance:
        started = datetime.fromisoformat(self.latest.started)
        return Acceptance(arm=self.point.arm.label, run=self.latest.run, started=started)

    @property
    def sentence(self) -> str:
        regression = self.regression
        worse = f" Still worse: {names(regression.worse)}." if regression.worse else ""
        return (
            f"{self.point.arm.label}, {self.metric} score: was {percent(regression.old_level)}, fell in run "
            f"{self.opened.run} ({self.opened.started[:10]}), and is now {percent(regression.latest_level)}.{worse}"
        )

    def figures(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "arm": self.point.arm.label,
            "line": self.point.line,
            "metric": self.metric,
            "since": self.opened.run,
            "old_level": self.regression.old_level,
            "latest_level": self.regression.latest_level,
            "worse": sorted(self.regression.worse),
        }


def open_regressions(nights: Sequence[Night]) -> list[OpenRegression]:
    """An arm that has stopped running keeps its regression."""
    return [
        OpenRegression(last, metric, regression, nights[regression.opened], nights[last.night])
        for *_, last in lines_of(nights).values()
        for metric, regression in last.regressions.items()
    ]
