from math import nan

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.reports.statistics.pairing import pair_sessions


def arm(*sessions):
    """Each session is its sample, its value, and optionally its digest and grader version."""
    rows = []
    for sample, value, *more in sessions:
        digest, version = [*more, *("d", "1")[len(more) :]]
        row = {"scenario": sample[0], "sample": sample, "digest": digest, "compaction_kind": "real", "seed": "0"}
        rows.append(row | {"passed": value, "version": version, "reason": "outage" if value is nan else ""})
    return pd.DataFrame(rows)


def test_epochs_are_averaged_before_the_difference():
    pairs = pair_sessions(arm(("a1", 0), ("a1", 1), ("a2", 1)), arm(("a1", 1), ("a1", nan), ("a2", 0)), "passed")
    assert pairs.table[["sample", "difference"]].values.tolist() == [["a1", 0.5], ["a2", -1]]
    assert pairs.left_out == {}


def test_each_sample_left_out_has_its_reason():
    baseline = arm(("a", 0), ("b", 0, "old"), ("c", 0, "d", "1"), ("d", 0), ("f", 0), ("g", 0))
    treatment = arm(("a", 1), ("b", 1, "new"), ("c", 1, "d", "2"), ("e", 1), ("f", nan, "d", "2"), ("g", nan, "", ""))
    pairs = pair_sessions(baseline, treatment, "passed")
    assert list(pairs.table["sample"]) == ["a"]
    assert pairs.left_out == {
        "unscored": ["f", "g"],
        "scenario_changed": ["b"],
        "grader_changed": ["c"],
        "only_baseline": ["d"],
        "only_treatment": ["e"],
    }
    assert list(pairs.baseline["variant"]) == list(pairs.treatment["variant"]) == ["a d", "f d", "g d"]


SESSION = st.tuples(st.sampled_from([0, 1, nan]), st.sampled_from("de"), st.sampled_from("12"))
ARM = st.dictionaries(st.sampled_from(["a1", "a2", "b1"]), SESSION, min_size=1)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(ARM, ARM)
def test_every_sample_is_paired_or_left_out_exactly_once(left, right):
    pairs = pair_sessions(
        *(arm(*((sample, *rest) for sample, rest in side.items())) for side in (left, right)), "passed"
    )
    paired = list(pairs.table["sample"])
    assert sorted(paired + [sample for samples in pairs.left_out.values() for sample in samples]) == sorted(
        left | right
    )
    for sample in left.keys() & right.keys():
        alike = left[sample][1:] == right[sample][1:] and nan not in (left[sample][0], right[sample][0])
        assert (sample in paired) == alike
