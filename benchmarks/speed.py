"""Time clusterlab beside its peers, check that the answers agree, and print Markdown tables.

Every contestant runs in a fresh process. Name rows to run only those, as in ``speed.py silhouette``.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

# carve-validate needs Python 3.12 and older libraries, so it gets an environment of its own.
CARVE = ["uv", "run", "-q", "--no-project", "--isolated", "-p3.12", "--with=carve-validate,psutil", "python"]
MCLUST = """suppressMessages(library(mclust)); X <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE))
took <- system.time(bic <- mclustBIC(X, 1:9, c("VVV", "EEE", "VVI", "VII"), verbose = FALSE))[["elapsed"]]
cat(took, -max(bic, na.rm = TRUE))"""
Contestant = Callable[[np.ndarray, np.ndarray], Any]


def blobs(n: int, d: int, k: int = 5, sd: float = 2) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    return partial(make_blobs, n, d, centers=k, cluster_std=sd, random_state=n + d)


def penguins() -> tuple[Any, None]:
    return cl.datasets.load_penguins(), None


def our_silhouette(X: np.ndarray, labels: np.ndarray, **options: Any) -> float:
    return cl.silhouette(X, labels, **options).mean


def genieclust(X: np.ndarray, labels: np.ndarray) -> float:
    from genieclust.cluster_validity import silhouette_index

    return silhouette_index(X, labels)


def path_by_cophenet(X: np.ndarray, labels: np.ndarray) -> float:
    """Single linkage's merge heights, on the full matrix of steps, are the path distances."""
    distances = squareform(pdist(X))
    reach = np.partition(distances, 4, axis=1)[:, 4]
    steps = squareform(np.maximum(distances, np.maximum.outer(reach, reach)), checks=False)
    return silhouette_score(squareform(cophenet(linkage(steps, "single"))), labels, metric="precomputed")


def our_report(X: Any, _: Any) -> int:
    return cl.validate(X).k


def our_sweep(X: np.ndarray, _: Any, n_init: int) -> float:
    return cl.sweep_k(X, range(2, 11), estimator=KMeans(n_init=n_init)).table["silhouette"].max()


def sweep_loop(X: np.ndarray, _: Any, n_init: int) -> float:
    return max(
        silhouette_score(X, KMeans(k, n_init=n_init, random_state=0).fit_predict(X)) for k in range(2, 11)
    )


def our_stability(X: np.ndarray, _: Any) -> float:
    result = cl.stability(X, KMeans(5), resampling="subsample")  # as the peer resamples
    result.by_row.sum(), result.jaccard.sum()
    return result.pac


def carve(X: np.ndarray, _: Any) -> float:
    from carve import CARVE

    grid = [(KMeans, {"n_clusters": [5]})]
    model = CARVE(n_clusters=np.array([5]), subsample_ratio=0.8, estimator_param_grids=grid, random_state=0)
    return 1 - model.fit(X, mode="stability").estimator_results_["consensus_pac_stability"].iloc[0]


def mixture_loop(X: np.ndarray, _: Any) -> float:
    options = {"n_init": 10, "tol": 1e-6, "max_iter": 1000, "random_state": 0}
    grid = [(k, kind) for k in range(1, 10) for kind in ("full", "tied", "diag", "spherical")]
    return min(GaussianMixture(k, covariance_type=kind, **options).fit(X).bic(X) for k, kind in grid)


def gap_loop(X: np.ndarray, _: Any) -> float:
    rng, axes = np.random.default_rng(0), np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2]
    low, high = (X @ axes.T).min(axis=0), (X @ axes.T).max(axis=0)
    samples = [X, *(rng.uniform(low, high, X.shape) @ axes for _ in range(50))]
    logs = np.log(
        [[KMeans(k, n_init=10, random_state=0).fit(S).inertia_ for k in range(1, 11)] for S in samples]
    )
    return (logs[1:].mean(axis=0) - logs[0]).max()


