"""Generated data for the calibration study: clouds without clusters, and groups of many shapes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

Sampler = Callable[[Generator, int, int], np.ndarray]  # draws n rows of d columns


def embed(rng: Generator, points: np.ndarray, d: int, noise: float) -> np.ndarray:
    """Pad to d columns, add Gaussian noise to each and, half the time, rotate."""
    X = np.pad(points, [(0, 0), (0, max(0, d - points.shape[1]))])
    X = X + noise * rng.normal(size=X.shape)
    return X @ np.linalg.qr(rng.normal(size=(X.shape[1],) * 2))[0] if rng.random() < 0.5 else X


def band(*coordinates: Callable) -> Sampler:
    """An even spread of t over (-1, 1), laid along a curve."""

    def draw(rng: Generator, n: int, d: int) -> np.ndarray:
        t = rng.uniform(-1, 1, n)
        return embed(rng, np.column_stack([f(t) for f in coordinates]), d, rng.choice([0.03, 0.1, 0.2]))

    return draw


def arc(degrees: float) -> Sampler:
    return band(lambda t: np.cos(np.radians(degrees / 2 * t)), lambda t: np.sin(np.radians(degrees / 2 * t)))


def coil(t: np.ndarray) -> np.ndarray:
    """Two turns of a spiral, 1 apart, at an even pace for t from -1 to 1, as complex numbers."""
    radius = np.sqrt(5 + 4 * t)
    return radius * np.exp(2j * np.pi * radius)


def survey(rng: Generator, n: int, d: int) -> np.ndarray:
    shared = rng.choice([0, 0.5, 0.8])
    answers = np.sqrt(shared) * rng.normal(size=(n, 1)) + np.sqrt(1 - shared) * rng.normal(size=(n, d))
    return np.clip(np.round(answers + rng.uniform(2.7, 3.5, d)), 1, 5)


def groups(centres: ArrayLike, shares: list[float] | None = None) -> Sampler:
    """Gaussian groups with a standard deviation of 1."""
    return lambda rng, n, d: embed(rng, rng.choice(centres, n, p=shares), d, 1)


NO_CLUSTERS = {
    "Gaussian": lambda rng, n, d: rng.normal(size=(n, d)) @ rng.normal(size=(d, d)),
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "mildly skewed (gamma)": lambda rng, n, d: rng.gamma(4, size=(n, d)),
    "skewed (lognormal)": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "heavy-tailed (t, 3 df)": lambda rng, n, d: rng.standard_t(3, (n, d)),
    "rounded Gaussian": lambda rng, n, d: np.round(rng.normal(size=(n, d)) * rng.choice([0.6, 1, 2])),
    "five-point scales": survey,
    "straight gradient": band(lambda t: t),
    "parabola": band(lambda t: t, lambda t: 2 * t**2),
    "half circle": arc(180),
    "horseshoe (270°)": arc(270),
    "full sine wave": band(lambda t: np.pi * t, lambda t: np.sin(np.pi * t)),
    "ring": arc(360),
    "spiral": band(lambda t: coil(t).real, lambda t: coil(t).imag),
}
GAUSSIAN_GROUPS = {  # the sampler and its number of groups
    "two, 4 sd apart": (groups([[0], [4]]), 2),
    "two, 85:15, 6 sd apart": (groups([[0], [6]], [0.85, 0.15]), 2),
    "three, each 4 sd apart": (groups([[0, 0], [4, 0], [2, 12**0.5]]), 3),
    "four, each 4 sd apart": (groups(np.eye(4) * 8**0.5), 4),
    "two, 3 sd apart": (groups([[0], [3]]), 2),
}


def curve(rng: Generator, n: int, shape: Callable, noise: float) -> np.ndarray:
    """Rows along ``shape(t)``, a complex number for each t from -1 to 1."""
    z = shape(rng.uniform(-1, 1, n))
    return rng.normal(np.c_[z.real, z.imag], noise)


def circle(rng: Generator, n: int, radius: float, noise: float) -> np.ndarray:
    return curve(rng, n, lambda t: radius * np.exp(1j * np.pi * t), noise)


def moon(rng: Generator, n: int) -> np.ndarray:
    return curve(rng, n, lambda t: 1j * np.exp(0.5j * np.pi * t) - 0.5 - 0.25j, 0.07)


def blob(rng: Generator, n: int, centre: ArrayLike, sd: ArrayLike = 1.0) -> np.ndarray:
    return rng.normal(centre, sd, (n, np.size(centre)))


def box(rng: Generator, n: int, low: ArrayLike, high: ArrayLike) -> np.ndarray:
    return rng.uniform(low, high, (n, 2))


def link(rng: Generator) -> np.ndarray:
    return np.c_[circle(rng, 400, 1, 0.08), rng.normal(0, 0.08, 400)]


def noisy_rings(rng: Generator) -> list[np.ndarray]:
    """The scattered rows count with the nearer ring."""
    X = np.vstack([circle(rng, 400, 1, 0.15), circle(rng, 600, 4, 0.15), box(rng, 80, -5, 5)])
    inner = np.linalg.norm(X, axis=1) < 2.5
    return [X[inner], X[~inner]]


SHAPES: dict[str, Callable[[Generator], list[np.ndarray]]] = {  # each draws a list of groups
    "two moons": lambda rng: [moon(rng, 200), -moon(rng, 200)],
    "a dense and a sparse moon": lambda rng: [moon(rng, 400), -moon(rng, 100)],
    "two spirals": lambda rng: [curve(rng, 500, coil, 0.04), -curve(rng, 500, coil, 0.04)],
    "four waves": lambda rng: [
        curve(rng, 400, lambda t: 3 * t + 1j * np.sin(3 * t), 0.07) + [0, y] for y in range(4)
    ],
    "two chain links, 3 columns": lambda rng: [link(rng), link(rng)[:, [0, 2, 1]] + [1, 0, 0]],
    "three nested rings": lambda rng: [circle(rng, 200 * r, r, 0.08) for r in (1, 2, 3)],
    "a blob in a ring": lambda rng: [blob(rng, 100, [0, 0], 0.4), circle(rng, 200, 2.5, 0.15)],
    "two rings among scattered rows": noisy_rings,
    "two slabs with a narrow gap": lambda rng: [box(rng, 400, 0, [1, 2]) + [x, 0] for x in (0, 1.2)],
    "long, parallel groups": lambda rng: [
        blob(rng, 150, [0, y], [10, 1]) @ [[1, 1], [-1, 1]] for y in (0, 7, 14)
    ],
    "tight beside diffuse": lambda rng: [blob(rng, 100, [0, 0], 0.1), blob(rng, 150, [4, 0])],
    "2,000, 100 and 40 rows": lambda rng: [
        blob(rng, 2000, [0, 0]),
        blob(rng, 100, [9, 0]),
        blob(rng, 40, [0, 9]),
    ],
    "five segments in 200 rows": lambda rng: [
        blob(rng, 80, [0, 0], 0.7),
        *(blob(rng, 30, [x, y], [1.1, 0.9]) for x in (-4, 4) for y in (-4, 4)),
    ],
    "15 groups, 6 sd apart": lambda rng: [blob(rng, 40, 6 * np.array(divmod(i, 5))) for i in range(15)],
    "30 groups, 5 sd apart": lambda rng: [blob(rng, 100, 5 * np.array(divmod(i, 6))) for i in range(30)],
    "12 groups, 10 columns": lambda rng: [blob(rng, 80, centre) for centre in rng.normal(0, 3, (12, 10))],
}
