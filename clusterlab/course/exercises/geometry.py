"""Exercises on centroids (lessons 00 to 02)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ..._core.centres import centre
from ...centroids import cohesion
from .base import Exercise

X = np.array([[0.0, 0], [1, 1], [2, 0], [4, 1], [5, 2], [4, 9], [14, 5]])
LABELINGS = [np.array([0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 0, 1, 1, 1])]


def _wss(D: np.ndarray, z: np.ndarray, power: int = 2, divisor: Callable = lambda n: n) -> float:
    return sum((D[z == k][:, z == k] ** power).sum() / (2 * divisor(np.sum(z == k))) for k in set(z))


def _clearance(X: np.ndarray, z: np.ndarray, power: float = 0.5, closest: bool = False) -> float:
    apart, radii = pdist(centre(X, z)[0]), cohesion(X, z).to_numpy() ** power
    ratios = apart / np.add.outer(radii, radii)[np.triu_indices(len(radii), 1)]
    return ratios[apart.argmin()] if closest else ratios.min()


EXERCISES = {
    "centroid": Exercise(
        [(X,), (X[:3],)],
        lambda X: X.mean(axis=0),
        {
            "That is one mean of the whole table. A centroid has a mean for each column: use axis=0.": (
                np.mean
            ),
            "That is a mean for each row. For a mean of each column, use axis=0.": partial(np.mean, axis=1),
        },
    ),
    "wss_from_distances": Exercise(
        [(cdist(X, X), z) for z in LABELINGS],
        _wss,
        {
            "Exactly twice too big: D holds every pair twice, once each way.": lambda D, z: 2 * _wss(D, z),
            "D holds plain distances. Square them before you add them up.": partial(_wss, power=1),
            "You divide by one less than the cluster's size. In WSS the n - 1 cancels.": (
                partial(_wss, divisor=lambda n: n - 1)
            ),
            "That is the sum of the cohesions. WSS weights each by its cluster's size.": (
                partial(_wss, divisor=lambda n: n**2)
            ),
            "Your mean includes the zeros on the diagonal of D. Theorem 2 is about distinct pairs.": (
                partial(_wss, divisor=lambda n: n**2 / (n - 1))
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
            "You get 0 every time. Are you measuring how far a centroid is from itself?": lambda X, z: 0.0,
        },
    ),
}
