"""The valley test: counts by hand, false alarms and power, invariances, and awkward input."""

from math import comb

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_iris

from clusterlab._core.parallel import one_thread
from clusterlab.datasets import load_penguins
from clusterlab.plots.valleys import valley
from clusterlab.valleys import _decide, valley_test


def blobs(centres, n=300, d=2, shares=None, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.reshape(centres, (len(centres), -1))
    labels = rng.choice(len(centres), n, p=shares)
    X = rng.normal(size=(n, d))
    X[:, : centres.shape[1]] += centres[labels]
    return X, labels


def k_means(X, k):
    with one_thread():
        return KMeans(k, n_init=2, random_state=0).fit_predict(X)


def arc(rng, n, degrees):
    angle = np.radians(rng.uniform(0, degrees, n))
    return np.c_[np.cos(angle), np.sin(angle)] + 0.05 * rng.normal(size=(n, 2))


def test_counts_and_p_value_by_hand():
    # Medians 0 and 6: the windows are [-1, 1], [2, 4] and [5, 7], give or take each fold's own scale.
    a = [*np.linspace(-0.3, 0.3, 20), -2.6, -2.5, 2.5, 2.8]
    b = np.linspace(5.7, 6.3, 12)
    result = valley_test([*a, *b], ["a"] * 24 + ["b"] * 12)
    assert result.profiles["a", "b"].counts == (20, 2, 12)
    assert result.p_value == pytest.approx(sum(comb(14, i) for i in range(3)) / 2**14)
    assert result.groups == [["a"], ["b"]]


def test_holm_and_detours_by_hand():
    chain = {(0, 1): 0.001, (1, 2): 0.02, (2, 3): 0.5}
    adjusted, group = _decide(chain, 4)
    assert adjusted == pytest.approx({(0, 1): 0.003, (1, 2): 0.04, (2, 3): 0.5})
    assert pd.factorize(group)[0].tolist() == [0, 1, 2, 2]
    adjusted, group = _decide({(0, 1): 0.4, (1, 2): 0.3, (0, 2): 1e-9}, 3)
    assert adjusted[0, 2] == 0.3 and len(set(group)) == 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(100, 50)),
        lambda rng: rng.random((2000, 2)),
        lambda rng: rng.random(500).reshape(-1, 1),
        lambda rng: rng.lognormal(size=(500, 3)),
        lambda rng: rng.standard_t(3, (500, 3)),
        lambda rng: arc(rng, 2000, 180),
        lambda rng: arc(rng, 2000, 270),
        lambda rng: np.round(1.5 * rng.normal(size=(2000, 1))),
        lambda rng: rng.integers(1, 6, (500, 4)),
        lambda rng: rng.integers(1, 6, (2000, 1)).repeat(3, axis=1),
    ],
    ids=["wide", "square", "line", "skewed", "heavy", "arc", "horseshoe", "rounded", "survey", "copies"],
)
def test_false_alarms_are_rare(draw):
    samples = [draw(np.random.default_rng(seed)) for seed in range(8)]
    assert sum(valley_test(X, k_means(X, 2 + i % 4)).p_value < 0.05 for i, X in enumerate(samples)) <= 1


@pytest.mark.parametrize("centres, shares", [([0, 4], None), ([0, 6], [0.85, 0.15])])
@pytest.mark.parametrize("d", [1, 10])
def test_finds_gaussian_groups(centres, shares, d):
    samples = [blobs(centres, d=d, shares=shares, seed=seed)[0] for seed in range(20)]
    assert sum(valley_test(X, k_means(X, 2)).p_value < 0.05 for X in samples) >= 19


def test_iris_and_penguins():
    iris = load_iris()
    assert valley_test(iris.data, iris.target).groups == [[0], [1, 2]]
    penguins = load_penguins().dropna()
    assert ["Gentoo"] in valley_test(penguins.iloc[:, 2:6], penguins["species"]).groups


@pytest.mark.parametrize("seed", range(5))
def test_two_groups_cut_into_five_come_back_as_two(seed):
    X, truth = blobs([0, 5], n=500, seed=seed)
    labels = k_means(X, 5)
    groups = valley_test(X, labels).groups
    assert len(groups) == 2
    assert abs(np.corrcoef(np.isin(labels, groups[0]), truth)[0, 1]) > 0.8


@pytest.mark.parametrize("cuts", [[0, 1.5, 3.5, 5], [-2.3, 0, 2.5, 7.3]], ids=["straddling", "small"])
def test_a_piece_does_not_bridge_two_groups(cuts):
    X, _ = blobs([0, 5], n=600)
    groups = valley_test(X, np.digitize(X[:, 0], cuts)).groups
    assert groups in ([[0, 1], [2, 3, 4]], [[0, 1, 2], [3, 4]])


def test_nested_components_are_one_group():
    X, labels = blobs([0, 8], n=800)
    wide = (labels == 0) & (np.linalg.norm(X, axis=1) > 1.2)
    assert valley_test(X, np.where(wide, 2, labels)).groups == [[0, 2], [1]]


