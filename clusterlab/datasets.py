"""The lessons' data. Generated sets come as ``(X, groups)`` if they were built from groups, else as ``X``."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._core.checks import Seed


def load_penguins() -> pd.DataFrame:
    r"""The uncleaned table of :math:`n = 344` Palmer penguins, with text columns and missing values.

    Collected by Kristen Gorman and the Palmer Station LTER, and published under CC0 by Allison Horst,
    Alison Hill and Kristen Gorman as ``palmerpenguins``.

    Returns
    -------
    pandas.DataFrame
        A row for each penguin.

    Examples
    --------
    >>> load_penguins()["island"].nunique()
    3
    """
    # Our own copy, because conda-forge's build of palmerpenguins comes without the data.
    return pd.read_csv(Path(__file__).with_name("penguins.csv"))


def penguins(standardize: bool = False) -> pd.DataFrame:
    r"""Four measurements of the 342 Palmer penguins that have them all, with the species hidden.

    Parameters
    ----------
    standardize
        Whether to give :math:`(x - \bar x) / s` for each column.

    Returns
    -------
    pandas.DataFrame
        A row for each penguin.

    Examples
    --------
    >>> penguins().shape
    (342, 4)
    """
    X = load_penguins()[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]].dropna()
    if standardize:
        return ((X - X.mean()) / X.std(ddof=0)).rename(columns=lambda name: name.rsplit("_", 1)[0])
    return X


def blobs(centers: Any, n: Any = 100, sd: Any = 1.0, random_state: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    r"""Round Gaussian groups, :math:`N(\mu_k, \sigma_k^2 I)`.

    Parameters
    ----------
    centers
        Each group's mean.
    n, sd
        The number of rows and the standard deviation: one value, or one a group.
    random_state
        Seeds the draw.

    Returns
    -------
    X, groups : numpy.ndarray
        The rows, and the group that each was drawn from.

    Examples
    --------
    >>> X, groups = blobs([[0, 0], [5, 0]], n=[2, 3])
    >>> X.shape, groups.tolist()
    ((5, 2), [0, 0, 1, 1, 1])
    """
    centers = np.asarray(centers, dtype=float).reshape(len(centers), -1)
    groups = np.repeat(np.arange(len(centers)), n)
    spread = np.broadcast_to(sd, len(centers))[groups, None]
    return np.random.default_rng(random_state).normal(centers[groups], spread), groups


def moons(n: int = 150, noise: float = 0.06, random_state: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    r"""Two interlocking half circles of ``n`` rows each, :math:`\pm(\cos t - 1/2, \sin t - 1/4)`, plus noise.

    Parameters
    ----------
    n
        The number of rows in each.
    noise
        The standard deviation of the Gaussian noise.
    random_state
        Seeds the draw.

    Returns
    -------
    X, groups : numpy.ndarray
        The rows, and the group that each was drawn from.

    Examples
    --------
    >>> moons(50)[0].shape
    (100, 2)
    """
    t = np.linspace(0, np.pi, n)
    arc = np.column_stack([np.cos(t) - 0.5, np.sin(t) - 0.25])
    return np.random.default_rng(random_state).normal(np.vstack([arc, -arc]), noise), np.repeat([0, 1], n)


def rings(n: int = 150, noise: float = 0.1, random_state: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    r"""Two concentric rings of ``n`` rows each, :math:`r(\cos t, \sin t)` for r = 1 and 3, plus noise.

    Parameters
    ----------
    n
        The number of rows in each.
    noise
        The standard deviation of the Gaussian noise.
    random_state
        Seeds the draw.

    Returns
    -------
    X, groups : numpy.ndarray
        The rows, and the group that each was drawn from.

    Examples
    --------
    >>> rings(50)[0].shape
    (100, 2)
    """
    t = np.linspace(0, 2 * np.pi, n, endpoint=False)
    circle = np.column_stack([np.cos(t), np.sin(t)])
    X = np.random.default_rng(random_state).normal(np.vstack([circle, 3 * circle]), noise)
    return X, np.repeat([0, 1], n)


def gradient(n: int = 300, noise: float = 0.5, random_state: Seed = 0) -> np.ndarray:
    r"""One continuous band without groups: :math:`(t, t/2)` for t uniform on 0 to 10, plus noise.

    Parameters
    ----------
    n
        The number of rows.
    noise
        The standard deviation of the Gaussian noise.
    random_state
        Seeds the draw.

    Returns
    -------
    numpy.ndarray
        The rows.

    Examples
    --------
    >>> gradient(50).shape
    (50, 2)
    """
    rng = np.random.default_rng(random_state)
    return rng.normal(rng.uniform(0, 10, (n, 1)) * [1, 0.5], noise)
