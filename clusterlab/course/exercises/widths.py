"""Exercises on the silhouette (lesson 03)."""

from functools import partial

import numpy as np

from ...silhouettes import silhouette
from .base import Exercise

X = np.array([[0.0, 0], [1, 2], [4, 0], [5, 1], [6, 4], [9, 9], [12, 8]])
LABELS = np.array([0, 0, 0, 1, 1, 2, 2])


def _width(X: np.ndarray, z: np.ndarray, i: int, slip: str) -> float:
    far, result = np.linalg.norm(X - X[i], axis=1), silhouette(X, z)
    a = far[z == z[i]].mean() if slip == "self" else result.a[i]
    others, home = far[z != z[i]], far[z == z[i]].mean()
    b = {"pooled": others.mean(), "nearest": others.min(), "home": min(home, result.b[i])}.get(
        slip, result.b[i]
    )
    return (b - a) / (b if slip == "scale" else max(a, b))


EXERCISES = {
    "row_width": Exercise(
        [(X, LABELS, i) for i in (0, 2, 4, 6)],
        lambda X, z, i: silhouette(X, z).values[i],
        {
            "Row i is counted in its own a(i): its zero distance to itself drags the mean down.": (
                partial(_width, slip="self")
            ),
            "Your b(i) pools all the other clusters. Take a mean for each, then keep the smallest.": (
                partial(_width, slip="pooled")
            ),
            "Your b(i) is the distance to the nearest single row, not the mean distance to a cluster.": (
                partial(_width, slip="nearest")
            ),
            "Your b(i) can be row i's own cluster. Take the smallest mean over the other clusters only.": (
                partial(_width, slip="home")
            ),
            "Your distances are squared. Unlike cohesion, the silhouette averages plain ones.": (
                lambda X, z, i: silhouette(X, z, metric="sqeuclidean").values[i]
            ),
            "Right for positive widths only. Divide by the larger of a and b, not always by b.": (
                partial(_width, slip="scale")
            ),
        },
    ),
}
