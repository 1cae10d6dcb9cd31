"""Scores drawn against K, and against cluster-free references."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._core.checks import check_option
from ..mixtures import Mixtures
from ..references import Gap, NullReference
from ..sweep import Sweep
from .style import ALERT, GREY, INK, MARKERS, axes, plain, styled

# Not the first clusters' colours: these lines are kinds of model.
COVARIANCE_COLORS = {"full": INK, "tied": "#882255", "diag": "#44AA99", "spherical": GREY}


def _mark(ax: Axes, k: int, value: float) -> None:
    ax.plot(k, value, "o", ms=16, mfc="none", mec=ALERT, mew=2.2, zorder=5, clip_on=False)


def _k_axis(ax: Axes, ks: pd.Index | pd.Series, label: str) -> Axes:
    ax.set(xlabel="K", ylabel=label, xlim=(ks.min() - 0.5, ks.max() + 0.5))
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    return ax


@styled
def sweep(result: Sweep, score: str = "silhouette", *, ax: Axes | None = None) -> Axes:
    """One column of a sweep against K, with the highest silhouette or the WSS elbow ringed.

    Examples
    --------
    >>> from clusterlab import sweep_k
    >>> ax = sweep(sweep_k([0, 1, 2, 10, 11, 12], ks=range(1, 6)), "wss")
    """
    names = {"silhouette": f"mean silhouette ({plain(result.metric)})", "wss": "WSS"}
    names |= {"separation": "separation", "calinski_harabasz": "Calinski-Harabasz"}
    check_option(score, "score", names)
    ax, values = axes(ax), result.table[score]
    ax.plot(values, "o-", color=INK)
    if chosen := {"silhouette": result.silhouette_k, "wss": result.elbow_k}.get(score):
        _mark(ax, chosen, values[chosen])
    ax.margins(y=0.1)
    ax.set_ylim(bottom=min(0, values.min()))
    return _k_axis(ax, values.index, names[score])


@styled
def mixtures(result: Mixtures, criterion: str = "bic", *, ax: Axes | None = None) -> Axes:
    """BIC or ICL against K for each covariance type, with the winner ringed. Unsound fits leave gaps.

    Examples
    --------
    >>> from clusterlab import datasets, fit_mixtures
    >>> ax = mixtures(fit_mixtures(datasets.blobs([0, 6])[0], ks=[1, 2, 3]))
    """
    ax, best, table = axes(ax), result.best(criterion), result.table
    several = table["covariance_type"].nunique() > 1
    for marker, (kind, fits) in zip(MARKERS, table.groupby("covariance_type", sort=False), strict=False):
        scores = fits[criterion].where(fits["status"] == "ok")
        shade = COVARIANCE_COLORS[kind] if several else INK
        ax.plot(fits["k"], scores, marker=marker, ms=5, lw=1.6, color=shade, label=kind)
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

    Examples
    --------
    >>> from clusterlab import gap_statistic
    >>> ax = gap(gap_statistic([0, 1, 2, 10, 11, 12], ks=[1, 2, 3], n_references=5))
    """
    ax, table = axes(ax), result.table
    ax.errorbar(table.index, table["gap"], table["se"], fmt="o-", color=INK, capsize=4, elinewidth=1.2)
    _mark(ax, result.k, table["gap"][result.k])
    ax.margins(y=0.1)
    return _k_axis(ax, table.index, f"gap ({plain(result.reference)} reference)")


@styled
def null_reference(result: NullReference, label: str = "statistic", *, ax: Axes | None = None) -> Axes:
    """A histogram of the references' scores, with a line at the observed one.

    Examples
    --------
    >>> import clusterlab
    >>> ax = null_reference(clusterlab.null_reference([0, 1, 9], lambda X: X.std(), reference="uniform"))
    """
    ax = axes(ax)
    ax.hist(result.simulated, bins=15, color=GREY, label=f"{plain(result.reference)} references")
    ax.axvline(result.observed, color=ALERT, ymax=0.78, label=f"observed (p = {result.p_value:.2g})")
    ax.margins(y=0.35)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(xlabel=plain(label), ylabel="references")
    ax.legend(loc="upper left")
    return ax
