"""Exercises on weighing the evidence (lessons 09 to 12)."""

from functools import partial

import numpy as np

from ...datasets import blobs
from .base import Exercise


def mysteries(random_state: int = 0) -> dict[str, np.ndarray]:
    """Lesson 10's unlabelled cases, kept here so that the notebook does not give them away."""
    draw = partial(blobs, random_state=random_state)
    return {
        "P": draw([[0, 0], [3, 0], [12, 0], [15, 0]], n=75, sd=0.4)[0],
        "Q": draw([[0, 0], [0, 0]], n=150, sd=[0.3, 3])[0],
        "R": draw([[0, 0], [10, 0], [0, 10], [10, 10]], n=75, sd=0.3)[0],
    }


def _margin(x: np.ndarray, bic: float, stretch: int = 1, p: int = 2, ddof: int = 0) -> float:
    y = np.log(x)
    loglik = -len(y) / 2 * (np.log(2 * np.pi * y.var(ddof=ddof)) + 1 - ddof / len(y)) - stretch * y.sum()
    return bic - (-2 * loglik + p * np.log(len(y)))


def _block(C: np.ndarray, z: np.ndarray, k: int, m: int, slip: str = "") -> float:
    C = C if slip == "self" else np.where(np.eye(len(z)), np.inf, C)
    pairs = C[np.ix_(z == k, z == m)]
    pairs = pairs[~np.isinf(pairs)]
    pairs = np.nan_to_num(pairs) if slip == "zero" else pairs
    return pairs.mean() if slip == "nan" else np.nanmean(pairs)


def _purity(z: np.ndarray, known: np.ndarray, by: str = "cluster") -> float:
    table = np.array([np.bincount(known[z == k], minlength=known.max() + 1) for k in np.unique(z)])
    shares = table.max(axis=1) / table.sum(axis=1)
    return shares.mean() if by == "mean" else table.max(axis=int(by == "cluster")).sum() / len(z)


SKEWED = [(np.array([1.0, 2, 3, 9]), 30.0), (np.array([20.0, 25, 30, 45, 80, 200]), 60.0)]
C = np.array([[1, 0.9, 0.6, 0.2], [0.9, 1, np.nan, 0], [0.6, np.nan, 1, 0.7], [0.2, 0, 0.7, 1]])
KNOWN = np.array([0, 0, 0, 0, 0, 1, 1, 1])

EXERCISES = {
    "lognormal_margin": Exercise(
        SKEWED,
        _margin,
        {
            "That is the likelihood of log x, not of x. Subtract the sum of log x from it.": (
                partial(_margin, stretch=0)
            ),
            "The lognormal is not free: charge log n for each of its two parameters.": partial(_margin, p=0),
            "Nearly. The maximum-likelihood variance divides by n, not n - 1.": partial(_margin, ddof=1),
        },
    ),
    "block_mean": Exercise(
        [(C, np.array([0, 0, 0, 1]), k, m) for k, m in [(0, 0), (0, 1), (1, 0)]],
        _block,
        {
            "The diagonal is in your mean, and a row is always with itself.": partial(_block, slip="self"),
            "A pair that never met is unknown, not apart: leave NaN out.": partial(_block, slip="zero"),
            "One NaN makes a plain mean NaN. np.nanmean skips them.": partial(_block, slip="nan"),
        },
    ),
    "purity": Exercise(
        [(np.array(z), KNOWN) for z in ([0, 0, 1, 1, 1, 1, 2, 2], [1, 1, 1, 1, 1, 1, 1, 0])],
        _purity,
        {
            "You found each class's largest cluster. Find each cluster's largest class.": (
                partial(_purity, by="class")
            ),
            "You gave every cluster an equal vote. Count rows, so that large clusters weigh more.": (
                partial(_purity, by="mean")
            ),
        },
    ),
}
