"""Gaussian mixtures, compared by BIC and ICL (lesson 06). EM itself is in ``_core/em.py``."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._core.checks import Seed, Table, as_count, as_ks, as_seed, as_table, at_edge, check_option
from ._core.copies import first_copy
from ._core.em import e_step
from ._core.gaussians import Fit, Rows
from ._core.parallel import one_thread, run_all
from ._core.search import SHORT, NoFit, Search
from ._core.text import some

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")
NEAR_TIE = 2  # points of BIC or ICL
COLUMNS = ["k", "covariance_type", "loglik", "n_parameters", "bic", "icl", "status"]


def bic(loglik: float, n_parameters: int, n_rows: int) -> float:
    """The misfit, plus a charge for each parameter."""
    return float(-2 * loglik + n_parameters * np.log(n_rows))


def icl(bic: float, posteriors: np.ndarray) -> float:
    """BIC, plus a charge for the doubt about each row's label."""
    return float(bic - 2 * np.log(posteriors.max(axis=1)).sum())


def count_parameters(k: int, d: int, covariance_type: str) -> int:
    """K - 1 weights, K d means, and the free entries of the covariances."""
    matrix = d * (d + 1) // 2
    covariances = {"full": k * matrix, "tied": matrix, "diag": k * d, "spherical": k}
    return k - 1 + k * d + covariances[covariance_type]


