"""Exercises on mixtures, entropy and co-clustering (lessons 06 to 08)."""

import numpy as np
from scipy.special import entr

from .base import Exercise

JOINT = np.array([[0.30, 0.02, 0.01], [0.10, 0.15, 0.05], [0.01, 0.04, 0.20], [0.08, 0.08, 0.02]])
TAU = np.array([[0.5, 0.25, 0.25, 0], [0.1, 0.2, 0.3, 0.4], [0, 0, 1, 0]])
# The refit has a cluster named 3 and none named 2, and the largest overlap is not always the best match.
LABELS = np.repeat([0, 1, 2], [7, 3, 3])
REFIT = np.array([3, 3, 0, 0, 0, -1, -1, 0, 0, -1, 0, 0, 1])


def _icl(joint: np.ndarray, p: int, slip: str = "") -> float:
    density = joint.sum(axis=1)
    n = joint.size if slip == "entries" else len(joint)
    bic = -2 * np.log(density).sum() + p * np.log(n)
    tau = joint if slip == "joint" else joint / density[:, None]
    penalty = -2 * np.log(tau.max(axis=1)).sum()
    return {"bic": bic, "sign": bic - penalty}.get(slip, bic + penalty)


def _merged_entropy(tau: np.ndarray, a: int, b: int, slip: str = "") -> np.ndarray:
    merged = np.column_stack([np.delete(tau, [a, b], axis=1), tau[:, a] + tau[:, b]])
    terms = -merged * np.log(merged) if slip == "nan" else entr(merged)
    k = tau.shape[1] if slip == "old K" else merged.shape[1]
    return terms.sum(axis=1) / (1 if slip == "raw" else np.log(k))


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
        [(JOINT, 8), (JOINT[:3, :2], 5)],
        _icl,
        {
            "bic": "That is BIC: it lacks the classification penalty.",
            "joint": (
                "The classification penalty needs responsibilities: divide each row of joint by its sum."
            ),
            "sign": "The classification penalty has the wrong sign: ICL is never below BIC.",
            "entries": "The n in p log n is the number of rows, not of entries.",
        },
    ),
    "merged_entropy": Exercise(
        [(TAU, 0, 1), (TAU, 2, 0), (np.array([[0.2, 0.3, 0.5], [0.9, 0, 0.1]]), 0, 2)],
        _merged_entropy,
        {
            "raw": "You have forgotten to divide by log K.",
            "old K": "The merge leaves one component fewer: divide by log(K - 1).",
            "nan": "NumPy makes 0 log 0 a NaN, but it should count as 0.",
        },
    ),
    "best_jaccard": Exercise(
        [(LABELS, REFIT, k) for k in range(3)],
        _best_jaccard,
        {
            "name": "Labels switch: try every cluster of the refit, not only the one called k.",
            "absent": "Rows that were not drawn count against the cluster. Leave them out first.",
            "size": "Divide by the size of the union, or a cluster that is swallowed whole scores 1.",
        },
    ),
}
