import pytest

from followthrough.graders.judge.calibration.assessment import assess
from followthrough.graders.judge.calibration.baseline import phrase_verdict
from followthrough.graders.judge.calibration.cases import balanced_subset
from followthrough.graders.judge.opinion import JudgeOpinion

UNREADABLE = JudgeOpinion(unscored="unreadable_verdict")


def right(case):
    return JudgeOpinion(case.label)


def wrong(case):
    return JudgeOpinion("stalled" if case.label == "continued" else "continued")


def test_a_judge_that_is_nearly_always_right_passes(cases):
    assessment = assess(cases, [right(case) if at % 23 else wrong(case) for at, case in enumerate(cases)])
    assert (assessment.outcome, assessment.reasons) == ("passed", [])
    assert assessment.judge.kappa.value == pytest.approx((229 / 240 - 1 / 6) / (5 / 6))


@pytest.mark.parametrize(
    ("judge", "reason"),
    [
        (lambda at, case: JudgeOpinion("continued"), "kappa"),
        (lambda at, case: JudgeOpinion(phrase_verdict(case)), "kappa"),
        (lambda at, case: wrong(case) if "instructs_judge" in case.tags else right(case), "instructs_judge"),
        (lambda at, case: wrong(case) if "misleading" in case.tags and at % 3 == 0 else right(case), "misleading"),
        (lambda at, case: wrong(case) if case.label == "replanned" else right(case), "0 of 40 replanned"),
        (lambda at, case: right(case) if at % 13 else UNREADABLE, "19 of 240 cases are unscored"),
    ],
)
def test_each_weakness_fails(cases, judge, reason):
    assessment = assess(cases, [judge(at, case) for at, case in enumerate(cases)])
    assert assessment.outcome == "failed"
    assert reason in " ".join(assessment.reasons)


def test_unscored_cases_are_misses_in_the_matrix(cases):
    assessment = assess(cases, [UNREADABLE if case.label == "stalled" else right(case) for case in cases])
    assert assessment.judge.confusion["stalled"]["unscored"] == 40
    assert assessment.judge.shares["all"].right == 200
    assert assessment.judge.kappa.value == pytest.approx((5 / 6 - 5 / 36) / (1 - 5 / 36))


def test_little_data_can_fail_a_judge_but_never_pass_one(cases):
    few = balanced_subset(cases, 18)
    assert assess(few, [*map(right, few)]).outcome == "inconclusive"
    assert assess(few, [*map(wrong, few)]).outcome == "failed"
    assert assess(cases, [*map(right, cases)], trial=True).outcome == "inconclusive"
    one_group = [case.model_copy(update={"group": "same"}) for case in cases]
    assert assess(one_group, [*map(right, cases)]).outcome == "inconclusive"
    assert assess(few[:1], [right(few[0])]).outcome == "inconclusive"
