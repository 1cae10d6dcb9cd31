"""The one pass over pairwise distances: in cache-sized tiles, summed by cluster, never stored."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from scipy.spatial.distance import cdist

from .metrics import Metric, ScikitDistance
from .parallel import run_all
from .paths import path_sums, spanning_tree

TILE = 512  # rows along each side
MAX_HELD = 10_000_000  # row-by-cluster sums (80 MB) that we will hold at once, to save work
SORTING_PAYS = 200  # rows a cluster, above which Manhattan sums are faster by sorting than by pairs
THREADS_PAY = 4e6  # pairs
# From rows, columns and the places where a row meets itself, to the distances.
Tile = Callable[[np.ndarray, slice, tuple], np.ndarray]


def _euclidean_tiles(X: np.ndarray, root: bool) -> Tile:
    """|x - y|^2 = |x|^2 + |y|^2 - 2 x.y, as one matrix product."""
    centred = X - np.median(X[:: len(X) // 50 + 1], axis=0)
    norms = np.einsum("ij,ij->i", centred, centred)
    left = np.column_stack([centred, norms, np.ones(len(X))])
    right = np.column_stack([-2 * centred, np.ones(len(X)), norms])
    trusted = 1e-6 * norms  # below this, subtraction has cancelled more than six of the sixteen digits

    def tile(rows: np.ndarray, columns: slice, own: tuple) -> np.ndarray:
        squares = left[rows] @ right[columns].T
        squares[own] = np.inf
        if squares.min() <= trusted[rows].max():
            lost = np.flatnonzero(squares.min(axis=1) <= trusted[rows])
            squares[lost] = cdist(X[rows[lost]], X[columns], "sqeuclidean")
        squares[own] = 0
        return np.sqrt(squares, out=squares) if root else squares

    return tile


def _tiles(X: np.ndarray, order: np.ndarray, metric: Metric) -> Tile:
    """Tiles of the distance matrix, with its rows and columns taken in this ``order``."""
    if metric in ("euclidean", "sqeuclidean"):
        return _euclidean_tiles(X[order], root=metric == "euclidean")

    def tile(rows: np.ndarray, columns: slice, own: tuple) -> np.ndarray:
        if metric == "precomputed":
            distances = X[np.ix_(order[rows], order[columns])].clip(0)
        elif isinstance(metric, ScikitDistance):
            distances = metric.pairwise(X[order[rows]], X[order[columns]])
        else:
            distances = cdist(X[order[rows]], X[order[columns]], metric)
        distances[own] = 0
        if not (distances.min() >= 0 and distances.max() < np.inf):
            raise ValueError(f"metric={metric!r} gave a negative, infinite or NaN distance on this data.")
        return distances

    return tile


def _manhattan_sums(X: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Manhattan distances add up by column, and in a sorted column a running total replaces the pairs."""
    clusters = [np.flatnonzero(codes == k) for k in range(codes.max() + 1)]
    sums = np.zeros((len(clusters), len(rows)))
    for column in X.T:
        order = column[rows].argsort()
        x = column[rows[order]]
        for total, members in zip(sums, clusters, strict=True):
            own = np.sort(column[members])
            middle = own[len(own) // 2]
            below = own.searchsorted(x)
            running = np.append(0, np.cumsum(own - middle))  # from the middle, to keep the digits
            above_less_below = running[-1] - 2 * running[below]
            total[order] += above_less_below + (x - middle) * (2 * below - len(own))
    return sums


def distance_sums(
    X: np.ndarray, metric: Metric, codes: np.ndarray, scored: np.ndarray, n_jobs: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield blocks of the ``scored`` rows (a mask) with their total distance to each cluster."""
    if metric == "path":  # every row may be stepped on, scored or not
        tree = spanning_tree(X)
        wanted = scored[tree.rows]
        yield tree.rows[wanted], path_sums(tree, codes)[:, wanted]
        return
    order = codes.argsort(kind="stable")  # sorted by cluster, a tile meets few clusters
    order = order[codes[order] >= 0]
    n, k = len(order), codes.max() + 1
    wanted = np.flatnonzero(scored[order])
    if metric == "cityblock" and SORTING_PAYS * k < len(wanted) and len(wanted) * k <= MAX_HELD:
        yield order[wanted], _manhattan_sums(X, codes, order[wanted])
        return
    mirror = len(wanted) == n and n * k <= MAX_HELD  # d(i, j) = d(j, i): visit the upper triangle only
    tile = _tiles(X, order, metric)
    blocks = [slice(start, start + TILE) for start in range(0, n, TILE)]
    present = [np.unique(codes[order[block]]) for block in blocks]
    members = [
        codes[order[block]] == clusters[:, None] for block, clusters in zip(blocks, present, strict=True)
    ]

    def strip(i: int) -> tuple[np.ndarray, np.ndarray]:
        """The sums of the i-th block of wanted rows, and what it adds to those of later rows."""
        position = wanted[blocks[i]]
        home, place = np.divmod(position, TILE)
        sums = np.zeros((k, len(position)))
        mirrored = np.zeros((len(present[i]), n if mirror else 0))
        for j in range(i if mirror else 0, len(blocks)):
            own = np.flatnonzero(home == j)
            distances = tile(position, blocks[j], (own, place[own]))
            sums[present[j]] += members[j].astype(float) @ distances.T
            if mirror and j > i:
                mirrored[:, blocks[j]] = members[i].astype(float) @ distances
            del distances  # so that the next tile reuses this memory while it is still in the cache
        return sums, mirrored

    if len(wanted) * n < THREADS_PAY or callable(metric):
        n_jobs = 1
    carried = np.zeros((k, n if mirror else 0))
    strips = run_all(strip, range(ceil(len(wanted) / TILE)), "Distances", n_jobs, threads=True)
    for i, (sums, mirrored) in enumerate(strips):
        if mirror:
            carried[present[i]] += mirrored
            sums += carried[:, blocks[i]]
        yield order[wanted[blocks[i]]], sums
