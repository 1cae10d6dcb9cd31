"""Get the best out of EM: a race between starts, moves from the winner, and a watch for collapse."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from .em import climb, e_step
from .gaussians import Fit, Rows, diagonals
from .starts import moves

MOST_ENTRANTS = 9  # starts or moves in one heat
WORK = 36_000  # rows x components x entrants in one heat: small tables can afford the most entrants
HEAT_STEPS = 10  # after fewer, the leader is too often not the best
LONE_STEPS = 3  # enough for the one move on a long table to show whether it has found a rare group
MOST_STEPS = 1000
ROUNDS = 2  # of moves
NEAR = 3  # log-likelihood; a move that ends its heat further behind the best is given up
TOLERANCE = 0.004  # EM has converged when a step gains less log-likelihood than this,
TOLERANCE_A_ROW = 1.5e-5  # plus this for each row
THIN = 3e-4  # a few rows with this share of the usual variance are an accident


class Summit(NamedTuple):
    """Where one start of EM ended."""

    fit: Fit
    loglik: float
    tau: np.ndarray


class Race:
    """EM on one set of rows for one candidate. ``grid`` has each column's rounding step."""

    def __init__(self, rows: Rows, k: int, grid: np.ndarray, rng: np.random.Generator, fewest: int = 3):
        n, d = rows.Z.shape
        self.rows, self.k, self.rng = rows, k, rng
        self.grid = grid.min() if rows.kind == "spherical" else grid
        self.rows_needed = {"full": d + 1, "tied": 1, "diag": 2, "spherical": 2}[rows.kind]
        self.tolerance = TOLERANCE + TOLERANCE_A_ROW * n
        products = 2 * d if rows.diagonal else d * d
        work = n * k * (1 + products / 100)  # a hundred products take as long as the rest of a step
        self.entrants = int(np.clip(WORK / work, fewest, MOST_ENTRANTS))

    def run(self, partitions: Iterable[np.ndarray]) -> Summit | None:
        """The best sound fit to be reached from these partitions, if there is one."""
        n = len(self.rows.Z)
        if self.k * self.rows_needed > n:
            return None
        if self.k == 1:
            return self._finish(np.ones((1, 1, n)))
        return self._improve(self._heat(partitions, -np.inf))

    def resume(self, fit: Fit) -> Summit | None:
        """Carry on from a fit to a sample of the rows. The first move finds a rare group that it missed."""
        return self._improve(self._finish(e_step(self.rows, fit)[1]))

    def _heat(self, partitions: Iterable[np.ndarray], to_beat: float) -> Summit | None:
        """Give each partition a few steps. Finish the leader, or the next if that one collapses."""
        labels = np.array(list(islice(partitions, self.entrants)))
        members = labels[:, None] == np.arange(self.k)[:, None]
        tau = members + 0.1 / labels.shape[1]  # a tenth of a row from everywhere lets tiny groups grow
        steps = HEAT_STEPS if self.entrants > 1 else LONE_STEPS
        fit, loglik, tau = climb(self.rows, tau, steps, self.tolerance)
        promising = self._sound(fit) & (loglik > to_beat)
        for i in np.argsort(-loglik.round(6), kind="stable"):
            if promising[i] and (summit := self._finish(tau[[i]])):
                return summit
        return None

    def _finish(self, tau: np.ndarray) -> Summit | None:
        fit, loglik, tau = climb(self.rows, tau, MOST_STEPS, self.tolerance)
        return Summit(fit, loglik[0], tau) if self._sound(fit) else None

    def _improve(self, best: Summit | None) -> Summit | None:
        if best is None or self.k == 1:
            return best
        for _ in range(ROUNDS):
            log_density, tau = e_step(self.rows, best.fit)
            rival = self._heat(moves(self.rows.Z, log_density[0], tau[0], self.rng), best.loglik - NEAR)
            if rival is None or rival.loglik < best.loglik + 10 * self.tolerance:  # the same summit again
                break
            best = rival
        return best

    def _sound(self, fit: Fit) -> np.ndarray:
        """False for each fit whose likelihood is an artefact of a component with next to no variance."""
        variances = widths = fit.covariances
        if not self.rows.diagonal:  # a width is a column's variance once the other columns are known
            variances, widths = diagonals(variances), 1 / diagonals(np.linalg.inv(variances))
        # A quarter of what rounding alone adds (step^2 / 12), plus what arithmetic leaves of zero.
        flat = widths < self.grid**2 / 48 + 1e-12 * variances + 1e-26
        usual = (fit.weights[..., None] * widths).sum(axis=1, keepdims=True)
        sizes = fit.weights[..., None] * len(self.rows.Z)
        accident = (sizes < 2 * self.rows_needed + 2) & (widths < THIN * usual)
        return ~(flat | accident | (sizes.round() < self.rows_needed)).any(axis=(1, 2))
