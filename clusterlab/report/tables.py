"""The evidence as tables: by row, by cluster and overall."""

import numpy as np
import pandas as pd

from .clustering import Clustering
from .evidence import Evidence

SURE = 0.8  # a membership probability below this is doubtful
STEADY = 0.75  # and so is a row's stability below this, or a cluster's Jaccard: Hennig's bootstrap guide


def _doubts(rows: pd.DataFrame, found: Clustering, evidence: Evidence) -> pd.DataFrame:
    """Which rows are doubtful, on each ground. Once clusters are merged, only leaving the group counts."""
    noun = "cluster"
    unit = pd.Series(range(len(evidence.groups)), evidence.groups.index)
    if evidence.merged:
        noun = "group"
        unit = evidence.groups
    own = rows["cluster"].map(unit)
    doubts = {
        "unassigned": own.isna(),
        "alone in its cluster": own.notna() & ~rows.duplicated("cluster", keep=False),
    }
    if evidence.valleys:
        doubts["cluster too small to test"] = rows["cluster"].isin(evidence.valleys.untested)
    if found.posteriors is not None:
        chance = found.posteriors.sum(axis=1, where=np.equal.outer(own.to_numpy(), unit.to_numpy()))
        doubts[f"probability of its {noun} below {SURE}"] = chance < SURE
    doubts[f"closer to another {noun}"] = (rows["silhouette"] < 0) & (rows["neighbor"].map(unit) != own)
    # A row of a merged cluster may be unsteady only within its group.
    unmerged = own.isin(unit.drop_duplicates(keep=False))
    doubts["often moves in refits"] = (rows["stability"] < STEADY) & unmerged
    return pd.DataFrame(doubts)


def by_row(found: Clustering, evidence: Evidence) -> pd.DataFrame:
    """A line for each row that was assessed."""
    rows = pd.DataFrame({"cluster": found.labels.name(found.labels.codes)})
    rows["group"] = rows["cluster"].map(evidence.groups).astype("Int64")
    rows[["entropy", "silhouette", "neighbor", "stability"]] = np.nan
    if evidence.entropy is not None:
        rows["entropy"] = evidence.entropy
    if widths := evidence.silhouette:
        rows = rows.assign(silhouette=widths.values, neighbor=widths.neighbor)
    if evidence.stability:
        rows["stability"] = evidence.stability.by_row.to_numpy()
    doubts = _doubts(rows, found, evidence)
    grounds = doubts.columns.to_numpy()
    rows["doubt"] = ["; ".join(grounds[row]) for row in doubts.to_numpy()]
    if found.labels.names.dtype.kind in "iu":
        rows = rows.astype({"cluster": "Int64", "neighbor": "Int64"})
    return rows


def by_cluster(rows: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """A line for each cluster."""
    members = rows.assign(doubtful=rows["doubt"] != "").groupby("cluster")
    columns = {"size": members.size(), "group": evidence.groups, **members[["entropy", "silhouette"]].mean()}
    columns["jaccard"] = evidence.stability.jaccard if evidence.stability else np.nan
    columns["doubtful"] = members["doubtful"].sum()
    return pd.DataFrame(columns, evidence.groups.index)


def overall(found: Clustering, evidence: Evidence) -> dict[str, float]:
    """The value of each overall measure that could be had."""
    values = {f"{kind}_reference": scores.simulated.mean() for kind, scores in evidence.references.items()}
    if fits := found.mixtures:
        values.update(bic=fits.best().bic, icl=fits.best("icl").icl)
    if evidence.entropy is not None:
        values["entropy"] = evidence.entropy.mean()
    if evidence.silhouette:
        values["silhouette"] = evidence.silhouette.mean
    if evidence.valleys:
        values["valley_p"] = evidence.valleys.p_value
    if refits := evidence.stability:
        values.update(jaccard=refits.jaccard.min(), pac=refits.pac)
    return values
