"""Exercises on comparing clusterings (lesson 14)."""

import numpy as np

from .base import Exercise


def _ari(table: np.ndarray, slip: str = "") -> float:
    counts = table, table.sum(axis=1), table.sum(axis=0), table.sum()
    both, in_z, in_y, pairs = (np.sum(m * m if slip == "squares" else m * (m - 1)) for m in counts)
    if slip == "plain":
        return 1 - (in_z + in_y - 2 * both) / pairs
    expected = in_z * in_y / pairs
    return (both - expected) / ((in_z + in_y) / 2 - expected)


EXERCISES = {
    "table_ari": Exercise(
        [
            (np.array([[2, 1, 0], [0, 1, 2]]),),
            (np.array([[1, 9], [4, 2], [7, 0]]),),
            (np.array([[3, 4], [2, 3]]),),
        ],
        _ari,
        {
            "plain": "That is the plain Rand index. Subtract the pairs that chance would put together.",
            "squares": "A row is paired with itself. Among m rows there are m (m - 1) / 2 pairs.",
        },
    ),
}
