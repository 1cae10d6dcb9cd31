"""Stop a file that ``read_csv`` misread in silence, and name the option that reads it."""

import re

import numpy as np
import pandas as pd

from .text import some

MARKERS = {-9999, -999, -99, 99, 999, 9999}  # numbers that often stand for "missing"
REMOTE = 5  # a marker lies this many times the range of the other values away from them
DECIMAL_COMMA = r"\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?\s*"
THOUSANDS = r"\s*[-+]?(\d+|[1-9]\d{0,2},\d{3})\s*"
SPELLINGS = {  # of numbers, with the option of read_csv that reads each
    'thousands=","': r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?",
    'decimal=","': r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?",
    'decimal=",", thousands="."': r"[-+]?\d{1,3}(?:\.\d{3})+(?:,\d+)?",
    'thousands=" "': r"[-+]?\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?",
    "converters= to strip the unit": r"[-+]?[$€£]\s?[\d.,]+|[-+]?[\d.,]+\s?(?:[%$€£]|[kcm]?[gm])",
}


def number_advice(column: pd.Series) -> str | None:
    """If a text column looks like numbers that were misread, name a cell and the option that reads it."""
    text = column.dropna().astype(str).str.strip()
    bad = text[pd.to_numeric(text, errors="coerce").isna()]
    spelt = bad.astype(object).str.fullmatch("|".join(SPELLINGS.values())).astype(bool)
    numbers = bad[spelt]
    words = bad[~spelt]
    if bad.empty or not _are_markers(words, len(text)):
        return None
    if len(numbers):
        fitting = [option for option, pattern in SPELLINGS.items() if re.fullmatch(pattern, numbers.iloc[0])]
        cells = numbers
        fix = " or ".join(fitting)
    elif column.dropna().astype(str).str.startswith(" ").all():
        cells, fix = words, "skipinitialspace=True"
    else:
        cells = words
        fix = f"na_values=[{some(words.unique()[:5])}]"
    where = f"{cells.iloc[0]!r} in row {some(cells.index[:1])}"
    return (
        f"column {column.name!r} holds numbers as text, such as {where}. "
        f"Correct the cell, or call read_csv with {fix}."
    )


def _are_markers(words: pd.Series, n: int) -> bool:
    """Whether these words among n cells stand for "missing": the more there are, the fewer kinds may be."""
    share = len(words) / n
    kinds = words.nunique()
    return share <= 0.1 or (share <= 0.5 and kinds <= 10) or (share <= 0.9 and kinds <= 2)


def read_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Ordered rating scales and decimal commas as floats. 3,750 is 3.75 only beside a cell such as 1,5."""
    frame = frame.copy(deep=False)
    commas = {}
    for j, dtype in enumerate(frame.dtypes):
        if getattr(dtype, "ordered", False) and dtype.categories.dtype.kind in "iuf":
            frame.isetitem(j, frame.iloc[:, j].astype(float).array)
        elif pd.api.types.is_string_dtype(dtype):
            cells = frame.iloc[:, j].astype("string")
            if cells.str.fullmatch(DECIMAL_COMMA).all():
                commas[j] = cells
    if not all(cells.str.fullmatch(THOUSANDS).all() for cells in commas.values()):
        for j, cells in commas.items():
            frame.isetitem(j, pd.to_numeric(cells.str.replace(",", ".")).array)
    return frame


def check_separator(frame: pd.DataFrame) -> None:
    """Given fewer names than fields, pandas turns the first fields into the index, and shifts the names."""
    joined = re.search("[;\t]", str(frame.columns[-1]))
    shifted = not any(frame.index.names) and frame.index.dtype.kind not in "iuM"
    if joined and (shifted or frame.shape[1] == 1):
        raise ValueError(
            f"Column {frame.columns[-1]!r} joins several names. Call read_csv with sep={joined[0]!r}."
        )
    if shifted and frame.iloc[:, -1].isna().all():
        raise ValueError(
            f"Column {frame.columns[-1]!r} is empty and the index holds values such as "
            f"{some(frame.index[:1])}, as when lines end in a separator. Call read_csv with "
            "index_col=False, or drop that column."
        )


def check_header(numbers: pd.DataFrame) -> None:
    """Without a header line, pandas takes the first row of the data for the names."""
    if numbers.columns.inferred_type != "string":
        return
    text = numbers.columns.str.replace(r"(\.\d+)\.\d+$", r"\1", regex=True)  # a repeated 5.1 becomes 5.1.1
    names = pd.to_numeric(text, errors="coerce").to_numpy()
    steps = np.diff(names)
    if len(steps) and np.allclose(steps, steps[0]) and (len(steps) > 1 or steps[0] == 1):
        return  # numbered columns, such as 0, 1, 2 or 1990, 1995, 2000
    low, high = numbers.min(), numbers.max()
    like_a_cell = (2 * low - high <= names) & (names <= 2 * high - low)
    if like_a_cell.mean() > 0.5:
        raise ValueError(
            f"Column {like_a_cell.idxmax()!r} is named like one of its cells, as when a file has no header. "
            "Call read_csv with header=None, or list the columns in columns= if these are their names."
        )


def check_markers(numbers: pd.DataFrame) -> None:
    """A number that stands for "missing" would make a cluster of the rows that hold it."""
    for name, column in numbers.loc[:, numbers.isin(MARKERS).any()].items():
        for marker in MARKERS & {column.min(), column.max()}:
            rest = column[column != marker].dropna()
            remote = abs(rest - marker).min() > REMOTE * (rest.max() - rest.min())
            if rest.nunique() > 2 and (remote or marker < 0 <= rest.min()):
                raise ValueError(
                    f"Column {name!r} holds {marker:g}, far from its other values, as when that means "
                    f"missing. Call read_csv with na_values=[{marker:g}], or keep it with columns=."
                )
