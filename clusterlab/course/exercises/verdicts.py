"""Exercises on weighing the evidence (lessons 09 to 12)."""

from functools import partial

import numpy as np
from scipy.stats import norm
from sklearn.metrics.cluster import contingency_matrix

from ...datasets import blobs
from .base import Exercise


def mysteries(random_state: int = 0) -> dict[str, np.ndarray]:
    """Lesson 10's unlabelled cases, kept here so that the notebook does not give them away."""
    draw = partial(blobs, random_state=random_state)
    pairs, _ = draw([[0, 0], [3, 0], [12, 0], [15, 0]], n=75, sd=0.4)
    halo, _ = draw([[0, 0], [0, 0]], n=150, sd=[0.3, 3])
    # One cloud turned to each corner, barely moved, so that chance favours neither way of halving the square.
    cloud, _ = draw([[5, 5]], n=75, sd=0.5)
    turned = np.fliplr(cloud) * [-1, 1]
    square, _ = draw(np.vstack([cloud, turned, -cloud, -turned]), n=1, sd=0.02)
    return {"P": pairs, "Q": halo, "R": square}


def _margin(x: np.ndarray, bic: float, slip: str = "") -> float:
    y = np.log(x)
    sd = y.std(ddof=1 if slip == "n - 1" else 0)
    loglik = norm.logpdf(y, y.mean(), sd).sum()
    if slip != "of logs":
        loglik -= y.sum()
    penalty = 0 if slip == "free" else 2 * np.log(len(y))
    return bic + 2 * loglik - penalty


def _block_mean(C: np.ndarray, z: np.ndarray, k: int, m: int, slip: str = "") -> float:
    pairs = np.outer(z == k, z == m)
    if slip != "diagonal":
        np.fill_diagonal(pairs, False)
    shares = np.nan_to_num(C[pairs]) if slip == "apart" else C[pairs]
    return shares.mean() if slip == "nan" else np.nanmean(shares)


def _purity(z: np.ndarray, known: np.ndarray, slip: str = "") -> float:
    table = contingency_matrix(z, known)
    largest = table.max(axis=0 if slip == "class" else 1)
    return np.mean(largest / table.sum(axis=1)) if slip == "votes" else largest.sum() / len(z)


SKEWED = [(np.array([1.0, 2, 3, 9]), 30.0), (np.array([20.0, 25, 30, 45, 80, 200]), 60.0)]
# Two different rows have C = 1, two have C = 0, and the clusters' rows are not side by side.
C = np.array([[1, 0.2, 1, 0.6], [0.2, 1, 0, 0.7], [1, 0, 1, np.nan], [0.6, 0.7, np.nan, 1]])
ALTERNATE = np.array([0, 1, 0, 1])
KNOWN = np.array([0, 0, 0, 0, 0, 1, 1, 1])

EXERCISES = {
    "lognormal_margin": Exercise(
        SKEWED,
        _margin,
        {
            "of logs": "That is the likelihood of log x, not of x. Subtract the sum of log x from it.",
            "free": "The penalty is missing: add log n for each of its two parameters.",
            "n - 1": "Nearly. The maximum-likelihood variance divides by n, not n - 1.",
        },
    ),
    "block_mean": Exercise(
        [(C, np.array([0, 1, 0, 0]), 0, 0), (C, ALTERNATE, 0, 1), (C, ALTERNATE, 1, 0)],
        _block_mean,
        {
            "diagonal": "The diagonal is in your mean, and a row is always with itself.",
            "apart": "A pair that never met is unknown, not apart: leave NaN out.",
            "nan": "One NaN makes a plain mean NaN. np.nanmean skips them.",
        },
    ),
    "purity": Exercise(
        [(np.array(z), KNOWN) for z in ([0, 0, 1, 1, 1, 1, 2, 2], [1, 1, 1, 1, 1, 1, 1, 0])],
        _purity,
        {
            "class": "You found each class's largest cluster. Find each cluster's largest class.",
            "votes": "You gave every cluster an equal vote. Count rows, so that large clusters weigh more.",
        },
    ),
}
