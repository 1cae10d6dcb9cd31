"""Fit each K and score it: the elbow and the highest silhouette (lesson 04)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from ._core.centres import canonical
from ._core.checks import Labels, Table, as_count, as_ks, as_table
from ._core.estimators import K_NAMES, features, final_step, fit_labels, seeded, takes_distances
from ._core.metrics import Metric, metric_name
from ._core.parallel import Failure, attempt, one_thread, run_all, seeds
from .centroids import separation, sums_of_squares
from .silhouettes import Silhouette, score_labelings, silhouette

KMEANS = KMeans(n_init=10)  # only ever cloned


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """``table`` has a row for each K, whose ``status`` says why a score is NaN; ``labels[k]`` is that fit."""

    table: pd.DataFrame
    labels: dict[int, np.ndarray]
    metric: str

    @property
    def silhouette_k(self) -> int | None:
        """The K with the highest mean silhouette. It can never be 1."""
        scores = self.table["silhouette"].dropna()
        return int(scores.idxmax()) if len(scores) else None

    @property
    def elbow_k(self) -> int | None:
        """The K whose WSS lies furthest below the line that joins the two ends of the curve.

        None unless the curve falls at least three times as steeply before that K as after it.
        """
        wss = self.table["wss"].dropna()
        k, w = wss.index.to_numpy(), wss.to_numpy()
        if len(k) < 3:
            return None
        i = 1 + (np.interp(k, k[[0, -1]], w[[0, -1]]) - w)[1:-1].argmax()
        before, after = (w[0] - w[i]) / (k[i] - k[0]), (w[i] - w[-1]) / (k[-1] - k[i])
        return int(k[i]) if before > 3 * max(after, 0) else None

    @property
    def at_edge(self) -> bool:
        """Whether the highest silhouette is at an end of the range, with an untried K beyond it."""
        ks = self.table["silhouette"].dropna().index.tolist()
        return bool(ks) and (self.silhouette_k == ks[-1] or self.silhouette_k == ks[0] > 2)

    def __repr__(self) -> str:
        ks, failed = self.table.index, [k for k in self.table.index if k not in self.labels]
        return (
            f"Sweep of K = {ks[0]} to {ks[-1]}: highest silhouette ({self.metric}) at K = {self.silhouette_k}"
            + " (the edge of the range)" * self.at_edge
            + (f"; elbow at K = {self.elbow_k}" if self.elbow_k else "; no elbow")
            + f"; no fit at K = {failed}, see .table" * bool(failed)
        )


def fit_k(
    X: np.ndarray, k: int, seed: int, estimator: Any = KMEANS, k_param: str = "n_clusters"
) -> np.ndarray:
    """Labels for one K, by default from the best of ten k-means starts."""
    if k == 1 and k_param in K_NAMES:
        return np.zeros(len(X), dtype=int)
    model = seeded(estimator, seed, **{k_param: k})
    return canonical(X, fit_labels(model, X.copy()))


def kmeans(X: Any, k: int, *, random_state: int | None = 0) -> np.ndarray:
    r"""Labels from the best of ten scikit-learn k-means starts, numbered by centroid, first column first.

    .. math:: \min_{G_1, \dots, G_K} \sum_k \sum_{i \in G_k} \lVert x_i - \mu_k \rVert^2

    Examples
    --------
    >>> kmeans([10, 11, 0, 1], 2).tolist()
    [1, 1, 0, 0]
    """
    with one_thread():
        return fit_k(as_table(X).values, as_count(k, "k"), seeds(random_state, 1)[0])


def _k_parameter(estimator: Any, k_param: str | None) -> str:
    params = final_step(estimator).get_params()
    for name in K_NAMES if k_param is None else [k_param, k_param.split("__")[-1]]:
        if name in params:
            return name
    raise ValueError(
        f"{type(final_step(estimator)).__name__} has no parameter {k_param or 'n_clusters or n_components'}. "
        f"Name the one that sets K with k_param=, from {list(params)}."
    )


def _scores(table: Table | None, labels: np.ndarray | Failure, widths: Any) -> dict[str, Any]:
    """One row of a sweep. A distance matrix has no ``table``, and so no centroids."""
    if isinstance(labels, Failure):
        return {"status": labels.reason}
    row: dict[str, Any] = {}
    notes = [f"{(labels < 0).sum()} rows unassigned"] if labels.min() < 0 else []
    if table and labels.max() >= 0:
        sums = sums_of_squares(table, labels)
        row = {"wss": sums.within, "calinski_harabasz": sums.calinski_harabasz}
        row["separation"] = separation(table, labels) if labels.max() > 0 else np.nan
    if isinstance(widths, Silhouette):
        row["silhouette"] = widths.mean
    else:
        notes.append(widths.reason if widths else "one cluster: nothing to be apart from")
    return row | {"status": "; ".join(notes) or "ok"}


def sweep_k(
    X: Any,
    ks: Iterable[int] = range(1, 11),
    *,
    estimator: Any = None,
    k_param: str | None = None,
    metric: Metric = "euclidean",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Sweep:
    r"""Cluster the data for each K, and tabulate WSS, separation, silhouette and Calinski-Harabasz.

    .. math:: \hat K = \arg\max_{K \ge 2} \frac1n \sum_i s_K(i)

    Parameters
    ----------
    estimator
        Any clusterer; by default ``KMeans(n_init=10)``. A Pipeline is scored in its transformed space.
    k_param
        The name of its K parameter, if that is not ``n_clusters`` or ``n_components``.
    metric
        The silhouette's distance. It does not change how the clusters are fitted.

    Examples
    --------
    >>> sweep_k([0, 1, 2, 10, 11, 12], ks=range(1, 6))
    Sweep of K = 1 to 5: highest silhouette (euclidean) at K = 2; elbow at K = 2
    """
    ks, name = as_ks(ks), metric_name(metric)
    estimator = KMEANS if estimator is None else estimator
    if takes_distances(estimator) != (metric == "precomputed"):
        raise ValueError('For a distance matrix, both metric and the estimator must be set to "precomputed".')
    seed = dict(zip([0, *ks], seeds(random_state, len(ks) + 1), strict=True))
    table = features(estimator, X, seed[0])
    k_param, distinct = _k_parameter(estimator, k_param), len(np.unique(table.values, axis=0))

    def fit(k: int) -> np.ndarray | Failure:
        if k > distinct and k_param in K_NAMES:
            return Failure(f"K is larger than the {distinct} distinct rows.")
        return attempt(fit_k, table.values, k, seed[k], final_step(estimator), k_param)

    fits = dict(zip(ks, run_all(fit, ks, "Fits", n_jobs), strict=True))
    labels = {k: z for k, z in fits.items() if not isinstance(z, Failure)}
    failed = [k for k in ks if k not in labels]
    if not labels or (set(labels) == {1} and failed and failed[0] <= distinct):
        raise ValueError(f"No K above 1 could be fitted. At K = {failed[0]}: {fits[failed[0]].reason}")

    split = {k: Labels(z, pd.RangeIndex(z.max() + 1)) for k, z in labels.items() if z.max() > 0}
    if metric == "mahalanobis":  # this distance depends on the labels, and can be undefined for some K
        found = [attempt(partial(silhouette, metric=metric, n_jobs=n_jobs), table, labels[k]) for k in split]
    else:
        found = score_labelings(table, list(split.values()), metric, None, n_jobs) if split else []
    widths = dict(zip(split, found, strict=True))
    rows = [_scores(None if metric == "precomputed" else table, fits[k], widths.get(k)) for k in ks]
    columns = ["wss", "separation", "silhouette", "calinski_harabasz", "status"]
    return Sweep(pd.DataFrame(rows, pd.Index(ks, name="k"), columns), labels, name)
