"""The valley test in one picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._core.checks import some
from ..valleys import HALF_WIDTH, WINDOWS, Valleys
from .style import GREY, INK, axes, color, plain, styled


@styled
def valley(result: Valleys, pair: tuple[Any, Any] | None = None, ax: Axes | None = None) -> Axes:
    """Histogram of the rows along the line between two clusters, with the three windows and their counts.

    ``pair`` is two neighbouring labels; by default, the pair with the strongest sign of a valley.
    Rows of neither cluster are grey.

    Examples
    --------
    >>> from clusterlab.valleys import valley_test
    >>> x = np.r_[np.linspace(0, 1, 50), np.linspace(2, 3, 50)]
    >>> valley(valley_test(x, (x > 1.5).astype(int))).get_title(loc="left")
    'A valley between 0 and 1 (p < 0.001)'
    """
    keys = list(result.profiles)
    if pair is None:
        pair = keys[result.pairs.sort_values(["p_value", "p_raw"]).index[0]]
    matches = [i for i, key in enumerate(keys) if np.iterable(pair) and tuple(pair) in (key, key[::-1])]
    if not matches:
        raise ValueError(f"pair must be two neighbouring clusters, one of {some(keys)}, not {pair!r}.")
    (a, b), row = keys[matches[0]], result.pairs.iloc[matches[0]]
    profile, ax = result.profiles[a, b], axes(ax)
    colors = [color(result.clusters.get_loc(a)), color(result.clusters.get_loc(b)), GREY]
    ends = [f"cluster {plain(name)}" + "\nand those joined to it" * bool(row["pooled"]) for name in (a, b)]
    bins = np.linspace(-1, 2, 37).tolist()  # each window is four bars wide
    sides = [profile.position[profile.side == side] for side in (0, 1, -1)]
    ax.hist(sides, bins, stacked=True, color=colors)
    for bar in ax.patches[-3 * (len(bins) - 1) :]:  # only the bars inside the windows are counted
        middle = bar.get_patch_transform().transform([0.5, 0])[0]
        bar.set_alpha(1 if np.abs(middle - np.array(WINDOWS)).min() < HALF_WIDTH else 0.4)
    for window, count in zip(WINDOWS, profile.counts, strict=True):
        ax.axvspan(window - HALF_WIDTH, window + HALF_WIDTH, color=INK, alpha=0.08, linewidth=0, zorder=0)
        ax.text(window, 0.97, f"{count:,}", transform=ax.get_xaxis_transform(), ha="center", va="top")
    p = "p < 0.001" if row["p_value"] < 0.001 else f"p = {row['p_value']:.2g}"
    ax.set_title(
        f"{'A valley' if row['valley'] else 'No valley found'} between {plain(a)} and {plain(b)} ({p})"
    )
    ax.locator_params(axis="y", integer=True)
    ax.set_xticks([0, 1], ends)
    ax.set(xlabel="position on the line between the clusters", ylabel="rows", xlim=(-1, 2))
    ax.set_ylim(0, 1.12 * max(ax.get_ylim()[1], 1))
    return ax
