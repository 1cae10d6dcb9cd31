import pytest

from clusterlab import silhouette
from clusterlab.course.checking import feedback


def answer(function):
    function.__name__ = "row_width"
    return feedback(function)


def test_an_unfamiliar_mistake_shows_a_case():
    assert "your function returned\n0.25\ninstead of" in answer(lambda X, labels, i: 0.25)


def test_a_crash_shows_the_students_own_line():
    def crash(X, labels, i):
        widths = silhouette(X, labels[1:])
        return widths.values[i]

    reply = answer(crash)
    assert "ValueError" in reply and reply.endswith(": widths = silhouette(X, labels[1:])")


def test_the_wrong_number_of_arguments_is_explained_without_the_checkers_code():
    assert answer(lambda X: 0).endswith("but 3 were given")


@pytest.mark.parametrize("error", [1e-9, 4e-6, -9e-5])
def test_a_tiny_difference_is_forgiven(error):
    assert answer(lambda X, labels, i: silhouette(X, labels).values[i] + error).startswith("Well done")


@pytest.mark.parametrize("error", [2e-4, -2e-4, 1e-3])
def test_a_refused_number_never_looks_like_the_expected_one(error):
    *_, got, _, expected = answer(lambda X, labels, i: silhouette(X, labels).values[i] + error).splitlines()
    assert float(got) != float(expected)


def test_a_wrong_shape_is_named():
    assert "shape (1,), not ()" in answer(lambda X, labels, i: silhouette(X, labels).values[[i]])


def test_an_answer_cannot_spoil_the_cases():
    before = answer(lambda X, labels, i: X[i, 0] + 5)
    answer(lambda X, labels, i: X.fill(0))
    assert answer(lambda X, labels, i: X[i, 0] + 5) == before


def test_a_value_in_place_of_the_function_is_explained():
    with pytest.raises(ValueError, match="function itself"):
        feedback(0.5)
