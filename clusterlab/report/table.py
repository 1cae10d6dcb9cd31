"""Prepare the table, once: choose its columns and rows, with a reason for each that is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.checks import Labels, as_distances, as_frame, as_numbers, as_table, has_names
from .._core.copies import first_copy
from .._core.estimators import estimator_input, takes_distances, transforms
from .._core.misread import check_header, check_markers, check_separator, read_numbers
from .._core.search import MOST_COLUMNS
from .._core.text import in_prose, some
from .._core.wild import wild_cells, wild_limits
from .columns import FEW_VALUES, doubts, incomplete, listed, why_not_measured, why_not_numbers, why_redundant
from .pipelines import UNREAD, for_pipeline

FEWEST_ROWS = 3
ROUNDING = 1e-3  # of a total, whose parts may have been rounded after it was taken


@dataclass(frozen=True)
class Prepared:
    """The rows and columns to assess, and what became of the others."""

    table: pd.DataFrame  # as the clustering gets it, before any scaling
    numbers: pd.DataFrame  # the numeric columns that it uses
    columns: list[Any]
    left_out: pd.Series
    doubtful_columns: pd.Series
    kept: np.ndarray  # the positions of the table's rows in the input
    source: np.ndarray  # for each input row, the table's row that stands for it, or -1
    reasons: pd.Series  # why each input row was left out, or ""
    gaps: pd.Series  # how many rows each column left incomplete
    wild: pd.Series  # for each row with a wild value, the column that holds it
    limits: pd.DataFrame  # each column's "floor" and "ceiling", beyond which a value is wild
    totals: pd.Index  # the last row's label, if it totals the others
    codes: pd.Index  # the columns left out as codes that have enough values to be measurements
    keep_gaps: bool  # whether a Pipeline fills them


def scaled(rows: pd.DataFrame, prepared: Prepared) -> pd.DataFrame:
    """Any rows, standardised as the prepared ones are."""
    if prepared.numbers.shape != prepared.table.shape:
        raise ValueError("standardize=True cannot scale distances or text. Scale in a Pipeline instead.")
    centre, scale = units(prepared.numbers)
    return (rows.apply(as_numbers) - centre) / scale


def units(numbers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each column's centre and scale."""
    return numbers.mean().to_numpy(), numbers.std(ddof=0).replace(0, 1).to_numpy()


def _faulty_columns(cells: pd.DataFrame) -> pd.Series:
    """For each row, the names of its first few faulty cells."""
    names = np.array([repr(name) if isinstance(name, str) else f"column {name}" for name in cells.columns])
    return pd.Series([", ".join(names[row][:5]) for row in cells.to_numpy(dtype=bool)], cells.index, object)


def _choose_columns(frame: pd.DataFrame, guess: bool, default: bool, given: Labels | None) -> np.ndarray:
    """A reason for leaving out each column, or ""."""
    if guess:
        check_separator(frame)
    why = []
    for _, column in frame.items():
        reason = why_not_numbers(column)
        if guess and not reason:
            reason = why_not_measured(column, default, given)
        why.append(reason)
    return np.array(why, dtype=object)


def _numbers(frame: pd.DataFrame, why: np.ndarray, skip_text: bool) -> pd.DataFrame:
    """The columns used, as floats."""
    used = frame.loc[:, why == ""]
    if used.empty:
        reasons = [f"{name!r} ({reason})" for name, reason in zip(frame.columns.tolist(), why, strict=True)]
        raise ValueError(
            f"No column holds measurements: {in_prose(reasons)}. "
            "Choose some with columns=, or if the file was misread, call read_csv with sep= or skiprows=."
        )
    if skip_text:
        return used.select_dtypes(["number", "bool"], exclude="timedelta").astype(float)
    return used.apply(as_numbers, name="data")


def _ends_in_total(values: np.ndarray) -> bool:
    """Whether the last row sums the others in at least half of the columns, as in a spreadsheet."""
    parts = np.nan_to_num(values[:-1], posinf=0, neginf=0)
    last = values[-1]
    sums = np.isclose(last, parts.sum(axis=0), rtol=ROUNDING, atol=0) & (last != 0)
    stands_out = abs(last) > abs(parts).max(axis=0)  # small whole numbers can add up by chance
    return bool((sums & stands_out).any() and sums.mean() >= 0.5)


