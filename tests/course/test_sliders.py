import base64

import matplotlib.pyplot as plt
import numpy as np
import pytest

from clusterlab.course import slider, sliders


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(sliders, "display", lambda forms, **options: outputs.append(forms))
    return outputs


def test_the_saved_output_holds_the_picture_and_the_picture_its_values(shown):
    figures = []

    @slider(step_size=np.arange(0, 1, 0.1), kind=["a", "b"])
    def draw(step_size=0.3, kind="b"):
        figures.append(plt.subplots()[0])

    assert base64.b64decode(shown[0]["image/png"]) == draw.picture.value
    draw.controls["kind"].value = "a"
    captions = [figure.legends[0].get_title().get_text() for figure in figures]
    assert captions == ["step size = 0.3, kind = b", "step size = 0.3, kind = a"]


def test_a_failure_is_shown_as_text_until_the_next_good_picture():
    @slider(k=range(3))
    def draw(k=0):
        plt.plot([0, k])
        if k == 1:
            raise ValueError("<b>k</b>")

    first = draw.picture.value
    draw.controls["k"].value = 1
    assert "ValueError: &lt;b&gt;k&lt;/b&gt;" in draw.problem.value and "raise " in draw.problem.value
    assert draw.picture.value == first and not plt.get_fignums()
    draw.controls["k"].value = 2
    assert draw.picture.value != first and not draw.problem.value
