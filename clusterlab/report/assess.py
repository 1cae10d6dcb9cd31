"""The practical sequence: gather each kind of evidence on a clustering, or say why it cannot be had."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from .._core.checks import as_table
from .._core.estimators import final_step, fit_labels, seeded, takes_distances
from .._core.metrics import Metric, metric_name
from .._core.parallel import as_seed
from ..certainty import entropy
from ..references import NullReference, null_reference
from ..resampling import stability
from ..silhouettes import silhouette
from ..valleys import valley_test
from .clustering import REFERENCE_ROWS, Clustering, find_clusters, sample
from .result import Report

N_RESAMPLES = 30
N_REFERENCES = 9  # of each kind: enough for context, too few for a p-value
EXACT_SILHOUETTE = 2e11  # rows x rows x columns; past that, SILHOUETTE_ROWS are scored against all rows
SILHOUETTE_ROWS = 10_000


def _reference(found: Clustering, metric: Metric, kind: str, seed: int, n_jobs: int | None) -> NullReference:
    """The silhouette of cluster-free data cut into K parts: by the same method if that takes a K."""
    X = found.points.to_numpy()[sample(len(found.points), REFERENCE_ROWS, seed)]
    method = final_step(found.estimator) if found.takes_k else KMeans(len(found.labels.names), n_init=3)

    def width(X: np.ndarray) -> float:
        return silhouette(X, fit_labels(seeded(method, seed), X), metric=metric).mean

    return null_reference(
        X, width, reference=kind, n_references=N_REFERENCES, random_state=seed, n_jobs=n_jobs
    )


def validate(
    data: Any,
    *,
    estimator: Any = None,
    labels: Any = None,
    columns: Any = None,
    standardize: bool | None = None,
    metric: Metric = "euclidean",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Report:
    r"""Report on fit, certainty, separation and stability, and on which clusters valleys part.

    Unless you bring a clustering, it assesses the Gaussian mixture, of 1 to 9 components, with the lowest

    .. math:: \text{BIC} = -2 \log L + p \log n

    Parameters
    ----------
    data
        A table as it comes. Columns that are not measurements, and incomplete rows, are left out and listed.
    estimator
        Your own scikit-learn style clusterer or Pipeline. It is cloned, never changed.
    labels
        Your own clusters; -1 and missing mean unassigned. Add ``estimator`` to have their stability too.
    columns
        The columns to use, in place of the automatic choice.
    standardize
        By default, only when ``validate`` fits its own mixtures.
    metric
        The silhouette's distance, as in :func:`silhouette`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=100) + np.repeat([0, 8], 50)
    >>> import pandas as pd
    >>> report = validate(pd.DataFrame({"id": range(100), "x": x}))
    >>> report.k, report.valley_found, report.columns, report.left_out.to_dict()
    (2, True, ['x'], {'id': 'a row number'})
    """
    if standardize not in (None, True, False):
        raise ValueError(f"standardize must be True, False or None, not {standardize!r}.")
    metric = "precomputed" if estimator is not None and takes_distances(estimator) else metric
    name = metric_name(metric)
    seed = as_seed(random_state)
    found = find_clusters(data, estimator, labels, columns, standardize, metric, seed, n_jobs)
    X, k = as_table(found.points, "data"), len(found.labels.names)
    if k == 0:
        source = (
            "labels leaves every row unassigned" if found.given else "The estimator called every row noise"
        )
        raise ValueError(f"{source}, so there is no cluster to assess.")
    named = found.labels.name(found.labels.codes)
    unavailable = {}
    if found.mixtures is None:
        unavailable["fit"] = "you supplied the clustering, so no models were compared"
    if found.posteriors is None:
        unavailable["certainty"] = "this clustering gives no membership probabilities"
    if found.estimator is None:
        unavailable["stability"] = "labels alone cannot be refitted; add estimator="
    if name == "precomputed":
        unavailable |= dict.fromkeys(
            ("valleys", "gaussian", "uniform"), "it needs coordinates, not distances"
        )
    if getattr(estimator, "affinity", None) == "precomputed":
        unavailable["separation"] = "it needs distances, not similarities"
    if k == 1:
        undefined = ("certainty", "separation", "stability", "valleys", "gaussian", "uniform")
        unavailable |= dict.fromkeys(undefined, "undefined for one cluster")

    def gather(kind: str, measure: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """One measure that cannot be had must not cost the others."""
        try:
            return None if kind in unavailable else measure(*args, **options)
        except ValueError as error:
            if kind == "separation":
                raise  # the data does not suit the metric asked for
            unavailable[kind] = str(error).rstrip(".?").replace("ValueError: ", "")
            return None

    size = SILHOUETTE_ROWS if X.values.size * len(named) > EXACT_SILHOUETTE else None
    widths = partial(silhouette, metric=metric, sample_size=size, random_state=seed, n_jobs=n_jobs)
    refits = partial(stability, n_resamples=N_RESAMPLES, labels=named, random_state=seed, n_jobs=n_jobs)
    return Report(
        mixtures=found.mixtures,
        entropy=gather("certainty", entropy, found.posteriors),
        silhouette=gather("separation", widths, X, named),
        stability=gather("stability", refits, found.data, found.estimator),
        valleys=gather("valleys", valley_test, X, named, random_state=seed),
        references={
            kind: scores
            for kind in ("gaussian", "uniform")
            if (scores := gather(kind, _reference, found, metric, kind, seed, n_jobs))
        },
        unavailable=unavailable,
        metric=name,
        random_state=seed,
        _found=found,
    )
