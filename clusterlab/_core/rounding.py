"""Undo rounding and heaping, which would give a mixture a collapsed component on every tied value."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from .columns import FLAT, last_digits

COARSE = 0.1  # tied share of a column's pairs of rows: a five-point scale is above it, and iris below
USUAL_GAP = 0.4  # the quantile of the gaps that is taken for the step: below the median, as some are empty
EMPTY = 1.75  # steps; a wider gap between two values has an empty step in it
DIP = 3  # standard errors by which a histogram must dip to have two humps
HEAP_ROWS = 10  # a heap has at least this many rows,
HEAP_SHARE = 0.05  # and this share of all rows,
HEAP_HEIGHT = 8  # and this many times the rows of each value beside it (iris has a value with 4 times)
HEAP_WIDTH = 0.05  # of the column's standard deviation
HEAP_REACH = 0.2  # likewise; rows this close to a heap's bounding box are near it
CROWDED = 20  # columns; with more, no row is near another
RIDGE = 0.01  # added to the correlations when dealing, so that a repeated column is not followed blindly
NARROW = 0.4  # steps; a column that varies less, given the others, is mostly rounding error, whose sd is 0.29
SWEEPS = 2  # of dealing, so that each column is dealt against columns that have been dealt


def _tied_share(counts: np.ndarray) -> float:
    """The share of pairs of rows that are tied."""
    n = counts.sum()
    return float(counts @ (counts - 1) / (n * (n - 1))) if n > 1 else 1.0


def _step(values: np.ndarray, counts: np.ndarray) -> float:
    """The usual gap between neighbouring values, where the rows are."""
    gaps = np.diff(values)
    crowds = np.minimum(counts[1:], counts[:-1])
    return np.sort(gaps.repeat(crowds))[int(USUAL_GAP * crowds.sum())]


def _humps(values: np.ndarray, counts: np.ndarray, step: float) -> list[np.ndarray]:
    """The sorted rows, cut at each empty step and within each clear dip of their histogram."""
    parted = np.diff(values) > EMPTY * step
    cuts = counts.cumsum()[:-1][parted].tolist()
    for i in np.flatnonzero(~parted[1:] & ~parted[:-1]) + 1:
        left, low, right = counts[i - 1 : i + 2]
        rim = min(counts[:i].max(), counts[i:].max())
        if left > low <= right and rim - low > DIP * np.sqrt(rim + low):
            cuts.append(counts[:i].sum() + low * left // (left + right))
    return np.split(values.repeat(counts), np.unique(cuts).astype(int))


def _bell(hump: np.ndarray, step: float) -> np.ndarray:
    """Stand-ins for sorted, rounded rows: a bell curve, stretched to give each value its own count.

    Filling the steps evenly would leave a staircase, and BIC would buy components for its corners.
    """
    n = len(hump)
    scores = ndtri((np.arange(n) + 0.5) / n)
    changes = np.flatnonzero(np.diff(hump)) + 1
    if len(changes) == 0:
        return hump + scores * step / np.sqrt(12)  # the standard deviation of rounding
    borders = (hump[changes - 1] + hump[changes]) / 2
    at = ndtri(changes / n)
    sd = np.ptp(borders) / np.ptp(at) if len(changes) > 1 else step / 2
    beyond = scores - scores.clip(at[0], at[-1])  # the end values also stand for everything past them
    return np.interp(scores, at, borders) + sd * beyond


def _quantile(u: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Quantile u of a standard normal confined to (low, high)."""
    side = np.where(low > 0, -1, 1)  # the lower tail keeps its digits
    share = (1 - u) * ndtr(side * low) + u * ndtr(side * high)
    return np.clip(side * ndtri(share), low, high)


def _precision(X: np.ndarray, ridge: float) -> np.ndarray:
    """The inverse of the correlations. Its diagonal is 1 / the share of variance that the others leave."""
    return np.linalg.inv(np.corrcoef(X.T) + ridge * np.eye(X.shape[1]))


