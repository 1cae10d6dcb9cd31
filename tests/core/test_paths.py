"""The path distance against brute force: single linkage's merge heights on the full matrix of steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.metrics import silhouette_samples

import clusterlab as cl


def path_distances(X):
    D = cdist(X, X)
    reach = np.sort(D)[:, min(5, len(X)) - 1]
    steps = np.maximum(D, np.maximum.outer(reach, reach))
    return squareform(cophenet(linkage(squareform(steps, checks=False), "single")))


def brute_force(X, labels):
    kept = labels >= 0
    return silhouette_samples(path_distances(X)[np.ix_(kept, kept)], labels[kept], metric="precomputed")


@pytest.mark.parametrize(
    "change", [lambda X: X, lambda X: (X / X.std()).round(), lambda X: X / X.std() + 1e9]
)
def test_widths_equal_brute_force_with_unassigned_rows_as_stepping_stones(random_clustering, change):
    X, labels, _ = random_clustering
    X, labels = change(X), np.where(np.arange(len(X)) % 7 == 0, -1, labels)
    widths = cl.silhouette(X, labels, metric="path").values
    assert_allclose(widths[labels >= 0], brute_force(X, labels), atol=1e-12)
    assert np.isnan(widths[labels < 0]).all()


def test_fewer_rows_than_neighbours():
    X, labels = np.array([[0.0], [1], [7], [9]]), np.array([0, 0, 1, 1])
    assert_allclose(cl.silhouette(X, labels, metric="path").values, brute_force(X, labels))


def test_a_sample_is_scored_against_all_rows():
    X, labels = cl.datasets.moons()
    widths = cl.silhouette(X, labels, metric="path", sample_size=40).values
    scored = ~np.isnan(widths)
    assert scored.sum() == 40
    assert_allclose(widths[scored], brute_force(X, labels)[scored])


def test_a_sweep_takes_the_path_distance():
    X, _ = cl.datasets.moons()
    sweep = cl.sweep_k(X, [2, 3, 5], metric="path")
    assert_allclose(sweep.table["silhouette"], [brute_force(X, z).mean() for z in sweep.labels.values()])
