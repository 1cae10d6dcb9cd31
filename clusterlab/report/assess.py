"""The practical sequence: prepare the table, find the clusters, gather the evidence, fill the report."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from .._core.checks import Seed, as_frame, as_labels, as_seed, has_names
from .._core.estimators import own_metric, takes_distances
from .._core.metrics import Metric, metric_name
from . import tables
from .clustering import by_bic, by_estimator, by_labels
from .evidence import SCALABLE, gather
from .result import Report
from .table import prepare, scaled, units, whole_matrix


def validate(
    data: Any,
    *,
    estimator: Any = None,
    labels: Any = None,
    columns: Any = None,
    ks: Iterable[int] | None = None,
    standardize: bool | None = None,
    metric: Metric | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Report:
    r"""Report on fit, certainty, separation and stability, and on which clusters valleys part.

    Unless you bring a clustering, it assesses the Gaussian mixture with the lowest

    .. math:: \text{BIC} = -2 \log L + p \log n

    Parameters
    ----------
    data
        A table as it comes. Columns that are unmistakably not measurements, and
        incomplete rows, are left out and listed.
    estimator
        Your own scikit-learn style clusterer or Pipeline. It is cloned, never changed.
    labels
        Your own clusters; -1 and missing mean unassigned. Add ``estimator`` to have their stability too.
    columns
        The columns to use, in place of the automatic choice.
    ks
        The values of K for the mixtures. By default 1 to 9, widened in steps up to 60 while a larger K
        may win.
    standardize
        By default, only when ``validate`` fits its own mixtures and the distance allows it.
    metric
        The silhouette's distance, as in :func:`silhouette`. By default the estimator's, or Euclidean.
    random_state
        Seeds the mixtures, refits and references, and an estimator that has no seed of its own.
    n_jobs
        The number of worker processes. By default, they start only if the work proves long.

    Returns
    -------
    Report
        Shown in a notebook, it gives the findings and their pictures.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=100) + np.repeat([0, 8], 50)
    >>> report = validate(pd.DataFrame({"id": range(100), "x": x}))
    >>> report.k, report.valley_found, report.columns, report.left_out.to_dict()
    (2, True, ['x'], {'id': 'a row number'})
    >>> report.predict(pd.DataFrame({"x": [7.5, 0.2]})).tolist()
    [1, 0]
    """
    default = estimator is None and labels is None
    if standardize not in (None, True, False):
        raise ValueError(f"standardize must be True, False or None, not {standardize!r}.")
    if ks is not None and not default:
        raise ValueError("ks= is for the report's own mixtures. With estimator= or labels=, see sweep_k.")
    seed = as_seed(random_state)
    given = None
    if labels is not None:
        given = as_labels(labels, as_frame(data, "data").index, isinstance(data, pd.DataFrame | pd.Series))
    if metric == "precomputed" or takes_distances(estimator):
        if columns is not None:
            raise ValueError("columns= cannot choose from a precomputed matrix.")
        prepared = whole_matrix(data, estimator, given)
    else:
        prepared = prepare(data, estimator, columns, given)
    if metric is None:
        metric = "euclidean" if estimator is None else own_metric(estimator)
    name = metric_name(metric or "precomputed")  # None for an estimator that reads similarities

    if standardize is None:
        standardize = default and metric in SCALABLE
    X = scaled(prepared.table, prepared) if standardize else prepared.table
    if not default and not has_names(data):
        X = X.to_numpy()  # as the user's estimator is used to
    if given:
        found = by_labels(X, given.name(given.codes[prepared.kept]), estimator, seed)
    else:
        found = by_bic(X, ks, seed, n_jobs) if default else by_estimator(X, estimator, seed)
    if found.labels.names.empty:
        raise ValueError("Every row is unassigned or called noise, so there is no cluster to assess.")

    evidence = gather(found, X, metric, seed, n_jobs)
    rows = tables.by_row(found, evidence)
    mixtures = found.mixtures
    every_row = rows.reindex(prepared.source).set_axis(prepared.reasons.index)
    every_row["doubt"] = every_row["doubt"].mask(prepared.source < 0, ("left out: " + prepared.reasons).array)
    profiles = prepared.numbers.groupby(found.labels.codes).median().drop(-1, errors="ignore")
    profiles.index = found.labels.names
    clusters = tables.by_cluster(rows, evidence)
    if mixtures and standardize:
        mixtures = mixtures.in_units(*units(prepared.numbers))
    return Report(
        **vars(prepared),
        **vars(evidence),
        k=len(profiles),
        rows=every_row,
        clusters=clusters,
        profiles=profiles,
        mixtures=mixtures,
        metric=name,
        random_state=seed,
        standardized=standardize,
        named=has_names(data),
        clustering=found,
    )
