"""The valley test's first look: along the straight line that best tells two clusters apart."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.covariance import ledoit_wolf_shrinkage

from .._core.bends import bend_factors
from .._core.centres import centre
from .windows import Clusters, Look, count, dip_p_value, profile

FOLDS = 10  # in many columns some line always shows a chance gap, so a row's line is learnt from other rows
SHALLOW = 2 / 3  # a middle this dense, relative to an end, is no valley however many rows there are
WORTH_CHECKING = 0.05  # only a dip with a smaller p is checked for a bend


def _whiten(X: np.ndarray, codes: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Held-out rows and all centroids in Mahalanobis units, both learnt from the other rows."""
    centroids, residuals = centre(X, np.where(held_out, -1, codes))
    scale = np.sqrt((residuals**2).mean(axis=0))
    scale[scale == 0] = 1
    residuals /= scale
    # Cubed, because the full amount would blur the thin directions that part long, parallel groups.
    shrinkage = np.clip(ledoit_wolf_shrinkage(residuals, assume_centered=True) ** 3, 1e-6, 1)
    _, singular, axes = np.linalg.svd(residuals, full_matrices=False)
    variances = (1 - shrinkage) * singular**2 / len(residuals) + shrinkage
    # Off the axes, which are fewer than the columns of a wide table, the variance is the shrinkage alone.
    stretch = variances**-0.5 - shrinkage**-0.5
    points = np.vstack([centroids, X[held_out]]) / scale
    points = points * shrinkage**-0.5 + (points @ axes.T * stretch) @ axes
    return points[len(centroids) :], points[: len(centroids)]


class StraightLooks:
    """Clustered rows, made ready once for a look between any of their clusters."""

    def __init__(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.rng = rng
        self.sizes = np.bincount(codes[codes >= 0])
        fold = np.lexsort((rng.random(len(X)), codes)).argsort() % FOLDS  # each cluster is dealt out evenly
        self.folds = [(*_whiten(X, codes, fold == f), codes[fold == f]) for f in range(FOLDS)]
        self.squares = np.mean([cdist(c, c, "sqeuclidean") for _, c, _ in self.folds], axis=0)

    def neighbors(self) -> list[tuple[int, int]]:
        """The pairs with no third centroid nearer than they are to the point halfway between them."""
        # By Pythagoras, c is nearer to that point when ac^2 + cb^2 < ab^2.
        via_third = (self.squares[:, None] + self.squares[None]).min(axis=2)
        return [(a, b) for a, b in np.argwhere(np.triu(via_third >= self.squares, 1)).tolist()]

    def between(self, a: Clusters, b: Clusters) -> Look:
        """Count the rows, of any cluster or none, in the corridor from the clusters ``a`` to those ``b``."""
        sides = np.full(len(self.sizes) + 1, -1, dtype=np.int8)  # the last entry serves unassigned rows
        sides[list(a)], sides[list(b)] = 0, 1
        parts = [self._corridor(*fold, sides) for fold in self.folds]
        along, across, side = map(np.concatenate, zip(*parts, strict=True))
        seen = profile(along, side)
        look = count("straight", a, b, seen, SHALLOW)
        if (side >= 0).sum() < self.sizes[list(a + b)].sum() / 2:
            return replace(look, p=1.0)  # the walls hide most of these clusters, and they may meet there
        if look.p >= WORTH_CHECKING:
            return look
        n_a, n_middle, n_b = look.counts
        bend_a, bend_b = bend_factors(seen.position, seen.inside(), across, self.rng)
        ratio = n_middle / min(n_a / bend_a, n_b / bend_b)
        p = max(dip_p_value(n_middle, n_a, 1 / bend_a), dip_p_value(n_middle, n_b, 1 / bend_b))
        return replace(look, ratio=ratio, p=p if ratio < SHALLOW else 1.0)

    def _corridor(
        self, rows: np.ndarray, centroids: np.ndarray, codes: np.ndarray, sides: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For one fold's rows in the corridor: their place along the line, their offset, and their side."""
        side = sides[:-1]
        start = np.average(centroids, axis=0, weights=self.sizes * (side == 0))
        end = np.average(centroids, axis=0, weights=self.sizes * (side == 1))
        halfway = (start + end) / 2
        length = np.linalg.norm(end - start)
        line = (end - start) / (length or 1)
        rows = rows - halfway
        others = centroids[side < 0] - halfway
        # Walls parallel to the line keep other clusters out, and cut all three windows alike.
        aside = others - np.outer(others @ line, line)
        as_near_as_the_ends = ((others**2).sum(axis=1) - length**2 / 4) / 2
        halfway_to_other = (aside**2).sum(axis=1) / 2
        walls = np.maximum(as_near_as_the_ends, halfway_to_other)  # limits on a row's product with `aside`
        inside = (rows @ aside.T <= walls + 1e-9).all(axis=1)
        along = rows[inside] @ line
        return along, rows[inside] - np.outer(along, line), sides[codes[inside]]
