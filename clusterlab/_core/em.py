"""Get the best out of scikit-learn's EM: many starts, a race between them, and a watch for collapse."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from .checks import Table, some
from .rounding import unround

SEARCH_ROWS = 2000  # starts race on at most this many rows; the winner is finished on all
PIECES = 30  # Ward's groups, which are then merged by likelihood
HEATS = ((6, 6), (2, 12))  # (starts kept, EM steps each) in each round of the race
MOVE_HEATS = ((3, 6), (1, 12))
TOLERANCE = 1e-5  # EM has converged when a step gains less log-likelihood a row than this
MAX_STEPS = 2000
THIN = 3e-4  # a few rows this thin in variance, beside other components or their own length, are an accident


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
        scaled = ((X - mean) @ root.T for mean, root in zip(self.means, np.linalg.inv(roots), strict=True))
        squares = np.array([np.einsum("ij,ij->i", z, z) for z in scaled])
        volumes = np.log(np.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        log_joint = (np.log(self.weights) - volumes)[:, None] - squares / 2
        joint = np.exp(log_joint - (top := log_joint.max(axis=0)))
        return top + np.log(total := joint.sum(axis=0)), (joint / total).T


def _groups(Z: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's size, mean and scatter matrix."""
    members = (labels == np.flatnonzero(np.bincount(labels))[:, None]).astype(float)
    sizes = members.sum(axis=1)
    means = members @ Z / sizes[:, None]
    residuals = Z - members.T @ means
    return sizes, means, np.array([(rows := residuals[member]).T @ rows for member in members > 0])


