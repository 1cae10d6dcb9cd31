"""Exercises on mixtures, entropy and co-clustering (lessons 06 to 08)."""

from functools import partial

import numpy as np
from scipy.special import entr

from ...certainty import entropy
from .base import Exercise

JOINT = np.array([[0.30, 0.02, 0.01], [0.10, 0.15, 0.05], [0.01, 0.04, 0.20], [0.08, 0.08, 0.02]])
TAU = np.array([[0.5, 0.25, 0.25, 0], [0.1, 0.2, 0.3, 0.4], [0, 0, 1, 0]])
# The refit has a cluster named 3 and none named 2, and the largest overlap is not always the best match.
LABELS = np.repeat([0, 1, 2], [7, 3, 3])
REFIT = np.array([3, 3, 0, 0, 0, -1, -1, 0, 0, -1, 0, 0, 1])


def _bic(joint: np.ndarray, p: int) -> float:
    return -2 * np.log(joint.sum(axis=1)).sum() + p * np.log(len(joint))


def _icl(joint: np.ndarray, p: int) -> float:
    """ICL is BIC with each row's likeliest component alone."""
    return _bic(joint.max(axis=1, keepdims=True), p)


def _merge(tau: np.ndarray, a: int, b: int) -> np.ndarray:
    return np.column_stack([np.delete(tau, [a, b], axis=1), tau[:, a] + tau[:, b]])


def _surprise(tau: np.ndarray, a: int, b: int) -> np.ndarray:
    return entr(_merge(tau, a, b)).sum(axis=1)


def _nan_at_zeros(tau: np.ndarray, a: int, b: int) -> np.ndarray:
    merged = _merge(tau, a, b)
    return np.where(merged.all(axis=1), entropy(merged), np.nan)


def _best_jaccard(labels: np.ndarray, refit: np.ndarray, k: int, slip: str = "") -> float:
    home = labels == k
    if slip != "absent":
        home &= refit >= 0
    scores = []
    for name in [k] if slip == "name" else set(refit) - {-1}:
        rival = refit == name
        whole = home if slip == "size" else home | rival
        scores.append(np.sum(home & rival) / whole.sum())
    return max(scores)


EXERCISES = {
    "icl_from_joint": Exercise(
        cases=[(JOINT, 8), (JOINT[:3, :2], 5)],
        right=_icl,
        mistakes={
            "That is BIC: it lacks the classification penalty.": _bic,
            "The classification penalty needs responsibilities: divide each row of joint by its sum.": (
                lambda joint, p: _bic(joint, p) + _icl(joint, 0)
            ),
            "The classification penalty has the wrong sign: ICL is never below BIC.": (
                lambda joint, p: 2 * _bic(joint, p) - _icl(joint, p)
            ),
            "The n in p log n is the number of rows, not of entries.": (
                lambda joint, p: _icl(joint, 0) + p * np.log(joint.size)
            ),
        },
    ),
    "merged_entropy": Exercise(
        cases=[(TAU, 0, 1), (TAU, 2, 0), (np.array([[0.2, 0.3, 0.5], [0.9, 0, 0.1]]), 0, 2)],
        right=lambda tau, a, b: entropy(_merge(tau, a, b)),
        mistakes={
            "You have forgotten to divide by log K.": _surprise,
            "The merge leaves one component fewer: divide by log(K - 1).": (
                lambda tau, a, b: _surprise(tau, a, b) / np.log(tau.shape[1])
            ),
            "NumPy makes 0 log 0 a NaN, but it should count as 0.": _nan_at_zeros,
        },
    ),
    "best_jaccard": Exercise(
        cases=[(LABELS, REFIT, k) for k in range(3)],
        right=_best_jaccard,
        mistakes={
            "Labels switch: try every cluster of the refit, not only the one called k.": (
                partial(_best_jaccard, slip="name")
            ),
            "Rows that were not drawn count against the cluster. Leave them out first.": (
                partial(_best_jaccard, slip="absent")
            ),
            "Divide by the size of the union, or a cluster that is swallowed whole scores 1.": (
                partial(_best_jaccard, slip="size")
            ),
        },
    ),
}
