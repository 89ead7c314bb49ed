"""The cluster bootstrap, with its percentile interval and its paired test."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000


def bootstrap(
    values: ArrayLike,
    clusters: Iterable[Hashable] | None = None,
    statistic: Callable[[np.ndarray], ArrayLike] = np.mean,
    *,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> np.ndarray:
    """Return `statistic` of each resample of `values`, whose first axis is the rows.

    Whole clusters are drawn, with replacement. The draws depend only on the clusters and the seed, so two
    calls that share those are paired.
    """
    rows = np.asarray(values)
    groups = np.arange(len(rows)) if clusters is None else number_clusters(clusters)
    count = int(groups.max()) + 1
    generator = np.random.RandomState(seed)  # NumPy never changes this stream, unlike Generator's
    draws = (generator.randint(count, size=count, dtype=np.int64) for _ in range(resamples))
    return np.array([statistic(rows.repeat(np.bincount(draw, minlength=count)[groups], 0)) for draw in draws])


def number_clusters(clusters: Iterable[Hashable]) -> np.ndarray:
    """Number each row's cluster by first appearance. A row with None or "" is a cluster by itself."""
    numbers: dict[Hashable, int] = {}
    keys = (object() if cluster in (None, "") else cluster for cluster in clusters)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def interval(resampled: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval."""
    low, high = np.percentile(np.asarray(resampled), (2.5, 97.5))
    return float(low), float(high)


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value that two statistics differ, given their values on the same resamples."""
    gaps = np.subtract(first, second)
    against = min((gaps <= 0).sum(), (gaps >= 0).sum())
    return min(1.0, 2 * float(against + 1) / (len(gaps) + 1))
