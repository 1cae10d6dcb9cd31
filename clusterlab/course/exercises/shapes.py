"""Exercises on clusters of any shape (lesson 13)."""

import numpy as np
from scipy.spatial.distance import cdist

from .base import Exercise

X = np.array([[0.0, 0], [1, 0], [2, 0], [4, 0], [6, 0], [9, 9], [10, 9], [3, 2]])


def _noise(X: np.ndarray, eps: float, m: int, slip: str = "") -> np.ndarray:
    D = cdist(X, X)
    within = eps > D if slip == "edge" else eps >= D
    core = within.sum(axis=1) >= (m + 1 if slip == "count" else m)
    return ~core if slip == "border" else ~within[core].any(axis=0)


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
