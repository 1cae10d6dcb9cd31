"""The assignment's tables: who gets which, and that each kind shows what the marker's key says."""

import hashlib
from collections import Counter

import numpy as np
import pytest

import clusterlab as cl
from clusterlab.course.assignment import KINDS, generate, my_table

CLASS = [f"s{number:07}" for number in range(200)]


@pytest.mark.parametrize(
    "spellings",
    [
        ["0012345", "12345", 12345, np.int64(12345), 12345.0, " 0012 345\n", "１２３４５"],
        ["AB-0123/7", "ab01237", "Ab 0123.7"],
    ],
)
def test_one_number_gives_one_table_however_it_is_written(spellings):
    assert all(my_table(spelling).equals(my_table(spellings[0])) for spelling in spellings)


def test_different_numbers_give_different_tables():
    numbers = [*CLASS, "a12", "b12", "12", "120", "12-R", "0"]
    assert len({my_table(number).mass_mg.sum() for number in numbers}) == len(numbers)


@pytest.mark.parametrize("number", ["", "your number", None, float("nan")])
def test_what_is_not_a_student_number_is_refused(number):
    with pytest.raises(ValueError, match="Give your student number"):
        my_table(number)


def test_the_tables_never_change():
    """Work that has been handed in must still match the key, on any machine and any later version."""
    hundredths = [(100 * my_table(number).fillna(0)).round().astype(int) for number in CLASS[:12]]
    text = str([table.to_numpy().tolist() for table in hundredths])
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "76860fc7f550"


def test_a_table_does_not_give_its_kind_away():
    kinds = Counter()
    for table, kind, group in map(generate, CLASS):
        kinds[kind] += 1
        assert list(table) == ["specimen", "length_mm", "width_mm", "height_mm", "mass_mg"]
        assert not table.attrs and table.min().min() > 0
        assert 1 <= table.isna().sum().sum() <= 6
        assert group.max() == 0 or abs(np.corrcoef(table.specimen, group)[0, 1]) < 0.2
    assert min(kinds[kind] for kind in KINDS) > 35


def evidence(number):
    table, _, group = generate(number)
    measured = table.drop(columns="specimen").dropna()
    X = (measured - measured.mean()) / measured.std(ddof=0)
    fits = cl.fit_mixtures(X, range(1, 6))
    model = fits.best()
    return {
        "drawn": group.max() + 1,
        "bic": model.k,
        "icl": fits.best("icl").k,
        "logged": cl.fit_mixtures(np.log(measured), [1, 2]).best().k,
        "entropy": cl.entropy(model.posteriors).mean(),
        "silhouette": cl.silhouette(X, model.labels).mean,
        "jaccard": cl.stability(X, model.estimator, n_resamples=5).jaccard.min(),
        "parted": len(cl.valley_test(X, model.labels).groups),
    }


def is_typical(kind, drawn, bic, icl, logged, entropy, silhouette, jaccard, parted):
    if kind == "separate groups":
        return bic == icl == parted == drawn and entropy < 0.01 and silhouette > 0.35 and jaccard > 0.95
    blurred = bic > 1 and parted == 1 and entropy > 0.1 and silhouette < 0.35
    if kind == "one skewed population":
        return blurred and logged == 1
    return blurred and icl == 1 and jaccard > 0.75


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_shows_the_evidence_that_the_key_describes(kind):
    numbers = [number for number in CLASS if generate(number)[1] == kind][:6]
    unusual = [found for found in map(evidence, numbers) if not is_typical(kind, **found)]
    assert len(unusual) <= 1
