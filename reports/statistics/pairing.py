"""Match two arms' sessions, and account for every one that cannot be matched."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from followthrough.graders.validity import NOT_MEASURED, PARAPHRASED
from followthrough.reports.data.rows import FACT_SHARES

LEFT_OUT = {
    "unscored": "unscored on one side or both",
    "scenario_changed": "with different scenario content",
    "grader_changed": "scored by different graders or grader versions",
    "only_baseline": "found only in the baseline",
    "only_treatment": "found only in the treatment",
}
NOTHING_TO_JUDGE = ("no_grader", "no_disruption", NOT_MEASURED, PARAPHRASED)
"""Reasons for no score which mean that the scorer does not apply, and not that a result was lost."""

_COLUMN_PREFIXES = {"passed": "", "recovery": "followthrough_", "survival": "delivery_", "guaranteed": "delivery_"}
_PAIR = ["scenario", "sample", "digest", "compaction_kind"]


@dataclass(frozen=True)
class Pairs:
    """The sessions of two arms that can be compared, and the samples that cannot."""

    baseline: pd.DataFrame
    """The comparable sessions as `estimates.py` takes them, unscored ones included."""
    treatment: pd.DataFrame
    left_out: dict[str, list[str]]
    """Sample ids, by key of `LEFT_OUT`."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each pair scored on both sides, epochs averaged: `baseline`, `treatment` and `difference`."""
        sides = {"baseline": self.baseline, "treatment": self.treatment}
        means = pd.concat({name: side.groupby(_PAIR)["value"].mean() for name, side in sides.items()}, axis=1)
        return means.assign(difference=means["treatment"] - means["baseline"]).dropna().reset_index()


def pair_sessions(baseline: pd.DataFrame, treatment: pd.DataFrame, metric: str) -> Pairs:
    """Pair two arms' sessions on one metric, such as `passed`, `recovery` or a scorer's name."""
    return pair_tables(metric_table(baseline, metric), metric_table(treatment, metric))


def scored_by_facts_alone(sessions: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the sessions in which a word match could not decide delivery, but whose facts were still counted."""
    return (sessions["delivery_reason"] == PARAPHRASED) & sessions["survival"].notna()


def metric_table(sessions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Reshape sessions for `estimates.py`, with one metric as `value`.

    The column `applies` is false where there was nothing to measure.
    """
    prefix = _COLUMN_PREFIXES.get(metric, f"{metric}_")
    columns = {name: sessions[name] for name in (*_PAIR, "seed")}
    columns |= {"value": sessions[metric], "version": sessions[f"{prefix}version"]}
    columns |= {"reason": sessions[f"{prefix}reason"], "variant": sessions["sample"] + " " + sessions["digest"]}
    if metric == "load":
        columns["of"] = sessions["of"]
    if metric == "recovery":
        undisturbed = (sessions["disruptions"] == "") & (sessions["digest"] != "")
        columns["applies"] = ~(sessions["recovery"].isna() & (undisturbed | (sessions["followthrough"] == 1)))
        columns["applies"] &= columns["reason"] != NOT_MEASURED
    elif metric in FACT_SHARES:
        # A session that was played to its end has no share only if no fact met a disruption.
        columns["applies"] = sessions[metric].notna() | ~columns["reason"].isin(("", PARAPHRASED, "check_not_reached"))
    else:
        columns["applies"] = ~columns["reason"].isin(NOTHING_TO_JUDGE)
    return pd.DataFrame(columns)


def pair_tables(baseline: pd.DataFrame, treatment: pd.DataFrame) -> Pairs:
    """Pair two results of `metric_table`."""
    sides = (_borrow_digests(baseline, treatment), _borrow_digests(treatment, baseline))
    left, right = (_versions(side) for side in sides)
    inapplicable = {variant for side in sides for variant in side["variant"][~side["applies"]].tolist()}
    left_out, kept = defaultdict(list), set()
    for key in sorted(left.keys() & right.keys()):
        sample, variant = key
        if len(left[key] | right[key]) > 1:
            left_out["grader_changed"].append(sample)
        elif left[key] and right[key]:
            kept.add(variant)
        elif variant not in inapplicable:
            kept.add(variant)
            left_out["unscored"].append(sample)
    only_left, only_right = ({sample for sample, _ in a.keys() - b.keys()} for a, b in ((left, right), (right, left)))
    left_out["scenario_changed"] = sorted(only_left & only_right)
    left_out["only_baseline"] = sorted(only_left - only_right)
    left_out["only_treatment"] = sorted(only_right - only_left)
    baseline, treatment = (side[side["variant"].isin(kept) & side["applies"]] for side in sides)
    return Pairs(baseline, treatment, {reason: left_out[reason] for reason in LEFT_OUT if left_out[reason]})


def _versions(side: pd.DataFrame) -> dict[tuple[str, str], set[str]]:
    """For each sample and its content, the grader versions of its scored sessions."""
    versions: dict[tuple[str, str], set[str]] = {}
    columns = (side["sample"], side["variant"], side["version"], side["value"].notna())
    for sample, variant, version, scored in zip(*(column.tolist() for column in columns), strict=True):
        versions.setdefault((sample, variant), set()).update([version] if scored else [])
    return versions


def _borrow_digests(side: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Give a session that never ran its counterpart's digest, so that it counts as unscored and not as edited."""
    unknown = side["digest"] == ""
    if not unknown.any():
        return side
    borrowed = ["digest", "variant", "compaction_kind"]
    known = other[other["digest"] != ""].drop_duplicates(["sample", "seed"]).set_index(["sample", "seed"])
    found = side[["sample", "seed"]].join(known[borrowed], on=["sample", "seed"])
    return side.assign(**{name: side[name].mask(unknown & found[name].notna(), found[name]) for name in borrowed})
