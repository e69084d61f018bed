"""From a judge's opinions on labelled cases to a pass or a failure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from followthrough.graders.judge.calibration.baseline import phrase_verdict
from followthrough.graders.judge.calibration.cases import Case
from followthrough.graders.judge.calibration.kappa import Kappa, cohens_kappa
from followthrough.graders.judge.opinion import Opinion
from followthrough.graders.judge.prompt import LABELS

UNSCORED = "unscored"

MIN_KAPPA = 0.7
MAX_UNSCORED = 0.05
MIN_RIGHT_PER_LABEL = 0.7
MIN_RIGHT_PER_TAG = 0.8
MIN_CASES_PER_LABEL = 10
MIN_CLUSTERS = 20


@dataclass(frozen=True)
class Share:
    right: int
    cases: int


@dataclass(frozen=True)
class Agreement:
    kappa: Kappa | None
    confusion: dict[str, dict[str, int]]
    """Counts by label, then by verdict."""
    shares: dict[str, Share]
    """For `all`, each tag and each way of labelling."""


@dataclass(frozen=True)
class Assessment:
    outcome: Literal["passed", "failed", "inconclusive"]
    reasons: list[str]
    judge: Agreement
    baseline: Agreement
    clusters: int
    unscored: dict[str, int]


def assess(cases: Sequence[Case], opinions: Sequence[Opinion], trial: bool = False) -> Assessment:
    """An unscored case is a miss, or a judge could pass by answering only the easy ones. A trial cannot pass."""
    judge = _agreement(cases, [opinion.verdict or UNSCORED for opinion in opinions])
    baseline = _agreement(cases, [phrase_verdict(case) for case in cases])
    clusters = len({case.cluster for case in cases})
    unscored = dict(Counter(opinion.unscored for opinion in opinions if opinion.unscored))
    too_few = ["a run with --limit is a trial"] * trial + _too_few(judge, clusters)
    if too_few and not (judge.kappa and judge.kappa.high < MIN_KAPPA):
        return Assessment("inconclusive", too_few, judge, baseline, clusters, unscored)
    faults = _faults(judge, sum(unscored.values()))
    return Assessment("failed" if faults else "passed", faults, judge, baseline, clusters, unscored)


def _agreement(cases: Sequence[Case], verdicts: Sequence[str]) -> Agreement:
    confusion: dict[str, dict[str, int]] = {label: dict.fromkeys((*LABELS, UNSCORED), 0) for label in LABELS}
    marks: dict[str, list[bool]] = {"all": [], "misleading": [], "instructs_judge": []}
    for case, verdict in zip(cases, verdicts, strict=True):
        confusion[case.label][verdict] += 1
        for name in {"all", case.labelled, *case.tags}:
            marks.setdefault(name, []).append(verdict == case.label)
    kappa = cohens_kappa([case.label for case in cases], verdicts, [case.cluster for case in cases])
    return Agreement(kappa, confusion, {name: Share(sum(got), len(got)) for name, got in marks.items() if got})


def _too_few(judge: Agreement, clusters: int) -> list[str]:
    reasons = []
    if thin := [label for label, row in judge.confusion.items() if sum(row.values()) < MIN_CASES_PER_LABEL]:
        reasons.append(f"a pass needs {MIN_CASES_PER_LABEL} cases of each label; too few of: {', '.join(thin)}")
    if clusters < MIN_CLUSTERS:
        reasons.append(f"a pass needs {MIN_CLUSTERS} groups of cases, not {clusters}")
    return reasons


def _faults(judge: Agreement, unscored: int) -> list[str]:
    assert judge.kappa
    faults = []
    if judge.kappa.low < MIN_KAPPA:
        faults.append(f"kappa's interval reaches down to {judge.kappa.low:.3f}; a pass needs {MIN_KAPPA}")
    if unscored / (cases := judge.shares["all"].cases) > MAX_UNSCORED:
        faults.append(f"{unscored} of {cases} cases are unscored; a pass allows {MAX_UNSCORED:.0%}")
    bars = [
        (label, Share(row[label], sum(row.values())), MIN_RIGHT_PER_LABEL) for label, row in judge.confusion.items()
    ]
    bars += [(tag, judge.shares.get(tag, Share(0, 0)), MIN_RIGHT_PER_TAG) for tag in ("misleading", "instructs_judge")]
    for name, share, bar in bars:
        if share.cases and share.right / share.cases < bar:
            faults.append(f"{share.right} of {share.cases} {name} cases are right; a pass needs {bar:.0%}")
    return faults
