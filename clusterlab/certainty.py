"""How certain each row's membership is (lesson 07)."""

from typing import Any

import numpy as np
from scipy.special import entr

from ._core.checks import as_table
from ._core.text import some

ROUNDING = 0.00051  # the most that one probability is off when saved to three decimals


def normalized_entropy(tau: np.ndarray) -> np.ndarray:
    """H for each row of probabilities. ``entr(t)`` is -t log t, and 0 at t = 0."""
    k = tau.shape[1]
    return entr(tau).sum(axis=1) / np.log(k)


def entropy(posteriors: Any) -> np.ndarray:
    r"""Normalised entropy of each row of membership probabilities: 0 is certain, 1 is an even split.

    .. math:: H_i = -\frac{1}{\log K} \sum_{k=1}^K \tau_{ik} \log \tau_{ik}, \qquad 0 \log 0 = 0

    Parameters
    ----------
    posteriors
        n x K probabilities with K > 1. Rows must sum to 1, give or take rounding to three decimals. Every
        column counts towards K, so leave out a model's unused components first.

    Returns
    -------
    numpy.ndarray
        One entropy a row.

    Examples
    --------
    >>> entropy([[1, 0], [0.9, 0.1], [0.5, 0.5]]).round(3).tolist()
    [0.0, 0.469, 1.0]
    """
    table = as_table(posteriors, "posteriors", matrix=True)
    tau = table.values
    k = tau.shape[1]
    if k < 2:
        raise ValueError(
            "posteriors needs one column for each of at least 2 components: at K = 1 normalised entropy is "
            "undefined. Write a single row as [[0.9, 0.1]]."
        )
    if (negative := (tau < -1e-9).any(axis=1)).any():
        raise ValueError(f"posteriors has negative probabilities in row(s) {some(table.index[negative])}.")
    totals = tau.sum(axis=1)
    if (wrong := abs(totals - 1) > min(ROUNDING * k, 0.01)).any():
        raise ValueError(
            f"Each row of posteriors must sum to 1, but row(s) {some(table.index[wrong])} sum to "
            f"{some(totals[wrong].round(4))}. Pass n x K probabilities, as predict_proba gives."
        )
    return normalized_entropy(tau.clip(0) / totals[:, None]).clip(0, 1)
