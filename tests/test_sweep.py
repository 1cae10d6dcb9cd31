import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import calinski_harabasz_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clusterlab import datasets, kmeans, silhouette, sweep_k
from clusterlab.sweep import Sweep

BLOBS = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0]
THREE = datasets.blobs([[0, 0], [10, 0], [5, 9]], n=200)[0]


def test_every_k_is_scored_as_scikit_learn_does():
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


def test_a_distance_that_fails_at_one_k_leaves_a_note_and_one_that_cannot_suit_is_refused():
    table = sweep_k(THREE[:6], [2, 5], metric="mahalanobis").table
    assert table["status"][2] == "ok" and "n - K" in table["status"][5]
    with pytest.raises(ValueError, match="0/1 data"):
        sweep_k(THREE, [2, 3], metric="jaccard")


def test_a_distance_that_one_swept_space_does_not_suit_leaves_a_note():
    X, pipeline = np.random.default_rng(0).normal(size=(60, 4)), make_pipeline(PCA(), KMeans(3))
    table = sweep_k(X, [1, 3], estimator=pipeline, k_param="pca__n_components", metric="correlation").table
    assert "undefined" in table["status"][1] and table["status"][3] == "ok"


def test_each_fit_is_scaled_by_the_rows_that_it_assigns():
    result = sweep_k(THREE, [0.5, 1], estimator=DBSCAN(), k_param="eps", metric="seuclidean")
    expected = [silhouette(THREE, z, metric="seuclidean").mean for z in result.labels.values()]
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
        ({"k_param": "pca__n_clusters"}, "no parameter pca__n_clusters"),
        ({"ks": ["lloyd"], "k_param": "algorithm"}, "numbers to try"),
        ({"estimator": KMeans(init="nonsense")}, "init"),
        ({"metric": "precomputed"}, "distance matrix"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sweep_k(THREE, **options)


def test_a_fit_does_not_depend_on_which_other_ks_are_tried():
    X = datasets.gradient(200)
    for ks in ([8], [2, 8], [6, 7, 8, 9]):
        assert np.array_equal(sweep_k(X, ks).labels[8], kmeans(X, 8))


@pytest.mark.parametrize(
    ("ks", "text"), [((2, 8), "2 and 8"), ((2, 3, 5), "2, 3 and 5"), ((2, 3, 4), "2 to 4")]
)
def test_the_printed_range_is_the_one_tried(ks, text):
    assert repr(sweep_k(BLOBS, ks)).startswith(f"Sweep of K = {text}:")


def test_another_setting_is_named_with_its_clusters_and_noise():
    result = sweep_k(BLOBS, [3, 5, 10, 20], estimator=DBSCAN(0.6), k_param="min_samples")
    assert "min_samples = 10" in repr(result) and "K" not in repr(result)
    assert "gives 2 clusters; 108 of 150 rows are noise" in repr(result)
    assert result.table.loc[10, ["clusters", "noise"]].tolist() == [2, 108]


def test_a_setting_may_be_a_fraction():
    result = sweep_k(BLOBS, np.array([0.01, 1.5, 30]), estimator=DBSCAN(), k_param="eps")
    assert (result.silhouette_k, result.elbow_k) == (1.5, None)
    assert result.table["clusters"].tolist() == [0, 3, 1]
    assert np.array_equal(result.labels[1.5], DBSCAN(1.5).fit_predict(BLOBS))
    assert "no fit has a silhouette" in repr(sweep_k(BLOBS, [30], estimator=DBSCAN(), k_param="eps"))


def test_the_named_step_is_the_one_swept():
    pipeline = make_pipeline(PCA(), GaussianMixture(3, random_state=1))
    result = sweep_k(BLOBS, [1, 2, 3], estimator=pipeline, k_param="pca__n_components")
    assert list(result.labels) == [1, 2] and "no fit at pca__n_components = 3" in repr(result)
    for d, labels in result.labels.items():
        assert np.array_equal(labels, pipeline.set_params(pca__n_components=d).fit_predict(BLOBS))
        expected = silhouette_score(pipeline[0].transform(BLOBS), labels)
        assert result.table.loc[d, "silhouette"] == pytest.approx(expected)


def test_k_is_known_under_another_name():
    class Renamed(BaseEstimator):
        def __init__(self, groups=2):
            self.groups = groups

        def fit_predict(self, X):
            return kmeans(X, self.groups)

    assert repr(sweep_k(BLOBS, range(1, 6), estimator=Renamed(), k_param="groups")) == repr(
        sweep_k(BLOBS, range(1, 6))
    )


def test_a_value_that_was_tried_but_has_no_score_is_still_in_the_range():
    result = sweep_k(THREE, [3, 1000], estimator=DBSCAN(1.0), k_param="min_samples")
    assert result.silhouette_k == 3 and result.at_edge  # nothing lower was tried
    assert not sweep_k(THREE, [0.01, 1.5, 1000], estimator=DBSCAN(), k_param="eps").at_edge
