"""The assignment's tables. Reading this file earns no marks: they are for evidence, not for the answer."""

import re
import unicodedata
import zlib

import numpy as np
import pandas as pd

KINDS = ["separate groups", "overlapping groups", "gradient", "one skewed population"]
UNITS = {"length_mm": 2.5, "width_mm": 1.8, "height_mm": 1.1, "mass_mg": 310}


def _seed(student_number: str | int) -> int:
    """One seed however the number is written; a spreadsheet drops leading zeros and may add ".0"."""
    text = unicodedata.normalize("NFKC", str(student_number)).strip().upper()
    if not re.search(r"\d", text):
        raise ValueError(f'{student_number!r} has no digit. Give your student number, such as "s0123456".')
    return zlib.crc32(re.sub(r"\.0$|[\W_]", "", text).lstrip("0").encode())


def generate(student_number: str | int) -> tuple[pd.DataFrame, str, np.ndarray]:
    """For the marker: a student's table, its kind, and the group that each row was drawn from."""
    rng = np.random.RandomState(_seed(student_number))  # unlike Generator's, its stream never changes
    kind = KINDS[rng.randint(4)]
    n = rng.randint(500, 700)
    scatter = rng.normal(size=(n, 4)) + rng.normal(0, 0.7, (n, 1))  # large shells are large all over
    axes = rng.permutation(np.eye(4))
    group = np.zeros(n, dtype=int)
    if kind == "separate groups":
        group = rng.randint(rng.randint(2, 5), size=n)
        sizes = 12 + scatter + 5.5 * axes[group]  # 7.8 standard deviations apart
    elif kind == "overlapping groups":
        group = rng.binomial(1, 0.3, n)
        sizes = 12 + scatter + 2.1 * axes[group]  # 3 apart: a hill with a shoulder
    elif kind == "gradient":
        sizes = 12 + scatter + rng.uniform(-5, 5, (n, 1)) * (axes[0] - axes[1])
    else:
        sizes = rng.lognormal(2.5, 0.25, (n, 1)) * np.exp(0.3 * scatter)
    table = (pd.DataFrame(sizes, columns=list(UNITS)) * UNITS).round(2)
    table.loc[rng.choice(n, 6), "height_mm"] = np.nan
    table.insert(0, "specimen", table.index + 1001)
    return table, kind, group


def my_table(student_number: str | int) -> pd.DataFrame:
    """Your own table of shells. Capitals, spaces, punctuation and zeros at the start make no difference.

    Examples
    --------
    >>> my_table("AB-0123").equals(my_table("ab 0123"))
    True
    """
    return generate(student_number)[0]
