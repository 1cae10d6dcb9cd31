"""Choose the columns and rows of a table that are measurements, with a reason for each one left out."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.checks import as_frame, as_numbers, number_advice, some
from .layout import check_layout, check_markers, check_names

# Names only ever condemn a column of whole numbers. The patterns see "CustomerID" as "customer id".
IDENTIFIER = r"\b(id|uuid|key|seqn)\b|^(index|unnamed 0( \d)?|level 0)$"
SERIAL = r"\b(number|no|nr|num|row|case|record|serial|subject|respondent|participant|patient|customer)$"
AMOUNT = r"\b(per|count|total|of)\b"
CODE = (
    r"\b(code|zip|zipcode|postcode|type|class|category|group|cluster|label|target|species|region|site|batch"
    r"|sex|gender|date|timestamp)$|^(model |birth )?(year|yr|month|day|weekday|quarter)$"
)


@dataclass(frozen=True)
class Selection:
    """The rows and columns to assess (``table``), and why the others are not there."""

    table: pd.DataFrame
    left_out: pd.Series  # a reason for each column that is not used
    row_reasons: np.ndarray  # for every input row; "" where it is used
    index: pd.Index  # of every input row


def _words(name: Any) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name)).lower()))


def _why_not_numbers(column: pd.Series) -> str:
    """Text, dates and the like. Numbers that arrived as text raise ValueError instead."""
    if column.isna().all():
        return "empty"
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if re.match("date|time|period", kind):
        return "dates or times"
    if kind == "categorical":
        return "categories"
    try:
        as_numbers(column)
    except ValueError:
        if re.search(f"{IDENTIFIER}|{CODE}", _words(column.name)):
            return "text"
        if advice := number_advice(column):
            raise ValueError(f"The {advice} To leave it out, list the others in columns=.") from None
        return "text"
    return ""


def _why_not_measured(x: np.ndarray, name: str) -> str:
    """Constants, row numbers, identifiers and codes, from a column's finite values and its name."""
    n, distinct = len(x), len(np.unique(x))
    if n == 0 or np.ptp(x) <= 4 * np.spacing(abs(x).max()):
        return "constant" if n else "empty"
    if (x % 1).any():
        return ""
    if n > 7 and (np.diff(np.sort(x)) == 1).all():
        return "a row number" if (np.diff(x) == 1).all() else "an identifier"
    name = "" if re.search(AMOUNT, name) else name
    if re.search(IDENTIFIER, name) or re.search(SERIAL, name) and distinct > n / 4:
        return "an identifier"
    if x.min() >= 1900 and x.max() <= 2040 or "year" in name and 1500 < x.min() < x.max() < 2200:
        return "a year code"
    # A measurement recorded in whole units repeats values, as birthdays do, whatever the rows' order.
    expected_ties = min(n, n * (n - 1) / (4 * np.subtract(*np.percentile(x, [75, 25])) + 2))
    if expected_ties > 8 and n - distinct < expected_ties / 20 or name.endswith("id") and distinct == n > 20:
        return "an identifier"
    return "a code" if re.search(CODE, name) else ""


def _flags(numbers: dict[int, np.ndarray]) -> dict[int, str]:
    """Columns of two or three values are codes among measurements, but not in a table made of such items."""
    counts = {j: np.unique(x[np.isfinite(x)], return_counts=True) for j, x in numbers.items()}
    two = [j for j, (values, _) in counts.items() if len(values) == 2]
    found = dict.fromkeys(two, "a code with two values") if len(two) <= 0.75 * len(counts) else {}
    if 2 * sum(len(values) > 11 for values, _ in counts.values()) >= len(counts) - len(found):
        for j, (values, sizes) in counts.items():
            tails_off = values[0] == 0 and sizes[-1] < sizes.sum() / 5  # as a count does
            if len(values) == 3 and not (values % 1).any() and not tails_off:
                found[j] = "a code with three values"
    return found


def _gappy(numbers: dict[int, np.ndarray]) -> dict[int, str]:
    """The emptiest columns, until at least half of the rows that hold anything are complete."""
    missing = pd.DataFrame({j: ~np.isfinite(x) for j, x in numbers.items()})
    missing, found = missing[~missing.all(axis=1)], {}
    for j, share in missing.mean().sort_values(ascending=False, kind="stable").items():
        if missing.any(axis=1).mean() > 0.5 and share > 0.1:
            found[j] = f"missing in {share:.0%} of rows"
            del missing[j]
    return found


def _redundant(numbers: dict[int, np.ndarray], names: pd.Index) -> dict[int, str]:
    """Columns that others determine, such as a total. They leave a covariance matrix without an inverse."""
    Z = pd.DataFrame(numbers).replace([np.inf, -np.inf], np.nan).dropna()
    Z, found = ((Z - Z.mean()) / Z.std()).dropna(axis=1), {}
    while len(Z) > len(Z.columns) + 1 > 2:
        R = np.linalg.qr(Z.to_numpy(), mode="r") / np.sqrt(len(Z))
        if not (j := (abs(R.diagonal()) < 1e-5).argmax()):
            break
        weights = pd.Series([*np.linalg.solve(R[:j, :j], R[:j, j]), -1], Z.columns[: j + 1])
        plus, minus = weights.index[weights > 1e-4], weights.index[weights < -1e-4]
        total = plus[0] if len(plus) == 1 < len(minus) else minus[-1]  # a total may stand before its parts
        found[total] = f"determined by {some(names[plus.union(minus).drop(total)], most=3)}"
        del Z[total]
    return found