def _choose_rows(numbers: pd.DataFrame, gaps: pd.DataFrame, default: bool) -> dict[str, Any]:
    """Leave out incomplete rows and, from the report's own fit, a row of totals, copies and wild rows."""
    values = numbers.to_numpy(dtype=float)
    reasons = _faulty_columns(gaps)
    fault = "missing or infinite" if np.isinf(values).any() else "missing"
    reasons = reasons.where(reasons == "", f"{fault} value in " + reasons)
    kept = np.flatnonzero(reasons == "")
    original = np.arange(len(numbers))
    by_column = gaps.sum().sort_values(ascending=False, kind="stable")
    if len(kept) < FEWEST_ROWS:
        raise ValueError(
            f"A report needs at least {FEWEST_ROWS} complete rows, and this table has {len(kept)}. "
            f"Fill any gaps, or leave out the emptiest of {some(by_column.index)} with columns=."
        )
    totals = kept[-1:] if _ends_in_total(values[: kept[-1] + 1]) else kept[:0]
    if default:
        reasons.iloc[totals] = "the total of the other rows"
        kept = np.setdiff1d(kept, totals)
        original[kept] = kept[first_copy(values[kept])]
        kept = np.unique(original[kept])
    limits = pd.DataFrame(wild_limits(values[kept]), ["floor", "ceiling"], numbers.columns)
    cells = pd.DataFrame(wild_cells(values[kept]), kept, numbers.columns).drop(totals, errors="ignore")
    wild = _faulty_columns(cells[cells.any(axis=1)])
    if default:
        reasons.iloc[wild.index] = "wild value in " + wild.to_numpy()
        kept = np.setdiff1d(kept, wild.index)
    wild.index = numbers.index[wild.index]
    source = pd.Index(kept).get_indexer(original)
    reasons = reasons.iloc[original].set_axis(numbers.index)
    return {
        "kept": kept,
        "source": source,
        "reasons": reasons,
        "gaps": by_column[by_column > 0],
        "wild": wild,
        "limits": limits,
        "totals": numbers.index[totals],
    }


def prepare(data: Any, estimator: Any, columns: Any, given: Labels | None) -> Prepared:
    """The measurements in a table, as floats; or for a Pipeline, as much of the table as it can take."""
    frame = whole = as_frame(data, "data")
    default = estimator is None and given is None
    piped = transforms(estimator)
    guess = columns is None and has_names(data)
    if columns is not None:
        frame = listed(frame, columns)
    if default and frame.select_dtypes("number").shape[1] > MOST_COLUMNS:
        raise ValueError(f"data is past the limit of {MOST_COLUMNS:,} columns. Reduce them first, as by PCA.")
    frame = read_numbers(frame)
    why = _choose_columns(frame, guess, default, given) if columns is None else np.full(frame.shape[1], "")
    why, keep_gaps = for_pipeline(frame, estimator, why) if piped else (why, False)
    numbers = _numbers(frame, why, skip_text=piped)
    gaps = incomplete(frame.loc[:, why == ""] if piped else numbers) & (not keep_gaps)
    if guess:
        check_header(numbers)
        check_markers(numbers)
    rows = _choose_rows(numbers, gaps, default)
    if not piped:
        as_table(numbers[~gaps.any(axis=1)], "data")  # before scaling can disguise a matrix of distances
    numbers = numbers.iloc[rows["kept"]]
    if default and columns is None:
        why[why == ""] = why_redundant(numbers.to_numpy())
        numbers = _numbers(frame.iloc[rows["kept"]], why, skip_text=False)
    reasons = pd.Series(why, frame.columns)
    unlisted = pd.Series("not in columns=", whole.columns.difference(frame.columns, sort=False))
    left_out = pd.concat([reasons[why != ""], unlisted])
    used = frame.columns[why == ""].tolist()
    table = frame.iloc[rows["kept"], np.isin(why, ["", UNREAD])] if piped else numbers
    doubtful = doubts(numbers if columns is None else numbers[[]])
    distinct = frame.loc[:, why == "a code"].nunique()
    codes = distinct.index[distinct > FEW_VALUES]
    return Prepared(table, numbers, used, left_out, doubtful, codes=codes, keep_gaps=keep_gaps, **rows)


def whole_matrix(data: Any, estimator: Any, given: Labels | None) -> Prepared:
    """A matrix of distances or similarities, from which nothing can be left out."""
    if takes_distances(estimator):
        estimator_input(estimator, data)
    elif estimator is None and given:
        as_distances(data, "data")
    else:
        raise ValueError('metric="precomputed" needs labels=, or an estimator that reads distances.')
    table = as_frame(data)
    none = pd.Series([], dtype=object)
    rows = _choose_rows(table[[]], table[[]], default=False)
    return Prepared(table, table[[]], list(table), none, none, codes=none.index, keep_gaps=False, **rows)
