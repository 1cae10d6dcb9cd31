"""What would data without clusters score? Null references and the gap statistic (lesson 11)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ._core.centres import centre
from ._core.checks import Seed, as_count, as_ks, as_seed, as_table, at_edge, check_option, seeds
from ._core.parallel import attempt, failure_note, one_thread, run_all, survivors
from .sweep import kmeans_labels

Reference = str | Callable[[np.ndarray, np.random.Generator], Any]


def monte_carlo_p(observed: float, simulated: np.ndarray) -> float:
    """The share of scores that are at least the observed one, which counts as one of them."""
    return float((1 + (simulated >= observed).sum()) / (1 + len(simulated)))


def gap_and_error(log_wss: np.ndarray, simulated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gap and its standard error for each K, from the log WSS of the data and of B references (B x K)."""
    gap = simulated.mean(axis=0) - log_wss
    return gap, simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(simulated))


def reference_sample(X: Any, reference: Reference, *, random_state: Seed = 0) -> np.ndarray:
    r"""One data set of X's shape, drawn from a reference without clusters.

    Parameters
    ----------
    X
        The data, a row for each observation.
    reference
        ``"gaussian"`` is :math:`N(\bar x, S)`, with the data's mean and covariance. ``"uniform"`` fills the
        smallest box along the principal axes that holds the data. A function is called as
        ``reference(X, rng)``, with an array and a NumPy generator.
    random_state
        Seeds the draw.

    Returns
    -------
    numpy.ndarray
        The sample.

    Examples
    --------
    >>> sample = reference_sample([0, 0, 10, 10], "uniform")
    >>> sample.shape, bool(0 <= sample.min() <= sample.max() <= 10)
    ((4, 1), True)
    """
    return _sampler(as_table(X).values, reference)(np.random.default_rng(as_seed(random_state)))


def _sampler(X: np.ndarray, reference: Reference) -> Callable[[np.random.Generator], np.ndarray]:
    if callable(reference):
        return partial(_own_sample, X, reference)
    check_option(reference, "reference, unless it is a function,", ("gaussian", "uniform"))
    if len(X) < 2:
        raise ValueError("X needs at least 2 rows to give a reference its spread.")
    mean, centred = centre(X, np.zeros(len(X), dtype=int))
    with one_thread():
        axes = np.linalg.svd(centred, full_matrices=False)[2]
    # An axis has no natural sign; fixing one gives the same draws with every linear algebra library.
    axes *= np.sign(axes @ np.sqrt(np.arange(2, X.shape[1] + 2)))[:, None]
    scores = centred @ axes.T
    shape = scores.shape
    if reference == "gaussian":
        sd = scores.std(axis=0, ddof=1)
        return lambda rng: rng.normal(0, sd, shape) @ axes + mean
    low, high = scores.min(axis=0), scores.max(axis=0)
    return lambda rng: rng.uniform(low, high, shape) @ axes + mean


def _own_sample(X: np.ndarray, sampler: Callable[..., Any], rng: np.random.Generator) -> np.ndarray:
    sample = as_table(sampler(X.copy(), rng), "The reference's sample").values
    if sample.shape != X.shape:
        raise ValueError(f"reference(X, rng) must return X's shape, {X.shape}, not {sample.shape}.")
    return sample.copy()


def _simulate(
    X: np.ndarray, score: Callable, reference: Reference, n: int, random_state: Seed, n_jobs: int | None
) -> tuple[np.ndarray, dict[int, str]]:
    """``score(sample, seed)`` on each of n reference samples, and the reasons for any that failed."""
    draw = _sampler(X, reference)
    task = partial(attempt, lambda seed: score(draw(np.random.default_rng(seed)), seed))
    results = run_all(task, seeds(random_state, n), "References", n_jobs)
    scores, failures = survivors(list(results), "references")
    return np.array(scores), failures


@dataclass(frozen=True, repr=False, eq=False)
class NullReference:
    """The ``observed`` statistic, its ``simulated`` values, and why any ``failures`` are not among them."""

    observed: float
    simulated: np.ndarray
    reference: str
    failures: dict[int, str]

    @property
    def p_value(self) -> float:
        """Small means "unlike this reference", which is not the same as "clustered"."""
        return monte_carlo_p(self.observed, self.simulated)

    def __repr__(self) -> str:
        text = f"Observed {self.observed:z.3f}; {len(self.simulated)} {self.reference} references scored "
        text += f"{self.simulated.min():z.3f} to {self.simulated.max():z.3f}; p = {self.p_value:.3f}"
        return text + failure_note(self.failures)


