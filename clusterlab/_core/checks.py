"""The one input check: turn what users pass into clean arrays, or say what is wrong with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

MAX_SPARSE_CELLS = 250_000_000  # 2 GB once dense


@dataclass(frozen=True)
class Table:
    """Finite float64 rows, read-only so that no function can change its caller's data."""

    values: np.ndarray
    index: pd.Index
    columns: pd.Index
    indexed: bool  # whether the index is the user's own, so that a label Series is matched to it


@dataclass(frozen=True)
class Labels:
    """``codes[i]`` is the position in ``names`` of row i's cluster, or -1 for an unassigned row."""

    codes: np.ndarray
    names: pd.Index

    def name(self, codes: np.ndarray) -> np.ndarray:
        """The user's labels for these codes, with NaN for -1."""
        return pd.api.extensions.take(self.names.to_numpy(), codes, allow_fill=True)


def some(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, for a message."""
    shown = pd.Index(list(items), tupleize_cols=False).tolist()
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(repr, shown[:most])) + more


def number_advice(column: pd.Series) -> str | None:
    """If a text column looks like numbers that were misread, name a cell and the option that reads it."""
    text = column.dropna().astype(str).str.strip()
    bad = text[pd.to_numeric(text, errors="coerce").isna()]
    spellings = {
        'thousands=","': r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?",
        'decimal=","': r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?",
        'decimal=",", thousands="."': r"[-+]?\d{1,3}(?:\.\d{3})+(?:,\d+)?",
        'thousands=" "': r"[-+]?\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?",
        "converters= to strip the unit": r"[-+]?[$€£]\s?[\d.,]+|[-+]?[\d.,]+\s?(?:[%$€£]|[kcm]?[gm])",
    }
    found = {option: bad.str.fullmatch(pattern) for option, pattern in spellings.items()}
    numbers = np.any(list(found.values()), axis=0)
    words = bad[~numbers]
    # Many different words make a text column; a few repeated ones are markers for "missing".
    mostly_words = len(words) > len(text) / 2 and (words.nunique() > 2 or len(words) > 0.9 * len(text))
    codes = words.nunique() > max(10, len(words) / 2) and len(words) > len(text) / 10  # like ticket numbers
    if bad.empty or mostly_words or codes:
        return None
    cell = bad[numbers] if numbers.any() else words
    fixes = [" or ".join(option for option in found if found[option][numbers].all())] if numbers.any() else []
    fixes = [fix or 'decimal="," and thousands="."' for fix in fixes]
    fixes += [f"na_values={words.unique()[:5].tolist()}"] if len(words) else []
    fixes += ["skipinitialspace=True"] if column.dropna().astype(str).str.startswith(" ").all() else []
    return (
        f"column {column.name!r} holds numbers as text, such as {cell.iloc[0]!r} in row "
        f"{some(cell.index[:1])}. Correct the cell, or call read_csv with {' and '.join(fixes)}."
    )


def as_numbers(column: pd.Series, name: str = "X") -> np.ndarray:
    """One column as floats, with NaN where a value is missing."""
    if column.dtype.kind in "biuf" and not isinstance(column.dtype, pd.CategoricalDtype):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.dtype.kind != "c" and numbers.count() == column.count():
            return numbers.to_numpy(dtype=float, na_value=np.nan)
        if advice := number_advice(column):
            raise ValueError(f"{name}: {advice}")
    raise ValueError(
        f"{name}: column {column.name!r} holds {column.dtype} values such as {some(column.dropna()[:1])}, "
        "not real numbers. Leave it out, or convert it to numbers."
    )


def as_frame(X: Any, name: str = "X") -> pd.DataFrame:
    """Any accepted container as a DataFrame; its contents are not checked."""
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MAX_SPARSE_CELLS:
            raise ValueError(
                f"{name} is sparse with shape {X.shape}, past the limit of {MAX_SPARSE_CELLS:,} cells. "
                "Reduce its columns first, for example with TruncatedSVD."
            )
        X = X.toarray()
    if not isinstance(X, list | tuple | range) and not hasattr(X, "__array__"):
        raise TypeError(f"{name} must be an array, nested list, DataFrame or Series, not {type(X).__name__}.")
    if not isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        try:
            X = np.asarray(X)
        except ValueError as error:
            raise ValueError(f"{name} has rows of different lengths.") from error
    if X.ndim not in (1, 2) or 0 in X.shape:
        raise ValueError(f"{name} must have at least one row and one column; its shape is {X.shape}.")
    return pd.DataFrame(X, copy=False)


def as_table(X: Any, name: str = "X") -> Table:
    """Check that X is a table of finite numbers. One-dimensional input is one column."""
    if isinstance(X, Table):
        return X
    frame = as_frame(X, name)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes.unique()):
        values = np.ascontiguousarray(frame.to_numpy(dtype=float)).view()
    else:
        values = np.column_stack([as_numbers(column, name) for _, column in frame.items()])
    largest = np.maximum(values.max(), -values.min())
    if not np.isfinite(largest):
        bad = ~np.isfinite(values)
        raise ValueError(
            f"{name} has missing (NaN) or infinite values in column(s) {some(frame.columns[bad.any(axis=0)])}"
            f", row(s) {some(frame.index[bad.any(axis=1)])}. Drop those rows or fill them in first."
        )
    if largest > 1e100 or 0 < largest < 1e-100:
        raise ValueError(f"{name} has values of size {largest:.0e}, too extreme to square. Rescale it.")
    values.flags.writeable = False
    return Table(values, frame.index, frame.columns, isinstance(X, pd.DataFrame | pd.Series))


def as_labels(labels: Any, index: pd.Index, indexed: bool = False, name: str = "labels") -> Labels:
    """Check one label a row. A Series is matched to the data by index when the data has its own."""
    if isinstance(labels, np.ndarray | pd.DataFrame) and labels.shape[1:] == (1,):
        labels = pd.DataFrame(labels).iloc[:, 0] if isinstance(labels, pd.DataFrame) else labels[:, 0]
    if isinstance(labels, str | dict | set) or np.ndim(labels) != 1:
        raise TypeError(f"{name} must be a one-dimensional sequence with one label for each row.")
    if len(labels) != len(index):
        raise ValueError(f"{name} has length {len(labels):,} but the data has {len(index):,} rows.")
    if indexed and isinstance(labels, pd.Series) and not labels.index.equals(index):
        if not (index.is_unique and labels.index.is_unique and index.isin(labels.index).all()):
            raise ValueError(
                f"The index of {name} cannot be matched to the data's: it has other or repeated values. "
                f"If the rows are in the same order, pass {name}.to_numpy()."
            )
        labels = labels.reindex(index)
    codes, found = pd.factorize(pd.Series(labels), sort=True)
    keep = np.array([label not in (-1, "-1") for label in found], dtype=bool)
    names = pd.Index(found[keep].tolist(), name="cluster")
    if names.dtype.kind == "f" and (names % 1 == 0).all():
        names = names.astype(int)  # whole numbers that only a NaN had turned into floats
    return Labels(np.append(np.where(keep, keep.cumsum() - 1, -1), -1)[codes], names)


def as_clustering(X: Any, labels: Any, needs: int = 1) -> tuple[Table, Labels]:
    """Check data with its labels, which must name at least ``needs`` clusters."""
    table = as_table(X)
    clusters = as_labels(labels, table.index, table.indexed)
    if len(clusters.names) < needs:
        raise ValueError(
            f"This measure needs at least {needs} cluster(s), but labels has {len(clusters.names)} "
            "(-1 and missing labels mean unassigned)."
        )
    return table, clusters


def as_count(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def as_ks(ks: Any) -> list[int]:
    """Candidate numbers of clusters, sorted and without repeats."""
    found = sorted({as_count(k, "Each K in ks") for k in ks}) if isinstance(ks, Iterable) else []
    if not found:
        raise ValueError(f"ks must list at least one number of clusters, like range(1, 10), not {ks!r}.")
    return found


def check_option(value: Any, name: str, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {some(options, most=30)}, not {value!r}.")
