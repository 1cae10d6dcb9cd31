"""Write names, lists and numbers the same way in messages, pictures and the report."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def some(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, for a message."""
    shown = pd.Index(list(items), tupleize_cols=False).tolist()
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(repr, shown[:most])) + more


def bare(label: Any) -> str:
    """A label as text. A MultiIndex column's is a tuple."""
    return " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def in_prose(words: list[str], most: int = 6) -> str:
    """The words as "a, b and c", or past ``most`` of them as "a, b and 7 others"."""
    *others, last = words
    if len(words) > most:
        others, last = words[: most - 1], f"{len(words) - most + 1:,} others"
    return f"{', '.join(others)} and {last}" if others else last


def figure(value: float) -> str:
    """A value in the table's own units."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"
