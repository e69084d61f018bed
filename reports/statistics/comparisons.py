"""Compare arms: each with the baseline of its nudge, host or model, or each with every other."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import pandas as pd

from followthrough.reports.data.arm import FACTORS
from followthrough.reports.data.rows import NOT_DISRUPTED
from followthrough.reports.statistics.arm_results import AVERAGED_MEASURES, ArmResults
from followthrough.reports.statistics.capacity import paired_load_effect
from followthrough.reports.statistics.estimates import (
    Effect,
    Outcome,
    holm,
    more_scenarios,
    paired_effect,
    unscored_extremes,
)
from followthrough.reports.statistics.pairing import Pairs, pair_tables

COMPACTION_KINDS = ("real", "scripted", "mixed", "authored", "none")

_OTHER_SIDE = {"only_baseline": "only_treatment", "only_treatment": "only_baseline"}


@dataclass(eq=False)
class MetricDifference:
    """The difference between two arms on one metric.

    The fields from `p_holm` on are set later, once all the tests that are corrected together are known.
    """

    metric: str
    compaction: str | None
    """The kind of compaction that it is limited to, if any."""
    effect: Effect | None
    """None if no pair was scored."""
    extremes: tuple[Effect, Effect] | None
    """The worst and best case, if any session is unscored."""
    left_out: dict[str, list[str]]
    is_deterministic: bool
    """Whether both arms give the same result on every play, so that counts decide and no test is needed."""
    p_holm: float = 1.0
    family_size: int = 1
    """How many tests `p_holm` is corrected for."""
    fragile: bool = False
    """Whether the unscored sessions could change the verdict."""

    @property
    def verdict(self) -> Outcome:
        return self.outcome_of(self.effect, self.p_holm) if self.effect else "can't tell"

    def outcome_of(self, effect: Effect, adjusted_p: float) -> Outcome:
        """Give the verdict that this effect would get, such as the worst case."""
        return effect.counted_outcome if self.is_deterministic else effect.direction(adjusted_p)

    @property
    def more_scenarios(self) -> int | None:
        return more_scenarios(self.effect, self.family_size) if self.effect and self.verdict == "can't tell" else None

    def mirrored(self) -> "MetricDifference":
        """Return the same difference with the two arms swapped."""
        return replace(
            self,
            effect=self.effect and self.effect.mirrored(),
            extremes=self.extremes and (self.extremes[1].mirrored(), self.extremes[0].mirrored()),
            left_out={_OTHER_SIDE.get(reason, reason): samples for reason, samples in self.left_out.items()},
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """A treatment arm against a baseline arm, on every metric that both have."""

    factor: str
    """The factor in which the arms differ, or `label` if there are several."""
    baseline: ArmResults
    treatment: ArmResults
    overall: dict[str, MetricDifference]
    """By metric, the leading one first."""
    splits: list[MetricDifference]
    """The leading metric by kind of compaction."""

    @property
    def whole(self) -> MetricDifference:
        """The leading metric over all scenarios."""
        return next(iter(self.overall.values()))

    @property
    def lead(self) -> MetricDifference:
        """The difference that gives the verdict.

        For conduct it is the one over ordinary compactions, if there is one, because a forced loss removes exactly
        what a nudge restores. A deterministic run estimates nothing about a real model, so there every session counts.
        """
        if self.whole.is_deterministic or self.whole.metric in ("delivery", "survival"):
            return self.whole
        return next((split for split in self.splits if split.compaction == "real"), self.whole)

    def mirrored(self) -> "Comparison":
        """Return the baseline against the treatment, with the same p-values."""
        overall = {metric: estimate.mirrored() for metric, estimate in self.overall.items()}
        return Comparison(self.factor, self.treatment, self.baseline, overall, [s.mirrored() for s in self.splits])

    @cached_property
    def shared_means(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each arm's tokens, calls and so on for each sample, where both arms have the figure."""
        before, after = self.baseline.means_by_sample.align(self.treatment.means_by_sample, "inner")
        return before.where(after.notna()), after.where(before.notna())

    @cached_property
    def added(self) -> dict[str, float]:
        """The tokens, calls and so on that the treatment adds to a session, over the samples that both scored."""
        before, after = self.shared_means
        return dict(zip(AVERAGED_MEASURES, (after - before).mean().tolist(), strict=True))


def compare(arms: Sequence[ArmResults], factors: Collection[str] = FACTORS) -> list[Comparison]:
    """Compare each arm with the first of those that differ from it only in one of `factors`."""
    compared = [arm for arm in arms if not arm.is_control]
    comparisons = [_comparison(*contrast) for contrast in _contrasts(compared, factors)]
    _correct_families(comparisons)
    return comparisons


