"""The report's pictures of the data: what the clusters are."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from ..plots.style import COLORS, add_legend, color, plain
from .words import bare, figure

MOST_COLUMNS, MOST_CLUSTERS = 6, 8  # in the heat map


def short(name: Any, width: int = 12) -> str:
    """A user's name on about two lines, so that it cannot crowd out the picture."""
    text = bare(name)
    if len(text) > 2 * width:
        text = f"{text[: width - 1]}…{text[-width:]}"
    return plain(textwrap.fill(text, width))


def _scatter(table: pd.DataFrame, parts: pd.Series, ax: Axes) -> None:
    """A table of one or two columns, coloured by cluster or group."""
    codes, names = pd.factorize(parts, sort=True)
    options = {"hue": codes, "palette": {code: color(code) for code in codes}, "legend": False, "ax": ax}
    x = table.iloc[:, 0].to_numpy()
    if table.shape[1] == 1:
        sns.histplot(x=x, multiple="stack", bins=30, linewidth=0, **options)
    else:
        sns.scatterplot(x=x, y=table.iloc[:, 1].to_numpy(), s=18, linewidth=0, **options)
    ax.set(title=f"Rows by {parts.name}", **dict(zip(("xlabel", "ylabel"), table, strict=False)))
    if len(names) <= len(COLORS):
        keys = [ax.scatter([], [], color=color(code)) for code in range(len(names))]
        add_legend(ax, keys, [*map(short, names)], loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)


def draw_clusters(report: Any, left: Axes, right: Axes) -> None:
    """The rows on the two most telling columns, and the largest clusters' medians on a few more."""
    names = [f"column {name}" if isinstance(name, int) else short(name, 22) for name in report.numbers]
    numbers = report.numbers.set_axis(names, axis=1)
    largest = report.clusters["size"].nlargest(MOST_CLUSTERS).sort_index().index
    medians = report.profiles.reindex(largest).rename(index=short).set_axis(names, axis=1)
    shifts = (medians - numbers.mean().to_numpy()) / numbers.std().to_numpy()
    # Each cluster's most telling column comes before any cluster's second; ties go to the larger shift.
    ranks = abs(shifts).rank(axis=1, ascending=False) - np.tanh(abs(shifts))
    telling = np.argsort(ranks.min().to_numpy())
    by = "group" if report.k > len(COLORS) and report.valley_found else "cluster"
    _scatter(numbers.iloc[:, np.sort(telling[:2])], report.rows[by].iloc[report.kept], left)
    shown = telling[:MOST_COLUMNS]
    cells = medians.iloc[:, shown].T.map(figure)
    options = {"cmap": "vlag", "vmin": -3, "vmax": 3, "cbar_kws": {"label": "SDs from the mean"}}
    sns.heatmap(shifts.iloc[:, shown].T, annot=cells, fmt="", annot_kws={"size": 9}, ax=right, **options)
    right.tick_params(axis="y", rotation=0)
    right.set(title="Medians that set clusters apart", ylabel="")
