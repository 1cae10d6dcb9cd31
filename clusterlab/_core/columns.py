"""Kinds of column that need care: constant, two-valued, or determined by the others."""

import numpy as np

FLAT = 1e-6  # an axis this much shorter than the longest is rounding error, even in single precision
FLAT_NEARBY = 0.02  # the same among a few close rows, whose spread is far smaller


def last_digits(X: np.ndarray) -> np.ndarray:
    """For each column, how far arithmetic alone can part two equal values, such as 0.3 and 0.1 + 0.2."""
    return 4 * np.spacing(abs(X).max(axis=0))


def constant_columns(X: np.ndarray) -> np.ndarray:
    """Which columns hold one value."""
    return np.ptp(X, axis=0) <= last_digits(X)


def two_valued(X: np.ndarray) -> np.ndarray:
    """Which columns hold at most two values."""
    return ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)


def _axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lengths and directions of the principal axes."""
    return np.linalg.svd(np.linalg.qr(Z - Z.mean(axis=0), mode="r"))[1:]


def collinear_columns(X: np.ndarray) -> np.ndarray:
    """Which columns are linear functions of one another. Needs more rows than columns, and none constant."""
    Z = (X - X[0]) / X.std(axis=0)
    lengths, axes = _axes(Z)
    involved = abs(axes[lengths < FLAT * lengths[0]]).sum(axis=0) > np.sqrt(FLAT)
    # Tight groups far apart also lie on a line, until seen from close by.
    nearby = np.linalg.norm(Z, axis=1).argsort()[: 3 * X.shape[1] + 3]
    lengths, _ = _axes(Z[nearby])
    return involved & (lengths[-1] <= FLAT_NEARBY * lengths[0])
