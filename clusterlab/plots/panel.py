"""The four kinds of evidence in one picture."""

from typing import Any

from . import curves, rows
from .style import GREY, panels, styled

QUESTIONS: dict[str, Any] = {
    "Fit: which model describes the data best?": curves.mixtures,
    "Certainty: are memberships clear?": rows.entropy,
    "Separation: are the clusters apart?": rows.silhouette,
    "Stability: do they survive resampling?": rows.jaccard,
}


@styled
def evidence(
    mixtures: Any, entropy: Any, silhouette: Any, stability: Any, *, title: str = "", ax: Any = None
) -> Any:
    """Fit, certainty, separation and stability, side by side.

    Parameters
    ----------
    mixtures, entropy, silhouette, stability
        The result of the function of that name (``fit_mixtures`` for the first), or a short text that says
        why this evidence cannot be had.
    title
        Plain text above a new figure.
    ax
        Four axes to draw on; by default, a new two-by-two figure's.

    Returns
    -------
    numpy.ndarray
        The four axes.

    Examples
    --------
    >>> import clusterlab
    >>> widths = clusterlab.silhouette([0, 1, 10, 11], [0, 0, 1, 1])
    >>> grid = evidence("no model", "no probabilities", widths, "nothing to refit")
    >>> [cell.axison for cell in grid]
    [False, False, True, False]
    """
    grid = panels(2, title, rows=2, height=3.1) if ax is None else ax
    results = mixtures, entropy, silhouette, stability
    for cell, result, (question, plot) in zip(grid, results, QUESTIONS.items(), strict=True):
        if isinstance(result, str):
            cell.text(0.5, 0.5, result, ha="center", va="center", color=GREY, parse_math=False)
            cell.set_axis_off()
        else:
            plot(result, ax=cell)
        cell.set_title(question)
    return grid
