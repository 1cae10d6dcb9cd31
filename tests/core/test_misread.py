import pandas as pd
import pytest

from clusterlab._core.misread import number_advice


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        (["1", "2", "?", "4"], "na_values=['?']"),
        (["1,200", "3"], 'thousands="," or decimal=","'),
        (["1.200,5", "3"], 'decimal=",", thousands="."'),
        (["12 kg", "3 kg"], "strip the unit"),
        (["red", "green", "7"] + ["blue"] * 5, None),
        ([f"A{i}" for i in range(20)] + ["1"] * 30, None),
    ],
)
def test_misread_numbers_are_told_from_text(cells, advice):
    found = number_advice(pd.Series(cells))
    assert advice in found if advice else found is None
