"""The one pass over pairwise distances: in cache-sized tiles, summed by cluster, never stored."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial.distance import cdist

from ._metrics import Metric
from ._parallel import run_all

ROWS, COLUMNS = 256, 512  # one tile
MAX_CARRIED = 10_000_000  # row-by-cluster sums (80 MB) that we will hold to halve the work
Tile = Callable[[slice | np.ndarray, slice], np.ndarray]


def _euclidean_tiles(X: np.ndarray, root: bool) -> Tile:
    """|x - y|^2 = |x|^2 + |y|^2 - 2 x.y, as one matrix product."""
    centred = X - np.median(X[:: len(X) // 500 + 1], axis=0)
    norms, position = np.einsum("ij,ij->i", centred, centred), np.arange(len(X))
    left = np.column_stack([centred, norms, np.ones(len(X))])
    right = np.column_stack([-2 * centred, np.ones(len(X)), norms])
    trusted = 1e-6 * norms  # below this, subtraction has cancelled more than six of the sixteen digits

    def tile(rows: slice | np.ndarray, columns: slice) -> np.ndarray:
        squares = left[rows] @ right[columns].T
        own = _own_entries(position[rows], columns)
        squares[own] = np.inf
        if squares.min() <= trusted[rows].max():
            lost = np.flatnonzero(squares.min(axis=1) <= trusted[rows])
            squares[lost] = cdist(X[rows][lost], X[columns], "sqeuclidean")
        squares[own] = 0
        return np.sqrt(squares, out=squares) if root else squares

    return tile


def _own_entries(rows: np.ndarray, columns: slice) -> tuple[np.ndarray, np.ndarray]:
    """Where a tile holds a row's distance to itself."""
    inside = np.arange(*rows.searchsorted([columns.start, columns.stop]))
    return inside, rows[inside] - columns.start


def _tiles(X: np.ndarray, order: np.ndarray, metric: Metric) -> Tile:
    """A function from two sets of positions in ``order`` to the distances between their rows."""
    if metric in ("euclidean", "sqeuclidean"):
        return _euclidean_tiles(X[order], root=metric == "euclidean")
    points, position = X if metric == "precomputed" else X[order], np.arange(len(order))

    def tile(rows: slice | np.ndarray, columns: slice) -> np.ndarray:
        if metric == "precomputed":
            distances = X[np.ix_(order[rows], order[columns])].clip(0)
        else:
            distances = cdist(points[rows], points[columns], metric)
        distances[_own_entries(position[rows], columns)] = 0
        if metric != "cityblock" and not (distances.min() >= 0 and distances.max() < np.inf):
            raise ValueError(f"metric={metric!r} gave a negative, infinite or NaN distance on this data.")
        return distances

    return tile


def distance_sums(
    X: np.ndarray, metric: Metric, codes: np.ndarray, sample: np.ndarray | None, n_jobs: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield blocks of rows with their total distance to each cluster (clusters x rows).

    ``codes`` has a line for each labelling, with clusters numbered on from line to line, so one pass
    serves them all. ``sample`` is a mask of the rows wanted; None means all.
    """
    order = np.lexsort(codes[::-1])  # sorted by cluster, a tile meets few clusters
    order = order[(codes[:, order] >= 0).any(axis=0)]
    codes, n, k = codes[:, order], len(order), codes.max() + 1
    tile = _tiles(X, order, metric)
    wanted = np.arange(n) if sample is None else np.flatnonzero(sample[order])
    mirror = sample is None and n * k <= MAX_CARRIED  # d(i, j) = d(j, i): visit the upper triangle only

    def members(block: slice) -> tuple[np.ndarray, np.ndarray]:
        present = np.unique(codes[:, block])
        present = present[present >= 0]
        return present, (codes[:, None, block] == present[:, None]).any(axis=0)

    blocks = [slice(start, min(start + COLUMNS, n)) for start in range(0, n, COLUMNS)]
    membership = [members(block) for block in blocks]

    def strip(start: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = slice(start, start + ROWS) if sample is None else wanted[start : start + ROWS]
        home = start // COLUMNS if mirror else 0
        mine, my_members = members(slice(start, start + ROWS))
        sums = np.zeros((k, len(order[rows])))
        mirrored = np.zeros((len(mine), n if mirror else 0))
        for block, (present, indicator) in zip(blocks[home:], membership[home:], strict=True):
            distances = tile(rows, block)
            sums[present] += indicator.astype(float) @ distances.T
            if mirror and block.start > start:
                mirrored[:, block] = my_members.astype(float) @ distances
        return sums, mine, mirrored

    carried = np.zeros((k, n if mirror else 0))
    starts = range(0, len(wanted), ROWS)
    n_jobs = 1 if len(wanted) * n < 4e6 or callable(metric) else n_jobs  # threads would not pay
    strips = run_all(strip, starts, "Distances", n_jobs, threads=True)
    for start, (sums, mine, mirrored) in zip(starts, strips, strict=True):
        if mirror:
            carried[mine] += mirrored
            sums += carried[:, start : start + ROWS]
        yield order[wanted[start : start + ROWS]], sums
