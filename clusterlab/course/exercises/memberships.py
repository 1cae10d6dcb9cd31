"""Exercises on mixtures, entropy and co-clustering (lessons 06 to 08)."""

from functools import partial

import numpy as np
from scipy.special import entr

from ...certainty import entropy
from .base import Exercise

JOINT = np.array([[0.30, 0.02, 0.01], [0.10, 0.15, 0.05], [0.01, 0.04, 0.20], [0.08, 0.08, 0.02]])
TAU = np.array([[0.5, 0.25, 0.25, 0], [0.1, 0.2, 0.3, 0.4], [0, 0, 1, 0]])
LABELS, REFIT = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2]), np.array([2, 2, -1, 0, 0, 0, -1, 1, 0])


def _icl(joint: np.ndarray, p: int, slip: str = "") -> float:
    top = joint.sum(axis=1) if slip == "bic" else joint.max(axis=1)
    if slip == "sign":
        top = joint.sum(axis=1) ** 2 / top
    loglik = np.log(top * (joint.sum(axis=1) if slip == "unscaled" else 1)).sum()
    return -2 * loglik + p * np.log(joint.size if slip == "size" else len(joint))


def _merged_entropy(tau: np.ndarray, a: int, b: int, slip: str = "") -> np.ndarray:
    merged = np.column_stack([np.delete(tau, [a, b], axis=1), tau[:, a] + tau[:, b]])
    raw = entr(merged).sum(axis=1)
    slips = {
        "raw": raw,
        "old k": raw / np.log(tau.shape[1]),
        "zero": np.where(merged.all(axis=1), entropy(merged), np.nan),
    }
    return slips.get(slip, entropy(merged))


def _best_jaccard(labels: np.ndarray, refit: np.ndarray, k: int, slip: str = "") -> float:
    home = (labels == k) & ((refit >= 0) | (slip == "absent"))
    rivals = [refit == name for name in ([k] if slip == "name" else set(refit) - {-1})]
    return max((home & new).sum() / (home if slip == "size" else home | new).sum() for new in rivals)


EXERCISES = {
    "icl_from_joint": Exercise(
        [(JOINT, 8), (JOINT[:3, :2], 5)],
        _icl,
        {
            "That is BIC: it lacks the charge for unclear allocation.": partial(_icl, slip="bic"),
            "The charge needs posteriors: divide each row of joint by its sum.": partial(
                _icl, slip="unscaled"
            ),
            "The charge has the wrong sign: ICL is never below BIC.": partial(_icl, slip="sign"),
            "The n in p log n is the number of rows, not of entries.": partial(_icl, slip="size"),
        },
    ),
    "merged_entropy": Exercise(
        [(TAU, 0, 1), (TAU, 3, 1), (np.array([[0.2, 0.3, 0.5], [0.9, 0, 0.1]]), 0, 2)],
        _merged_entropy,
        {
            "You have forgotten to divide by log K.": partial(_merged_entropy, slip="raw"),
            "The merge leaves one component fewer: divide by log(K - 1).": partial(
                _merged_entropy, slip="old k"
            ),
            "NumPy makes 0 log 0 a NaN, but it should count as 0.": partial(_merged_entropy, slip="zero"),
        },
    ),
    "best_jaccard": Exercise(
        [(LABELS, REFIT, k) for k in range(3)],
        _best_jaccard,
        {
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
