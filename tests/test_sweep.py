import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.metrics import calinski_harabasz_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clusterlab import datasets, kmeans, silhouette, sweep_k
from clusterlab.sweep import Sweep

THREE = datasets.blobs([[0, 0], [10, 0], [5, 9]], n=200)[0]


def test_one_pass_scores_every_k_as_scikit_learn_does():
    result = sweep_k(THREE, range(1, 7))
    assert (result.silhouette_k, result.elbow_k, result.at_edge) == (3, 3, False)
    assert result.table.loc[1, ["separation", "silhouette", "calinski_harabasz"]].isna().all()
    for k in range(2, 7):
        expected = silhouette_score(THREE, result.labels[k]), calinski_harabasz_score(THREE, result.labels[k])
        assert result.table.loc[k, ["silhouette", "calinski_harabasz"]].tolist() == pytest.approx(expected)


def test_wss_agrees_with_r(iris, r_iris):
    assert sweep_k(iris, [2]).table.loc[2, "wss"] == pytest.approx(r_iris["partitions"][0]["wss"], abs=1e-9)


def test_mahalanobis_uses_each_clustering_s_own_covariance():
    result = sweep_k(THREE, [2, 3], metric="mahalanobis")
    expected = [silhouette(THREE, z, metric="mahalanobis").mean for z in result.labels.values()]
    assert_allclose(result.table["silhouette"], expected)


@pytest.mark.parametrize("estimator", [AgglomerativeClustering(), GaussianMixture()])
def test_other_estimators(estimator):
    assert sweep_k(THREE, range(1, 5), estimator=estimator).silhouette_k == 3


def test_a_distance_matrix():
    estimator = AgglomerativeClustering(metric="precomputed", linkage="average")
    result = sweep_k(cdist(THREE, THREE), range(1, 5), estimator=estimator, metric="precomputed")
    assert (result.silhouette_k, result.elbow_k) == (3, None)


def test_a_pipeline_is_scored_in_its_transformed_space():
    pipeline = make_pipeline(StandardScaler(), KMeans())
    result = sweep_k(THREE * [1, 1000], [2, 3], estimator=pipeline, k_param="kmeans__n_clusters")
    scaled = StandardScaler().fit_transform(THREE)
    assert result.table.loc[3, "silhouette"] == pytest.approx(silhouette_score(scaled, result.labels[3]))


def test_noise_differs_between_labellings():
    result = sweep_k(THREE, [4, 12], estimator=DBSCAN(0.6), k_param="min_samples")
    for k, z in result.labels.items():
        assert result.table.loc[k, "silhouette"] == pytest.approx(silhouette_score(THREE[z >= 0], z[z >= 0]))
        assert result.table.loc[k, "status"] == f"{(z < 0).sum()} rows unassigned"


@pytest.mark.parametrize("estimator", [None, AgglomerativeClustering()])
def test_k_above_the_distinct_rows_is_an_undefined_row(estimator):
    result = sweep_k([0, 0, 0, 5, 5, 9], range(1, 9), estimator=estimator)
    assert list(result.labels) == [1, 2, 3]
    assert result.table.loc[4:, "wss"].isna().all()
    assert result.table.loc[4:, "status"].str.contains("distinct rows").all()
    with pytest.raises(ValueError, match="distinct rows"):
        kmeans([0, 0, 0, 5, 5, 9], 4)


def test_a_winner_at_the_edge_says_so():
    X = datasets.blobs([[10 * i, 10 * j] for i in range(4) for j in range(3)], n=15, sd=0.5)[0]
    assert "edge of the range" in repr(sweep_k(X, range(2, 7)))


@pytest.mark.parametrize(
    ("wss", "elbow"), [([9, 7, 5, 3, 1], None), ([9, 2, 1.5, 1.2, 1], 2), ([9, 1], None)]
)
def test_the_elbow_needs_a_bend(wss, elbow):
    assert Sweep(pd.DataFrame({"wss": wss}, range(1, len(wss) + 1)), {}, "euclidean").elbow_k == elbow


def test_the_choice_ignores_units_and_offset():
    assert sweep_k(THREE * 1e-6, range(1, 6)).elbow_k == sweep_k(THREE + 1e10, range(1, 6)).silhouette_k == 3
    assert np.array_equal(kmeans(THREE + 1e10, 3), np.repeat([0, 2, 1], 200))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ks": 5}, "ks must list"),
        ({"ks": [0, 1]}, "at least 1"),
        ({"estimator": DBSCAN()}, "k_param="),
        ({"estimator": KMeans(init="nonsense")}, "init"),
        ({"metric": "precomputed"}, "distance matrix"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sweep_k(THREE, **options)