def _deal(spread: np.ndarray, recorded: np.ndarray, columns: np.ndarray, rng: np.random.Generator) -> None:
    """Deal each value's stand-ins among its rows again, in the order that the other columns predict.

    Dealt blindly, they bend the relation between columns, and BIC cuts a survey of one trait into groups.
    """
    Z = (spread - spread.mean(axis=0)) / spread.std(axis=0)
    precision = _precision(Z, RIDGE)
    for j in columns:
        expected = Z[:, j] - Z @ precision[j] / precision[j, j]
        error = precision[j, j] ** -0.5
        points, ordered = np.sort(Z[:, j]), np.sort(recorded[:, j])
        low = points[ordered.searchsorted(recorded[:, j])]
        high = points[ordered.searchsorted(recorded[:, j], side="right") - 1]
        draws = _quantile(rng.random(len(Z)), (low - expected) / error, (high - expected) / error)
        order = (expected + error * draws).argsort()
        spread[order, j] = np.sort(spread[:, j])
        Z[order, j] = points


def _heaps(X: np.ndarray, cells: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    """The rows of each value that many share, unless other rows are near to keep a component wide."""
    beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    fewest = max(HEAP_ROWS, HEAP_SHARE * len(X))
    for cell in np.flatnonzero(counts >= np.maximum(HEAP_HEIGHT * beside, fewest)):
        heap = cells == cell
        near = 0
        if X.shape[1] <= CROWDED:
            outside = X[~heap] - X[~heap].clip(X[heap].min(axis=0), X[heap].max(axis=0))
            near = (abs(outside) < HEAP_REACH * X.std(axis=0)).all(axis=1).sum()
        if near < counts[cell] / 2:
            yield heap


def unround(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values to fit, each finely rounded column's step, and the width over which ties were spread."""
    n, d = X.shape
    ordered = np.sort(X, axis=0)
    gaps = np.diff(ordered, axis=0, prepend=-np.inf)
    noise = last_digits(X)
    is_new = gaps > noise
    result, recorded = X.copy(order="F"), X.copy(order="F")
    steps, widths, coarse = np.zeros(d), np.zeros(d), np.zeros(d, dtype=bool)
    run = int(np.clip(COARSE * n, 1, HEAP_ROWS - 1))  # a coarse column or a heap has a longer run of ties
    has_run = (ordered[run:] - ordered[:-run] <= noise).any(axis=0)
    n_values = is_new.sum(axis=0)
    for j in np.flatnonzero((has_run | (n_values < n / 2)) & (n_values > 1)):
        values = ordered[is_new[:, j], j]
        recorded[:, j] = cells = values.searchsorted(X[:, j], side="right") - 1
        counts = np.bincount(cells)
        # One heap, such as many zeros among exact measurements, is not rounding.
        coarse[j] = min(_tied_share(counts), _tied_share(np.sort(counts)[:-1])) > COARSE
        if coarse[j]:
            widths[j] = step = _step(values, counts)
            points = np.concatenate([_bell(hump, step) for hump in _humps(values, counts, step)])
            result[np.lexsort([rng.random(size=(n,)), cells]), j] = np.sort(points)
            continue
        if len(values) < (n - counts.max()) / 2:
            steps[j] = _step(values, counts)
        for heap in _heaps(X, cells, counts):
            widths[j] = max(HEAP_WIDTH * X[:, j].std(), steps[j] / 2)
            result[heap, j] += rng.normal(0, widths[j], heap.sum())
    if not 1 < d < n / 2:  # with more columns, their relations are too uncertain to use
        return result, steps, widths
    # A column that others fix to within its rounding, as Celsius does Fahrenheit, is coarse given them.
    finely_tied = ~coarse & (n_values < n)
    if finely_tied.any():
        finest = gaps.min(axis=0, where=is_new, initial=np.inf)
        free = result.std(axis=0) / np.sqrt(_precision(result, FLAT**2).diagonal())  # sd, given the others
        for j in np.flatnonzero(finely_tied & (free < NARROW * finest)):
            widths[j] = finest[j] / 2
            result[:, j] += rng.normal(0, widths[j], n)
    if coarse.any():
        for _ in range(SWEEPS):
            _deal(result, recorded, np.flatnonzero(coarse), rng)
    return result, steps, widths
