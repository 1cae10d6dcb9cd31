"""Every public function takes the same kinds of input, and refuses the same faults."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import clusterlab as cl
from clusterlab._core.checks import as_frame, as_seed, at_edge

X = np.array([[0, 1], [1, 3], [2, 0], [3, 2], [20, 21], [22, 20], [21, 24], [25, 22], [40, 3], [42, 1]])
LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 1, 2, 2])


def spread(X):
    return np.asarray(X).std()


LABELLED = {
    "cohesion": lambda X, z: np.sort(cl.cohesion(X, z)),
    "separation": cl.separation,
    "sums_of_squares": lambda X, z: cl.sums_of_squares(X, z).between,
    "silhouette": lambda X, z: cl.silhouette(X, z).mean,
    "valley_test": lambda X, z: np.sort(cl.valley_test(X, z).pairs["p_raw"]),
}
EVERY = {name: lambda X, measure=measure: measure(X, LABELS) for name, measure in LABELLED.items()} | {
    "kmeans": lambda X: cl.kmeans(X, 2),
    "sweep_k": lambda X: cl.sweep_k(X, [2]).table["wss"],
    "fit_mixtures": lambda X: cl.fit_mixtures(X, [1]).table["bic"],
    "stability": lambda X: cl.stability(X, KMeans(2), n_resamples=2).by_row,
    "null_reference": lambda X: cl.null_reference(X, spread, reference="uniform", n_references=3).simulated,
    "gap_statistic": lambda X: cl.gap_statistic(X, [1, 2], n_references=2).table["gap"],
}
every = pytest.mark.parametrize("function", EVERY.values(), ids=EVERY)
labelled = pytest.mark.parametrize("function", LABELLED.values(), ids=LABELLED)


@every
def test_containers_and_number_types_agree(function):
    expected = function(X.astype(float))
    frames = pd.DataFrame(X, index=[7] * 10), pd.DataFrame(X).astype("Int64"), pd.DataFrame(X).astype(object)
    for form in (X.tolist(), X.astype(np.float32), X.astype(np.uint8), sparse.csr_matrix(X), *frames):
        assert_allclose(function(form), expected, rtol=1e-12)
    assert_allclose(function(pd.Series(X[:, 0])), function(X[:, :1]))
    assert_allclose(function(X % 3 > 0), function((X % 3 > 0) * 1.0))


@every
def test_input_is_never_changed(function):
    data = X.astype(float)
    function(data)
    assert data.flags.writeable and (data == X).all()


@every
@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (np.nan, r"column\(s\) 'mass', row\(s\) 'c'"),
        (np.inf, "infinite"),
        ("1,5", r"""'mass'.*'1,5' in row 'c'.*decimal=","""),
        ("n.a.", r"'mass'.*'n\.a\.' in row 'c'.*na_values"),
    ],
)
def test_a_bad_cell_is_named(function, cell, message):
    with pytest.raises(ValueError, match=message):
        function(pd.DataFrame({"x": X[:, 0], "mass": [1, 3, cell, *X[3:, 1]]}, index=list("abcdefghij")))


