"""How often does each method claim clusters, on data with none and on data with some?

Prints the tables of docs/calibration.md. Run: python benchmarks/calibration.py [--seed N]
"""

import argparse
import itertools
import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from clusterlab._core.parallel import one_thread
from clusterlab.mixtures import fit_mixtures
from clusterlab.references import gap_statistic
from clusterlab.resampling import stability
from clusterlab.sweep import sweep_k
from clusterlab.valleys import valley_test

SAMPLES, COSTLY_SAMPLES = 200, 20  # of each shape: for k-means labels, and for every other column
KS = range(1, 7)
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
    "skewed (lognormal)": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "heavy-tailed (t, 3 df)": lambda rng, n, d: rng.standard_t(3, (n, d)),
    "rounded Gaussian": lambda rng, n, d: np.round(rng.normal(size=(n, d)) * rng.choice([0.6, 1, 2])),
    "five-point scales": survey,
    "straight gradient": band(lambda t: t),
    "parabola": band(lambda t: t, lambda t: 2 * t**2),
    "half circle": arc(180),
    "horseshoe (270°)": arc(270),
    "full sine wave": band(lambda t: np.pi * t, lambda t: np.sin(np.pi * t)),
}
CLUSTERS = {  # the sampler and its number of groups
    "two, 4 sd apart": (groups([[0], [4]]), 2),
    "two, 85:15, 6 sd apart": (groups([[0], [6]], [0.85, 0.15]), 2),
    "three, each 4 sd apart": (groups([[0, 0], [4, 0], [2, 12**0.5]]), 3),
    "four, each 4 sd apart": (groups(np.eye(4) * 8**0.5), 4),
    "two, 3 sd apart": (groups([[0], [3]]), 2),
}


def n_groups(X: np.ndarray, labels: np.ndarray) -> int:
    return len(valley_test(X, labels).groups) if len(set(labels)) > 1 else 1


def k_means(X: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=3, random_state=0).fit_predict(X)


def rivals(X: np.ndarray) -> dict[str, bool]:
    """Whether each costly method claims clusters."""
    mixtures = fit_mixtures(X, KS, n_jobs=1)
    sweep = sweep_k(X, KS, estimator=KMeans(n_init=3), n_jobs=1)
    refits = stability(X, KMeans(sweep.silhouette_k, n_init=3), n_resamples=20, n_jobs=1)
    return {
        "valley, BIC's labels": n_groups(X, mixtures.best().labels) > 1,
        "BIC": mixtures.best().k > 1,
        "ICL": mixtures.best("icl").k > 1,
        "silhouette": sweep.table["silhouette"].max() > 0.5,
        "gap": gap_statistic(X, range(1, 3), n_references=10, n_jobs=1).k > 1,  # K = 1 against 2 decides
        "PAC": refits.pac < 0.1,
    }


def study(seed: int, name: str, draw: Sampler, sizes: Sequence[tuple], k: int | None = None) -> pd.Series:
    """One row of a table. Without a known ``k``, k-means gets a random K from 2 to 8."""
    claims = []
    for i, (n, d) in zip(range(SAMPLES), itertools.cycle(sizes)):
        rng = np.random.default_rng([seed, i, *name.encode()])
        X = draw(rng, n, d)
        cut = k or min(rng.integers(2, 9), len(np.unique(X, axis=0)))
        claim = {"valley, k-means": n_groups(X, k_means(X, cut)) > 1}
        claim |= rivals(X) if i < COSTLY_SAMPLES else {}
        claims.append(claim | ({"K = 5 regrouped": n_groups(X, k_means(X, 5)) == k} if k else {}))
    return 100 * pd.DataFrame(claims).astype(float).mean()


def show(table: pd.DataFrame) -> None:
    print(
        "",
        "| " + " | ".join(["% of samples", *table]) + " |",
        "|---" + "|--:" * table.shape[1] + "|",
        sep="\n",
    )
    for name, row in table.iterrows():
        print("| " + " | ".join([name, *(f"{round(value, 1):g}" for value in row)]) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    sizes = list(itertools.product([100, 300, 1000, 3000], [1, 2, 5, 10, 50]))
    table = pd.DataFrame({name: study(seed, name, draw, sizes) for name, draw in NO_CLUSTERS.items()}).T
    table.loc["all"] = table.mean()
    show(table)
    sizes = [(300, d) for d in (1, 2, 5, 10)]
    show(pd.DataFrame({name: study(seed, name, draw, sizes, k) for name, (draw, k) in CLUSTERS.items()}).T)
    print(f"\n{time.process_time() / 60:.1f} CPU minutes")


if __name__ == "__main__":
    with one_thread():
        main()
