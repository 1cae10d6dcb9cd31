"""The clustering to assess: BIC's mixture, the user's estimator, or the user's labels."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.checks import Labels, Table, as_labels, as_table, sample_rows
from .._core.estimators import estimator_input, features, final_step, own_fit
from ..mixtures import MixtureClusterer, Mixtures, fit_mixtures

# The values of K, a step at a time. Later steps skip some, since BIC changes little from one to the next.
K_STEPS = (range(1, 10), range(10, 17), range(18, 31, 3), range(35, 61, 5))
NEAR_EDGE = 0.85  # of the largest K tried: a winner there may owe its lead to a rival's unlucky starts
ROWS_EACH = 5  # a component; with fewer, BIC would give each row its own
MIXTURE_ROWS = 10_000  # a longer table's mixtures are fitted to a sample, and then assign every row
REFIT_ROWS = 5_000  # likewise for each refit


@dataclass(frozen=True)
class Clustering:
    """Clusters of the prepared rows, with whatever else their source can supply."""

    source: str  # "BIC", "labels", or the name of the estimator's class
    labels: Labels
    points: Table  # the rows, in the space where they were clustered
    estimator: Any = None  # unfitted, for refits
    model: Any = None  # fitted, for new rows
    posteriors: np.ndarray | None = None  # a column for each cluster
    mixtures: Mixtures | None = None


class SampledMixture(MixtureClusterer):
    """A mixture that learns from at most REFIT_ROWS rows and then assigns them all."""

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X[sample_rows(len(X), REFIT_ROWS, self.random_state)])
        self.labels_ = self.predict(X)
        return self


def widening_search(X: pd.DataFrame, steps: Any, **options: Any) -> Mixtures:
    """Fit the next step's values of K while a larger K may win, and the rows allow."""
    fit = partial(fit_mixtures, X, **options)
    fits = fit(ks=steps[0])
    scouted = np.inf
    later = [ks for ks in steps[1:] if ks[-1] * ROWS_EACH <= len(X)]
    # With many groups, BIC can rise before it falls. So one cheap model scouts the far end of each step.
    with suppress(ValueError):  # here and below: none of these K can be fitted soundly
        scouted = fit(ks=[ks[-1] for ks in later], covariance_types="tied").best().bic
    with suppress(ValueError):
        for ks in later:
            best = fits.best()
            if best.k < NEAR_EDGE * fits.table["k"].max() and best.bic <= scouted:
                break
            fits = fits.joined(fit(ks=ks))
    return fits


def _held(posteriors: np.ndarray, labels: Labels) -> np.ndarray:
    """Probabilities over the components that hold rows."""
    held = posteriors[:, labels.names]
    return held / held.sum(axis=1, keepdims=True)


def by_bic(X: pd.DataFrame, ks: Any, seed: int, n_jobs: int | None) -> Clustering:
    """Each row's most probable component in the mixture with the lowest BIC."""
    rows = X.iloc[sample_rows(len(X), MIXTURE_ROWS, seed)]
    fits = widening_search(rows, K_STEPS if ks is None else [ks], random_state=seed, n_jobs=n_jobs)
    best = fits.best()
    posteriors = best.predict_proba(X)
    labels = as_labels(posteriors.argmax(axis=1), X.index)
    estimator = SampledMixture(**best.estimator.get_params())
    return Clustering("BIC", labels, as_table(X), estimator, best, _held(posteriors, labels), fits)


def by_estimator(X: Any, estimator: Any, seed: int) -> Clustering:
    """The fit that the user has seen, under their own seeds and cluster numbers."""
    fit = own_fit(estimator, X, seed)
    posteriors = None
    labels = as_labels(fit.labels, fit.table.index)
    if hasattr(fit.model, "predict_proba"):
        posteriors = _held(fit.model.predict_proba(estimator_input(estimator, X)), labels)
    return Clustering(
        type(final_step(estimator)).__name__, labels, fit.table, estimator, fit.model, posteriors
    )


def by_labels(X: Any, given: np.ndarray, estimator: Any, seed: int) -> Clustering:
    """The user's labels for the rows that were kept."""
    points = as_table(X, matrix=True) if estimator is None else features(estimator, X, seed)
    return Clustering("labels", as_labels(given, points.index), points, estimator)