def test_a_space_after_each_separator_is_named():
    with pytest.raises(ValueError, match="skipinitialspace=True"):
        cl.cohesion(pd.Series([" 1", " NA", " 3"]), [0, 0, 1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "at least one row"),
        ([[1, 2], [3]], "different lengths"),
        (np.zeros((10, 2, 2)), "shape"),
        ("table.csv", "must be an array"),
        (X + 1j, "not real numbers"),
        (X * 1e200, "Rescale"),
        (np.ma.masked_equal(X, 22), "missing"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=10)}), "'day'"),
        (pd.DataFrame({"name": list("abcdefghij")}), "'name'"),
        (sparse.csr_array((100_000, 100_000)), "limit"),
    ],
)
def test_what_is_not_a_table_is_refused(data, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cl.cohesion(data, LABELS)


@labelled
def test_invariant_to_label_names_row_order_and_offset(function):
    expected, order = function(X, LABELS), np.random.default_rng(0).permutation(10)
    names = np.array(["z", "m", "a"])[LABELS]
    for labels in (
        names,
        list(names),
        pd.Categorical(names, ["a", "z", "unused", "m"]),
        9.0 - LABELS,
        pl.Series(names),
    ):
        assert_allclose(function(X, labels), expected)
    assert_allclose(function(X[order], LABELS[order]), expected)
    assert_allclose(function(X + 1e10, LABELS), expected, rtol=1e-9)


@labelled
def test_a_label_series_is_matched_by_index(function):
    frame, labels = pd.DataFrame(X), pd.Series(LABELS, name="segment")
    assert_allclose(function(frame.sample(frac=1, random_state=0), labels), function(X, LABELS))
    assert_allclose(function(frame.set_axis([1] * 10), labels.set_axis([1] * 10)), function(X, LABELS))
    with pytest.raises(ValueError, match="cannot be matched"):
        function(frame, labels.set_axis(range(1, 11)))
    with pytest.raises(ValueError, match="ambiguous"):
        function(frame.sort_values(1), pd.Series(LABELS))
    with pytest.raises(ValueError, match="length 9 but the data has 10"):
        function(X, LABELS[1:])


def test_tables_keep_the_index_and_the_labels():
    frame = pd.DataFrame(X, index=list("jihgfedcba"), columns=["schema", "y"])
    rows = cl.silhouette(frame, np.array(["z", "m", "a"])[LABELS]).to_frame()
    assert rows.loc["j", ["cluster", "neighbor"]].tolist() == ["z", "m"]
    assert cl.stability(frame, KMeans(2), n_resamples=2).by_row.index.equals(frame.index)


@every
def test_other_kinds_of_table_agree_with_pandas(function):
    columns = {"x": X[:, 0], "y": [Decimal(int(y)) for y in X[:, 1]]}
    arrow = pa.table(columns)
    levels = pd.DataFrame(X, columns=pd.MultiIndex.from_product([["size"], ["x", "y"]]))
    for table in (pl.DataFrame(columns), arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype), levels):
        assert_allclose(function(table), function(X), rtol=1e-12)


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table])
def test_other_kinds_of_table_keep_their_names(kind):
    assert as_frame(kind({"x": [1, 2], "name": ["a", "b"]})).columns.tolist() == ["x", "name"]
    with pytest.raises(ValueError, match=r"column\(s\) 'mass'"):
        cl.kmeans(kind({"x": [1, 2], "mass": [1, None]}), 2)


@every
def test_distances_passed_as_columns_are_refused(function):
    with pytest.raises(ValueError, match='"precomputed"'):
        function(cdist(X, X))


def test_other_square_tables_are_measurements():
    links = np.kron(np.eye(5), [[0, 1], [1, 0]])
    for table in (links, np.eye(10), np.cov(X)):
        assert len(cl.kmeans(table, 2)) == 10


SEEDED = {
    "kmeans": lambda seed: cl.kmeans(np.linspace(0, 1, 50), 9, random_state=seed),
    "sweep_k": lambda seed: cl.sweep_k(np.linspace(0, 1, 50), [9], random_state=seed).labels[9],
    "silhouette": lambda seed: cl.silhouette(X, LABELS, sample_size=4, random_state=seed).mean,
    "stability": lambda seed: cl.stability(X, KMeans(2), n_resamples=2, random_state=seed).drawn,
    "reference_sample": lambda seed: cl.reference_sample(X, "uniform", random_state=seed),
    "gap_statistic": lambda seed: cl.gap_statistic(X, [1], n_references=2, random_state=seed).simulated,
}


@pytest.mark.parametrize("function", SEEDED.values(), ids=SEEDED)
def test_one_seed_rule(function):
    assert_allclose(function(np.int64(7)), function(7))
    assert_allclose(function(np.random.default_rng(7)), function(as_seed(np.random.default_rng(7))))
    assert np.shape(function(None)) == np.shape(function(2**40))
    for bad in (-1, 0.5, "7"):
        with pytest.raises(ValueError, match="random_state"):
            function(bad)


@pytest.mark.parametrize(
    ("chosen", "tried", "edge"),
    [(1, [1, 2], False), (2, [1, 2], True), (2, [2, 3], True), (3, [2, 3, 9], False)],
)
def test_the_edge_has_an_untried_value_beyond_it(chosen, tried, edge):
    assert at_edge(chosen, tried) is edge
