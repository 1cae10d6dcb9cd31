"""Which columns and rows of a table are used, and what is said about a misread file."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.cluster import KMeans

from clusterlab import validate
from clusterlab.datasets import load_penguins
from clusterlab.report.table import prepare

N = 200
PENGUINS = load_penguins().iloc[::9]
MEASURED = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
CSV = PENGUINS.to_csv(index=False)
NUMBERS = PENGUINS[MEASURED].to_csv(index=False)


def select(data, columns=None, estimator=None):
    return prepare(data, estimator, columns, None)


def measurements():
    return pd.DataFrame(np.random.default_rng(0).normal(10, 1, (N, 3)), columns=list("xyz"))


def load(text, **options):
    """Lesson 12's loading cell."""
    header = text.partition("\n")[0]
    separator = max("\t;,", key=lambda mark: mark in header)
    return pd.read_csv(io.StringIO(text), **{"sep": separator, **options})


def extra_columns():
    rng = np.random.default_rng(1)
    amounts = ["Amount spent by customer", "Pupils in class", "amount_paid", "uric_acid", "NO", "lipid"]
    return [
        *((name, rng.integers(100, 90_000, N), None) for name in amounts),
        ("kcal", rng.integers(1900, 2040, N), None),
        ("cyl", rng.choice([4, 6, 8], N), None),
        ("smoker", rng.random(N) < 0.5, None),
        ("mass", np.sort(rng.normal(4000, 800, N).round()), None),
        ("income", np.sort(rng.integers(10_000, 900_000, N)), None),
        ("years_worked", rng.integers(0, 30, N), None),
        ("index", rng.random(N), None),
        ("rating", pd.Categorical(rng.integers(1, 6, N), ordered=True), None),
        ("as_text", rng.normal(size=N).astype(str), None),
        ("n", np.arange(N) + 1, "a row number"),
        ("a", rng.permutation(N) + 1000, "an identifier"),
        ("a", rng.choice(4 * N, N, replace=False), "an identifier"),
        ("CustomerID", rng.integers(0, 10**8, N), "an identifier"),
        ("Patient no.", rng.integers(0, 10**8, N), "an identifier"),
        ("rownames", rng.choice(50_000, N, replace=False), "an identifier"),
        ("Unnamed: 0", np.arange(N) % 100, "an identifier"),
        ("Year", rng.integers(2007, 2010, N), "a code"),
        ("zip_code", rng.choice([10115, 20095, 50667, 80331], N), "a code"),
        ("zip", rng.integers(10_000, 99_999, N), "a code"),
        ("a", np.full(N, 0.1), "constant"),
        ("a", np.full(N, np.nan), "empty"),
        ("a", np.where(np.arange(N) < 40, rng.normal(size=N), np.nan), "mostly empty"),
        ("a", pd.to_timedelta(rng.random(N), "D"), "dates or times"),
        ("a", pd.date_range("2020", periods=N), "dates or times"),
        ("a", pd.date_range("2020", periods=N).astype(str), "text"),
        ("a", pd.Categorical(rng.integers(0, 9, N)), "categories"),
        ("ticket", [f"PC {i}" if i % 4 == 0 else str(i) for i in range(N)], "text"),
        ("a", measurements().sum(axis=1), "determined by other columns"),
    ]


@pytest.mark.parametrize(("name", "values", "reason"), extra_columns())
def test_each_kind_of_column_among_measurements(name, values, reason):
    table = measurements().assign(**{name: values})
    before = table.copy()
    chosen = select(table)
    assert table.equals(before)
    assert chosen.left_out.to_dict() == ({name: reason} if reason else {})
    assert chosen.table.shape == (N, 3 if reason else 4)


def test_less_goes_from_an_array_or_from_under_an_estimator():
    table = measurements().assign(row=range(N), year=np.arange(N) % 4 + 2000, one=1)
    assert list(select(table).left_out.index) == ["row", "year", "one"]
    assert select(table.to_numpy()).left_out.to_dict() == {5: "constant"}
    assert list(select(table, estimator=KMeans(2)).left_out.index) == ["row"]
    assert select(table.to_numpy(), estimator=KMeans(2)).left_out.empty


def test_a_doubtful_column_stays_and_is_named_in_the_finding():
    table = measurements().assign(birth_year=np.arange(N) % 40 + 1950, flag=np.arange(N) % 2)
    table["X"] = np.random.default_rng(0).choice(10**6, N, replace=False)
    table["population"] = np.random.default_rng(0).lognormal(12, 1, N).round()
    report = validate(table, labels=table["x"] > 10)
    assert report.columns == list(table) and list(report.doubtful_columns.index) == [
        "birth_year",
        "flag",
        "X",
    ]
    assert re.search("birth_year .*flag .*columns=", report.summary["Finding"])
    assert select(table, list(table)).doubtful_columns.empty


@pytest.mark.parametrize("levels", [2, 3, 5])
def test_a_survey_keeps_its_items_and_loses_its_id(levels):
    survey = pd.DataFrame(np.random.default_rng(0).integers(1, levels + 1, (N, 6))).add_prefix("q")
    chosen = select(survey.assign(respondent=np.arange(N) * 37))
    assert chosen.columns == list(survey) and chosen.doubtful_columns.empty