def every_pair(arms: Sequence[ArmResults], planned: Sequence[Comparison]) -> list[Comparison]:
    """Compare each of one group's arms with each other, on the leading metric.

    A reader picks a pair after seeing the rates, so p-values are corrected for all pairs. The `planned` comparisons
    keep their verdicts.
    """
    known = {(each.baseline, each.treatment): each for each in planned}
    pairs = [
        # A planned comparison counts towards the correction as a copy, so that its own p-value stays.
        known[pair].mirrored() if pair in known else _comparison(_difference(*pair), *pair, most_metrics=1)
        for pair in combinations(arms, 2)
    ]
    _correct_families(pairs)
    pairs = [known.get((each.treatment, each.baseline), each) for each in pairs]
    return [*pairs, *(each.mirrored() for each in pairs)]


def differing_factors(one: ArmResults, other: ArmResults) -> list[str]:
    """List those of model, host and nudge in which two arms differ."""
    return [factor for factor in FACTORS if getattr(one, factor) != getattr(other, factor)]


def _difference(one: ArmResults, other: ArmResults) -> str:
    factors = differing_factors(one, other)
    return factors[0] if len(factors) == 1 else "label"


def _correct_families(comparisons: Sequence[Comparison]) -> None:
    """Apply Holm's correction: to all leading differences together, and to the others metric by metric."""
    families = defaultdict(list)
    for comparison in comparisons:
        for estimate in (*comparison.overall.values(), *comparison.splits):
            families["lead" if estimate is comparison.lead else (estimate.metric, estimate.compaction)].append(estimate)
    for family in families.values():
        _correct(family)


def _contrasts(arms: Sequence[ArmResults], factors: Collection[str]) -> Iterator[tuple[str, ArmResults, ArmResults]]:
    """Yield the factor, baseline and treatment of each pair of arms to compare."""
    for factor in reversed(FACTORS):
        if factor not in factors:
            continue
        alike = defaultdict(list)
        for arm in arms:
            held = (arm.form, arm.setting, *(getattr(arm, other) for other in FACTORS if other != factor))
            alike[held].append(arm)
        for baseline, *treatments in alike.values():
            yield from ((factor, baseline, treatment) for treatment in treatments)


def _comparison(
    factor: str, baseline: ArmResults, treatment: ArmResults, most_metrics: int | None = None
) -> Comparison:
    shared = [metric for metric in baseline.measures if metric in baseline.rates and metric in treatment.rates]
    metrics = shared[:most_metrics] or [baseline.scorer]
    pairs = {metric: pair_tables(baseline.measures[metric], treatment.measures[metric]) for metric in metrics}
    is_deterministic = baseline.is_deterministic and treatment.is_deterministic
    overall = {
        # The judge is a live model, whoever played.
        metric: _estimate(metric, None, matched, is_deterministic and metric != "judge")
        for metric, matched in pairs.items()
    }
    leading = next(iter(pairs))
    return Comparison(factor, baseline, treatment, overall, _splits(leading, pairs[leading], is_deterministic))


def _splits(metric: str, pairs: Pairs, is_deterministic: bool) -> list[MetricDifference]:
    present = set(pairs.baseline["compaction_kind"])
    kinds = [kind for kind in COMPACTION_KINDS if kind in present]
    if len(kinds) < 2 or metric == "load":
        return []
    splits = []
    for kind in kinds:
        baseline, treatment = (side[side["compaction_kind"] == kind] for side in (pairs.baseline, pairs.treatment))
        splits.append(_estimate(metric, kind, Pairs(baseline, treatment, {}), is_deterministic))
    return [split for split in splits if split.effect]


def _estimate(metric: str, compaction: str | None, pairs: Pairs, is_deterministic: bool) -> MetricDifference:
    effect_of = paired_load_effect if metric == "load" else paired_effect
    effect = effect_of(pairs.baseline, pairs.treatment)
    has_unscored = pairs.baseline["value"].hasnans or pairs.treatment["value"].hasnans
    extremes = (
        unscored_extremes(_playable(pairs.baseline), _playable(pairs.treatment), effect_of) if has_unscored else None
    )
    return MetricDifference(metric, compaction, effect, extremes, pairs.left_out, is_deterministic)


def _playable(sessions: pd.DataFrame) -> pd.DataFrame:
    """Drop unsupported and undisrupted sessions. They lost no result, so they are no part of the worst or best case."""
    return sessions[~sessions["reason"].isin(("unsupported", NOT_DISRUPTED))]


def _correct(family: Sequence[MetricDifference]) -> None:
    tested = [estimate for estimate in family if estimate.effect]
    p_values = [estimate.effect.p for estimate in tested if estimate.effect]
    for at, (estimate, adjusted) in enumerate(zip(tested, holm(p_values), strict=True)):
        estimate.p_holm, estimate.family_size = adjusted, len(tested)
        estimate.fragile = any(
            estimate.outcome_of(case, holm([*p_values[:at], case.p, *p_values[at + 1 :]])[at]) != estimate.verdict
            for case in estimate.extremes or ()
        )
