import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterlab import coclustering


def test_agrees_with_r(r_coclustering):
    C = coclustering(r_coclustering["labels"])
    assert_allclose(C, np.array(r_coclustering["matrix"], dtype=float), atol=1e-9, rtol=0)
    assert np.isnan(C[29, 31])


@pytest.mark.parametrize("k", [3, 50])
def test_agrees_with_the_definition_across_blocks(k):
    rng = np.random.default_rng(0)
    z, drawn = rng.integers(-1, k, (6, 600)), rng.random((6, 600)) < 0.7
    met = drawn[:, :, None] & drawn[:, None]
    together = met & (z[:, :, None] == z[:, None]) & ((z >= 0)[:, None] | np.eye(600, dtype=bool))
    with np.errstate(invalid="ignore"):
        assert_array_equal(coclustering(z, drawn=drawn), together.sum(axis=0) / met.sum(axis=0))


@pytest.mark.parametrize("seed", range(5))
def test_invariant_to_relabelling_and_row_order(seed):
    rng = np.random.default_rng(seed)
    z, order = rng.integers(4, size=(20, 30)), rng.permutation(30)
    renamed = [rng.permutation(list("wxyz"))[line] for line in z]
    assert_array_equal(coclustering(renamed), coclustering(z))
    assert_array_equal(coclustering(z[:, order]), coclustering(z)[np.ix_(order, order)])


def test_converges_within_the_standard_error_bound():
    z = np.random.default_rng(0).integers(2, size=(400, 60))
    errors = (coclustering(z) - 0.5)[np.triu_indices(60, 1)]
    assert errors.std() == pytest.approx(1 / (2 * np.sqrt(400)), rel=0.1)


def test_noise_is_apart_and_absence_is_unknown():
    assert coclustering([[-1, -1, 0]], drawn=[[True] * 3])[0, 1] == 0
    assert np.isnan(coclustering([[None, None, "a"]])[0, 1])


def test_series_are_matched_by_index():
    first = pd.Series([0, 0, 1], index=list("abc"))
    assert_array_equal(coclustering([first, first[::-1]]), coclustering([first]))


@pytest.mark.parametrize(
    ("z", "drawn", "message"),
    [
        ([0, 1], None, "B x n"),
        ([[0, 1], [0]], None, r"labelings\[1\] has length 1"),
        ([[0, 1]], [[True]], "shape"),
        (np.zeros((1, 100_000), dtype=int), None, "limit is 15,000"),
    ],
)
def test_bad_input_is_named(z, drawn, message):
    with pytest.raises(ValueError, match=message):
        coclustering(z, drawn=drawn)
