"""Stability: refit on perturbed data and see which clusters and rows hold together (lesson 08)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ._core.checks import Seed, as_count, as_labels, check_option, seeds
from ._core.estimators import estimator_input, features, numbered, own_fit
from ._core.parallel import attempt, failure_note, run_all, survivors
from ._core.refits import check_resamplable, refit
from .consensus import all_shares, share_together

EXACT_PAC_ROWS = 2_000
SAMPLED_PAIRS = 250_000  # roughly, above that size; PAC is then good to about 0.001


def jaccard_index(shared: np.ndarray, size: np.ndarray, other_size: np.ndarray) -> np.ndarray:
    """The rows in both of two clusters, as a share of the rows in either."""
    return shared / (size + other_size - shared)


def ambiguous_share(C: np.ndarray) -> float:
    """PAC: the share of pairs that are neither nearly always together nor nearly always apart."""
    C = C[~np.isnan(C)]
    return float(np.mean((C > 0.1) & (C <= 0.9))) if len(C) else np.nan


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
    indexed: bool  # whether the index is the user's own, so that a label Series is matched to it

    def matrix(self, rows: Any = None) -> np.ndarray:
        """The co-clustering matrix of all rows, or of ``rows`` (positions or a mask); at most 15,000."""
        rows = np.arange(len(self.labels))[slice(None) if rows is None else rows]
        return all_shares(self.labelings[:, rows], self.drawn[:, rows] | (self.rule == "reference"))

    def __repr__(self) -> str:
        text = f"Stability over {len(self.labelings)} refits (resampling {self.resampling}, rule {self.rule})"
        text += f": Jaccard {self.jaccard.min():.2f} to {self.jaccard.max():.2f}, PAC {self.pac:.2f}"
        if self.pac_sampled:
            text += " from sampled pairs"
        if unassigned := (self.labels == -1).sum():
            text += f"; {unassigned:,} rows unassigned"
        return text + failure_note(self.failures)


def stability(
    X: Any,
    estimator: Any,
    *,
    n_resamples: int = 100,
    resampling: str = "bootstrap",
    rule: str = "represented",
    labels: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Stability:
    r"""Refit a clusterer on perturbed data, and summarise which rows stay together.

    .. math:: J_k = \frac1B \sum_b \max_l \frac{|G_k \cap G_l^b|}{|G_k \cup G_l^b|}, \qquad
        \text{PAC} = \text{share of pairs with } 0.1 < C_{ij} \le 0.9

    Parameters
    ----------
    X
        The data, a row for each observation.
    estimator
        Any scikit-learn style clusterer or Pipeline. Each refit is a clone with a seed of its own.
    n_resamples
        B, the number of refits.
    resampling
        ``"bootstrap"`` (n draws with replacement), ``"subsample"`` (80% of the rows, a milder test) or
        ``"none"`` (the same rows, new random starts). Repeated draws stay in the refit, unless the estimator
        would take them for close neighbours, as HDBSCAN and spectral clustering do; it then gets each once.
    rule
        ``"represented"`` scores a pair only in the fits that drew both rows. ``"reference"`` assigns every
        row in every fit, by ``predict`` or, if there is none, to the cluster of the nearest drawn row.
    labels
        The clustering to follow through the refits; by default, the estimator's own fit to all the rows.
    random_state
        Seeds the draws and the refits.
    n_jobs
        The number of worker processes; by default, up to 8 if the work proves long.

    Returns
    -------
    ~clusterlab.resampling.Stability
        Jaccard by cluster, stability by row, PAC and the co-clustering matrix.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> stability([0, 1, 2, 3, 20, 21, 22, 23], KMeans(2), n_resamples=20)
    Stability over 20 refits (resampling bootstrap, rule represented): Jaccard 1.00 to 1.00, PAC 0.00
    """
    check_option(resampling, "resampling", ("subsample", "bootstrap", "none"))
    check_option(rule, "rule", ("represented", "reference"))
    first, pair_seed, *others = seeds(random_state, as_count(n_resamples, "n_resamples") + 2)
    if labels is None:
        fit = own_fit(estimator, X, first)
        table = fit.table
        labels = numbered(fit, estimator)
    else:
        table = features(estimator, X, first)
    clusters = as_labels(labels, table.index, table.indexed)
    if clusters.names.empty:
        raise ValueError("The full-data clustering calls every row noise, so there is no cluster to follow.")
    if resampling != "none":
        check_resamplable(estimator, len(table.index))

    task = partial(attempt, refit, estimator, estimator_input(estimator, X), table.values, resampling, rule)
    fits, failures = survivors(list(run_all(task, others, "Refits", n_jobs)), "refits")
    labelings, drawn = map(np.array, zip(*fits, strict=True))
    present = drawn | (rule == "reference")
    by_row = pd.Series(_by_row(clusters.codes, labelings, present), table.index, name="stability")
    jaccard = pd.Series(_jaccard(clusters.codes, labelings, drawn), clusters.names, name="jaccard")
    sampled = len(by_row) > EXACT_PAC_ROWS
    if sampled:
        C = _sampled_pairs(labelings, present, pair_seed)
    else:
        C = squareform(all_shares(labelings, present), checks=False)  # each pair once
    names = clusters.names.append(pd.Index([-1])).to_numpy()
    return Stability(
        labels=names[clusters.codes],
        labelings=labelings,
        drawn=drawn,
        by_row=by_row,
        jaccard=jaccard,
        pac=ambiguous_share(C),
        pac_sampled=sampled,
        resampling=resampling,
        rule=rule,
        failures=failures,
        indexed=table.indexed,
    )


def _overlaps(labels: np.ndarray, z: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, ...]:
    """The assigned rows that are present; for each, how many share both its clusters, and its own."""
    rows = np.flatnonzero(present & (labels >= 0))
    own, found = labels[rows], z[rows]
    # contingency_matrix would do, but on small tables its checks take longer than the count.
    n_found = int(z.max()) + 2  # the refit's clusters, and its noise
    cell = pd.factorize(own * n_found + found)[0]  # of the contingency table
    shared = np.where(found >= 0, np.bincount(cell)[cell], 0)
    return rows, shared, np.bincount(own)[own]


@np.errstate(invalid="ignore")  # 0 / 0 is NaN, for a row that met no cluster-mate
def _by_row(labels: np.ndarray, labelings: np.ndarray, present: np.ndarray) -> np.ndarray:
    together, met = np.zeros((2, len(labels)))
    for z, here in zip(labelings, present, strict=True):
        rows, shared, size = _overlaps(labels, z, here)
        together[rows] += np.maximum(shared - 1, 0)
        met[rows] += size - 1
    return together / met


def _jaccard(labels: np.ndarray, labelings: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    best = np.full((len(labelings), labels.max() + 1), np.nan)  # stays so if a fit drew none of a cluster
    for match, z, here in zip(best, labelings, drawn, strict=True):
        rows, shared, size = _overlaps(labels, z, here)
        found = z + 1  # noise becomes 0, so that it can be counted
        other_size = np.bincount(found[here])[found[rows]]
        np.fmax.at(match, labels[rows], jaccard_index(shared, size, other_size))
    return pd.DataFrame(best).mean().to_numpy()


@np.errstate(invalid="ignore")
def _sampled_pairs(labelings: np.ndarray, present: np.ndarray, seed: int) -> np.ndarray:
    """C for random pairs: shuffle the rows, then pair each with those a few places further on."""
    n = labelings.shape[1]
    shares = []
    order = np.random.default_rng(seed).permutation(n)
    z, here = labelings.take(order, axis=1), present.take(order, axis=1)
    for step in range(1, SAMPLED_PAIRS // n + 2):
        both_drawn = here[:, step:] & here[:, :-step]
        shares.append(share_together(z[:, step:], z[:, :-step], both_drawn))
    return np.concatenate(shares)
