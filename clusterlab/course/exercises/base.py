"""The shape of a coding exercise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Exercise:
    """Arguments to try, a function that is right, and a hint for each function that is typically wrong."""

    cases: list[tuple]
    right: Callable[..., Any]
    mistakes: dict[str, Callable[..., Any]]
