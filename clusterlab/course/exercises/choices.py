"""Exercises on choosing K, a distance, and whether to cluster at all (lessons 04, 05 and 11)."""

import numpy as np

from .base import Exercise

# The sharpest bend is at the first inner K of WSS[2:], and at the last of FLAT, after its large drops.
WSS = np.array([1000.0, 400, 190, 60, 50, 42, 36])
FLAT = np.array([900.0, 300, 200, 160, 159])
X = np.array([[0.0, 1, 3], [2, 2, 0], [5, 9, 1], [10, 0, 4], [11, 4, 2], [15, 5, 7], [16, 11, 2]])
LABELS = np.array([0, 0, 0, 1, 1, 1, 1])
SIMULATED = np.array([[1.0, 2, 3, 4, 5], [9, 1, 2, 3, 4], [7, 8, 9, 6, 5]])


def _bend(ks: np.ndarray, wss: np.ndarray, slip: str = "") -> np.number:
    drops = -np.diff(wss)
    into = drops[:-1]
    out = drops[1:]
    best = np.argmax(into / out)
    match slip:
        case "difference":
            best = np.argmax(into - out)
        case "early":
            return ks[best]
        case "position":
            return best + 1
        case "ratio":
            return np.max(into / out)
    return ks[best + 1]


def _pooled(X: np.ndarray, labels: np.ndarray, slip: str = "") -> np.ndarray:
    sizes = np.bincount(labels)
    covariances = [np.cov(X[labels == k].T) for k in np.unique(labels)]
    pooled = np.average(covariances, axis=0, weights=sizes - 1)
    within = pooled * np.sum(sizes - 1)
    match slip:
        case "total":
            return np.cov(X.T)
        case "divisor":
            return within / len(X)
        case "n - 1":
            return within / (len(X) - 1)
        case "unweighted":
            return np.mean(covariances, axis=0)
    return pooled


def _p_of_best(observed: np.ndarray, simulated: np.ndarray, slip: str = "") -> float:
    rivals = simulated[:, observed.argmax()] if slip == "same K" else simulated.max(axis=1)
    extra = slip != "no one"
    beaten = rivals > observed.max() if slip == "ties" else rivals >= observed.max()
    return (extra + beaten.sum()) / (extra + len(rivals))


EXERCISES = {
    "sharpest_bend": Exercise(
        [(np.arange(1, 8), WSS), (np.arange(3, 8), WSS[2:]), (np.arange(2, 7), FLAT)],
        _bend,
        {
            "difference": (
                "You subtract the two drops, which favours small K, where all drops are large. Divide them."
            ),
            "early": "One too small: the first K has no drop into it, so the first ratio belongs to ks[1].",
            "position": "That is a position in the array. Look it up in ks, which need not start at 1.",
            "ratio": "That is the largest ratio. Return the K at which it occurs.",
        },
    ),
    "pooled_covariance": Exercise(
        [(X, LABELS), (X, np.array([1, 0, 1, 2, 1, 0, 2]))],
        _pooled,
        {
            "total": "That is the covariance of the whole table. Measure each row from its own centroid.",
            "divisor": "Divide by n - K, not n: each centroid uses up one row's worth of freedom.",
            "n - 1": "Divide by n - K. The n - 1 of np.cov allows for one centroid, and you subtracted K.",
            "unweighted": (
                "A plain average of the clusters' covariances ignores their sizes. Weight each by n_k - 1."
            ),
        },
    ),
    "p_of_best": Exercise(
        [(np.array(scores), SIMULATED) for scores in ([1, 2, 6, 3, 2], [5, 1, 1, 2, 3], [1, 10, 3, 2, 1])],
        _p_of_best,
        {
            "same K": (
                "The references are held to the data's best K. Let each choose its own, as the data did."
            ),
            "no one": "Count the data as one more sample: add 1 above and below, so that p is never 0.",
            "ties": "A reference that ties with the data counts against it: compare with >=.",
        },
    ),
}
