"""Exercises on centroids (lessons 00 to 02)."""

from functools import partial
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ...centroids import cohesion
from .base import Exercise

X = np.array([[0.0, 0, 1], [1, 1, 0], [2, 0, 0], [4, 1, 2], [5, 2, 1], [4, 9, 0], [14, 5, 3]])
# In the first, the most crowded clusters are 0 and 2, whose centroids are not the closest.
LABELINGS = np.array([[1, 1, 1, 0, 0, 2, 2], [0, 1, 0, 0, 1, 1, 0], [2, 0, 2, 1, 0, 1, 1]])


def _wss(D: np.ndarray, labels: np.ndarray, slip: str = "") -> float:
    """WSS from the distances, or what the named slip makes of it."""
    members = np.eye(labels.max() + 1)[labels]  # a column of 0s and 1s for each cluster
    n = members.sum(axis=0)
    squares = np.diag(members.T @ D**2 @ members)  # summed over each cluster's block of D
    match slip:
        case "n - 1":
            return np.sum(squares / (2 * (n - 1)))
        case "unweighted":
            return np.sum(squares / (2 * n**2))
        case "diagonal":
            return np.sum(squares / n**2 * (n - 1) / 2)
    return np.sum(squares / (2 * n))


def _clearance(X: np.ndarray, labels: np.ndarray, slip: str = "") -> float:
    """The smallest distance between centroids, in radii, or what the named slip makes of it."""
    apart = pdist([X[labels == k].mean(axis=0) for k in np.unique(labels)])
    radii = cohesion(X, labels)
    if slip != "squared":
        radii = np.sqrt(radii)
    ratios = apart / [first + second for first, second in combinations(radii, 2)]
    return ratios[apart.argmin()] if slip == "closest" else ratios.min()


EXERCISES = {
    "centroid": Exercise(
        [(X,), (X[:4, :2],)],
        partial(np.mean, axis=0),
        {
            "That is one mean of the whole table. A centroid has a mean for each column: use axis=0.": (
                np.mean
            ),
            "That is a mean for each row. For a mean of each column, use axis=0.": partial(np.mean, axis=1),
        },
    ),
    "wss_from_distances": Exercise(
        [(cdist(X, X), labels) for labels in LABELINGS],
        _wss,
        {
            "Exactly twice too big: D holds every pair twice, once each way.": lambda D, z: 2 * _wss(D, z),
            "D holds plain distances. Square them before you add them up.": lambda D, z: _wss(np.sqrt(D), z),
            "You divide by one less than the cluster's size. In WSS the n - 1 cancels.": (
                partial(_wss, slip="n - 1")
            ),
            "That is the sum of the cohesions. WSS weights each by its cluster's size.": (
                partial(_wss, slip="unweighted")
            ),
            "Your mean includes the zeros on the diagonal of D. Theorem 2 is about distinct pairs.": (
                partial(_wss, slip="diagonal")
            ),
        },
    ),
    "clearance": Exercise(
        [(X, labels) for labels in LABELINGS],
        _clearance,
        {
            "Cohesion is in squared units. A radius is its square root.": partial(_clearance, slip="squared"),
            "The closest centroids need not be the most crowded pair. Take the smallest of the ratios.": (
                partial(_clearance, slip="closest")
            ),
            "You get 0 every time. Are you measuring how far a centroid is from itself?": lambda X, z: 0.0,
        },
    ),
}