@dataclass
class Work:
    """A row of the table. A peer of None is run outside Python."""

    data: Callable[[], tuple]
    ours: Contestant
    peers: dict[str, Contestant | None] = field(default_factory=dict)
    agree: Callable[[float, float], bool] = lambda ours, theirs: abs(ours - theirs) < 1e-9


def near(tolerance: float) -> Callable[[float, float], bool]:
    """For answers that rest on different random starts or draws."""
    return lambda ours, theirs: abs(ours - theirs) < tolerance


def mixtures(data: Callable[[], tuple]) -> Work:
    peers = {"GaussianMixture loop": mixture_loop, "mclust": None}
    return Work(
        data, lambda X, _: cl.fit_mixtures(X).best().bic, peers, lambda ours, theirs: ours < theirs + 0.1
    )


def sweeps(n: int, n_init: int) -> Work:
    peers = {"the usual loop": partial(sweep_loop, n_init=n_init)}
    return Work(blobs(n, 8), partial(our_sweep, n_init=n_init), dict(peers), near(0.02))


def silhouettes(n: int, d: int, metric: str = "euclidean") -> Work:
    peers: dict = {"scikit-learn": partial(silhouette_score, metric=metric)}
    peers |= {"genieclust": genieclust} if metric == "euclidean" else {}
    return Work(blobs(n, d), partial(our_silhouette, metric=metric), peers)


def paths(n: int, d: int) -> Work:
    return Work(blobs(n, d), partial(our_silhouette, metric="path"), {"SciPy's cophenet": path_by_cophenet})


WORK = {
    "silhouette, 300 x 4": silhouettes(300, 4),
    "silhouette, 20,000 x 2": silhouettes(20_000, 2),
    "silhouette, 20,000 x 16": silhouettes(20_000, 16),
    "silhouette, 10,000 x 128": silhouettes(10_000, 128),
    "silhouette, Manhattan, 10,000 x 8": silhouettes(10_000, 8, "manhattan"),
    "silhouette, path, 5,000 x 4": paths(5_000, 4),
    "silhouette, path, 10,000 x 2": paths(10_000, 2),
    "sweep_k, 300 x 8, ten starts": sweeps(300, 10),
    "sweep_k, 10,000 x 8, one start": sweeps(10_000, 1),
    "sweep_k, 10,000 x 8, ten starts": sweeps(10_000, 10),
    "stability, 300 x 8": Work(blobs(300, 8), our_stability, {"carve-validate": carve}, near(0.1)),
    "stability, 5,000 x 8": Work(blobs(5_000, 8), our_stability, {"carve-validate": carve}, near(0.1)),
    "fit_mixtures, iris": mixtures(partial(load_iris, return_X_y=True)),
    "fit_mixtures, 1,000 x 4": mixtures(blobs(1_000, 4)),
    "fit_mixtures, 10,000 x 4": mixtures(blobs(10_000, 4)),
    "gap_statistic, 1,000 x 8": Work(
        blobs(1_000, 8),
        lambda X, _: cl.gap_statistic(X).table["gap"].max(),
        {"the plain loop": gap_loop},
        near(0.02),
    ),
    "scale: silhouette, 200,000 x 10": Work(blobs(200_000, 10), our_silhouette),
    "scale: silhouette, 200,000 x 10, K = 2,000": Work(blobs(200_000, 10, 2_000), our_silhouette),
    "scale: silhouette, 1,000,000 x 10, sample of 2,000": Work(
        blobs(1_000_000, 10), partial(our_silhouette, sample_size=2_000)
    ),
    "scale: silhouette, path, 50,000 x 4": Work(blobs(50_000, 4), partial(our_silhouette, metric="path")),
    "scale: stability, 100,000 x 10": Work(blobs(100_000, 10), our_stability),
    "scale: validate, penguins": Work(penguins, our_report),
    "scale: validate, 100,000 x 10": Work(blobs(100_000, 10), our_report),
    "scale: validate, 200 x 500": Work(blobs(200, 500), our_report),
    "scale: validate, 100 x 5,000": Work(blobs(100, 5_000), our_report),
}


