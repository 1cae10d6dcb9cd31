"""Get the best out of EM: a race between many starts, moves from the winner, and a watch for collapse."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from .checks import Table, some
from .columns import collinear_columns, constant_columns
from .copies import first_copy
from .em import climb, e_step
from .gaussians import Fit, Rows, diagonals
from .rounding import unround
from .starts import P, moves, partitions, views

P.update(
    rows=1000,
    work=30000,
    least=6,
    most=16,
    heats=((4, 4), (6, 1)),
    mwork=20000,
    mleast=1,
    mmost=12,
    rounds=2,
    tol=0.01,
    rtol=2e-5,
    thin=3e-4,
    close=2,
)
MAX_STEPS = 1000
MOST_COLUMNS = 5000


class Summit(NamedTuple):
    loglik: float
    fit: Fit
    tau: np.ndarray


def _check_width(table: Table) -> None:
    if len(table.columns) > MOST_COLUMNS:
        raise ValueError(
            f"X has {len(table.columns):,} columns, and mixtures are fitted to at most {MOST_COLUMNS:,}. "
            "Choose among them or reduce them first, for example with PCA."
        )


def _check_columns(X: np.ndarray, names: pd.Index, kinds: list[str]) -> None:
    if (constant := constant_columns(X)).any():
        raise ValueError(
            f"X is constant in column(s) {some(names[constant])} over its {len(X):,} row(s), "
            "and a Gaussian needs some variance. Leave those columns out."
        )
    # Diagonal models alone would be left, and would string components along the line.
    if {"full", "tied"} & set(kinds) and len(X) > len(names) and (collinear := collinear_columns(X)).any():
        raise ValueError(
            f"Columns {some(names[collinear])} of X are collinear: one follows from the others, as a total "
            "does from its parts. Leave it out."
        )


def rows_needed(kind: str, d: int) -> int:
    """The fewest rows from which a component's own parameters can be estimated."""
    return {"full": d + 1, "tied": 1, "diag": 2, "spherical": 2}[kind]


def sound(rows: Rows, fit: Fit, steps: np.ndarray) -> np.ndarray:
    n, d = rows.Z.shape
    sizes = fit.weights * n
    if rows.diagonal:
        variances = widths = fit.covariances
    else:
        variances, widths = diagonals(fit.covariances), 1 / diagonals(np.linalg.inv(fit.covariances))
    if rows.kind == "spherical":
        steps = steps.min()
    floor = steps**2 / 48 + 1e-12 * variances + 1e-26
    needs = rows_needed(rows.kind, d)
    pooled = (fit.weights[..., None] * widths).sum(axis=1, keepdims=True)
    thin = (sizes < 2 * needs + 2) & (widths < P["thin"] * pooled).any(axis=2)
    return ~((widths < floor).any(axis=2) | thin | (sizes < needs - 0.5)).any(axis=1)


def race(rows: Rows, tau: np.ndarray, steps: np.ndarray, to_beat: float = -np.inf) -> Summit | None:
    tolerance = P["tol"] + P["rtol"] * len(rows.Z)
    waiting = []
    for length, kept in P["heats"]:
        fit, loglik, tau = climb(rows, tau, length, tolerance)
        order = np.unique(-loglik.round(2), return_index=True)[1]
        order = order[sound(rows, fit, steps)[order]]
        waiting = [(loglik[i], tau[i]) for i in order] + waiting[len(tau) :]
        if not waiting:
            return None
        tau = np.array([start for _, start in waiting[:kept]])
    for score, start in waiting:
        if score < to_beat - P["close"]:
            break
        if summit := finish(rows, start[None], steps):
            return summit
    return None


def finish(rows: Rows, tau: np.ndarray, steps: np.ndarray) -> Summit | None:
    fit, loglik, tau = climb(rows, tau, MAX_STEPS, P["tol"] + P["rtol"] * len(rows.Z))
    return Summit(loglik[0], fit, tau) if sound(rows, fit, steps)[0] else None


