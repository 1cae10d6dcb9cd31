"""Single values so far from their column, as after a slipped decimal point, that they would set its scale."""

import numpy as np

MOST = 3  # at each end of a column; more than that are a small cluster
ROWS_EACH = 20  # and no more than one in this many rows
FAR = 3  # ranges of the other values; a lognormal's largest value is rarely that far out


def wild_cells(X: np.ndarray) -> np.ndarray:
    """Which cells lie far beyond all but a few of the values in their column."""
    few = min(MOST, len(X) // ROWS_EACH)
    low, high = np.partition(X, [few, -1 - few], axis=0)[[few, -1 - few]]
    beyond = np.maximum(low - X, X - high)
    wild = (beyond > FAR * (high - low)) & (high > low)
    too_many = wild.any(axis=1).sum() * ROWS_EACH > len(X)  # then they are long tails, not slips
    return wild & ~too_many
