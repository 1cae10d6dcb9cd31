"""Exercises on choosing K, a distance, and whether to cluster at all (lessons 04, 05 and 11)."""

from functools import partial

import numpy as np

from .base import Exercise

WSS = np.array([1000.0, 500, 260, 60, 50, 42, 36])
X = np.array([[0.0, 1], [2, 2], [5, 9], [10, 0], [11, 4], [15, 5], [16, 11]])
LABELS = np.array([0, 0, 0, 1, 1, 1, 1])
SIMULATED = np.array([[1.0, 2, 3, 4, 5], [9, 1, 2, 3, 4], [7, 8, 9, 6, 5]])


def _bend(ks: np.ndarray, wss: np.ndarray, slip: str = "") -> int:
    into, out = -np.diff(wss)[:-1], -np.diff(wss)[1:]
    best = (into - out if slip == "difference" else into / out).argmax()
    wrong = {"position": best + 1, "from 1": best + 2, "early": ks[best], "ratio": (into / out).max()}
    return wrong.get(slip, ks[best + 1])


def _pooled(X: np.ndarray, z: np.ndarray, slip: str = "") -> np.ndarray:
    clusters = [X[z == k] for k in np.unique(z)]
    within = np.sum([(len(rows) - 1) * np.cov(rows.T) for rows in clusters], axis=0)
    wrong = {
        "total": np.cov(X.T),
        "divisor": within / len(X),
        "one centroid": within / (len(X) - 1),
        "unweighted": np.mean([np.cov(rows.T) for rows in clusters], axis=0),
    }
    return wrong.get(slip, within / (len(X) - len(clusters)))


def _p_of_best(observed: np.ndarray, simulated: np.ndarray, slip: str = "") -> float:
    rivals = simulated[:, observed.argmax()] if slip == "same K" else simulated.max(axis=1)
    extra = slip != "no one"
    beaten = rivals > observed.max() if slip == "ties" else rivals >= observed.max()
    return (extra + beaten.sum()) / (extra + len(rivals))


EXERCISES = {
    "sharpest_bend": Exercise(
        [(np.arange(1, 8), WSS), (np.arange(2, 8), WSS[1:]), (np.arange(1, 5), WSS[:4])],
        _bend,
        {
            "You subtract the two drops, which favours small K, where all drops are large. Divide them.": (
                partial(_bend, slip="difference")
            ),
            "One too small: the first K has no drop into it, so the first ratio belongs to ks[1].": (
                partial(_bend, slip="early")
            ),
            "That is a position in the array. Look it up in ks, which need not start at 1.": (
                partial(_bend, slip="position")
            ),
            "That is right only when ks starts at 1. Look the answer up in ks.": (
                partial(_bend, slip="from 1")
            ),
            "That is the largest ratio. Return the K at which it occurs.": partial(_bend, slip="ratio"),
        },
    ),
    "pooled_covariance": Exercise(
        [(X, LABELS), (X, np.array([0, 0, 1, 1, 1, 2, 2]))],
        _pooled,
        {
            "That is the covariance of the whole table. Measure each row from its own centroid.": (
                partial(_pooled, slip="total")
            ),
            "Divide by n - K, not n: each centroid uses up one row's worth of freedom.": (
                partial(_pooled, slip="divisor")
            ),
            "Divide by n - K. The n - 1 of np.cov allows for one centroid, and you subtracted K.": (
                partial(_pooled, slip="one centroid")
            ),
            "A plain average of the clusters' covariances ignores their sizes. Weight each by n_k - 1.": (
                partial(_pooled, slip="unweighted")
            ),
        },
    ),
    "p_of_best": Exercise(
        [(np.array(scores), SIMULATED) for scores in ([1, 2, 6, 3, 2], [5, 1, 1, 2, 3], [1, 10, 3, 2, 1])],
        _p_of_best,
        {
            "The references are held to the data's best K. Let each choose its own, as the data did.": (
                partial(_p_of_best, slip="same K")
            ),
            "Count the data as one more sample: add 1 above and below, so that p is never 0.": (
                partial(_p_of_best, slip="no one")
            ),
            "A reference that ties with the data counts against it: compare with >=.": (
                partial(_p_of_best, slip="ties")
            ),
        },
    ),
}
