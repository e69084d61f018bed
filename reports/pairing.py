"""Match two arms' sessions, and account for every one that cannot be matched."""

from dataclasses import dataclass

import pandas as pd

LEFT_OUT = {
    "unscored": "unscored on one side or both",
    "scenario_changed": "with different scenario content",
    "grader_changed": "scored by different graders or grader versions",
    "only_baseline": "run only in the baseline",
    "only_treatment": "run only in the treatment",
}

_VERSION_COLUMNS = {"passed": "version", "recovery": "followthrough_version"}
_PAIR = ["scenario", "sample", "digest"]


@dataclass(frozen=True)
class Pairs:
    baseline: pd.DataFrame
    """The comparable sessions as `statistics` takes them, unscored ones included."""
    treatment: pd.DataFrame
    table: pd.DataFrame
    """A row for each pair scored on both sides, epochs averaged: `baseline`, `treatment` and `difference`."""
    left_out: dict[str, list[str]]
    """Sample ids, by key of `LEFT_OUT`."""


def pair(baseline: pd.DataFrame, treatment: pd.DataFrame, metric: str) -> Pairs:
    """Each side holds the sessions of one arm. `metric` is `passed`, `recovery` or a scorer."""
    left, right = measured(baseline, metric), measured(treatment, metric)
    left, right = _borrow_digests(left, right), _borrow_digests(right, left)
    both = pd.concat([left, right], keys=["baseline", "treatment"], names=["side", "row"]).reset_index("side")
    both = both.assign(
        baseline=both["value"].where(both["side"] == "baseline"),
        treatment=both["value"].where(both["side"] == "treatment"),
        in_baseline=both["side"] == "baseline",
        in_treatment=both["side"] == "treatment",
        version=both["version"].where(both["value"].notna()),
    )
    groups = both.groupby(_PAIR)
    pairs = groups[["baseline", "treatment"]].mean().join(groups[["in_baseline", "in_treatment"]].any())
    pairs = pairs.join(groups["version"].nunique()).join(groups["compaction_kind"].first()).reset_index()
    pairs["difference"] = pairs["treatment"] - pairs["baseline"]

    met = pairs["in_baseline"] & pairs["in_treatment"]
    unmet_left, unmet_right = (set(pairs.loc[~met & pairs[side], "sample"]) for side in ("in_baseline", "in_treatment"))
    comparable = pairs[met & (pairs["version"] <= 1)]
    left_out = {
        "unscored": comparable.loc[comparable["difference"].isna(), "sample"],
        "scenario_changed": unmet_left & unmet_right,
        "grader_changed": pairs.loc[met & (pairs["version"] > 1), "sample"],
        "only_baseline": unmet_left - unmet_right,
        "only_treatment": unmet_right - unmet_left,
    }
    kept = set(comparable["sample"] + " " + comparable["digest"])
    left, right = (side.assign(variant=side["sample"] + " " + side["digest"]) for side in (left, right))
    scored = comparable.dropna(subset="difference")
    return Pairs(
        left[left["variant"].isin(kept)],
        right[right["variant"].isin(kept)],
        scored[[*_PAIR, "compaction_kind", "baseline", "treatment", "difference"]].reset_index(drop=True),
        {reason: sorted(samples) for reason, samples in left_out.items() if len(samples)},
    )


def measured(sessions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The sessions that the metric applies to, as `statistics` takes them."""
    if metric == "recovery":
        # Recovery is missing from a session that was played whole only if its script leaves nothing to recover from.
        undisturbed = (sessions["disruptions"] == "") & (sessions["digest"] != "")
        inapplicable = sessions["recovery"].isna() & (sessions["followthrough"] == 1)
        sessions = sessions[~undisturbed & ~sessions["digest"].isin(sessions.loc[inapplicable, "digest"])]
    version = _VERSION_COLUMNS.get(metric, f"{metric}_version")
    columns = sessions[[*_PAIR, "seed", "compaction_kind", metric, version]]
    columns = columns.rename(columns={metric: "value", version: "version"})
    return columns.assign(variant=columns["sample"] + " " + columns["digest"])


def _borrow_digests(side: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """A session that never ran has no digest. It is its counterpart's unscored partner, not a changed scenario."""
    unknown = side["digest"] == ""
    if not unknown.any():
        return side
    known = other[other["digest"] != ""].drop_duplicates(["sample", "seed"]).set_index(["sample", "seed"])
    found = side[["sample", "seed"]].join(known[["digest", "compaction_kind"]], on=["sample", "seed"]).fillna("")
    return side.assign(**{name: side[name].mask(unknown, found[name]) for name in ("digest", "compaction_kind")})
