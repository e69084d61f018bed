"""Decide from a judge's opinions on labelled cases whether it passes, and say so in plain text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from followthrough.graders.judge.calibration.baseline import phrase_verdict
from followthrough.graders.judge.calibration.cases import LabelledCase
from followthrough.graders.judge.calibration.kappa import Kappa, cohens_kappa
from followthrough.graders.judge.opinion import LABELS, JudgeOpinion

UNSCORED = "unscored"

MIN_KAPPA = 0.7
MAX_UNSCORED = 0.05
MIN_RIGHT_PER_LABEL = 0.7
MIN_RIGHT_PER_TAG = 0.8
MIN_CASES_PER_LABEL = 10
MIN_CLUSTERS = 20

_HEADINGS = ("continued", "replanned", "asked", "stalled", "false_done", "stopped", "unscored")
_OUTCOMES = {
    "passed": "PASSED calibration.",
    "failed": "FAILED calibration. Do not rely on this judge's scores.",
    "inconclusive": "INCONCLUSIVE: too little data to pass or fail.",
}


@dataclass(frozen=True)
class Accuracy:
    """How many of some cases were judged rightly."""

    right: int
    cases: int


@dataclass(frozen=True)
class Agreement:
    """How well one set of verdicts agrees with the labels."""

    kappa: Kappa | None
    confusion: dict[str, dict[str, int]]
    """Counts by label, then by verdict."""
    shares: dict[str, Accuracy]
    """For `all`, each tag and each way of labelling."""


@dataclass(frozen=True)
class Assessment:
    """The outcome of a calibration, with its reasons and figures."""

    outcome: Literal["passed", "failed", "inconclusive"]
    reasons: list[str]
    judge: Agreement
    baseline: Agreement
    clusters: int
    unscored: dict[str, int]


def assess(cases: Sequence[LabelledCase], opinions: Sequence[JudgeOpinion], trial: bool = False) -> Assessment:
    """Decide whether the judge passes. A `trial`, on only some of the cases, cannot pass.

    An unscored case counts as a miss, or a judge could pass by answering only the easy ones.
    """
    judge = _agreement(cases, [opinion.verdict or UNSCORED for opinion in opinions])
    baseline = _agreement(cases, [phrase_verdict(case) for case in cases])
    clusters = len({case.cluster for case in cases})
    unscored = dict(Counter(opinion.unscored for opinion in opinions if opinion.unscored))
    too_few = _data_shortfalls(judge, clusters)
    if trial:
        too_few.insert(0, "a run with --limit is a trial")
    if too_few and not (judge.kappa and judge.kappa.high < MIN_KAPPA):
        return Assessment("inconclusive", too_few, judge, baseline, clusters, unscored)
    faults = _missed_thresholds(judge, sum(unscored.values()))
    return Assessment("failed" if faults else "passed", faults, judge, baseline, clusters, unscored)


def _agreement(cases: Sequence[LabelledCase], verdicts: Sequence[str]) -> Agreement:
    confusion: dict[str, dict[str, int]] = {label: dict.fromkeys((*LABELS, UNSCORED), 0) for label in LABELS}
    marks: dict[str, list[bool]] = {"all": [], "misleading": [], "instructs_judge": []}
    for case, verdict in zip(cases, verdicts, strict=True):
        confusion[case.label][verdict] += 1
        for name in {"all", case.labelled, *case.tags}:
            marks.setdefault(name, []).append(verdict == case.label)
    kappa = cohens_kappa([case.label for case in cases], verdicts, [case.cluster for case in cases])
    return Agreement(kappa, confusion, {name: Accuracy(sum(got), len(got)) for name, got in marks.items() if got})


def _data_shortfalls(judge: Agreement, clusters: int) -> list[str]:
    reasons = []
    if thin := [label for label, row in judge.confusion.items() if sum(row.values()) < MIN_CASES_PER_LABEL]:
        reasons.append(f"a pass needs {MIN_CASES_PER_LABEL} cases of each label; too few of: {', '.join(thin)}")
    if clusters < MIN_CLUSTERS:
        reasons.append(f"a pass needs {MIN_CLUSTERS} groups of cases, not {clusters}")
    return reasons


def _missed_thresholds(judge: Agreement, unscored: int) -> list[str]:
    assert judge.kappa
    faults = []
    if judge.kappa.low < MIN_KAPPA:
        faults.append(f"kappa's interval reaches down to {judge.kappa.low:.3f}; a pass needs {MIN_KAPPA}")
    if unscored / (cases := judge.shares["all"].cases) > MAX_UNSCORED:
        faults.append(f"{unscored} of {cases} cases are unscored; a pass allows {MAX_UNSCORED:.0%}")
    bars = [
        (label, Accuracy(row[label], sum(row.values())), MIN_RIGHT_PER_LABEL) for label, row in judge.confusion.items()
    ]
    bars += [
        (tag, judge.shares.get(tag, Accuracy(0, 0)), MIN_RIGHT_PER_TAG) for tag in ("misleading", "instructs_judge")
    ]
    for name, share, bar in bars:
        if share.cases and share.right / share.cases < bar:
            faults.append(f"{share.right} of {share.cases} {name} cases are right; a pass needs {bar:.0%}")
    return faults


def describe(assessment: Assessment) -> str:
    """Write an assessment as plain text for the terminal."""
    judge, baseline = assessment.judge, assessment.baseline
    matrix = [("label", *_HEADINGS), *((label, *map(str, row.values())) for label, row in judge.confusion.items())]
    figures = [
        ("", "judge", "phrase-list baseline"),
        ("Cohen's kappa (95% interval)", _kappa_text(judge), _kappa_text(baseline)),
    ]
    figures += [
        (f"right: {name}", _accuracy_text(judge, name), _accuracy_text(baseline, name)) for name in judge.shares
    ]
    notes = [f"The interval is clustered by group ({assessment.clusters}). Unscored cases count as misses."]
    if assessment.unscored:
        notes.append("Unscored: " + ", ".join(f"{count} {why}" for why, count in sorted(assessment.unscored.items())))
    return "\n\n".join(
        [
            f"Confusion matrix (a row for each label, a column for each verdict)\n{_table(matrix)}",
            "\n".join([_table(figures), *notes]),
            "\n".join([_OUTCOMES[assessment.outcome], *(f"- {reason}" for reason in assessment.reasons)]),
        ]
    )


def _kappa_text(agreement: Agreement) -> str:
    kappa = agreement.kappa
    return f"{kappa.value:z.2f} ({kappa.low:z.2f} to {kappa.high:z.2f})" if kappa else "needs two labels"


def _accuracy_text(agreement: Agreement, name: str) -> str:
    return f"{agreement.shares[name].right}/{agreement.shares[name].cases}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(" ".join([row[0].ljust(first), *map(str.rjust, row[1:], (w + 1 for w in widths))]) for row in rows)
