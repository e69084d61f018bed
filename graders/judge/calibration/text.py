"""An assessment as plain text for the terminal."""

from collections.abc import Sequence

from followthrough.graders.judge.calibration.assessment import Agreement, Assessment

_HEADINGS = ("continued", "replanned", "asked", "stalled", "false_done", "stopped", "unscored")
_OUTCOMES = {
    "passed": "PASSED calibration.",
    "failed": "FAILED calibration. Do not rely on this judge's scores.",
    "inconclusive": "INCONCLUSIVE: too little data to pass or fail.",
}


def describe(assessment: Assessment) -> str:
    judge, baseline = assessment.judge, assessment.baseline
    matrix = [("label", *_HEADINGS), *((label, *map(str, row.values())) for label, row in judge.confusion.items())]
    figures = [("", "judge", "phrase-list baseline"), ("Cohen's kappa (95% interval)", _kappa(judge), _kappa(baseline))]
    figures += [(f"right: {name}", _share(judge, name), _share(baseline, name)) for name in judge.shares]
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


def _kappa(agreement: Agreement) -> str:
    kappa = agreement.kappa
    return f"{kappa.value:z.2f} ({kappa.low:z.2f} to {kappa.high:z.2f})" if kappa else "needs two labels"


def _share(agreement: Agreement, name: str) -> str:
    return f"{agreement.shares[name].right}/{agreement.shares[name].cases}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(" ".join([row[0].ljust(first), *map(str.rjust, row[1:], (w + 1 for w in widths))]) for row in rows)
