"""The valley test in one picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._core.text import some
from ..valleys import Valleys
from ..valleys.windows import HALF_WIDTH, WINDOWS, Profile
from .style import GREY, INK, axes, color, plain, short, styled

VERDICTS = {"valley": "A valley", "continuous": "Continuous", "undecided": "Undecided"}
AXES = {
    "straight": "position on the line between the clusters",
    "close-up": "position across the gap, where it is narrowest",
    "path": "rows within one longest step of the best path",
}


def _histogram(seen: Profile, colors: list[str], ax: Axes) -> None:
    bins = np.linspace(-1, 2, 37)  # each window is four bars wide
    sides = [seen.position[np.isfinite(seen.position) & (seen.side == side)] for side in (0, 1, -1)]
    ax.hist(sides, bins.tolist(), stacked=True, color=colors)
    counted = Profile((bins[:-1] + bins[1:]) / 2, bins).inside().any(axis=0)
    for bar, inside in zip(ax.patches[-3 * (len(bins) - 1) :], np.tile(counted, 3), strict=True):
        bar.set_alpha(1 if inside else 0.4)


@styled
def valley(result: Valleys, pair: tuple[Any, Any] | None = None, ax: Axes | None = None) -> Axes:
    """The rows along the line between two clusters, with the three windows, their counts and the verdict.

    Rows of neither cluster are grey. A look along a path has no line, so its three counts are bars.

    Parameters
    ----------
    result
        From :func:`~clusterlab.valley_test`.
    pair
        Two neighbouring labels; by default, the pair with the strongest sign of a valley.
    ax
        The axes to draw on; by default, new ones.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from clusterlab import valley_test
    >>> x = np.r_[np.linspace(0, 1, 50), np.linspace(2, 3, 50)]
    >>> valley(valley_test(x, (x > 1.5).astype(int))).get_title(loc="left")
    'A valley between 0 and 1 (p < 0.001)'
    """
    keys = list(result.profiles)
    if pair is None:
        pair = keys[result.pairs.sort_values(["p_value", "p_raw"]).index[0]]
    wanted = tuple(pair) if np.iterable(pair) else ()
    matches = [i for i, key in enumerate(keys) if wanted in (key, key[::-1])]
    if not matches:
        raise ValueError(f"pair must be two neighbouring clusters, one of {some(keys)}, not {pair!r}.")
    a, b = keys[matches[0]]
    row = result.pairs.iloc[matches[0]]
    seen = result.profiles[a, b]
    ax = axes(ax)
    color_a, color_b = (color(result.clusters.get_loc(name)) for name in (a, b))
    counts = row[["n_a", "n_middle", "n_b"]].tolist()
    if seen:
        _histogram(seen, [color_a, color_b, GREY], ax)
    else:
        ax.bar(WINDOWS, counts, 2 * HALF_WIDTH, color=[color_a, GREY, color_b])
    for window, count in zip(WINDOWS, counts, strict=True):
        ax.axvspan(window - HALF_WIDTH, window + HALF_WIDTH, color=INK, alpha=0.08, linewidth=0, zorder=0)
        ax.text(window, 0.97, f"{count:,}", transform=ax.get_xaxis_transform(), ha="center", va="top")

    title = f"{VERDICTS[row['verdict']]} between {plain(a)} and {plain(b)}"
    if row["valley"]:
        title += " (p < 0.001)" if row["p_value"] < 0.001 else f" (p = {row['p_value']:.2g})"
    end = "cluster {}\nand its side" if row["pooled"] else "cluster {}"
    ax.set_xticks([0, 1], [end.format(short(name)) for name in (a, b)])
    ax.locator_params(axis="y", integer=True)
    ax.set_title(title)
    ax.set(xlabel=AXES[row["look"]], ylabel="rows", xlim=(-1, 2))
    ax.set_ylim(0, 1.12 * max(ax.get_ylim()[1], 1))
    return ax
