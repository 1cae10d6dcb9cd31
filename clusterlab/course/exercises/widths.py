"""Exercises on the silhouette (lesson 03)."""

import numpy as np

from ...silhouettes import silhouette
from .base import Exercise

X = np.array([[0.0, 0], [1, 2], [3, 0], [5, 1], [6, 4], [9, 9], [12, 8]])
LABELS = np.array([0, 0, 0, 1, 1, 2, 2])
CASES = [(X, LABELS, i) for i in (0, 3, 6)]


def _from(X: np.ndarray, i: int) -> np.ndarray:
    return np.linalg.norm(X - X[i], axis=1)


EXERCISES = {
    "own_distance": Exercise(
        CASES,
        lambda X, z, i: silhouette(X, z).a[i],
        {
            "Row i is counted in its own a(i): its zero distance to itself drags the mean down.": (
                lambda X, z, i: _from(X, i)[z == z[i]].mean()
            ),
            "Those are squared distances. The silhouette averages the distances themselves.": (
                lambda X, z, i: silhouette(X, z, metric="sqeuclidean").a[i]
            ),
        },
    ),
    "neighbor_distance": Exercise(
        CASES,
        lambda X, z, i: silhouette(X, z).b[i],
        {
            "That pools all the other clusters. Take a mean for each one, then keep the smallest.": (
                lambda X, z, i: _from(X, i)[z != z[i]].mean()
            ),
            "That is the nearest single row. b(i) is the mean distance to the nearest whole cluster.": (
                lambda X, z, i: _from(X, i)[z != z[i]].min()
            ),
            "Row i's own cluster is among your candidates. Compare only the others.": (
                lambda X, z, i: min(_from(X, i)[z == k].mean() for k in set(z))
            ),
        },
    ),
}
