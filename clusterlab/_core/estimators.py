"""Refit a user's scikit-learn style clusterer without ever changing it."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import Pipeline

from .checks import Table, as_frame, as_labels, as_table

K_NAMES = ("n_clusters", "n_components")  # in this order: spectral clustering has both


def final_step(estimator: Any) -> Any:
    """The clusterer itself, inside any Pipeline."""
    if isinstance(estimator, Pipeline):
        return final_step(estimator[-1])
    can_label = hasattr(estimator, "fit_predict") or hasattr(estimator, "predict")
    if isinstance(estimator, type) or not (hasattr(estimator, "get_params") and can_label):
        raise TypeError(
            f"estimator must be a scikit-learn style clusterer like KMeans(3), not {estimator!r}."
        )
    return estimator


def transforms(estimator: Any) -> bool:
    """Whether the estimator is a Pipeline with steps before its clusterer."""
    return isinstance(estimator, Pipeline) and len(estimator) > 1


def takes_distances(estimator: Any) -> bool:
    """Whether the estimator reads a square matrix of distances or affinities."""
    return any(getattr(final_step(estimator), name, None) == "precomputed" for name in ("metric", "affinity"))


def seeded(estimator: Any, seed: int, **params: Any) -> Any:
    """An unfitted copy. Its own seeds are replaced, or every refit would repeat one random start."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**dict.fromkeys(names, seed), **params)


def estimator_input(estimator: Any, X: Any) -> Any:
    """X as the estimator should get it: a Pipeline may impute, encode or pick columns by name."""
    if not transforms(estimator):
        return as_table(X).values.copy()
    if isinstance(X, pd.DataFrame | pd.Series):
        return as_frame(X).copy()
    return X.tocsr(copy=True) if sparse.issparse(X) else as_frame(X).to_numpy(copy=True)


def features(estimator: Any, X: Any, seed: int) -> Table:
    """The checked table that the clusterer sees: X itself, or a Pipeline's transformation of it."""
    final_step(estimator)
    if not transforms(estimator):
        return as_table(X)
    transformed = seeded(estimator[:-1], seed).fit_transform(estimator_input(estimator, X))
    table = features(estimator[-1], as_table(transformed, "The Pipeline's transformed X").values, seed)
    indexed = isinstance(X, pd.DataFrame | pd.Series)
    return Table(table.values, X.index if indexed else table.index, table.columns, indexed)


def take(X: Any, rows: np.ndarray) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def fit_labels(model: Any, X: Any) -> np.ndarray:
    """Fit ``model`` in place and return its labels as integers, -1 for noise."""
    with warnings.catch_warnings():
        # k-means only warns when it cannot make K clusters; here that is a failed fit.
        warnings.filterwarnings("error", "Number of distinct clusters", ConvergenceWarning)
        try:
            labels = model.fit_predict(X) if hasattr(model, "fit_predict") else model.fit(X).predict(X)
        except ConvergenceWarning as error:
            raise ValueError("K is larger than the number of distinct rows.") from error
    labels = np.asarray(labels)
    if labels.dtype.kind in "iu" and labels.shape == X.shape[:1]:
        return labels.astype(np.int32).clip(-1)
    return as_labels(labels, pd.RangeIndex(X.shape[0]), name="The estimator's output").codes


def assign(model: Any, X: Any, points: np.ndarray, seen: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels for all rows: by ``predict`` if there is one, else from the nearest row that the fit saw."""
    if type(model) is KMeans:  # the same rule as its predict, which loses digits far from the origin
        return cdist(points, model.cluster_centers_, "sqeuclidean").argmin(axis=1)
    if takes_distances(model):
        sign = -1 if getattr(final_step(model), "affinity", None) == "precomputed" else 1
        return labels[(sign * points[:, seen]).argmin(axis=1)]
    if hasattr(model, "predict"):
        return model.predict(X)
    metric = getattr(final_step(model), "metric", "euclidean")
    points = points - np.median(points, axis=0) if metric == "euclidean" else points
    nearest = NearestNeighbors(n_neighbors=1, metric=metric).fit(points[seen])
    return labels[nearest.kneighbors(points, return_distance=False)[:, 0]]
