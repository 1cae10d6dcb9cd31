"""The valley test's second look: at the longest step on the best path from one cluster to another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import pdtr
from sklearn.utils.extmath import randomized_svd

from .._core.checks import sample_rows
from .._core.paths import Tree, path_sums, spanning_tree
from .windows import STRAYS, Clusters, Look, count, profile

NEIGHBORS = (4, 12)  # one tree follows thin curves, and the other is not led across a gap by scattered rows
MOST_ROWS = 5000  # a tree's time grows with the square of the rows
MOST_COLUMNS = 20  # principal components; with more, all steps are about equally long
SPARSE = 1 / 2  # of a typical ball; a band is no sparser than that between two places where bands cross
BALLS = 50  # ample for a median
CLOSE_UPS = (12, 25, 50, 100)  # rows on each side, up to half of it: any more would take in its bends
SEARCH = 4  # multiplies a close-up's p, as the best of several; set by simulation
SHALLOW = 1 / 4  # a close-up is for almost empty strips: bends and crossings make shallower dips
STANDS_OUT = 3 / 4  # a step whose ball is fuller than this is ordinary, and other paths do about as well
RIDGE = 0.3  # of the mean variance, to steady a direction learnt from few rows


def _balls(a: Clusters, b: Clusters, balls: list[int], neighbors: int, places: float) -> Look:
    """Compare the rows within one longest step of the sparsest place with those around typical rows."""
    n_middle = neighbors - 1
    expected = min(balls)
    # A step that long comes from a ball with too few rows, or from an empty stretch. Both are likeliest
    # in a thin band, where the stretch is half a ball, and any of the rows could have been the place.
    p_raw = float(pdtr(n_middle, expected) + np.exp(-expected / 2))
    ratio = n_middle / max(expected, 1)
    counts = (balls[0], n_middle, balls[1])
    return Look("path", a, b, counts, ratio, p_raw=min(p_raw, 1), p=p_raw * places if ratio < SPARSE else 1.0)


def _close_ups(a: Clusters, b: Clusters, offsets: np.ndarray, side: np.ndarray) -> Iterator[Look]:
    """The three windows again, on ever more of the rows around the longest step. Rows come nearest first."""
    of_a, of_b = np.flatnonzero(side == 0), np.flatnonzero(side == 1)
    for size in CLOSE_UPS:
        if size > CLOSE_UPS[0] and 2 * size > min(len(of_a), len(of_b)) + 1:
            break
        near = np.append(of_a[:size], of_b[:size])
        A, B = offsets[of_a[:size]], offsets[of_b[:size]]
        residuals = np.vstack([A - A.mean(axis=0), B - B.mean(axis=0)])
        scatter = residuals.T @ residuals
        ridge = RIDGE * scatter.diagonal().mean() or 1
        line = np.linalg.solve(scatter + ridge * np.eye(len(scatter)), B.mean(axis=0) - A.mean(axis=0))
        if not np.median(A @ line) < 0 < np.median(B @ line):
            continue  # a strip elsewhere, as between two turns of a spiral, says nothing about this step
        rows = np.append(near, np.flatnonzero(side[: near.max()] < 0))
        look = count("close-up", a, b, profile(offsets[rows] @ line, side[rows]), SHALLOW)
        yield replace(look, p=look.p * SEARCH)


class PathLooks:
    """Spanning trees of the rows, made once for a look between any clusters."""

    def __init__(self, X: np.ndarray, rng: np.random.Generator) -> None:
        self.sample = sample_rows(len(X), MOST_ROWS, rng)
        self.X = X[self.sample]
        if X.shape[1] > MOST_COLUMNS:
            self.X = self.X @ randomized_svd(self.X - self.X.mean(axis=0), MOST_COLUMNS, random_state=0)[2].T
        self.trees = {neighbors: spanning_tree(self.X, neighbors) for neighbors in NEIGHBORS}

    def between(self, codes: np.ndarray) -> Iterator[tuple[Look, list]]:
        """Wherever a tree parts clusters: the clearest look, and each side's clusters, nearest first."""
        for neighbors, tree in self.trees.items():
            yield from self._along(tree, neighbors, codes[self.sample])

    def _along(self, tree: Tree, neighbors: int, codes: np.ndarray) -> Iterator[tuple[Look, list]]:
        points = self.X[tree.rows]
        z = codes[tree.rows]
        present = np.unique(z[z >= 0])
        # A cluster is where its most central row is, so a few strays cannot make it a bridge.
        totals = path_sums(tree, codes)[present]
        members = z == present[:, None]
        centres = np.where(members, totals, np.inf).argmin(axis=1)
        for first, second in pairwise(np.sort(centres)):
            step = tree.steps[first + 1 : second + 1].max()
            piece = np.cumsum(tree.steps >= step)  # what hangs together without steps that long
            left, right = piece == piece[first], piece == piece[second]
            end = points[right.argmax()]
            start = points[left][cdist([end], points[left]).argmin()]
            offsets = points - (start + end) / 2
            order = np.einsum("ij,ij->i", offsets, offsets).argsort()
            nearest = pd.unique(z[order])
            on_left, on_right = present[left[centres]], present[right[centres]]
            sides = [nearest[np.isin(nearest, side)] for side in (on_left, on_right)]

            in_left, in_right = members[:, left].sum(axis=1), members[:, right].sum(axis=1)
            a = tuple(present[left[centres] & (in_right <= STRAYS * in_left)].tolist())
            b = tuple(present[right[centres] & (in_left <= STRAYS * in_right)].tolist())
            if not (a and b):
                yield Look("path", a, b), sides
                continue
            balls = [_typical_ball(points, points[rows], step) for rows in (left, right)]
            looks = [_balls(a, b, balls, neighbors, places=len(NEIGHBORS) * len(z) / (len(present) - 1))]
            if looks[0].ratio <= STANDS_OUT:
                side = np.select([left & np.isin(z, a), right & np.isin(z, b)], [0, 1], -1)
                looks += _close_ups(a, b, offsets[order], side[order])
            yield min(looks, key=lambda look: look.p), sides


def _typical_ball(points: np.ndarray, centres: np.ndarray, radius: float) -> int:
    """The median number of other rows within ``radius`` of these."""
    inside = cdist(centres[:: len(centres) // BALLS + 1], points) <= radius
    return int(np.median(inside.sum(axis=1))) - 1
