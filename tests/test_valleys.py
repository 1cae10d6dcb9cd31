"""The valley test: counts by hand, false alarms and power, invariances, and awkward input."""

from functools import partial
from math import comb

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_iris, make_circles, make_moons

from clusterlab._core.parallel import one_thread
from clusterlab.datasets import load_penguins
from clusterlab.plots.valleys import valley
from clusterlab.valleys import valley_test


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


def test_p_values_allow_for_the_borders_that_are_not_valleys():
    # Three clusters in a row make two tests. One valley doubles its p-value, and two leave theirs alone.
    x = np.linspace(0, 3, 300, endpoint=False)
    for gaps, factor in [(x > 1.995, 2), (np.floor(x) ** 2, 1)]:
        pairs = valley_test(x + gaps, np.floor(x)).pairs.query("valley")
        np.testing.assert_allclose(pairs["p_value"], factor * pairs["p_raw"])
        assert len(pairs) == 3 - factor


NO_CLUSTERS = [
    lambda rng: rng.normal(size=(100, 50)),
    lambda rng: rng.random((600, 2)),
    lambda rng: rng.random((500, 1)),
    lambda rng: rng.lognormal(size=(500, 3)),
    lambda rng: rng.standard_t(3, (500, 3)),
    lambda rng: arc(rng, 600, 180),
    lambda rng: arc(rng, 600, 270),
    lambda rng: arc(rng, 600, 360),
    lambda rng: np.round(1.5 * rng.normal(size=(600, 1))),
    lambda rng: rng.integers(1, 6, (500, 4)),
    lambda rng: rng.integers(0, 2, (300, 8)),
    lambda rng: rng.integers(1, 6, (600, 1)).repeat(3, axis=1),
]


def test_false_alarms_stay_below_the_level():
    samples = [draw(np.random.default_rng(seed)) for draw in NO_CLUSTERS for seed in range(8)]
    verdicts = [valley_test(X, k_means(X, 2 + i % 4)).verdict for i, X in enumerate(samples)]
    assert verdicts.count("valley") <= 0.05 * len(samples)


