"""The report is about the clustering that the user made, under the distance that they chose."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import silhouette_score
from sklearn.neighbors import KNeighborsTransformer, RadiusNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from clusterlab import datasets, silhouette, validate

BLOBS = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0]
NOISE = np.random.default_rng(0).normal(size=(200, 6))
ITEMS = np.random.default_rng(0).random((200, 7)) < np.repeat([0.1, 0.9], 100)[:, None]


@pytest.mark.parametrize(
    ("X", "estimator"),
    [
        (np.hstack([NOISE[:, :3], ITEMS]), KMeans(2, random_state=1)),
        (NOISE, KMeans(5, random_state=np.int64(7))),
        (NOISE, make_pipeline(GaussianRandomProjection(2, random_state=42), KMeans(4, random_state=1))),
    ],
)
def test_the_labels_are_those_of_the_users_own_fit(X, estimator):
    report = validate(X, estimator=estimator)
    assert report.rows["cluster"].tolist() == estimator.fit_predict(X).tolist()
    assert len(report.columns) == X.shape[1]


def test_the_estimators_distance_is_used_unless_another_is_given():
    rng = np.random.default_rng(0)
    angles = np.repeat([0.2, 1.2], 150) + rng.normal(0, 0.05, 300)
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.lognormal(size=(300, 1))
    model = AgglomerativeClustering(2, metric="cosine", linkage="average")
    report, labels = validate(X, estimator=model), model.fit_predict(X)
    assert report.silhouette.mean == pytest.approx(silhouette_score(X, labels, metric="cosine"))
    assert report.valley_found
    assert validate(X, estimator=model, metric="euclidean").silhouette.mean == pytest.approx(
        silhouette_score(X, labels)
    )
    model = DBSCAN(2, metric="minkowski", metric_params={"w": [1, 0.5]}, p=3)
    assert validate(BLOBS, estimator=model).metric == "minkowski"


@pytest.mark.parametrize("metric", ["jaccard", "dice"])
def test_a_distance_for_items_is_not_given_z_scores(metric):
    items = np.hstack([ITEMS, ~ITEMS[:, :3] & ~ITEMS[:, 3:6]])
    report = validate(items, metric=metric, ks=[2])
    assert report.silhouette.mean == pytest.approx(
        silhouette(items, report.rows["cluster"], metric=metric).mean
    )
    with pytest.raises(ValueError, match="0/1"):
        validate(items * 3, metric=metric, ks=[2])


@pytest.mark.parametrize("dense", [False, True])
def test_a_neighbour_graph_is_refused(dense):
    graph = KNeighborsTransformer(n_neighbors=10).fit_transform(BLOBS)
    for options in ({"estimator": DBSCAN(2, metric="precomputed")}, {"labels": BLOBS[:, 0] > 5}):
        with pytest.raises(ValueError, match="neighbour graph"):
            validate(graph.toarray() if dense else graph, metric="precomputed", **options)


def test_distances_passed_as_columns_are_refused():
    for options in ({}, {"estimator": KMeans(3)}, {"labels": BLOBS[:, 0] > 5, "standardize": True}):
        with pytest.raises(ValueError, match='"precomputed"'):
            validate(cdist(BLOBS, BLOBS), **options)


def test_similarities_have_stability_but_no_silhouette(tmp_path):
    report = validate(np.exp(-cdist(BLOBS, BLOBS)), estimator=SpectralClustering(3, affinity="precomputed"))
    assert report.clusters["jaccard"].min() > 0.95 and "similarities" in report.summary["Separation"]
    report.to_html(tmp_path / "report.html")


def test_a_graph_inside_a_pipeline_changes_nothing():
    piped = make_pipeline(RadiusNeighborsTransformer(radius=2), DBSCAN(2, metric="precomputed"))
    assert validate(BLOBS, estimator=piped).rows.equals(validate(BLOBS, estimator=DBSCAN(2)).rows)


def test_a_parameter_tied_to_the_rows_gives_no_false_stability():
    X = make_moons(200, noise=0.05, random_state=0)[0]
    model = AgglomerativeClustering(2, linkage="single", connectivity=kneighbors_graph(X, 40))
    report = validate(X, estimator=model)
    assert report.stability is None and "connectivity" in report.summary["Stability"]


def test_settings_reach_the_workers():
    picks = FunctionTransformer(lambda table: table[["bill_length_mm", "bill_depth_mm"]])
    pipeline = make_pipeline(StandardScaler(), picks, KMeans(3))
    with config_context(transform_output="pandas"):
        one, two = (validate(datasets.penguins(), estimator=pipeline, n_jobs=jobs) for jobs in (1, 2))
    assert one.stability and one.rows.equals(two.rows)


def test_a_pipeline_that_picks_by_position_gets_every_column():
    table = datasets.penguins().reset_index()
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), [1, 2])), KMeans(3, random_state=0))
    report = validate(table, estimator=pipeline)
    assert report.columns == list(table)[1:3]
    assert report.rows["cluster"].tolist() == pipeline.fit_predict(table).tolist()


def test_a_pipeline_gets_what_it_is_used_to():
    text = datasets.load_penguins()[["species", "island"]]
    encoder = make_pipeline(OneHotEncoder(sparse_output=False), KMeans(3, random_state=0))
    slicer = make_pipeline(FunctionTransformer(lambda array: array[:, :1]), KMeans(2, random_state=0))
    for data, pipeline in ((text, encoder), (BLOBS, slicer)):
        report = validate(data, estimator=pipeline)
        assert report.rows["cluster"].tolist() == report.predict(data).tolist()
        assert report.rows["cluster"].tolist() == pipeline.fit_predict(data).tolist()


def test_labels_that_only_look_indexed_are_refused():
    table = datasets.penguins().reset_index(drop=True).sort_values("body_mass_g")
    with pytest.raises(ValueError, match="ambiguous"):
        validate(table, labels=pd.Series(KMeans(2).fit_predict(table)))
