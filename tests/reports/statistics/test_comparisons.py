from dataclasses import asdict

import pytest
from statsmodels.stats.multitest import multipletests

from followthrough.reports.data.sessions import load_sessions
from followthrough.reports.report import sentences
from followthrough.reports.statistics.arm_results import results_by_arm
from followthrough.reports.statistics.comparisons import compare, every_pair
from tests.reports.made_logs import Session, numbered, unscored, write_log


def by_names(comparisons):
    return {(each.treatment.label, each.baseline.label): each for each in comparisons}


def pairs_in(table):
    arms = results_by_arm(table)
    return by_names(every_pair(arms, compare(arms)))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    logs = tmp_path_factory.mktemp("logs")
    for nudge, passes in {"none": 1, "terse": 4, "wordy": 11}.items():
        real = [Session(None if at < passes else "stalled", about={"compaction_kind": "real"}) for at in range(12)]
        odd = {"lost": unscored("outage") if nudge == "terse" else 1, f"only-{nudge}": 1}
        write_log(logs, numbered(real) | {"scripted": passes % 2} | odd, nudge=nudge, model="openai/m")
    return load_sessions(logs).table


@pytest.mark.parametrize("baseline", ["none", "terse", "wordy"])
def test_a_pair_has_the_figures_that_its_own_baseline_would_give(table, baseline):
    def figures(estimate):
        return [value for effect in (estimate.effect, *(estimate.extremes or ())) for value in asdict(effect).values()]

    pairs = pairs_in(table)
    assert len(pairs) == 6
    for names, direct in by_names(compare(results_by_arm(table, [baseline]))).items():
        assert figures(pairs[names].lead) == pytest.approx(figures(direct.lead))
        assert figures(pairs[names].whole) == pytest.approx(figures(direct.whole))
        assert pairs[names].whole.left_out == direct.whole.left_out


def test_a_picked_pair_is_corrected_for_all_pairs_and_an_opening_one_keeps_its_verdict(table):
    pairs = pairs_in(table)
    picked, *opening = (pairs[names].lead for names in (("wordy", "terse"), ("terse", "none"), ("wordy", "none")))
    corrected = multipletests([each.effect.p for each in (picked, *opening)], method="holm")[1]
    assert (picked.family_size, picked.p_holm) == (3, pytest.approx(corrected[0]))
    assert [each.p_holm for each in opening] == [each.lead.p_holm for each in compare(results_by_arm(table))]
    assert (picked.verdict, pairs["terse", "wordy"].lead.verdict) == ("helps", "hurts")
    assert pairs["none", "wordy"].lead.p_holm == pairs["wordy", "none"].lead.p_holm


def test_arms_that_differ_in_two_things_say_so(tmp_path):
    write_log(tmp_path, numbered([0] * 8))
    write_log(tmp_path, numbered([1] * 8), host="other", nudge="line")
    pair = pairs_in(load_sessions(tmp_path).table)["other · line", "builtin · none"]
    assert (sentences.title(pair), pair.lead.verdict) == ("other · line against built-in host · no nudge", "helps")
    assert list(sentences.cautions(pair)) == ["These arms differ in host and nudge, so the cause could be any of them."]
