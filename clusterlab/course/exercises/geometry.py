"""Exercises on centroids (lessons 00 to 02)."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ...centroids import centre, cohesion
from .base import Exercise

X = np.array([[0.0, 0], [1, 1], [2, 0], [4, 1], [5, 2], [4, 9], [14, 5]])
LABELINGS = [np.array([0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 0, 1, 1, 1])]


def _wss(D: np.ndarray, z: np.ndarray, power: int = 2, fewer: int = 0) -> float:
    return sum((D[z == k][:, z == k] ** power).sum() / (2 * (np.sum(z == k) - fewer)) for k in set(z))


def _clearance(X: np.ndarray, z: np.ndarray, power: float = 0.5, closest: bool = False) -> float:
    apart, radii = pdist(centre(X, z)[0]), cohesion(X, z).to_numpy() ** power
    ratios = apart / np.add.outer(radii, radii)[np.triu_indices(len(radii), 1)]
    return ratios[apart.argmin()] if closest else ratios.min()


EXERCISES = {
    "centroid": Exercise(
        [(X,), (X[:3],)],
        lambda X: X.mean(axis=0),
        {"That is one mean of the whole table. A centroid has a mean for each column: use axis=0.": np.mean},
    ),
    "wss_from_distances": Exercise(
        [(cdist(X, X), z) for z in LABELINGS],
        _wss,
        {
            "Exactly twice too big: D holds every pair twice, once each way.": lambda D, z: 2 * _wss(D, z),
            "D holds plain distances. Square them before you add them up.": partial(_wss, power=1),
            "You divide by one less than the cluster's size. In WSS the n - 1 cancels.": (
                partial(_wss, fewer=1)
            ),
        },
    ),
    "clearance": Exercise(
        [(X, z) for z in LABELINGS],
        _clearance,
        {
            "Cohesion is in squared units. A radius is its square root.": partial(_clearance, power=1),
            "The closest centroids need not be the most crowded pair. Take the smallest of the ratios.": (
                partial(_clearance, closest=True)
            ),
        },
    ),
}
