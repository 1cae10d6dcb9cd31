"""The silhouette: is each row closer to its own cluster than to the next one? (lesson 03)"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._core.checks import Labels, Table, as_clustering, as_count
from ._core.distances import distance_sums
from ._core.metrics import Metric, geometry, metric_name


@dataclass(frozen=True, repr=False, eq=False)
class Silhouette:
    """Silhouette widths and their ingredients, as arrays in row order.

    Rows that are unassigned, or outside the sample, have NaN in ``values``, ``a``, ``b`` and ``neighbor``
    (the label of the nearest other cluster). ``standard_error`` is that of ``mean``, and 0 unless sampled.
    """

    values: np.ndarray
    a: np.ndarray
    b: np.ndarray
    neighbor: np.ndarray
    mean: float
    standard_error: float
    metric: str
    n_scored: int
    n_unassigned: int
    clusters: Labels
    index: pd.Index

    @property
    def by_cluster(self) -> pd.Series:
        """Mean width of each cluster."""
        means = pd.Series(self.values, name="silhouette").groupby(self.clusters.codes).mean()
        return means.drop(-1, errors="ignore").set_axis(self.clusters.names)

    def to_frame(self) -> pd.DataFrame:
        """A line for each row of the data, under its index."""
        columns = {"a": self.a, "b": self.b, "silhouette": self.values, "neighbor": self.neighbor}
        return pd.DataFrame({"cluster": self.clusters.name(self.clusters.codes), **columns}, self.index)

    def __repr__(self) -> str:
        n = len(self.values) - self.n_unassigned
        error = f" ± {self.standard_error:.3f} from a sample of {self.n_scored:,}" * (self.n_scored < n)
        unassigned = f", {self.n_unassigned:,} unassigned" * bool(self.n_unassigned)
        return (
            f"Silhouette: mean {self.mean:.3f}{error} ({self.metric} distance; "
            f"{n:,} rows in {len(self.clusters.names)} clusters{unassigned})"
        )


def silhouette(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Silhouette:
    r"""Compare each row's mean distance to its own cluster with that to the nearest other cluster.

    .. math:: s(i) = \frac{b(i) - a(i)}{\max\{a(i), b(i)\}}

    a(i) is the mean distance to the *other* members of i's cluster, and b(i) the smallest mean distance
    to another cluster. A row alone in its cluster, or with a = b = 0, scores 0.

    Parameters
    ----------
    metric
        A SciPy name, ``"manhattan"``, a symmetric function of two rows, or ``"precomputed"``.
        ``"mahalanobis"`` uses the pooled within-cluster covariance. ``"path"`` is the longest step on
        the best chain of rows from one row to the other, and suits clusters of any shape (lesson 13).
    sample_size
        Score only this many random rows, each against all rows. The mean is then an estimate.

    Examples
    --------
    >>> result = silhouette([0, 2, 10], ["a", "a", "b"])
    >>> result.values.tolist()
    [0.8, 0.75, 0.0]
    >>> result
    Silhouette: mean 0.517 (euclidean distance; 3 rows in 2 clusters)
    """
    table, clusters = as_clustering(X, labels, needs=2)
    if metric == "precomputed" and sparse.issparse(X):
        raise ValueError("A precomputed X must be dense: a sparse matrix's gaps would be read as distance 0.")
    assigned, sample = np.flatnonzero(clusters.codes >= 0), None
    if sample_size is not None and as_count(sample_size, "sample_size", least=2) < len(assigned):
        sample = np.zeros(len(table.index), dtype=bool)
        sample[np.random.default_rng(random_state).choice(assigned, sample_size, replace=False)] = True
    return score_labelings(table, [clusters], metric, sample, n_jobs)[0]


def score_labelings(
    table: Table, labelings: list[Labels], metric: Metric, sample: np.ndarray | None, n_jobs: int | None
) -> list[Silhouette]:
    """Silhouettes of several labellings that share a geometry, from one pass over the distances."""
    name, codes = metric_name(metric), np.array([clusters.codes for clusters in labelings])
    sizes = [np.bincount(line[line >= 0]) for line in codes]
    first = np.cumsum([0, *map(len, sizes)])
    a, b, nearest = np.full(codes.shape, np.nan), np.full(codes.shape, np.nan), np.full(codes.shape, -1)
    points, distance = geometry(table, codes.max(axis=0), metric)
    numbered_on = np.where(codes >= 0, codes + first[:-1, None], -1)
    for rows, sums in distance_sums(points, distance, numbered_on, sample, n_jobs):
        for m, size in enumerate(sizes):
            assigned = codes[m, rows] >= 0
            i, totals = rows[assigned], sums[first[m] : first[m + 1], assigned]
            own = codes[m, i], np.arange(len(i))
            a[m, i] = totals[own] / np.maximum(size[codes[m, i]] - 1, 1)
            means = totals / size[:, None]
            means[own] = np.inf
            b[m, i], nearest[m, i] = means.min(axis=0), means.argmin(axis=0)

    results = []
    for m, clusters in enumerate(labelings):
        larger = np.maximum(a[m], b[m])
        s = (b[m] - a[m]) / np.where(larger > 0, larger, 1)
        scored, n = ~np.isnan(s), int(sizes[m].sum())
        s[scored & (sizes[m][codes[m]] == 1)] = 0
        error = s[scored].std(ddof=1) * np.sqrt(1 / scored.sum() - 1 / n)  # sampling without replacement
        summary = float(s[scored].mean()), float(error), name, int(scored.sum()), len(s) - n
        results.append(Silhouette(s, a[m], b[m], clusters.name(nearest[m]), *summary, clusters, table.index))
    return results
