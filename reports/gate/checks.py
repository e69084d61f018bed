"""Check arms against their baselines, one metric at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from followthrough.graders.validity import PARAPHRASED
from followthrough.reports.data.arm import Arm
from followthrough.reports.data.rows import FACT_SHARES, NOT_DISRUPTED
from followthrough.reports.gate.permutation import drop_p, smallest_p
from followthrough.reports.gate.policy import (
    SIGNIFICANCE_LEVEL,
    GatePolicy,
    capacity_doubt,
    capacity_fell,
    evidence_of_drop,
    is_partial,
    scorer_of,
    shortfall,
    significant,
    with_early_finishes_as_passes,
)
from followthrough.reports.phrases import counted, points, sorted_names
from followthrough.reports.statistics.capacity import Capacity
from followthrough.reports.statistics.estimates import ROUNDING, Effect, paired_effect
from followthrough.reports.statistics.load_results import load_results
from followthrough.reports.statistics.pairing import metric_table, pair_sessions

Status = Literal["no regression", "regression", "too little data"]

_NO_FACTS = "no fact met a disruption in both runs; play scenarios that have facts, such as --tags facts"
_NO_GOAL_FACTS = "not checked, since a model reworded a goal that has no facts of kind 'goal'"
_LEFT_OUT_PHRASES = {
    "only_baseline": "missing from this run",
    "scenario_changed": "not comparable, since the scenario changed",
    "grader_changed": "not comparable, since the grader changed",
}


@dataclass(frozen=True)
class Matchup:
    """An arm's sessions in this run, and those of its baseline."""

    arm: Arm
    baseline: pd.DataFrame
    """May hold several runs, oldest first: a statistical check pools them, an exact one takes each latest score."""
    current: pd.DataFrame


@dataclass(frozen=True)
class Drop:
    """A session or scenario whose score fell."""

    name: str
    """A session's id in an exact check, a scenario's in a statistical one."""
    before: float
    after: float
    kinds: str


@dataclass
class MetricCheck:
    """The result of checking one arm on one metric. An exact check counts every drop; any other tests for chance."""

    arm: Arm
    metric: str
    exact: bool
    effect: Effect | None = None
    p: float | None = None
    """The p-value of a statistical check, before Holm's correction. This run's unscored sessions count as passes."""
    regressed: bool = False
    capacities: tuple[Capacity, Capacity] | None = None
    """On load: that of the baseline and that of this run, over the samples that both played."""
    drops: list[Drop] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why a regression cannot be ruled out."""
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> Status:
        return "regression" if self.regressed else "too little data" if self.gaps else "no regression"


@dataclass(frozen=True)
class _PairedCheck:
    """A check, with the sessions that it pairs."""

    check: MetricCheck
    before: pd.DataFrame
    after: pd.DataFrame
    enough_scored: bool
    is_required: bool
    """If false, having too few sessions for a verdict counts as too little data only when some session got worse."""
    capacity_doubt: str | None = None

    @property
    def is_testable(self) -> bool:
        """Whether to include it in Holm's correction.

        An optional test that could never show a drop would only weaken the others.
        """
        return self.is_required or smallest_p(self.before, self.after) <= SIGNIFICANCE_LEVEL

    def with_unscored_as(self, score: float) -> pd.DataFrame:
        return self.after.fillna({"value": score})


def overall_status(statuses: Iterable[Status]) -> Status:
    """Combine statuses: any regression wins, and otherwise any lack of data."""
    found = set(statuses)
    if "regression" in found:
        return "regression"
    return "no regression" if found == {"no regression"} else "too little data"


def check_arms(matchups: Iterable[Matchup], policy: GatePolicy) -> list[MetricCheck]:
    """Check each arm on each of its metrics. The statistical checks are corrected together."""
    compared = [one for matchup in matchups for one in _check_arm(matchup, policy)]
    live = [one for one in compared if not one.check.exact]
    _test_together([one for one in live if one.is_testable], policy.tolerance)
    for one in live:
        if not one.is_testable:
            _note_too_few_sessions(one)
        _check_capacity(one)
    return [one.check for one in compared]


def _check_arm(matchup: Matchup, policy: GatePolicy) -> Iterator[_PairedCheck]:
    arm, sides = (
        matchup.arm,
        (with_early_finishes_as_passes(matchup.baseline), with_early_finishes_as_passes(matchup.current)),
    )
    offline = all((rows["tier"] == "offline").all() for rows in sides)
    for metric in policy.metrics_for(arm, offline):
        baseline, current = _where_measurable(*sides, metric)
        check = MetricCheck(arm, metric, policy.is_exact(offline, metric))
        required = bool(policy.metrics) or metric == arm.scorer or (metric == "survival" and not arm.has_conduct)
        is_valid = arm.has_conduct or scorer_of(metric) == "delivery"
        if not (required or (is_valid and baseline[metric].count())):
            continue
        if check.exact:
            baseline = _latest_scores(baseline, metric)
        compared = _compare(check, baseline, current, policy, required)
        if metric == "delivery" and (undecided := sorted_names(_undecided(*sides))):
            (check.notes if check.effect else check.gaps).append(f"{_NO_GOAL_FACTS}: {undecided}")
        if early := sorted_names(current["sample"][current["reason"] == NOT_DISRUPTED]):
            check.notes.append(f"finished before the first disruption, and counted as passes here: {early}")
        if is_partial(matchup.current) and set(baseline["sample"]) - set(matchup.current["sample"]):
            check.gaps.append("the logs hold only part of the run: a shard is missing, or samples were picked by id")
        yield compared


def _where_measurable(baseline: pd.DataFrame, current: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out, on both sides, the samples in which no fact met a disruption or words could not judge a summary."""
    if metric in FACT_SHARES:
        baseline, current = baseline.dropna(subset=metric), current[metric_table(current, metric)["applies"]]
        shared = set(baseline["sample"]) & set(current["sample"])
        return baseline[baseline["sample"].isin(shared)], current[current["sample"].isin(shared)]
    if metric != "delivery":
        return baseline, current
    undecided = _undecided(baseline, current)
    baseline, current = (
        rows[(rows["delivery_reason"] != PARAPHRASED) & ~rows["sample"].isin(undecided)] for rows in (baseline, current)
    )
    return baseline, current