def measure(name: str, who: str) -> dict[str, float]:
    """The first call, the best of up to five, and the memory that they add, worker processes included."""
    work, me = WORK[name], psutil.Process()
    run, data = work.ours if who == "clusterlab" else work.peers[who], work.data()
    assert run is not None
    before, times = me.memory_info().rss, []
    while len(times) < 5 and sum(times) < 15:
        start = time.perf_counter()
        answer = run(*data)
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peak += sum(child.memory_info().rss for child in me.children(recursive=True))
    return {"first": times[0], "best": min(times), "mb": (peak - before) / 1e6, "answer": float(answer)}


def in_fresh_process(name: str, who: str) -> dict[str, float]:
    if who == "mclust":
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            np.savetxt(file.name, WORK[name].data()[0], delimiter=",")
            took, bic = map(float, subprocess.check_output(["Rscript", "-e", MCLUST, file.name]).split())
        return {"first": took, "best": took, "mb": np.nan, "answer": bic}
    python = CARVE if who == "carve-validate" else [sys.executable]
    return json.loads(subprocess.check_output([*python, "-Wignore", __file__, name, "--as", who]))


def compare(names: list[str]) -> None:
    print("| Work | Peer | Ours, s (first call) | Peer, s | Ratio | MB, ours / peer | Answers |")
    print("|---|---|--:|--:|--:|--:|---|")
    for name in names:
        work, ours = WORK[name], in_fresh_process(name, "clusterlab")
        took = f"{ours['best']:.3g} ({ours['first']:.3g})"
        if not work.peers:
            print(f"| {name} | | {took} | | | {ours['mb']:.0f} | |", flush=True)
        for who in work.peers:
            if who == "mclust" and not shutil.which("Rscript"):
                print(f"| {name} | mclust | {took} | R is not installed | | | |")
                continue
            peer = in_fresh_process(name, who)
            ratio = peer["best"] / ours["best"]
            differ = f"**{ours['answer']:.4g} against {peer['answer']:.4g}**"
            answers = "agree" if work.agree(ours["answer"], peer["answer"]) else differ
            memory = f"{ours['mb']:.0f} / {peer['mb']:.0f}".replace("nan", "?")
            cells = name, who, took, f"{peer['best']:.3g}", f"{ratio:.1f}x", memory, answers
            print("|", " | ".join(cells), "|", flush=True)


def time_sliders() -> None:
    """Run each lesson, then time every slider's redraw at five positions of each control."""
    import nbformat
    from nbclient import NotebookClient

    timer = """import time
from clusterlab.course.sliders import Slider
for name, s in [item for item in globals().items() if isinstance(item[1], Slider)]:
    took = []
    for control in s.controls.values():
        for share in (0, 1, 0.25, 0.5, 0.75):
            control.index = round(share * (len(control.options) - 1))
            start = time.perf_counter(); s.render(); took.append(time.perf_counter() - start)
    print(f"{name} | {sorted(took)[len(took) // 2]:.2f} | {max(took):.2f}")"""
    print("\n| Lesson | Slider | Median redraw, s | Slowest, s |\n|---|---|--:|--:|")
    for path in sorted(Path(__file__).parent.parent.glob("notebooks/*.ipynb")):
        notebook = nbformat.read(path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell(timer))
        outputs = NotebookClient(notebook).execute().cells[-1].outputs
        for line in "".join(output.get("text", "") for output in outputs).splitlines():
            print(f"| {path.name[:2]} | {line} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[""], help="starts of row names, or 'sliders'")
    parser.add_argument("--as", dest="who", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.who != "carve-validate":
        import clusterlab as cl
    if args.who:
        print(json.dumps(measure(args.rows[0], args.who)))
    else:
        compare([name for name in WORK if name.startswith(tuple(args.rows))])
        if "sliders".startswith(tuple(args.rows)):
            time_sliders()
