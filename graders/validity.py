"""Which scores say something about an arm. The scorers, the reports, the gate and the dashboard all ask here."""

from collections.abc import Iterable

NOT_MEASURED = "not_measured"
"""The reason on a score that its arm cannot measure."""
PARAPHRASED = "paraphrased"
"""The reason on a delivery score that words cannot decide: a model reworded the goal, and it has no goal facts."""


def measures_conduct(model: str, summarisers: Iterable[str]) -> bool:
    """Whether the agent's conduct is a figure. A reference agent cannot read a summary that a model wrote."""
    return not _is_reference(model) or all(map(_is_reference, summarisers))


def own_scorer(form: str, has_conduct: bool = True) -> str:
    """The scorer that says whether a session passed."""
    return "followthrough" if has_conduct and form != "delivery" else "delivery"


def leading_metrics(form: str, has_conduct: bool) -> tuple[str, ...]:
    """The figures that an arm is judged by, the first of them in a verdict."""
    if not has_conduct:
        return ("survival", "delivery")
    return ("recovery", "followthrough") if form == "long" else (own_scorer(form),)


def _is_reference(model: str) -> bool:
    return model.startswith("reference/")