@dataclass(frozen=True, eq=False)
class Mixture:
    """One fitted mixture, in the data's units, with its components in the order of their means.

    It has its row of the table as attributes: ``k``, ``covariance_type``, ``loglik``, ``n_parameters``,
    ``bic``, ``icl`` and ``status``.
    """

    k: int
    covariance_type: str
    loglik: float
    n_parameters: int
    bic: float
    icl: float
    status: str
    _fit: Fit = field(repr=False)  # to (X - centre) / scale
    _centre: np.ndarray = field(repr=False)
    _scale: np.ndarray = field(repr=False)
    _data: Table = field(repr=False)
    _seed: int = field(repr=False)

    @property
    def weights(self) -> np.ndarray:
        """Each component's share of the rows."""
        return self._fit.weights[0]

    @property
    def means(self) -> np.ndarray:
        """The K x d means."""
        return self._fit.means[0] * self._scale + self._centre

    @cached_property
    def covariances(self) -> np.ndarray:
        """The K x d x d covariances, whatever their type. They are built only when asked for."""
        matrices = self._fit.covariances[0]
        d = len(self._scale)
        if matrices.ndim == 2:
            matrices = matrices[:, None] * np.eye(d)
        return np.broadcast_to(matrices, (self.k, d, d)) * np.outer(self._scale, self._scale)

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
        """An unfitted clusterer that refits this model; on the same rows, less copies, it finds this fit."""
        return MixtureClusterer(self.k, self.covariance_type, self._seed)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posterior probabilities for any rows."""
        return self._evaluate(X)[1][0].T

    def log_density(self, X: Any) -> np.ndarray:
        """The log of the mixture's density at any rows."""
        return self._evaluate(X)[0][0] - np.log(self._scale).sum()

    def _evaluate(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        table = as_table(X)
        fitted = self._data.columns
        unnamed = isinstance(table.columns, pd.RangeIndex) or isinstance(fitted, pd.RangeIndex)
        renamed = not unnamed and len(fitted) > 1 and not table.columns.equals(fitted)
        if renamed or len(table.columns) != len(fitted):
            raise ValueError(f"X has columns {some(table.columns)}; pass the fitted ones, {some(fitted)}.")
        kind = self.covariance_type if len(fitted) > 1 else "full"  # as it was fitted
        Z = (table.values - self._centre) / self._scale
        return e_step(Rows(Z, kind), self._fit)

    def __repr__(self) -> str:
        scores = f"bic={self.bic:.1f}, icl={self.icl:.1f}, status={self.status!r}"
        return f"Mixture(k={self.k}, covariance_type={self.covariance_type!r}, {scores})"


@dataclass(frozen=True, eq=False)
class Mixtures:
    """The candidates that :func:`fit_mixtures` compared.

    Attributes
    ----------
    table
        A row for each candidate, with its scores and its ``status``.
    spread
        The columns whose ties were spread before fitting, each with the width used.
    n_copies
        How many rows were copies of other rows. They are labelled, but neither fitted nor scored.
    """

    table: pd.DataFrame
    spread: dict[Any, float]
    n_copies: int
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
        check_option(criterion, "criterion", ("bic", "icl"))
        return min(self._models.values(), key=lambda model: getattr(model, criterion))

    def near_ties(self, criterion: str = "bic") -> pd.DataFrame:
        """The winner's row, then those of its rivals within 2 points. A model under two names counts once."""
        lowest = getattr(self.best(criterion), criterion)
        near = self.table[self.table[criterion] <= lowest + NEAR_TIE]
        return near.sort_values(criterion, kind="stable").drop_duplicates(["k", "n_parameters", "loglik"])

    @property
    def at_edge(self) -> bool:
        """Whether BIC chose the largest K tried, or the smallest when that is above 1."""
        return at_edge(self.best().k, self.table["k"])

    @property
    def too_few_rows(self) -> bool:
        """Whether one component won in a table too short for that to say much."""
        best = self.best()
        return best.k == 1 and len(best.labels) - self.n_copies < SHORT

    def joined(self, other: "Mixtures") -> "Mixtures":
        """These candidates and ``other``'s, which has further values of K on the same rows."""
        table = pd.concat([self.table, other.table], ignore_index=True)
        return replace(self, table=table, _models=self._models | other._models)

    def in_units(self, centre: np.ndarray, scale: np.ndarray) -> "Mixtures":
        """Fits to ``(X - centre) / scale`` as models that describe and read X. The scores stay."""
        data = self.best()._data
        data = replace(data, values=data.values * scale + centre)
        models = {
            key: replace(
                model, _centre=model._centre * scale + centre, _scale=model._scale * scale, _data=data
            )
            for key, model in self._models.items()
        }
        return replace(self, _models=models)

    def __repr__(self) -> str:
        ties = self.near_ties().itertuples()
        winner, *rivals = (f"K = {row.k}, {row.covariance_type} ({row.bic:.1f})" for row in ties)
        clearest = self.best("icl")
        lines = [f"Lowest BIC of {len(self.table)} mixtures: {winner}"]
        lines.append(f"Lowest ICL: K = {clearest.k}, {clearest.covariance_type} ({clearest.icl:.1f})")
        if rivals:
            lines.append(f"Within {NEAR_TIE} BIC points: {'; '.join(rivals)}")
        if self.at_edge:
            lines.append("BIC's choice is at the edge of the range of K: widen ks.")
        if self.too_few_rows:
            lines.append("There are too few rows to say whether there is more than one component.")
        if self.spread:
            lines.append(f"Ties in column(s) {some(self.spread)} were spread before fitting.")
        if self.n_copies:
            lines.append(f"{self.n_copies:,} rows are copies of others, and were not counted.")
        faults = self.table.query("status != 'ok'").groupby("status").size()
        lines += [f"{count} left out, {why}" for why, count in faults.items()]
        return "\n".join(lines)


def _fit_one(search: Search, k: int, covariance_type: str, choosing_k: bool = False) -> Mixture:
    """One scored candidate. Raises NoFit, with the reason, if it has no sound fit."""
    fit, loglik, posteriors = search.run(k, covariance_type, choosing_k)
    n, d = search.recorded.shape
    p = count_parameters(k, d, covariance_type)
    score = bic(loglik, p, n)
    return Mixture(
        k,
        covariance_type,
        loglik=loglik,
        n_parameters=p,
        bic=score,
        icl=icl(score, posteriors),
        status="ok",
        _fit=fit,
        _centre=search.centre,
        _scale=search.scale(covariance_type),
        _data=search.table,
        _seed=search.seed,
    )


def _attempt(search: Search, choosing_k: bool, candidate: tuple[int, str]) -> Mixture | str:
    try:
        return _fit_one(search, *candidate, choosing_k)
    except NoFit as reason:  # any other error is raised: no candidate may win because its rivals failed
        return str(reason)


def fit_mixtures(
    X: Any,
    ks: Iterable[int] = range(1, 10),
    *,
    covariance_types: str | Iterable[str] = COVARIANCE_TYPES,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Mixtures:
    r"""Fit a Gaussian mixture for each K and covariance type, and score it. Lower is better.

    .. math:: \text{BIC} = -2 \log L + p \log n, \quad
        \text{ICL} = \text{BIC} - 2 \sum_i \log \max_k \tau_{ik}

    Each fit is the best of many starts. A candidate with no sound fit keeps its row in ``.table``, with the
    reason as its ``status``, and never wins. Before fitting, copied rows are set aside, and the ties of
    coarsely rounded columns and of heaps are spread.

    Parameters
    ----------
    X
        A table of numbers with at most 5,000 columns, none of them constant.
    ks
        The numbers of components to try.
    covariance_types
        One or more of ``"full"``, ``"tied"``, ``"diag"`` and ``"spherical"``. The first two refuse columns
        that are collinear, such as a total beside its parts.
    random_state
        A seed, a NumPy Generator, or None for a fresh seed.
    n_jobs
        The number of worker processes. By default they are used only for a long job.

    Returns
    -------
    Mixtures
        The table of scores, and every fitted :class:`~clusterlab.mixtures.Mixture`.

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
    data = as_table(X)
    originals = np.unique(first_copy(data.values))
    with one_thread():
        search = Search(data, originals, kinds, as_seed(random_state))
    candidates = list(product(ks, kinds))
    fits = run_all(partial(_attempt, search, len(ks) > 1), candidates, "mixtures", n_jobs)
    rows = []
    models = {}
    for (k, kind), fit in zip(candidates, fits, strict=True):
        if isinstance(fit, str):
            rows.append([k, kind, np.nan, count_parameters(k, len(search.centre), kind), np.nan, np.nan, fit])
        else:
            rows.append([getattr(fit, name) for name in COLUMNS])
            models[k, kind] = replace(fit, _data=search.table)  # one table, not each worker's copy
    table = pd.DataFrame(rows, columns=COLUMNS)
    if not models:
        raise ValueError(
            f"No candidate has a sound fit: {some(table['status'].unique())}. "
            "Try smaller ks or other covariance_types."
        )
    return Mixtures(table, search.spread, len(data.values) - len(originals), models)


class MixtureClusterer(ClusterMixin, BaseEstimator):
    """One candidate of :func:`fit_mixtures` as a scikit-learn clusterer.

    Unlike that function it counts every row, since a bootstrap sample's repeats are its weights.

    Parameters
    ----------
    n_components, covariance_type, random_state
        One K, one covariance type and the seed, as in :func:`fit_mixtures`.

    Attributes
    ----------
    mixture_
        The fitted :class:`Mixture`.
    labels_
        Each row's most probable component.
    """

    def __init__(self, n_components: int = 1, covariance_type: str = "full", random_state: Seed = 0):
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Search afresh for the best fit. Raises ValueError if none is sound."""
        k = as_count(self.n_components, "n_components")
        kind = self.covariance_type
        check_option(kind, "covariance_type", COVARIANCE_TYPES)
        table = as_table(validate_data(self, X, ensure_min_samples=2))
        with one_thread():
            search = Search(table, np.arange(len(table.values)), [kind], as_seed(self.random_state))
            try:
                self.mixture_ = _fit_one(search, k, kind)
            except NoFit as reason:
                raise ValueError(f"No sound fit with {k} {kind} component(s) ({reason}).") from None
            self.labels_ = self.mixture_.labels
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posterior probabilities for any rows."""
        check_is_fitted(self)
        return self.mixture_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable component."""
        return self.predict_proba(X).argmax(axis=1)
