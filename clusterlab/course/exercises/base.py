"""The shape of a coding exercise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Exercise:
    """Arguments to try, a ``solve`` function, and a hint for each usual slip.

    ``solve(*case)`` is the right answer, and ``solve(*case, slip)`` what the named slip makes of it.
    """

    cases: list[tuple]
    solve: Callable[..., Any]
    hints: dict[str, str]
