"""The report's numbers against independent values, and its words against its numbers."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from clusterlab import datasets, validate
from clusterlab.report import clustering, evidence, words

X, GROUPS = datasets.blobs([[0, 0], [9, 0], [4, 9]], n=40)


@pytest.fixture(scope="module")
def penguins():
    return validate(datasets.load_penguins(), n_jobs=1)


def test_penguins_keep_their_measurements_and_every_row(penguins):
    assert penguins.columns == list(datasets.penguins())
    assert penguins.left_out.index.tolist() == ["species", "island", "sex", "year"]
    assert penguins.rows.index.equals(datasets.load_penguins().index)
    assert " ".join(penguins.rows) == "cluster group entropy silhouette neighbor stability doubt"
    assert penguins.rows.index[penguins.rows["doubt"].str.startswith("left out")].tolist() == [3, 271]


def test_penguins_numbers(penguins):
    rows, best = penguins.rows.dropna(), penguins.mixtures.best()
    assert (penguins.k, penguins.mixtures.best("icl").k, len(penguins.valleys.groups)) == (4, 3, 3)
    assert rows["cluster"].tolist() == best.labels.tolist() == penguins.stability.labels.tolist()
    assert np.allclose(rows["silhouette"], silhouette_samples(datasets.penguins(True), best.labels))
    assert (penguins.stability.resampling, len(penguins.stability.labelings)) == ("bootstrap", 100)
    assert rows["group"].tolist() == np.array([0, 0, 1, 2])[best.labels].tolist()
    chances = pd.DataFrame(best.posteriors.T).groupby(penguins.clusters["group"]).sum()
    unsure = chances.to_numpy()[rows["group"].astype(int), range(342)] < 0.8
    assert rows["doubt"].str.contains("probability").tolist() == unsure.tolist()
    doubtful = rows["doubt"] != ""
    assert doubtful.sum() < (best.posteriors.max(axis=1) < 0.8).sum()
    assert penguins.clusters[["size", "doubtful"]].sum().tolist() == [342, doubtful.sum()]
    mates = best.labels == best.labels[0]
    assert rows["stability"][0] == pytest.approx(
        np.nanmean(penguins.stability.matrix()[0, mates][1:]), abs=0.02
    )


def test_penguins_words(penguins, tmp_path):
    assert re.match(r"BIC chose 4 components, .* at least 3 groups", penguins.summary["Finding"])
    assert "prefers K = 3" in penguins.summary["Fit"]
    penguins.to_html(tmp_path / "report.html")
    page = re.sub(r'"data:image/png[^"]*"', "", (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(real|true|correct)\b|http|<script|<link|src=\"", page, re.IGNORECASE)
    assert all(part in page for part in ("standardised", "represented", "seed was 0", np.__version__))


def test_profiles_are_medians_in_the_tables_units(penguins):
    medians = datasets.load_penguins()[penguins.columns].groupby(penguins.rows["cluster"]).median()
    assert np.array_equal(penguins.profiles, medians) and list(penguins.profiles) == penguins.columns


def test_new_rows_are_assigned_from_their_raw_values(penguins):
    raw = datasets.load_penguins()
    assert penguins.predict(raw.iloc[::-1, ::-1]).equals(penguins.rows["cluster"][::-1])
    assert penguins.predict(raw.loc[[200]]).to_dict() == {200: penguins.rows["cluster"][200]}
    assert penguins.predict(raw.loc[200]).to_dict() == {200: penguins.rows["cluster"][200]}
    assert penguins.predict(raw[penguins.columns].to_numpy()).equals(penguins.rows["cluster"])
    with pytest.raises(ValueError, match="in order: 'bill_length_mm'"):
        penguins.predict(raw.to_numpy())
    best = penguins.mixtures.best()
    assert np.allclose(best.predict_proba(raw[penguins.columns].dropna()), best.posteriors)
    with pytest.raises(ValueError, match="asked for 'body_mass_g'"):
        penguins.predict(raw.drop(columns="body_mass_g"))


def test_an_estimator_assigns_new_rows_or_says_that_it_cannot():
    report = validate(X * [1, 50], estimator=KMeans(3), standardize=True)
    assert report.predict(X[:5] * [1, 50]).equals(report.rows["cluster"][:5])
    with pytest.raises(ValueError, match="same columns"):
        report.predict(np.column_stack([GROUPS, X]))
    for options in (
        {"estimator": DBSCAN(1.0)},
        {"labels": GROUPS},
        {"labels": GROUPS, "estimator": KMeans(3)},
    ):
        with pytest.raises(ValueError, match="cannot assign new rows"):
            validate(X, **options).predict(X)


def test_notebook_display_keeps_pictures_and_versions_out_of_the_compared_text(penguins):
    InteractiveShell.instance()
    with capture_output() as captured:
        penguins._ipython_display_()
    InteractiveShell.clear_instance()
    words, panel = (output.data for output in captured.outputs)
    assert words["text/plain"] == "Report(k=4, groups=3, valley_found=True; 342 of 344 rows, 4 columns)"
    assert not re.search(f"base64|<style|color|{np.__version__}", words["text/html"])
    assert set(panel) == {"image/png", "text/plain"}


def test_one_component_is_a_full_answer(tmp_path):
    report = validate(np.random.default_rng(0).normal(size=(100, 2)), n_jobs=1)
    assert (report.k, report.valley_found, report.stability) == (1, None, None)
    assert report.rows["cluster"].eq(0).all() and report.rows["silhouette"].isna().all()
    assert report.evidence["value"].dropna().index.tolist() == ["bic", "icl"]
    assert report.evidence["note"]["silhouette"] == "undefined for one cluster"
    report.to_html(tmp_path / "report.html")


def test_a_stable_cut_without_a_valley_is_a_conflict():
    report = validate(datasets.gradient(), estimator=KMeans(2))
    assert report.valley_found is False
    assert "stable although no valley" in report.summary["In conflict"]


def test_labels_are_matched_by_index_and_may_leave_rows_unassigned():
    table = pd.DataFrame(X, np.arange(120)[::-1], ["a", "b"]).assign(kmeans=GROUPS * 10.5)
    labels = pd.Series(np.array(["p", "q", "r"])[GROUPS], table.index).mask(table.index > 116)
    before = table.copy()
    report = validate(table, labels=labels.sample(frac=1, random_state=0))
    assert table.equals(before) and report.left_out.to_dict() == {"kmeans": "the labels"}
    assert report.rows["doubt"].tolist()[:4] == ["unassigned"] * 3 + [""]
    assert np.allclose(report.rows["silhouette"][3:], silhouette_samples(X[3:], GROUPS[3:]))
    assert set(report.unavailable) == {"fit", "certainty", "stability"}
    assert "without scaling" in report.summary["Data"]


def test_stability_is_that_of_the_labels_given():
    assert validate(X, labels=GROUPS, estimator=KMeans(3)).clusters["jaccard"].min() == 1
    assert validate(X, labels=np.arange(120) % 3, estimator=KMeans(3)).clusters["jaccard"].max() < 0.3


@pytest.mark.parametrize(
    "estimator", [KMeans(7, random_state=3), DBSCAN(1.0), AgglomerativeClustering(3), GaussianMixture(3)]
)
def test_an_estimator_is_assessed_on_its_own_clusters(estimator):
    report = validate(X, estimator=estimator)
    assert not hasattr(estimator, "n_features_in_")
    assert adjusted_rand_score(report.rows["cluster"].fillna(-1), estimator.fit_predict(X)) == 1
    assert (report.entropy is not None) == isinstance(estimator, GaussianMixture)


PICKED = ["bill_length_mm", "body_mass_g"]
ENCODER = make_column_transformer((StandardScaler(), PICKED), (OneHotEncoder(), ["island"]))


@pytest.mark.parametrize(
    ("steps", "columns", "n"),
    [
        ([StandardScaler()], list(datasets.penguins()), 342),
        ([SimpleImputer(), StandardScaler()], list(datasets.penguins()), 344),
        ([ENCODER], ["island", *PICKED], 342),
        ([FunctionTransformer(lambda table: table[PICKED])], list(datasets.penguins()), 342),
    ],
)
def test_a_pipeline_is_assessed_in_its_own_space(steps, columns, n):
    table, pipeline = datasets.load_penguins().drop(columns="year"), make_pipeline(*steps, KMeans(2))
    report = validate(table, estimator=pipeline)
    labels = report.rows["cluster"].dropna()
    assert (report.columns, len(labels)) == (columns, n)
    space = pipeline[:-1].fit_transform(table.loc[labels.index, columns])
    assert report.silhouette.mean == pytest.approx(silhouette_score(space, labels))
    assert report.predict(table[columns]).equals(report.rows["cluster"])


def test_other_distances():
    report = validate(cdist(X, X), labels=GROUPS, metric="precomputed")
    assert report.silhouette.mean == pytest.approx(silhouette_score(X, GROUPS))
    assert report.valley_found is None and "coordinates" in report.evidence["note"]["valley_p"]
    assert validate(cdist(X, X), estimator=DBSCAN(2, metric="precomputed")).clusters["jaccard"].min() > 0.9
    scores = [validate(Z, labels=GROUPS, metric="mahalanobis").silhouette.mean for Z in (X * [1, 99], X)]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize(
    "data",
    [
        sparse.csr_array(X),
        X.tolist(),
        pd.DataFrame(X, pd.MultiIndex.from_arrays([GROUPS, GROUPS]), ["a", "a"]),
        pd.DataFrame(X, GROUPS).astype("Float64"),
    ],
)
def test_containers(data):
    report = validate(data, estimator=KMeans(3))
    assert np.allclose(report.rows["silhouette"], silhouette_samples(X, GROUPS))
    assert not isinstance(data, pd.DataFrame) or report.rows.index.equals(data.index)


def test_evidence_that_cannot_be_had_costs_nothing_else():
    many = validate(np.random.default_rng(0).normal(size=(600, 2)), labels=np.arange(600) // 2)
    assert many.silhouette and "could not be tested" in many.summary["Finding"]
    tiny = validate([[0, 1], [1, 3], [10, 2], [11, 5]])
    assert tiny.k == 1 and "too few rows" in tiny.summary["Finding"]


def test_estimates_from_samples_are_labelled(monkeypatch):
    for name, size in {"MIXTURE_ROWS": 90, "REFIT_ROWS": 60}.items():
        monkeypatch.setattr(clustering, name, size)
        monkeypatch.setitem(words.TEXT.globals, name, size)
    monkeypatch.setattr(evidence, "EXACT_SILHOUETTE", 0)
    monkeypatch.setattr(evidence, "SILHOUETTE_ROWS", 50)
    report = validate(X, n_jobs=1)
    assert adjusted_rand_score(report.rows["cluster"], GROUPS) == 1
    assert report.rows[["stability", "silhouette"]].count().tolist() == [120, 50]
    for heading, measure, size in [
        ("Fit", "bic", 90),
        ("Stability", "jaccard", 60),
        ("Separation", "silhouette", 50),
    ]:
        assert (
            f"of {size} rows" in report.summary[heading]
            and f"of {size} rows" in report.evidence["note"][measure]
        )


def test_users_text_stays_text(tmp_path):
    names = np.array(["<b>x</b>", r"$\a_b$", '_"&, y'])
    table = pd.DataFrame(X, [f"<i>{i}</i>" for i in range(120)], names[:2])
    validate(table, labels=np.roll(names[GROUPS], 2), estimator=KMeans(3)).to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "&lt;i&gt;0&lt;/i&gt;" in page
    assert "<b>" not in page and "<i>" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": GROUPS[1:]}, "length 119"),
        ({"labels": np.full(120, -1)}, "Every row is unassigned"),
        ({"estimator": DBSCAN(1e-3)}, "called noise"),
        ({"metric": "precomputed"}, "needs labels="),
        ({"metric": "precomputed", "labels": GROUPS, "columns": [0]}, "cannot choose"),
        ({"metric": "euclid"}, "metric must be one of"),
        ({"ks": [2], "labels": GROUPS}, "own mixtures"),
        ({"standardize": "yes"}, "standardize must be"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        validate(X, **options)


def test_import_loads_no_plotting():
    code = "import sys, clusterlab; sys.exit(bool({'matplotlib', 'ipywidgets'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("names", [[1, "other", 2.5], [("f", 1), ("f", 2), ("m", 1)]])
def test_labels_may_be_of_mixed_types_or_tuples(names, tmp_path):
    report = validate(X, labels=pd.Series([names[group] for group in GROUPS]))
    assert report.clusters["size"].to_dict() == dict.fromkeys(names, 40)
    report.to_html(tmp_path / "report.html")
    assert "Profiles" in (tmp_path / "report.html").read_text(encoding="utf-8")
