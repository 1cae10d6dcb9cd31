"""The report: every result, and the tables by row, by cluster and overall."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..mixtures import Mixtures
from ..references import NullReference
from ..resampling import Stability
from ..silhouettes import Silhouette
from ..valleys import Valleys
from . import sentences
from .clustering import Clustering
from .sentences import STEADY, SURE


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """The result of :func:`validate`.

    ``mixtures``, ``entropy``, ``silhouette``, ``stability`` and ``valleys`` are the full results on the
    rows used. Each is None if it cannot be had, with the reason in ``unavailable``.
    """

    mixtures: Mixtures | None
    entropy: np.ndarray | None
    silhouette: Silhouette | None
    stability: Stability | None
    valleys: Valleys | None
    references: dict[str, NullReference]
    unavailable: dict[str, str]
    metric: str
    random_state: int
    _found: Clustering

    @property
    def k(self) -> int:
        """The number of mixture components, or of clusters given."""
        return self.mixtures.best().k if self.mixtures else len(self._found.labels.names)

    @property
    def columns(self) -> list[Any]:
        """The columns used."""
        return self._found.selection.table.columns.tolist()

    @property
    def left_out(self) -> pd.Series:
        """The other columns, each with its reason."""
        return self._found.selection.left_out

    @property
    def valley_found(self) -> bool | None:
        """Whether a valley parts any clusters; None if the test could not be run, as at K = 1."""
        return len(self.valleys.groups) > 1 if self.valleys else None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every input row. ``doubt`` says why it is doubtful or was left out, and is empty otherwise."""
        found, widths = self._found, self.silhouette
        codes, reasons = found.labels.codes, found.selection.row_reasons
        table = pd.DataFrame(
            {
                "cluster": found.labels.name(codes),
                "entropy": np.nan if self.entropy is None else self.entropy,
                "silhouette": widths.values if widths else np.nan,
                "neighbor": widths.neighbor if widths else np.nan,
                "stability": self.stability.by_row.to_numpy() if self.stability else np.nan,
            },
            np.flatnonzero(reasons == ""),
        )
        if found.labels.names.dtype.kind in "iu":
            table = table.astype({"cluster": "Int64", "neighbor": "Int64"})
        top = np.ones(len(codes)) if found.posteriors is None else found.posteriors.max(axis=1)
        alone = (np.bincount(codes + 1)[codes + 1] == 1) & (codes >= 0)
        doubts = [
            np.where(codes < 0, "unassigned", ""),
            np.where(alone, "alone in its cluster", ""),
            [f"membership probability {min(p, SURE - 0.01):.2f}" if p < SURE else "" for p in top],
            [
                f"closer to cluster {b}" if s < 0 else ""
                for s, b in zip(table.silhouette, table.neighbor, strict=True)
            ],
            [
                f"stays with {int(100 * s)}% of its cluster in refits" if s < STEADY else ""
                for s in table.stability
            ],
        ]
        doubt = np.array([reason and f"left out: {reason}" for reason in reasons], dtype=object)
        doubt[table.index] = ["; ".join(filter(None, parts)) for parts in zip(*doubts, strict=True)]
        return table.reindex(range(len(reasons))).assign(doubt=doubt).set_axis(found.selection.index)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's size, valley ``group``, mean entropy and silhouette, Jaccard and doubtful rows."""
        labels, rows = self._found.labels, self.rows[self._found.selection.row_reasons == ""]
        by_cluster = rows.assign(doubt=rows["doubt"] != "")[labels.codes >= 0].groupby(
            labels.codes[labels.codes >= 0]
        )
        groups = self.valleys.groups if self.valleys else []
        group = {name: g for g, names in enumerate(groups) for name in names}
        columns = {
            "size": by_cluster.size(),
            "group": [group.get(name, np.nan) for name in labels.names],
            "entropy": by_cluster["entropy"].mean(),
            "silhouette": by_cluster["silhouette"].mean(),
            "jaccard": self.stability.jaccard.to_numpy() if self.stability else np.nan,
            "doubtful": by_cluster["doubt"].sum(),
        }
        return pd.DataFrame(columns).set_axis(labels.names)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A line for each overall measure: its ``kind``, ``value``, and a ``note`` on how, or why not."""
        lines = sentences.measures(self)
        return pd.DataFrame(lines, columns=["measure", "kind", "value", "note"]).set_index("measure")

    @cached_property
    def summary(self) -> dict[str, str]:
        """The findings in words, by heading."""
        return sentences.summary(self)

    @property
    def methods(self) -> str:
        """A paragraph on columns, scaling, distance, resampling rule, seed and versions."""
        return sentences.methods(self)

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write one self-contained page, with figures, tables, the doubtful rows and the methods."""
        from . import page  # loads Matplotlib

        Path(path).write_text(page.whole(self), encoding="utf-8")

    def _ipython_display_(self) -> None:
        from . import page

        page.show(self)

    def __repr__(self) -> str:
        groups = f", groups={len(self.valleys.groups)}" if self.valleys else ""
        columns = sentences.count(len(self.columns), "column")
        used = f"{len(self._found.points):,} of {len(self.rows):,} rows, {columns}"
        return f"Report(k={self.k}{groups}, valley_found={self.valley_found}; {used})"
