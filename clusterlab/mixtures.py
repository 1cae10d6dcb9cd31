"""Gaussian mixtures, compared by BIC and ICL (lesson 06)."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from ._core.checks import Table, as_count, as_ks, as_table, check_option, some
from ._core.em import Fit, Search
from ._core.parallel import Failure, as_seed, attempt, one_thread, run_all

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")
NEAR_TIE = 2  # points of BIC or ICL


def count_parameters(k: int, d: int, covariance_type: str) -> int:
    """K - 1 weights, K d means, and the free entries of the covariances."""
    matrix = d * (d + 1) // 2
    return (
        k - 1 + k * d + {"full": k * matrix, "tied": matrix, "diag": k * d, "spherical": k}[covariance_type]
    )


def _same_as(k: int, d: int, covariance_type: str) -> str:
    """With one component or one column, some covariance types are the full model by another name."""
    return "full" if (k == 1 if covariance_type == "tied" else d == 1) else covariance_type


@dataclass(frozen=True, eq=False)
class Mixture:
    """One fitted mixture, in the data's units, with its components in the order of their means.

    ``weights`` has shape (K,), ``means`` (K, d) and ``covariances`` (K, d, d) for every covariance type.
    """

    k: int
    covariance_type: str
    loglik: float
    n_parameters: int
    bic: float
    icl: float
    status: str
    weights: np.ndarray = field(repr=False)
    means: np.ndarray = field(repr=False)
    covariances: np.ndarray = field(repr=False)
    _data: Table = field(repr=False)
    _seed: int = field(repr=False)

    @cached_property
    def posteriors(self) -> np.ndarray:
        """The n x K probabilities that row i came from component k."""
        return self.predict_proba(self._data)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's most probable component."""
        return self.posteriors.argmax(axis=1)

    @property
    def estimator(self) -> "MixtureClusterer":
        """An unfitted clusterer that refits this model; on the same rows it finds this very fit."""
        return MixtureClusterer(self.k, self.covariance_type, self._seed)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posterior probabilities for any rows."""
        return self._evaluate(X)[1]

    def log_density(self, X: Any) -> np.ndarray:
        """The log of the mixture's density at any rows."""
        return self._evaluate(X)[0]

    def _evaluate(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        table, fitted = as_table(X), self._data.columns
        named = not any(isinstance(names, pd.RangeIndex) for names in (table.columns, fitted))
        renamed = named and len(fitted) > 1 and not table.columns.equals(fitted)
        if renamed or len(table.columns) != len(fitted):
            raise ValueError(f"X has columns {some(table.columns)}; pass the fitted ones, {some(fitted)}.")
        return Fit(self.weights, self.means, self.covariances).evaluate(table.values)

    def __repr__(self) -> str:
        return (
            f"Mixture(k={self.k}, covariance_type={self.covariance_type!r}, "
            f"bic={self.bic:.1f}, icl={self.icl:.1f}, status={self.status!r})"
        )


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Every candidate's row in ``table``; ``spread`` gives the step of each coarsely rounded column."""

    table: pd.DataFrame
    spread: dict[Any, float]
    _models: dict[tuple[int, str], Mixture]

    def model(self, k: int, covariance_type: str) -> Mixture:
        """One candidate. Raises ValueError, with the reason, if it has no fit."""
        if (k, covariance_type) not in self._models:
            status = self.table.set_index(["k", "covariance_type"])["status"]
            reason = status.get((k, covariance_type), "it was not among the candidates")
            raise ValueError(f"There is no fit with k={k!r}, covariance_type={covariance_type!r} ({reason}).")
        return self._models[k, covariance_type]

    def best(self, criterion: str = "bic") -> Mixture:
        """The sound fit with the lowest ``"bic"`` or ``"icl"``."""
        return self.model(*self.near_ties(criterion).iloc[0][["k", "covariance_type"]])

    def near_ties(self, criterion: str = "bic") -> pd.DataFrame:
        """The winner's row, then those of its rivals within 2 points. A model under two names counts once."""
        check_option(criterion, "criterion", ("bic", "icl"))
        sound = self.table[self.table["status"] == "ok"].sort_values(criterion, kind="stable")
        sound = sound.drop_duplicates(["k", "n_parameters", "loglik"])
        return sound[sound[criterion] <= sound[criterion].min() + NEAR_TIE]

    @property
    def at_edge(self) -> bool:
        """Whether BIC chose the largest K tried, or the smallest when that is above 1."""
        k, ks = self.best().k, self.table["k"]
        return bool(k == ks.max() or k == ks.min() > 1)

    def __repr__(self) -> str:
        ties = [
            f"K = {row.k}, {row.covariance_type} ({row.bic:.1f})" for row in self.near_ties().itertuples()
        ]
        icl, faults = self.best("icl"), self.table["status"][self.table["status"] != "ok"]
        lines = [f"Lowest BIC of {len(self.table)} mixtures: {ties[0]}"]
        lines += [f"Lowest ICL: K = {icl.k}, {icl.covariance_type} ({icl.icl:.1f})"]
        if ties[1:]:
            lines += [f"Within {NEAR_TIE} BIC points: {'; '.join(ties[1:])}"]
        if self.at_edge:
            lines += ["BIC's choice is at the edge of the range of K: widen ks."]
        if self.spread:
            lines += [f"Ties in coarse column(s) {some(self.spread)} were spread over the rounding step."]
        lines += [f"{count} left out, {why}" for why, count in sorted(faults.value_counts().items())]
        return "\n".join(lines)


def _fit_one(data: Table, search: Search, k: int, kind: str, starts: dict) -> Mixture | str:
    """One scored mixture, or the reason why there is none."""
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # short runs are meant to stop early
        fit = search.fit(k, kind, starts)
    if isinstance(fit, str):
        return fit
    n, d = data.values.shape
    log_density, tau = fit.evaluate(data.values)
    loglik = float((fit.evaluate(search.values)[0] if search.spread else log_density).sum())
    p = count_parameters(k, d, kind)
    bic = float(-2 * loglik + p * np.log(n))
    icl = float(bic - 2 * np.log(tau.max(axis=1)).sum())
    parameters = fit.weights, fit.means, fit.covariances
    return Mixture(k, kind, loglik, p, bic, icl, fit.status, *parameters, data, search.seed)


def _fit_k(data: Table, search: Search, kinds: list[str], k: int) -> list[Mixture | str]:
    """One K's candidates, which share their starts."""
    starts: dict = {}
    fit = cache(lambda kind: attempt(_fit_one, data, search, k, kind, starts))
    results = []
    for kind in kinds:
        result = fit(_same_as(k, len(data.columns), kind))
        if isinstance(result, Mixture):
            result = replace(result, covariance_type=kind)
        results.append(f"failed: {result.reason}" if isinstance(result, Failure) else result)
    return results


def _prepare(X: Any, random_state: int | None) -> tuple[Table, Search]:
    table = as_table(X)
    # Posteriors are computed on demand, so they need rows that the caller cannot change later.
    table = Table(table.values.copy(), table.index, table.columns, table.indexed)
    seed = as_seed(random_state)
    with one_thread():
        return table, Search(table, seed)


def fit_mixtures(
    X: Any,
    ks: Iterable[int] = range(1, 10),
    *,
    covariance_types: str | Iterable[str] = COVARIANCE_TYPES,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Mixtures:
    r"""Fit a Gaussian mixture for each K and covariance type, and score it. Lower is better.

    .. math:: \text{BIC} = -2 \log L + p \log n, \quad
        \text{ICL} = \text{BIC} - 2 \sum_i \log \max_k \tau_{ik}

    Each fit is the best of many starts. One that collapsed, failed or did not converge keeps its row in
    ``.table``, with the reason as its ``status``, and never wins. Coarsely rounded columns are spread over
    their rounding step before fitting, and listed in ``.spread``.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=200) + np.repeat([0, 8], 100)
    >>> best = fit_mixtures(x, ks=[1, 2, 3]).best()
    >>> best.k, best.means.round().tolist()
    (2, [[0.0], [8.0]])
    """
    ks = as_ks(ks)
    kinds = [covariance_types] if isinstance(covariance_types, str) else list(dict.fromkeys(covariance_types))
    for kind in kinds or [""]:
        check_option(kind, "Each of covariance_types", COVARIANCE_TYPES)
    data, search = _prepare(X, random_state)
    rows, models = [], {}
    task = partial(_fit_k, data, search, kinds)
    for k, fits in zip(ks, run_all(task, ks, "mixtures", n_jobs), strict=True):
        for kind, fit in zip(kinds, fits, strict=True):
            if isinstance(fit, str):
                rows.append(
                    (k, kind, np.nan, count_parameters(k, len(data.columns), kind), np.nan, np.nan, fit)
                )
            else:
                rows.append((k, kind, fit.loglik, fit.n_parameters, fit.bic, fit.icl, fit.status))
                models[k, kind] = fit
    table = pd.DataFrame(
        rows, columns=["k", "covariance_type", "loglik", "n_parameters", "bic", "icl", "status"]
    )
    if not (table["status"] == "ok").any():
        raise ValueError(
            f"No candidate has a sound fit: {some(table['status'].unique())}. "
            "Try smaller ks or other covariance_types."
        )
    return Mixtures(table, search.spread, models)


class MixtureClusterer(ClusterMixin, BaseEstimator):
    """One candidate of :func:`fit_mixtures` as a scikit-learn clusterer; ``mixture_`` is the fit."""

    def __init__(self, n_components: int = 1, covariance_type: str = "full", random_state: int | None = 0):
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Search afresh for the best fit. Raises ValueError if none is sound."""
        k = as_count(self.n_components, "n_components")
        check_option(self.covariance_type, "covariance_type", COVARIANCE_TYPES)
        with one_thread():
            (fit,) = _fit_k(*_prepare(X, self.random_state), [self.covariance_type], k)
        if isinstance(fit, str) or fit.status != "ok":
            reason = fit if isinstance(fit, str) else fit.status
            raise ValueError(f"No sound fit with {k} {self.covariance_type} component(s) ({reason}).")
        self.mixture_, self.labels_ = fit, fit.labels
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posterior probabilities for any rows."""
        check_is_fitted(self)
        return self.mixture_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable component."""
        return self.predict_proba(X).argmax(axis=1)
