"""The one plot style: colours, type and the few helpers that every picture shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

# Okabe and Ito's colour-blind-safe set, then four of Paul Tol's. Cluster k always has colour k.
COLORS = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#999933",
    "#882255",
    "#44AA99",
]
MARKERS = "os^DvP<X>h"
INK, GREY, ALERT = "#222222", "#999999", "#C1272D"
DOUBT = LinearSegmentedColormap.from_list("doubt", ["#B9C3CD", "#F2B134", ALERT, "#3B0A1E"])
TOGETHER = LinearSegmentedColormap.from_list("together", ["#F7F9FB", "#7FA6C4", "#0B2540"]).with_extremes(
    bad=ALERT
)
STYLE: dict[Any, Any] = {
    "figure.figsize": (7.5, 4.4),
    "figure.dpi": 80,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.04,
    "figure.titlesize": 15,
    "figure.titleweight": "bold",
    "font.size": 12,
    "axes.titlesize": 13,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.prop_cycle": plt.cycler(color=COLORS),
    "legend.frameon": False,
    "legend.fontsize": 11,
    "lines.linewidth": 2,
}
P = ParamSpec("P")
R = TypeVar("R")


def styled(plot: Callable[P, R]) -> Callable[P, R]:
    """Draw in the course's style without changing the user's Matplotlib settings."""

    @wraps(plot)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        plt.get_backend()  # Jupyter switches on inline figures here; inside the context that would be undone
        with plt.rc_context(STYLE):
            return plot(*args, **kwargs)

    return wrapper


def axes(ax: Axes | None) -> Axes:
    return plt.subplots()[1] if ax is None else ax


def color(code: int) -> str:
    """The colour of the cluster at this position in the sorted labels; grey for unassigned rows."""
    return GREY if code < 0 else COLORS[code % len(COLORS)]


def plain(text: Any) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


@styled
def panels(n: int, title: str, *, rows: int = 1, height: float = 4.2, **options: Any) -> Any:
    """A figure of ``n`` axes a row under one title, which should state the finding. Returns the axes.

    Examples
    --------
    >>> left, right = panels(2, "Two views of one data set", sharey=True)
    """
    figure, grid = plt.subplots(rows, n, figsize=(7.5 if n == 1 else 11, height * rows), **options)
    figure.suptitle(title, x=0.008, ha="left")
    return grid if n * rows == 1 else grid.ravel()
