"""The valley test's count: rows in three equal windows on a line from one cluster to another."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

WINDOWS = (0.0, 0.5, 1.0)  # the line runs from one cluster's median, 0, to the other's, 1
HALF_WIDTH = 1 / 6
STRAYS = 1 / 5  # a cluster with more rows beyond a gap, for each on its own side, is not parted by it
Clusters = tuple[int, ...]


def dip_p_value(n_middle: int, n_end: int, ratio: float = 1.0) -> float:
    """The chance of so few rows in the middle window, if it expects ``ratio`` times those of an end."""
    return float(bdtr(n_middle, n_middle + n_end, ratio / (1 + ratio)))


@dataclass(frozen=True, eq=False)
class Profile:
    """Rows seen along the line from cluster ``a`` (0) to cluster ``b`` (1)."""

    position: np.ndarray
    side: np.ndarray  # 0 for a row of a, 1 for a row of b, -1 for any other row

    def inside(self, windows: tuple[float, ...] = WINDOWS) -> np.ndarray:
        """Which rows are in each window, as windows x rows."""
        return np.abs(self.position - np.array(windows)[:, None]) <= HALF_WIDTH

    @property
    def counts(self) -> tuple[int, ...]:
        """The numbers of rows at a, in the middle and at b."""
        return tuple(self.inside().sum(axis=1).tolist())

    @property
    def parts_the_labels(self) -> bool:
        """Whether each side's rows keep to its own end window. Shuffled labels also have medians."""
        at_a, _, at_b = self.inside()
        of_a, of_b = self.side == 0, self.side == 1
        a_keeps = of_a[at_b].sum() <= STRAYS * of_a[at_a].sum()
        return a_keeps and of_b[at_a].sum() <= STRAYS * of_b[at_b].sum()


def profile(along: np.ndarray, side: np.ndarray) -> Profile:
    """Rescale positions to put the two sides' medians at 0 and 1. Nested sides have no "between"."""
    a, b = along[side == 0], along[side == 1]
    if len(a) and len(b):
        low, high = np.median(a), np.median(b)
        if low < high:
            return Profile((along - low) / (high - low), side)
    return Profile(np.full(len(along), np.nan), side)


@dataclass(frozen=True, eq=False)
class Look:
    """One view of the border between the clusters ``a`` and the clusters ``b``."""

    name: str
    a: Clusters
    b: Clusters
    counts: tuple[int, ...] = (0, 0, 0)
    ratio: float = np.inf  # the middle's density over that of the sparser end
    p_raw: float = 1.0
    p: float = 1.0  # what counts as evidence: 1 for a shallow dip, and more than p_raw after a search
    profile: Profile | None = None
    verdict: str = "undecided"  # until all the looks have been weighed

    def reversed(self) -> "Look":
        """The same view, from b to a."""
        seen = self.profile
        if seen:
            seen = Profile(1 - seen.position, np.where(seen.side < 0, -1, 1 - seen.side))
        return replace(self, a=self.b, b=self.a, counts=self.counts[::-1], profile=seen)


def count(name: str, a: Clusters, b: Clusters, seen: Profile, shallow: float) -> Look:
    """Compare the middle window with the sparser end. A ratio of ``shallow`` or more is no evidence."""
    n_a, n_middle, n_b = counts = seen.counts
    n_end = min(n_a, n_b)
    ratio = n_middle / n_end if n_end else np.inf
    p = dip_p_value(n_middle, n_end)
    evidence = p if ratio < shallow and seen.parts_the_labels else 1.0
    return Look(name, a, b, counts, ratio, p_raw=p, p=evidence, profile=seen)
