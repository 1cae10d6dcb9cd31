"""The valley test: does the density drop between neighbouring clusters? (lesson 11)"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.covariance import ledoit_wolf_shrinkage

from ._core.bends import bend_factors
from ._core.centres import canonical, centre
from ._core.checks import as_clustering
from ._core.parallel import one_thread
from ._core.rounding import jitter_ties

LEVEL = 0.05
FOLDS = 10
WINDOWS = (0.0, 0.5, 1.0)  # on a line that runs from one cluster's median, 0, to the other's, 1
HALF_WIDTH = 1 / 6
SHALLOW = 2 / 3  # a middle this dense, relative to an end, is no valley however many rows there are
MAX_CLUSTERS = 50
Fold = tuple[np.ndarray, np.ndarray, np.ndarray]  # held-out rows, the centroids, and those rows' clusters


@dataclass(frozen=True, eq=False)
class Profile:
    """The rows in the corridor between two clusters, seen along the line from ``a`` (0) to ``b`` (1)."""

    position: np.ndarray
    side: np.ndarray  # 0 for a row of a, 1 for a row of b, -1 for any other row
    counts: tuple[int, ...]  # rows in the windows at a, in the middle and at b
    ratio: float  # the middle's density over that of the sparser end
    p_raw: float

    @property
    def p(self) -> float:
        """What counts as evidence: ``p_raw``, unless the dip is too shallow."""
        return self.p_raw if self.ratio < SHALLOW else 1.0


@dataclass(frozen=True, repr=False, eq=False)
class Valleys:
    """The result of :func:`valley_test`.

    Attributes
    ----------
    p_value : float
        The smallest adjusted p-value of any pair. Below 0.05 exactly when there are several groups.
    pairs : DataFrame
        A row for each neighbouring pair: the labels ``a`` and ``b``; the window counts ``n_a``,
        ``n_middle`` and ``n_b``; whether those are ``pooled`` over the clusters already joined to each;
        ``ratio``, the middle's density over the sparser end's; the binomial ``p_raw``; the adjusted
        ``p_value``; and ``valley``.
    groups : list of lists
        The clusters' labels, joined as far as is possible with no valley inside a group.
    n_unassigned : int
        Rows labelled -1 or missing. They enter no cluster, but they do count in the windows.
    clusters : Index
        The labels, sorted.
    profiles : dict
        The projection behind each row of ``pairs``, by ``(a, b)``.
    """

    p_value: float
    pairs: pd.DataFrame
    groups: list[list[Any]]
    n_unassigned: int
    clusters: pd.Index
    profiles: dict[tuple[Any, Any], Profile]

    def __repr__(self) -> str:
        return (
            f"Valleys(p_value={self.p_value:.2g}, valleys at {self.pairs['valley'].sum()} of "
            f"{len(self.pairs)} pairs, groups={self.groups}, n_unassigned={self.n_unassigned})"
        )


def _whiten(X: np.ndarray, codes: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Held-out rows and all centroids in Mahalanobis units, both learnt from the other rows."""
    alone = np.bincount(codes + 1)[codes + 1] == 1  # a one-row cluster has no other rows
    centroids, residuals = centre(X, np.where(held_out & ~alone, -1, codes))
    scale = np.sqrt((residuals**2).mean(axis=0))
    scale[scale == 0] = 1
    residuals /= scale
    # Cubed, because the full amount would blur the thin directions that part long, parallel groups.
    shrinkage = np.clip(ledoit_wolf_shrinkage(residuals, assume_centered=True) ** 3, 1e-6, 1)
    _, singular, axes = np.linalg.svd(residuals, full_matrices=False)
    stretch = ((1 - shrinkage) * singular**2 / len(residuals) + shrinkage) ** -0.5 - shrinkage**-0.5
    points = np.vstack([centroids, X[held_out]]) / scale
    points = points * shrinkage**-0.5 + (points @ axes.T * stretch) @ axes
    return points[len(centroids) :], points[: len(centroids)]


