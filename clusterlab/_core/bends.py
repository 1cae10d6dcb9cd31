"""Keep the valley test from mistaking a bend in a continuous band for a drop in density."""

import numpy as np
from scipy import stats
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd


def _changing(slices: np.ndarray, across: np.ndarray) -> tuple[float, np.ndarray]:
    """How much, and in which direction most, the mean and spread of ``across`` differ between slices."""
    overall, total = across.T @ across / len(across), np.zeros((across.shape[1],) * 2)
    for rows in (across[slices == s] for s in np.unique(slices)):
        shift, stretch = rows.mean(axis=0), rows.T @ rows / len(rows) - overall
        total += len(rows) * (np.outer(shift, shift) + stretch @ stretch / overall.trace())
    values, vectors = np.linalg.eigh(total)
    return values[-1], vectors[:, -1]


def bend_factors(
    position: np.ndarray, across: np.ndarray, windows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each end, the factor by which a bend in the data makes the middle look sparser than it is.

    A curved band crosses the middle window squarely and the end windows at a slant, so the ends hold
    more rows without being denser. Distances to near rows, in the plane of the bend, show this.
    ``windows`` marks the rows at the first end, in the middle and at the second end.
    """
    sample = rng.permutation(np.flatnonzero(np.abs(position - 0.5) < 1.5))[:3000]
    position, across = position[sample], across[sample] - across[sample].mean(axis=0)
    windows = windows[:, sample]
    if windows.sum(axis=1).min() < 4 or across.std() < 1e-6:
        return np.ones(2)
    if across.shape[1] > 50:
        across = across @ randomized_svd(across, 50, n_iter=2, random_state=0)[2].T
    slices = np.digitize(position, np.linspace(-0.2, 1.2, 8))
    change, direction = _changing(slices, across)
    if any(_changing(rng.permutation(slices), across)[0] >= change for _ in range(30)):
        return np.ones(2)  # shuffled rows bend as much

    def log_density(aside: np.ndarray) -> np.ndarray:
        plane = stats.zscore(np.c_[position, aside])
        return -2 * np.log(KDTree(plane).query(plane, k=7)[0][:, -1] + 1e-12)

    bent = log_density(across @ direction)
    straight = np.mean([log_density(rng.permutation(across @ direction)) for _ in range(3)], axis=0)
    gain, error = np.transpose([((bent - straight)[w].mean(), stats.sem(bent[w])) for w in windows])
    return np.exp(np.maximum(gain[1] - gain[::2] + np.hypot(error[1], error[::2]), 0))
