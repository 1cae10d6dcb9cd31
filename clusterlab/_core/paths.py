"""The path distance: the longest step on the best chain of rows from one row to another (lesson 13)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

NEIGHBORS = 5  # a step is at least the distance to each end's 5th nearest row, itself counted


@dataclass(frozen=True)
class Tree:
    """A minimum spanning tree: its ``rows`` in the order they were added, and the step that added each.

    In this order, the path distance between two rows is the longest of the steps between their places.
    """

    rows: np.ndarray
    steps: np.ndarray


def spanning_tree(X: np.ndarray, neighbors: int = NEIGHBORS) -> Tree:
    """Prim's algorithm: start anywhere, and keep adding the row that is the shortest step away."""
    n = len(X)
    # Squared lengths rank steps as plain ones do.
    reach = KDTree(X).query(X, k=[min(neighbors, n)])[0][:, 0] ** 2
    points = np.array(X, order="C")
    waiting = np.arange(n)
    shortest = np.full(n, np.inf)
    rows = []
    steps = []
    nearest = 0
    shortest[nearest] = 0
    for left in reversed(range(n)):
        rows.append(waiting[nearest])
        steps.append(shortest[nearest])
        if left == 0:
            break
        added = points[nearest : nearest + 1].copy()
        added_reach = reach[nearest]
        for array in (points, waiting, shortest, reach):  # the last row in waiting fills the empty place
            array[nearest] = array[left]
        step = cdist(added, points[:left], "sqeuclidean")[0]
        np.maximum(step, reach[:left], out=step)
        np.maximum(step, added_reach, out=step)
        shortest = np.minimum(step, shortest[:left], out=step)
        nearest = shortest.argmin()
    return Tree(np.array(rows), np.sqrt(steps))


def _add_earlier(sums: np.ndarray, steps: np.ndarray, members: np.ndarray) -> None:
    """Add to each place's ``sums`` its path distances to the earlier places, by cluster."""
    seen = np.zeros(members.shape[1])
    # Places whose step no later one has matched: that step, their own sums, and the members before them.
    stack = [(np.inf, seen, seen)]
    for total, step, member in zip(sums, steps.tolist(), members, strict=True):
        while stack[-1][0] <= step:
            stack.pop()
        # Back to the last longer step, ours is the longest. Beyond it, we are as far as that place is.
        _, beyond, seen_there = stack[-1]
        earlier = beyond + step * (seen - seen_there)
        stack.append((step, earlier, seen))
        total += earlier
        seen = seen + member


def path_sums(tree: Tree, codes: np.ndarray) -> np.ndarray:
    """The total path distance from each of ``tree.rows`` to each cluster, as clusters x rows."""
    members = codes[tree.rows, None] == np.arange(codes.max() + 1)
    sums = np.zeros(members.shape)
    _add_earlier(sums, tree.steps, members)
    _add_earlier(sums[::-1], np.append(0, tree.steps[:0:-1]), members[::-1])
    return sums.T
