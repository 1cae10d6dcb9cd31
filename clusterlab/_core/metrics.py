"""What each ``metric`` means: the points to compare, and the SciPy distance between them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import DistanceMetric

from .centres import centre
from .checks import Table, check_option
from .columns import collinear_columns, constant_columns
from .text import some

Metric = str | Callable[[np.ndarray, np.ndarray], float]
BINARY = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
METRICS = (
    *("euclidean", "manhattan", "cosine", "mahalanobis", "path", "precomputed", "braycurtis", "canberra"),
    *("chebyshev", "cityblock", "correlation", "hamming", "jensenshannon", "minkowski", "seuclidean"),
    *("sqeuclidean", *BINARY),
)
OTHER_NAMES = {"l1": "manhattan", "l2": "euclidean", "nan_euclidean": "euclidean", "p": "minkowski"}


class ScikitDistance:
    """A distance that only scikit-learn has, or one with parameters. ``pairwise`` takes many rows at once."""

    def __init__(self, metric: Any, params: dict[str, Any]) -> None:
        self.metric, self.params = metric, params
        self.__name__ = str(getattr(metric, "__name__", metric))

    def pairwise(self, A: Any, B: Any) -> np.ndarray:
        return DistanceMetric.get_metric(self.metric, **self.params).pairwise(A, B)

    def __call__(self, u: np.ndarray, v: np.ndarray) -> float:
        return self.pairwise([u], [v]).item()


class MatrixDistance(ScikitDistance):
    """AgglomerativeClustering's kind of function: from a table to the matrix of its distances."""

    def pairwise(self, A: Any, B: Any) -> np.ndarray:
        return self.metric(np.vstack([A, B]))[: len(A), len(A) :]


def from_scikit_learn(metric: Any, p: float | None, params: dict[str, Any]) -> Metric:
    """The distance that an estimator's ``metric``, ``p`` and ``metric_params`` describe."""
    metric = OTHER_NAMES.get(metric, metric)
    if metric == "minkowski":
        params = {"p": p or 2, **params}
        if params in ({"p": 1}, {"p": 2}):
            return "manhattan" if params["p"] == 1 else "euclidean"
    return metric if metric in METRICS and not params else ScikitDistance(metric, params)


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
    X = table.values
    assigned = codes >= 0
    match metric:
        case "manhattan":
            return X, "cityblock"
        case "mahalanobis":
            return _whiten(table, codes), "euclidean"
        case "seuclidean":
            X = X - X[assigned][0]
            spread = X[assigned].std(axis=0, ddof=1)
            return X / np.where(spread > 0, spread, 1), "euclidean"
        case "cosine" | "correlation":
            if metric == "correlation":
                X = X - X[:, :1]  # so that a constant row becomes exactly zero
                X = X - X.mean(axis=1, keepdims=True)
            length = np.linalg.norm(X, axis=1, keepdims=True)
            if (flat := assigned & (length[:, 0] == 0)).any():
                raise ValueError(
                    f"The {metric} distance is undefined for row(s) {some(table.index[flat])}, which have no "
                    "direction (all zero, or constant under correlation). Drop them or use another metric."
                )
            # For vectors of length 1, 1 - cos = |u - v|^2 / 2.
            return X / np.where(length > 0, length * np.sqrt(2), 1), "sqeuclidean"
    if metric in BINARY and (other := ~np.isin(X, (0, 1)).all(axis=0)).any():
        raise ValueError(f"metric={metric!r} needs 0/1 data; see column(s) {some(table.columns[other])}.")
    return X, metric


def _whiten(table: Table, codes: np.ndarray) -> np.ndarray:
    """Coordinates in which the pooled within-cluster covariance (divisor n - K) is the identity."""
    centroids, residuals = centre(table.values, codes)
    freedom = len(residuals) - len(centroids)
    d = residuals.shape[1]
    if freedom < d:
        raise ValueError(f"The Mahalanobis distance needs n - K = {freedom} to be at least the {d} columns.")
    redundant = constant_columns(residuals)
    if redundant.any() or (redundant := collinear_columns(residuals)).any():
        raise ValueError(
            "The Mahalanobis distance is undefined: within clusters, column(s) "
            f"{some(table.columns[redundant])} are constant or collinear. Drop the redundant ones."
        )
    root = np.linalg.qr(residuals, mode="r") / np.sqrt(freedom)  # the covariance is root.T @ root
    return np.linalg.solve(root.T, (table.values - centroids[0]).T).T
