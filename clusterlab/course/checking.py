"""Check a student's function against the right answer and against the usual mistakes."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .exercises import EXERCISES


def _agree(answers: list[Any], function: Callable[..., Any], cases: list[tuple]) -> list[bool]:
    with np.errstate(all="ignore"):
        expected = [np.asarray(function(*case), dtype=float) for case in cases]
    return [
        got.shape == want.shape and np.allclose(got, want, atol=1e-7, equal_nan=True)
        for got, want in zip(answers, expected, strict=True)
    ]


def feedback(answer: Callable[..., Any]) -> str:
    name = getattr(answer, "__name__", None)
    if name not in EXERCISES:
        raise ValueError("Pass the function itself, under the name the exercise gave it: check(name).")
    exercise = EXERCISES[name]
    try:
        with np.errstate(all="ignore"):
            answers = [answer(*copy.deepcopy(case)) for case in exercise.cases]
        if all(value is None or value is ... for value in answers):
            return f"Not attempted yet: make {name} return its answer, then run this cell again."
        answers = [np.asarray(value, dtype=float) for value in answers]
    except Exception as error:
        return f"Not yet: {name} should return numbers, but trying it raised {type(error).__name__}: {error}"
    right = _agree(answers, exercise.right, exercise.cases)
    if all(right):
        return f"Well done: {name} gave the expected answer on all {len(right)} test cases."
    for hint, mistake in exercise.mistakes.items():
        if all(_agree(answers, mistake, exercise.cases)):
            return f"Not yet. {hint}"
    case, got = exercise.cases[right.index(False)], answers[right.index(False)]
    with np.printoptions(precision=4, threshold=100):
        arguments = inspect.signature(answer).bind(*case).arguments
        given = "\n".join(f"{argument} = {value}" for argument, value in arguments.items())
        expected = np.asarray(exercise.right(*case))
        return f"Not yet. Given\n{given}\nyour function returned\n{got}\ninstead of\n{expected}"


def check(answer: Callable[..., Any]) -> None:
    """Try an exercise's function on a few small cases, and print how it went.

    Examples
    --------
    >>> def row_width(X, labels, i):
    ...     return None
    >>> check(row_width)
    Not attempted yet: make row_width return its answer, then run this cell again.
    """
    print(feedback(answer))
