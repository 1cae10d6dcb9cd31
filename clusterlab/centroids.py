"""Measures built on centroids: cohesion, separation and the sums of squares (lessons 01 and 02)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ._core.centres import centre
from ._core.checks import as_clustering


def mean_squared_distance(rows: np.ndarray) -> float:
    """The cohesion of one cluster."""
    centroid = rows.mean(axis=0)
    return ((rows - centroid) ** 2).sum(axis=1).mean()


def calinski_harabasz(within: float, between: float, n: int, k: int) -> float:
    """Spread between clusters over spread within them, each per degree of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.divide(between * (n - k), within * (k - 1)))


def closest_pair(centroids: np.ndarray) -> tuple[float, np.ndarray]:
    """The smallest distance between two centroids, and which two they are."""
    distances, pairs = KDTree(centroids).query(centroids, k=2)  # each centroid itself, then its nearest
    i = distances[:, 1].argmin()
    return float(distances[i, 1]), pairs[i]


def cohesion(X: Any, labels: Any) -> pd.Series:
    r"""Mean squared distance to the centroid, by cluster. Lower is tighter.

    .. math:: \text{cohesion}_k = \frac{1}{n_k} \sum_{i \in G_k} \lVert x_i - \mu_k \rVert^2

    Parameters
    ----------
    X
        The data, a row for each observation.
    labels
        Each row's cluster; -1 and missing mean unassigned.

    Returns
    -------
    pandas.Series
        A value for each cluster; ``.attrs["n_unassigned"]`` counts the rows in none.

    Examples
    --------
    >>> cohesion([0, 2, 10, 16], ["a", "a", "b", "b"]).to_dict()
    {'a': 1.0, 'b': 9.0}
    """
    table, clusters = as_clustering(X, labels)
    groups = pd.Series(clusters.codes).groupby(clusters.codes).indices
    members = [table.values[groups[k]] for k in range(len(clusters.names))]
    # Measuring from one of the cluster's own rows keeps the digits of a tight, far-away cluster.
    values = [mean_squared_distance(rows - rows[0]) for rows in members]
    result = pd.Series(values, clusters.names, name="cohesion")
    result.attrs["n_unassigned"] = len(groups.get(-1, []))
    return result


def separation(X: Any, labels: Any) -> float:
    r"""Smallest distance between two centroids. Higher is further apart.

    .. math:: \text{separation} = \min_{k \ne l} \lVert \mu_k - \mu_l \rVert

    Parameters
    ----------
    X
        The data, a row for each observation.
    labels
        Each row's cluster; -1 and missing mean unassigned.

    Returns
    -------
    float
        That distance, in the data's units.

    Examples
    --------
    >>> separation([0, 2, 10, 16], ["a", "a", "b", "b"])
    12.0
    """
    table, clusters = as_clustering(X, labels, needs=2)
    centroids = centre(table.values - np.median(table.values, axis=0), clusters.codes)[0]
    return closest_pair(centroids)[0]


@dataclass(frozen=True)
class SumsOfSquares:
    """``total = within + between`` over the assigned rows, and the Calinski-Harabasz ratio."""

    total: float
    within: float
    between: float
    calinski_harabasz: float
    n_unassigned: int


def sums_of_squares(X: Any, labels: Any) -> SumsOfSquares:
    r"""Split the spread of the data into its parts within (WSS) and between (BSS) clusters.

    .. math:: \text{WSS} = \sum_k n_k \, \text{cohesion}_k, \quad
        \text{BSS} = \sum_k n_k \lVert \mu_k - \bar x \rVert^2, \quad
        \text{CH} = \frac{\text{BSS} / (K - 1)}{\text{WSS} / (n - K)}

    The Calinski-Harabasz ratio CH is NaN at K = 1 and K = n, and infinite if only WSS is 0.

    Parameters
    ----------
    X
        The data, a row for each observation.
    labels
        Each row's cluster; -1 and missing mean unassigned.

    Returns
    -------
    ~clusterlab.centroids.SumsOfSquares
        The three sums, and CH.

    Examples
    --------
    >>> sums_of_squares([0, 2, 10, 16], ["a", "a", "b", "b"])
    SumsOfSquares(total=164.0, within=20.0, between=144.0, calinski_harabasz=14.4, n_unassigned=0)
    """
    table, clusters = as_clustering(X, labels)
    sizes = np.bincount(clusters.codes[clusters.codes >= 0])
    n, k = int(sizes.sum()), len(sizes)
    centroids, residuals = centre(table.values, clusters.codes)
    within = float((residuals**2).sum())
    centroids = centroids - centroids[0]  # keeps the digits of far-away data
    grand_mean = sizes @ centroids / n
    between = float(sizes @ ((centroids - grand_mean) ** 2).sum(axis=1))
    ratio = calinski_harabasz(within, between, n, k)
    return SumsOfSquares(within + between, within, between, ratio, len(table.index) - n)