def _profile(
    folds: list[Fold], sizes: np.ndarray, a: list[int], b: list[int], rng: np.random.Generator
) -> Profile:
    """Count rows in three windows on the line from the clusters in ``a`` to the clusters in ``b``."""
    sides = np.full(len(sizes) + 1, -1, dtype=np.int8)  # the last entry serves unassigned rows
    sides[a], sides[b] = 0, 1
    parts = []
    for rows, centroids, codes in folds:
        start, end = (np.average(centroids[k], axis=0, weights=sizes[k]) for k in (a, b))
        length = np.linalg.norm(end - start)
        line = (end - start) / (length or 1)
        rows, others = rows - (start + end) / 2, centroids[sides[:-1] < 0] - (start + end) / 2
        # Walls parallel to the line keep other clusters out, and cut all three windows alike.
        aside = others - np.outer(others @ line, line)
        walls = np.maximum((others**2).sum(axis=1) - length**2 / 4, (aside**2).sum(axis=1)) / 2
        inside = (rows @ aside.T <= walls + 1e-9).all(axis=1)
        along = rows[inside] @ line
        parts.append((along, rows[inside] - np.outer(along, line), sides[codes[inside]]))
    position, across, side = map(np.concatenate, zip(*parts, strict=True))
    low, high = (np.median(position[side == s]) if (side == s).any() else np.nan for s in (0, 1))
    if not low < high:  # nested clusters: there is no "between"
        return Profile(position[:0], side[:0], (0, 0, 0), np.inf, 1.0)
    position = (position - low) / (high - low)
    windows = np.abs(position - np.array(WINDOWS)[:, None]) <= HALF_WIDTH
    n_a, n_middle, n_b = windows.sum(axis=1).tolist()
    p_raw = float(stats.binom.cdf(n_middle, n_middle + min(n_a, n_b), 0.5))
    ratios = n_middle / np.array([n_a, n_b]) if n_a and n_b else np.array([np.inf])
    if p_raw < LEVEL and ratios.max() < SHALLOW:
        ratios *= bend_factors(position, across, windows, rng)
    return Profile(position, side, (n_a, n_middle, n_b), float(ratios.max()), p_raw)


