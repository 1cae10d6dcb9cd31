"""Which columns and rows of a table are used, and what is said about a misread file."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from clusterlab.datasets import load_penguins
from clusterlab.report.columns import select

N = 200
PENGUINS = load_penguins().iloc[::9]
MEASURED = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
CSV = PENGUINS.to_csv(index=False)
NUMBERS = PENGUINS[MEASURED].to_csv(index=False)


def measurements():
    return pd.DataFrame(np.random.default_rng(0).normal(10, 1, (N, 3)), columns=list("xyz"))


def extra_columns():
    rng = np.random.default_rng(1)
    return [
        ("mass", np.sort(rng.normal(4000, 800, N).round()), None),
        ("income", np.sort(rng.integers(10_000, 900_000, N)), None),
        ("age", np.sort(rng.integers(18, 80, N)), None),
        ("item", rng.integers(1, 6, N), None),
        ("children", rng.poisson(0.3, N).clip(0, 2), None),
        ("visits_per_patient", rng.poisson(900, N), None),
        ("years_worked", rng.integers(0, 30, N), None),
        ("lipid", rng.poisson(100, N), None),
        ("rating", pd.Categorical(rng.integers(1, 6, N), ordered=True), None),
        ("a", pd.to_timedelta(rng.random(N), "D"), "dates or times"),
        ("as_text", rng.normal(size=N).astype(str), None),
        ("n", np.arange(N) + 1, "a row number"),
        ("a", rng.permutation(N) + 1000, "an identifier"),
        ("a", rng.choice(4 * N, N, replace=False), "an identifier"),
        ("CustomerID", rng.integers(0, 10**8, N), "an identifier"),
        ("Unnamed: 0", np.arange(N) % 100, "an identifier"),
        ("a", rng.integers(2007, 2010, N), "a year code"),
        ("a", rng.integers(0, 2, N), "a code with two values"),
        ("a", rng.random(N) < 0.5, "a code with two values"),
        ("a", rng.integers(1, 4, N), "a code with three values"),
        ("zip_code", rng.choice([10115, 20095, 50667, 80331], N), "a code"),
        ("a", np.full(N, 0.1), "constant"),
        ("a", np.full(N, np.nan), "empty"),
        ("a", np.where(np.arange(N) < 40, rng.normal(size=N), np.nan), "missing in 80% of rows"),
        ("a", pd.date_range("2020", periods=N), "dates or times"),
        ("a", pd.date_range("2020", periods=N).astype(str), "text"),
        ("a", pd.Categorical(rng.integers(0, 9, N)), "categories"),
        ("ticket", [f"PC {i}" if i % 4 == 0 else str(i) for i in range(N)], "text"),
        ("a", measurements().sum(axis=1), "determined by 'x', 'y', 'z'"),
    ]


@pytest.mark.parametrize(("name", "values", "reason"), extra_columns())
def test_each_kind_of_column_among_measurements(name, values, reason):
    table = measurements()
    table.insert(0, name, values)
    before = table.copy()
    chosen = select(table)
    assert table.equals(before)
    assert chosen.left_out.to_dict() == ({name: reason} if reason else {})
    assert chosen.table.shape == (N, 3 if reason else 4)


@pytest.mark.parametrize("levels", [2, 3, 5])
def test_a_survey_keeps_its_items_and_loses_its_id(levels):
    survey = pd.DataFrame(np.random.default_rng(0).integers(1, levels + 1, (N, 6))).add_prefix("q")
    assert select(survey.assign(respondent=np.arange(N) * 37)).table.columns.equals(survey.columns)


def test_columns_overrides_every_rule_and_keeps_its_order():
    assert list(select(PENGUINS, ["year", "body_mass_g"]).table) == ["year", "body_mass_g"]
    with pytest.raises(ValueError, match="got 'mass'"):
        select(PENGUINS, ["mass"])
    with pytest.raises(ValueError, match="'island' holds"):
        select(PENGUINS, ["island", "body_mass_g"])


def test_rows_left_out_say_why():
    table = measurements()
    table.loc[N] = table.sum()
    table.loc[N + 1] = np.nan
    assert select(table).row_reasons[N:].tolist() == [
        "the total of the other rows",
        "missing value in every column used",
    ]
    table = measurements()
    table.loc[0, "x"], table.loc[1, "y"] = np.nan, -np.inf
    assert select(table).row_reasons[:3].tolist() == ["missing value in 'x'", "infinite value in 'y'", ""]


def test_gaps_spread_over_columns_do_not_cost_most_rows():
    table = measurements()
    table.loc[:70, "x"], table.loc[140:, "y"] = np.nan, np.nan
    assert select(table).left_out.index.tolist() == ["x"]


def test_a_table_without_measurements_or_rows_is_refused():
    with pytest.raises(ValueError, match=r"'species' \(text\), 'year' \(a year code\)"):
        select(PENGUINS[["species", "year"]])
    with pytest.raises(ValueError, match="at least 3 complete rows"):
        select([[1.5, 2.5], [3.5, 0.5]])


@pytest.mark.parametrize(
    ("text", "option", "fix"),
    [
        (CSV.replace(",", ";"), 'sep=";"', {"sep": ";"}),
        (CSV.replace(",", "\t"), r'sep="\t"', {"sep": "\t"}),
        (NUMBERS.replace(",", " "), r'sep=r"\s+"', {"sep": r"\s+"}),
        (NUMBERS.replace(",", ";").replace(".", ","), 'decimal=","', {"sep": ";", "decimal": ","}),
        (CSV.replace("39.1", "n.a."), "na_values=['n.a.']", {"na_values": ["n.a."]}),
        (CSV.replace("3750.0", "-999"), "na_values=[-999]", {"na_values": [-999]}),
        ("Penguins\n" + CSV, "header=1", {"header": 1}),
        ("Penguins,2009\n" + CSV, "header=1", {"header": 1}),
        ("Penguins,,,\n,,,\n" + NUMBERS, "header=2", {"header": 2}),
        ("Penguins,2009,,,,,,\n" + CSV, "header=1", {"header": 1}),
        (CSV.replace("\n", "\n,,mm,mm,mm,g,,\n", 1), "skiprows=[1]", {"skiprows": [1]}),
        (CSV.split("\n", 1)[1], "header=None", {"header": None}),
        (NUMBERS.split("\n", 1)[1], "header=None", {"header": None}),
        (NUMBERS.replace("\n", ",\n").replace(",\n", "\n", 1), "index_col=False", {"index_col": False}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_misread_file_names_the_option_that_reads_it(text, option, fix):
    with pytest.raises(ValueError, match="olumn '.*" + re.escape(option)):
        select(pd.read_csv(io.StringIO(text)))
    table = select(pd.read_csv(io.StringIO(text), **fix)).table
    assert np.array_equal(table.tail(30), PENGUINS[MEASURED].tail(30))


@pytest.mark.parametrize("names", [["0", "1", "2"], ["2019", "2020", "2021"], ["9.5", "10", "10.5"]])
def test_numbers_may_be_column_names(names):
    assert list(select(measurements().set_axis(names, axis=1)).table) == names