def test_columns_overrides_every_rule_and_keeps_its_order():
    assert select(PENGUINS, ["year", "body_mass_g"]).columns == ["year", "body_mass_g"]
    with pytest.raises(ValueError, match="asked for 'mass'"):
        select(PENGUINS, ["mass"])
    with pytest.raises(ValueError, match="'island' holds"):
        select(PENGUINS, ["island", "body_mass_g"])


def test_other_kinds_of_table_are_read_like_plain_pandas():
    plain = measurements().round(2)
    decimals = plain.astype(str).astype(pd.ArrowDtype(pa.string())).astype(pd.ArrowDtype(pa.decimal128(6, 2)))
    for table in (pl.DataFrame(plain.assign(id=range(N)).to_dict("list")), decimals):
        pd.testing.assert_frame_equal(select(table).table, plain, check_column_type=False)
    nested = plain.set_axis(pd.MultiIndex.from_tuples([("a", "x"), ("a", "y"), ("b", "z")]), axis=1)
    for columns in (["a"], [("a", "x"), ("a", "y")]):
        report = validate(nested, columns=columns, labels=plain["x"] > 10)
        assert report.columns == [("a", "x"), ("a", "y")] and list(report.left_out.index) == [("b", "z")]
        assert "“a / x” and “a / y”" in report.summary["Data"]


def test_rows_left_out_are_put_down_to_their_columns():
    table = measurements()
    table.loc[:59, "x"], table.loc[59:61, "y"] = np.nan, np.nan
    report = validate(table, labels=table["z"] > 10)
    assert report.rows["doubt"][59] == "left out: missing value in 'x', 'y'"
    assert "62 rows, with gaps in x (60), y (3)" in report.summary["Data"]
    assert "Gaps in x cost" in report.summary["Finding"]
    assert select(measurements().mask(table.isna(), np.inf)).reasons[0] == "missing or infinite value in 'x'"


def test_a_table_without_measurements_or_rows_is_refused():
    with pytest.raises(
        ValueError, match=r"No column holds measurements.*'species' \(text\).*'year' \(a code\)"
    ):
        select(PENGUINS[["species", "year"]])
    with pytest.raises(ValueError, match="No column holds measurements"):
        select(pd.DataFrame({"Customer ID": np.random.default_rng(0).choice(50_000, 600)}))
    with pytest.raises(ValueError, match="at least 3 complete rows"):
        select([[1.5, 2.5], [3.5, 0.5]])
    with pytest.raises(ValueError, match="limit of 5,000 columns"):
        select(np.zeros((10, 100_000)))


@pytest.mark.parametrize("columns", [list(PENGUINS), MEASURED, MEASURED[:1]])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")])
def test_the_loading_cell_reads_each_dialect(columns, sep, decimal):
    text = PENGUINS[columns].to_csv(index=False, sep=sep, decimal=decimal)
    assert np.array_equal(select(load(text)).table, select(PENGUINS[columns]).table)


def test_a_comma_that_could_mark_thousands_is_not_guessed():
    table = measurements().assign(mass=[f"{3000 + 7 * i:,}" for i in range(N)])
    with pytest.raises(ValueError, match="'mass'.*thousands"):
        select(table)


@pytest.mark.parametrize(
    ("text", "option", "fix"),
    [
        (CSV.replace(",", ";"), "sep=';'", {"sep": ";"}),
        (CSV.replace(",", "\t"), r"sep='\t'", {"sep": "\t"}),
        (NUMBERS.replace(",", " "), "sep=", {"sep": r"\s+"}),
        (NUMBERS.replace(",", ";").replace(".", ","), "sep=';'", {"sep": ";"}),
        (CSV.replace("39.1", "n.a."), "na_values=", {"na_values": ["n.a."]}),
        (CSV.replace("3750.0", "-999"), "na_values=[-999]", {"na_values": [-999]}),
        ("Penguins\n" + CSV, "skiprows=", {"skiprows": 1}),
        ("Penguins,,,\n,,,\n" + NUMBERS, "skiprows=", {"skiprows": 2}),
        (CSV.replace("\n", "\n,,mm,mm,mm,g,,\n", 1), "skiprows=", {"skiprows": [1]}),
        (NUMBERS.split("\n", 1)[1], "header=None", {"header": None}),
        (NUMBERS.replace("\n", ",\n").replace(",\n", "\n", 1), "index_col=False", {"index_col": False}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_misread_file_names_the_option_that_reads_it(text, option, fix):
    with pytest.raises(ValueError, match=re.escape(option)):
        select(pd.read_csv(io.StringIO(text)))
    table = select(pd.read_csv(io.StringIO(text), **fix)).table
    assert np.array_equal(table.tail(30), PENGUINS[MEASURED].tail(30))


@pytest.mark.parametrize("names", [["0", "1", "2"], ["2019", "2020", "2021"], ["9.5", "10", "10.5"]])
def test_numbers_may_be_column_names(names):
    assert select(measurements().set_axis(names, axis=1)).columns == names