def _join(X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> dict[tuple[int, int], Any]:
    """Test each neighbouring pair, densest border first, joining the clusters that no valley parts."""
    sizes = np.bincount(codes[codes >= 0])
    fold = np.lexsort((rng.random(len(X)), codes)).argsort() % FOLDS  # each cluster is dealt out evenly
    folds = [(*_whiten(X, codes, fold == f), codes[fold == f]) for f in np.unique(fold)]
    squares = np.mean([cdist(centroids, centroids, "sqeuclidean") for _, centroids, _ in folds], axis=0)
    # Neighbours: no third centroid is nearer than they are to the point halfway between them.
    near = (squares[:, None] + squares[None]).min(axis=2) >= squares
    pairs = [(a, b) for a, b in np.argwhere(np.triu(near, 1)).tolist()]
    profile = cache(lambda a, b: _profile(folds, sizes, list(a), list(b), rng))
    pairs.sort(key=lambda p: np.sqrt(squares[p]) / (profile(p[:1], p[1:]).counts[1] + 1))
    group: dict[int, tuple[int, ...]] = {k: (k,) for k in range(len(sizes))}
    found = {}
    for a, b in pairs:
        own = best = profile((a,), (b,))
        if group[a] != group[b] and own.p * len(pairs) >= LEVEL:
            # A small piece, or one that lies in the valley, must not bridge two groups: ask them whole.
            whole = profile(group[a], group[b])
            if whole.p < min(own.p, LEVEL):
                best = whole
            if best.p >= LEVEL:
                joined = tuple(sorted(group[a] + group[b]))
                group.update(dict.fromkeys(joined, joined))
        found[a, b] = best, best is not own
    return found


def _decide(p: dict[tuple[int, int], float], k: int) -> tuple[dict[tuple[int, int], float], np.ndarray]:
    """Each pair's adjusted p-value, and each cluster's group. A dip that one can walk round parts nothing."""
    detour = np.zeros((k, k))  # the smallest p on the easiest way from one cluster to another
    for a, b in p:
        detour[a, b] = detour[b, a] = p[a, b]
    for via in range(k):
        detour = np.maximum(detour, np.minimum.outer(detour[via], detour[via]))
    ranked = sorted(p, key=p.__getitem__)
    holm = np.maximum.accumulate([p[pair] * (len(p) - rank) for rank, pair in enumerate(ranked)])
    adjusted = {pair: min(1.0, max(value, detour[pair])) for pair, value in zip(ranked, holm, strict=True)}
    valleys = [pair for pair in p if adjusted[pair] < LEVEL]
    group = np.arange(k)
    for a, b in reversed(ranked):
        joined = np.where(group == group[a], group[b], group)
        if all(joined[c] != joined[d] for c, d in valleys):
            group = joined
    return adjusted, group


def valley_test(X: Any, labels: Any, *, random_state: int | None = 0) -> Valleys:
    r"""Test whether the density drops between neighbouring clusters.

    For each pair, the rows around it are projected on the line that best tells the two apart, learnt
    from other rows. Three equal windows, at the two medians and halfway, hold :math:`n_a`, :math:`n_b`
    and :math:`n_m` rows. Without a valley the middle is at least as dense as one of the ends, so

    .. math:: p = P\{\text{Binomial}(n_m + \min(n_a, n_b),\ 1/2) \le n_m\}

    is rarely small. The smallest of m such values is multiplied by m, the next by m - 1, and so on (Holm).
    A dip is no valley if the middle keeps two thirds of the sparser end's density, or if a way round
    through other clusters has no dip. Finding no valley is not proof of one group.

    Parameters
    ----------
    X : array-like
        The data, in any units. Tied values are spread over their rounding step.
    labels : array-like
        From 2 to 50 clusters, which may have been fitted to ``X``. -1 and missing mean unassigned.
    random_state : int
        Seeds the folds and the spreading of ties.

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(0, 3, 600)
    >>> valley_test(x, x.astype(int)).groups
    [[0, 1, 2]]
    >>> valley_test(x + (x > 2), x.astype(int)).groups
    [[0, 1], [2]]
    """
    table, clusters = as_clustering(X, labels, needs=2)
    names, k = clusters.names.tolist(), len(clusters.names)
    if k > MAX_CLUSTERS:
        raise ValueError(f"labels has {k:,} clusters, past the limit of {MAX_CLUSTERS}. Merge some first.")
    X = table.values[:, np.ptp(table.values, axis=0) > 0]
    if not X.size:
        raise ValueError("X has the same values in every row, so there is no density to compare.")
    # One order for clusters and rows, so that neither the labels' names nor the rows' order matter.
    codes = canonical(X, clusters.codes)
    given = dict(zip(codes.tolist(), clusters.codes.tolist(), strict=True))
    order = np.lexsort((codes, *X.T))
    rng = np.random.default_rng(random_state)
    with one_thread():
        found = _join(jitter_ties(X[order], rng), codes[order], rng)

    tests = {}
    for (a, b), (profile, pooled) in found.items():
        if given[a] > given[b]:
            side = np.where(profile.side < 0, profile.side, 1 - profile.side)
            profile = replace(profile, position=1 - profile.position, side=side, counts=profile.counts[::-1])
            a, b = b, a
        tests[given[a], given[b]] = profile, pooled
    adjusted, group = _decide({pair: profile.p for pair, (profile, _) in tests.items()}, k)
    rows, profiles = [], {}
    for (a, b), (profile, pooled) in sorted(tests.items()):
        profiles[names[a], names[b]] = profile
        rows.append(
            (names[a], names[b], *profile.counts, pooled, profile.ratio, profile.p_raw, adjusted[a, b])
        )
    pairs = pd.DataFrame(
        rows, columns=["a", "b", "n_a", "n_middle", "n_b", "pooled", "ratio", "p_raw", "p_value"]
    )
    pairs["valley"] = pairs["p_value"] < LEVEL
    groups = [clusters.names[group == g].tolist() for g in pd.unique(group)]
    return Valleys(
        float(pairs["p_value"].min()), pairs, groups, int((codes < 0).sum()), clusters.names, profiles
    )
