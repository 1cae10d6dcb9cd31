"""Where EM starts from: partitions of the rows, and moves out of a local optimum."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import cdist

P: dict = dict(order="w0 w1 r0 r1 r0 r1 s r0 r1 r0 r1 s r0 r1 r0 r1", eps=0.1, spares=2, mv="hhf", worst=1)


class View:
    """The rows under one idea of distance."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    @cached_property
    def merges(self) -> np.ndarray:
        return ward(self.points)[:, :2].astype(int)

    def ward(self, k: int) -> np.ndarray:
        n = len(self.points)
        parent = np.arange(2 * n)
        parent[self.merges[: n - k]] = np.arange(n, 2 * n - k)[:, None]
        for _ in range(n.bit_length()):
            parent = parent[parent]
        return np.unique(parent[:n], return_inverse=True)[1]

    def random(self, k: int, rng: np.random.Generator) -> np.ndarray:
        centres = self.points[rng.permutation(len(self.points))[:k]]
        return cdist(self.points, centres, "sqeuclidean").argmin(axis=1)


def views(Z: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> list[View]:
    Z = Z - Z.mean(axis=0)
    found = [Z, Z, Z * sd, Z]
    if len(Z) > 2 * Z.shape[1]:
        white, lengths, _ = np.linalg.svd(Z, full_matrices=False)
        found[1] = white
        found[3] = white * np.sqrt(lengths)
    return [View(view * rng.normal(1, 1e-6, (len(Z), 1))) for view in found]


def partitions(views: list[View], k: int, kind: str, rng: np.random.Generator) -> Iterator[np.ndarray]:
    col = 0
    for code in P["order"].split() * 5:
        if code == "s":
            column = views[0].points[:, col % views[0].points.shape[1]]
            col += 1
            yield column.argsort().argsort() * k // len(column)
            continue
        v = int(code[1])
        view = views[{0: 2, 1: 0, 3: 2}[v] if kind == "spherical" else v]
        yield view.ward(k) if code[0] == "w" else view.random(k, rng)


def moves(
    Z: np.ndarray, log_density: np.ndarray, tau: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    k = len(tau)
    missed = -np.log(np.maximum(1 - tau, 1e-9)).sum(axis=1)
    spares = missed.round(6).argsort(kind="stable")[: P["spares"]]
    without = [np.where(np.arange(k)[:, None] == spare, -1, tau).argmax(axis=0) for spare in spares]
    worst = log_density.argsort()
    for i in count():
        spare, labels = spares[i % len(spares)], without[i % len(spares)].copy()
        how = "w" if i < P["worst"] else P["mv"][i % len(P["mv"])]
        if how == "w":
            labels[cdist(Z[[worst[i]]], Z)[0].argsort()[: min(2 * Z.shape[1] + 2, len(Z) // k // 2 + 1)]] = (
                spare
            )
        elif how == "n":
            labels[
                cdist(Z[[rng.integers(len(Z))]], Z)[0].argsort()[
                    : min(2 * Z.shape[1] + 2, len(Z) // k // 2 + 1)
                ]
            ] = spare
        else:
            row = rng.integers(len(Z))
            members = np.flatnonzero(labels == labels[row])
            residuals = Z[members] - Z[members].mean(axis=0)
            if how == "h":
                along = residuals @ (Z[row] - Z[members].mean(axis=0))
                labels[members[residuals @ (along @ residuals) > 0]] = spare
            else:
                labels[members[log_density[members].argsort()[: len(members) // 3]]] = spare
        yield labels
