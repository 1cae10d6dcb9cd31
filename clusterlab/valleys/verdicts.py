"""The valley test from end to end: the rows and clusters to use, and a verdict on each border."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from .._core.centres import centre
from .._core.checks import Seed, as_clustering, as_seed
from .._core.columns import constant_columns, two_valued
from .._core.copies import first_copy
from .._core.jitter import jitter_ties
from .._core.parallel import one_thread
from .._core.wild import wild_cells
from .joining import LEVEL, Border, Borders
from .windows import Look, Profile

FEWEST_ROWS = 10  # a smaller cluster leaves too few rows in a window to show anything, even an empty middle
MAX_CLUSTERS = 200


@dataclass(frozen=True, repr=False, eq=False)
class Valleys:
    """The result of :func:`valley_test`.

    Attributes
    ----------
    verdict : str
        ``"valley"`` if there are several groups; ``"continuous"`` if continuous borders link all the
        clusters that are big enough to test; otherwise ``"undecided"``.
    groups : list of lists
        The clusters' labels, joined unless a valley parts them. Their number is a lower bound.
    p_value : float
        The smallest adjusted p-value of any pair. Below 0.05 exactly when there are several groups.
    pairs : DataFrame
        A row for each neighbouring pair: the labels ``a`` and ``b``; the ``look`` that the numbers come
        from (``"straight"``, ``"path"`` or ``"close-up"``); its counts ``n_a``, ``n_middle`` and ``n_b``;
        whether those are ``pooled`` over several clusters; ``ratio``, the middle's density over the
        sparser end's; ``p_raw``; the adjusted ``p_value``; the ``verdict``; and whether it is a ``valley``.
    untested : list
        Clusters of fewer than ten rows. Each goes with the nearest group, and links nothing.
    n_unassigned : int
        Rows labelled -1 or missing. They enter no cluster, but they do count in the windows.
    n_copies : int
        Rows that copy another row, and were not counted again.
    wild : list
        The index labels of rows that were set aside for a value far outside its column.
    clusters : Index
        The labels, sorted.
    profiles : dict
        The projection behind each row of ``pairs``, by ``(a, b)``; None where there is none.
    """

    verdict: str
    groups: list[list[Any]]
    p_value: float
    pairs: pd.DataFrame
    untested: list[Any]
    n_unassigned: int
    n_copies: int
    wild: list[Any]
    clusters: pd.Index
    profiles: dict[tuple[Any, Any], Profile | None]

    def __repr__(self) -> str:
        parts = [f"verdict={self.verdict!r}", f"p_value={self.p_value:.2g}", f"groups={self.groups}"]
        for name in ("untested", "n_unassigned", "n_copies", "wild"):
            if getattr(self, name):
                parts.append(f"{name}={getattr(self, name)}")
        return f"Valleys({', '.join(parts)})"


def _test(X: np.ndarray, codes: np.ndarray, k: int, seed: int) -> tuple[list[int], dict[Border, Look]]:
    """The groups of the clusters whose codes are below k, and each border's look with its adjusted p."""
    if k < 2:
        return [0], {}
    rng = np.random.default_rng(seed)
    order = np.lexsort((codes, *X.T))  # so that the order of the rows cannot matter
    X, codes = X[order], codes[order]
    borders = Borders(jitter_ties(X, rng), codes, k, rng)
    group, parted, n_valleys = borders.join()
    said_yes = (X.min(axis=0) < X)[:, two_valued(X)]
    shares = [said_yes[codes == code].mean(axis=0) for code in range(k)]

    looks = {}
    for a, b in borders.densest_first:
        look = parted.get((a, b)) or borders.straight((a,), (b,))
        p = borders.adjusted(look, n_valleys)
        verdict = "undecided"
        # Between "no" and "yes" there is no density, only our own spreading of ties.
        on_a_scale = (abs(shares[a] - shares[b]) < 1 / 2).all()
        if (a, b) in parted:
            verdict = "valley"
        elif on_a_scale and group[a] == group[b] and borders.continuous(a, b, group[a]):
            may_hide_a_gap = not parted and borders.gap_inside
            verdict = "undecided" if may_hide_a_gap else "continuous"
        if verdict != "valley" and p < LEVEL:
            p = 1.0  # a dip that one can walk round parts nothing
        looks[a, b] = replace(look, p=p, verdict=verdict)
    return [members[0] for members in group], looks