def _undecided(*sides: pd.DataFrame) -> set[str]:
    """The samples for which, on some side, words could not tell in any epoch whether the goal was delivered."""
    return set().union(
        *(set(rows["sample"]) - set(rows["sample"][rows["delivery_reason"] != PARAPHRASED]) for rows in sides)
    )


def _latest_scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    scored_last = rows.sort_values(metric, key=pd.notna, kind="stable")
    return scored_last.drop_duplicates(["sample", "seed", "epoch"], keep="last")


def _compare(
    check: MetricCheck, baseline: pd.DataFrame, current: pd.DataFrame, policy: GatePolicy, required: bool
) -> _PairedCheck:
    enough_scored = True
    for side, rows in (("the baseline", baseline), ("this run", current)):
        if few := shortfall(rows, check.metric):
            enough_scored = False
            check.gaps.append(f"in {side}, {few}")
    pairs = pair_sessions(baseline, current, check.metric)
    _note_left_out(check, pairs.left_out, current["sample"].nunique(), policy)
    before = pairs.baseline.join(baseline["epoch"])
    after = pairs.treatment.join(current["epoch"]).join(current[f"{scorer_of(check.metric)}_kinds"].rename("kinds"))
    check.effect = paired_effect(before, after)
    if check.effect is None:
        check.gaps.append(_NO_FACTS if check.metric in FACT_SHARES else "no session can be compared with the baseline")
    elif check.exact:
        _compare_exactly(check, before, after, policy)
    paired = _PairedCheck(check, before, after, enough_scored, required or check.metric not in FACT_SHARES)
    if check.metric == "load":
        old, new = load_results(baseline.loc[before.index]), load_results(current.loc[after.index])
        if old and new:
            check.capacities = old.capacity, new.capacity
            return replace(paired, capacity_doubt=capacity_doubt(old.curve, new.capacity, new.loads, check.effect))
    return paired


def _note_left_out(check: MetricCheck, left_out: dict[str, list[str]], samples: int, policy: GatePolicy) -> None:
    lost = check.notes if policy.allow_missing else check.gaps
    lost += [
        f"{phrase}: {sorted_names(left_out[reason])}"
        for reason, phrase in _LEFT_OUT_PHRASES.items()
        if left_out.get(reason)
    ]
    if new := left_out.get("only_treatment"):
        (lost if len(new) > samples / 2 else check.notes).append(f"not in the baseline: {sorted_names(new)}")


