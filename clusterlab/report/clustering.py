"""The clustering to assess: BIC's mixture, the user's estimator, or the user's labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from .._core.centres import canonical
from .._core.checks import Labels, as_frame, as_labels, as_table
from .._core.estimators import (
    K_NAMES,
    estimator_input,
    features,
    final_step,
    fit_labels,
    seeded,
    takes_distances,
    transforms,
)
from .._core.parallel import Failure, attempt, one_thread
from ..mixtures import MixtureClusterer, Mixtures, fit_mixtures
from .columns import Selection, positions, restrict, select

MIXTURE_ROWS = 20_000  # a longer table's mixtures are fitted to a sample, and then assign every row
REFIT_ROWS = 10_000  # likewise for each refit
REFERENCE_ROWS = 2_000  # the most rows in a data set without clusters


@dataclass(frozen=True)
class Clustering:
    """Clusters of the selected rows, with whatever else their source can supply."""

    selection: Selection
    data: Any  # what the estimator reads
    points: pd.DataFrame  # the space that it clusters in
    labels: Labels
    standardized: bool
    estimator: Any = None
    posteriors: np.ndarray | None = None
    mixtures: Mixtures | None = None
    given: bool = False  # whether the labels are the user's

    @property
    def takes_k(self) -> bool:
        """Whether the estimator is told K, and so can be made to cut data without clusters."""
        step = None if self.estimator is None else final_step(self.estimator)
        return any(getattr(step, name, None) for name in K_NAMES)


def sample(n: int, size: int, seed: int | None) -> np.ndarray:
    """Positions of at most ``size`` random rows out of n, in order."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:size])


class SampledMixture(MixtureClusterer):
    """A mixture that learns from at most REFIT_ROWS rows and then assigns them all."""

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X[sample(len(X), REFIT_ROWS, self.random_state)])
        self.labels_ = self.predict(X)
        return self


def _for_pipeline(data: Any, pipeline: Pipeline, columns: Any, codes: Any) -> tuple[Selection, Any]:
    """A Pipeline may pick columns, encode text or fill gaps itself. Leave to it whatever it can do."""

    def output(table: pd.DataFrame) -> np.ndarray | None:
        result = attempt(features, pipeline, table, 0)
        return None if isinstance(result, Failure) else result.values

    frame = as_frame(data, "data")
    offered = list(range(frame.shape[1])) if columns is None else positions(frame, columns)
    table = frame.iloc[:, offered]
    probe = table.iloc[sample(len(table), 2_000, 0)].ffill().bfill()
    has_text = table.select_dtypes(["number", "bool"]).shape[1] < table.shape[1]
    picks = any(isinstance(step, ColumnTransformer) for _, step in pipeline.steps)
    if not picks and not (has_text and output(probe) is not None):
        selection = select(data, columns, codes=codes, full_rank=False, keep_missing=True)
        if selection.table.isna().any(axis=None) and output(selection.table) is None:
            selection = select(data, columns, codes=codes, full_rank=False)
        table = selection.table  # scikit-learn refuses repeated names
        return selection, table if table.columns.is_unique else table.set_axis(range(table.shape[1]), axis=1)
    used, before = [], features(pipeline, probe, 0).values
    for i, j in enumerate(offered):  # a column is read if reversing it changes the output
        changed = probe.copy()
        changed.isetitem(i, probe.iloc[::-1, i].array)
        after = output(changed)
        used += [j] * (after is None or not np.array_equal(before, after))
    why = dict.fromkeys(range(frame.shape[1]), "not read by the Pipeline")
    selection = restrict(frame, used or offered, why, keep_missing=output(table) is not None)
    return selection, table[selection.row_reasons == ""]


def _prepare(data: Any, estimator: Any, columns: Any, codes: Any, metric: Any) -> tuple[Selection, Any]:
    if metric == "precomputed":
        can_cluster = codes is not None if estimator is None else takes_distances(estimator)
        if columns is not None or not can_cluster:
            raise ValueError(
                'metric="precomputed" needs labels=, or an estimator that reads distances, and no columns=.'
            )
        as_table(data, "data")
        table = as_frame(data)
        no_reasons = np.full(len(table), "", dtype=object)
        return Selection(table, pd.Series(dtype=object), no_reasons, table.index), table
    if transforms(estimator):
        return _for_pipeline(data, estimator, columns, codes)
    full_rank = metric == "mahalanobis" or estimator is None and codes is None
    selection = select(data, columns, codes=codes, full_rank=full_rank)
    return selection, selection.table


def find_clusters(
    data: Any,
    estimator: Any,
    labels: Any,
    columns: Any,
    standardize: Any,
    metric: Any,
    seed: int,
    n_jobs: Any,
) -> Clustering:
    """Select and scale the table, then fit whatever has to be fitted."""
    index, given = as_frame(data, "data").index, None
    if labels is not None:
        given = as_labels(labels, index, isinstance(data, pd.DataFrame | pd.Series))
    selection, X = _prepare(data, estimator, columns, given and given.codes, metric)
    standardize = estimator is None and labels is None if standardize is None else standardize
    if standardize:
        if metric == "precomputed" or X.select_dtypes("number").shape != X.shape:
            raise ValueError("standardize=True cannot scale distances or text. Scale in a Pipeline instead.")
        X = (X - X.mean().to_numpy()) / X.std(ddof=0).replace(0, 1).to_numpy()
    points = X
    if estimator is not None:
        own = getattr(final_step(estimator), "random_state", None)
        seed = own if isinstance(own, int) else seed  # so that this is the fit that the user has seen
        table = features(estimator, X, seed)
        points = pd.DataFrame(table.values, X.index, table.columns, copy=False)
    found = Clustering(selection, X, points, Labels(np.array([]), index[:0]), standardize, estimator)

    if given is not None:
        kept, codes = np.unique(np.append(given.codes[selection.row_reasons == ""], -1), return_inverse=True)
        return replace(found, labels=Labels(codes[:-1] - 1, given.names[kept[1:]]), given=True)
    if estimator is not None:
        model, rows = seeded(estimator, seed), estimator_input(estimator, X)
        with one_thread():
            codes = canonical(points.to_numpy(), fit_labels(model, rows))
            posteriors = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
        return replace(found, labels=as_labels(codes, X.index), posteriors=posteriors)
    # On a handful of rows, BIC would give each its own component.
    ks = range(1, np.clip(len(X) // 5, 2, 9) + 1)
    mixtures = fit_mixtures(X.iloc[sample(len(X), MIXTURE_ROWS, seed)], ks, random_state=seed, n_jobs=n_jobs)
    best = mixtures.best()
    posteriors = best.predict_proba(X)
    return replace(
        found,
        labels=as_labels(posteriors.argmax(axis=1), X.index),
        estimator=SampledMixture(**best.estimator.get_params()) if len(X) > MIXTURE_ROWS else best.estimator,
        posteriors=posteriors,
        mixtures=mixtures,
    )
