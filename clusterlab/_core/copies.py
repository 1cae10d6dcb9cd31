"""Rows that were entered more than once. A copy is no new evidence, yet it looks like a dense spot."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import KDTree

FEWEST_ROWS, FEWEST_REPEATED = 10, 5  # distinct rows; with fewer of either, the repeated ones are heaps
FEWEST_COPIES = 0.1  # a smaller share of the rows is chance, and misleads no measure
HEAP = 10  # a row repeated this many times more often than the other repeated rows, such as all zeros


def _rounded(distinct: np.ndarray, counts: np.ndarray) -> bool:
    """Whether rounding explains why these rows are repeated so many times."""
    if np.gcd.reduce(counts) > 1:  # a whole table over again, unless it is a grid of settings
        return all(np.allclose(np.diff(np.unique(column), 2), 0) for column in distinct.T)
    # Where rounding makes rows equal, it leaves still more that are one step apart. Copying does not.
    steps = stats.rankdata(distinct, "dense", axis=0)
    to_nearest = KDTree(steps).query(steps[counts > 1], k=[2], p=np.inf, distance_upper_bound=1.5)[0]
    return bool(np.mean(to_nearest <= 1) > 1 / 2)


def first_copy(X: np.ndarray) -> np.ndarray:
    """For each row, the position of the first row that it copies; its own position if it copies none."""
    own = np.arange(len(X))
    which = pd.factorize(pd.Series(map(np.ndarray.tobytes, X + 0.0)))[0]  # adding 0.0 turns -0.0 into 0.0
    _, first, counts = np.unique(which, return_index=True, return_counts=True)
    repeated = counts[counts > 1]
    if len(first) < FEWEST_ROWS or len(repeated) < FEWEST_REPEATED:
        return own
    heap = counts > HEAP * np.median(repeated)
    originals = np.where(heap[which], own, first[which])
    if np.mean(originals != own) < FEWEST_COPIES or _rounded(X[first], counts):
        return own
    return originals
