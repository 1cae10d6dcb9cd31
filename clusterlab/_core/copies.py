"""Rows that were entered more than once. A copy is no new evidence, yet it looks like a dense spot."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import KDTree

FEWEST_ROWS = 10  # with fewer distinct rows, each is a heap
FEWEST_REPEATED = 0.1  # a smaller share of repeated rows is chance or a heap, and misleads no measure
HEAP = 10  # a row repeated this many times more often than the other repeated rows, such as all zeros


def first_copy(X: np.ndarray) -> np.ndarray:
    """For each row, the position of the first row that it copies; its own position if it copies none.

    Rounding also makes rows equal, but it leaves still more that are one step apart. Copying does not.
    """
    own = np.arange(len(X))
    which = pd.factorize(pd.Series(map(np.ndarray.tobytes, X + 0.0)))[0]  # adding 0.0 turns -0.0 into 0.0
    _, first, counts = np.unique(which, return_index=True, return_counts=True)
    repeated = np.mean(counts > 1)
    if len(first) < FEWEST_ROWS or repeated < FEWEST_REPEATED:
        return own
    steps = stats.rankdata(X[first], "dense", axis=0)
    to_nearest = KDTree(steps).query(steps, k=[2], p=np.inf, distance_upper_bound=1.5)[0]
    if np.mean(to_nearest <= 1) > repeated / 2:
        return own
    heap = counts > HEAP * np.median(counts[counts > 1])
    return np.where(heap[which], own, first[which])
