"""The finding claims what the evidence shows, and no more, and says what to try next."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from clusterlab import datasets, entropy, validate
from clusterlab.report.clustering import K_STEPS, widening_search


def finding(report):
    return report.summary["Finding"]


@pytest.mark.parametrize(
    "X",
    [
        make_moons(500, noise=0.05, random_state=0)[0],
        make_circles(500, noise=0.04, factor=0.4, random_state=0)[0],
    ],
)
def test_a_curved_gap_is_a_valley(X):
    assert "at least 2 groups" in finding(validate(X, estimator=DBSCAN(0.2)))


def test_only_a_continuous_density_may_be_one_group():
    rng = np.random.default_rng(0)
    plenty = validate(rng.uniform(size=(1500, 2)), estimator=KMeans(2))
    assert plenty.valleys.verdict == "continuous" and "may be one group" in finding(plenty)
    few = validate(rng.uniform(size=(40, 2)), estimator=KMeans(2))
    assert "undecided" in finding(few) and "one group" not in " ".join(few.summary.values())
    assert "one group" not in finding(
        validate(rng.normal([10] * 7 + [21] * 72 + [33] * 3, [0.4] * 7 + [2] * 72 + [1] * 3))
    )
    assert "does not rule out" in finding(validate(rng.normal(size=(100, 2)), ks=[1, 2]))


def test_the_range_of_k_widens_while_bic_is_at_its_edge():
    X, truth = datasets.blobs([[20 * i, 20 * j] for i in range(5) for j in range(3)], n=40)
    report = validate(X)
    assert report.k == 15 and adjusted_rand_score(report.rows["group"], truth) == 1
    assert "at least 15 groups" in finding(report) and "edge" not in finding(report)
    narrow = validate(X, ks=[2, 3])
    assert set(narrow.mixtures.table["k"]) == {2, 3} and "edge of the range tried, K = 2 to 3" in finding(
        narrow
    )
    assert validate(datasets.blobs([0, 9], n=60)[0]).mixtures.table["k"].max() == 9


def test_the_range_of_k_widens_past_a_rise_in_bic():
    centres, early = [6 * np.array(divmod(i, 8)) for i in range(16)], []
    for seed in range(4):
        X = pd.DataFrame(zscore(datasets.blobs(centres, n=30, random_state=seed)[0]))
        fits = widening_search(X, K_STEPS[:2], n_jobs=1)
        assert fits.best().k == 16
        early.append(fits.table.query("k <= 9").set_index("k")["bic"].idxmin())
    assert min(early) < 8  # where the edge of the range gave no warning


def test_copies_change_nothing_and_keep_their_lines():
    X = datasets.blobs([[0, 0], [9, 0]], n=20)[0]
    once, copied = validate(X), validate(X.repeat(5, axis=0))
    assert finding(copied) == finding(once) and "160 rows that only copy" in copied.summary["Data"]
    assert copied.rows.equals(once.rows.loc[once.rows.index.repeat(5)].reset_index(drop=True))


def test_a_wild_value_is_named_and_changes_no_group():
    X, truth = datasets.blobs([[0, 0], [8, 0]], n=100)
    table = pd.DataFrame(X, np.arange(200) + 1000, ["a", "b"])
    table.loc[1007, "a"] = 300
    report = validate(table)
    assert report.rows["doubt"][1007] == "left out: wild value in 'a'"
    assert adjusted_rand_score(report.rows["group"].drop(1007), np.delete(truth, 7)) == 1
    assert re.search("at least 2 groups.*Row 1007 .* 'a'", finding(report))
    assert "Row 1007" in finding(validate(table, estimator=KMeans(2)))
    assert report.predict(table).equals(report.rows["cluster"])
    assert "in column 0." in finding(validate(table.to_numpy(), ks=[2]))


@pytest.mark.parametrize("n", [10, 30, 300])
def test_a_row_of_totals_is_named(n):
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 5, (n - 1, 3)), columns=list("abc"))
    assert "total" not in finding(validate(table, ks=[1]))
    table.loc["Sum"] = table.sum()
    report = validate(table.round(1), ks=[1])
    assert report.rows["doubt"]["Sum"] == "left out: the total of the other rows"
    assert "Row Sum is the total" in finding(report)
    assert "Row Sum is the total" in finding(validate(table, labels=np.arange(n) % 2))


@pytest.mark.parametrize("gap", [0, 9])
def test_the_rows_of_an_untested_cluster_are_doubtful(gap):
    X, labels = datasets.blobs([[0, 0], [gap, 0], [0, 56]], n=100)
    report = validate(X[:205], labels=labels[:205])
    assert report.rows["doubt"].str.contains("too small to test").tolist() == [False] * 200 + [True] * 5
    assert "goes with the nearest group" in finding(report)


def test_a_measurement_named_like_a_code_is_not_lost_in_silence():
    X = datasets.blobs([[100, 0], [250, 0]], n=100, sd=10)[0]
    table = pd.DataFrame({"Day": X[:, 0].round(), "z": X[:, 1], "Month": np.arange(200) % 12})
    report = validate(table, ks=[1, 2, 3])
    assert report.valley_found and report.doubtful_columns.to_dict() == {"Day": "named like a code"}
    assert re.search("like a code: Month.*columns=", finding(report))


def test_one_k_is_no_choice():
    words = finding(validate(datasets.blobs([0, 9], n=40)[0], ks=[2]))
    assert words.startswith("The mixture has 2 components") and "edge" not in words


def test_binary_items_get_no_continuous_references():
    chance = np.repeat([0.05, 0.95], 200)[:, None]
    report = validate(np.random.default_rng(0).random((400, 40)) < chance, ks=[1, 2, 3, 4])
    assert adjusted_rand_score(report.rows["group"], chance[:, 0] > 0.5) == 1
    assert not report.references and "one group" not in finding(report)
    assert report.k == report.rows["cluster"].nunique()


def test_empty_components_are_not_counted():
    X = datasets.blobs([[0, 0], [5, 0]], n=150)[0]
    model = BayesianGaussianMixture(
        n_components=8, weight_concentration_prior=0.01, max_iter=999, random_state=0
    )
    report = validate(X, estimator=model)
    tau = model.fit(X).predict_proba(X)[:, np.unique(model.predict(X))]
    assert report.k == tau.shape[1] < 8
    assert np.allclose(report.entropy, entropy(tau / tau.sum(axis=1, keepdims=True)))


def test_skewed_columns_are_named_until_logarithms_are_taken():
    logs = datasets.blobs([[0, 0, 0], [0, 2, 2]], n=150)[0]
    table = pd.DataFrame({"age": logs[:, 0] + 40, "milk": np.exp(logs[:, 1]), "soap": np.exp(logs[:, 2])})
    assert re.search("milk and soap are strongly skewed.*logarithms", finding(validate(table, ks=[3, 4])))
    pipeline = make_pipeline(FunctionTransformer(np.log), KMeans(2))
    assert "skewed" not in finding(validate(table, estimator=pipeline))


def test_a_dominant_column_is_named_until_it_is_scaled():
    table = datasets.penguins()
    assert re.search(
        "body_mass_g all but decides.*standardize=True", finding(validate(table, estimator=KMeans(2)))
    )
    assert "decides" not in finding(validate(table, estimator=KMeans(2), standardize=True))
    rotated = make_pipeline(PCA(), KMeans(2))  # its first axis is no column of the user's
    assert "decides" not in finding(validate(table.to_numpy(), estimator=rotated))


def test_numbers_are_written_plainly(tmp_path):
    X = np.random.default_rng(0).normal(size=(300, 2))
    report = validate(X, labels=np.arange(300) % 2, estimator=KMeans(2, random_state=np.int64(7)))
    report.to_html(tmp_path / "report.html")
    page = re.sub('"data:[^"]*"', "", (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert report.rows["silhouette"].between(-0.005, 0).any() and "random_state=7" in page
    assert not re.search(r"-0\.00\b|np\.int|\bnan\b|NA&gt", page)
