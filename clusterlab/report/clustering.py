"""The clustering to assess: BIC's mixture, the user's estimator, or the user's labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from .._checks import Labels, as_frame, as_labels, as_table
from .._estimators import estimator_input, features, final_step, fit_labels, seeded, takes_distances
from .._parallel import Failure, attempt, one_thread
from ..centroids import canonical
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
        return any(getattr(step, name, None) for name in ("n_clusters", "n_components"))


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

    def reads(table: pd.DataFrame) -> bool:
        return not isinstance(attempt(features, pipeline, table, 0), Failure)

    frame, picker = as_frame(data, "data"), pipeline[0]
    named = frame if columns is None else frame.iloc[:, positions(frame, columns)]
    has_text = named.select_dtypes(["number", "bool"]).shape[1] < named.shape[1]
    if not isinstance(picker, ColumnTransformer) and not (has_text and reads(named.dropna())):
        selection = select(data, columns, codes=codes, full_rank=False, keep_missing=True)
        if selection.table.isna().any(axis=None) and not reads(selection.table):
            selection = select(data, columns, codes=codes, full_rank=False)
        return selection, selection.table
    used = pd.Series(range(frame.shape[1]) if columns is None else positions(frame, columns), named.columns)
    if isinstance(picker, ColumnTransformer):
        router = ColumnTransformer(
            [
                (name, "drop" if step == "drop" else "passthrough", keys)
                for name, step, keys in picker.transformers
            ],
            remainder="drop" if picker.remainder == "drop" else "passthrough",
        )
        keys = [keys for _, step, keys in router.fit(named.head()).transformers_ if step != "drop"]
        by_name = [
            isinstance(k.start or k.stop if isinstance(k, slice) else next(iter(np.ravel(k)), 0), str)
            for k in keys
        ]
        used = np.hstack(
            [(used.loc if name else used.iloc)[k] for k, name in zip(keys, by_name, strict=True)]
        )
    why = dict.fromkeys(range(frame.shape[1]), "not read by the Pipeline")
    selection = restrict(frame, sorted(set(map(int, used))), why, keep_missing=reads(named))
    return selection, named[selection.row_reasons == ""]


def _prepare(data: Any, estimator: Any, columns: Any, codes: Any, metric: Any) -> tuple[Selection, Any]:
    if metric == "precomputed":
        if columns is not None or not (
            takes_distances(estimator) if estimator is not None else codes is not None
        ):
            raise ValueError(
                'metric="precomputed" needs labels=, or an estimator that reads distances, and no columns=.'
            )
        as_table(data, "data")
        table = as_frame(data)
        return Selection(
            table, pd.Series(dtype=object), np.full(len(table), "", dtype=object), table.index
        ), table
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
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
        if metric == "precomputed" or X is not selection.table or (X.dtypes != "float64").any():
            raise ValueError(
                "standardize=True cannot scale distances, or columns that a Pipeline picks itself."
            )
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
    mixtures = fit_mixtures(X.iloc[sample(len(X), MIXTURE_ROWS, seed)], random_state=seed, n_jobs=n_jobs)
    best = mixtures.best()
    posteriors = best.predict_proba(X)
    return replace(
        found,
        labels=as_labels(posteriors.argmax(axis=1), X.index),
        estimator=SampledMixture(**best.estimator.get_params()) if len(X) > MIXTURE_ROWS else best.estimator,
        posteriors=posteriors,
        mixtures=mixtures,
    )
