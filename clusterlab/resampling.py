"""Stability: refit on perturbed data and see which clusters and rows hold together (lesson 08)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ._core.centres import canonical
from ._core.checks import as_count, as_labels, check_option
from ._core.estimators import assign, estimator_input, features, fit_labels, seeded, take, takes_distances
from ._core.parallel import attempt, one_thread, run_all, seeds, survivors
from .consensus import check_matrix_size, share_together

EXACT_PAC_ROWS = 2_000
SAMPLED_PAIRS = 250_000  # roughly, above that size; PAC is then good to about 0.001


@dataclass(frozen=True, repr=False, eq=False)
class Stability:
    """The full-data ``labels``, the B x n ``labelings`` of the refits, and which rows each had ``drawn``.

    ``by_row`` is times together over times both present, each summed over the row's full-data
    cluster-mates; NaN if it met none. ``jaccard`` is each cluster's mean best match on the drawn rows.
    ``pac`` is the share of pairs with 0.1 < C <= 0.9, from sampled pairs if ``pac_sampled``.
    ``failures`` gives the reason for each refit that raised; those are in no array.
    """

    labels: np.ndarray
    labelings: np.ndarray
    drawn: np.ndarray
    by_row: pd.Series
    jaccard: pd.Series
    pac: float
    pac_sampled: bool
    resampling: str
    rule: str
    failures: dict[int, str]

    def matrix(self, rows: Any = None) -> np.ndarray:
        """The co-clustering matrix of all rows, or of ``rows`` (positions or a mask); at most 15,000."""
        rows = np.arange(len(self.labels))[slice(None) if rows is None else rows]
        check_matrix_size(len(rows))
        return share_together(self.labelings[:, rows], self.drawn[:, rows] | (self.rule == "reference"))

    def __repr__(self) -> str:
        unassigned = int((self.labels == -1).sum())
        return (
            f"Stability over {len(self.labelings)} refits (resampling {self.resampling}, rule {self.rule}): "
            f"Jaccard {self.jaccard.min():.2f} to {self.jaccard.max():.2f}, PAC {self.pac:.2f}"
            + " from sampled pairs" * self.pac_sampled
            + f"; {unassigned:,} rows unassigned" * bool(unassigned)
            + f"; {len(self.failures)} more refits failed, see .failures" * bool(self.failures)
        )


def stability(
    X: Any,
    estimator: Any,
    *,
    n_resamples: int = 100,
    resampling: str = "subsample",
    rule: str = "represented",
    labels: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Stability:
    r"""Refit a clusterer on perturbed data, and summarise which rows stay together.

    .. math:: J_k = \frac1B \sum_b \max_l \frac{|G_k \cap G_l^b|}{|G_k \cup G_l^b|}, \qquad
        \text{PAC} = \text{share of pairs with } 0.1 < C_{ij} \le 0.9

    Parameters
    ----------
    estimator
        Any scikit-learn style clusterer or Pipeline. Each refit is a clone with a seed of its own.
    resampling
        ``"subsample"`` (80% of the rows), ``"bootstrap"`` (duplicates stay in the refit), or ``"none"``
        (the same rows, new random starts).
    rule
        ``"represented"`` scores a pair only in the fits that drew both rows. ``"reference"`` assigns every
        row in every fit, by ``predict`` or, if there is none, to the cluster of the nearest drawn row.
    labels
        The clustering to follow through the refits; by default, the estimator's fit to all the rows.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> stability([0, 1, 2, 3, 20, 21, 22, 23], KMeans(2), n_resamples=20)
    Stability over 20 refits (resampling subsample, rule represented): Jaccard 1.00 to 1.00, PAC 0.00
    """
    check_option(resampling, "resampling", ("subsample", "bootstrap", "none"))
    check_option(rule, "rule", ("represented", "reference"))
    first, pair_seed, *others = seeds(random_state, as_count(n_resamples, "n_resamples") + 2)
    table, data = features(estimator, X, first), estimator_input(estimator, X)
    if labels is None:
        with one_thread():
            labels = canonical(table.values, fit_labels(seeded(estimator, first), data.copy()))
    clusters = as_labels(labels, table.index, table.indexed)
    if clusters.names.empty:
        raise ValueError("The full-data clustering calls every row noise, so there is no cluster to follow.")
    refit = partial(_refit, data, table.values, estimator, resampling, rule)
    fits, failures = survivors(list(run_all(partial(attempt, refit), others, "Refits", n_jobs)), "refits")
    labelings, drawn = (np.array(part) for part in zip(*fits, strict=True))
    present = drawn | (rule == "reference")
    by_row = pd.Series(_by_row(clusters.codes, labelings, present), table.index, name="stability")
    jaccard = pd.Series(_jaccard(clusters.codes, labelings, drawn), clusters.names, name="jaccard")
    sampled = len(labels) > EXACT_PAC_ROWS
    C = _sampled_pairs(labelings, present, pair_seed) if sampled else _all_pairs(labelings, present)
    C = C[~np.isnan(C)]
    pac = float(np.mean((C > 0.1) & (C <= 0.9))) if len(C) else np.nan
    labels = clusters.names.append(pd.Index([-1])).to_numpy()[clusters.codes]
    return Stability(labels, labelings, drawn, by_row, jaccard, pac, sampled, resampling, rule, failures)


def _refit(
    data: Any, points: np.ndarray, estimator: Any, resampling: str, rule: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    n, rng = len(points), np.random.default_rng(seed)
    size = round(0.8 * n) if resampling == "subsample" else n
    rows = np.sort(rng.choice(n, size, replace=resampling == "bootstrap", shuffle=False))
    model = seeded(estimator, seed)
    found = fit_labels(model, take(data, rows) if not takes_distances(model) else points[np.ix_(rows, rows)])
    labels, drawn = np.full(n, -1, dtype=np.int32), np.zeros(n, dtype=bool)
    if rule == "reference":
        labels[:] = assign(model, data, points, rows, found)
    labels[rows], drawn[rows] = found, True  # a row drawn twice still counts once
    return labels, drawn


def _overlaps(
    labels: np.ndarray, z: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows in a cluster of both fits, and for each, how many such rows share both its clusters."""
    both = np.flatnonzero(rows & (labels >= 0) & (z >= 0))
    cell = pd.factorize(labels[both] * (int(z.max()) + 1) + z[both])[0]
    return both, np.bincount(cell)[cell], np.bincount(labels[rows] + 1, minlength=labels.max() + 2)[1:]


