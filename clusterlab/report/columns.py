"""Which columns are unmistakably not measurements, and which are only doubtful."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._core.checks import Labels, as_numbers
from .._core.columns import collinear_columns, constant_columns
from .._core.misread import number_advice
from .._core.text import some

# Names only ever count against whole numbers, and must match in full. "CustomerID" reads "customer id".
UNIT = "(case|client|cust|customer|employee|participant|patient|record|respondent|row|serial|subject|user)"
IDENTIFIER = rf"(\w+ )?(id|uuid)|{UNIT} ?(id|no|nr|num|number|names?)?|index|seqn|unnamed 0( \d)?|level 0"
LONG_CODE = "date|timestamp|(zip|post|postal) ?code|zip"  # codes however many values they take
CODE = (
    f"{LONG_CODE}|code|year|yr|month|day|weekday|quarter"
    "|batch|category|class|cluster|gender|group|label|region|sex|site|species|target|type"
)
LIKE_A_CODE = rf".* (id|key|no|number|{CODE})"  # one word in a longer name only raises a doubt
MOST_CODES = 31  # the days of a month; with more values, "Day" or "Target" may well be a measurement
FEW_VALUES = 3  # so few are more likely categories than measurements
MISSING_TIES = 10  # a measurement that should repeat this often fails to do so once in 20,000 tables
FEW_ROWS = 7  # up to here, a measurement can happen to count 1, 2, 3
EVEN = -0.8  # excess kurtosis: an even spread has -1.2, a bell curve 0
MANY_ROWS = 50  # on fewer, whole numbers often happen not to repeat


def incomplete(table: pd.DataFrame) -> pd.DataFrame:
    """Which cells are missing or infinite."""
    return table.isna() | table.isin([np.inf, -np.inf])


def _words(name: Any) -> str:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def why_not_numbers(column: pd.Series) -> str:
    """Text, dates and the like; "" for numbers. Numbers that arrived as text raise ValueError."""
    if column.isna().all():
        return "empty"
    if re.match("date|time|period", pd.api.types.infer_dtype(column)):
        return "dates or times"
    if column.dtype == "category":
        return "categories"
    try:
        as_numbers(column)
    except ValueError:
        advice = number_advice(column)
        if advice and not re.fullmatch(f"{IDENTIFIER}|{CODE}|{LIKE_A_CODE}", _words(column.name)):
            raise ValueError(
                f"The {advice} A title or units among the rows need skiprows=. To leave the column out, "
                "list the others in columns=."
            ) from None
        return "text"
    return ""


def _why_an_identifier(x: np.ndarray, name: str) -> str:
    """Row numbers and identifiers, among columns of whole numbers."""
    # Like birthdays, measurements in whole units repeat. Rows spread evenly would give the fewest ties.
    expected_ties = len(x) ** 2 / (2 * np.ptp(x) + 2)
    never_repeats = expected_ties > MISSING_TIES and len(np.unique(x)) == len(x)
    if (np.diff(x) == 1).all() and (never_repeats or len(x) > FEW_ROWS and x[0] in (0, 1)):
        return "a row number"
    return "an identifier" if never_repeats or re.fullmatch(IDENTIFIER, name) else ""


def _repeats_labels(x: np.ndarray, codes: np.ndarray) -> bool:
    pairs = pd.DataFrame({"x": x, "code": codes})[codes >= 0].drop_duplicates()
    return 1 < len(pairs) == pairs["x"].nunique() == pairs["code"].nunique() < (codes >= 0).sum()


def why_not_measured(column: pd.Series, default: bool, given: Labels | None) -> str:
    """Why a named column of numbers is left out, or "". Less goes from under the user's own clustering."""
    x = as_numbers(column)
    name = _words(column.name)
    if given and _repeats_labels(x, given.codes):
        return "the labels"
    x = x[np.isfinite(x)]
    if default and len(x) < len(column) / 2:
        return "mostly empty"
    if not len(x) or (x % 1).any():
        return ""
    code = CODE if len(np.unique(x)) <= MOST_CODES else LONG_CODE
    return "a code" if default and re.fullmatch(code, name) else _why_an_identifier(x, name)


def why_redundant(X: np.ndarray) -> np.ndarray:
    """Constant columns, and those that the others determine, leave a covariance matrix without an inverse."""
    why = np.where(constant_columns(X), "constant", "").astype(object)
    while 1 < len(used := np.flatnonzero(why == "")) < len(X):
        involved = used[collinear_columns(X[:, used])]
        if not len(involved):
            break
        why[involved[-1]] = "determined by other columns"
    return why


def listed(frame: pd.DataFrame, columns: Any) -> pd.DataFrame:
    """The columns that the user asked for."""
    wanted = [columns] if isinstance(columns, str) or not np.iterable(columns) else list(columns)
    absent = [name for name in wanted if name not in frame.columns]
    if absent or not wanted:
        raise ValueError(
            f"The table has the columns {some(frame.columns, most=12)}; asked for {some(absent) or 'none'}."
        )
    return frame[list(dict.fromkeys(wanted))]


def doubts(numbers: pd.DataFrame) -> pd.Series:
    """The columns that may not be measurements, each with the ground for doubt."""
    whole = (numbers.fillna(0) % 1 == 0).all()
    distinct = numbers.nunique()
    named = [bool(re.fullmatch(f"{CODE}|{LIKE_A_CODE}", _words(name))) for name in numbers]
    few = distinct.between(2, FEW_VALUES)
    found = pd.Series("", numbers.columns)
    if len(numbers) >= MANY_ROWS:
        found[whole & (distinct == len(numbers)) & (numbers.kurt() < EVEN)] = "spread like row numbers"
    found[few & (few.mean() <= 0.5)] = "two or three values"  # in a table of such items, they are the data
    found[whole & np.array(named, dtype=bool)] = "named like a code"
    return found[found != ""]
