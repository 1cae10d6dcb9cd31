import numpy as np
import pytest
from numpy.testing import assert_allclose

from clusterlab import entropy


def test_agrees_with_r(r_iris):
    r = r_iris["posterior"]
    assert_allclose(entropy(r["z"]), r["normalized_entropy"], atol=1e-9, rtol=0)


@pytest.mark.parametrize("k", range(2, 9))
def test_bounds_and_equality_cases(k):
    tau = np.random.default_rng(k).dirichlet(np.ones(k), 200)
    assert 0 < entropy(tau).min() <= entropy(tau).max() < 1
    assert_allclose(entropy(tau[::-1, ::-1]), entropy(tau)[::-1])
    assert entropy(np.eye(k, dtype=bool)).tolist() == [0] * k
    assert 1 - 1e-12 < entropy(np.full((1, k), 1 / k))[0] <= 1


def test_an_even_split_of_two_depends_on_k():
    assert entropy([[0.5, 0.5, 0, 0]])[0] == pytest.approx(0.5)


def test_rounding_noise_is_accepted():
    assert_allclose(entropy([[0.333, 0.333, 0.333], [1 + 1e-12, -1e-12, 0]]), [1, 0], atol=1e-9)


@pytest.mark.parametrize(
    ("tau", "message"),
    [([[0.5, 0.4]], "sum to 0.9"), ([[1.2, -0.2]], "negative"), ([[1.0]], "K = 1"), ([[np.nan, 1]], "NaN")],
)
def test_malformed_posteriors_are_named(tau, message):
    with pytest.raises(ValueError, match=message):
        entropy(tau)
