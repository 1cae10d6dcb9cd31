"""How often does each method claim clusters, on data with none and on data with some?

Prints the tables of docs/calibration.md. Run: python benchmarks/calibration.py [TABLE ...] [--seed N]
"""

import argparse
import itertools
from collections.abc import Callable

import joblib
import numpy as np
import pandas as pd
from designs import GAUSSIAN_GROUPS, NO_CLUSTERS, SHAPES
from numpy.random import Generator
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl

SAMPLES, COSTLY_SAMPLES = 200, 20  # of each design: for k-means labels, and for every other column
SHAPE_SAMPLES, REPORT_SAMPLES = 20, 3  # of each shape: with its own labels, and for the whole report
SIZES = list(itertools.product([100, 300, 1000, 3000], [1, 2, 5, 10, 50]))
KS = range(1, 7)


def k_means(X: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=3, random_state=0).fit_predict(X)


def rivals(X: np.ndarray) -> dict[str, bool]:
    """Whether each costly method claims clusters."""
    mixtures = cl.fit_mixtures(X, KS, n_jobs=1)
    labels = mixtures.best().labels
    sweep = cl.sweep_k(X, KS, estimator=KMeans(n_init=3), n_jobs=1)
    best = KMeans(sweep.silhouette_k, n_init=3)
    return {
        "valley, BIC's labels": len(set(labels)) > 1 and cl.valley_test(X, labels).verdict == "valley",
        "BIC": mixtures.best().k > 1,
        "ICL": mixtures.best("icl").k > 1,
        "silhouette": sweep.table["silhouette"].max() > 0.5,
        "gap": cl.gap_statistic(X, [1, 2], n_references=10, n_jobs=1).k > 1,  # K = 1 against 2 decides
        "PAC": cl.stability(X, best, n_resamples=20, resampling="subsample", n_jobs=1).pac < 0.1,
    }


def no_clusters(name: str, i: int, rng: Generator) -> dict[str, float]:
    n, d = SIZES[i % len(SIZES)]
    X = NO_CLUSTERS[name](rng, n, d)
    k = min(rng.integers(2, 9), len(np.unique(X, axis=0)))
    verdict = cl.valley_test(X, k_means(X, k)).verdict
    claims = {"valley, k-means": verdict == "valley"} | (rivals(X) if i < COSTLY_SAMPLES else {})
    return claims | {"called continuous": verdict == "continuous" if n >= 1000 else np.nan}


def gaussian_groups(name: str, i: int, rng: Generator) -> dict[str, float]:
    draw, k = GAUSSIAN_GROUPS[name]
    X = draw(rng, 300, (1, 2, 5, 10)[i % 4])
    verdict = cl.valley_test(X, k_means(X, k)).verdict
    claims = {"valley, k-means": verdict == "valley"} | (rivals(X) if i < COSTLY_SAMPLES else {})
    regrouped = len(cl.valley_test(X, k_means(X, 5)).groups) == k
    return claims | {"called continuous": verdict == "continuous", "K = 5 regrouped": regrouped}


def shapes(name: str, i: int, rng: Generator) -> dict[str, float]:
    groups = SHAPES[name](rng)
    X, truth = np.vstack(groups), np.repeat(range(len(groups)), [len(group) for group in groups])
    found = {"resolved, given labels": len(cl.valley_test(X, truth).groups) >= 0.9 * len(groups)}
    if i >= REPORT_SAMPLES:
        return found
    report = cl.validate(X, n_jobs=1)
    return found | {
        "valley, by default": bool(report.valley_found),
        "too many groups": report.clusters["group"].nunique() > len(groups),
        "ARI x 100, by default": adjusted_rand_score(truth, report.rows["group"].fillna(-1)),
        "HDBSCAN's": adjusted_rand_score(truth, HDBSCAN(15, copy=True).fit_predict(X)),
    }


TABLES: dict[str, tuple[Callable, dict, int]] = {
    "none": (no_clusters, NO_CLUSTERS, SAMPLES),
    "gaussian": (gaussian_groups, GAUSSIAN_GROUPS, SAMPLES),
    "shapes": (shapes, SHAPES, SHAPE_SAMPLES),
}


def study(one_sample: Callable, name: str, samples: int, seed: int) -> pd.Series:
    """One row of a table, in per cent."""
    found = [one_sample(name, i, np.random.default_rng([seed, i, *name.encode()])) for i in range(samples)]
    return 100 * pd.DataFrame(found).astype(float).mean()


def show(table: pd.DataFrame) -> None:
    print("\n| " + " | ".join(["% of samples", *table]) + " |")
    print("|---" + "|--:" * table.shape[1] + "|")
    for name, row in table.iterrows():
        print("| " + " | ".join([name, *(f"{round(value, 1):g}" for value in row)]) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--seed", type=int, default=2027)
    args = parser.parse_args()
    for one_sample, designs, samples in (TABLES[name] for name in args.tables or TABLES):
        tasks = (joblib.delayed(study)(one_sample, name, samples, args.seed) for name in designs)
        table = pd.DataFrame(joblib.Parallel(-1)(tasks), list(designs))
        table.loc["all"] = table.mean()
        show(table)


if __name__ == "__main__":
    main()
