import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from clusterlab import datasets, valley_test
from clusterlab._core.search import Search
from clusterlab.mixtures import COVARIANCE_TYPES, MixtureClusterer, fit_mixtures

IRIS = load_iris().data
FEW = range(1, 5)
THREE, GROUP = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def blobs(gap=8.0):
    return normal(300, 2) + np.repeat([[0, 0], [gap, gap]], 150, axis=0)


def five_point(latent):
    return np.clip(latent.round(), 1, 5).astype(int)


@pytest.fixture(scope="module")
def iris():
    return fit_mixtures(IRIS, range(1, 7), n_jobs=1)


def test_iris_is_as_good_as_mclust(iris):
    mclust = pd.DataFrame(json.loads((Path(__file__).parent / "data/iris_mixtures.json").read_text())["fits"])
    both = iris.table.merge(mclust, on=["k", "covariance_type"], suffixes=("", "_r"))
    assert len(both) == 24 and (both["status"] == "ok").all() and not iris.spread
    assert (both["n_parameters"] == both["n_parameters_r"]).all()
    assert (both["bic"] <= both["bic_r"] + 1).all()
    small = both[both["k"] <= 2]
    np.testing.assert_allclose(small[["bic", "icl"]], small[["bic_r", "icl_r"]], atol=0.1)
    assert (iris.best().k, iris.best().covariance_type, iris.at_edge) == (2, "full", False)


@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_numbers_follow_from_the_parameters(iris, kind):
    m = iris.model(3, kind)
    parts = zip(m.weights, m.means, m.covariances, strict=True)
    joint = np.column_stack([w * multivariate_normal(mean, cov).pdf(IRIS) for w, mean, cov in parts])
    tau = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(m.posteriors, tau, atol=1e-9)
    np.testing.assert_allclose(m.log_density(IRIS), np.log(joint.sum(axis=1)))
    assert m.bic == pytest.approx(-2 * np.log(joint.sum(axis=1)).sum() + m.n_parameters * np.log(150))
    assert m.icl == pytest.approx(m.bic - 2 * np.log(tau.max(axis=1)).sum())
    assert (np.diff(m.means[:, 0]) > 0).all() and m.covariances.shape == (3, 4, 4)


@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_estimator_refits_the_same_model(iris, kind):
    model = iris.model(4, kind)
    estimator = pickle.loads(pickle.dumps(clone(model.estimator)))
    assert (estimator.fit_predict(IRIS) == model.labels).all()
    assert (estimator.predict(IRIS[:9]) == model.labels[:9]).all()


def test_estimator_copes_with_duplicates_and_refuses_an_unsound_fit(iris):
    for seed in range(5):
        rows = np.random.default_rng(seed).integers(150, size=150)
        assert (iris.best().estimator.fit(IRIS[rows]).predict(IRIS) == iris.best().labels).mean() > 0.98
    with pytest.raises(ValueError, match="No sound fit.*collapsed"):
        MixtureClusterer(3).fit(normal(8, 3))


@pytest.mark.parametrize(
    ("scale", "shift", "kinds"),
    [
        ([1e-4] * 4, 0, COVARIANCE_TYPES),
        ([1e6, 1, 1e-5, 3], 0, COVARIANCE_TYPES[:3]),
        ([1] * 4, 1e10, ["tied"]),
    ],
)
def test_units_only_shift_the_likelihood(iris, scale, shift, kinds):
    other = fit_mixtures(IRIS * scale + shift, FEW, covariance_types=kinds).table
    both = other.merge(iris.table, on=["k", "covariance_type"])
    np.testing.assert_allclose(both["loglik_x"] + 150 * np.log(scale).sum(), both["loglik_y"], atol=0.05)


CASES = {
    "tiny units": (blobs() * 1e-4, 2),
    "large offset": (blobs() + 1e10, 2),
    "far apart": (blobs(1e8), 2),
    "float32": (blobs().astype("float32"), 2),
    "local optimum": (normal(400, 2) * [30, 1] + np.repeat([[0, 0], [0, 8]], 200, axis=0), 2),
    "really tight": (np.r_[normal(270, 2), 1 + 1e-5 * normal(30, 2, seed=1)], 2),
    "rare group in many rows": (np.r_[normal(8000, 3), 12 + normal(8, 3, seed=1)], 2),
    "rounded": (normal(300).round(), 1),
    "rounded, many rows": ((0.6 * normal(5000)).round(), 1),
    "rounded groups": ((0.4 * normal(300) + np.repeat([0, 20], 150)).round(), 2),
    "repeated points": (np.repeat([[0, 0], [1, 10], [10, 1]], 50, axis=0), 3),
    "boolean": (normal(300, 4) > [0, 0.8, 1.5, -0.5], 1),
    "a heap": (np.r_[np.zeros((100, 2)), 50 + 5 * normal(100, 2)], 2),
    "a heap in one column": (np.where((GROUP == 0)[:, None] & [False, True], 0, THREE), 3),
    "a heap beside one group": (np.c_[np.r_[np.zeros(50), 9 + normal(250)], normal(300, seed=1)], 2),
    "two short groups": (blobs()[143:157], 2),
    "one item with a dip": (five_point(np.repeat([1.5, 4.5], 300) + 0.6 * normal(600)), 2),
    "survey of one trait": (five_point(3.6 + 0.8 * normal(400, 1, seed=1) + 0.8 * normal(400, 6)), 1),
    "survey of two camps": (five_point(np.repeat([1.6, 4.4], 200)[:, None] + 0.7 * normal(400, 6)), 2),
}


