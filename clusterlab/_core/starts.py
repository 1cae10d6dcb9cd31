"""Where EM starts from: partitions of the rows, and moves out of a local optimum.

On real tables no one kind finds the best fit much more often than another, so it is variety that pays.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

AXES = 10  # principal axes in the whitened view; later ones are mostly noise
PIECES = 22  # Ward's groups, which are then merged by likelihood


def _slices(values: np.ndarray, k: int) -> np.ndarray:
    """k groups of equal size, in order of value."""
    return values.argsort().argsort() * k // len(values)


def _merge_by_likelihood(points: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """A partition for each K, by merging the two groups that lose the least likelihood, as mclust does."""
    n, d = points.shape
    # A group's matrix holds its count, sums and products. Its determinant is count x det(scatter).
    padded = np.column_stack([np.ones(n), points])
    pieces = [padded[labels == label] for label in np.unique(labels)]
    groups = np.array([piece.T @ piece for piece in pieces])
    means = groups[:, 0] / groups[:, 0, :1]
    residuals = padded - means[labels]
    prior = residuals.T @ residuals / n + 1e-9 * np.eye(d + 1)  # or a tiny group would have no volume

    def cost(matrices: np.ndarray) -> np.ndarray:
        sizes = matrices[:, 0, 0]
        log_sizes = np.log(sizes)
        log_volumes = (np.linalg.slogdet(matrices + prior)[1] - log_sizes - d * np.log1p(sizes)) / 2
        return sizes * (log_volumes - log_sizes)

    found = {}
    while len(groups) > 2:
        first, second = np.nonzero(np.tri(len(groups), k=-1))
        own = cost(groups)
        losses = cost(groups[first] + groups[second]) - own[first] - own[second]
        cheapest = losses.round(6).argmin()
        gone, kept = first[cheapest], second[cheapest]
        groups[kept] += groups[gone]
        groups = np.delete(groups, gone, axis=0)
        found[len(groups)] = labels = np.where(labels == gone, kept, labels - (labels > gone))
    return found


class Starts:
    """Partitions of standardised rows. What every K shares is computed once, when first needed."""

    def __init__(self, Z: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> None:
        Z = (Z - Z.mean(axis=0)) * rng.normal(1, 1e-6, (len(Z), 1))  # breaks ties the same way in any units
        white, lengths, _ = np.linalg.svd(Z, full_matrices=False)
        white = white[:, :AXES]
        lengths = lengths[:AXES]
        self.views = {"standard": Z, "raw": Z * sd, "white": white, "half white": white * np.sqrt(lengths)}
        self.trees: dict[str, np.ndarray] = {}

    def ward(self, view: str, k: int) -> np.ndarray:
        if view not in self.trees:
            self.trees[view] = ward(self.views[view])
        return fcluster(self.trees[view], k, "maxclust") - 1

    @cached_property
    def merged(self) -> dict[int, np.ndarray]:
        white = self.views["white"]
        return _merge_by_likelihood(white, self.ward("standard", min(PIECES, len(white) // 2)))

    def partitions(self, k: int, kind: str) -> Iterator[np.ndarray]:
        """The most useful come first. Only round components depend on units, so only they see raw rows."""
        yield self.ward("standard", k)
        yield self.ward("raw" if kind == "spherical" else "half white", k)
        if k in self.merged:  # unlike Ward, it joins groups into long ones when K is too small for them all
            yield self.merged[k]
        first, *others = self.views["white"].T
        yield _slices(first, k)
        yield self.ward("white", k)
        yield _slices(self.views["standard"][:, 0], k)
        for axis in others:
            yield _slices(axis, k)


def random_slices(Z: np.ndarray, k: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless slices in random directions. Being equal in size, they are slow to collapse."""
    while True:
        yield _slices(Z @ rng.normal(size=Z.shape[1]), k)


def _nearest(Z: np.ndarray, row: int, size: int) -> np.ndarray:
    return ((Z - Z[row]) ** 2).sum(axis=1).argsort()[:size]


def _half(Z: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows on one side of a cut through their mean, roughly across their longest axis."""
    residuals = Z[rows] - Z[rows].mean(axis=0)
    along = residuals @ rng.choice(residuals)
    return rows[residuals @ (along @ residuals) > 0]


def moves(
    Z: np.ndarray, log_density: np.ndarray, tau: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Ways out of a local optimum: take a component that is little missed, and give it other rows."""
    k, n = tau.shape
    d = Z.shape[1]
    missed = -np.log(np.maximum(1 - tau, 1e-9)).sum(axis=1)
    few = min(2 * d + 2, n // k // 2 + 1)
    for turn, spare in enumerate(missed.round(6).argsort(kind="stable")):
        others = tau.copy()
        others[spare] = -1
        labels = others.argmax(axis=0)
        row = int(log_density.argmin() if turn == 0 else rng.integers(n))  # first the row that fits worst
        members = np.flatnonzero(labels == rng.choice(labels))
        fringe = members[log_density[members].argsort()[: len(members) // 3]]
        half = _half(Z, np.flatnonzero(labels == rng.choice(labels)), rng)
        for rows in _nearest(Z, row, few), half, fringe:
            moved = labels.copy()
            moved[rows] = spare
            yield moved
