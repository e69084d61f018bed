"""Sessions that models played, graded anew and held to their labels."""

import pytest
import yaml

from benchmarks.rule_accuracy import CASES, read_cases, regraded

KEPT = {case["id"]: case for case in read_cases()}
KNOWN = yaml.load((CASES / "disagreements.yaml").read_text(encoding="utf-8"), yaml.BaseLoader) or {}


@pytest.mark.parametrize("name", KEPT)
def test_the_rules_agree_with_the_label_unless_the_case_is_listed(name):
    disagreement = regraded(KEPT[name]).disagreement
    if name in KNOWN:
        assert disagreement, "they agree now: take the case out of disagreements.yaml"
    else:
        assert disagreement is None


def test_each_listed_disagreement_is_a_case_and_has_a_reason():
    assert [name for name, reason in KNOWN.items() if name not in KEPT or not reason.strip()] == []


def test_no_case_was_played_by_a_reference_agent():
    assert [name for name, case in KEPT.items() if case["model"].startswith("reference/")] == []
