"""The report: every result, and the tables by row, by cluster and overall."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.checks import as_frame, as_numbers, has_names
from .._core.estimators import estimator_input
from .._core.misread import read_numbers
from .._core.text import some
from ..mixtures import Mixtures
from .clustering import Clustering
from .columns import incomplete, listed
from .evidence import REFERENCES, Evidence
from .table import Prepared, scaled
from .tables import overall
from .words import HEADINGS, writer

MEASURES = {  # each with its key in ``unavailable``: a kind of evidence, or a reference
    "bic": "fit",
    "icl": "fit",
    "entropy": "certainty",
    "silhouette": "separation",
    "gaussian_reference": "gaussian",
    "uniform_reference": "uniform",
    "valley_p": "valleys",
    "jaccard": "stability",
    "pac": "stability",
}


@dataclass(frozen=True, repr=False, eq=False)
class Report(Prepared, Evidence):
    """The result of :func:`~clusterlab.validate`.

    Attributes
    ----------
    k : int
        The number of clusters, or of mixture components that hold rows.
    valley_found : bool or None
        Whether a valley parts any clusters; None if the test could not be run, as at K = 1.
    rows : DataFrame
        Every input row's ``cluster``, ``group`` (its merged cluster), ``entropy``, ``silhouette``,
        ``neighbor`` and ``stability``. ``doubt`` says why it is doubtful or was left out, if it is or was.
    clusters : DataFrame
        Each cluster's ``size``, ``group``, mean ``entropy`` and ``silhouette``, ``jaccard`` and number of
        ``doubtful`` rows.
    profiles : DataFrame
        Each cluster's median of each numeric column used, in the table's own units.
    columns : list
        The columns used.
    left_out, doubtful_columns : Series
        The other columns, and those used that may not be measurements, each with its reason.
    mixtures, entropy, silhouette, stability, valleys, references
        The full results on the rows used. The mixtures' models are in the table's own units.
    unavailable : dict
        The reason for each of those that is missing.
    """

    k: int
    rows: pd.DataFrame
    clusters: pd.DataFrame
    profiles: pd.DataFrame
    mixtures: Mixtures | None
    metric: str
    random_state: int
    standardized: bool
    named: bool  # whether the data had column names, as an array does not
    clustering: Clustering

    @cached_property
    def summary(self) -> dict[str, str]:
        """The findings in words, by heading. Paragraphs with nothing to say are left out."""
        say = writer(self)
        return {heading: words for heading in HEADINGS if (words := say("paragraph", heading))}

    @cached_property
    def methods(self) -> str:
        """A paragraph on columns, scaling, distance, resampling rule, seed and versions."""
        return writer(self)("methods")

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A line for each overall measure: its ``kind``, ``value``, and a ``note`` on how, or why not."""
        values = overall(self.clustering, self)
        say = writer(self)
        lines = []
        for measure, key in MEASURES.items():
            kind = "context" if key in REFERENCES else key
            note = self.unavailable.get(key) or say("note", measure)
            lines.append({"measure": measure, "kind": kind, "value": values.get(measure), "note": note})
        return pd.DataFrame(lines).set_index("measure").astype({"value": float})

    def predict(self, table: Any) -> pd.Series:
        """The clusters of new rows, after the same choice of columns and the same scaling.

        Parameters
        ----------
        table
            Rows with the columns that the report used, or one row as a Series. An array's columns are
            taken by position. Rows that are incomplete, or too wild for the report's own mixture, get no
            cluster.

        Returns
        -------
        Series
            Each row's cluster, under its index. ``.map(report.clusters["group"])`` gives its group.
        """
        model, names = self.clustering.model, self.clusters.index
        if not (self.mixtures or hasattr(model, "predict")):
            raise ValueError(
                "This clustering cannot assign new rows: that needs the report's own mixture, or an "
                "estimator= with a predict method, and no labels=."
            )
        X = self._new_rows(table)
        complete = self.keep_gaps | ~incomplete(listed(X, self.columns)).any(axis=1).to_numpy()
        if self.mixtures:
            values = X[self.columns].apply(as_numbers)
            floor, ceiling = self.limits[self.columns].to_numpy()
            complete &= ((values >= floor) & (values <= ceiling)).all(axis=1).to_numpy()
        clusters = pd.Series(pd.NA, X.index, dtype="Int64", name="cluster")
        if complete.any():
            X = X[complete].reindex(columns=self.table.columns)
            X = scaled(X, self) if self.standardized else X
            X = estimator_input(self.clustering.estimator, X if self.named else X.to_numpy())
            if self.clustering.posteriors is None:
                clusters[complete] = model.predict(X)
            else:
                clusters[complete] = names[model.predict_proba(X)[:, names].argmax(axis=1)]
        return clusters

    def _new_rows(self, table: Any) -> pd.DataFrame:
        """New rows under the report's column names."""
        if isinstance(table, pd.Series) and len(self.columns) > 1:
            table = table.to_frame().T.infer_objects()
        X = read_numbers(as_frame(table, "table"))
        if has_names(table):
            return X
        if X.shape[1] == len(self.columns):
            return X.set_axis(self.columns, axis=1)
        if self.named or X.shape[1] != len(self.columns) + len(self.left_out):
            raise ValueError(
                "An array needs a row for each case, and the same columns as the report used, in order: "
                f"{some(self.columns, most=12)}. This one has shape {X.shape}."
            )
        return X

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write one self-contained page, with figures, tables, the doubtful rows and the methods.

        Parameters
        ----------
        path
            The file to write.
        """
        from . import page  # loads Matplotlib

        Path(path).write_text(page.whole(self), encoding="utf-8")

    def _ipython_display_(self) -> None:
        from . import page

        page.show(self)

    def __repr__(self) -> str:
        return writer(self)("one_line")