def _row_reasons(table: pd.DataFrame, keep_missing: bool) -> np.ndarray:
    numbers = table.select_dtypes("number", exclude="timedelta").to_numpy(dtype=float, na_value=np.nan)
    reasons = np.full(len(table), "", dtype=object)
    for word, cells in {
        "infinite": table.isin([np.inf, -np.inf]),
        "missing": table.isna() & (not keep_missing),
    }.items():
        rows = cells.any(axis=1).to_numpy()
        patterns, which = np.unique(cells[rows].to_numpy(dtype=bool), axis=0, return_inverse=True)
        names = ["every column used" if p.all() and len(p) > 1 else some(table.columns[p]) for p in patterns]
        reasons[rows] = [f"{word} value in {names[i]}" for i in which.ravel()]
    used = np.flatnonzero(reasons == "")
    if len(used) > 5 and numbers.size:
        last, sums = numbers[used[-1]], np.nansum(numbers[np.isfinite(numbers).any(axis=1)], axis=0)
        if np.allclose(2 * last, sums, rtol=1e-3, atol=0) and (last > numbers[used[:-1]].max(axis=0)).any():
            reasons[used[-1]] = "the total of the other rows"
    return reasons


def positions(frame: pd.DataFrame, columns: Any) -> list[int]:
    """Where the named columns are."""
    wanted = [columns] if isinstance(columns, str) or not np.iterable(columns) else list(columns)
    if not wanted or (absent := [name for name in wanted if name not in frame.columns]):
        raise ValueError(
            f"columns must list some of the table's columns, {some(frame.columns, most=12)}; "
            f"got {some(absent) if wanted else 'none'}."
        )
    return list(dict.fromkeys(frame.columns.get_indexer_for(wanted).tolist()))


def restrict(frame: pd.DataFrame, used: list[int], why: dict[int, str], keep_missing: bool) -> Selection:
    """The columns at these positions, and the rows that have a value in each."""
    unused = sorted(set(range(frame.shape[1])) - set(used))
    left_out = pd.Series([why[j] for j in unused], frame.columns[unused], dtype=object, name="reason")
    reasons = _row_reasons(frame.iloc[:, used], keep_missing)
    if (reasons == "").sum() < 3:
        raise ValueError(
            f"A report needs at least 3 complete rows; {(reasons == '').sum()} of {len(frame):,} have values "
            f"in all of {some(frame.columns[used])}. Fill the gaps, or choose others with columns=."
        )
    return Selection(frame.iloc[reasons == "", used], left_out, reasons, frame.index)


def select(
    data: Any, columns: Any = None, *, codes: Any = None, full_rank: bool = True, keep_missing: bool = False
) -> Selection:
    """The measurements in a table, as floats. A column that repeats the labels' ``codes`` is not one."""
    frame = as_frame(data, "data")
    check_layout(frame)
    for j, dtype in enumerate(frame.dtypes):
        if getattr(dtype, "ordered", False) and dtype.categories.dtype.kind in "iuf":  # a rating scale
            frame = frame.copy(deep=False)
            frame.isetitem(j, frame.iloc[:, j].astype(float).array)
    if columns is None:
        check_names(frame)
        why = {j: _why_not_numbers(column) for j, (_, column) in enumerate(frame.items())}
    else:
        why = dict.fromkeys(range(frame.shape[1]), "not in columns=")
        why.update(dict.fromkeys(positions(frame, columns), ""))
    order = list(why) if columns is None else positions(frame, columns)
    numbers = {j: as_numbers(frame.iloc[:, j], "data") for j in order if not why[j]}

    def leave_out(found: dict[int, str]) -> None:
        why.update({j: reason for j, reason in found.items() if reason})
        for j in [j for j in numbers if why[j]]:
            del numbers[j]
        if not numbers:
            reasons = [f"{name!r} ({why[j]})" for j, name in enumerate(frame.columns[:8])]
            raise ValueError(
                f"No column holds measurements: {', '.join(reasons)}. Choose some with columns=."
            )

    if columns is None:
        found = {
            j: _why_not_measured(x[np.isfinite(x)], _words(frame.columns[j])) for j, x in numbers.items()
        }
        # A lone column, or a sparse matrix, was prepared by someone: only constants go.
        prepared = frame.shape[1] == 1 or sparse.issparse(data)
        leave_out(
            {j: reason for j, reason in found.items() if not prepared or reason in ("constant", "empty")}
        )
        if not prepared:
            leave_out({j: "the labels" for j, x in numbers.items() if _same_partition(x, codes)})
            leave_out({} if keep_missing else _gappy(numbers))
            leave_out(_flags(numbers))
        for j, x in numbers.items():
            check_markers(x[np.isfinite(x)], frame.columns[j])
        complete = np.all([np.isfinite(x) | keep_missing for x in numbers.values()], axis=0)
        if complete.sum() > 2:
            leave_out(
                {j: "constant in complete rows" for j, x in numbers.items() if np.ptp(x[complete]) == 0}
            )
        leave_out(_redundant(numbers, frame.columns) if full_rank else {})
    clean = pd.DataFrame({j: numbers.get(j, np.nan) for j in why}, pd.RangeIndex(len(frame)))
    return restrict(
        clean.set_axis(frame.index).set_axis(frame.columns, axis=1), [*numbers], why, keep_missing
    )


def _same_partition(x: np.ndarray, codes: np.ndarray | None) -> bool:
    if codes is None:
        return False
    pairs = pd.DataFrame({"x": x, "code": codes})[codes >= 0].drop_duplicates()
    return 1 < len(pairs) == pairs["x"].nunique() == pairs["code"].nunique() < (codes >= 0).sum()
