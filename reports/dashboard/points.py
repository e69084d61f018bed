"""One arm's result in one run: its rates, why it differs from the one before, and the sessions that show a drop."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from followthrough.reports.dashboard.score_state import Regression, ScoreState
from followthrough.reports.data.arm import Arm
from followthrough.reports.gate.checks import Matchup, MetricCheck, Status, overall_status
from followthrough.reports.gate.policy import arm_shortfall, scorer_of, with_early_finishes_as_passes
from followthrough.reports.phrases import counted
from followthrough.reports.statistics.capacity import Capacity
from followthrough.reports.statistics.estimates import Rate, rate
from followthrough.reports.statistics.load_results import load_results
from followthrough.reports.statistics.pairing import metric_table, scored_by_facts_alone


@dataclass(frozen=True)
class PlayedSession:
    """One session of one night."""

    night: int
    uuid: str
    score: float
    kinds: str
    """Its findings."""


def session_key(night: int, uuid: str) -> str:
    """Name a session within the history. Its uuid is not enough, since a log that is scored again keeps it."""
    return f"{night}/{uuid}"


@dataclass(frozen=True)
class DropExample:
    """The session that best shows a drop, as it was before and as it is now."""

    sample: str
    before: PlayedSession
    after: PlayedSession


def drop_examples(check: MetricCheck, matchup: Matchup) -> dict[str, DropExample]:
    """Pick an example for each drop, by its name: the largest fall, from the latest night that shows one.

    The matchup's rows must have the column `night`.
    """
    described = ["night", "uuid", check.metric, f"{scorer_of(check.metric)}_kinds"]
    columns = ["scenario", "sample", "epoch", *described]
    before, after = (
        with_early_finishes_as_passes(rows)[columns].dropna() for rows in (matchup.baseline, matchup.current)
    )
    same = ["scenario", "sample", "epoch"] if check.exact else ["scenario", "sample"]
    if check.exact:
        before = before.drop_duplicates(same, keep="last")
    pairs = before.merge(after, on=same, suffixes=("_before", ""))
    pairs["fall"] = pairs[f"{check.metric}_before"] - pairs[check.metric]
    # A variant that often failed before is poor evidence, even if it passed once.
    pairs["usual_fall"] = pairs.groupby(same)["fall"].transform("mean")
    unit = "sample" if check.exact else "scenario"
    clearest = pairs.sort_values(["usual_fall", "fall", "night_before"], ascending=False).drop_duplicates(unit)
    dropped = clearest[clearest[unit].isin({drop.name for drop in check.drops})].to_dict("records")
    return {
        pair[unit]: DropExample(
            pair["sample"], *(PlayedSession(*(pair[name + side] for name in described)) for side in ("_before", ""))
        )
        for pair in dropped
    }


@dataclass(frozen=True)
class SampleResult:
    """How one sample did in one run."""

    scenario: str
    digest: str
    """Empty if the session never ran."""
    passed: bool | None
    """Whether every scored epoch passed."""


@dataclass
class TrendPoint:
    """One arm's result in one run."""

    line: int
    """Shared by the points of one arm, across host versions and edits of its nudge."""
    night: int
    arm: Arm
    tier: str
    rates: dict[str, Rate]
    shortfall: str | None
    versions: list[str]
    outcomes: dict[str, SampleResult]
    capacity: Capacity | None = None
    breaks: list[str] = field(default_factory=list)
    """Why the score is not comparable with the previous one."""
    changes: list[str] = field(default_factory=list)
    checks: list[MetricCheck] = field(default_factory=list)
    examples: dict[str, dict[str, DropExample]] = field(default_factory=dict)
    """For each metric that regressed, by the name of the drop."""
    baseline_night: int | None = None
    """The latest earlier night with enough scored sessions."""
    score_states: dict[str, ScoreState] = field(default_factory=dict)
    """For each metric, where it stands after this run."""
    closed: dict[str, Literal["recovered", "accepted"]] = field(default_factory=dict)
    """The metrics whose regression ended with this run."""
    accepted: dict[str, Regression] = field(default_factory=dict)
    """Those that were accepted, as they last stood."""

    @property
    def regressions(self) -> dict[str, Regression]:
        """The regressions that are open after this run, by metric."""
        return {metric: each.regression for metric, each in self.score_states.items() if each.regression}

    @property
    def status(self) -> Status:
        """What this run shows against those just before it."""
        own: Status = "too little data" if self.shortfall else "no regression"
        return overall_status([own, *(check.status for check in self.checks)])


def measure_point(line: int, night: int, arm: Arm, rows: pd.DataFrame) -> TrendPoint:
    """Work out an arm's rates in one run. Its checks are added later."""
    metric = arm.scorer
    rates = {name: estimate for name in arm.leading_metrics if (estimate := rate(metric_table(rows, name)))}
    samples = rows.groupby("sample").agg(
        scenario=("scenario", "first"), digest=("digest", "max"), worst=(metric, "min")
    )
    outcomes = {
        str(sample): SampleResult(scenario, digest, None if pd.isna(worst) else bool(worst == 1))
        for sample, scenario, digest, worst in samples.itertuples()
    }
    is_scored = with_early_finishes_as_passes(rows)[metric].notna() | (
        scored_by_facts_alone(rows) & (metric == "delivery")
    )
    versions = sorted(set(rows.loc[is_scored, f"{metric}_version"]))
    point = TrendPoint(line, night, arm, rows["tier"].iloc[0], rates, arm_shortfall(rows, arm), versions, outcomes)
    if load := load_results(rows):
        point.capacity = load.capacity
    return point


def gated_scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Reshape an arm's sessions in one run for `score_state.py`."""
    table = metric_table(with_early_finishes_as_passes(rows), metric).assign(epoch=rows["epoch"])
    rules = " ".join(sorted(set(table["version"][table["value"].notna()])))
    return table.assign(variant=table["variant"] + " " + rules)[table["applies"]]


def breaks_between(earlier: TrendPoint, later: TrendPoint) -> list[str]:
    """Say why two points' scores are not comparable: sessions were added, removed or edited, or the grader changed."""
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
        breaks.append(f"rules version {', '.join(earlier.versions)} → {', '.join(later.versions)}")
    return breaks
