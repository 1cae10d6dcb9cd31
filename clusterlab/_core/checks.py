"""The one input check: turn what users pass into clean arrays, or say what is wrong with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .misread import number_advice
from .text import some

Seed = int | np.integer | np.random.Generator | None
SEEDS = 2**31 - 1  # how many there are to draw from; scikit-learn takes no larger one
MAX_SPARSE_CELLS = 250_000_000  # 2 GB once dense
ROUNDING = 1e-6  # of a distance matrix's largest entry: lets single precision through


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


def as_numbers(column: pd.Series, name: str = "X") -> np.ndarray:
    """One column as floats, with NaN where a value is missing."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if pd.api.types.is_string_dtype(column.dtype):
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        if numbers.dtype.kind != "c" and numbers.count() == column.count():
            return numbers.to_numpy(dtype=float, na_value=np.nan)
        if advice := number_advice(column):
            raise ValueError(f"{name}: {advice}")
    raise ValueError(
        f"{name}: column {column.name!r} holds {column.dtype} values such as {some(column.dropna()[:1])}, "
        "not real numbers. Leave it out, or convert it to numbers."
    )


def has_names(data: Any) -> bool:
    """Whether the user's container names its columns, as an array does not."""
    return hasattr(data, "columns") or isinstance(data, pd.Series)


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
    if hasattr(type(X), "schema"):  # a polars or Arrow table
        X = pd.DataFrame({column: np.asarray(X[column]) for column in getattr(X, "column_names", X.columns)})
    if not isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        try:
            X = np.asarray(X)
        except ValueError as error:
            raise ValueError(f"{name} has rows of different lengths.") from error
    if X.ndim not in (1, 2) or 0 in X.shape:
        raise ValueError(f"{name} must have at least one row and one column; its shape is {X.shape}.")
    frame = pd.DataFrame(X, copy=False).copy(deep=False)
    for j, dtype in enumerate(frame.dtypes):
        if dtype.type is Decimal:  # from Arrow
            frame.isetitem(j, frame.iloc[:, j].astype(float))
    return frame


def as_table(X: Any, name: str = "X", *, matrix: bool = False) -> Table:
    """Check that X is a table of finite numbers, and unless ``matrix``, that they are not distances.

    One-dimensional input is one column.
    """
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
        columns, rows = frame.columns[bad.any(axis=0)], frame.index[bad.any(axis=1)]
        raise ValueError(
            f"{name} has missing (NaN) or infinite values in column(s) {some(columns)}, row(s) {some(rows)}. "
            "Drop those rows or fill them in first."
        )
    if largest > 1e100 or 0 < largest < 1e-100:
        raise ValueError(f"{name} has values of size {largest:.0e}, too extreme to square. Rescale it.")
    # Three rows can look like distances by chance, and a mostly empty matrix may be a network's links.
    if not matrix and len(values) > 3 and not distance_fault(values) and np.median(values[0]) > 0:
        raise ValueError(
            f"{name} is a matrix of distances between rows, not a table of measurements. Pass the "
            'measurements, or set metric="precomputed" in a function or estimator that takes a metric.'
        )
    values.flags.writeable = False
    return Table(values, frame.index, frame.columns, isinstance(X, pd.DataFrame | pd.Series))


def distance_fault(D: np.ndarray) -> str | None:
    """Why D is not a matrix of distances, if it is not."""
    if D.shape[0] != D.shape[1]:
        return f"it is not square: its shape is {D.shape}."
    noise = ROUNDING * abs(D.max())
    if abs(D.diagonal()).max() > noise:
        return "its diagonal is not zero. Is it a matrix of similarities?"
    if D.min() < -noise:
        return f"it has negative entries, down to {D.min():.3g}."
    for start in range(0, len(D), 256):  # in strips, to save memory
        rows = slice(start, start + 256)
        if abs(D[rows, start:] - D[start:, rows].T).max() > noise:
            return "it is not symmetric. If that is intended, pass (X + X.T) / 2."
    return None


def as_distances(X: Any, name: str = "X") -> Table:
    """Check that X holds the distance between every two rows."""
    if sparse.issparse(X) or _has_gaps((table := as_table(X, name, matrix=True)).values):
        raise ValueError(
            f"{name} is a neighbour graph, whose gaps would be read as distance 0. Pass a dense matrix of "
            "all the distances, or pass the measurements and build the graph in a Pipeline."
        )
    if fault := distance_fault(table.values):
        raise ValueError(f'With metric="precomputed", {name} must be a matrix of distances, but {fault}')
    return table


