import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clusterlab import datasets, gap_statistic, null_reference, reference_sample

TILTED = np.random.default_rng(0).normal(size=(4000, 2)) @ [[3, 3], [-0.5, 0.5]] + 100


def test_gap_agrees_with_r_within_monte_carlo_error(iris, r_iris):
    r, table = r_iris["gap"], gap_statistic(iris, range(1, 4), n_references=100, n_jobs=1).table
    assert_allclose(table["log_wss"], np.add(r["logW"][:3], np.log(2)), atol=2e-3)  # R's W is WSS / 2
    assert (abs(table["gap"] - r["gap"][:3]) < 3 * table["se"] * np.sqrt(2 / 100)).all()
    # Two standard deviations from 100 draws each differ by about 10%.
    assert_allclose(table["se"], r["SE.sim"][:3], rtol=0.2)


def test_the_standard_error_of_one_uniform_column_has_a_closed_form():
    n = 200  # the log of a uniform sample's variance has variance (kurtosis - 1) / n = 0.8 / n
    table = gap_statistic(np.linspace(0, 1, n), [1], n_references=2000, n_jobs=1).table
    assert table.loc[1, "se"] == pytest.approx(np.sqrt(0.8 / n), rel=0.04)
    assert table.loc[1, "reference_log_wss"] == pytest.approx(np.log((n - 1) / 12), abs=0.006)


def test_a_peak_beyond_the_chosen_k_is_printed():
    grid = datasets.blobs([[12 * i, 12 * j] for i in range(3) for j in range(2)], n=25)[0]
    result = gap_statistic(grid, range(1, 8), n_references=6, n_jobs=1)
    assert (result.k, result.peak_k) == (1, 6)
    assert repr(result).endswith("K = 1, but the gap peaks at K = 6")


def test_gap_takes_the_mean_of_logs():
    spans = iter(np.sqrt([2, 200]))  # two rows this far apart have WSS 1, then 100
    table = gap_statistic(
        [0, 1], [1], reference=lambda X, rng: X * next(spans), n_references=2, n_jobs=1
    ).table
    assert table.loc[1, "reference_log_wss"] == pytest.approx(np.log(100) / 2)
    assert table.loc[1, "se"] == pytest.approx(np.log(100) / np.sqrt(2) * np.sqrt(1.5))


@pytest.mark.parametrize(
    ("centers", "k", "edge"), [([0], 1, False), ([0, 9], 2, False), ([0, 9, 99, 999], 3, True)]
)
def test_gap_can_answer_one_and_names_the_edge(centers, k, edge):
    result = gap_statistic(datasets.blobs(centers, n=60)[0], [1, 2, 3], n_references=8, n_jobs=1)
    assert (result.k, result.at_edge, "edge" in repr(result)) == (k, edge, edge)
    assert "peaks" not in repr(result)


def test_gap_is_undefined_once_no_spread_is_left():
    table = gap_statistic([0, 0, 1, 1, 5, 5], range(1, 6), n_references=3).table
    assert table["gap"].isna().tolist() == [False, False, True, True, True]
    with pytest.raises(ValueError, match="distinct rows"):
        gap_statistic([1, 1, 1])


def test_the_gaussian_reference_has_the_data_s_mean_and_covariance():
    sample = reference_sample(TILTED, "gaussian", random_state=1)
    assert_allclose(sample.mean(axis=0), TILTED.mean(axis=0), atol=0.2)
    assert_allclose(np.cov(sample.T), np.cov(TILTED.T), rtol=0.08)


def test_the_uniform_reference_fills_the_principal_axis_box():
    axes = np.linalg.eigh(np.cov(TILTED.T))[1]
    sample, data = reference_sample(TILTED, "uniform") @ axes, TILTED @ axes
    assert_allclose([sample.min(axis=0), sample.max(axis=0)], [data.min(axis=0), data.max(axis=0)], atol=0.05)
    assert_allclose(sample.std(axis=0), np.ptp(data, axis=0) / np.sqrt(12), rtol=0.03)


@pytest.mark.parametrize("reference", ["gaussian", "uniform"])
def test_constant_and_collinear_columns_stay_so(reference):
    x = TILTED[:50, 0]
    sample = reference_sample(np.c_[x, 2 * x, np.full(50, 7)], reference)
    assert_allclose(sample[:, 1:], np.c_[2 * sample[:, 0], np.full(50, 7)])


def test_p_counts_the_observed_value_and_ties():
    assert null_reference([0, 1, 5], lambda X: 1, reference="gaussian").p_value == 1
    smaller = null_reference([0, 1, 5], np.max, reference=lambda X, rng: X - 1, n_references=19)
    assert (smaller.observed, smaller.p_value) == (5, 0.05)


def test_the_statistic_gets_named_columns_and_cannot_change_the_data():
    def statistic(X):
        X.iloc[0] = 0
        return X["mass"].std()

    X = pd.DataFrame({"mass": [1.0, 2, 9]})
    assert len(set(null_reference(X, statistic, reference="uniform").simulated)) == 99
    assert X["mass"].tolist() == [1, 2, 9]


def test_failed_references_are_recorded():
    result = null_reference([0, 1], lambda X: np.nan if X[0, 0] > 0.8 else 0, reference="uniform")
    assert len(result.failures) == 99 - len(result.simulated) > 0 and "failed" in repr(result)


@pytest.mark.parametrize(
    ("statistic", "reference", "message"),
    [
        (np.std, "normal", "reference"),
        (np.std, lambda X, rng: X[:2], "shape"),
        (np.ravel, "uniform", "one number"),
    ],
)
def test_bad_input_is_named(statistic, reference, message):
    with pytest.raises(ValueError, match=message):
        null_reference([0, 1, 5], statistic, reference=reference)
