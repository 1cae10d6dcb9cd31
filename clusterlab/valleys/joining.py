"""Weigh the looks at each border, and join the clusters that no valley parts."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from sklearn.cluster import KMeans

from .path_look import PathLooks
from .straight_look import StraightLooks
from .windows import Clusters, Look, dip_p_value

LEVEL = 0.05
BETWEEN = (1 / 4, 1 / 2, 3 / 4)  # windows that must all be well filled, since a valley may lie off centre
FLOOR = 1 / 2  # "continuous" is evidence that each keeps more than this share of the sparser end's density
DIP = 0.75  # and that none is seen to keep less than this; equal Gaussian groups 3 sd apart keep 0.7
PIECES, ROWS_EACH = 20, 15  # enough k-means pieces to follow two moons, when looking inside clusters
Border = tuple[int, int]


def _dipless(look: Look) -> bool:
    return DIP <= look.ratio < np.inf


def carries_on(look: Look) -> bool:
    """Whether a straight look shows that the density carries on from one end to the other."""
    n_end = min(look.counts[0], look.counts[2])
    if look.profile is None or n_end == 0:
        return False
    fewest = int(look.profile.inside(BETWEEN).sum(axis=1).min())
    return fewest >= DIP * n_end and dip_p_value(n_end, fewest, 1 / FLOOR) < LEVEL


class Borders:
    """The borders between the ``testable`` clusters. Rows of the others count, but on neither side."""

    def __init__(self, X: np.ndarray, codes: np.ndarray, testable: int, rng: np.random.Generator) -> None:
        self.X, self.k = X, testable  # they have the codes below this number
        self.paths = PathLooks(X, rng)
        lines = StraightLooks(X, np.where(codes < testable, codes, -1), rng)
        self.straight = cache(lines.between)
        self.squares = lines.squares
        found = list(self.paths.between(codes))
        self.path_looks = sorted((look for look, _ in found), key=lambda look: look.p)

        pairs = set(lines.neighbors())
        for _, sides in found:  # curved clusters can meet with other centroids between theirs
            a, b = (side[side < testable].tolist() for side in sides)
            if a and b:
                pairs.add((min(a[0], b[0]), max(a[0], b[0])))
        middles = {(a, b): self.straight((a,), (b,)).counts[1] for a, b in sorted(pairs)}
        self.densest_first = sorted(middles, key=lambda pair: lines.squares[pair] / (middles[pair] + 1) ** 2)
        touching = sum(rows > 0 for rows in middles.values())
        # K - 1 borders make a chain. With more, groups must be parted at several, which chance rarely does.
        self.share = (self.k - 1) / max(touching, self.k - 1)

    def path_look(self, a: Clusters, b: Clusters) -> Look:
        """The clearest look along a path from any of the clusters a to any of b."""
        for look in self.path_looks:
            if set(a) & set(look.a) and set(b) & set(look.b):
                return look
            if set(a) & set(look.b) and set(b) & set(look.a):
                return look.reversed()
        return Look("path", a, b)

    def adjusted(self, look: Look, valleys: int) -> float:
        """A look's p-value, as the weakest of so many valleys among K - 1 tests (Hochberg's method)."""
        tests = (self.k - valleys) * (self.share if look.name == "straight" else 1)
        return min(look.p * max(tests, 1), 1)

    def _with_neighbors(self, a: int, group: Clusters) -> Clusters:
        return tuple(c for c in group if c == a or (min(a, c), max(a, c)) in self.densest_first)

    def _join(self, valleys: int) -> tuple[list[Clusters], dict[Border, Look]]:
        group: list[Clusters] = [(k,) for k in range(self.k)]
        parted: dict[Border, Look] = {}
        for a, b in self.densest_first:
            if group[a] == group[b]:
                continue
            # A small piece, or one that lies in the valley, must not bridge it: ask its neighbours too.
            pooled = self._with_neighbors(a, group[a]), self._with_neighbors(b, group[b])
            own = self.straight((a,), (b,))
            looks = [
                own,
                self.path_look((a,), (b,)),
                self.straight(*pooled),
                self.path_look(group[a], group[b]),
            ]
            clear = [look for look in looks if self.adjusted(look, valleys) < LEVEL]
            if clear:
                parted[a, b] = clear[0]
                continue
            already_parted = any({group[c], group[d]} == {group[a], group[b]} for c, d in parted)
            if _dipless(own) or not already_parted:  # only a way round with no dip undoes a valley
                joined = tuple(sorted(group[a] + group[b]))
                group = [joined if k in joined else members for k, members in enumerate(group)]
        return group, {(a, b): look for (a, b), look in parted.items() if group[a] != group[b]}

    def join(self) -> tuple[Sequence[Clusters], dict[Border, Look], int]:
        """Each cluster's group, the look that shows each valley, and the valleys that p-values allow for."""
        valleys = self.k - 1
        while True:  # suppose many valleys, then fewer, until as many are found as were supposed
            group, parted = self._join(valleys)
            found = max(len(set(group)) - 1, 1)
            if found >= valleys:
                return group, parted, valleys
            valleys = found

    def continuous(self, a: int, b: int, group: Clusters) -> bool:
        """Whether the density is shown to carry on between two clusters of one group."""
        own = self.straight((a,), (b,))
        if own.p_raw < LEVEL or self.path_look((a,), (b,)).p < LEVEL:
            return False
        # Small clusters prove little alone, so each may also call on the neighbours behind it.
        behind_a = tuple(c for c in self._with_neighbors(a, group) if self.squares[c, a] < self.squares[c, b])
        behind_b = tuple(c for c in self._with_neighbors(b, group) if self.squares[c, b] < self.squares[c, a])
        return carries_on(own) or _dipless(own) and carries_on(self.straight(behind_a, behind_b))

    @cached_property
    def gap_inside(self) -> bool:
        """Whether the rows fall apart somewhere, whatever their labels: a cluster may straddle the gap."""
        pieces = min(PIECES, len(self.X) // ROWS_EACH + 2)
        codes = KMeans(pieces, n_init=1, random_state=0).fit(self.X[self.paths.sample]).predict(self.X)
        return any(look.p * (pieces - 1) < LEVEL for look, _ in self.paths.between(codes))