def _compare_exactly(check: MetricCheck, before: pd.DataFrame, after: pd.DataFrame, policy: GatePolicy) -> None:
    session = ["sample", "variant", "epoch"]
    check.drops = _drops(before, after, session)
    check.regressed = bool(check.drops)
    passes = before.loc[before["value"] > 0, session].merge(after, "left", on=session, indicator=True)
    absent = passes["_merge"] == "left_only"
    if absent.any():
        lost = check.notes if policy.allow_missing else check.gaps
        lost.append(f"epochs missing from this run: {sorted_names(passes['sample'][absent])}")
    if (unscored := passes["value"].isna() & ~absent).any():
        check.gaps.append(f"passed in the baseline and now unscored: {sorted_names(passes['sample'][unscored])}")


def _drops(before: pd.DataFrame, after: pd.DataFrame, unit: list[str]) -> list[Drop]:
    """The units whose score fell, largest fall first."""
    paired_on = list(dict.fromkeys([*unit, "variant"]))
    sides = {name: rows.groupby(paired_on)["value"].mean() for name, rows in (("old", before), ("new", after))}
    pairs = pd.DataFrame(sides).dropna()
    # On most nights nothing fell, and a dashboard asks this of every night.
    if not (pairs["new"] < pairs["old"]).any():
        return []
    scores = pairs.groupby(unit).mean()
    fallen = scores[scores["new"] < scores["old"] - ROUNDING].reset_index()
    drops = []
    for _, rows in fallen.merge(after, on=unit).groupby(unit):
        first = rows.iloc[0]
        kinds = ", ".join(sorted(set(",".join(rows["kinds"]).split(",")) - {""}))
        drops.append(Drop(first[unit[0]], float(first["old"]), float(first["new"]), kinds))
    return sorted(dict.fromkeys(drops), key=lambda drop: drop.after - drop.before)


def _test_together(compared: list[_PairedCheck], tolerance: float) -> None:
    """Run the statistical checks.

    A drop must hold even if every unscored session passed, and its absence even if every one failed.
    """
    at_best, at_worst = (
        significant([evidence_of_drop(one.before, one.with_unscored_as(score), tolerance) for one in compared])
        for score in (1.0, 0.0)
    )
    for one, dropped, may_have_dropped in zip(compared, at_best, at_worst, strict=True):
        check = one.check
        if check.effect is None:
            continue
        check.p = drop_p(one.before, one.with_unscored_as(1.0))
        check.regressed = dropped and one.enough_scored
        check.notes += _extremes(one)
        if check.regressed:
            check.drops = _drops(one.before, one.after, ["scenario"])
        elif may_have_dropped and not dropped:
            check.gaps.append("the unscored sessions could hide a drop, or account for one")
        elif len(compared) * smallest_p(one.before, one.after) > SIGNIFICANCE_LEVEL:
            _note_too_few_sessions(one)


def _check_capacity(one: _PairedCheck) -> None:
    check = one.check
    if not check.capacities or check.regressed:
        return
    if capacity_fell(*check.capacities) and one.enough_scored:
        check.regressed, check.drops = True, _drops(one.before, one.after, ["scenario"])
    elif one.capacity_doubt:
        check.gaps.append(one.capacity_doubt)
    elif check.capacities[1].bound == "at least":
        check.notes.append("the capacity is beyond the highest load, and a fall that stays beyond it cannot be seen")


def _note_too_few_sessions(one: _PairedCheck) -> None:
    if effect := one.check.effect:
        fell = _drops(one.before, one.with_unscored_as(0.0), ["scenario"])
        remarks = one.check.gaps if one.is_required or fell else one.check.notes
        remarks.append(f"with {counted(effect.pairs, 'session')} in common, no drop could be significant")


def _extremes(one: _PairedCheck) -> list[str]:
    if not one.after["value"].hasnans:
        return []
    worst, best = (paired_effect(one.before, one.with_unscored_as(score)) for score in (0.0, 1.0))
    if not worst or not best or worst.difference == best.difference:
        return []
    return [
        f"with the unscored sessions: at worst {points(worst.difference)} points, at best {points(best.difference)}"
    ]
