"""Sliders that redraw a figure, and leave a still of it for readers who have no running kernel."""

import base64
import html
import inspect
import io
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display

from .._core.parallel import one_thread
from .checking import explain

WIDGET = "application/vnd.jupyter.widget-view+json"
SHARPNESS = 1.5  # pixels drawn for each one shown: crisp, yet quick enough to drag

# Where a saved widget has lost its kernel, JupyterLab shows "model not found" and ignores the still that
# came with it. This style hides such an output, and reveals a second copy of the still in its place.
STAND_IN = """<style>
.jp-OutputArea-child:not(:has(.widget-slider)):has(+ * .slider-still) {{ display: none; }}
.jp-OutputArea-child:not(:has(.widget-slider)) + * .slider-still {{ display: block !important; }}
</style>
<img class="slider-still" style="display: none" width="{width}" src="data:image/png;base64,{still}">
<small>No slider, or a stuck one? Run the notebook down to this cell.</small>"""


def _label(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _control(name: str, values: Iterable[Any], start: Any) -> ipywidgets.SelectionSlider:
    # np.arange gives 0.30000000000000004 where the default says 0.3.
    values = [round(float(value), 10) if isinstance(value, float) else value for value in values]
    options = [(_label(value), value) for value in values]
    return ipywidgets.SelectionSlider(
        options=options,
        value=start,
        description=name.replace("_", " "),
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "95%"},
    )


class Slider:
    """The ``controls`` of a drawing function, its latest ``picture``, and any ``problem`` in drawing it."""

    def __init__(self, draw: Callable[..., Any], choices: dict[str, Iterable[Any]]) -> None:
        self.draw = draw
        self.controls = {}
        self.picture = ipywidgets.Image()  # a widget, since only widgets are reconnected after a page reload
        self.problem = ipywidgets.HTML()
        parameters = inspect.signature(draw).parameters
        for name, values in choices.items():
            self.controls[name] = _control(name, values, parameters[name].default)
            self.controls[name].observe(self.redraw, "value")
        self.render()
        self.show()

    def show(self) -> None:
        box = ipywidgets.VBox([*self.controls.values(), self.problem, self.picture])
        still = base64.b64encode(self.picture.value).decode()
        width = int(self.picture.width)
        # Made by hand, as ipywidgets 7 and 8 share no method for it. A viewer takes the first form it can.
        view = {"model_id": box.model_id, "version_major": 2, "version_minor": 0}
        forms = {WIDGET: view, "image/png": still, "text/plain": "<Figure with a slider>"}
        display(forms, metadata={"image/png": {"width": width}}, raw=True)
        note = "[Run the notebook to move the slider]"
        display({"text/html": STAND_IN.format(width=width, still=still), "text/plain": note}, raw=True)

    def render(self) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        caption = ", ".join(f"{name.replace('_', ' ')} = {_label(value)}" for name, value in values.items())
        png = io.BytesIO()
        with plt.ioff(), one_thread():
            try:
                self.draw(**values)
                figure = plt.gcf()
                figure.legend(handles=[], title=caption, loc="outside lower right", borderpad=0)
                figure.savefig(png, dpi=SHARPNESS * figure.dpi, pil_kwargs={"compress_level": 3})
            finally:
                plt.close()
        self.picture.width = int(figure.get_figwidth() * figure.dpi)
        self.picture.value = png.getvalue()

    def redraw(self, change: Any) -> None:
        try:
            self.render()
            self.problem.value = ""
        except Exception as error:  # raised in a callback, it would go to a log that nobody reads
            self.problem.value = (
                "<b>The picture could not be redrawn.</b> If you have reused one of the lesson's names, "
                f"run the notebook again down to this cell.<pre>{html.escape(explain(error))}</pre>"
            )


def slider(**choices: Iterable[Any]) -> Callable[[Callable[..., Any]], Slider]:
    """Decorate a function that draws one figure, so that sliders redraw it.

    Parameters
    ----------
    **choices : iterable
        The values to offer for each named argument. Its slider starts at the argument's default, as in
        ``@slider(k=range(2, 9))`` over ``def draw(k=3)``.

    Returns
    -------
    callable
        A decorator that shows the sliders above the figure, with their values in its corner.
    """
    return lambda draw: Slider(draw, choices)
