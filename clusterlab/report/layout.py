"""Refuse a table that ``read_csv`` laid out wrongly, and name the option that reads it."""

import re

import numpy as np
import pandas as pd

from .._checks import some

TOP_ROWS = 30  # how far down a misplaced header is looked for


def check_layout(frame: pd.DataFrame) -> None:
    """Raise ValueError if the separator or the header row was not the one that the file uses."""
    top = frame.head(TOP_ROWS)
    # Given fewer names than fields, pandas silently turns the first fields into the index.
    shifted = not any(top.index.names) and not isinstance(top.index, pd.RangeIndex)
    for name, column in top.items():
        for sep in ";\t|, " if isinstance(name, str) and len(top.columns) == 1 else ";\t|":
            if sep in str(name) and (cells := [c for c in column if isinstance(c, str) and sep in c]):
                option = 'r"\\s+"' if sep == " " else '"\\t"' if sep == "\t" else f'"{sep}"'
                advice = f"Call read_csv with sep={option}" + ' (and decimal="," for 1,5)' * (sep == ";")
                if len(top.columns) == 1 or str(name).count(sep) > 1:
                    raise ValueError(f"Column {name!r} holds several fields, such as {cells[0]!r}. {advice}.")
    if len(top.columns) == 1 and shifted and (found := re.search(r"[;\t|]", str(top.columns[0]))):
        raise ValueError(
            f"Column {top.columns[0]!r} was split at the wrong places, leaving cells such as "
            f'{some(top.iloc[:1, 0])}. Call read_csv with sep={found[0]!r} and decimal=",".'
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
    titled = 2 * unnamed >= len(top.columns) > 1 or cells.shape[1] > len(top.columns) == 1
    above = np.argwhere(text[:first] & numeric)
    if len(above) > (numeric.sum() > 1) or titled and 2 * unnamed > len(top.columns):
        row, j = above[-1] if len(above) else (0, cells.shape[1] - 1)
        name = top.columns[max(0, j - cells.shape[1] + len(top.columns))]
        cause, option = (
            ("a title stands above the header", f"header={row + 1}")
            if titled
            else ("a row of units or notes follows the header", f"skiprows={list(range(1, first + 1))}")
        )
        raise ValueError(
            f"Column {name!r} holds {cells[row, j]!r} above its numbers, as when {cause}. "
            f"Call read_csv with {option}."
        )


def check_names(frame: pd.DataFrame) -> None:
    """Raise ValueError if the column names look like one more row of the data."""
    numbers = frame.select_dtypes("number").dropna(axis=1, how="all").astype(float)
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
