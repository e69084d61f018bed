"""One arm's result in one run, and whether it can be read beside an earlier one."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from followthrough.reports.dashboard.examples import Example
from followthrough.reports.dashboard.standing import Regression, Standing
from followthrough.reports.gate.checks import Check, Status, overall
from followthrough.reports.gate.matching import Arm
from followthrough.reports.gate.policy import arm_shortfall, as_gated
from followthrough.reports.phrases import counted
from followthrough.reports.statistics.estimates import Rate, rate
from followthrough.reports.statistics.pairing import measured, scored_by_facts_alone


@dataclass(frozen=True)
class Outcome:
    scenario: str
    digest: str
    """Empty if the session never ran."""
    passed: bool | None
    """Whether every scored epoch passed."""


@dataclass
class Point:
    line: int
    """Shared by the points of one arm, across host versions and edits of its nudge."""
    night: int
    arm: Arm
    tier: str
    rates: dict[str, Rate]
    shortfall: str | None
    versions: list[str]
    outcomes: dict[str, Outcome]
    breaks: list[str] = field(default_factory=list)
    """Why the score is not comparable with the previous one."""
    changes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    examples: dict[str, dict[str, Example]] = field(default_factory=dict)
    """For each metric that regressed, by the name of the drop."""
    baseline_night: int | None = None
    """The latest earlier night with enough scored sessions."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """For each metric, where it stands after this run."""
    closed: dict[str, Literal["recovered", "accepted"]] = field(default_factory=dict)
    """The metrics whose regression ended with this run."""

    @property
    def regressions(self) -> dict[str, Regression]:
        """Those that are open after this run, by metric."""
        return {metric: each.regression for metric, each in self.standings.items() if each.regression}

    @property
    def status(self) -> Status:
        """What this run shows against those just before it."""
        own: Status = "too little data" if self.shortfall else "no regression"
        return overall([own, *(check.status for check in self.checks)])


def charted_metrics(arm: Arm) -> list[str]:
    return list(arm.leading_metrics)


def measure(line: int, night: int, arm: Arm, rows: pd.DataFrame) -> Point:
    metric = arm.scorer
    rates = {name: estimate for name in charted_metrics(arm) if (estimate := rate(measured(rows, name)))}
    samples = rows.groupby("sample").agg(
        scenario=("scenario", "first"), digest=("digest", "max"), worst=(metric, "min")
    )
    outcomes = {
        str(sample): Outcome(scenario, digest, None if pd.isna(worst) else bool(worst))
        for sample, scenario, digest, worst in samples.itertuples()
    }
    is_scored = as_gated(rows)[metric].notna() | (scored_by_facts_alone(rows) & (metric == "delivery"))
    versions = sorted(set(rows.loc[is_scored, f"{metric}_version"]))
    return Point(line, night, arm, rows["tier"].iloc[0], rates, arm_shortfall(rows, arm), versions, outcomes)


def scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """An arm's sessions in one run, as `standing` takes them."""
    table = measured(as_gated(rows), metric).assign(epoch=rows["epoch"])
    rules = " ".join(sorted(set(table["version"][table["value"].notna()])))
    return table.assign(variant=table["variant"] + " " + rules)[table["applies"]]


def breaks_between(earlier: Point, later: Point) -> list[str]:
    before, after = earlier.outcomes, later.outcomes
    edited = [
        name for name in before.keys() & after.keys() if len({before[name].digest, after[name].digest} - {""}) > 1
    ]
    scenarios = {
        "added to": {after[name].scenario for name in after.keys() - before.keys()},
        "removed from": {before[name].scenario for name in before.keys() - after.keys()},
        "changed in": {after[name].scenario for name in edited},
    }
    breaks = [f"sessions {how} {counted(len(which), 'scenario')}" for how, which in scenarios.items() if which]
    if earlier.versions != later.versions:
        breaks.append(f"grader version {', '.join(earlier.versions)} → {', '.join(later.versions)}")
    return breaks
