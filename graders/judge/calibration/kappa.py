"""Cohen's kappa with an interval that allows for clustered cases."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from followthrough.graders.intervals import clustered_interval


@dataclass(frozen=True)
class Kappa:
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


def cohens_kappa(labels: Sequence[str], verdicts: Sequence[str], clusters: Sequence[str]) -> Kappa | None:
    """Return Cohen's kappa and its interval, or None if there is only one label, where kappa means nothing.

    The interval is that of the agreement, given kappa's cluster-robust variance, rescaled to kappa. Unlike a
    bootstrap's, it does not shrink to a point when all cases agree.
    """
    size, by_label, by_verdict = len(labels), Counter(labels), Counter(verdicts)
    if len(by_label) < 2:
        return None
    agreed = sum(label == verdict for label, verdict in zip(labels, verdicts, strict=True)) / size
    chance = sum(count * by_verdict[label] for label, count in by_label.items()) / size**2
    value = (agreed - chance) / (1 - chance)

    influence: defaultdict[str, float] = defaultdict(float)
    for label, verdict, cluster in zip(labels, verdicts, clusters, strict=True):
        on_chance = (by_verdict[label] + by_label[verdict]) / size - 2 * chance
        influence[cluster] += ((label == verdict) - agreed - (1 - value) * on_chance) / size
    groups = len(influence)
    variance = None
    if groups > 1 and 0 < agreed < 1:
        variance = sum(total**2 for total in influence.values()) * groups / (groups - 1)
    low, high = clustered_interval(agreed, size, groups, variance)
    return Kappa(value, max(-1.0, (low - chance) / (1 - chance)), (high - chance) / (1 - chance))