def test_a_plain_cloud_is_called_continuous():
    rng = np.random.default_rng(0)
    draws = rng.normal, rng.uniform, lambda size: rng.gamma(4, size=size)
    samples = [(draw(size=(500, d)), k) for draw in draws for d in (2, 5) for k in (2, 3, 6)]
    assert np.mean([valley_test(X, k_means(X, k)).verdict == "continuous" for X, k in samples]) >= 0.8


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [make_moons, partial(make_circles, factor=0.5)], ids=["moons", "circles"])
def test_a_curved_gap_is_a_valley_and_never_continuous(make, seed):
    X, truth = make(500, noise=0.05, random_state=seed)
    result = valley_test(X, truth)
    assert (result.verdict, result.groups) == ("valley", [[0], [1]])
    assert valley_test(X, k_means(X, 2)).verdict != "continuous"  # each half holds some of both
    pieces = 20 * truth + k_means(X, 12)
    assert [{label // 20 for label in group} for group in valley_test(X, pieces).groups] == [{0}, {1}]


def test_an_arm_of_a_spiral_is_not_parted_by_the_gap_beside_it():
    radius = np.sqrt(np.linspace(1, 9, 120))
    arm = np.c_[radius * np.cos(2 * np.pi * radius), radius * np.sin(2 * np.pi * radius)]
    assert len(valley_test(arm, np.arange(120) // 12).groups) == 1


@pytest.mark.parametrize("k", [2, 3])
def test_a_gap_that_the_labels_ignore_is_not_their_valley(k):
    for seed in range(5):
        X, _ = blobs([[0, 0], [9, 0], [0, 9]], n=150, seed=seed)
        assert valley_test(X, np.arange(150) % k).verdict == "undecided"


def test_tight_beside_diffuse():
    X, labels = blobs([0, 0], n=250)
    X = np.where(labels[:, None] == 0, 0.1 * X, X + [4, 0])
    assert valley_test(X, labels).verdict == "valley"


def test_a_narrow_gap_between_slabs():
    X = np.random.default_rng(0).uniform(0, 2, (1000, 2))
    labels = (X[:, 0] > 1).astype(int)
    assert valley_test(X, labels).verdict == "continuous"
    assert valley_test(X + np.outer(labels, [0.25, 0]), labels).verdict == "valley"


def test_sixty_groups():
    X, labels = blobs([20 * np.array(divmod(i, 8)) for i in range(60)], n=1800)
    assert len(valley_test(X, labels).groups) == 60


@pytest.mark.parametrize("seed", range(4))
def test_a_band_that_meets_behind_other_clusters_is_one_group(seed):
    x = np.sort(np.random.default_rng(seed).uniform(-3, 3, 180))
    zigzag = np.c_[x, abs(abs(x + 1) - 2)] + 0.03 * np.random.default_rng(0).normal(size=(180, 2))
    dots, which = blobs([[-10, 5], [10, 15]], n=100)
    labels = np.r_[np.digitize(x, [-1, 1]), 3 + which]
    assert valley_test(np.r_[zigzag, dots / 10], labels).groups == [[0, 1, 2], [3], [4]]


def test_copies_are_counted_once():
    X, _ = blobs([0], n=40)
    labels = k_means(X, 2)
    copied = valley_test(X.repeat(5, axis=0), labels.repeat(5))
    pd.testing.assert_frame_equal(copied.pairs, valley_test(X, labels).pairs)
    assert copied.n_copies == 160 and "n_copies=160" in repr(copied)


def test_a_wild_row_is_named_and_changes_nothing():
    X, labels = blobs([0, 8])
    X[5, 1] = 300
    result = valley_test(pd.DataFrame(X, index=np.arange(300) + 1000), labels)
    assert (result.groups, result.wild) == ([[0], [1]], [1005])
    assert valley_test(X, np.where(np.arange(300) == 5, 2, labels)).untested == [2]


def test_binary_items_can_show_a_valley_but_not_a_continuous_density():
    rng, halves = np.random.default_rng(0), np.repeat([0, 1], 500)
    assert valley_test(rng.random((1000, 40)) < 0.05 + 0.9 * halves[:, None], halves).verdict == "valley"
    assert valley_test(np.c_[halves, rng.normal(size=1000)], halves).verdict == "undecided"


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
    assert (result.verdict == "valley") == (len(result.groups) > 1)


def test_units_offsets_order_and_names_do_not_matter():
    X, labels = blobs([0, 4, 9], d=3)
    X[:, 1] = np.round(X[:, 1])
    before, expected = X.copy(), valley_test(X, labels)
    order = np.random.default_rng(0).permutation(len(X))
    frame, series = pd.DataFrame(X), pd.Series(labels, dtype="category", name="cluster")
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


def test_too_few_rows_leave_it_undecided():
    seven, many, three = np.linspace(9.5, 10.5, 7), 21 + 2 * blobs([0], 72, 1)[0][:, 0], [32.5, 33, 33.5]
    result = valley_test([*seven, *many, *three], np.repeat(["a", "b", "c"], [7, 72, 3]))
    assert (result.verdict, result.untested, result.groups) == ("undecided", ["a", "c"], [["a", "b", "c"]])
    for X, labels in [([0, 1], [0, 1]), ([[0, 0], [0, 0], [1, 5]], [0, 1, 2])]:
        result = valley_test(X, labels)
        assert {result.verdict, *result.pairs["verdict"]} == {"undecided"} and len(result.groups) == 1


def test_a_tiny_cluster_goes_with_the_nearest_group_and_joins_nothing():
    X, labels = blobs([0, 10])
    between = [[4, 0], [4.2, 0.3], [4.4, -0.2], [4.1, 0.1]]
    result = valley_test(np.r_[X, between, [[16, 0]]], [*labels, 2, 2, 2, 2, 3])
    assert (result.groups, result.untested) == ([[0, 2], [1, 3]], [2, 3])


@pytest.mark.parametrize(
    "X, labels, message",
    [
        ([0, 1, 2], [0, 0, -1], "at least 2"),
        ([1, 1, 1], [0, 0, 1], "same values"),
        ([0, np.nan, 2], [0, 0, 1], "missing"),
        (range(201), range(201), "limit of 200"),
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


def test_a_look_along_a_path_is_drawn_as_three_bars():
    result = valley_test(*make_moons(500, noise=0.05, random_state=0))
    row, ax = result.pairs.iloc[0], valley(result)
    assert row["look"] == "path" and ax.get_title(loc="left").startswith("A valley")
    assert ax.containers[0].datavalues.tolist() == [row["n_a"], row["n_middle"], row["n_b"]]
