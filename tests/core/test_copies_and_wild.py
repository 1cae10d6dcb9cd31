"""Copies are told from ties and heaps, and wild values from tails and small clusters."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from clusterlab import datasets
from clusterlab._core.copies import first_copy
from clusterlab._core.wild import wild_cells


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("X", [normal(40, 2), normal(200, 5).round(1), datasets.penguins().to_numpy()])
def test_copies_point_to_their_first_row(X):
    assert first_copy(np.tile(X, (5, 1))).tolist() == list(range(len(X))) * 5
    drawn = np.sort(np.random.default_rng(0).integers(len(X), size=len(X)))
    assert first_copy(X[drawn]).tolist() == drawn.searchsorted(drawn).tolist()


@pytest.mark.parametrize(
    "X",
    [
        load_iris().data,
        normal(300, 1).round(1),
        normal(300, 2).round(1),
        normal(5000, 3).round(),
        normal(300, 1).round(1) * [1, -3],
        normal(300, 2).round() @ [[1, 0, 1], [0, 1, 1]],
        (normal(1000, 40) > np.repeat([-1.6, 1.6], 500)[:, None]).astype(float),
        np.r_[np.zeros((100, 2)), 50 + normal(100, 2)],
        np.repeat([[0.0, 0], [1, 10], [10, 1]], 50, axis=0),
        np.arange(20.0).repeat(50)[:, None],
    ],
    ids=["iris", "one column", "rounded", "coarse", "twins", "total", "binary", "heap", "heaps", "grid"],
)
def test_ties_and_heaps_are_not_copies(X):
    assert first_copy(X).tolist() == list(range(len(X)))


@pytest.mark.parametrize(
    "X", [normal(40, 1), normal(40, 1) + 0.1 * normal(80, 2)[40:], normal(30, 2).round(1)]
)
def test_a_table_given_five_times_is_found_however_close_its_rows(X):
    assert len(set(first_copy(X.repeat(5, axis=0)))) == len(np.unique(X, axis=0))


def test_a_few_rows_copied_many_times():
    assert len(set(first_copy(normal(60, 2).repeat([12] * 5 + [1] * 55, axis=0)))) == 60


def test_a_heap_among_copies_stays_whole():
    X = np.r_[np.zeros((100, 2)), np.tile(normal(40, 2), (2, 1))]
    assert len(set(first_copy(X))) == 140


def test_a_slipped_decimal_point_is_wild_in_either_direction():
    X = datasets.penguins().to_numpy(copy=True)
    assert not wild_cells(X).any()
    X[7, 0] *= 10
    X[9, 3] *= -10
    assert np.argwhere(wild_cells(X)).tolist() == [[7, 0], [9, 3]]


@pytest.mark.parametrize(
    "X",
    [
        np.exp(normal(1000, 3)),
        np.r_[normal(500, 2), 100 + normal(5, 2)],
        np.eye(100),
        np.exp(3 * normal(60, 1)),
        normal(3, 2),
        np.exp(2 * normal(100, 300)),
    ],
)
def test_tails_small_clusters_and_rare_flags_are_not_wild(X):
    assert not wild_cells(X).any()


def test_a_skewed_column_is_judged_by_factors():
    x = np.r_[np.geomspace(0.01, 500, 60), 2500, 6600]
    assert not wild_cells(x[:, None]).any()
    x[-1] = 1e7
    assert np.flatnonzero(wild_cells(x[:, None])).tolist() == [61]
