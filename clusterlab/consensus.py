"""Co-clustering: how often two rows share a cluster, whatever the clusters are called (lesson 08)."""

from typing import Any

import numpy as np
import pandas as pd

from ._core.checks import as_labels

MAX_MATRIX_ROWS = 15_000  # 1.8 GB
FEW_CLUSTERS = 64  # in a fit, on average; up to here a matrix product is faster than comparing labels
STRIP = 512  # rows of C worked out at a time


def share_together(i: np.ndarray, j: np.ndarray, both_drawn: np.ndarray) -> np.ndarray:
    """C for rows i and j, from their labels in each fit (first axis; -1 if absent or noise)."""
    together = (i == j) & (i >= 0)
    return together.sum(axis=0, dtype=np.int32) / both_drawn.sum(axis=0, dtype=np.int32)


def coclustering(labelings: Any, *, drawn: Any = None) -> np.ndarray:
    r"""The share of fits that put each pair of rows together, among the fits that saw both.

    .. math:: C_{ij} = \frac{\sum_b I(z_i^b = z_j^b,\ i \text{ and } j \text{ drawn})}
        {\sum_b I(i \text{ and } j \text{ drawn})}

    The result is n x n, for n up to 15,000, and NaN where a pair never met.

    Parameters
    ----------
    labelings
        B x n labels, a line for each fit.
    drawn
        B x n booleans: the rows each fit saw. A drawn row labelled -1 is noise, together with nobody
        else. Without ``drawn``, -1 or a missing label means that the row was absent.

    Returns
    -------
    numpy.ndarray
        The matrix C.

    Examples
    --------
    >>> coclustering([[0, 0, 1], [1, 1, 0], [0, 1, -1]]).round(2).tolist()
    [[1.0, 0.67, 0.0], [0.67, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    fits = list(labelings.to_numpy() if isinstance(labelings, pd.DataFrame) else labelings)
    if not fits or np.ndim(fits[0]) != 1 or not len(fits[0]):
        raise ValueError("labelings must be B x n: a line of labels for each fit, a column for each row.")
    indexed = isinstance(fits[0], pd.Series)
    index = fits[0].index if indexed else pd.RangeIndex(len(fits[0]))
    codes = np.array([as_labels(z, index, indexed, f"labelings[{b}]").codes for b, z in enumerate(fits)])
    drawn = codes >= 0 if drawn is None else np.asarray(drawn)
    if drawn.shape != codes.shape or drawn.dtype.kind not in "biu" or drawn.min() < 0:
        raise ValueError(f"drawn must be booleans with the shape of labelings, {codes.shape}.")
    return all_shares(np.where(drawn, codes, -1), drawn > 0)


@np.errstate(invalid="ignore")  # 0 / 0 is NaN, for a pair that never met
def all_shares(codes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The whole of C from checked input, where absent rows are already labelled -1."""
    n = codes.shape[1]
    if n > MAX_MATRIX_ROWS:
        raise ValueError(
            f"A co-clustering matrix of {n:,} rows would take {8e-9 * n**2:.1f} GB; the limit is "
            f"{MAX_MATRIX_ROWS:,} rows. Ask for a subset of the rows."
        )
    C = np.empty((n, n))
    if codes.max(axis=1).mean() > FEW_CLUSTERS:
        for i in range(n):
            both_drawn = present[:, [i]] & present[:, i:]
            shares = share_together(codes[:, [i]], codes[:, i:], both_drawn)
            C[i, i:] = C[i:, i] = shares
    else:  # the same counts as products of 0/1 lines, one for each cluster of each fit
        members = np.vstack([z == np.arange(z.max() + 1)[:, None] for z in codes], dtype=np.float32)
        seen = present.astype(np.float32)
        for start in range(0, n, STRIP):
            rows = slice(start, start + STRIP)
            rest = slice(start, n)
            together = members[:, rows].T @ members[:, rest]
            C[rows, rest] = shares = np.divide(together, seen[:, rows].T @ seen[:, rest], dtype=float)
            C[rest, rows] = shares.T
    np.fill_diagonal(C, np.where(present.any(axis=0), 1, np.nan))
    return C
