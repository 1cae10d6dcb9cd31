import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from clusterlab import cohesion, separation, sums_of_squares
from clusterlab._core.centres import canonical


def test_agrees_with_r(iris, r_iris):
    for r in r_iris["partitions"]:
        sums = sums_of_squares(iris, r["labels"])
        assert_allclose(cohesion(iris, r["labels"]), r["cohesion_by_cluster"], atol=1e-9, rtol=0)
        assert separation(iris, r["labels"]) == pytest.approx(r["separation"], abs=1e-9)
        assert sums.within == pytest.approx(r["wss"], abs=1e-9)
        assert sums.calinski_harabasz == pytest.approx(r["calinski_harabasz"], abs=1e-9)


def test_the_centroid_minimises_mean_squared_distance(random_clustering):
    X, labels, rng = random_clustering
    members, tightest = X[labels == 0], cohesion(X, labels)[0]
    shift = rng.normal(size=X.shape[1]) * X.std()
    elsewhere = ((members - members.mean(axis=0) - shift) ** 2).sum(axis=1).mean()
    assert elsewhere == pytest.approx(tightest + shift @ shift)


def test_mean_squared_distance_over_pairs(random_clustering):
    X, labels, _ = random_clustering
    n = (labels == 0).sum()
    assert pdist(X[labels == 0], "sqeuclidean").mean() == pytest.approx(
        2 * n / (n - 1) * cohesion(X, labels)[0]
    )


def test_total_is_within_plus_between(random_clustering):
    X, labels, _ = random_clustering
    sums = sums_of_squares(X, labels)
    assert sums.within + sums.between == pytest.approx(((X - X.mean(axis=0)) ** 2).sum())
    assert sums.within == pytest.approx(np.bincount(labels) @ cohesion(X, labels))


def test_tight_clusters_far_apart_keep_their_digits():
    X = np.array([0, 1, 2, 1e12, 1e12 + 1, 1e12 + 3])
    assert_allclose(cohesion(X, [0, 0, 0, 1, 1, 1]), [2 / 3, 14 / 9], rtol=1e-12)


def test_degenerate_clusterings():
    assert cohesion([0, 2, 10], [0, 0, 1]).tolist() == [1, 0]
    assert separation([-1, 1, -3, 3], [0, 0, 1, 1]) == 0
    assert np.isnan(sums_of_squares([0, 2, 10], [0, 0, 0]).calinski_harabasz)
    assert np.isnan(sums_of_squares([0, 2, 10], [0, 1, 2]).calinski_harabasz)
    with pytest.raises(ValueError, match="at least 2 cluster"):
        separation([0, 1], [0, 0])


def test_unassigned_rows_are_counted_and_left_out():
    X, labels = [0, 1, 10, 11, -30, 40], [0, 0, 1, 1, -1, None]
    assert cohesion(X, labels).tolist() == [0.25, 0.25]
    assert cohesion(X, labels).attrs["n_unassigned"] == sums_of_squares(X, labels).n_unassigned == 2
    assert separation(X, labels) == 10


def test_canonical_numbers_run_left_to_right():
    assert canonical(np.array([[9.0], [1], [5], [7]]), np.array([3, 8, 0, -1])).tolist() == [2, 0, 1, -1]
