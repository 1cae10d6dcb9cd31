"""Refuse a table that ``read_csv`` misread, and name the option that reads it."""

import re

import numpy as np
import pandas as pd

from .._core.checks import some

TOP_ROWS = 30  # how far down a misplaced header is looked for
SEPARATORS = {
    ";": 'sep=";" (and decimal="," if numbers look like 1,5)',
    "\t": r'sep="\t"',
    "|": 'sep="|"',
    ",": 'sep=","',
    " ": r'sep=r"\s+"',
}


def check_layout(frame: pd.DataFrame) -> None:
    """Raise ValueError if the separator or the header row was not the one that the file uses."""
    top = frame.head(TOP_ROWS)
    # Given fewer names than fields, pandas silently turns the first fields into the index.
    shifted = not any(top.index.names) and not isinstance(top.index, pd.RangeIndex)
    for name, column in top.items():
        alone = len(top.columns) == 1 and isinstance(name, str)
        for sep, option in SEPARATORS.items():
            split = column.astype(str).str.contains(sep, regex=False).mean() > 0.5
            # A semicolon file with decimal commas is cut at the commas, and its last piece may be a number.
            whole_lines = alone and sep in name and (split or (shifted and sep == ";"))
            several_fields = split and sep in ";\t|" and str(name).count(sep) > 1
            if whole_lines or several_fields:
                raise ValueError(
                    f"Column {name!r} joins several names, above cells such as {some(column[:1])}. "
                    f"Call read_csv with {option}."
                )
    _check_header(top, shifted)
    if shifted and frame.iloc[:, -1].isna().all() and top.index.dtype.kind not in "iuM":
        raise ValueError(
            f"Column {top.columns[-1]!r} is empty and the index holds values such as {some(top.index[:1])}, "
            "as when lines end in a separator. Call read_csv with index_col=False, or drop that column."
        )


def _check_header(top: pd.DataFrame, shifted: bool) -> None:
    top = top.dropna(axis=1, how="all")
    cells = top.astype(object).to_numpy()
    if shifted and isinstance(top.index, pd.MultiIndex):
        cells = np.column_stack([top.index.to_frame().to_numpy(), cells])
    number = np.reshape(pd.notna(pd.to_numeric(cells.ravel(), errors="coerce")), cells.shape)
    text = pd.notna(cells) & ~number
    first = int(number.any(axis=1).argmax()) if number.size else 0
    numeric = number.sum(axis=0) > text[first:].sum(axis=0)
    unnamed = sum(str(name).startswith("Unnamed: ") for name in top.columns[1:])
    titled = 2 * unnamed >= len(top.columns) > 1 or cells.shape[1] > len(top.columns)
    above = np.argwhere(text[:first] & numeric)
    if len(above) > (numeric.sum() > 1) or titled and 2 * unnamed > len(top.columns):
        row, j = above[-1] if len(above) else (0, cells.shape[1] - 1)
        name = top.columns[max(0, j - cells.shape[1] + len(top.columns))]
        cause, option = (
            (f"a title, here {top.columns[0]!r}, stands above the header", f"header={row + 1}")
            if titled
            else ("a row of units or notes follows the header", f"skiprows={list(range(1, first + 1))}")
        )
        raise ValueError(
            f"Column {name!r} holds {cells[row, j]!r} above its numbers, as when {cause}. "
            f"Call read_csv with {option}."
        )


def check_names(frame: pd.DataFrame) -> None:
    """Raise ValueError if the column names look like one more row of the data."""
    numbers = (
        frame.select_dtypes("number", exclude=["timedelta", "complex"])
        .dropna(axis=1, how="all")
        .astype(float)
    )
    # pandas renames a repeated 5.1 to 5.1.1.
    text = [re.sub(r"(\.\d+)\.\d+$", r"\1", name) if isinstance(name, str) else "" for name in numbers]
    names, low, high = pd.to_numeric(np.array(text), errors="coerce"), numbers.min(), numbers.max()
    steps = np.diff(names)
    counted = len(steps) > 0 and steps[0] > 0 and np.allclose(steps, steps[0])  # 0, 1, 2 or 1990, 1995
    like_a_cell = ((2 * low - high <= names) & (names <= 2 * high - low)).to_numpy()
    if like_a_cell.sum() > len(names) / 2 and not (counted and (len(steps) > 1 or steps[0] == 1)):
        j = like_a_cell.argmax()
        raise ValueError(
            f"Column {numbers.columns[j]!r} is named like one of its cells, such as "
            f"{some(numbers.iloc[:, j].dropna()[:1])}, as when a file has no header. Call read_csv with "
            "header=None, or list the columns in columns= if these are their names."
        )


def check_markers(x: np.ndarray, name: object) -> None:
    """Raise ValueError if a column's finite values include a number that stands for "missing"."""
    for marker in {x.min(), x.max()} & {-9999, -999, -99, 99, 999, 9999}:
        rest = x[x != marker]
        if len(np.unique(rest)) < 3 or len(rest) < 10:
            continue
        if marker < 0 <= rest.min() or abs(rest - marker).min() > 5 * np.ptp(rest):
            raise ValueError(
                f"Column {name!r} holds {marker:g}, far from its other values, as when that means missing. "
                f"Call read_csv with na_values=[{marker:g}], or list the columns in columns= to keep it."
            )
