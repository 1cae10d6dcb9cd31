"""Co-clustering: how often two rows share a cluster, whatever the clusters are called (lesson 08)."""

from typing import Any

import numpy as np
import pandas as pd

from ._core.checks import as_labels

MAX_MATRIX_ROWS = 15_000  # 1.8 GB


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

    Examples
    --------
    >>> coclustering([[0, 0, 1], [1, 1, 0], [0, 1, -1]]).round(2).tolist()
    [[1.0, 0.67, 0.0], [0.67, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    fits = list(labelings.to_numpy() if isinstance(labelings, pd.DataFrame) else labelings)
    if not fits or np.ndim(fits[0]) != 1 or not len(fits[0]):
        raise ValueError("labelings must be B x n: a line of labels for each fit, a column for each row.")
    check_matrix_size(len(fits[0]))
    indexed = isinstance(fits[0], pd.Series)
    index = fits[0].index if indexed else pd.RangeIndex(len(fits[0]))
    codes = np.array([as_labels(z, index, indexed, f"labelings[{b}]").codes for b, z in enumerate(fits)])
    drawn = codes >= 0 if drawn is None else np.asarray(drawn)
    if drawn.shape != codes.shape or drawn.dtype.kind not in "biu" or drawn.min() < 0:
        raise ValueError(f"drawn must be booleans with the shape of labelings, {codes.shape}.")
    return share_together(np.where(drawn, codes, -1), drawn > 0)


def check_matrix_size(n: int) -> None:
    if n > MAX_MATRIX_ROWS:
        raise ValueError(
            f"A co-clustering matrix of {n:,} rows would take {8e-9 * n**2:.1f} GB; the limit is "
            f"{MAX_MATRIX_ROWS:,} rows. Ask for a subset of the rows."
        )


def share_together(codes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """C from checked input, where absent rows are already labelled -1."""
    n, few = codes.shape[1], codes.max(axis=1) < 32
    # With one 0/1 line for each cluster of each fit, a matrix product counts the shared clusters.
    lines = [z == np.arange(z.max() + 1)[:, None] for z in codes[few]]
    members = np.concatenate([np.empty((0, n)), *lines], dtype=np.float32)
    seen, C = present.astype(np.float32), np.empty((n, n))
    for start in range(0, n, 512):
        rows, rest = slice(start, start + 512), slice(start, n)
        together = members[:, rows].T @ members[:, rest]
        for z in codes[~few]:  # with many clusters, comparing labels is cheaper
            together += (z[rows, None] == z[rest]) & (z[rest] >= 0)
        with np.errstate(invalid="ignore"):
            np.divide(together, seen[:, rows].T @ seen[:, rest], out=C[rows, rest], dtype=float)
        C[start + 512 :, rows] = C[rows, start + 512 :].T
    np.fill_diagonal(C, np.where(present.any(axis=0), 1, np.nan))
    return C
