import numpy as np
import pytest
from numpy.testing import assert_allclose

from clusterlab import datasets


def test_the_raw_table_has_the_published_counts():
    table = datasets.load_penguins()
    assert table["species"].value_counts().to_dict() == {"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}
    assert table["body_mass_g"].mean() == pytest.approx(4201.754, abs=1e-3)


def test_penguins_are_the_complete_measurements_only():
    X = datasets.penguins(standardize=True)
    assert datasets.load_penguins().index.difference(X.index).tolist() == [3, 271]
    assert_allclose([X.mean(), X.std(ddof=0)], [[0] * 4, [1] * 4], atol=1e-12)


def test_blobs_have_the_stated_centres_and_spreads():
    X, groups = datasets.blobs([[0, 0], [5, -5]], n=4000, sd=[1, 3])
    assert_allclose([X[groups == 1].mean(axis=0), X[groups == 1].std(axis=0)], [[5, -5], [3, 3]], atol=0.15)


def test_noiseless_shapes():
    assert_allclose(np.linalg.norm(datasets.rings(2, noise=0)[0], axis=1), [1, 1, 3, 3])
    assert_allclose(datasets.moons(3, noise=0)[0][[1, 4]], [[-0.5, 0.75], [0.5, -0.75]])
    assert_allclose(datasets.gradient(noise=0) @ [1, -2], 0)


@pytest.mark.parametrize("make", [datasets.moons, datasets.rings, datasets.gradient])
def test_the_seed_decides_the_draw(make):
    assert np.array_equal(make()[0], make()[0]) and not np.array_equal(make()[0], make(random_state=1)[0])