def test_other_clusters_do_not_fill_a_valley():
    X, labels = blobs([[0, 0], [7, 0], [3.5, 6], [10.5, 6]], n=600)
    result = valley_test(X, labels)
    assert result.groups == [[0], [1], [2], [3]]
    assert (0, 3) not in result.profiles


def test_long_parallel_groups():
    X, labels = blobs([[0, 0], [0, 6]])
    assert valley_test(X * [30, 1] @ [[1, 1], [-1, 1]], labels).p_value < 1e-6


@pytest.mark.parametrize("seed", range(10))
def test_p_value_pairs_and_groups_agree(seed):
    X, _ = blobs(np.random.default_rng(seed).uniform(0, 7, (3, 2)), seed=seed)
    result = valley_test(X, k_means(X, 5))
    group = {label: g for g, labels in enumerate(result.groups) for label in labels}
    assert sorted(group) == list(range(5))
    assert (len(result.groups) > 1) == (result.p_value < 0.05) == result.pairs["valley"].any()
    assert all(group[row.a] != group[row.b] for row in result.pairs.itertuples() if row.valley)
    assert (result.pairs["p_value"] >= result.pairs["p_raw"]).all()


def test_units_offsets_order_and_names_do_not_matter():
    X, labels = blobs([0, 4, 9], d=3)
    X[:, 1] = np.round(X[:, 1])
    before, expected = X.copy(), valley_test(X, labels)
    order = np.random.default_rng(0).permutation(len(X))
    frame, series = pd.DataFrame(X), pd.Series(labels, dtype="category")
    for data in (X * [1e-6, 1e3, 7], X + 1e8, np.c_[X, np.ones(len(X))], frame.iloc[order]):
        pd.testing.assert_frame_equal(valley_test(data, series).pairs, expected.pairs, rtol=1e-4)
    renamed = valley_test(X, np.array(["z", "y", "x"])[labels])
    assert renamed.p_value == expected.p_value
    assert renamed.profiles["y", "z"].counts == expected.profiles[0, 1].counts[::-1]
    np.testing.assert_array_equal(X, before)


def test_noise_rows_count_in_the_windows():
    x = np.random.default_rng(0).uniform(0, 3, 900)
    result = valley_test(x, np.array([0, -1, 1])[x.astype(int)])
    assert (result.groups, result.n_unassigned) == ([[0, 1]], np.sum(x.astype(int) == 1))
    X, _ = blobs([0, 8])
    result = valley_test(X, DBSCAN(0.8).fit_predict(X))
    assert result.groups == [[0], [1]] and result.n_unassigned > 0


@pytest.mark.parametrize(
    "change",
    [
        lambda X, labels: np.c_[X, 2 * X[:, 0], X.sum(axis=1)],
        lambda X, labels: np.c_[X, X @ np.ones((2, 200)) + np.random.default_rng(0).normal(size=(100, 200))],
        lambda X, labels: X + 1e10 * labels[:, None],
        lambda X, labels: X * labels[:, None],
        lambda X, labels: X.astype(np.float32),
        lambda X, labels: np.round(X).astype(int),
    ],
    ids=["collinear", "wide", "far", "point-mass", "float32", "integer"],
)
def test_awkward_columns(change):
    X, labels = blobs([0, 10], n=100)
    assert valley_test(change(X, labels), labels).groups == [[0], [1]]


def test_tiny_clusters_give_no_evidence():
    assert valley_test([0, 1], [0, 1]).groups == [[0, 1]]
    assert valley_test([[0, 0], [0, 0], [1, 5]], [0, 1, 2]).groups == [[0, 1, 2]]
    X, labels = blobs([0, 8])
    assert valley_test(np.r_[X, [[14, 0]]], [*labels, 2]).groups == [[0], [1, 2]]


@pytest.mark.parametrize(
    "X, labels, message",
    [
        ([0, 1, 2], [0, 0, -1], "at least 2"),
        ([1, 1, 1], [0, 0, 1], "same values"),
        ([0, np.nan, 2], [0, 0, 1], "missing"),
        (range(51), range(51), "limit of 50"),
    ],
)
def test_bad_input(X, labels, message):
    with pytest.raises(ValueError, match=message):
        valley_test(X, labels)


def test_the_plot_shows_the_counts_that_were_tested():
    X, labels = blobs([0, 5, 12])
    result = valley_test(X, np.array(["$a_b$", "b", "c"])[labels])
    ax = valley(result, ("b", "$a_b$"), ax=Figure().subplots())
    counts = result.pairs.loc[0, ["n_a", "n_middle", "n_b"]].tolist()
    assert [int(text.get_text()) for text in ax.texts] == counts
    bars = np.sum([bars.datavalues for bars in ax.containers], axis=0)
    assert [bars[start : start + 4].sum() for start in (10, 16, 22)] == counts
    assert r"\$a_b\$" in ax.get_title(loc="left")
    assert "b and c" in valley(result, ax=Figure().subplots()).get_title(loc="left")
    with pytest.raises(ValueError, match="neighbouring"):
        valley(result, ("$a_b$", "c"))
