"""What the clusters are, in the table's own columns and units."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from .._core.text import figure
from .style import COLORS, add_legend, color, short

MOST_COLUMNS = 6  # in the heat map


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


def profiles(numbers: pd.DataFrame, parts: pd.Series, medians: pd.DataFrame, left: Axes, right: Axes) -> None:
    """The rows on the two most telling columns, coloured by ``parts``, and the medians on a few more."""
    names = [f"column {name}" if isinstance(name, int) else short(name, 22) for name in numbers]
    numbers = numbers.set_axis(names, axis=1)
    medians = medians.rename(index=short).set_axis(names, axis=1)
    shifts = (medians - numbers.mean().to_numpy()) / numbers.std().to_numpy()
    # Each cluster's most telling column comes before any cluster's second; ties go to the larger shift.
    ranks = abs(shifts).rank(axis=1, ascending=False) - np.tanh(abs(shifts))
    telling = np.argsort(ranks.min().to_numpy())
    _scatter(numbers.iloc[:, np.sort(telling[:2])], parts, left)
    shown = telling[:MOST_COLUMNS]
    cells = medians.iloc[:, shown].T.map(figure)
    options = {"cmap": "vlag", "vmin": -3, "vmax": 3, "cbar_kws": {"label": "SDs from the mean"}}
    sns.heatmap(shifts.iloc[:, shown].T, annot=cells, fmt="", annot_kws={"size": 9}, ax=right, **options)
    right.tick_params(axis="y", rotation=0)
    right.set(title="Medians that set clusters apart", ylabel="")
