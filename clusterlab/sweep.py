"""Fit each K and score it: the elbow and the highest silhouette (lesson 04)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from ._checks import Labels, Table, as_count, as_ks, as_table
from ._estimators import features, final_step, fit_labels, seeded, takes_distances
from ._metrics import Metric, metric_name
from ._parallel import Failure, attempt, one_thread, run_all, seeds
from .centroids import canonical, separation, sums_of_squares
from .silhouettes import score_labelings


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


def fit_k(X: np.ndarray, k: int, seed: int, estimator: Any = None, k_param: str = "n_clusters") -> np.ndarray:
    """Labels for one K, by default from the best of ten k-means starts."""
    if k == 1 and k_param in ("n_clusters", "n_components"):
        return np.zeros(len(X), dtype=int)
    model = seeded(KMeans(n_init=10) if estimator is None else estimator, seed, **{k_param: k})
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
    # Spectral clustering has both names; n_clusters is its K.
    for name in ["n_clusters", "n_components"] if k_param is None else [k_param, k_param.split("__")[-1]]:
        if name in params:
            return name
    raise ValueError(
        f"{type(final_step(estimator)).__name__} has no parameter {k_param or 'n_clusters or n_components'}. "
        f"Name the one that sets K with k_param=, from {list(params)}."
    )


def _centroid_scores(table: Table, labels: np.ndarray) -> dict[str, float]:
    sums = sums_of_squares(table, labels)
    apart = separation(table, labels) if labels.max() > 0 else np.nan
    return {"wss": sums.within, "separation": apart, "calinski_harabasz": sums.calinski_harabasz}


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
    estimator = KMeans(n_init=10) if estimator is None else estimator
    if takes_distances(estimator) != (metric == "precomputed"):
        raise ValueError('For a distance matrix, both metric and the estimator must be set to "precomputed".')
    seed = dict(zip([0, *ks], seeds(random_state, len(ks) + 1), strict=True))
    table = features(estimator, X, seed[0])
    fit = partial(
        fit_k, table.values, estimator=final_step(estimator), k_param=_k_parameter(estimator, k_param)
    )
    fits = dict(zip(ks, run_all(lambda k: attempt(fit, k, seed[k]), ks, "Fits", n_jobs), strict=True))
    labels = {k: z for k, z in fits.items() if not isinstance(z, Failure)}
    rows: dict[int, dict] = {k: {"status": z.reason} for k, z in fits.items() if k not in labels}
    if not labels or (set(labels) == {1} and rows and len(np.unique(table.values, axis=0)) >= min(rows)):
        raise ValueError(f"No K above 1 could be fitted. At K = {min(rows)}: {rows[min(rows)]['status']}")

    for k, z in labels.items():
        notes = ["one cluster: no separation or silhouette"] * int(z.max() == 0)
        notes += [f"{(z < 0).sum()} rows unassigned"] * int(z.min() < 0)
        scores = {} if metric == "precomputed" or z.max() < 0 else _centroid_scores(table, z)
        rows[k] = {**scores, "status": "; ".join(notes) or "ok"}
    split = {k: Labels(z, pd.RangeIndex(z.max() + 1)) for k, z in labels.items() if z.max() > 0}
    # Mahalanobis distances depend on the labels; every other metric shares one pass.
    for group in filter(None, [[k] for k in split] if metric == "mahalanobis" else [list(split)]):
        scored = partial(score_labelings, table, [split[k] for k in group], metric, None, n_jobs)
        results = attempt(scored) if len(group) < len(split) else scored()
        for i, k in enumerate(group):
            rows[k] |= (
                {"status": results.reason}
                if isinstance(results, Failure)
                else {"silhouette": results[i].mean}
            )
    columns = ["wss", "separation", "silhouette", "calinski_harabasz", "status"]
    return Sweep(pd.DataFrame([rows[k] for k in ks], pd.Index(ks, name="k"), columns), labels, name)