def _pairs(looks: dict[tuple[Any, Any], Look]) -> pd.DataFrame:
    rows = []
    for (a, b), look in looks.items():
        n_a, n_middle, n_b = look.counts
        row = {"a": a, "b": b, "look": look.name, "n_a": n_a, "n_middle": n_middle, "n_b": n_b}
        row |= {"pooled": len(look.a + look.b) > 2, "ratio": look.ratio, "p_raw": look.p_raw}
        rows.append(row | {"p_value": look.p, "verdict": look.verdict, "valley": look.verdict == "valley"})
    return pd.DataFrame(rows)


def _verdict(looks: dict[Border, Look], k: int) -> str:
    linked = np.zeros((k, k))
    for border, look in looks.items():
        if look.verdict == "valley":
            return "valley"
        linked[border] = look.verdict == "continuous"
    return "continuous" if looks and connected_components(linked)[0] == 1 else "undecided"


def valley_test(X: Any, labels: Any, *, random_state: Seed = 0) -> Valleys:
    r"""Test whether the density drops between neighbouring clusters. The procedure is this package's own.

    The rows around a pair are projected on the line that best tells the two apart. Three equal windows,
    at the two medians and halfway, hold :math:`n_a`, :math:`n_b` and :math:`n_m` rows. Without a valley
    the middle is at least as dense as one of the ends, so

    .. math:: p = P\{\text{Binomial}(n_m + \min(n_a, n_b),\ 1/2) \le n_m\}

    is rarely small. A second look, at the longest step on the best path between the clusters, finds gaps
    that are curved or narrow. A border is a *valley*, *continuous* if the density is shown to carry on,
    or *undecided*. Even "continuous" is not proof of one group: groups can overlap without a valley.

    Parameters
    ----------
    X
        The data, in any units. Tied values are spread over their rounding step.
    labels
        From 2 to 200 clusters, which may have been fitted to ``X``. -1 and missing mean unassigned.
    random_state
        Seeds the choice of rows and the spreading of ties.

    Returns
    -------
    ~clusterlab.valleys.Valleys

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(0, 3, 600)
    >>> valley_test(x, x.astype(int))
    Valleys(verdict='continuous', p_value=1, groups=[[0, 1, 2]])
    >>> valley_test(x + (x > 2), x.astype(int)).groups
    [[0, 1], [2]]
    """
    table, clusters = as_clustering(X, labels, needs=2)
    names = clusters.names.tolist()
    if len(names) > MAX_CLUSTERS:
        raise ValueError(f"labels has {len(names):,} clusters, past the limit of {MAX_CLUSTERS}. Merge some.")
    X = table.values[:, ~constant_columns(table.values)]
    if not X.size:
        raise ValueError("X has the same values in every row, so there is no density to compare.")
    used = first_copy(X) == np.arange(len(X))
    n_copies = int((~used).sum())
    wild = np.flatnonzero(used)[wild_cells(X[used]).any(axis=1)]
    used[wild] = False
    X = X[:, ~constant_columns(X[used])]

    # Number the clusters that can be tested first, and by centroid, so that their names cannot matter.
    assigned = clusters.codes >= 0
    n_unassigned = int((~assigned).sum())
    centroids = centre(X, clusters.codes)[0]
    small = np.bincount(clusters.codes[used & assigned], minlength=len(names)) < FEWEST_ROWS
    given = np.lexsort((*centroids.T[::-1], small))  # from our numbers to the user's
    ours = given.argsort()  # and back
    codes = np.where(assigned, ours[clusters.codes], -1)
    k = int((~small).sum())
    with one_thread():
        group, looks = _test(X[used], codes[used], k, as_seed(random_state))
    verdict = _verdict(looks, k)

    hosts = assigned & (codes < len(group))
    scale = X[used].std(axis=0)
    for code in range(len(group), len(names)):
        nearest = cdist([centroids[given[code]] / scale], X[hosts] / scale).argmin()
        host = codes[hosts][nearest]
        group.append(group[host])
        looks[host, code] = Look("straight", (host,), (code,))

    # Back to the user's labels, in their order.
    named = {}
    for a, b in sorted(looks, key=lambda border: sorted(given[[*border]])):
        look = looks[a, b]
        if given[a] > given[b]:
            a, b, look = b, a, look.reversed()
        named[names[given[a]], names[given[b]]] = look
    group_of = np.array(group)[ours]
    pairs = _pairs(named)
    untested = clusters.names[small].tolist()
    groups = [clusters.names[group_of == g].tolist() for g in pd.unique(group_of)]
    profiles = {pair: look.profile for pair, look in named.items()}
    return Valleys(
        verdict=verdict,
        groups=groups,
        p_value=float(pairs["p_value"].min()),
        pairs=pairs,
        untested=untested,
        n_unassigned=n_unassigned,
        n_copies=n_copies,
        wild=table.index[wild].tolist(),
        clusters=clusters.names,
        profiles=profiles,
    )
