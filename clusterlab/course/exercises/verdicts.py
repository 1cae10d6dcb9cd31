"""Exercises on weighing the evidence (lessons 09 to 12)."""

from functools import partial

import numpy as np
from scipy.stats import norm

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


def _margin(x: np.ndarray, bic: float, p: int = 2, ddof: int = 0) -> float:
    y = np.log(x)
    loglik = np.sum(norm.logpdf(y, y.mean(), y.std(ddof=ddof)) - y)
    return bic + 2 * loglik - p * np.log(len(y))


def _block(C: np.ndarray, z: np.ndarray, k: int, m: int) -> np.ndarray:
    return C[np.outer(z == k, z == m) & ~np.eye(len(z), dtype=bool)]


def _mean_with_diagonal(C: np.ndarray, z: np.ndarray, k: int, m: int) -> float:
    return np.nanmean(C[np.outer(z == k, z == m)])


def _purity(z: np.ndarray, known: np.ndarray, by: str = "cluster") -> float:
    table = np.array([np.bincount(known[z == k], minlength=known.max() + 1) for k in np.unique(z)])
    shares = table.max(axis=1) / table.sum(axis=1)
    return shares.mean() if by == "mean" else table.max(axis=int(by == "cluster")).sum() / len(z)


SKEWED = [(np.array([1.0, 2, 3, 9]), 30.0), (np.array([20.0, 25, 30, 45, 80, 200]), 60.0)]
# Two different rows have C = 1, two have C = 0, and the clusters' rows are not side by side.
C = np.array([[1, 0.2, 1, 0.6], [0.2, 1, 0, 0.7], [1, 0, 1, np.nan], [0.6, 0.7, np.nan, 1]])
ALTERNATE = np.array([0, 1, 0, 1])
KNOWN = np.array([0, 0, 0, 0, 0, 1, 1, 1])

EXERCISES = {
    "lognormal_margin": Exercise(
        cases=SKEWED,
        right=_margin,
        mistakes={
            "That is the likelihood of log x, not of x. Subtract the sum of log x from it.": (
                lambda x, bic: _margin(x, bic) + 2 * np.log(x).sum()
            ),
            "The penalty is missing: add log n for each of its two parameters.": partial(_margin, p=0),
            "Nearly. The maximum-likelihood variance divides by n, not n - 1.": partial(_margin, ddof=1),
        },
    ),
    "block_mean": Exercise(
        cases=[(C, np.array([0, 1, 0, 0]), 0, 0), (C, ALTERNATE, 0, 1), (C, ALTERNATE, 1, 0)],
        right=lambda *case: np.nanmean(_block(*case)),
        mistakes={
            "The diagonal is in your mean, and a row is always with itself.": _mean_with_diagonal,
            "A pair that never met is unknown, not apart: leave NaN out.": (
                lambda *case: np.nan_to_num(_block(*case)).mean()
            ),
            "One NaN makes a plain mean NaN. np.nanmean skips them.": lambda *case: _block(*case).mean(),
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
