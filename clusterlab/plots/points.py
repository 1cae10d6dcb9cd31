"""Pictures of the rows themselves, on the first two columns of the data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Ellipse

from .._core.centres import centre
from .._core.checks import Table, as_clustering, as_labels, as_table, in_row_order
from ..centroids import closest_pair
from .style import ALERT, DOUBT, INK, MARKERS, SLATE, add_legend, axes, color, plain, styled

WIDEST = 20  # a picture on one scale that is this many times wider than high would be a line


def _plane(table: Table, ax: Axes) -> np.ndarray:
    """Label the axes and return the two coordinates to draw. One column is spread out vertically."""
    named = table.indexed or not isinstance(table.columns, pd.RangeIndex)
    names = [plain(name) for name in table.columns[:2]] if named else ["$x_1$", "$x_2$"]
    ax.set_xlabel(names[0])
    if len(table.columns) == 1:
        ax.set(yticks=[], ylim=(-1, 1))
        return np.column_stack([table.values, np.random.default_rng(0).uniform(-0.4, 0.4, len(table.index))])
    ax.set_ylabel(names[1])
    width, height = np.ptp(table.values[:, :2], axis=0)
    if not named and width < WIDEST * height and height < WIDEST * width:
        shared = len(ax.get_shared_x_axes().get_siblings(ax)) > 1
        ax.set_aspect("equal", adjustable="box" if shared else "datalim")
    return table.values[:, :2]


def _dots(n: int) -> dict[str, Any]:
    return {"s": np.clip(500 / np.sqrt(n), 3, 110), "linewidths": 0.3 * (n < 2000), "edgecolors": "white"}


@styled
def clusters(X: Any, labels: Any = None, *, legend: bool = False, ax: Axes | None = None) -> Axes:
    """Scatter plot with a colour and a marker for each cluster; unassigned rows are grey.

    An array is drawn with both axes on one scale, so that distances look as they are. A DataFrame's
    columns name the axes and keep their own scales.

    Parameters
    ----------
    X
        The data; its first two columns are drawn.
    labels
        Each row's cluster; -1 and missing mean unassigned.
    legend
        Whether to name the clusters.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = clusters([[0, 0], [1, 0], [5, 4]], ["a", "a", "b"], legend=True)
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['a', 'b']
    """
    ax, table = axes(ax), as_table(X)
    found = as_labels(np.full(len(table.index), -1) if labels is None else labels, table.index, table.indexed)
    points = _plane(table, ax)
    codes = np.unique(found.codes)
    handles = []
    for code in codes:
        shade, marker = (SLATE, "o") if labels is None else (color(code), MARKERS[code % len(MARKERS)])
        x, y = points[found.codes == code].T
        handles.append(ax.scatter(x, y, color=shade, marker=marker, **_dots(len(points))))
    if legend:
        names = [plain(found.names[code]) if code >= 0 else "unassigned" for code in codes]
        add_legend(ax, handles, names, title="cluster", markerscale=1.3, handletextpad=0.1)
    return ax


@styled
def shaded(X: Any, values: Any, label: str, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Scatter plot shaded by one number a row, from 0 (pale) to 1 (dark) unless ``options`` say otherwise.

    Parameters
    ----------
    X
        The data; its first two columns are drawn.
    values
        One number a row. A Series is matched to a DataFrame by index.
    label
        Their name, for the colour bar.
    **options
        Passed to ``scatter``: ``vmin``, ``vmax`` or ``cmap``, say.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = shaded([[0, 0], [1, 0], [5, 4]], [0.1, 0.9, 0.0], "entropy")
    >>> ax.collections[0].get_array().tolist()  # the largest is drawn last
    [0.0, 0.1, 0.9]
    """
    ax, table = axes(ax), as_table(X)
    values = np.asarray(in_row_order(values, table.index, table.indexed, "values"), dtype=float)
    options = {"cmap": DOUBT, "vmin": 0, "vmax": 1, "plotnonfinite": True, **_dots(len(values)), **options}
    order = np.argsort(values)  # the largest on top
    x, y = _plane(table, ax)[order].T
    ax.figure.colorbar(ax.scatter(x, y, c=values[order], **options), ax=ax, label=plain(label))
    return ax