def _by_row(labels: np.ndarray, labelings: np.ndarray, present: np.ndarray) -> np.ndarray:
    together, met = np.zeros(len(labels)), np.zeros(len(labels))
    for z, rows in zip(labelings, present, strict=True):
        both, shared, sizes = _overlaps(labels, z, rows)
        together[both] += shared - 1
        met += rows * (sizes[labels] - 1)
    return np.divide(together, met, out=np.full(len(labels), np.nan), where=(met > 0) & (labels >= 0))


def _jaccard(labels: np.ndarray, labelings: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    best = np.zeros((len(labelings), labels.max() + 1))
    for match, z, rows in zip(best, labelings, drawn, strict=True):
        both, shared, sizes = _overlaps(labels, z, rows)
        union = sizes[labels[both]] + np.bincount(z[rows] + 1)[z[both] + 1] - shared
        np.maximum.at(match, labels[both], shared / union)
        match[sizes == 0] = np.nan  # a fit that drew none of a cluster says nothing about it
    return pd.DataFrame(best).mean().to_numpy()


def _all_pairs(labelings: np.ndarray, present: np.ndarray) -> np.ndarray:
    return share_together(labelings, present)[~np.tri(labelings.shape[1], dtype=bool)]


def _sampled_pairs(labelings: np.ndarray, present: np.ndarray, seed: int) -> np.ndarray:
    """C for random pairs: shuffle the rows, then pair each with those a few places further on."""
    n, shares = labelings.shape[1], []
    order = np.random.default_rng(seed).permutation(n)
    z, here = labelings.take(order, axis=1), present.take(order, axis=1)
    clustered = z >= 0
    for step in range(1, SAMPLED_PAIRS // n + 2):
        together = ((z[:, step:] == z[:, :-step]) & clustered[:, step:]).sum(axis=0, dtype=np.int32)
        met = (here[:, step:] & here[:, :-step]).sum(axis=0, dtype=np.int32)
        shares.append(together[met > 0] / met[met > 0])
    return np.concatenate(shares)
