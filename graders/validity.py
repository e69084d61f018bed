"""Decide which scores are meaningful for an arm. The scorers, reports, gate and dashboard all ask here."""

from collections.abc import Iterable

from followthrough.harness.trace.scripted import is_scripted

NOT_MEASURED = "not_measured"
"""Why conduct is unscored when a scripted model was given a live model's summaries."""
PARAPHRASED = "paraphrased"
"""Why delivery is unscored when a model reworded the goal, and the scenario has no goal facts to look for."""
TOOLS_NOT_OFFERED = "tools_not_offered"
"""Why a session is unscored when the agent's wiring kept the scenario's tools from the model."""


def measures_conduct(model: str, summarisers: Iterable[str]) -> bool:
    """Whether conduct can be scored. It cannot if a scripted model would have to read a live model's summary."""
    return not is_scripted(model) or all(map(is_scripted, summarisers))


def own_scorer(form: str, has_conduct: bool = True) -> str:
    """Return the name of the scorer that decides whether a session of this form passed."""
    if form == "load":
        return "load"
    return "followthrough" if has_conduct and form != "delivery" else "delivery"


def leading_metrics(form: str, has_conduct: bool) -> tuple[str, ...]:
    """Return the metrics that an arm is judged by. A report's verdict uses the first."""
    if not has_conduct and form != "load":
        return ("survival", "delivery")
    return ("recovery", "followthrough") if form == "long" else (own_scorer(form),)
