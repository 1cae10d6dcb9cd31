"""Sliders whose picture is an ordinary output, so that it is saved, tested and shown on the website."""

import inspect
import io
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import Image, display

from .._core.parallel import one_thread


class Slider:
    """The ``controls`` of a drawing function, and its latest ``picture`` as PNG bytes."""

    def __init__(self, draw: Callable[..., Any], choices: dict[str, Iterable[Any]]) -> None:
        self.draw, self.controls = draw, {}
        for name, values in choices.items():
            values = [round(float(value), 10) if isinstance(value, float) else value for value in values]
            self.controls[name] = ipywidgets.SelectionSlider(
                options=[
                    (f"{value:g}" if isinstance(value, float) else str(value), value) for value in values
                ],
                value=inspect.signature(draw).parameters[name].default,
                description=name.replace("_", " "),
                style={"description_width": "initial"},
                layout={"width": "32em", "max_width": "95%"},
            )
        # A widget's own text holds its state; fixed text lets the saved notebook be compared.
        bundle = ipywidgets.VBox(list(self.controls.values()))._repr_mimebundle_()
        display(
            bundle | {"text/plain": f"[Run the notebook to move the slider: {', '.join(choices)}]"}, raw=True
        )
        handle = display(self.render(), display_id=True)
        for control in self.controls.values():
            control.observe(lambda change: handle.update(self.render()), "value")

    def render(self) -> Image:
        with plt.ioff(), one_thread():
            self.draw(**{name: control.value for name, control in self.controls.items()})
            figure, png = plt.gcf(), io.BytesIO()
            figure.savefig(png, dpi=1.5 * figure.dpi, pil_kwargs={"compress_level": 3})
            plt.close(figure)
        self.picture = png.getvalue()
        return Image(self.picture, width=int(figure.get_figwidth() * figure.dpi))


def slider(**choices: Iterable[Any]) -> Callable[[Callable[..., Any]], Slider]:
    """Decorate a function that draws one figure: each named argument gets a slider over the values given.

    The slider starts at the argument's default, as in ``@slider(k=range(2, 9))`` over ``def draw(k=3)``.
    """
    return lambda draw: Slider(draw, choices)