def null_reference(
    X: Any,
    statistic: Callable[[Any], float],
    *,
    reference: Reference,
    n_references: int = 99,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> NullReference:
    r"""Compare a statistic T with its values on B cluster-free data sets.

    .. math:: p = \frac{1 + \#\{b : T(X^*_b) \ge T(X)\}}{1 + B}

    Parameters
    ----------
    X
        The data, a row for each observation.
    statistic
        A function of the data, larger meaning more clustered. It should run the *whole* procedure, fitting
        included. It gets a DataFrame if X is one, and otherwise a two-dimensional array.
    reference
        ``"gaussian"``, ``"uniform"`` or your own sampler: see :func:`reference_sample`.
    n_references
        B, the number of reference data sets.
    random_state
        Seeds them.
    n_jobs
        The number of worker processes; by default, up to 8 if the work proves long.

    Returns
    -------
    ~clusterlab.references.NullReference
        The observed and simulated values, and the p-value.

    Examples
    --------
    >>> widest_gap = lambda X: np.diff(np.sort(X[:, 0])).max()
    >>> null_reference([*range(10), *range(50, 60)], widest_gap, reference="uniform").p_value
    0.01
    """
    table = as_table(X)
    n_references = as_count(n_references, "n_references")
    if not callable(statistic):
        raise TypeError(f"statistic must be a function of the data, not {statistic!r}.")

    def score(sample: np.ndarray, seed: int | None = None) -> float:
        named = hasattr(X, "columns")
        value = statistic(pd.DataFrame(sample, table.index, table.columns) if named else sample)
        if np.ndim(value) or np.asarray(value).dtype.kind not in "biuf" or np.isnan(value):
            raise ValueError(f"statistic must return one number, not {value!r}.")
        return float(value)

    with one_thread():
        observed = score(table.values.copy())
    simulated, failures = _simulate(table.values, score, reference, n_references, random_state, n_jobs)
    return NullReference(observed, simulated, str(getattr(reference, "__name__", reference)), failures)


@dataclass(frozen=True, repr=False, eq=False)
class Gap:
    """``table`` has ``log_wss``, ``reference_log_wss``, ``gap`` and ``se``; NaN where K leaves no spread."""

    table: pd.DataFrame
    simulated: np.ndarray  # log WSS, references x K
    reference: str
    failures: dict[int, str]

    @property
    def k(self) -> int:
        """The smallest K whose gap is within one standard error of the next K's, or above it."""
        table = self.table.dropna()
        next_lower_end = (table["gap"] - table["se"]).shift(-1, fill_value=-np.inf)
        return int(table.index[table["gap"] >= next_lower_end][0])

    @property
    def peak_k(self) -> int:
        """The K with the largest gap. The rule for ``k`` can stop at a dip before it."""
        return int(self.table["gap"].idxmax())

    @property
    def at_edge(self) -> bool:
        """Whether the rule stopped at an end of the range, with an untried K beyond it."""
        return at_edge(self.k, self.table.dropna().index)

    def __repr__(self) -> str:
        text = f"Gap statistic against {len(self.simulated)} {self.reference} references: K = {self.k}"
        if self.at_edge:
            text += " (the edge of the range)"
        peak = self.table.loc[self.peak_k]
        if peak["gap"] - peak["se"] > self.table["gap"][self.k]:
            text += f", but the gap peaks at K = {self.peak_k}"
        return text + failure_note(self.failures)


def gap_statistic(
    X: Any,
    ks: Iterable[int] = range(1, 11),
    *,
    reference: Reference = "uniform",
    n_references: int = 50,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Gap:
    r"""How far k-means' log WSS falls below that of cluster-free data, for each K.

    .. math:: \text{gap}(K) = \frac1B \sum_b \log \text{WSS}^*_b(K) - \log \text{WSS}(K), \qquad
        \text{se}(K) = \text{sd}_b\big(\log \text{WSS}^*_b(K)\big) \sqrt{1 + 1/B}

    Every fit is the best of ten k-means starts. Unlike the silhouette, the gap can answer K = 1.

    Parameters
    ----------
    X
        The data, a row for each observation.
    ks
        The numbers of clusters to try.
    reference
        ``"uniform"``, ``"gaussian"`` or your own sampler: see :func:`reference_sample`.
    n_references
        B, the number of reference data sets.
    random_state
        Seeds them, and k-means.
    n_jobs
        The number of worker processes; by default, up to 8 if the work proves long.

    Returns
    -------
    ~clusterlab.references.Gap
        The gap for each K, and the K that it chooses.

    Examples
    --------
    >>> gap_statistic([*range(10), *range(50, 60)], ks=range(1, 4), n_references=10)
    Gap statistic against 10 uniform references: K = 2
    """
    values = as_table(X).values
    ks = as_ks(ks)
    n_references = as_count(n_references, "n_references", least=2)
    distinct = len(np.unique(values, axis=0))
    usable = [k for k in ks if k < distinct]  # from there on WSS is 0, and has no logarithm
    if not usable:
        raise ValueError(
            f"The gap needs a K below the number of distinct rows, {distinct}; ks starts at {ks[0]}."
        )

    def log_wss(sample: np.ndarray, seed: int) -> np.ndarray:
        return np.log([(centre(sample, kmeans_labels(sample, k, seed))[1] ** 2).sum() for k in usable])

    simulated, failures = _simulate(values, log_wss, reference, n_references, random_state, n_jobs)
    with one_thread():
        observed = log_wss(values, seeds(random_state, 1)[0])
    gap, se = gap_and_error(observed, simulated)
    columns = {"log_wss": observed, "reference_log_wss": observed + gap, "gap": gap, "se": se}
    table = pd.DataFrame(columns, usable).reindex(pd.Index(ks, name="k"))
    return Gap(table, simulated, str(getattr(reference, "__name__", reference)), failures)
