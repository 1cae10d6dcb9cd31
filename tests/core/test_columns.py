import numpy as np

from clusterlab._core.columns import collinear_columns, constant_columns


def test_constant_and_collinear_columns():
    assert constant_columns(np.array([[0.3, 1e9, 0], [0.1 + 0.2, 1e9 + 1, 1e-20]])).tolist() == [1, 0, 0]
    a, b, c = np.random.default_rng(0).normal(size=(3, 40))
    assert collinear_columns(np.c_[a, c, b, 1000 * (a + b)]).tolist() == [1, 0, 1, 1]
    far_apart = np.c_[a, b] + np.repeat([[0], [1e9]], 20, axis=0)
    assert not collinear_columns(far_apart).any()
