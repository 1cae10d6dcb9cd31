import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

from clusterlab import datasets, silhouette
from clusterlab._core import distances as _distances
from clusterlab._core.metrics import METRICS

BASE, LABELS, BASE_MEAN = np.array([0.0, 1, 10, 11]), [0, 0, 1, 1], (9.5 / 10.5 + 8.5 / 9.5) / 2


def brute_force(X, labels, metric="euclidean"):
    return silhouette_samples(squareform(pdist(X, metric)), labels, metric="precomputed")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "mahalanobis"])
def test_agrees_with_r(iris, r_iris, metric):
    for r in r_iris["partitions"]:
        result = silhouette(iris, r["labels"], metric=metric)
        assert_allclose(result.values, r["silhouette"][metric]["width"], atol=1e-9, rtol=0)
        assert_array_equal(result.neighbor, r["silhouette"][metric]["neighbor"])
        assert metric in repr(result)


@pytest.mark.parametrize("metric", sorted(set(METRICS) - {"manhattan", "mahalanobis", "path", "precomputed"}))
def test_every_metric_across_tiles(metric):
    rng = np.random.default_rng(0)
    X, labels = rng.gamma(2, size=(600, 24)), rng.integers(4, size=600)
    if metric in ("dice", "hamming", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"):
        X = X > 1.6
    assert_allclose(silhouette(X, labels, metric=metric).values, brute_force(X, labels, metric), atol=1e-9)


def test_callable_and_precomputed(random_clustering):
    X, labels, _ = random_clustering
    expected = brute_force(X, labels, "cityblock")
    assert_allclose(silhouette(X, labels, metric=lambda u, v: abs(u - v).sum()).values, expected, atol=1e-9)
    D = squareform(pdist(X, "cityblock"))
    assert_allclose(silhouette(D, labels, metric="precomputed").values, expected, atol=1e-9)


def test_bounds_and_change_of_units(random_clustering):
    X, labels, _ = random_clustering
    values = silhouette(X, labels).values
    assert (abs(values) <= 1).all()
    assert_allclose(silhouette(1e-7 * X, labels).values, values, atol=1e-9)


def test_equality_cases_and_conventions():
    assert silhouette([0, 0, 5, 5], LABELS).values.tolist() == [1, 1, 1, 1]
    assert silhouette([0, 9, 0, 0], LABELS).values[0] == -1
    assert silhouette([0, 2, 10], [0, 0, 1]).values.tolist() == [0.8, 0.75, 0]
    assert silhouette(np.full((6, 2), 0.1), [0, 0, 0, 1, 1, 1]).values.tolist() == [0] * 6
    assert silhouette([0, 1, 2], [0, 1, 2]).mean == 0


@pytest.mark.parametrize("offset", [0, 1e8, 1e10])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "mahalanobis", "seuclidean"])
def test_offsets_lose_no_digits(offset, metric):
    assert silhouette(BASE + offset, LABELS, metric=metric).mean == pytest.approx(BASE_MEAN, abs=1e-12)


def test_duplicates_and_tight_distant_clusters():
    X, labels = datasets.blobs([[0, 0], [3, 0], [1e9, 1e9], [1e9 + 3, 1e9]], n=200)
    X[::3] = X[::3].round()
    assert_allclose(silhouette(X, labels).values, brute_force(X, labels), atol=1e-9)


@pytest.mark.parametrize("unassigned", [-1, np.nan, None])
def test_unassigned_rows(unassigned):
    result = silhouette([*BASE, -30, 40], [*LABELS, unassigned, unassigned])
    assert result.mean == pytest.approx(BASE_MEAN)
    assert result.to_frame()[4:].isna().all(axis=None)
    assert "2 unassigned" in repr(result)
    assert result.by_cluster.index.tolist() == [0, 1]


def test_sampled_rows_are_scored_against_all_rows():
    X, labels = datasets.blobs([[0, 0], [6, 0]], n=[1997, 3])
    exact, errors = silhouette(X, labels), []
    for seed in range(60):
        sample = silhouette(X, labels, sample_size=100, random_state=seed)
        scored = ~np.isnan(sample.values)
        assert scored.sum() == 100
        assert_allclose(sample.values[scored], exact.values[scored], atol=1e-12)
        errors.append((sample.mean - exact.mean) / sample.standard_error)
    assert 0.7 < np.std(errors) < 1.4
    assert "sample of 100" in repr(sample)
    assert exact.standard_error == silhouette(X, labels, sample_size=5000).standard_error == 0


def test_threads_and_the_many_cluster_route_agree(monkeypatch):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(2100, 3)), rng.integers(300, size=2100)
    serial = silhouette(X, labels, n_jobs=1).values
    assert_allclose(serial, brute_force(X, labels), atol=1e-9)
    assert_array_equal(silhouette(X, labels, n_jobs=2).values, serial)
    monkeypatch.setattr(_distances, "MAX_HELD", 0)
    assert_allclose(silhouette(X, labels).values, serial, atol=1e-12)


def test_memory_grows_with_n_not_its_square():
    X, labels = datasets.blobs([[0, 0], [6, 0]], n=12_500)
    tracemalloc.start()
    silhouette(X, labels, n_jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


D = abs(BASE - BASE[:, None])


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        (D[:, :3], "precomputed", "not square"),
        (12 - D, "precomputed", "diagonal"),
        (D * np.where(np.eye(4)[::-1], -1, 1), "precomputed", "negative"),
        (D + np.triu(D), "precomputed", "not symmetric"),
        (sparse.csr_array(D), "precomputed", "dense"),
        (BASE, "cosine", r"row\(s\) 0"),
        (np.full((4, 3), 0.1), "correlation", "no direction"),
        (np.c_[[0, 1, 10, 12], [0, 2, 20, 24]], "mahalanobis", r"column\(s\) 0, 1"),
        (np.eye(4), "mahalanobis", "n - K"),
        (BASE, "dice", "0/1"),
        (BASE, lambda u, v: np.nan, "NaN distance"),
        (BASE, "euclid", "must be one of"),
    ],
)
def test_malformed_distances_are_named(X, metric, message):
    with pytest.raises(ValueError, match=message):
        silhouette(X, LABELS, metric=metric)


def test_rounding_noise_in_a_distance_matrix_is_accepted():
    noisy = D + np.random.default_rng(0).normal(0, 1e-7, D.shape)
    assert silhouette(noisy, LABELS, metric="precomputed").mean == pytest.approx(BASE_MEAN, abs=1e-6)


def test_manhattan_keeps_ties_digits_and_unassigned_rows():
    X, labels = datasets.blobs([[0, 0], [3, 0], [1e9, 1e9], [1e9 + 3, 1e9]], n=400)
    X[::3], labels[::50] = X[::3].round(), -1
    expected = np.full(1600, np.nan)
    expected[labels >= 0] = brute_force(X[labels >= 0], labels[labels >= 0], "cityblock")
    assert_allclose(silhouette(X, labels, metric="manhattan").values, expected, atol=1e-12)
    sample = silhouette(X, labels, metric="manhattan", sample_size=900).values
    assert np.nanmax(abs(sample - expected)) < 1e-12
