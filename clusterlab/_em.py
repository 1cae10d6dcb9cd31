"""Get the best out of scikit-learn's EM: many starts, a race between them, and a watch for collapse."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from ._checks import Table, some
from ._rounding import unround

SEARCH_ROWS = 2000  # starts race on at most this many rows; the winner is finished on all
HEATS = ((8, 6), (3, 15))  # (starts kept, EM steps each) in each round of the race
TOLERANCE = 1e-5  # EM has converged when a step gains less log-likelihood a row than this
MAX_STEPS = 2000
THIN = 0.003  # a handful of rows this flat, in variance beside the other components, is an accident


@dataclass(frozen=True)
class Fit:
    """A mixture's parameters, with K x d x d covariances whatever their type."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    score: float = -np.inf  # log-likelihood a row
    status: str = "unconverged"

    def evaluate(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log density, and its posterior probabilities by Bayes' rule."""
        roots = np.linalg.cholesky(self.covariances)
        scaled = (
            (X - mean) @ inverse.T for mean, inverse in zip(self.means, np.linalg.inv(roots), strict=True)
        )
        squares = np.array([np.einsum("ij,ij->i", z, z) for z in scaled])
        volumes = np.log(np.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        log_joint = (np.log(self.weights) - volumes)[:, None] - squares / 2
        joint = np.exp(log_joint - log_joint.max(axis=0))
        return log_joint.max(axis=0) + np.log(joint.sum(axis=0)), (joint / joint.sum(axis=0)).T


def from_partition(Z: np.ndarray, labels: np.ndarray, kind: str) -> Fit:
    """Each group's share, mean and covariance: the parameters that EM starts from."""
    groups = [Z[labels == label] for label in range(labels.max() + 1)]
    weights, means = np.bincount(labels) / len(Z), np.array([rows.mean(axis=0) for rows in groups])
    full = np.array([(z := rows - mean).T @ z / len(z) for rows, mean in zip(groups, means, strict=True)])
    if kind == "tied":
        full[:] = np.tensordot(weights, full, 1)
    elif kind != "full":
        variances = full.diagonal(axis1=1, axis2=2)[:, None]
        full = np.eye(Z.shape[1]) * (variances if kind == "diag" else variances.mean(axis=2, keepdims=True))
    return Fit(weights, means, full)


def run_em(Z: np.ndarray, fit: Fit, kind: str, steps: int) -> Fit:
    """Continue from ``fit`` with GaussianMixture. No variance floor, which would depend on the units."""
    inverse_roots = np.linalg.inv(np.linalg.cholesky(fit.covariances))
    inverses = inverse_roots.mT @ inverse_roots
    diagonals = inverses.diagonal(axis1=1, axis2=2)
    precisions = {"full": inverses, "tied": inverses[0], "diag": diagonals, "spherical": diagonals[:, 0]}
    k, d = fit.means.shape
    em = GaussianMixture(k, covariance_type=kind, tol=TOLERANCE, reg_covar=0, max_iter=steps)
    em.weights_init, em.means_init, em.precisions_init = fit.weights, fit.means, precisions[kind]
    em.fit(Z)
    full = em.covariances_ if kind in ("full", "tied") else em.covariances_.reshape(k, 1, -1) * np.eye(d)
    status = "ok" if em.converged_ else "unconverged"
    return Fit(em.weights_, em.means_, np.broadcast_to(full, (k, d, d)), em.lower_bound_, status)


class Search:
    """One data set, made ready once for fits of any K and covariance type."""

    def __init__(self, table: Table, seed: int) -> None:
        rng = np.random.default_rng(seed)
        n, self.seed = len(table.index), seed
        constant = np.ptp(table.values, axis=0) <= 4 * np.spacing(np.abs(table.values).max(axis=0))
        if constant.any():
            raise ValueError(
                f"X is constant in column(s) {some(table.columns[constant])} over its {n:,} row(s), "
                "and a Gaussian needs some variance. Leave those columns out."
            )
        columns, steps, coarse = zip(*(unround(column, rng) for column in table.values.T), strict=True)
        self.spread = {name: steps[j] for j, name in enumerate(table.columns) if coarse[j]}
        self.steps = np.where(coarse, 0, steps)
        self.values = np.column_stack(columns)
        self.centre = np.median(self.values, axis=0)
        self.sd = (self.values - self.centre).std(axis=0)
        self.sample = rng.choice(n, SEARCH_ROWS, replace=False) if n > SEARCH_ROWS else np.arange(n)
        self.n_distinct = len(np.unique(table.values[self.sample], axis=0))

        Z = (self.values - self.values.mean(axis=0)) / self.sd
        _, lengths, axes = np.linalg.svd(Z, full_matrices=False)
        flat = lengths < 1e-6 * lengths[0]
        self.collinear = table.columns[np.linalg.norm(axes[flat], axis=0) > 1e-3]
        Z, lengths = Z[self.sample], lengths[~flat]
        scores = Z @ axes[~flat].T
        # Standardised, half whitened, whitened, and raw. Only the last depends on the columns' units.
        self.views = [Z, scores / np.sqrt(lengths), scores / lengths, Z * self.sd / self.sd.max()]
        # Rounding off the last digits lets tied distances break the same way in any units.
        self.views = [(view / np.abs(view).max()).round(9) for view in self.views]
        self.trees = [ward(view) for view in self.views]

    def partitions(self, k: int, view: int) -> Iterator[np.ndarray]:
        yield fcluster(self.trees[view], k, "maxclust")
        for i in range(2):
            yield KMeans(k, n_init=1, random_state=self.seed + 2 * view + i).fit(self.views[view]).labels_

    def collapse(self, fit: Fit, kind: str, n: int, scale: np.ndarray) -> str | None:
        """Why the fit's likelihood is an artefact, if it is."""
        d = fit.means.shape[1]
        sizes = fit.weights * n
        needs = {"full": d + 1, "tied": 1, "diag": 2, "spherical": 2}[kind]
        if sizes.min() < needs - 0.5:
            return "collapsed: a component has too few rows"
        variances = fit.covariances.diagonal(axis1=1, axis2=2)
        # Rounding alone adds step^2 / 12, and arithmetic leaves a trace of the squared mean.
        floor = (self.steps / scale) ** 2 / 48 + 1e-14 * fit.means**2 + 1e-12 * variances + 1e-26
        if kind == "spherical":
            floor = floor.min(axis=1, keepdims=True)
        if np.linalg.eigvalsh(fit.covariances / np.sqrt(floor[:, None] * floor[:, :, None])).min() < 1:
            return "collapsed: a component sits on tied values"
        whiten = np.linalg.inv(np.linalg.cholesky(np.tensordot(fit.weights, fit.covariances, 1)))
        thinnest = np.linalg.eigvalsh(whiten @ fit.covariances @ whiten.T)[:, 0]
        if ((thinnest < THIN) & (sizes < 2 * needs + 2)).any():
            return "collapsed: a component is squeezed onto a few rows"
        return None

    def fit(self, k: int, kinds: list[str]) -> dict[str, Fit | str]:
        """For each covariance type, its best fit in the data's units, or the reason why there is none."""
        if k > self.n_distinct:
            return dict.fromkeys(kinds, f"undefined: only {self.n_distinct} distinct rows")
        with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", RuntimeWarning)
            starts = [list(self.partitions(k, view)) for view in range(3 + ("spherical" in kinds))]
            return {kind: self.race(k, kind, sum(starts[: 3 + (kind == "spherical")], [])) for kind in kinds}

    def race(self, k: int, kind: str, starts: list[np.ndarray]) -> Fit | str:
        if kind in ("full", "tied") and len(self.collinear):
            return f"undefined: columns {some(self.collinear)} are collinear"
        scale = np.full_like(self.sd, self.sd.max()) if kind == "spherical" else self.sd
        Z = (self.values - self.centre) / scale
        S = Z[self.sample]
        reasons = ["collapsed: a component has too few rows"]

        def advance(fit: Fit, rows: np.ndarray, steps: int) -> Fit | None:
            try:
                fit = run_em(rows, fit, kind, steps)
            except ValueError:
                reasons.append("collapsed: a component's covariance is singular")
                return None
            if reason := self.collapse(fit, kind, len(rows), scale):
                reasons.append(reason)
                return None
            return fit

        field = {}
        for labels in starts:
            fit = from_partition(S, np.unique(labels, return_inverse=True)[1], kind)
            if len(fit.weights) == k and not self.collapse(fit, kind, len(S), scale):
                score = fit.evaluate(S)[0].mean()
                field[round(score, 8)] = replace(fit, score=score)
        fits = sorted(field.values(), key=lambda fit: -fit.score)
        for keep, steps in HEATS:
            ahead = [fit if fit.status == "ok" else advance(fit, S, steps) for fit in fits[:keep]]
            fits = sorted(filter(None, ahead), key=lambda fit: -fit.score) + fits[keep:]
        for fit in fits:
            last = advance(fit, S, MAX_STEPS)
            if last and len(S) < len(Z):
                last = advance(last, Z, MAX_STEPS)
            if last:
                means, covariances = (
                    last.means * scale + self.centre,
                    last.covariances * np.outer(scale, scale),
                )
                order = np.lexsort(means.T[::-1])
                return Fit(last.weights[order], means[order], covariances[order], status=last.status)
        return reasons[-1]