def _has_gaps(D: np.ndarray) -> bool:
    """Whether zeros stand for "not neighbours": rows truly 0 apart are equally far from every other row."""
    zeros = (D == 0).sum(axis=1) - 1
    if D.shape[0] != D.shape[1] or zeros.mean() < len(D) / 20:  # a few stray zeros do no harm
        return False
    row = D[zeros.argmax()]
    twins = D[np.flatnonzero(row == 0)[:100]]  # enough to tell
    return abs(twins - row).max() > D.max() / 2


def in_row_order(values: Any, index: pd.Index, indexed: bool, name: str) -> Any:
    """Check one value a row. A Series is matched to the data by index when the data has its own."""
    if np.shape(values)[1:] == (1,):
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(values)
    if np.ndim(values) != 1:
        raise TypeError(f"{name} must be a one-dimensional sequence with one value for each row.")
    if len(values) != len(index):
        raise ValueError(f"{name} has length {len(values):,} but the data has {len(index):,} rows.")
    if not indexed or not isinstance(values, pd.Series) or values.index.equals(index):
        return values
    advice = f"If the rows are in the same order, pass {name}.to_numpy()."
    if not (index.is_unique and index.isin(values.index).all()):
        raise ValueError(
            f"The index of {name} cannot be matched to the data's: it has other or repeated values. {advice}"
        )
    if values.name is None and values.index.equals(pd.RangeIndex(len(index))):
        raise ValueError(
            f"{name} is ambiguous: it is an unnamed Series on the default index, and the data's rows are in "
            f"another order. {advice} To match them by index, pass {name}.loc[X.index]."
        )
    return values.reindex(index)


def as_labels(labels: Any, index: pd.Index, indexed: bool = False, name: str = "labels") -> Labels:
    """Check one label a row, where -1 and missing mean unassigned."""
    if isinstance(labels, Labels):
        return labels
    codes, found = pd.factorize(pd.Series(in_row_order(labels, index, indexed, name)), sort=True)
    found = found.tolist()
    for unassigned in {-1, "-1"}.intersection(found):
        code = found.index(unassigned)
        del found[code]
        codes = np.where(codes == code, -1, codes - (codes > code))
    names = pd.Index(found, name="cluster", tupleize_cols=False)
    if names.dtype.kind == "f" and (names % 1 == 0).all():
        names = names.astype(int)  # whole numbers that only a NaN had turned into floats
    return Labels(codes, names)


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


def as_settings(ks: Any) -> list[Any]:
    """Candidate values of a parameter, sorted and without repeats."""
    found = list(ks) if isinstance(ks, Iterable) else []
    if not found or not all(isinstance(value, Real) for value in found):
        raise ValueError(f"ks must list the numbers to try, like range(1, 10) or [0.5, 2], not {ks!r}.")
    return sorted(set(found))


def as_ks(ks: Any) -> list[int]:
    """Candidate numbers of clusters."""
    return [as_count(k, "Each K in ks") for k in as_settings(ks)]


def as_seed(random_state: Seed) -> int:
    """The one seed rule: a whole number is itself, a Generator gives a draw, and None a fresh seed."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(SEEDS))
    return as_count(random_state, "random_state, unless it is a NumPy Generator or None,", least=0)


def seeds(random_state: Seed, n: int) -> list[int]:
    """Distinct seeds, drawn before any work is shared out so that ``n_jobs`` cannot matter."""
    return np.random.default_rng(as_seed(random_state)).choice(SEEDS, n, replace=False).tolist()


def sample_rows(n: int, most: int, random_state: Seed) -> np.ndarray:
    """Positions of at most so many random rows out of n, in order."""
    return np.sort(np.random.default_rng(random_state).permutation(n)[:most])


def at_edge(chosen: Any, tried: Collection[Any], lowest: float = 1) -> bool:
    """Whether a choice is at an end of the range, with an untried value beyond it."""
    return bool(chosen == max(tried) or chosen == min(tried) > lowest)


def check_option(value: Any, name: str, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {some(options, most=30)}, not {value!r}.")
