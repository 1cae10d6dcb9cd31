import pytest

from clusterlab.course.checking import feedback


def answer(function):
    function.__name__ = "row_width"
    return feedback(function)


def test_an_unfamiliar_mistake_shows_a_case():
    assert "your function returned\n0.25\ninstead of" in answer(lambda X, labels, i: 0.25)


def test_a_crash_is_reported_calmly():
    assert "ZeroDivisionError" in answer(lambda X, labels, i: 1 / 0)


def test_an_answer_cannot_spoil_the_cases():
    before = answer(lambda X, labels, i: X[i, 0] + 5)
    answer(lambda X, labels, i: X.fill(0))
    assert answer(lambda X, labels, i: X[i, 0] + 5) == before


def test_a_value_in_place_of_the_function_is_explained():
    with pytest.raises(ValueError, match="function itself"):
        feedback(0.5)
