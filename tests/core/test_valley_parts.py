"""The valley test's rules for bends and ties, each on the case that it is there for."""

import numpy as np
import pytest
from scipy import stats

from clusterlab._core.bends import NO_BEND, bend_factors
from clusterlab._core.jitter import jitter_ties
from clusterlab.valleys.windows import dip_p_value, profile


def halves(x):
    return profile(x, (x > np.median(x)).astype(int))


def test_the_p_value_is_a_binomial_tail():
    assert dip_p_value(1, 9) == pytest.approx(11 / 2**10)
    assert dip_p_value(3, 20, ratio=0.5) == pytest.approx(stats.binom.cdf(3, 23, 1 / 3))


@pytest.mark.parametrize("degrees", [270, 360], ids=["swings aside", "swells"])
@pytest.mark.parametrize("noise_columns", [0, 8])
def test_a_bend_explains_the_dip_in_an_arc(degrees, noise_columns):
    rng = np.random.default_rng(0)
    angle = np.radians(degrees) * rng.uniform(-0.5, 0.5, 1500)
    x, y = rng.normal([np.sin(angle), np.cos(angle)], 0.05)
    seen, across = halves(x), np.c_[stats.zscore(y), rng.normal(size=(1500, noise_columns))]
    n_a, n_middle, n_b = seen.counts
    bend_a, bend_b = bend_factors(seen.position, seen.inside(), across, rng)
    assert n_middle / min(n_a, n_b) < 0.75 < n_middle / min(n_a / bend_a, n_b / bend_b)


def test_two_gaussian_groups_are_rarely_taken_for_a_bend():
    rng, bent = np.random.default_rng(0), 0
    for _ in range(40):
        x = rng.normal(np.repeat([0, 4], 150))
        seen = halves(x)
        bent += bend_factors(seen.position, seen.inside(), rng.normal(size=(300, 3)), rng) != NO_BEND
    assert bent <= 5  # two are expected


def test_ties_fill_their_steps_evenly_but_not_an_empty_stretch():
    x = np.repeat([0.0, 1, 2, 3, 20, 21, 22, 23], 500)
    spread = jitter_ties(x[:, None], np.random.default_rng(0))[:, 0] * x.std() + np.median(x)
    assert stats.kstest(spread[x < 3], stats.uniform(-0.5, 3).cdf).pvalue > 0.01
    assert not ((spread > 4.01) & (spread < 18.99)).any()


def test_values_without_ties_are_only_standardised():
    X = np.random.default_rng(0).normal(size=(50, 2))
    np.testing.assert_allclose(
        jitter_ties(X, np.random.default_rng(0)), (X - np.median(X, axis=0)) / X.std(axis=0), atol=1e-11
    )


def test_twin_columns_stay_on_one_line():
    X = np.random.default_rng(0).integers(1, 6, (500, 1)) * [1.0, 3.0]
    spread = jitter_ties(X, np.random.default_rng(0))
    np.testing.assert_allclose(spread[:, 0], spread[:, 1], atol=1e-6)
    assert len(np.unique(spread[:, 0])) == 500
