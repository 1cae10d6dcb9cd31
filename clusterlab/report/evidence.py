"""Gather each kind of evidence on a clustering, or the reason why it cannot be had."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from .._core.checks import sample_rows
from .._core.columns import two_valued
from .._core.estimators import K_NAMES, own_fit, split
from .._core.metrics import Metric, geometry
from ..certainty import entropy
from ..references import NullReference, null_reference
from ..resampling import Stability, stability
from ..silhouettes import Silhouette, silhouette
from ..valleys import Valleys, valley_test
from .clustering import Clustering

# Distances that a column in large units dominates, and all those that allow columns to be standardised.
IN_UNITS = ("euclidean", "sqeuclidean", "manhattan", "cityblock", "chebyshev", "minkowski", "path")
SCALABLE = (*IN_UNITS, "seuclidean", "mahalanobis")
FEWEST_REFITS, MOST_REFITS = 20, 100
ROW_COST = 10  # a row takes about as long to handle as this many cells
REFIT_WORK = 2e7  # cells x clusters x refits; a larger job gets fewer refits
REFERENCES = ("gaussian", "uniform")
N_REFERENCES = 9  # of each kind: enough for context, too few for a p-value
REFERENCE_ROWS = 2_000
EXACT_SILHOUETTE = 5e10  # cells x rows; past that, SILHOUETTE_ROWS are scored against all rows
SILHOUETTE_ROWS = 10_000


@dataclass(frozen=True)
class Evidence:
    """Each result, or None with its reason in ``unavailable``."""

    entropy: np.ndarray | None
    silhouette: Silhouette | None
    stability: Stability | None
    valleys: Valleys | None
    references: dict[str, NullReference]
    unavailable: dict[str, str]
    groups: pd.Series  # each cluster's
    valley_found: bool | None
    cut_alike: bool  # whether the references were cut by the estimator, and not by k-means
    merged: bool  # whether the valley test decided to count some clusters as one


def _unavailable(found: Clustering, metric: Metric | None) -> dict[str, str]:
    """What is known beforehand to be out of reach."""
    why = {}
    if found.mixtures is None:
        why["fit"] = "you supplied the clustering, so no models were compared"
    if found.posteriors is None:
        why["certainty"] = "this clustering gives no membership probabilities"
    if found.estimator is None:
        why["stability"] = "labels alone cannot be refitted; add estimator="
    if metric in ("precomputed", None):
        why["valleys"] = "the test needs coordinates, not distances"
    if metric not in SCALABLE or two_valued(found.points.values).mean() > 0.5:
        why["gaussian"] = why["uniform"] = "continuous references do not suit these columns or this distance"
    if metric is None:
        why["separation"] = "it needs distances, not similarities"
    if len(found.labels.names) == 1:
        undefined = ("certainty", "separation", "stability", "valleys", *REFERENCES)
        why |= dict.fromkeys(undefined, "undefined for one cluster")
    return why


def gather(found: Clustering, data: Any, metric: Any, seed: int, n_jobs: int | None) -> Evidence:
    """``data`` is what the estimator reads; ``metric`` is None if that is a matrix of similarities."""
    unavailable = _unavailable(found, metric)

    def unless_unavailable(kind: str, measure: Callable[..., Any], *args: Any, **options: Any) -> Any:
        try:
            return None if kind in unavailable else measure(*args, **options)
        except ValueError as error:
            if kind == "separation":
                raise  # the data does not suit the distance asked for
            unavailable[kind] = str(error).rstrip(".?").replace("ValueError: ", "")
            return None

    run = partial(unless_unavailable, random_state=seed, n_jobs=n_jobs)
    X = found.points
    labels = found.labels
    names = found.labels.names
    n, k = len(X.index), len(names)
    cells = n * (len(X.columns) + ROW_COST)
    size = SILHOUETTE_ROWS if cells * n > EXACT_SILHOUETTE else None
    widths = run("separation", silhouette, X, labels, metric=metric, sample_size=size)

    n_refits = int(np.clip(REFIT_WORK / (cells * k), FEWEST_REFITS, MOST_REFITS))
    refits = run("stability", stability, data, found.estimator, n_resamples=n_refits, labels=labels)

    points = X
    if metric in ("cosine", "correlation"):  # the density of directions, whatever the rows' lengths
        points = replace(X, values=geometry(X, labels.codes, metric)[0])
    valleys = unless_unavailable("valleys", valley_test, points, labels, random_state=seed)
    groups = pd.Series(range(k), names)
    for number, group in enumerate(valleys.groups if valleys else []):
        groups[names.isin(group)] = number

    method = None if found.estimator is None else split(found.estimator)[1]
    cut_alike = any(getattr(method, name, None) for name in K_NAMES)
    method = method if cut_alike else KMeans(k, n_init=3)

    def width(sample: np.ndarray) -> float:
        return silhouette(sample, own_fit(method, sample, seed).labels, metric=metric).mean

    rows = X.values[sample_rows(n, REFERENCE_ROWS, seed)]
    references = {}
    for kind in REFERENCES:
        if scores := run(kind, null_reference, rows, width, reference=kind, n_references=N_REFERENCES):
            references[kind] = scores
    entropies = unless_unavailable("certainty", entropy, found.posteriors)
    valley_found = valleys.verdict == "valley" if valleys else None
    merged = not groups.is_unique and valleys.verdict != "undecided"
    return Evidence(
        entropy=entropies,
        silhouette=widths,
        stability=refits,
        valleys=valleys,
        references=references,
        unavailable=unavailable,
        groups=groups,
        valley_found=valley_found,
        merged=merged,
        cut_alike=cut_alike,
    )
