"""Keep the valley test from mistaking a bend in a continuous band for a drop in density.

A curved band crosses the middle window squarely and the end windows at a slant, so the ends hold more rows
without being denser. Distances to near rows, in the plane of the bend, show this.
"""

import numpy as np
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd

from .columns import FLAT

NO_BEND = (1.0, 1.0)
REACH = 1.5  # from the middle, in lengths of the line: both clusters, without their far tails
MOST_ROWS, MOST_COLUMNS = 3000, 50  # ample for one direction and one ratio
FEWEST_ROWS = 4  # in each window, for a mean and its error; an emptier middle is not the work of a bend
SLICE_EDGES = np.linspace(-0.2, 1.2, 8)  # fine enough to follow one period of a wave
STRAIGHTENINGS = 3  # shuffles that stand for the rows without their bend; a mean is steadier than one
SHUFFLES = 39  # so that chance passes for a change in the mean, or in the spread, once in 40 times
NEIGHBORS = 7  # fewer give a noisy density, and more reach beyond the width of a band
CAUTION = 2  # a thin band, or a rough direction, shows only about half of its bend


def _changing(slices: np.ndarray, across: np.ndarray, of_spread: bool) -> tuple[float, np.ndarray]:
    """How much, and in which direction most, the mean or the spread of ``across`` differs between slices."""
    overall = across.T @ across / len(across)
    total = np.zeros_like(overall)
    for number in np.unique(slices):
        rows = across[slices == number]
        change = rows.T @ rows / len(rows) - overall if of_spread else rows.mean(axis=0, keepdims=True)
        total += len(rows) * change.T @ change
    values, vectors = np.linalg.eigh(total)
    return values[-1], vectors[:, -1]


def _bent_direction(position: np.ndarray, across: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The direction in which the rows swing aside, as in an arc, or else swell, as in a ring, if they do."""
    slices = np.digitize(position, SLICE_EDGES)
    for of_spread in (False, True):
        change, direction = _changing(slices, across, of_spread)
        by_chance = (_changing(rng.permutation(slices), across, of_spread)[0] for _ in range(SHUFFLES))
        if all(change > other for other in by_chance):
            return direction
    return None


def _log_density(position: np.ndarray, aside: np.ndarray) -> np.ndarray:
    plane = np.column_stack([position / position.std(), aside / aside.std()])
    return -2 * np.log(KDTree(plane).query(plane, k=NEIGHBORS)[0][:, -1] + 1e-12)


def bend_factors(
    position: np.ndarray, windows: np.ndarray, across: np.ndarray, rng: np.random.Generator
) -> tuple[float, ...]:
    """For each end window, the factor by which a bend may have overfilled it, compared with the middle.

    Rows have a ``position`` on the line and offsets ``across`` it. ``windows`` marks the rows in each.
    """
    sample = rng.permutation(np.flatnonzero(np.abs(position - 0.5) < REACH))[:MOST_ROWS]
    position = position[sample]
    windows = windows[:, sample]
    across = across[sample] - across[sample].mean(axis=0)
    if windows.sum(axis=1).min() < FEWEST_ROWS or across.std() < FLAT:
        return NO_BEND
    if across.shape[1] > MOST_COLUMNS:
        across = across @ randomized_svd(across, MOST_COLUMNS, n_iter=2, random_state=0)[2].T
    direction = _bent_direction(position, across, rng)
    if direction is None:
        return NO_BEND

    aside = across @ direction
    bent = _log_density(position, aside)
    shuffled = [_log_density(position, rng.permutation(aside)) for _ in range(STRAIGHTENINGS)]
    straight = np.mean(shuffled, axis=0)
    gain = np.array([(bent - straight)[window].mean() for window in windows])
    return tuple(np.exp(CAUTION * (gain[1] - gain[::2]).clip(0)))
