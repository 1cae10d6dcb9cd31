"""Undo coarse rounding, which a mixture would otherwise reward with a component on every value."""

import numpy as np
from scipy.special import ndtr, ndtri

COARSE = 0.1  # a column is coarse when more than this share of its pairs of rows are tied


def _tied_share(counts: np.ndarray) -> float:
    n = counts.sum()
    return float(counts @ (counts - 1) / (n * (n - 1))) if n > 1 else 1.0


def _humps(values: np.ndarray, counts: np.ndarray, step: float) -> np.ndarray:
    """Number the stretches of a histogram that an empty step or a clear dip keeps apart."""
    parted = np.diff(values) > 1.75 * step
    rim = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    for i in np.flatnonzero(rim - counts > 3 * np.sqrt(rim + counts)):  # three standard errors deep
        if counts[i] <= min(counts[i - 1], counts[i + 1]) and not parted[i - 1 : i + 1].any():
            parted[i - 1 if counts[i - 1] < counts[i + 1] else i] = True
    return np.append(0, parted.cumsum())


def _quantile(u: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Quantile u of a standard normal confined to (low, high)."""
    side = np.where(low > 0, -1, 1)  # the lower tail keeps its digits
    return np.clip(side * ndtri((1 - u) * ndtr(side * low) + u * ndtr(side * high)), low, high)


def _spread(values: np.ndarray, counts: np.ndarray, step: float) -> np.ndarray:
    """Sorted stand-ins for the rows: each value's rows fill its step, following a bell curve.

    Filling the steps evenly would leave a staircase, and BIC would buy components for its corners.
    The two end values of a scale also stand for everything beyond them.
    """
    humps = _humps(values, counts, step)
    reach = np.where(np.diff(values) > 1.75 * step, step, np.diff(values)) / 2
    low, high = np.append(-np.inf, values[1:] - reach), np.append(values[:-1] + reach, np.inf)
    share = counts / np.bincount(humps, counts)[humps]
    points = values + step * np.array([[-0.3], [0.3]])
    grid = (np.arange(50)[:, None] + 0.5) / 50
    for _ in range(10):  # fit each hump's curve to the points that the last curve gave
        mean = np.bincount(humps, share * points.mean(axis=0))[humps]
        sd = np.sqrt(np.bincount(humps, share * ((points - mean) ** 2).mean(axis=0)))[humps]
        a, b = (low - mean) / sd, (high - mean) / sd
        points = mean + sd * _quantile(grid, a, b)
    u = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
    return mean.repeat(counts) + sd.repeat(counts) * _quantile(u, a.repeat(counts), b.repeat(counts))


def unround(column: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float, bool]:
    """The column to fit, its rounding step (0 if it shows none), and whether it was spread over it."""
    ordered = np.sort(column)
    noise = 4 * np.spacing(np.abs(column).max())  # 0.1 + 0.2 is tied with 0.3
    first = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > noise)
    values, counts = ordered[first], np.diff(first, append=len(column))
    # One heap, such as many zeros among exact measurements, is not rounding.
    others = _tied_share(np.delete(counts, counts.argmax()))
    if len(values) < 2 or others == 0 or counts.max() == 1:
        return column, 0.0, False
    gaps, crowds = np.diff(values), np.minimum(counts[1:], counts[:-1])
    step = float(np.quantile(gaps, 0.4, weights=crowds, method="inverted_cdf"))
    if min(_tied_share(counts), others) <= COARSE:
        return column, step if len(values) < len(column) / 2 else 0.0, False
    shuffled = rng.permutation(len(column))  # the seed decides which tied row goes where
    result = np.empty(len(column))
    cells = np.searchsorted(values, column[shuffled], side="right")
    result[shuffled[cells.argsort(kind="stable")]] = values[0] + _spread(values - values[0], counts, step)
    return result, step, True
