"""The one plot style: colours, type and the few helpers that every picture shares."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

from .._core.text import bare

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
LINE = 0.17  # inches of height that a name needs
INK, SLATE, GREY, ALERT = "#222222", "#6B7680", "#999999", "#C1272D"
DOUBT = LinearSegmentedColormap.from_list("doubt", ["#B9C3CD", "#F2B134", ALERT, "#3B0A1E"])
TOGETHER = LinearSegmentedColormap.from_list("together", ["#F7F9FB", "#7FA6C4", "#0B2540"]).with_extremes(
    bad=ALERT
)
# For the scripts that Matplotlib's own font lacks: what Linux, macOS and Windows supply.
OTHER_SCRIPTS = (
    "Noto Sans CJK JP, IPAGothic, Droid Sans Fallback, Noto Sans Devanagari, Noto Sans Thai, "
    "Hiragino Sans, Arial Unicode MS, Yu Gothic, Microsoft YaHei, Malgun Gothic, Nirmala UI, Leelawadee UI"
)
INSTALLED = {font.name for font in fontManager.ttflist if font.weight == 400}  # Matplotlib warns of others
FALLBACKS = [font for font in OTHER_SCRIPTS.split(", ") if font in INSTALLED]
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


@contextmanager
def _style() -> Iterator[None]:
    plt.get_backend()  # Jupyter switches on inline figures here; inside the context that would be undone
    with plt.rc_context({**STYLE, "font.family": plt.rcParams["font.family"] + FALLBACKS}):
        yield


styled = _style()  # a decorator: draw in the course's style without changing the user's settings


def axes(ax: Axes | None) -> Axes:
    """New axes, or the user's own with fonts for any script."""
    if ax is None:
        return plt.subplots()[1]
    for text in ax.findobj(Text):
        text.set_fontfamily(text.get_fontfamily() + FALLBACKS)
    return ax


def color(code: int) -> str:
    """The colour of the cluster at this position in the sorted labels; grey for unassigned rows."""
    return GREY if code < 0 else COLORS[code % len(COLORS)]


def plain(text: Any) -> str:
    """A user's text, kept from being read as mathematics."""
    return bare(text).replace("$", r"\$")


def short(name: Any, width: int = 12) -> str:
    """A user's name on about two lines, so that it cannot crowd out the picture."""
    text = bare(name)
    if len(text) > 2 * width:
        text = f"{text[: width - 1]}…{text[-width:]}"
    return plain(textwrap.fill(text, width))


def name_clusters(ax: Axes, places: Sequence[float], names: Sequence[Any]) -> bool:
    """Name the clusters on the vertical axis, and say whether there was room for them all."""
    step = ceil(len(names) * LINE * ax.figure.dpi / ax.bbox.height)
    texts = [short(name) for name in names]
    if len(set(texts)) < len(texts):  # shortening has cut out what tells them apart
        texts = [plain(name) for name in names]
    ax.set_yticks(places[::step], texts[::step])
    ax.set_ylabel("cluster")
    return step == 1


def add_legend(ax: Axes, handles: list[Any], names: list[str], **options: Any) -> None:
    """A legend of users' names. They are filled in last, or one that starts with _ would be hidden."""
    legend = ax.legend(handles, list(map(repr, names)), **options)
    for text, name in zip(legend.texts, names, strict=True):
        text.set_text(name)


@styled
def panels(n: int, title: str, *, rows: int = 1, height: float = 4.2, **options: Any) -> Any:
    """A figure of ``n`` axes a row under one title, which should state the finding.

    Parameters
    ----------
    n
        The number of axes in a row.
    title
        Plain text.
    rows
        The number of rows.
    height
        Of each row, in inches.
    **options
        Passed to ``plt.subplots``.

    Returns
    -------
    matplotlib.axes.Axes or numpy.ndarray
        The one axes, or a flat array of them.

    Examples
    --------
    >>> left, right = panels(2, "Two views of one data set", sharey=True)
    >>> left.figure.get_suptitle()
    'Two views of one data set'
    """
    figure, grid = plt.subplots(rows, n, figsize=(7.5 if n == 1 else 11, height * rows), **options)
    heading = figure.suptitle(plain(title), x=0.008, ha="left")
    if re.search("[\u0900-\u0e7f\u2e80-\uffff]", title):  # scripts whose fonts may have no bold
        heading.set_fontweight("normal")
    else:
        heading.set_fontfamily(heading.get_fontfamily()[0])
    return grid if n * rows == 1 else grid.ravel()
