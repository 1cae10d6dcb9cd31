"""Exercises on the silhouette (lesson 03)."""

import numpy as np
from scipy.spatial.distance import cdist

from .base import Exercise

# Row 0's nearest outsider, and row 3's nearest other centroid, are not in the neighbouring cluster.
# Rows 2 and 3 have negative widths, and row 6 repeats row 1.
X = np.array([[7.0, 2, 0], [9, 7, 9], [8, 6, 9], [2, 1, 7], [6, 2, 9], [3, 9, 5], [9, 7, 9]])
LABELS = np.array([1, 0, 2, 1, 0, 2, 0])


def _row_width(X: np.ndarray, labels: np.ndarray, i: int, slip: str = "") -> float:
    distances = cdist(X, X, "sqeuclidean" if slip == "squared" else "euclidean")[i]
    own = labels == labels[i]
    others = np.unique(labels[~own])
    means = np.bincount(labels, distances) / np.bincount(labels)
    a = distances[own].sum() / (own.sum() - 1)
    b = means[others].min()
    match slip:
        case "self":
            a = means[labels[i]]
        case "pooled":
            b = distances[~own].mean()
        case "single row":
            b = distances[~own].min()
        case "own cluster":
            b = means.min()
        case "by row":
            b = means[labels[~own][distances[~own].argmin()]]
        case "by centroid":
            centroids = [X[labels == k].mean(axis=0) for k in others]
            b = means[others[cdist([X[i]], centroids).argmin()]]
        case "over b":
            return (b - a) / b
    return (b - a) / max(a, b)


HINTS = {
    "self": "Row i is counted in its own a(i): its zero distance to itself drags the mean down.",
    "pooled": "Your b(i) pools all the other clusters. Take a mean for each, then keep the smallest.",
    "single row": "Your b(i) is the distance to the nearest single row, not the mean distance to a cluster.",
    "own cluster": "Your b(i) can be row i's own cluster. Take the smallest over the other clusters only.",
    "by row": "The nearest row need not be in the neighbouring cluster. Compare every cluster's mean.",
    "by centroid": "The nearest centroid need not be the neighbouring cluster's. Compare mean distances.",
    "squared": "Your distances are squared. Unlike cohesion, the silhouette averages plain ones.",
    "over b": "Right for positive widths only. Divide by the larger of a and b, not always by b.",
}

EXERCISES = {"row_width": Exercise([(X, LABELS, i) for i in range(len(X))], _row_width, HINTS)}
