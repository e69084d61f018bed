"""Check arms against their baselines, one metric at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from followthrough.reports.data.rows import NOT_DISRUPTED, own_scorer
from followthrough.reports.gate.matching import Arm
from followthrough.reports.gate.policy import Policy, as_gated, is_partial, scorer_of, shortfall, significant_drops
from followthrough.reports.phrases import counted
from followthrough.reports.statistics.estimates import ALPHA, ROUNDING, Effect, paired_effect, unscored_extremes
from followthrough.reports.statistics.pairing import measured, pair

Status = Literal["no regression", "regression", "too little data"]

NAMES_SHOWN = 8
_LOST = {
    "only_baseline": "missing from this run",
    "scenario_changed": "not comparable, since the scenario changed",
    "grader_changed": "not comparable, since the grader changed",
}


@dataclass(frozen=True)
class Matchup:
    arm: Arm
    baseline: pd.DataFrame
    """May hold several runs, oldest first: a statistical check pools them, an exact one takes each latest score."""
    current: pd.DataFrame


@dataclass(frozen=True)
class Drop:
    name: str
    """A session's id in an exact check, a scenario's in a statistical one."""
    before: float
    after: float
    kinds: str


@dataclass
class Check:
    arm: Arm
    metric: str
    exact: bool
    effect: Effect | None = None
    extremes: tuple[Effect, Effect] | None = None
    regressed: bool = False
    too_few_scored: bool = False
    drops: list[Drop] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why a regression cannot be ruled out."""
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> Status:
        return "regression" if self.regressed else "too little data" if self.gaps else "no regression"


def overall(statuses: Iterable[Status]) -> Status:
    found = set(statuses)
    if "regression" in found:
        return "regression"
    return "no regression" if found == {"no regression"} else "too little data"


def check_arms(matchups: Iterable[Matchup], policy: Policy) -> list[Check]:
    checks = [check for matchup in matchups for check in _check_arm(matchup, policy)]
    _test_together([check for check in checks if not check.exact])
    return checks


def names(items: Iterable[str]) -> str:
    listed = sorted(set(items))
    rest = len(listed) - NAMES_SHOWN
    return ", ".join(listed[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def applicable(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    return rows.loc[measured(rows, metric).index]


def _check_arm(matchup: Matchup, policy: Policy) -> Iterator[Check]:
    offline = all((rows["tier"] == "offline").all() for rows in (matchup.baseline, matchup.current))
    for metric in policy.metrics_for(matchup.arm.form, offline):
        baseline, current = (applicable(as_gated(rows), metric) for rows in (matchup.baseline, matchup.current))
        required = policy.metrics or metric == own_scorer(matchup.arm.form)
        if baseline.empty or not (required or baseline[metric].count()):
            continue
        check = Check(matchup.arm, metric, policy.is_exact(offline, metric))
        if check.exact:
            baseline = _latest_scores(baseline, metric)
        _compare(check, baseline, current, policy)
        if early := names(current["sample"][current["reason"] == NOT_DISRUPTED]):
            check.notes.append(f"finished before the first disruption, and counted as passes here: {early}")
        if is_partial(matchup.current) and set(baseline["sample"]) - set(matchup.current["sample"]):
            check.gaps.append("the logs hold only part of the run: a shard is missing, or samples were picked by id")
        yield check


def _latest_scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    scored_last = rows.sort_values(metric, key=pd.notna, kind="stable")
    return scored_last.drop_duplicates(["sample", "seed", "epoch"], keep="last")


def _compare(check: Check, baseline: pd.DataFrame, current: pd.DataFrame, policy: Policy) -> None:
    for side, rows in (("the baseline", baseline), ("this run", current)):
        if few := shortfall(rows, check.metric):
            check.too_few_scored = True
            check.gaps.append(f"in {side}, {few}")
    pairs = pair(baseline, current, check.metric)
    _account_for(check, pairs.left_out, current["sample"].nunique(), policy)
    before = pairs.baseline.join(baseline["epoch"])
    after = pairs.treatment.join(current["epoch"]).join(current[f"{scorer_of(check.metric)}_kinds"].rename("kinds"))
    check.effect = paired_effect(before, after, policy.tolerance)
    if check.effect is None:
        check.gaps.append("no session can be compared with the baseline")
    elif check.exact:
        _compare_exactly(check, before, after, policy)
    else:
        check.extremes = unscored_extremes(before, after, policy.tolerance)
        check.drops = _drops(before, after, ["scenario"])


def _account_for(check: Check, left_out: dict[str, list[str]], samples: int, policy: Policy) -> None:
    lost = check.notes if policy.allow_missing else check.gaps
    lost += [f"{phrase}: {names(left_out[reason])}" for reason, phrase in _LOST.items() if left_out.get(reason)]
    if new := left_out.get("only_treatment"):
        (lost if len(new) > samples / 2 else check.notes).append(f"not in the baseline: {names(new)}")


def _compare_exactly(check: Check, before: pd.DataFrame, after: pd.DataFrame, policy: Policy) -> None:
    session = ["sample", "variant", "epoch"]
    check.drops = _drops(before, after, session)
    check.regressed = bool(check.drops)
    passes = before.loc[before["value"] > 0, session].merge(after, "left", on=session, indicator=True)
    absent = passes["_merge"] == "left_only"
    if absent.any():
        lost = check.notes if policy.allow_missing else check.gaps
        lost.append(f"epochs missing from this run: {names(passes['sample'][absent])}")
    if (unscored := passes["value"].isna() & ~absent).any():
        check.gaps.append(f"passed in the baseline and now unscored: {names(passes['sample'][unscored])}")


def _drops(before: pd.DataFrame, after: pd.DataFrame, unit: list[str]) -> list[Drop]:
    """The units whose score fell, largest fall first."""
    paired_on = list(dict.fromkeys([*unit, "variant"]))
    sides = {name: rows.groupby(paired_on)["value"].mean() for name, rows in (("old", before), ("new", after))}
    scores = pd.DataFrame(sides).dropna().groupby(unit).mean()
    fallen = scores[scores["new"] < scores["old"] - ROUNDING].reset_index()
    drops = []
    for _, rows in fallen.merge(after, on=unit).groupby(unit):
        first = rows.iloc[0]
        kinds = ", ".join(sorted(set(",".join(rows["kinds"]).split(",")) - {""}))
        drops.append(Drop(first[unit[0]], float(first["old"]), float(first["new"]), kinds))
    return sorted(dict.fromkeys(drops), key=lambda drop: drop.after - drop.before)


def _test_together(checks: list[Check]) -> None:
    tested = [(check, check.effect) for check in checks if check.effect]
    seen = significant_drops([effect for _, effect in tested])
    # A finding made before an outage is kept and a pass is not, so outages alone can look like a drop.
    at_best = significant_drops([check.extremes[1] if check.extremes else effect for check, effect in tested])
    for (check, effect), dropped, dropped_at_best in zip(tested, seen, at_best, strict=True):
        check.regressed = dropped and dropped_at_best and not check.too_few_scored
        if check.regressed:
            continue
        check.drops = []
        if dropped and not dropped_at_best:
            check.gaps.append("the scored sessions dropped, but the unscored ones could account for it")
        elif len(tested) * 2.0 ** (1 - effect.scenarios) >= ALPHA:
            check.gaps.append(f"with {counted(effect.scenarios, 'scenario')} in common, no drop could be significant")
