"""Spread tied values over their rounding step, or each step would pass for a valley."""

import numpy as np
from scipy.special import ndtr

from .columns import two_valued

DECIMALS = 12  # of standardised values, so that 0.1 + 0.2 is tied with 0.3
WIDEST_STEP = 2  # times the gaps beside it; a wider gap between values is empty space, not a step


def jitter_ties(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Standardise, and spread each tied value evenly. A bell curve, as for mixtures, could fill a valley."""
    X = X - np.median(X, axis=0)
    X = np.round(X / X.std(axis=0), DECIMALS)
    # Draws as correlated as the columns: independent ones would turn near-copies into a string of beads.
    root = np.linalg.qr(X - X.mean(axis=0), mode="r") / np.sqrt(len(X))
    draws = ndtr(rng.standard_normal((len(X), len(root))) @ root)
    # But two values make no string, and correlated draws would join "mostly no" to "mostly yes".
    draws = np.where(two_valued(X), rng.random(X.shape), draws)
    for column, draw in zip(X.T, draws.T, strict=True):
        values, which, ties = np.unique(column, return_inverse=True, return_counts=True)
        gaps = np.pad(np.diff(values), 1, mode="reflect")
        steps = np.minimum(gaps[1:-1], WIDEST_STEP * np.maximum(gaps[:-2], gaps[2:]))
        steps = np.pad(steps, 1, mode="edge")
        shift = (draw * steps[which + 1] - (1 - draw) * steps[which]) / 2
        column += np.where(ties[which] > 1, shift, 0)
    return X
