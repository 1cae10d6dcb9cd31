"""Exercises on clusters of any shape (lesson 13)."""

import numpy as np
from sklearn.cluster import DBSCAN

from .base import Exercise

X = np.array([[0.0, 0], [1, 0], [2, 0], [4, 0], [6, 0], [9, 9], [10, 9], [3, 2]])


def _noise(X: np.ndarray, eps: float, m: int) -> np.ndarray:
    return (DBSCAN(eps, min_samples=m).fit_predict(X) == -1).astype(float)


def _not_core(X: np.ndarray, eps: float, m: int) -> np.ndarray:
    return ~np.isin(range(len(X)), DBSCAN(eps, min_samples=m).fit(X).core_sample_indices_)


EXERCISES = {
    "is_noise": Exercise(
        [(X, 2, 4), (X, 1.5, 2), (X, 2.5, 5)],
        _noise,
        {
            "Your border rows are noise. A row within eps of a core row joins its cluster.": _not_core,
            "Your core rows need one row too many. A row counts itself, and m rows are enough.": (
                lambda X, eps, m: _noise(X, eps, m + 1)
            ),
            "A distance of exactly eps counts as within it.": lambda X, eps, m: _noise(X, 0.99 * eps, m),
        },
    ),
}
