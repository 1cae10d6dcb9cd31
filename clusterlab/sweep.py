"""Fit each K and score it: the elbow and the highest silhouette (lesson 04)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans

from ._core.centres import canonical
from ._core.checks import Seed, Table, as_count, as_ks, as_labels, as_settings, as_table, at_edge, seeds
from ._core.estimators import (
    K_NAMES,
    features,
    final_step,
    fit_labels,
    numbered,
    own_copy,
    own_fit,
    own_metric,
    split,
)
from ._core.metrics import Metric, metric_name
from ._core.parallel import Failure, attempt, one_thread, run_all
from ._core.text import in_prose
from .centroids import separation, sums_of_squares
from .silhouettes import silhouette

N_STARTS = 10
BEND = 3  # an elbow needs a fall this many times steeper before it than after
SCORES = ["wss", "separation", "silhouette", "calinski_harabasz", "status"]


def elbow(k: np.ndarray, wss: np.ndarray) -> int | None:
    """The K furthest below the chord that joins the ends of the curve, if the curve bends enough there."""
    chord = np.interp(k, k[[0, -1]], wss[[0, -1]])
    i = 1 + (chord - wss)[1:-1].argmax()
    before = (wss[0] - wss[i]) / (k[i] - k[0])
    after = (wss[i] - wss[-1]) / (k[-1] - k[i])
    return int(k[i]) if before > BEND * max(after, 0) else None


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """``table`` has a row for each K, whose ``status`` says why a score is NaN; ``labels[k]`` is that fit.

    If the swept ``setting`` is not K, the table also counts each fit's ``clusters`` and its ``noise`` rows.
    """

    table: pd.DataFrame
    labels: dict[Any, np.ndarray]
    metric: str
    setting: str = "K"

    @property
    def silhouette_k(self) -> Any:
        """The K, or other setting, with the highest mean silhouette. K can never be 1."""
        scores = self.table["silhouette"].dropna().to_dict()
        return max(scores, key=scores.get, default=None)

    @property
    def elbow_k(self) -> int | None:
        """The K whose WSS lies furthest below the line that joins the two ends of the curve.

        None unless the curve falls at least three times as steeply before that K as after it.
        """
        wss = self.table["wss"].dropna()
        return elbow(wss.index.to_numpy(), wss.to_numpy()) if len(wss) > 2 and self.setting == "K" else None

    @property
    def at_edge(self) -> bool:
        """Whether the highest silhouette is at an end of the range, with an untried value beyond it."""
        best = self.silhouette_k
        lowest = 2 if self.setting == "K" else 0
        tried = [value for value in self.table.index if value >= lowest or value == best]
        return best is not None and at_edge(best, tried, lowest)

    def __repr__(self) -> str:
        best, name = self.silhouette_k, self.setting
        text = f"Sweep of {name} = {_listed(self.table.index.tolist())}: "
        if best is None:
            text += "no fit has a silhouette"
        else:
            text += f"highest silhouette ({self.metric}) at {name} = {best:g}"
            if self.at_edge:
                text += " (the edge of the range)"
            labels = self.labels[best]
            if name != "K":
                text += f", which gives {self.table['clusters'][best]:.0f} clusters"
            if noise := (labels < 0).sum():
                text += f"; {noise:,} of {len(labels):,} rows are noise"
        if name == "K":
            text += f"; elbow at K = {self.elbow_k}" if self.elbow_k else "; no elbow"
        if failed := [k for k in self.table.index if k not in self.labels]:
            text += f"; no fit at {name} = {_listed(failed)}, see .table"
        return text


def _listed(values: list[Any]) -> str:
    """Numbers as "2 to 8" if none is skipped, and otherwise as "2, 5 and 8"."""
    words = [f"{value:g}" for value in values]
    if len(values) > 2 and (np.diff(values) == 1).all():
        return f"{words[0]} to {words[-1]}"
    return in_prose(words, most=len(words))


def kmeans_labels(X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """The best of ten k-means starts on checked data."""
    if k == 1:
        return np.zeros(len(X), dtype=int)
    return canonical(X, fit_labels(KMeans(k, n_init=N_STARTS, random_state=seed), X))


def kmeans(X: Any, k: int, *, random_state: Seed = 0) -> np.ndarray:
    r"""Labels from the best of ten scikit-learn k-means starts, numbered by centroid, first column first.

    .. math:: \min_{G_1, \dots, G_K} \sum_k \sum_{i \in G_k} \lVert x_i - \mu_k \rVert^2

    Parameters
    ----------
    X
        The data, a row for each observation.
    k
        The number of clusters.
    random_state
        Seeds the starts.

    Returns
    -------
    numpy.ndarray
        Each row's cluster, from 0 to K - 1.

    Examples
    --------
    >>> kmeans([10, 11, 0, 1], 2).tolist()
    [1, 1, 0, 0]
    """
    with one_thread():
        return kmeans_labels(as_table(X).values, as_count(k, "k"), seeds(random_state, 1)[0])


def _swept(estimator: Any, k_param: str | None) -> tuple[Any, str]:
    """The step that holds the swept parameter, and the parameter's own name."""
    path, _, name = (k_param or "").rpartition("__")
    step = estimator.get_params().get(path) if path else final_step(estimator)
    offered = list(step.get_params()) if hasattr(step, "get_params") else []
    for candidate in [name] if name else K_NAMES:
        if candidate in offered:
            return step, candidate
    raise ValueError(
        f"The estimator has no parameter {k_param or 'n_clusters or n_components'}. "
        f"Name the one to sweep with k_param=, from {list(estimator.get_params())}."
    )


