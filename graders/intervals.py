"""95% confidence intervals for a share, used by the judge's calibration and by the reports."""

from scipy import special

_TAIL = 0.025


def clopper_pearson(share: float, size: float) -> tuple[float, float]:
    """Return Clopper and Pearson's interval for a share of `size` independent observations."""
    hits = share * size
    low = special.betaincinv(hits, size - hits + 1, _TAIL) if share > 0 else 0.0
    high = special.betaincinv(hits + 1, size - hits, 1 - _TAIL) if share < 1 else 1.0
    return float(low), float(high)


def largest_unseen_share(size: int) -> float:
    """Return how common something may be that none of `size` observations showed: `clopper_pearson(0, size)`'s top."""
    return float(1 - _TAIL ** (1 / size))


def clustered_interval(share: float, size: int, clusters: int, variance: float | None) -> tuple[float, float]:
    """Return the interval for a share of observations that come in clusters, by Korn and Graubard's method.

    It is Clopper and Pearson's, at the number of independent observations that would give the same variance.

    Args:
        share: The share of all observations that are hits.
        size: The number of observations.
        clusters: The number of clusters.
        variance: The share's cluster-robust variance. With None, each cluster counts as one observation.
    """
    if variance is None:
        return clopper_pearson(share, clusters)
    binomial = share * (1 - share)
    effective_size = size if variance * size <= binomial else binomial / variance
    # A variance from few clusters is itself uncertain.
    effective_size *= (special.stdtrit(size - 1, _TAIL) / special.stdtrit(clusters - 1, _TAIL)) ** 2
    return clopper_pearson(share, max(effective_size, 1.0))
