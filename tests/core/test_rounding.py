"""The mixtures' rules for ties, each on the case that it is there for and on one that it must leave alone."""

import numpy as np
import pytest
from scipy import stats

from clusterlab._core.rounding import unround


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def spread(*columns):
    return unround(np.column_stack(columns), np.random.default_rng(0))


def test_fine_rounding_is_left_alone_and_its_step_is_noted():
    X = normal(2000, 2).round(1)
    values, steps, widths = spread(*X.T)
    assert (values == X).all() and not widths.any()
    assert steps == pytest.approx([0.1, 0.1])


def test_a_coarse_column_becomes_a_bell_that_rounds_back_to_it():
    x = (0.7 * normal(3000)).round()
    values, _, widths = spread(x)
    assert widths.tolist() == [1]
    assert (values[:, 0].round().clip(x.min(), x.max()) == x).all()
    assert stats.kstest(values[:, 0], stats.norm(0, 0.7).cdf).pvalue > 0.05


def test_an_empty_stretch_stays_empty():
    values, _, widths = spread(np.repeat([0.0, 1, 2, 20, 21, 22], 100))
    assert widths.tolist() == [1] and not ((values > 6) & (values < 16)).any()


def test_each_hump_of_a_histogram_gets_its_own_bell():
    latent = np.repeat([1.5, 4.5], 2000) + 0.6 * normal(4000)
    values, _, _ = spread(latent.round().clip(1, 5))
    assert values[values < 3].std() == pytest.approx(0.6, abs=0.05)


def test_dealing_gives_back_some_of_the_correlation_that_rounding_hid():
    latent = 0.8 * (0.8**0.5 * normal(4000, 1) + 0.2**0.5 * normal(4000, 4, seed=1))
    values, _, _ = spread(*latent.round().T)
    before, after = (np.corrcoef(X.T)[np.triu_indices(4, 1)].mean() for X in (latent.round(), values))
    assert before < after < 0.8  # dealt blindly, it would fall further


@pytest.mark.parametrize(("place", "is_heap"), [(9, True), (0, False)], ids=["apart", "inside a group"])
def test_only_a_heap_that_stands_apart_is_spread(place, is_heap):
    x = np.r_[normal(400), np.full(40, place)]
    values = spread(x)[0][:, 0]
    assert (values[:400] == x[:400]).all()
    assert len(np.unique(values[400:])) == (40 if is_heap else 1)


@pytest.mark.parametrize(
    ("error", "is_fixed"), [(0, True), (0.2, False)], ids=["converted", "measured again"]
)
def test_a_column_is_spread_if_the_others_fix_it_to_within_its_rounding(error, is_fixed):
    celsius = (15 + 3 * normal(500)).round(1)
    fahrenheit = (1.8 * celsius + 32 + error * normal(500, seed=1)).round(1)
    _, _, widths = spread(celsius, fahrenheit, normal(500, seed=2).round(1))
    assert widths == pytest.approx([0.05, 0.05, 0] if is_fixed else [0, 0, 0])