@pytest.mark.parametrize("name", CASES)
def test_hard_cases(name):
    X, k = CASES[name]
    before = X.copy()
    assert fit_mixtures(X, FEW, n_jobs=1).best().k == k
    assert (before == X).all()


@pytest.mark.parametrize("seed", range(4))
def test_two_kinds_of_0_1_row_share_no_component_and_the_valley_test_counts_two(seed):
    kinds = np.repeat([0, 1], 300)
    X = normal(600, 20, seed=seed) > np.array([-1.645, 1.645])[kinds, None]
    labels = fit_mixtures(X, FEW, n_jobs=1).best().labels  # BIC itself often cuts a kind in two
    groups = valley_test(X, labels).groups
    assert len(groups) == 2 and adjusted_rand_score(np.isin(labels, groups[0]), kinds) == 1


def test_spread_columns_are_reported_and_equal_rows_agree():
    X = pd.DataFrame({"coarse": 5 * normal(300, seed=1).round(), "fine": blobs()[:, 0].round(2)})
    result = fit_mixtures(X, [1, 2])
    assert result.spread == {"coarse": 5.0} and "'coarse'" in repr(result)
    assert (result.best().posteriors == result.best().predict_proba(X)).all()
    with pytest.raises(ValueError, match="pass the fitted ones"):
        result.best().predict_proba(X[["fine", "coarse"]])


@pytest.mark.parametrize("seed", range(3))
def test_rounded_stand_ins_are_the_normal_that_was_rounded(seed):
    fit = fit_mixtures((0.3 + 0.7 * normal(4000, seed=seed)).round(), [1]).best()
    assert (fit.means.item(), fit.covariances.item() ** 0.5) == pytest.approx((0.3, 0.7), abs=0.03)


def test_the_estimator_counts_a_bootstrap_samples_repeats():
    X = blobs()[np.random.default_rng(0).integers(300, size=300)]
    np.testing.assert_allclose(MixtureClusterer().fit(X).mixture_.means[0], X.mean(axis=0))


def test_a_favourite_value_inside_a_group_is_no_heap():
    x = np.r_[normal(400), np.zeros(30)]
    assert not fit_mixtures(x, [1]).spread
    assert fit_mixtures(np.where(x == 0, 9, x), [1]).spread


def test_a_really_tight_cluster_keeps_its_width():
    tight = 5 + 1e-9 * normal(40, 2, seed=1)
    for kind in "full", "diag":
        fit = fit_mixtures(np.r_[normal(200, 2), tight], [2], covariance_types=kind).best()
        np.testing.assert_allclose(fit.covariances[1].diagonal(), tight.var(axis=0), rtol=1e-4)


def test_copies_give_the_fit_without_them():
    X = normal(40, 2)
    plain, copied = fit_mixtures(X, FEW), fit_mixtures(X.repeat(5, axis=0), FEW)
    pd.testing.assert_frame_equal(copied.table, plain.table)
    assert (plain.n_copies, copied.n_copies) == (0, 160) and "160 rows are copies" in repr(copied)
    assert (copied.model(2, "tied").labels == plain.model(2, "tied").labels.repeat(5)).all()


@pytest.mark.parametrize("n", [5, 10])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_a_handful_of_rows_is_too_few_to_say(n, d):
    for seed in range(3):
        result = fit_mixtures(normal(n, d, seed=seed), FEW)
        assert result.best().k == 1 and result.too_few_rows and "too few rows to say" in repr(result)


def test_wide_data_never_holds_a_square_matrix():
    X = normal(40, 2500) + np.tile([[0], [2]], (20, 1))
    tracemalloc.start()
    result = fit_mixtures(X, FEW, n_jobs=1)
    labels, peak = result.best().labels, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert labels.tolist() == [0, 1] * 20 and peak < 2500**2 * 8 / 2
    assert result.table["status"][0] == "undefined: too few rows for so many columns"


@pytest.mark.parametrize("error", [MemoryError, ZeroDivisionError])
def test_no_winner_is_named_when_a_rival_fails(monkeypatch, error):
    run = Search.run

    def failing(search, k, *args):
        if k == 2:
            raise error
        return run(search, k, *args)

    monkeypatch.setattr(Search, "run", failing)
    with pytest.raises(error):
        fit_mixtures(blobs(), [1, 2], n_jobs=1)


