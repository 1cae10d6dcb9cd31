import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

DATA = Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def iris():
    return load_iris().data


@pytest.fixture(scope="session")
def r_iris():
    return json.loads((DATA / "iris_r.json").read_text())


@pytest.fixture(scope="session")
def r_coclustering():
    return json.loads((DATA / "coclustering_r.json").read_text())


@pytest.fixture(params=range(8))
def random_clustering(request):
    """Small data of any shape and scale, with labels that use every cluster."""
    rng = np.random.default_rng(request.param)
    n, d, k = rng.integers(12, 60), rng.integers(1, 5), rng.integers(2, 6)
    return rng.standard_t(3, (n, d)) * 10.0 ** rng.integers(-3, 4), rng.permutation(np.arange(n) % k), rng