def _scores(table: Table, found: np.ndarray, metric: Metric, strict: bool, n_jobs: int | None) -> dict:
    """One row of a sweep. Distances have no centroids. Unless ``strict``, a silhouette's error is a note."""
    labels = as_labels(found, table.index)  # once, for the three measures
    clusters = len(labels.names)
    noise = (labels.codes < 0).sum()
    row = {"clusters": clusters, "noise": noise}
    notes = [f"{noise} rows unassigned"] if noise else []
    if clusters and metric != "precomputed":
        sums = sums_of_squares(table, labels)
        row |= {"wss": sums.within, "calinski_harabasz": sums.calinski_harabasz}
        row["separation"] = separation(table, labels) if clusters > 1 else np.nan
    if clusters == 1:
        notes.append("one cluster: nothing to be apart from")
    elif clusters:
        try:
            row["silhouette"] = silhouette(table, labels, metric=metric, n_jobs=n_jobs).mean
        except ValueError as error:
            if strict:
                raise
            notes.append(str(error))
    return row | {"status": "; ".join(notes) or "ok"}


def sweep_k(
    X: Any,
    ks: Iterable[float] = range(1, 11),
    *,
    estimator: Any = None,
    k_param: str | None = None,
    metric: Metric | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Sweep:
    r"""Cluster the data for each K, and tabulate WSS, separation, silhouette and Calinski-Harabasz.

    .. math:: \hat K = \arg\max_{K \ge 2} \frac1n \sum_i s_K(i)

    Parameters
    ----------
    X
        The data, a row for each observation.
    ks
        The numbers of clusters to try, or the values of ``k_param``.
    estimator
        Any clusterer; by default ``KMeans(n_init=10)``. A Pipeline is scored in its transformed space.
    k_param
        The parameter to sweep, if not ``n_clusters`` or ``n_components``: ``"eps"``, say, or
        ``"pca__n_components"`` in a Pipeline.
    metric
        The silhouette's distance; by default the estimator's own. It does not change the fits.
    random_state
        Seeds the estimator wherever it has no seed of its own.
    n_jobs
        The number of workers; by default, up to 8 if the work proves long.

    Returns
    -------
    ~clusterlab.sweep.Sweep
        The table of scores, each fit's labels, and the K that each rule chooses.

    Examples
    --------
    >>> sweep_k([0, 1, 2, 10, 11, 12], ks=range(1, 6))
    Sweep of K = 1 to 5: highest silhouette (euclidean) at K = 2; elbow at K = 2
    """
    estimator = KMeans(n_init=N_STARTS) if estimator is None else estimator
    seed = seeds(random_state, 1)[0]  # one for every K, so that no fit depends on which others are tried
    model = own_copy(estimator, seed)
    step, name = _swept(model, k_param)
    on_clusterer = step is final_step(model)
    sets_k = on_clusterer and name == ("n_clusters" if hasattr(step, "n_clusters") else "n_components")
    ks = as_ks(ks) if sets_k else as_settings(ks)
    metric = _sweep_metric(model, metric)
    if on_clusterer:  # any steps before it need fitting only once
        X = features(model, X, seed)
        model = split(model)[1]
    models = {}
    for k in ks:
        step.set_params(**{name: k})
        models[k] = clone(model)
    most = len(np.unique(X.values, axis=0)) if sets_k else np.inf

    def fit(k: Any) -> np.ndarray:
        if k > most:
            raise ValueError(f"K is larger than the {most} distinct rows.")
        if sets_k and k == 1:
            return np.zeros(len(X.index), dtype=int)
        return numbered(own_fit(models[k], X, seed), estimator)

    # Where every fit has the same distances, one that is undefined is so for all, and is refused.
    strict = on_clusterer and metric != "mahalanobis"
    labels = {}
    rows = []
    fits = list(run_all(partial(attempt, fit), ks, "Fits", n_jobs))
    for k, found in zip(ks, fits, strict=True):
        if isinstance(found, Failure):
            rows.append({"status": found.reason})
        else:
            labels[k] = found
            space = X if on_clusterer else features(models[k], X, seed)
            rows.append(_scores(space, found, metric, strict, n_jobs))
    table = pd.DataFrame(rows, ks, ["clusters", "noise", *SCORES])
    failed = table["status"].drop(labels)
    if not labels or (sets_k and set(labels) == {1} and failed.index.min() <= most):
        raise ValueError(f"Nothing could be fitted. At {name} = {failed.index[0]}: {failed.iloc[0]}")
    counted = table["clusters"].dropna()
    if sets_k or (len(counted) > 1 and (counted == counted.index).all()):  # K, under whatever name
        return Sweep(table[SCORES].rename_axis("k"), labels, metric_name(metric))
    return Sweep(table.rename_axis(k_param), labels, metric_name(metric), str(k_param))


def _sweep_metric(estimator: Any, metric: Metric | None) -> Metric:
    own = own_metric(estimator)
    if own is None:
        raise ValueError("This estimator reads similarities, and a sweep's silhouettes need distances.")
    metric = metric or own
    metric_name(metric)
    if (metric == "precomputed") != (own == "precomputed"):
        raise ValueError('For a distance matrix, both metric and the estimator must be set to "precomputed".')
    return metric
