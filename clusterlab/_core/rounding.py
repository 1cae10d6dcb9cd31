"""Undo rounding, which would give a mixture a component, and the valley test a peak, on every value."""

import numpy as np
from scipy.special import ndtr, ndtri

COARSE = 0.1  # a column is coarse when more than this share of its pairs of rows are tied
SWEEPS = 2


def _tied_share(counts: np.ndarray) -> float:
    n = counts.sum()
    return float(counts @ (counts - 1) / (n * (n - 1))) if n > 1 else 1.0


def _dips(counts: np.ndarray) -> np.ndarray:
    """Where a histogram has a low point at least three standard errors below the peaks on both sides."""
    rim = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    lowest = (counts < np.roll(counts, 1)) & (counts <= np.roll(counts, -1))
    return lowest & (rim - counts > 3 * np.sqrt(rim + counts))


def _quantile(u: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Quantile u of a standard normal confined to (low, high)."""
    side = np.where(low > 0, -1, 1)  # the lower tail keeps its digits
    return np.clip(side * ndtri((1 - u) * ndtr(side * low) + u * ndtr(side * high)), low, high)


def _spread(values: np.ndarray, counts: np.ndarray, step: float) -> np.ndarray:
    """Sorted stand-ins for the rows: each value's rows fill its step, following a bell curve.

    Filling the steps evenly would leave a staircase, and BIC would buy components for its corners.
    The two end values of a scale also stand for everything beyond them.
    """
    parted = np.diff(values) > 1.75 * step
    reach = np.where(parted, step, np.diff(values)) / 2
    low, high = np.append(-np.inf, values[1:] - reach), np.append(values[:-1] + reach, np.inf)
    # Each hump of the histogram gets its own curve. Humps end at an empty step, or share a dip's rows.
    dips = _dips(counts) & ~np.append(parted, True) & ~np.append(True, parted)
    left = np.where(dips, counts * np.roll(counts, 1) // (np.roll(counts, 1) + np.roll(counts, -1)), 0)
    halves = np.column_stack([left, counts - left]).ravel()
    humps = np.column_stack([np.append(False, parted), dips]).ravel().cumsum()[halves > 0]
    counts, values, low, high = halves[halves > 0], *(x.repeat(2)[halves > 0] for x in (values, low, high))
    share = counts / np.bincount(humps, counts)[humps]
    points = values + step * np.array([[-0.3], [0.3]])
    grid = (np.arange(50)[:, None] + 0.5) / 50
    for _ in range(10):  # fit each hump's curve to the points that the last curve gave
        mean = np.bincount(humps, share * points.mean(axis=0))[humps]
        sd = np.sqrt(np.bincount(humps, share * ((points - mean) ** 2).mean(axis=0)))[humps]
        a, b = (low - mean) / sd, (high - mean) / sd
        points = mean + sd * _quantile(grid, a, b)
    u = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
    return np.sort(mean.repeat(counts) + sd.repeat(counts) * _quantile(u, a.repeat(counts), b.repeat(counts)))


def _grid(column: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, bool]:
    """A column's distinct values, their counts, its rounding step (0 if none), and if it is coarse."""
    ordered = np.sort(column)
    noise = 4 * np.spacing(np.abs(column).max())  # 0.1 + 0.2 is tied with 0.3
    first = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > noise)
    values, counts = ordered[first], np.diff(first, append=len(column))
    # One heap, such as many zeros among exact measurements, is not rounding.
    ties = min(_tied_share(counts), _tied_share(np.delete(counts, counts.argmax())))
    if len(values) < 2 or ties <= COARSE and len(values) >= len(column) / 2:
        return values, counts, 0.0, False
    gaps, crowds = np.diff(values), np.minimum(counts[1:], counts[:-1])
    return values, counts, float(np.quantile(gaps, 0.4, weights=crowds, method="inverted_cdf")), ties > COARSE


def unround(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values to fit, each column's rounding step, and which columns were spread over theirs."""
    values, counts, steps, coarse = zip(*map(_grid, X.T), strict=True)
    result, columns = X.copy(order="F"), {}
    for j in np.flatnonzero(coarse):
        points = values[j][0] + _spread(values[j] - values[j][0], counts[j], steps[j])
        cells = np.searchsorted(values[j], X[:, j], side="right") - 1
        result[(cells + rng.random(len(X)) / 2).argsort(), j] = points
        columns[j] = cells, points
    # Deal each value's points again, as the other columns predict. Dealt blindly, they would bend the
    # relation between columns, and BIC would cut a survey with one underlying trait into groups.
    for _ in range(SWEEPS * (len(columns) > 0 and 1 < X.shape[1] < len(X) / 2)):
        centre, sd = result.mean(axis=0), result.std(axis=0)
        Z = (result - centre) / sd
        precision = np.linalg.inv(Z.T @ Z / len(Z) + 0.01 * np.eye(X.shape[1]))
        for j, (cells, points) in columns.items():
            expected, error = Z[:, j] - Z @ precision[j] / precision[j, j], precision[j, j] ** -0.5
            z, ends = (points - centre[j]) / sd[j], counts[j].cumsum()
            low, high = ((z[at][cells] - expected) / error for at in (ends - counts[j], ends - 1))
            order = (expected + error * _quantile(rng.random(len(X)), low, high)).argsort()
            result[order, j], Z[order, j] = points, z
    return result, np.array(steps), np.array(coarse)


def jitter_ties(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Standardise, and spread every tied value evenly over its step, or each step would pass for a valley.

    Unlike ``unround`` it treats fine columns too, and assumes no bell curve, which could fill a valley in.
    """
    X = X - np.median(X, axis=0)
    X = np.round(X / X.std(axis=0), 12)  # 0.1 + 0.2 is tied with 0.3
    # Draws as correlated as the columns: independent ones would turn near-copies into a string of beads.
    root = np.linalg.qr(X - X.mean(axis=0), mode="r") / np.sqrt(len(X))
    draws = ndtr(rng.standard_normal((len(X), len(root))) @ root)
    for column, draw in zip(X.T, draws.T, strict=True):
        values, which, ties = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) > 1:
            gaps = np.pad(np.diff(values), 1, mode="reflect")
            # A gap much wider than those beside it is empty space, not a step.
            steps = np.pad(np.minimum(gaps[1:-1], 2 * np.maximum(gaps[:-2], gaps[2:])), 1, mode="edge")
            column += (ties[which] > 1) * (draw * steps[which + 1] - (1 - draw) * steps[which]) / 2
    return X