def test_collinear_columns_are_named():
    x = normal(180) + np.repeat([0, 9], 90)
    X = pd.DataFrame({"x": x, "triple": 3 * x, "noise": normal(180, seed=1)})
    with pytest.raises(ValueError, match="Columns 'x', 'triple' of X are collinear"):
        fit_mixtures(X)
    assert fit_mixtures(X, [2], covariance_types="diag").best().status == "ok"


CONVERSIONS = {
    "of the recorded value": lambda exact: np.round(1.8 * exact.round(1) + 32, 1),
    "of the exact value": lambda exact: np.round(1.8 * exact + 32, 1),
    "in whole units": lambda exact: np.round(1.8 * exact + 32),
}


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
@pytest.mark.parametrize("k", [1, 2])
def test_a_rounded_conversion_of_a_column_buys_no_components(convert, k):
    celsius = 15 + 3 * normal(800) + 24 * (np.arange(800) % k)
    result = fit_mixtures(np.c_[celsius.round(1), convert(celsius), normal(800, seed=1)], FEW, n_jobs=1)
    assert result.best().k == k and result.spread and 2 not in result.spread


def test_many_overlapping_groups_are_all_found():
    centres = 6 * np.array([divmod(i, 6) for i in range(31)])
    X = normal(31 * 50, 2) + centres.repeat(50, axis=0)
    best = fit_mixtures(X, [30, 31, 32], covariance_types=["tied", "spherical"], n_jobs=1).best()
    assert best.k == 31 and adjusted_rand_score(best.labels, np.arange(31).repeat(50)) > 0.97


def test_the_penguins_are_four_by_bic_and_three_by_icl():
    X = datasets.penguins().filter(regex="_mm|_g")
    centre, scale = X.mean().to_numpy(), X.std().to_numpy()
    Z = (X - centre) / scale
    result = fit_mixtures(Z, [1, 2, 3]).joined(fit_mixtures(Z, [4, 5]))
    assert (result.best().k, result.best("icl").k, len(result.table), result.at_edge) == (4, 3, 20, False)
    raw = result.in_units(centre, scale).best()
    np.testing.assert_allclose(raw.predict_proba(X), result.best().posteriors, atol=1e-9)
    np.testing.assert_allclose(raw.posteriors, result.best().posteriors, atol=1e-9)
    np.testing.assert_allclose(raw.weights @ raw.means, centre, rtol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_estimator_follows_scikit_learns_conventions():
    check_estimator(MixtureClusterer(3, "tied"))


def test_every_kind_of_seed_is_taken_and_recorded():
    for seed in np.int64(7), np.random.default_rng(7), None:
        model = fit_mixtures(IRIS, [5], covariance_types="diag", random_state=seed).best()
        assert model.estimator.fit(IRIS).mixture_.loglik == model.loglik


def test_few_rows_in_many_components_never_win():
    result = fit_mixtures(normal(50, 4), covariance_types="full")
    assert result.best().k == 1


def test_edge_of_range():
    X = normal(240, 2) + 10 * np.array([divmod(i, 4) for i in range(12)]).repeat(20, axis=0)
    result = fit_mixtures(X, range(2, 7), covariance_types="diag")
    assert result.at_edge and "edge" in repr(result)
    best = fit_mixtures(X, range(11, 14), covariance_types="spherical").best()
    assert adjusted_rand_score(best.labels, np.arange(240) // 20) == 1


def test_near_ties_leave_out_other_names_for_the_winner():
    assert len(fit_mixtures(normal(200), [1, 2]).near_ties()) == 1
    X = normal(200, 2)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    # Choose the ratio of variances at which diag's gain just pays for its extra parameter.
    X[:, 1] *= np.exp(np.arccosh(200 ** (1 / 400)))
    result = fit_mixtures(X, [1])
    assert set(result.near_ties()["covariance_type"]) == {"diag", "spherical"} and "Within 2" in repr(result)


def test_seeds_agree_and_n_jobs_does_not_matter(iris):
    for seed in 1, 2:
        assert fit_mixtures(IRIS, FEW, random_state=seed).best().bic == pytest.approx(iris.best().bic)
    pd.testing.assert_frame_equal(fit_mixtures(IRIS, [1, 2, 3], n_jobs=2).table, iris.table[:12])


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (pd.DataFrame({"a": normal(9), "b": 0.1}), {}, "constant in column.*'b'"),
        ([[1.0, 2.0]], {}, "constant"),
        ([1, 2, np.nan], {}, "missing"),
        (normal(3, 5001), {}, "at most 5,000"),
        (IRIS, {"ks": 3}, "ks must list"),
        (IRIS, {"covariance_types": ["VVV"]}, "covariance_types"),
        (IRIS, {"covariance_types": []}, "covariance_types"),
        ([0, 1, 10, 11], {"ks": [5]}, "4 distinct rows"),
    ],
)
def test_bad_input(X, options, message):
    with pytest.raises(ValueError, match=message):
        fit_mixtures(X, **options)
