"""What is assessed is the user's own clustering: their seeds, their distance and their space."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import (
    DBSCAN,
    HDBSCAN,
    OPTICS,
    AffinityPropagation,
    AgglomerativeClustering,
    KMeans,
    SpectralClustering,
)
from sklearn.datasets import make_blobs, make_moons
from sklearn.decomposition import KernelPCA
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import (
    KNeighborsTransformer,
    RadiusNeighborsTransformer,
    kneighbors_graph,
    radius_neighbors_graph,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from clusterlab import silhouette, stability, sweep_k
from clusterlab._core.estimators import own_fit, own_metric

pytestmark = pytest.mark.filterwarnings("ignore:.*connected", "ignore:.*`copy`")
BLOBS, GROUPS = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
MOONS = make_moons(400, noise=0.05, random_state=0)[0]
D = cdist(BLOBS, BLOBS)
NOISE = np.random.default_rng(0).normal(size=(80, 6))


@pytest.mark.parametrize(
    "estimator",
    [
        KMeans(5, random_state=np.int64(7)),
        KMeans(5, random_state=np.random.RandomState(7)),
        make_pipeline(GaussianRandomProjection(2, random_state=42), KMeans(5, random_state=1)),
        make_pipeline(make_pipeline(StandardScaler(), "passthrough"), AgglomerativeClustering(5)),
    ],
)
def test_the_labels_are_those_of_the_user_s_own_fit(estimator):
    expected = clone(estimator).fit_predict(NOISE)
    assert_array_equal(stability(NOISE, estimator, n_resamples=2).labels, expected)
    assert_array_equal(sweep_k(NOISE, [4, 5], estimator=estimator).labels[5], expected)


def test_new_rows_go_through_the_fitted_pipeline():
    pipeline = Pipeline([("scale", StandardScaler()), ("cluster", KMeans(3, random_state=0))])
    frame = pd.DataFrame(BLOBS * [1, 1000], columns=["a", "b"])
    fit = own_fit(pipeline, frame, seed=0)
    assert_array_equal(fit.model.predict(frame[:9]), fit.labels[:9])


def test_a_sweep_uses_the_estimator_s_distance_unless_told_another():
    rng = np.random.default_rng(0)
    X = rng.normal(np.repeat([[1, 0], [0, 1]], 50, axis=0), 0.05) * rng.lognormal(size=(100, 1))
    estimator = AgglomerativeClustering(metric="cosine", linkage="average")
    for metric, used in [(None, "cosine"), ("euclidean", "euclidean")]:
        result = sweep_k(X, [2], estimator=estimator, metric=metric)
        expected = silhouette_score(X, result.labels[2], metric=used)
        assert (result.metric, result.table.loc[2, "silhouette"]) == (used, pytest.approx(expected))


def weighted(u, v, weight):
    return weight * abs(u - v).max()


@pytest.mark.parametrize(
    ("estimator", "metric", "params"),
    [
        (OPTICS(), "euclidean", {}),
        (DBSCAN(metric="l1"), "manhattan", {}),
        (DBSCAN(metric="minkowski", p=3), "minkowski", {"p": 3}),
        (DBSCAN(metric="minkowski", metric_params={"w": np.array([1.0, 9])}), "minkowski", {"w": [1, 9]}),
        (DBSCAN(metric="mahalanobis", metric_params={"V": np.diag([1, 4])}), "seuclidean", {"V": [1, 4]}),
        (DBSCAN(metric="haversine"), "haversine", {}),
        (DBSCAN(metric=weighted, metric_params={"weight": 2}), "chebyshev", {}),
        (AgglomerativeClustering(metric=partial(pairwise_distances, metric="l1")), "manhattan", {}),
        (SpectralClustering(affinity="cosine"), "cosine", {}),
        (make_pipeline(KNeighborsTransformer(p=1), DBSCAN(metric="precomputed")), "manhattan", {}),
    ],
)
def test_the_distance_keeps_its_parameters(estimator, metric, params):
    X = BLOBS / 10
    expected = silhouette_score(pairwise_distances(X, metric=metric, **params), GROUPS, metric="precomputed")
    assert silhouette(X, GROUPS, metric=own_metric(estimator)).mean == pytest.approx(expected)


def test_jaccard_on_counts_is_refused():
    with pytest.raises(ValueError, match="needs 0/1 data"):
        silhouette([[0, 2], [1, 3], [4, 0], [1, 0]], [0, 0, 1, 1], metric="jaccard")


NEAREST = kneighbors_graph(BLOBS, 10, mode="distance")
GRAPHS = {
    "sparse": NEAREST,
    "made dense": NEAREST.toarray(),
    "made symmetric": NEAREST.maximum(NEAREST.T).toarray(),
    "wide radius": radius_neighbors_graph(BLOBS, 11, mode="distance").toarray(),
}


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_a_neighbour_graph_is_never_read_as_distances(graph):
    estimator = DBSCAN(2, metric="precomputed")
    for call in (
        partial(silhouette, graph, GROUPS, metric="precomputed"),
        partial(stability, graph, estimator),
        partial(sweep_k, graph, [3, 5], estimator=estimator, k_param="min_samples"),
    ):
        with pytest.raises(ValueError, match="neighbour graph"):
            call()


def test_many_true_zeros_are_not_a_graph():
    heaps = np.repeat([[0.0], [1], [9]], 20, axis=0)
    assert silhouette(cdist(heaps, heaps), heaps[:, 0], metric="precomputed").mean == 1
    assert silhouette((D / 4).round(), GROUPS, metric="precomputed").mean > 0.8


def test_a_pipeline_is_not_given_distances_as_columns():
    with pytest.raises(ValueError, match='"precomputed"'):
        stability(D, make_pipeline(StandardScaler(), KMeans(3)))


@pytest.mark.parametrize(
    "first", [RadiusNeighborsTransformer(radius=2), FunctionTransformer(pairwise_distances)]
)
def test_distances_built_in_a_pipeline_are_as_good_as_the_clusterer_s_own(first):
    pipeline = make_pipeline(first, DBSCAN(2, metric="precomputed"))
    built, plain = (stability(BLOBS, e, n_resamples=5, rule="reference") for e in (pipeline, DBSCAN(2)))
    assert_array_equal(built.labelings, plain.labelings)
    scores = sweep_k(BLOBS, [5], estimator=pipeline, k_param="min_samples").table["silhouette"]
    assert scores[5] == pytest.approx(silhouette_score(BLOBS, GROUPS))


def test_a_matrix_tied_to_the_rows_is_refused():
    estimator = AgglomerativeClustering(2, linkage="single", connectivity=kneighbors_graph(MOONS, 10))
    with pytest.raises(ValueError, match="connectivity.*callable"):
        stability(MOONS, estimator)


# With SciPy 1.13 the default solver can miss one of the equal eigenvalues of a graph in three pieces.
Spectral = partial(SpectralClustering, 3, eigen_solver="lobpcg")
FROM_GRAPH = Spectral(affinity="precomputed_nearest_neighbors")
CLEARLY_PARTED = {
    "mixture": (BLOBS, GaussianMixture(3)),
    "DBSCAN": (MOONS, DBSCAN(0.2)),
    "HDBSCAN": (BLOBS, HDBSCAN()),
    "HDBSCAN on moons": (MOONS, HDBSCAN(15)),
    "HDBSCAN with large clusters": (BLOBS, HDBSCAN(30)),
    "HDBSCAN on distances": (D, HDBSCAN(metric="precomputed")),
    "OPTICS": (BLOBS, OPTICS(min_samples=30)),
    "single linkage": (MOONS, AgglomerativeClustering(2, linkage="single")),
    "connectivity": (
        MOONS,
        AgglomerativeClustering(2, linkage="single", connectivity=partial(kneighbors_graph, n_neighbors=10)),
    ),
    "affinity propagation": (BLOBS, AffinityPropagation()),
    "spectral": (BLOBS, Spectral(affinity="nearest_neighbors")),
    "spectral on a graph": (BLOBS, make_pipeline(KNeighborsTransformer(n_neighbors=10), FROM_GRAPH)),
    "spectral on distances": (D, FROM_GRAPH),
    "spectral on similarities": (np.exp(-D), SpectralClustering(3, affinity="precomputed")),
    "a kernel first": (
        np.exp(-D / 9),
        make_pipeline(KernelPCA(2, kernel="precomputed"), KMeans(3, n_init=3)),
    ),
}


@pytest.mark.parametrize(("X", "estimator"), CLEARLY_PARTED.values(), ids=CLEARLY_PARTED)
@pytest.mark.parametrize("rule", ["represented", "reference"])
def test_the_bootstrap_does_not_break_clear_clusters(X, estimator, rule):
    result = stability(X, estimator, n_resamples=4, rule=rule, n_jobs=1)
    assert result.resampling == "bootstrap" and not result.failures
    assert result.jaccard.min() > 0.98 and result.by_row.mean() > 0.97
