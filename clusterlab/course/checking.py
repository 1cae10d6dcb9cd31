"""Check a student's function against the right answer and against the usual mistakes."""

import copy
import inspect
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from .exercises import EXERCISES

DECIMALS = 4  # compared and shown: few enough to forgive log(t + 1e-6), and a mismatch is always visible
TOLERANCE = 10**-DECIMALS


def explain(error: Exception) -> str:
    """A caught error, with the line of the caller's function that led to it."""
    message = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    for frame in frames:
        if frame.filename != frames[0].filename:  # the first step out of the file that caught it
            return f"{message}\nin line {frame.lineno}: {frame.line}"
    return message


def _agree(got: np.ndarray, expected: Any) -> bool:
    if got.shape != np.shape(expected):
        return False
    return np.allclose(got, expected, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)


def _mismatch(arguments: dict[str, Any], got: np.ndarray, expected: Any) -> str:
    given = "\n".join(f"{name} = {value}" for name, value in arguments.items())
    text = f"Not yet. Given\n{given}\nyour function returned\n{got.round(DECIMALS)}\n"
    if got.shape != np.shape(expected):
        text += f"with shape {got.shape}, not {np.shape(expected)}, "
    return f"{text}instead of\n{np.round(np.asarray(expected, dtype=float), DECIMALS)}"


@np.errstate(all="ignore")
def feedback(answer: Callable[..., Any]) -> str:
    name = getattr(answer, "__name__", None)
    if name not in EXERCISES:
        raise ValueError("Pass the function itself, under the name the exercise gave it: check(name).")
    exercise = EXERCISES[name]
    try:
        answers = [answer(*copy.deepcopy(case)) for case in exercise.cases]
        if all(value is None or value is ... for value in answers):
            return f"Not attempted yet: make {name} return its answer, then run this cell again."
    except Exception as error:
        return f"Not yet: trying {name} raised\n{explain(error)}"
    try:
        answers = [np.asarray(value, dtype=float) for value in answers]
    except (TypeError, ValueError):
        return f"Not yet: {name} should return numbers, not {answers[0]!r}."
    trials = list(zip(exercise.cases, answers, strict=True))
    wrong = [(case, got) for case, got in trials if not _agree(got, exercise.solve(*case))]
    if not wrong:
        return f"Well done: {name} gave the expected answer on all {len(trials)} test cases."
    for slip, hint in exercise.hints.items():
        if all(_agree(got, exercise.solve(*case, slip)) for case, got in trials):
            return f"Not yet. {hint}"
    case, got = wrong[0]
    with np.printoptions(precision=DECIMALS, suppress=True):
        return _mismatch(inspect.signature(answer).bind(*case).arguments, got, exercise.solve(*case))


def check(answer: Callable[..., Any]) -> None:
    """Try an exercise's function on a few small cases, and print how it went.

    Parameters
    ----------
    answer : function
        Your function, under the name that the exercise gave it. Its results must agree with the
        expected ones to about four decimals.

    Examples
    --------
    >>> def row_width(X, labels, i):
    ...     return None
    >>> check(row_width)
    Not attempted yet: make row_width return its answer, then run this cell again.
    """
    print(feedback(answer))