def as_tau(starts: Iterable[np.ndarray], k: int, most: int) -> np.ndarray:
    labels = np.array(list(islice(starts, most)))
    return (labels[:, None] == np.arange(k)[:, None]) + P["eps"] / labels.shape[1]


class NoFit(ValueError):
    """A candidate has no sound fit. The message is its status."""


class Search:
    """One table, made ready once for fits of any K and of the covariance types in ``kinds``."""

    def __init__(self, table: Table, kinds: list[str], seed: int) -> None:
        _check_width(table)
        # Posteriors are computed on demand, so they need rows that the caller cannot change later.
        self.table, self.seed = replace(table, values=table.values.copy()), seed
        self.recorded = table.values[np.unique(first_copy(table.values))]
        self.n_copies = len(table.values) - len(self.recorded)
        _check_columns(self.recorded, table.columns, kinds)
        rng = np.random.default_rng(seed)
        self.values, self.steps, widths = unround(self.recorded, rng)
        self.spread = dict(zip(table.columns[widths > 0], widths[widths > 0].tolist(), strict=True))
        self.centre, self.sd = self.values.mean(axis=0), self.values.std(axis=0)
        self.sample = rng.permutation(len(self.values))[: P["rows"]]
        self.views = views((self.values[self.sample] - self.centre) / self.sd, self.sd, rng)

    def scale(self, kind: str) -> np.ndarray:
        """What the columns are divided by. Round components stay round only if all are scaled alike."""
        return np.full_like(self.sd, self.sd.max()) if kind == "spherical" else self.sd

    def run(self, k: int, kind: str) -> tuple[Fit, float, np.ndarray]:
        """The best fit to the scaled rows, its log-likelihood in the data's units, and the posteriors."""
        n, d = self.values.shape
        if k > n:
            raise NoFit(f"undefined: only {n} distinct rows")
        if kind in ("full", "tied") and n <= d:
            raise NoFit("undefined: too few rows for so many columns")
        if k * rows_needed(kind, d) > n:
            raise NoFit("collapsed: a component has too few rows")
        scale = self.scale(kind)
        if d == 1 and kind != "tied":
            kind = "full"  # the same model by another name, which must not differ by the luck of the search
        best = self._best(k, kind, scale)
        if best is None:
            raise NoFit("collapsed: a component sits on tied values or too few rows")
        weights, means, covariances = best.fit
        order = np.lexsort(means[0].round(9).T[::-1])
        fit = Fit(
            weights[:, order], means[:, order], covariances if kind == "tied" else covariances[:, order]
        )
        posteriors = best.tau[0].T
        if self.spread:
            posteriors = e_step(Rows((self.recorded - self.centre) / scale, kind), fit)[1][0].T
            if len(np.unique(posteriors.argmax(axis=1))) < k:
                raise NoFit("collapsed: a component holds none of the recorded rows")
        return fit, float(best.loglik - n * np.log(scale).sum()), posteriors

    def _best(self, k: int, kind: str, scale: np.ndarray) -> Summit | None:
        rng = np.random.default_rng([self.seed, k])
        Z, steps = (self.values - self.centre) / scale, self.steps / scale
        rows, sample = Rows(Z, kind), Rows(Z[self.sample], kind)
        if k == 1:
            return finish(rows, np.ones((1, 1, len(Z))), steps)
        weight = 1 + len(sample.terms) / 100
        most = int(np.clip(P["work"] / (k * len(sample.Z) * weight), P["least"], P["most"]))
        best = race(sample, as_tau(partitions(self.views, k, kind, rng), k, most), steps)
        best = best and finish(rows, e_step(rows, best.fit)[1], steps)
        most = int(np.clip(P["mwork"] / (k * len(Z) * weight), P["mleast"], P["mmost"]))
        for _ in range(P["rounds"] if best else 0):
            log_density = e_step(rows, best.fit)[0][0]
            rival = race(rows, as_tau(moves(Z, log_density, best.tau[0], rng), k, most), steps, best.loglik)
            if not rival or rival.loglik < best.loglik + 0.1:
                break
            best = rival
        return best
