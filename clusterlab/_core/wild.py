"""Single values so far from their column, as after a slipped decimal point, that they would set its scale."""

import numpy as np

MOST = 3  # at each end of a column; more than that are a small cluster
ROWS_EACH = 20  # and no more than one in this many rows
FAR = 3  # ranges of the other values; a lognormal's largest value is rarely that far out


def wild_limits(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the values below and above which a cell is wild."""
    few = min(MOST, len(X) // ROWS_EACH)
    low, middle, high = np.sort(X, axis=0)[[few, len(X) // 2, -1 - few]]
    reach = np.where(high > low, FAR * (high - low), np.inf)
    beyond = np.maximum(low - X, X - high) > reach
    if beyond.any(axis=1).sum() * ROWS_EACH > len(X):  # then they are long tails, not slips
        reach[:] = np.inf
    # A skewed, positive column grows by factors: its top may exceed `high` as `high` exceeds the median.
    factor = np.divide(high, middle, out=np.ones(len(high)), where=(low >= 0) & (middle > 0))
    return low - reach, np.maximum(high + reach, high * factor)


def wild_cells(X: np.ndarray) -> np.ndarray:
    """Which cells lie far beyond all but a few of the values in their column."""
    floor, ceiling = wild_limits(X)
    return (floor > X) | (ceiling < X)
