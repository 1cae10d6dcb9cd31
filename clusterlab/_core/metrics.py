"""What each ``metric`` means: the points to compare, and the SciPy distance between them."""

from collections.abc import Callable

import numpy as np

from .centres import centre
from .checks import Table, check_option, some

Metric = str | Callable[[np.ndarray, np.ndarray], float]
METRICS = (
    *("euclidean", "manhattan", "cosine", "mahalanobis", "path", "precomputed", "braycurtis", "canberra"),
    *("chebyshev", "cityblock", "correlation", "dice", "hamming", "jaccard", "jensenshannon", "minkowski"),
    *("rogerstanimoto", "russellrao", "seuclidean", "sokalsneath", "sqeuclidean", "yule"),
)


def metric_name(metric: Metric) -> str:
    """Check a metric, and name it for a result."""
    if callable(metric):
        return getattr(metric, "__name__", repr(metric))
    check_option(metric, "metric", METRICS)
    return metric


def geometry(table: Table, codes: np.ndarray, metric: Metric) -> tuple[np.ndarray, Metric]:
    """Points and a distance that together give ``metric``.

    Several metrics are Euclidean after a change of coordinates, which makes them fast and keeps SciPy
    from estimating a different scale for every tile of the distance matrix.
    """
    X, assigned = table.values, codes >= 0
    match metric:
        case "precomputed":
            _check_distance_matrix(X)
        case "manhattan":
            return X, "cityblock"
        case "mahalanobis":
            return _whiten(table, codes), "euclidean"
        case "seuclidean":
            X = X - X[assigned][0]
            spread = X[assigned].std(axis=0, ddof=1)
            return X / np.where(spread > 0, spread, 1), "euclidean"
        case "cosine" | "correlation":
            X = X - X[:, :1] - (X - X[:, :1]).mean(axis=1, keepdims=True) if metric == "correlation" else X
            length = np.linalg.norm(X, axis=1, keepdims=True)
            if (flat := assigned & (length[:, 0] == 0)).any():
                raise ValueError(
                    f"The {metric} distance is undefined for row(s) {some(table.index[flat])}, which have no "
                    "direction (all zero, or constant under correlation). Drop them or use another metric."
                )
            # For vectors of length 1, 1 - cos = |u - v|^2 / 2.
            return X / np.where(length > 0, length * np.sqrt(2), 1), "sqeuclidean"
        case "dice" | "rogerstanimoto" | "russellrao" | "sokalsneath" | "yule":
            if (other := ~np.isin(X, (0, 1)).all(axis=0)).any():
                raise ValueError(
                    f"metric={metric!r} needs 0/1 data; see column(s) {some(table.columns[other])}."
                )
    return X, metric


def _whiten(table: Table, codes: np.ndarray) -> np.ndarray:
    """Coordinates in which the pooled within-cluster covariance (divisor n - K) is the identity."""
    centroids, residuals = centre(table.values, codes)
    freedom, d = len(residuals) - len(centroids), residuals.shape[1]
    if freedom < d:
        raise ValueError(f"The Mahalanobis distance needs n - K = {freedom} to be at least the {d} columns.")
    spread = np.sqrt((residuals**2).sum(axis=0) / freedom)
    spread[spread == 0] = 1
    _, singular, axes = np.linalg.svd(residuals / spread / np.sqrt(freedom), full_matrices=False)
    if (flat := singular < 1e-7).any():
        columns = table.columns[abs(axes[flat]).max(axis=0) > 1e-4]
        raise ValueError(
            f"The Mahalanobis distance is undefined: within clusters, column(s) {some(columns)} are constant "
            "or collinear. Drop the redundant ones."
        )
    return (table.values - centroids[0]) / spread @ (axes.T / singular)


def _check_distance_matrix(D: np.ndarray) -> None:
    start = 'With metric="precomputed", X must be a matrix of distances, but'
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"{start} it is not square: its shape is {D.shape}.")
    noise = 1e-6 * abs(D.max())  # lets float32 rounding through
    if abs(D.diagonal()).max() > noise:
        raise ValueError(f"{start} its diagonal is not zero. Is it a matrix of similarities?")
    if D.min() < -noise:
        raise ValueError(f"{start} it has negative entries, down to {D.min():.3g}.")
    for i in range(0, len(D), 256):
        if abs(D[i : i + 256, i:] - D[i:, i : i + 256].T).max() > noise:
            raise ValueError(f"{start} it is not symmetric. If that is intended, pass (X + X.T) / 2.")
