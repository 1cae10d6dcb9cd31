"""Exercises on clusters of any shape (lesson 13)."""

import numpy as np
from sklearn.cluster import DBSCAN

from .base import Exercise

X = np.array([[0.0, 0], [1, 0], [2, 0], [4, 0], [6, 0], [9, 9], [10, 9], [3, 2]])


def _noise(X: np.ndarray, eps: float, m: int, slip: str = "") -> np.ndarray:
    if slip == "edge":
        eps *= 0.99
    if slip == "count":
        m += 1
    model = DBSCAN(eps, min_samples=m).fit(X)
    if slip == "border":
        return ~np.isin(range(len(X)), model.core_sample_indices_)
    return model.labels_ == -1


EXERCISES = {
    "is_noise": Exercise(
        [(X, 2, 4), (X, 1.5, 2), (X, 2.5, 5)],
        _noise,
        {
            "border": "Your border rows are noise. A row within eps of a core row joins its cluster.",
            "count": "Your core rows need one row too many. A row counts itself, and m rows are enough.",
            "edge": "A distance of exactly eps counts as within it.",
        },
    ),
}
