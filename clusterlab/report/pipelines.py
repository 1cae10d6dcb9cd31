"""A Pipeline may pick columns, encode text or fill gaps itself. Leave to it whatever it can do."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from .._core.estimators import features, steps
from .._core.parallel import Failure, attempt
from .columns import incomplete

UNREAD = "not read by the Pipeline"  # but passed to it, since it may pick the others by position


def _is_read(picker: ColumnTransformer, frame: pd.DataFrame) -> np.ndarray:
    """Which columns a ColumnTransformer reads: those that come out when it changes nothing."""
    unchanged = {name: "passthrough" for name, step, _ in picker.transformers if step != "drop"}
    picker = clone(picker).set_params(verbose_feature_names_out=True, **unchanged).fit(frame.head(1))
    names = frame.columns.astype(str)
    return names.isin([name.split("__", 1)[1] for name in picker.get_feature_names_out(names)])


def for_pipeline(frame: pd.DataFrame, pipeline: Any, why: np.ndarray) -> tuple[np.ndarray, bool]:
    """The reasons for leaving columns out, and whether incomplete rows can stay."""
    if isinstance(first := steps(pipeline)[0], ColumnTransformer):
        why = np.where(_is_read(first, frame), "", UNREAD)
    with_text = np.where(np.isin(why, ["text", "categories", "dates or times"]), "", why)
    for reasons, keep_gaps in ((with_text, True), (why, True), (why, False), (with_text, False)):
        complete = ~incomplete(frame.loc[:, reasons == ""]).any(axis=1)
        table = frame.loc[keep_gaps | complete, np.isin(reasons, ["", UNREAD])]
        if not isinstance(attempt(features, pipeline, table, 0), Failure):
            return reasons, keep_gaps
    return why, False
