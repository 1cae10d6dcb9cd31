"""Get one table ready for mixtures, and search it for the best sound fit of each candidate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .checks import Table, sample_rows
from .columns import collinear_columns, constant_columns
from .em import e_step
from .gaussians import Fit, Rows
from .race import Race, Summit
from .rounding import unround
from .starts import Starts, random_slices
from .text import some

MOST_COLUMNS = 5000
SHORT = 30  # rows. In shorter samples of plain noise, BIC usually buys a component for a few chance rows,
FEWEST_ROWS = 6  # so there each component must hold this many
SAMPLE_ROWS = 1000  # starts race on at most this many rows, and the winner is finished on all


class NoFit(ValueError):
    """A candidate has no sound fit. The message is its status."""


def _check_columns(X: np.ndarray, names: pd.Index, kinds: list[str]) -> None:
    if len(names) > MOST_COLUMNS:
        raise ValueError(
            f"X has {len(names):,} columns, and mixtures are fitted to at most {MOST_COLUMNS:,}. "
            "Choose among them or reduce them first, for example with PCA."
        )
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


def _sizes(tau: np.ndarray) -> np.ndarray:
    """How many rows each component labels."""
    return np.bincount(tau[0].argmax(axis=0), minlength=tau.shape[1])


class Search:
    """A table's ``counted`` rows, made ready once for any K and for the covariance types in ``kinds``."""

    def __init__(self, table: Table, counted: np.ndarray, kinds: list[str], seed: int) -> None:
        # Posteriors are computed on demand, so they need rows that the caller cannot change later.
        self.table = replace(table, values=table.values.copy())
        self.seed = seed
        self.recorded = table.values[counted]
        _check_columns(self.recorded, table.columns, kinds)
        rng = np.random.default_rng(seed)
        # A stream of its own, or data simulated with this same seed would get its own noise added again.
        values, self.steps, widths = unround(self.recorded, rng.spawn(1)[0])
        self.spread = {table.columns[j]: float(widths[j]) for j in np.flatnonzero(widths)}
        self.centre, self.sd = values.mean(axis=0), values.std(axis=0)
        self.centred = values - self.centre
        self.sample = sample_rows(len(values), SAMPLE_ROWS, rng)
        self.n_distinct = len({row.tobytes() for row in self.recorded})
        self.starts = Starts(self.centred[self.sample] / self.sd, self.sd, rng)

    def scale(self, kind: str) -> np.ndarray:
        """What the columns are divided by. Round components stay round only if all are scaled alike."""
        return np.full_like(self.sd, self.sd.max()) if kind == "spherical" else self.sd

    def run(self, k: int, kind: str, choosing_k: bool) -> tuple[Fit, float, np.ndarray]:
        """The best fit to the scaled rows, its log-likelihood in the data's units, and the posteriors.

        While ``choosing_k``, fits that BIC is known to overrate are refused too.
        """
        n, d = self.centred.shape
        scale = self.scale(kind)
        if k > self.n_distinct:
            raise NoFit(f"undefined: only {self.n_distinct} distinct rows")
        if kind in ("full", "tied") and n <= d:
            raise NoFit("undefined: too few rows for so many columns")
        if d == 1 and kind != "tied":
            kind = "full"  # the same model by another name, which must not differ by the luck of the search
        best = self._best(k, kind, scale)
        if best is None:
            raise NoFit("collapsed: a component sits on tied values or too few rows")
        tau = best.tau
        if self.spread:
            _, tau = e_step(Rows((self.recorded - self.centre) / scale, kind), best.fit)
        if choosing_k and k > 1:
            if n < SHORT and _sizes(tau).min() < FEWEST_ROWS:
                raise NoFit(f"undefined: too few rows to say, as a component would have under {FEWEST_ROWS}")
            if self.spread and (_sizes(tau) <= _sizes(best.tau) / 2).any():
                raise NoFit("collapsed: a component fits the spread ties, and few of the recorded rows")
        return best.fit.ordered(), float(best.loglik - n * np.log(scale).sum()), tau[0].T

    def _best(self, k: int, kind: str, scale: np.ndarray) -> Summit | None:
        rng = np.random.default_rng([self.seed, k])  # so that no candidate depends on the others
        Z, steps = self.centred / scale, self.steps / scale
        race = Race(Rows(Z[self.sample], kind), k, steps, rng)
        best = race.run(self.starts.partitions(k, kind))
        if len(Z) > SAMPLE_ROWS:
            race = Race(Rows(Z, kind), k, steps, rng, fewest=1)
            best = best and race.resume(best.fit)
        return best or race.run(random_slices(Z, k, rng))
