"""Pictures of row-by-row evidence: silhouette widths, entropies and co-clustering."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from .._core.checks import as_labels, as_table, sample_rows
from ..resampling import Stability
from ..silhouettes import Silhouette
from .style import GREY, INK, SLATE, TOGETHER, axes, color, name_clusters, plain, styled

HEAT_MAP_ROWS = 600  # about as many as the picture has pixels


@styled
def silhouette(result: Silhouette, *, ax: Axes | None = None) -> Axes:
    """The silhouette plot: a bar for each row, sorted within its cluster, and a dashed line at the mean.

    Parameters
    ----------
    result
        What :func:`clusterlab.silhouette` returned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> import clusterlab
    >>> ax = silhouette(clusterlab.silhouette([0, 1, 10, 11], [0, 0, 1, 1]))
    >>> ax.get_xlabel()
    'silhouette (euclidean), mean 0.90'
    """
    ax = axes(ax)
    top = 0.0
    ticks = {}
    for code, widths in pd.Series(result.values).groupby(result.clusters.codes):
        if len(widths := np.sort(widths.dropna())[::-1]):
            edges = top + np.arange(len(widths) + 1)
            ax.fill_betweenx(edges, 0, np.append(widths, widths[-1]), step="post", color=color(code), lw=0)
            ticks[edges.mean()] = result.clusters.names[code]
            top = edges[-1] + 0.03 * result.n_scored
    ax.axvline(0, color=GREY, lw=1)
    ax.axvline(result.mean, color=INK, lw=1.5, ls="--")
    label = f"silhouette ({plain(result.metric)}), mean {result.mean:z.2f}"
    if result.standard_error:
        label += f", {result.n_scored:,} sampled rows"
    ax.set(xlabel=label, ylim=(top, -0.03 * top))
    ax.set_xlim(min(-0.2, np.nanmin(result.values) - 0.05), 1)
    name_clusters(ax, list(ticks), list(ticks.values()))
    return ax


@styled
def entropy(values: Any, *, ax: Axes | None = None) -> Axes:
    """A histogram of the rows' entropies, on a log scale so that a few doubtful rows still show.

    Parameters
    ----------
    values
        What :func:`clusterlab.entropy` returned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = entropy([0.0, 0.01, 0.02, 0.9])
    >>> int(ax.patches[0].get_data().values[0])  # rows in the first bar
    3
    """
    ax = axes(ax)
    table = as_table(values, "values")
    if table.values.shape[1] > 1 or table.values.min() < 0 or table.values.max() > 1:
        raise ValueError("values must be one entropy a row, from 0 to 1, as clusterlab.entropy gives.")
    ax.stairs(*np.histogram(table.values, bins=20, range=(0, 1)), fill=True, color=SLATE)
    ax.axvline(table.values.mean(), color=INK, lw=1.5, ls="--")
    ax.set(yscale="log", xlim=(0, 1), ylim=(0.6, 1.3 * len(table.index)), ylabel="rows (log scale)")
    ax.set_xlabel(f"entropy, mean {table.values.mean():.2f}")
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.minorticks_off()
    return ax


@styled
def coclustering(result: Any, labels: Any = None, *, ax: Axes | None = None) -> Axes:
    """A heat map of C, from a ``stability`` result or a matrix, with its rows ordered by cluster.

    Pairs that never met are red. Past 600 rows it shows a random 600, and says so.

    Parameters
    ----------
    result
        What :func:`clusterlab.stability` or :func:`clusterlab.coclustering` returned.
    labels
        The clusters to order the rows by; by default, a ``stability`` result's own.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = coclustering(np.array([[1, 0, 1], [0, 1, 0], [1, 0, 1]]), labels=[0, 1, 0])
    >>> ax.images[-1].get_array().tolist()
    [[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    refits = isinstance(result, Stability)
    ax = axes(ax)
    index = result.by_row.index if refits else pd.RangeIndex(len(result))
    rows = sample_rows(len(index), HEAT_MAP_ROWS, 0)
    if refits:
        C = result.matrix(rows)
        labels = result.labels if labels is None else labels
    else:
        C = np.asarray(result, dtype=float)[np.ix_(rows, rows)]
    n = len(rows)
    left = 0.0
    name = f"{n} random rows of {len(index):,}" if n < len(index) else "rows"
    if labels is not None:
        codes = as_labels(labels, index, refits and result.indexed).codes[rows]
        # Within a cluster, put each row towards the clusters that it sometimes joins.
        order = np.lexsort((np.nan_to_num(C) @ codes / np.nansum(C, axis=1).clip(1e-9), codes))
        C = C[np.ix_(order, order)]
        name = f"{name}, by cluster"
        left = -0.045 * n
        band = to_rgba_array([color(code) for code in codes[order]])[:, None]
        ax.imshow(band, extent=(left - 0.5, -0.01 * n - 0.5, n - 0.5, -0.5))
    image = ax.imshow(C, cmap=TOGETHER, vmin=0, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.045, 1)), label="co-clustering $C_{ij}$")
    ax.set(xticks=[], yticks=[], xlabel=name, xlim=(left - 0.5, n - 0.5))
    ax.spines[:].set_visible(False)
    return ax


@styled
def jaccard(result: Stability, *, ax: Axes | None = None) -> Axes:
    """A bar for each cluster's mean Jaccard similarity to its best match in the refits.

    Parameters
    ----------
    result
        What :func:`clusterlab.stability` returned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from clusterlab import stability
    >>> ax = jaccard(stability([*range(10), *range(50, 60)], KMeans(2), n_resamples=5))
    >>> [text.get_text() for text in ax.texts]
    ['1.00', '1.00']
    """
    ax = axes(ax)
    scores = result.jaccard
    bars = ax.barh(range(len(scores)), scores, color=[color(code) for code in range(len(scores))], height=0.7)
    roomy = name_clusters(ax, range(len(scores)), scores.index)
    ax.bar_label(bars, fmt="%.2f", padding=3, visible=roomy)
    ax.set(xlim=(0, 1.12), xticks=np.linspace(0, 1, 6), ylim=(len(scores) - 0.4, -0.6))
    ax.set_xlabel(f"Jaccard ({result.resampling}), PAC {result.pac:.2f}")
    return ax
