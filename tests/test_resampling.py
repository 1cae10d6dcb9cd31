import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clusterlab import coclustering, datasets, stability

APART = datasets.blobs([[0, 0], [20, 0]], n=30)[0]
CLOUD = np.random.default_rng(0).normal(size=(50, 2))


class Halves(BaseEstimator):
    """Splits at the median, and raises for one seed in ``fails_every``."""

    def __init__(self, fails_every=None, random_state=None):
        self.fails_every, self.random_state = fails_every, random_state

    def fit_predict(self, X):
        if self.fails_every and len(np.unique(X, axis=0)) < 50 and self.random_state % self.fails_every == 0:
            raise RuntimeError("bad luck")
        return np.where(X[:, 0] > np.median(X[:, 0]), "right", "left")


@pytest.mark.parametrize("resampling", ["subsample", "bootstrap", "none"])
@pytest.mark.parametrize("rule", ["represented", "reference"])
@pytest.mark.parametrize("estimator", [KMeans(4, n_init=1), DBSCAN(0.45, min_samples=3)], ids=["k", "noise"])
def test_summaries_agree_with_their_definitions(estimator, resampling, rule):
    s = stability(CLOUD, estimator, n_resamples=8, resampling=resampling, rule=rule)
    z, present = s.labelings, s.drawn | (rule == "reference")
    met = present[:, :, None] & present[:, None]
    together = met & (z[:, :, None] == z[:, None]) & (z >= 0)[:, None]
    mates = (s.labels[:, None] == s.labels) & (s.labels >= 0) & ~np.eye(50, dtype=bool)
    with np.errstate(invalid="ignore"):
        assert_allclose(s.by_row, (together.sum(axis=0) * mates).sum(1) / (met.sum(axis=0) * mates).sum(1))
    for k, score in s.jaccard.items():
        best = []
        for line, drawn in zip(z, s.drawn, strict=True):
            if (own := drawn & (s.labels == k)).any():
                rivals = [drawn & (line == j) for j in set(line) - {-1}]
                best.append(max((own & rival).sum() / (own | rival).sum() for rival in rivals))
        assert score == pytest.approx(np.mean(best))
    assert_array_equal(s.matrix(), coclustering(z, drawn=present))
    C = pd.Series(s.matrix()[np.triu_indices(50, 1)]).dropna()
    assert s.pac == pytest.approx(C.between(0.1, 0.9, inclusive="right").mean())
    assert_array_equal(s.matrix([7, 3]), s.matrix()[np.ix_([7, 3], [7, 3])])
    assert resampling in repr(s) and rule in repr(s)


def test_jaccard_is_close_to_fpc(iris, r_iris):
    for r in r_iris["clusterboot"]:
        s = stability(iris, KMeans(r["k"], n_init=10), resampling="bootstrap", n_jobs=1)
        match = pd.crosstab(s.labels, np.array(r["partition"])).to_numpy().argmax(axis=1)
        assert_allclose(s.jaccard, np.array(r["mean_jaccard"])[match], atol=0.08)


def test_what_each_resampling_draws():
    drawn = {
        name: stability(CLOUD, Halves(), resampling=name).drawn for name in ("subsample", "bootstrap", "none")
    }
    assert (drawn["subsample"].sum(axis=1) == 40).all() and drawn["none"].all()
    assert drawn["bootstrap"].mean() == pytest.approx(1 - (49 / 50) ** 50, abs=0.02)


def test_bootstrap_duplicates_stay_in_the_refit():
    twins = stability(
        np.r_[CLOUD, CLOUD[:1]], DBSCAN(1e-9, min_samples=2), resampling="bootstrap", n_resamples=3
    )
    assert (twins.labelings >= 0).sum(axis=1).min() > 5  # only a row drawn twice can be a cluster


def test_each_refit_gets_its_own_seed_and_the_estimator_is_untouched():
    estimator = make_pipeline(StandardScaler(), KMeans(5, n_init=1, random_state=0))
    assert stability(CLOUD, estimator, n_resamples=10, resampling="none").pac > 0
    assert estimator[-1].random_state == 0 and not hasattr(estimator[-1], "labels_")


@pytest.mark.parametrize(
    ("X", "estimator"),
    [
        (APART + 1e10, KMeans(2)),
        (APART + 1e10, AgglomerativeClustering(2)),
        (APART, GaussianMixture(2)),
        (cdist(APART, APART), DBSCAN(5, metric="precomputed")),
        (
            pd.DataFrame({"x": APART[:, 0], "y": [np.nan, *APART[1:, 1]], "name": "text"}),
            make_pipeline(make_column_transformer((SimpleImputer(), ["x", "y"])), AgglomerativeClustering(2)),
        ),
    ],
    ids=["far k-means", "no predict", "mixture", "precomputed", "pipeline"],
)
def test_any_estimator_assigns_every_row_under_the_reference_rule(X, estimator):
    s = stability(X, estimator, n_resamples=5, rule="reference")
    assert (s.by_row == 1).all() and s.pac == 0 and s.labelings.min() == 0


def test_one_failure_is_recorded_and_too_many_are_an_error():
    s = stability(CLOUD, Halves(fails_every=5), n_resamples=40)
    assert set(s.failures.values()) == {"RuntimeError: bad luck"}
    assert len(s.labelings) + len(s.failures) == 40 and "failed" in repr(s)
    with pytest.raises(ValueError, match="40 of 40 refits failed.*bad luck"):
        stability(CLOUD, Halves(fails_every=1), n_resamples=40)


def test_sampled_pac_is_close_to_the_exact_one():
    s = stability(np.random.default_rng(0).normal(size=(2500, 2)), KMeans(3), n_resamples=20)
    C = s.matrix()[np.triu_indices(2500, 1)]
    assert s.pac_sampled and "sampled" in repr(s)
    assert s.pac == pytest.approx(np.mean((C > 0.1) & (C <= 0.9)), abs=0.004)


def test_large_data_never_builds_the_matrix():
    X = datasets.blobs([0, 9], n=50_000)[0]
    tracemalloc.start()
    s = stability(X, KMeans(2), n_resamples=5, n_jobs=1)
    with pytest.raises(ValueError, match="limit is 15,000"):
        s.matrix()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6 and s.matrix(range(10)).shape == (10, 10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": KMeans}, "clusterer"),
        ({"estimator": DBSCAN(1e-9)}, "every row noise"),
        ({"resampling": "jackknife"}, "resampling must be"),
        ({"rule": "all"}, "rule must be"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"X": [0, 0, 0, 1, 1, 1], "estimator": KMeans(3)}, "distinct rows"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        stability(**{"X": CLOUD, "estimator": KMeans(2), **options})


def test_given_labels_are_followed_under_their_own_names():
    labels = ["left"] * 15 + ["other"] * 14 + [None] + ["right"] * 30
    s = stability(APART, KMeans(2), n_resamples=3, resampling="none", labels=labels)
    assert s.jaccard.to_dict() == pytest.approx({"left": 15 / 30, "other": 14 / 30, "right": 1})
    assert s.labels[[0, 29]].tolist() == ["left", -1] and "1 rows unassigned" in repr(s)
