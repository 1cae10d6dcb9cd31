"""Every public function takes the same kinds of input, and refuses the same faults."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.cluster import KMeans

import clusterlab as cl

X = np.array([[0, 1], [1, 3], [2, 0], [3, 2], [20, 21], [22, 20], [21, 24], [25, 22], [40, 3], [42, 1]])
LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 1, 2, 2])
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
    "null_reference": lambda X: cl.null_reference(X, np.std, reference="uniform", n_references=3).simulated,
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
    for labels in (names, list(names), pd.Categorical(names, ["a", "z", "unused", "m"]), 9.0 - LABELS):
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
    frame = pd.DataFrame(X, index=list("jihgfedcba"))
    rows = cl.silhouette(frame, np.array(["z", "m", "a"])[LABELS]).to_frame()
    assert rows.loc["j", ["cluster", "neighbor"]].tolist() == ["z", "m"]
    assert cl.stability(frame, KMeans(2), n_resamples=2).by_row.index.equals(frame.index)
