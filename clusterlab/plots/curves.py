"""Scores drawn against K, and against cluster-free references."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._core.checks import check_option
from ..mixtures import Mixtures
from ..references import Gap, NullReference
from ..sweep import Sweep
from .style import ALERT, GREY, INK, MARKERS, add_legend, axes, plain, styled

# Not the first clusters' colours: these lines are kinds of model.
COVARIANCE_COLORS = {"full": INK, "tied": "#882255", "diag": "#44AA99", "spherical": GREY}


def _mark(ax: Axes, k: int, value: float) -> None:
    ax.plot(k, value, "o", ms=16, mfc="none", mec=ALERT, mew=2.2, zorder=5, clip_on=False)


def _k_axis(ax: Axes, ks: pd.Index | pd.Series, label: str, name: str = "K") -> Axes:
    ax.set(xlabel=plain(name), ylabel=label)
    if name == "K":
        ax.set_xlim(ks.min() - 0.5, ks.max() + 0.5)
    if ks.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    return ax


@styled
def sweep(result: Sweep, score: str = "silhouette", *, ax: Axes | None = None) -> Axes:
    """One column of a sweep against K, with the highest silhouette or the WSS elbow ringed.

    Parameters
    ----------
    result
        What :func:`clusterlab.sweep_k` returned.
    score
        ``"silhouette"``, ``"wss"``, ``"separation"`` or ``"calinski_harabasz"``.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from clusterlab import sweep_k
    >>> ax = sweep(sweep_k([0, 1, 2, 10, 11, 12], ks=range(1, 6)), "wss")
    >>> ax.lines[0].get_ydata()[:2].round().tolist()
    [154.0, 4.0]
    """
    names = {"silhouette": f"mean silhouette ({plain(result.metric)})", "wss": "WSS"}
    names |= {"separation": "separation", "calinski_harabasz": "Calinski-Harabasz"}
    check_option(score, "score", names)
    ax = axes(ax)
    values = result.table[score]
    ax.plot(values, "o-", color=INK)
    chosen = {"silhouette": result.silhouette_k, "wss": result.elbow_k}.get(score)
    if chosen is not None:
        _mark(ax, chosen, values.loc[chosen])
    ax.margins(y=0.1)
    ax.set_ylim(bottom=min(0, values.min()))
    return _k_axis(ax, values.index, names[score], result.setting)


@styled
def mixtures(result: Mixtures, criterion: str = "bic", *, ax: Axes | None = None) -> Axes:
    """BIC or ICL against K for each covariance type, with the winner ringed. Unsound fits leave gaps.

    Parameters
    ----------
    result
        What :func:`clusterlab.fit_mixtures` returned.
    criterion
        ``"bic"`` or ``"icl"``.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from clusterlab import datasets, fit_mixtures
    >>> ax = mixtures(fit_mixtures(datasets.blobs([0, 6])[0], ks=[1, 2, 3]))
    >>> ax.lines[-1].get_xdata().tolist()  # the ring
    [2]
    """
    ax = axes(ax)
    best = result.best(criterion)
    table = result.table
    several = table["covariance_type"].nunique() > 1
    for marker, (kind, fits) in zip(MARKERS, table.groupby("covariance_type", sort=False), strict=False):
        shade = COVARIANCE_COLORS[kind] if several else INK
        ax.plot(fits["k"], fits[criterion], marker=marker, ms=5, lw=1.6, color=shade, label=kind)
    _mark(ax, best.k, getattr(best, criterion))
    ax.margins(y=0.1)
    if several:
        low, high = ax.get_ylim()
        ax.set_ylim(low, high + 0.2 * (high - low))  # room for the legend
        ax.legend(ncols=2, columnspacing=1, handlelength=1.5)
    return _k_axis(ax, table["k"], f"{criterion.upper()} (lower is better)")


@styled
def gap(result: Gap, *, ax: Axes | None = None) -> Axes:
    """The gap against K, with one standard error either side and the chosen K ringed.

    Parameters
    ----------
    result
        What :func:`clusterlab.gap_statistic` returned.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> from clusterlab import gap_statistic
    >>> ax = gap(gap_statistic([0, 1, 2, 10, 11, 12], ks=[1, 2, 3], n_references=5))
    >>> ax.lines[-1].get_xdata().tolist()  # the ring
    [2]
    """
    ax = axes(ax)
    table = result.table
    ax.errorbar(table.index, table["gap"], table["se"], fmt="o-", color=INK, capsize=4, elinewidth=1.2)
    _mark(ax, result.k, table["gap"][result.k])
    ax.margins(y=0.1)
    return _k_axis(ax, table.index, f"gap ({plain(result.reference)} reference)")


@styled
def null_reference(result: NullReference, label: str = "statistic", *, ax: Axes | None = None) -> Axes:
    """A histogram of the references' scores, with a line at the observed one.

    Parameters
    ----------
    result
        What :func:`clusterlab.null_reference` returned.
    label
        The statistic's name, for the axis.
    ax
        The axes to draw on; by default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> import clusterlab
    >>> ax = null_reference(clusterlab.null_reference([0, 1, 9], lambda X: X.std(), reference="uniform"))
    >>> int(sum(bar.get_height() for bar in ax.patches))
    99
    """
    ax = axes(ax)
    *_, bars = ax.hist(result.simulated, bins=15, color=GREY)
    line = ax.axvline(result.observed, color=ALERT, ymax=0.78)
    ax.margins(y=0.35)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(xlabel=plain(label), ylabel="references")
    names = [f"{plain(result.reference)} references", f"observed (p = {result.p_value:.2g})"]
    add_legend(ax, [bars, line], names, loc="upper left")
    return ax
