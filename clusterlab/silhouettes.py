"""The silhouette: is each row closer to its own cluster than to the next one? (lesson 03)"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ._core.checks import Labels, Seed, as_clustering, as_count, as_distances, as_seed
from ._core.distances import distance_sums
from ._core.metrics import Metric, geometry, metric_name


def width(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """s(i), from the mean distances to the row's own cluster (a) and to the nearest other one (b)."""
    larger = np.maximum(a, b)
    return (b - a) / np.where(larger > 0, larger, 1)  # a = b = 0 scores 0


def _a_and_b(totals: np.ndarray, codes: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, ...]:
    """a, b and b's cluster, from the rows' total distances to each cluster (clusters x rows)."""
    own = codes, np.arange(len(codes))
    a = totals[own] / np.maximum(sizes[codes] - 1, 1)  # a row is not compared with itself
    means = totals / sizes[:, None]
    means[own] = np.inf
    return a, means.min(axis=0), means.argmin(axis=0)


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
        mean = f"{self.mean:z.3f}"
        rows = f"{n:,} rows in {len(self.clusters.names)} clusters"
        if self.n_scored < n:
            mean += f" ± {self.standard_error:.3f} from a sample of {self.n_scored:,}"
        if self.n_unassigned:
            rows += f", {self.n_unassigned:,} unassigned"
        return f"Silhouette: mean {mean} ({self.metric} distance; {rows})"


def silhouette(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Silhouette:
    r"""Compare each row's mean distance to its own cluster with that to the nearest other cluster.

    .. math:: s(i) = \frac{b(i) - a(i)}{\max\{a(i), b(i)\}}

    a(i) is the mean distance to the *other* members of i's cluster, and b(i) the smallest mean distance
    to another cluster. A row alone in its cluster, or with a = b = 0, scores 0.

    Parameters
    ----------
    X
        The data, a row for each observation; or, with ``metric="precomputed"``, all their distances.
    labels
        Each row's cluster; -1 and missing mean unassigned.
    metric
        A SciPy name, ``"manhattan"``, a symmetric function of two rows, or ``"precomputed"``.
        ``"mahalanobis"`` uses the pooled within-cluster covariance. ``"path"`` is the longest step on
        the best chain of rows from one row to the other, and suits clusters of any shape (lesson 13).
    sample_size
        Score only this many random rows, each against all rows. The mean is then an estimate.
    random_state
        Seeds that sample.
    n_jobs
        The number of threads; by default, up to 8.

    Returns
    -------
    ~clusterlab.silhouettes.Silhouette
        Each row's width, a and b, and their mean.

    Examples
    --------
    >>> result = silhouette([0, 2, 10], ["a", "a", "b"])
    >>> result.values.tolist()
    [0.8, 0.75, 0.0]
    >>> result
    Silhouette: mean 0.517 (euclidean distance; 3 rows in 2 clusters)
    """
    name = metric_name(metric)
    table, clusters = as_clustering(as_distances(X) if metric == "precomputed" else X, labels, needs=2)
    codes = clusters.codes
    scored = codes >= 0
    n = int(scored.sum())
    sizes = np.bincount(codes[scored])
    if sample_size is not None and as_count(sample_size, "sample_size", least=2) < n:
        rng = np.random.default_rng(as_seed(random_state))
        chosen = rng.choice(np.flatnonzero(scored), sample_size, replace=False)
        scored = np.isin(np.arange(len(codes)), chosen)

    a, b = np.full((2, len(codes)), np.nan)
    nearest = np.full(len(codes), -1)
    for rows, totals in distance_sums(*geometry(table, codes, metric), codes, scored, n_jobs):
        a[rows], b[rows], nearest[rows] = _a_and_b(totals, codes[rows], sizes)
    s = width(a, b)
    s[scored & (sizes[codes] == 1)] = 0  # a row alone in its cluster

    sample = s[scored]
    mean = float(sample.mean())
    neighbor = clusters.name(nearest)
    error = float(sample.std(ddof=1) * np.sqrt(1 / len(sample) - 1 / n))  # sampling without replacement
    return Silhouette(
        values=s,
        a=a,
        b=b,
        neighbor=neighbor,
        mean=mean,
        standard_error=error,
        metric=name,
        n_scored=len(sample),
        n_unassigned=len(s) - n,
        clusters=clusters,
        index=table.index,
    )