def _mark_centroids(table: Table, codes: np.ndarray, ax: Axes) -> tuple[np.ndarray, np.ndarray]:
    """Put a cross on each centroid. Returns the rows and the centroids as they are drawn."""
    points = _plane(table, ax)
    drawn = centre(points, codes)[0]
    ax.scatter(drawn[:, 0], drawn[:, 1], marker="X", s=150, color=INK, edgecolors="white", zorder=4)
    return points, drawn


@styled
def cohesion(X: Any, labels: Any, *, ax: Axes | None = None) -> Axes:
    """The clusters, with a spoke from each row to its centroid.

    Parameters
    ----------
    X
        The data; its first two columns are drawn.
    labels
        Each row's cluster; -1 and missing mean unassigned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = cohesion([[0, 0], [1, 0], [5, 4]], [0, 0, 1])
    >>> ax.collections[-1].get_segments()[0].tolist()  # the first row's spoke
    [[0.0, 0.0], [0.5, 0.0]]
    """
    table, found = as_clustering(X, labels)
    ax = clusters(X, labels, ax=ax)
    assigned = found.codes >= 0
    points, drawn = _mark_centroids(table, found.codes, ax)
    spokes = np.stack([points, drawn[found.codes]], axis=1)[assigned]
    colors = [color(code) for code in found.codes[assigned]]
    ax.add_collection(LineCollection(list(spokes), colors=colors, lw=0.9, alpha=0.45, zorder=0))
    return ax


@styled
def separation(X: Any, labels: Any, *, ax: Axes | None = None) -> Axes:
    """The clusters, with the two closest centroids (over all columns) joined.

    Parameters
    ----------
    X
        The data; its first two columns are drawn.
    labels
        Each row's cluster; -1 and missing mean unassigned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> ax = separation([[0, 0], [1, 0], [5, 4]], [0, 0, 1])
    >>> ax.lines[0].get_xydata().tolist()
    [[0.5, 0.0], [5.0, 4.0]]
    """
    table, found = as_clustering(X, labels, needs=2)
    ax = clusters(X, labels, ax=ax)
    _, drawn = _mark_centroids(table, found.codes, ax)
    _, pair = closest_pair(centre(table.values, found.codes)[0])
    ax.plot(*drawn[pair].T, color=ALERT, lw=3, zorder=3)
    return ax


@styled
def components(mixture: Any, columns: tuple[int, int] = (0, 1), *, ax: Axes | None = None) -> Axes:
    """A mixture's components as ellipses at two standard deviations, on two columns given by position.

    Parameters
    ----------
    mixture
        One fit, such as ``fit_mixtures(X).best()``.
    columns
        The positions of the two columns.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from clusterlab import datasets, fit_mixtures
    >>> X, _ = datasets.blobs([[0, 0], [6, 0]])
    >>> ax = components(fit_mixtures(X, [2], covariance_types=["full"]).best(), ax=clusters(X))
    >>> [round(ellipse.center[0]) for ellipse in ax.patches]
    [0, 6]
    """
    if mixture.means.shape[1] < 2:
        raise ValueError("Ellipses need two columns, and this mixture has one. Plot its log_density instead.")
    ax = axes(ax)
    for k, (mean, covariance) in enumerate(zip(mixture.means, mixture.covariances, strict=True)):
        variances, directions = np.linalg.eigh(covariance[np.ix_(columns, columns)])
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        width, height = 4 * np.sqrt(variances)
        ax.add_patch(
            Ellipse(mean[list(columns)], width, height, angle=angle, fill=False, color=color(k), lw=2)
        )
    ax.autoscale_view()
    return ax
