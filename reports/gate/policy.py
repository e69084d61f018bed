"""What counts as a regression, and how much data it takes to say that there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from followthrough.reports.data.arm import Arm
from followthrough.reports.data.rows import FACT_SHARES, NOT_DISRUPTED
from followthrough.reports.gate.permutation import drop_p
from followthrough.reports.meanings import UNSCORED
from followthrough.reports.statistics.capacity import Capacity, LoadCurve
from followthrough.reports.statistics.estimates import ROUNDING, Effect, holm, paired_effect
from followthrough.reports.statistics.pairing import metric_table, scored_by_facts_alone

Mode = Literal["auto", "exact", "statistical"]

DEFAULT_TOLERANCE = 0.02
MIN_SCORED = 0.8
# Under 5%, since a change that helps some scenarios and hurts others adds noise that no shuffle shows.
SIGNIFICANCE_LEVEL = 0.02


@dataclass(frozen=True)
class GatePolicy:
    """The user's options for the gate."""

    tolerance: float = DEFAULT_TOLERANCE
    mode: Mode = "auto"
    metrics: tuple[str, ...] = ()
    allow_missing: bool = False

    def is_exact(self, offline: bool, metric: str) -> bool:
        """Whether any drop counts as a regression, with no test for chance."""
        return self.mode == "exact" or (self.mode == "auto" and offline and metric != "judge")

    def metrics_for(self, arm: Arm, offline: bool) -> tuple[str, ...]:
        """Choose the metrics to check. A live arm gets few, because each statistical test weakens the others."""
        if arm.form == "load":
            return ("load",) if "load" in self.metrics or not self.metrics else ()
        if self.metrics:
            return tuple(metric for metric in self.metrics if metric != "load")
        exact_only = ("followthrough", "delivery", "guaranteed") if self.is_exact(offline, "delivery") else ()
        return tuple(dict.fromkeys((arm.scorer, *arm.leading_metrics, *exact_only, "survival")))


def scorer_of(metric: str) -> str:
    """Name the scorer that produces a metric."""
    return "followthrough" if metric == "recovery" else "delivery" if metric in FACT_SHARES else metric


def evidence_of_drop(baseline: pd.DataFrame, current: pd.DataFrame, tolerance: float) -> float:
    """Give the p-value of a drop, or 1 if there is none beyond the tolerance."""
    effect = paired_effect(baseline, current)
    return drop_p(baseline, current) if effect and effect.difference < -tolerance - ROUNDING else 1.0


def capacity_fell(before: Capacity, after: Capacity) -> bool:
    """Whether the two intervals alone show a fall. Gains at other loads may hide it from the test of all probes."""
    return after.high is not None and after.high < before.low


def capacity_doubt(old: LoadCurve, after: Capacity, loads: Sequence[int], effect: Effect | None) -> str | None:
    """Say why a halved capacity cannot be ruled out, though no fall was shown. `effect` is the change in probes."""
    # A cliff between two loads leaves the capacity vague, but moving it would still show in the probes.
    if effect and -effect.low < (fall := old.fall_if_halved(loads)) and fall > DEFAULT_TOLERANCE:
        return None
    before, lowest_load = old.capacity, min(loads)
    if after.bound == "under":
        return f"the capacity is under the lowest load, {lowest_load:,}, so a fall cannot be measured; play lower loads"
    if max(after.low, lowest_load) <= before.items / 2:
        return f"the capacity may have halved (95% interval {after.interval_text}); play more variants"
    return None


def significant(p_values: Sequence[float]) -> list[bool]:
    """Say which p-values are significant after Holm's correction."""
    return [adjusted <= SIGNIFICANCE_LEVEL for adjusted in holm(p_values)]


def is_partial(rows: pd.DataFrame) -> bool:
    """Whether an arm's logs hold fewer samples than its run planned, as when a shard is lost."""
    return bool(rows["samples_in_run"].max() > rows["sample"].nunique())


def with_early_finishes_as_passes(rows: pd.DataFrame) -> pd.DataFrame:
    """Count a session that finished before its first disruption as a pass, since it had no finding."""
    for scorer in ("followthrough", "delivery"):
        if (early := rows[f"{scorer}_reason"] == NOT_DISRUPTED).any():
            rows = rows.assign(**{scorer: rows[scorer].mask(early, 1.0)})
    # A session that now passes may have no recovery score. Without one, its gain would drop out of the comparison.
    unharmed = (rows["followthrough"] == 1) & (rows["disruptions"] != "") & rows["recovery"].isna()
    return rows.assign(recovery=rows["recovery"].mask(unharmed, 1.0)) if unharmed.any() else rows


def arm_shortfall(rows: pd.DataFrame, arm: Arm) -> str | None:
    """Say how few of an arm's sessions have a figure to hold a later run to, if they are too few."""
    counts = scored_by_facts_alone(rows)
    as_scored = rows.assign(
        delivery=rows["delivery"].mask(counts, 1.0), delivery_reason=rows["delivery_reason"].mask(counts, "")
    )
    return shortfall(as_scored, arm.scorer)


def shortfall(rows: pd.DataFrame, metric: str) -> str | None:
    """Say how few sessions are scored, if they are too few. Up to half of them may be unsupported by the host."""
    if not rows[metric].hasnans:
        return None
    if (applies := metric_table(rows, metric)["applies"]).any():
        rows = rows[applies]
    unscored = rows[rows[metric].isna() & (rows[f"{scorer_of(metric)}_reason"] != NOT_DISRUPTED)]
    reasons = unscored[f"{scorer_of(metric)}_reason"].value_counts()
    scored = len(rows) - len(unscored)
    if scored >= max(MIN_SCORED * (len(rows) - reasons.get("unsupported", 0)), len(rows) / 2):
        return None
    why = ", ".join(f"{count} {reason or 'without a reason'}" for reason, count in reasons.items())
    commonest = "".join(f"; {reason}: {UNSCORED[reason]}" for reason in reasons.index[:1] if reason in UNSCORED)
    return f"only {scored} of {len(rows)} sessions are scored ({why}){commonest}"
