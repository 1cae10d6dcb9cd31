"""Exercises on centroids (lessons 00 to 02)."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ...centroids import cohesion
from .base import Exercise

X = np.array([[0.0, 0, 1], [1, 1, 0], [2, 0, 0], [4, 1, 2], [5, 2, 1], [4, 9, 0], [14, 5, 3]])
# In the first, the most crowded clusters are 0 and 2, whose centroids are not the closest.
LABELINGS = np.array([[1, 1, 1, 0, 0, 2, 2], [0, 1, 0, 0, 1, 1, 0], [2, 0, 2, 1, 0, 1, 1]])


def _centroid(X: np.ndarray, slip: str = "") -> np.ndarray:
    axis = {"": 0, "table": None, "rows": 1}[slip]
    return X.mean(axis=axis)


def _wss(D: np.ndarray, labels: np.ndarray, slip: str = "") -> float:
    members = np.eye(labels.max() + 1)[labels]  # a column of 0s and 1s for each cluster
    n = members.sum(axis=0)
    squares = D if slip == "plain" else D**2
    sums = np.diag(members.T @ squares @ members)  # over each cluster's block of D
    divisors = {"twice": n, "n - 1": 2 * (n - 1), "unweighted": 2 * n**2}
    divisors["diagonal"] = 2 * n**2 / (n - 1)
    return np.sum(sums / divisors.get(slip, 2 * n))


def _clearance(X: np.ndarray, labels: np.ndarray, slip: str = "") -> float:
    """The smallest distance between centroids, in radii."""
    if slip == "itself":
        return 0
    apart = pdist([X[labels == k].mean(axis=0) for k in np.unique(labels)])
    radii = cohesion(X, labels)
    if slip != "squared":
        radii = np.sqrt(radii)
    ratios = apart / [first + second for first, second in combinations(radii, 2)]
    return ratios[apart.argmin()] if slip == "closest" else ratios.min()


EXERCISES = {
    "centroid": Exercise(
        [(X,), (X[:4, :2],)],
        _centroid,
        {
            "table": (
                "That is one mean of the whole table. A centroid has a mean for each column: use axis=0."
            ),
            "rows": "That is a mean for each row. For a mean of each column, use axis=0.",
        },
    ),
    "wss_from_distances": Exercise(
        [(cdist(X, X), labels) for labels in LABELINGS],
        _wss,
        {
            "twice": "Exactly twice too big: D holds every pair twice, once each way.",
            "plain": "D holds plain distances. Square them before you add them up.",
            "n - 1": "You divide by one less than the cluster's size. In WSS the n - 1 cancels.",
            "unweighted": "That is the sum of the cohesions. WSS weights each by its cluster's size.",
            "diagonal": (
                "Your mean includes the zeros on the diagonal of D. Theorem 2 is about distinct pairs."
            ),
        },
    ),
    "clearance": Exercise(
        [(X, labels) for labels in LABELINGS],
        _clearance,
        {
            "squared": "Cohesion is in squared units. A radius is its square root.",
            "closest": (
                "The closest centroids need not be the most crowded pair. Take the smallest of the ratios."
            ),
            "itself": "You get 0 every time. Are you measuring how far a centroid is from itself?",
        },
    ),
}
