"""One refit of a clusterer on resampled rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from .estimators import fit_labels, own_metric, seeded, steps, takes_distances
from .metrics import ScikitDistance

SUBSAMPLE = 0.8
# Estimators with one of these settings take a repeated row for a neighbour at distance 0, and so for a dense
# spot: given repeats, HDBSCAN shatters two clear moons (Jaccard 0.1), and spectral cuts them (0.8).
MISREAD_REPEATS = {"min_cluster_size", "n_neighbors", "perplexity", "preference"}
ROW_COUNTS = ("min_cluster_size", "min_samples")
FEWEST_ROWS = 5  # scikit-learn's default for both; smaller counts find clusters in chance clumps


def check_resamplable(estimator: Any, n: int) -> None:
    """Refuse a setting that describes particular rows, since a refit has other rows."""
    for name, value in estimator.get_params().items():
        if getattr(value, "shape", None) == (n, n):
            raise ValueError(
                f"The estimator's {name} is a matrix tied to these {n:,} rows, so it cannot be refitted on "
                "others. Pass a callable that builds it, like partial(kneighbors_graph, n_neighbors=10)."
            )


def _without_repeats(model: Any, rows: np.ndarray) -> np.ndarray:
    """Each drawn row once. Settings that count rows shrink in step, so that small clusters still qualify."""
    distinct = np.unique(rows)
    for name, count in model.get_params().items():
        if name.endswith(ROW_COUNTS) and isinstance(count, int | np.integer) and count > FEWEST_ROWS:
            model.set_params(**{name: max(FEWEST_ROWS, round(count * len(distinct) / len(rows)))})
    return distinct


def refit(
    estimator: Any, data: Any, points: np.ndarray, resampling: str, rule: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Every row's label in one refit (-1 if it has none), and whether the row was drawn."""
    n = len(points)
    rng = np.random.default_rng(seed)
    model = seeded(estimator, seed)
    size = round(SUBSAMPLE * n) if resampling == "subsample" else n
    rows = np.sort(rng.choice(n, size, replace=resampling == "bootstrap", shuffle=False))
    if any(MISREAD_REPEATS & set(vars(step)) for step in steps(model)):
        rows = _without_repeats(model, rows)
    sample = data.iloc[rows] if isinstance(data, pd.DataFrame) else data[rows]
    found = fit_labels(model, sample[:, rows] if takes_distances(model) else sample)
    labels = np.full(n, -1, dtype=np.int32)
    drawn = np.zeros(n, dtype=bool)
    if rule == "reference":
        labels[:] = _assign(model, data, points, rows, found)
    labels[rows], drawn[rows] = found, True  # a row drawn twice still counts once
    return labels, drawn


def _assign(model: Any, data: Any, points: np.ndarray, seen: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels for all rows: by ``predict`` if there is one, else from the nearest row that the fit saw."""
    if type(model) is KMeans:  # the same rule as its predict, which loses digits far from the origin
        return cdist(points, model.cluster_centers_, "sqeuclidean").argmin(axis=1)
    if hasattr(model, "predict") and not takes_distances(model):
        return model.predict(data)
    metric = own_metric(model)
    params = None
    if metric is None:  # similarities
        return labels[points[:, seen].argmax(axis=1)]
    if metric == "precomputed":
        return labels[points[:, seen].argmin(axis=1)]
    if metric == "euclidean":
        points = points - np.median(points, axis=0)
    if type(metric) is ScikitDistance:
        params, metric = metric.params, metric.metric
    nearest = NearestNeighbors(n_neighbors=1, metric=metric, p=None, metric_params=params).fit(points[seen])
    return labels[nearest.kneighbors(points, return_distance=False)[:, 0]]