def _axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lengths and directions of the principal axes."""
    return np.linalg.svd(np.linalg.qr(Z - Z.mean(axis=0), mode="r"), full_matrices=False)[1:]


def _collinear(Z: np.ndarray) -> np.ndarray:
    """Which columns are linear functions of one another."""
    if len(Z) <= Z.shape[1]:
        return np.ones(Z.shape[1], bool)
    lengths, axes = _axes(Z)
    flat = np.abs(axes[lengths < 1e-6 * lengths[0]]).sum(axis=0) > 1e-3
    # Tight groups far apart also lie on a line, until seen from close by.
    close = _axes(Z[cdist(Z[:1], Z)[0].argsort()[: 3 * Z.shape[1] + 3]])[0]
    return flat & (close[-1] <= 0.02 * close[0])


def _restrict(full: np.ndarray, kind: str) -> np.ndarray:
    if kind in ("full", "tied"):
        return full
    variances = full.diagonal(axis1=1, axis2=2)[:, None]
    return np.eye(full.shape[1]) * (variances if kind == "diag" else variances.mean(axis=2, keepdims=True))


def _start(Z: np.ndarray, labels: np.ndarray, kind: str) -> Fit:
    """A partition as parameters. A little of the pooled covariance gives tiny groups a chance to grow."""
    sizes, means, scatters = _groups(Z, labels)
    pooled = scatters.sum(axis=0) / len(Z)
    own = (scatters + 0.3 * pooled) / (sizes + 0.3)[:, None, None]
    return Fit(
        sizes / len(Z), means, np.broadcast_to(pooled, own.shape) if kind == "tied" else _restrict(own, kind)
    )


def _merges(Z: np.ndarray, labels: np.ndarray, kind: str) -> dict[int, np.ndarray]:
    """A partition for each K, by merging the two groups that lose the least likelihood, as mclust does."""
    sizes, means, scatters = _groups(Z, labels)
    prior = scatters.sum(axis=0) / len(Z) + 1e-12 * np.eye(Z.shape[1])

    def cost(n: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        log_det = np.linalg.slogdet(_restrict((scatter + prior) / (n + 1)[:, None, None], kind))[1]
        return n * (log_det / 2 - np.log(n))

    def joined(i: int, j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n = sizes[i] + sizes[j]
        gap = (means[j] - means[i]) * np.sqrt(sizes[i] * sizes[j] / n)[:, None]
        return n, scatters[i] + scatters[j] + gap[:, None] * gap[:, :, None]

    alive, own, found = np.arange(len(sizes)), cost(sizes, scatters), {}
    together = np.full((len(sizes), len(sizes)), np.inf)
    for i in alive[1:]:
        together[i, :i] = cost(*joined(i, alive[:i]))
    while len(alive) > 2:
        i, j = divmod((together - own - own[:, None]).round(6).argmin(), len(sizes))
        (n,), (scatters[i],) = joined(i, np.array([j]))
        means[i] += (means[j] - means[i]) * sizes[j] / n
        sizes[i], own[i], alive = n, together[i, j], alive[alive != j]
        together[i, alive] = together[alive, i] = cost(*joined(i, alive))
        together[j] = together[:, j] = together[i, i] = np.inf
        found[len(alive)] = labels = np.where(labels == j, i, labels)
    return found


def _moves(Z: np.ndarray, fit: Fit) -> Iterator[np.ndarray]:
    """Ways out of a local optimum: take a component that is little missed, and put it to other use."""
    log_density, tau = fit.evaluate(Z)
    missed = -np.log(np.maximum(1 - tau, 1e-9)).sum(axis=0)
    near_worst = cdist(Z[[log_density.argmin()]], Z)[0].argsort()[: 2 * Z.shape[1] + 2]
    for spare in missed.round(6).argsort(kind="stable")[:2]:
        labels = np.where(np.arange(tau.shape[1]) == spare, -1, tau).argmax(axis=1)
        yield np.where(np.isin(np.arange(len(Z)), near_worst), spare, labels)
        for label in np.unique(labels):
            rows = np.flatnonzero(labels == label)
            white = np.linalg.svd(Z[rows] - Z[rows].mean(axis=0), full_matrices=False)[0]
            far = (white**2).sum(axis=1).round(9)
            for side in (white[:, 0] > 0, far > np.sort(far)[int(0.7 * len(far))]):  # halves; core and fringe
                moved = labels.copy()
                moved[rows[side]] = spare
                yield moved


class Race:
    """EM on one set of rows for one K and covariance type; ``fault`` says why the last loser dropped out."""

    def __init__(self, Z: np.ndarray, steps: np.ndarray, k: int, kind: str) -> None:
        self.Z, self.steps, self.k, self.kind = Z, steps, k, kind
        self.fault = "collapsed: a component has too few rows"

    def sound(self, fit: Fit) -> bool:
        """False if the fit's likelihood is an artefact of a component with next to no variance."""
        sizes, variances = fit.weights * len(self.Z), fit.covariances.diagonal(axis1=1, axis2=2)
        needs = {"full": self.Z.shape[1] + 1, "tied": 1, "diag": 2, "spherical": 2}[self.kind]
        # A quarter of what rounding alone adds (step^2 / 12), plus what arithmetic leaves of zero.
        trace = 1e-24 if self.kind == "full" else 1e-12  # the other types subtract squared means
        steps = self.steps.min() if self.kind == "spherical" else self.steps
        floor = np.sqrt(steps**2 / 48 + trace * (fit.means**2 + 1e-2) + 1e-13 * variances)
        if np.linalg.eigvalsh(fit.covariances / floor[:, None] / floor[:, :, None]).min() < 1:
            self.fault = "collapsed: a component sits on tied values or too few rows"
            return False
        if (few := sizes < 2 * needs + 2).any():
            whiten = np.linalg.inv(np.linalg.cholesky(np.tensordot(fit.weights, fit.covariances, 1)))
            widths = np.linalg.eigvalsh(whiten @ fit.covariances[few] @ whiten.T)
            thinnest = (widths[:, 0] / np.maximum(widths[:, -1], 1)).min()
            started = fit.score > -np.inf  # a start may be too small, since EM can still grow it
            if thinnest < THIN or started and sizes.min() < needs - 0.5:
                self.fault = "collapsed: a component has too few rows"
                return False
        return True

    def em(self, fit: Fit, max_iter: int) -> Fit | None:
        """Continue with GaussianMixture, and no variance floor: it would blur really tight clusters."""
        if fit.status == "ok":
            return fit
        roots = np.linalg.inv(np.linalg.cholesky(fit.covariances))
        inverses = roots.mT @ roots
        diagonals = inverses.diagonal(axis1=1, axis2=2)
        precisions = {"full": inverses, "tied": inverses[0], "diag": diagonals, "spherical": diagonals[:, 0]}
        start = {
            "weights_init": fit.weights,
            "means_init": fit.means,
            "precisions_init": precisions[self.kind],
        }
        em = GaussianMixture(
            self.k, covariance_type=self.kind, tol=TOLERANCE, reg_covar=0, max_iter=max_iter, **start
        )
        try:
            full = em.fit(self.Z).covariances_
        except ValueError:  # a singular covariance
            self.fault = "collapsed: a component sits on tied values or too few rows"
            return None
        if self.kind in ("diag", "spherical"):
            full = full.reshape(self.k, 1, -1) * np.eye(self.Z.shape[1])
        status = "ok" if em.converged_ else "unconverged"
        fit = Fit(em.weights_, em.means_, np.broadcast_to(full, inverses.shape), em.lower_bound_, status)
        return fit if self.sound(fit) else None

    def run(self, partitions: Iterable[np.ndarray], heats: Iterable[tuple[int, int]]) -> list[Fit]:
        """Give the leaders a few EM steps, round by round. Returns all that are left, leaders first."""

        def ranked(fits: Iterable[Fit]) -> list[Fit]:
            distinct = {round(fit.score, 6): fit for fit in fits}
            return [distinct[score] for score in sorted(distinct, reverse=True)]

        starts = (_start(self.Z, labels, self.kind) for labels in partitions)
        starts = (fit for fit in starts if len(fit.weights) == self.k and self.sound(fit))
        fits = ranked(replace(fit, score=fit.evaluate(self.Z)[0].mean()) for fit in starts)
        for keep, max_iter in heats:
            queue = iter(fits)
            fits = ranked(islice(filter(None, (self.em(fit, max_iter) for fit in queue)), keep)) + list(queue)
        return fits

    def finish(self, fits: Iterable[Fit]) -> Fit | None:
        """Run the first fit to convergence, or the next if that one collapses on the way."""
        return next(filter(None, (self.em(fit, MAX_STEPS) for fit in fits)), None)

    def improve(self, best: Fit, moves: Iterable[np.ndarray], heats: Iterable[tuple[int, int]]) -> Fit:
        """Race the moves, and finish their leader if it comes close enough to overtake ``best``."""
        rival = self.finish(
            fit for fit in self.run(moves, heats)[:1] if fit.score > best.score - 2 / len(self.Z)
        )
        return rival if rival and rival.score > best.score + TOLERANCE else best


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
        self.values, steps, coarse = unround(table.values, rng)
        self.spread = {name: float(steps[j]) for j, name in enumerate(table.columns) if coarse[j]}
        self.steps = np.where(coarse, 0, steps)
        self.sample = rng.choice(n, SEARCH_ROWS, replace=False) if n > SEARCH_ROWS else np.arange(n)
        self.n_distinct = len(np.unique(table.values[self.sample], axis=0))
        self.centre, self.sd = self.values.mean(axis=0), self.values.std(axis=0)
        self.collinear = table.columns[_collinear((table.values - self.centre) / self.sd)]

        Z = (self.values[self.sample] - self.centre) / self.sd
        lengths, axes = _axes(Z)
        kept = lengths > 1e-6 * lengths[0]
        scores, lengths = Z @ axes[kept].T, lengths[kept]
        # Standardised, half whitened, whitened, and raw. Only the last depends on a column's units.
        views = [Z, scores / np.sqrt(lengths), scores / lengths, Z * self.sd]
        # A trace of noise breaks ties between distances the same way in any units.
        self.views = [view / np.abs(view).max() * rng.normal(1, 1e-6, (len(Z), 1)) for view in views]
        self.trees: dict[int, np.ndarray] = {}
        self.merges: dict[tuple[int, str], dict[int, np.ndarray]] = {}

    def partitions(self, k: int, kind: str, Z: np.ndarray, shared: dict) -> Iterator[np.ndarray]:
        """Ward's, k-means', random and likelihood-merged partitions of each view, and slices of columns."""
        for v in (0, 3) if kind == "spherical" else (0, 1, 2):
            view, rng = self.views[v], np.random.default_rng([self.seed, v])
            if v not in self.trees:
                self.trees[v] = ward(view)
            if v not in shared:
                kmeans = KMeans(k, n_init=1, random_state=int(rng.integers(2**31))).fit(view)
                shared[v] = [fcluster(self.trees[v], k, "maxclust"), kmeans.labels_]
                shared[v] += [
                    cdist(view, rng.choice(view, k, replace=False)).argmin(axis=1) for _ in range(2)
                ]
            if (key := (v, "full" if kind == "tied" else kind)) not in self.merges:
                self.merges[key] = _merges(Z, fcluster(self.trees[v], PIECES, "maxclust") - 1, key[1])
            yield from [*shared[v], self.merges[key].get(k, shared[v][0])]
        for column in self.views[0].T[:4]:
            yield column.argsort().argsort() * k // len(column)

    def fit(self, k: int, kind: str, shared: dict) -> Fit | str:
        """The best fit in the data's units, or why there is none. ``shared`` keeps the starts for this K."""
        if k > self.n_distinct:
            return f"undefined: only {self.n_distinct} distinct rows"
        if kind in ("full", "tied") and len(self.collinear):
            few = ", with too few rows to be otherwise" if len(self.values) <= len(self.sd) else ""
            return f"undefined: columns {some(self.collinear)} are collinear{few}"
        scale = np.full_like(self.sd, self.sd.max()) if kind == "spherical" else self.sd
        Z = (self.values - self.centre) / scale
        race = Race(Z[self.sample], self.steps / scale, k, kind)
        starts = self.partitions(k, kind, race.Z, shared) if k > 1 else [np.zeros(len(race.Z), int)]
        fits = race.run(starts, HEATS)
        best = race.finish(fits)
        if best and k > 1:
            best = race.improve(best, _moves(race.Z, best), MOVE_HEATS)
        if best and len(race.Z) < len(Z):
            race = Race(Z, race.steps, k, kind)
            best = race.finish(replace(fit, status="unconverged") for fit in [best, *fits[:2]])
            if best and k > 1:  # the first move finds a rare, distant group that the sample missed
                best = race.improve(best, islice(_moves(Z, best), 1), heats=())
        if best is None:
            return race.fault
        means, covariances = best.means * scale + self.centre, best.covariances * np.outer(scale, scale)
        order = np.lexsort(best.means.round(9).T[::-1])
        return Fit(best.weights[order], means[order], covariances[order], status=best.status)
