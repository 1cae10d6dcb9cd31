"""The comparisons that the report's sentences turn on. The sentences are in templates/words.txt."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.checks import Table
from ..valleys import Valleys
from .evidence import IN_UNITS
from .tables import STEADY, SURE

SKEWED = 1.5  # an exponential has 2; Gaussian groups of similar sizes stay under 1
DOMINANT = 0.9  # of the variance
COSTLY_GAPS = 0.1  # of the rows


def _borders(clusters: pd.DataFrame, valleys: Valleys, steady: pd.Series) -> dict[str, Any]:
    """Which clusters share a group, and where stability disagrees with that."""
    group = clusters["group"].drop(valleys.untested)
    pairs = valleys.pairs
    inside = pairs[pairs["a"].map(group) == pairs["b"].map(group)]
    shared = group.duplicated(keep=False)
    steady = steady.reindex(group.index)
    joined = [*group[shared].groupby(group).groups.values()]
    all_steady = steady.groupby(group).transform("all")
    open_borders = (inside["verdict"] != "continuous").any()
    steady_cuts = group.index[shared & all_steady]
    shaky = group.index[~shared & ~steady]
    return {"joined": joined, "open_borders": open_borders, "steady_cuts": steady_cuts, "shaky": shaky}


def _drivers(numbers: pd.DataFrame, points: Table) -> dict[str, Any]:
    """The columns that may be driving the result."""
    space = pd.DataFrame(points.values, columns=points.columns)
    found = {}
    if space.skew().max() > SKEWED:  # a Pipeline may have taken logarithms already
        positive = numbers.loc[:, numbers.min() >= 0]
        logs = np.log1p(positive / positive[positive > 0].min())
        found["skewed"] = positive.columns[positive.skew() > np.maximum(SKEWED, 2 * abs(logs.skew()))]
    if points.columns.equals(numbers.columns) and len(points.columns) > 1:
        found["dominant"] = points.columns[space.var() > DOMINANT * space.var().sum()]
    return found


def facts(report: Any) -> dict[str, Any]:
    """Counts, lists and comparisons from a filled report."""
    jaccard = report.clusters["jaccard"].round(2)  # as it is printed
    doubts = report.rows["doubt"].iloc[report.kept]
    found = {"weak": jaccard[jaccard < STEADY], "jaccard": jaccard}
    found["unassigned"] = (doubts == "unassigned").sum()
    found["incomplete"] = report.reasons.str.startswith("missing").sum()
    found["copies"] = (report.source >= 0).sum() - len(doubts)
    found["gappy"] = report.gaps.index[report.gaps > COSTLY_GAPS * len(report.rows)]
    if report.metric in IN_UNITS:
        found |= _drivers(report.numbers, report.clustering.points)
    if fits := report.mixtures:
        best = fits.best()
        lowest = fits.table.groupby("k")["bic"].min().dropna()
        found.update(sound=fits.table["bic"].count(), leads=lowest.drop(best.k) - best.bic)
    if report.valleys:
        found |= _borders(report.clusters, report.valleys, jaccard >= STEADY)
    if report.entropy is not None:
        found["unsure"] = (report.clustering.posteriors.max(axis=1) < SURE).sum()
        found["unsure_of_group"] = doubts.str.contains("probability").sum()
    if report.silhouette:
        found["negative"] = (report.silhouette.values < 0).sum()
    if report.references:
        found["best_reference"] = max(ref.simulated.max() for ref in report.references.values())
    return found
