"""The four kinds of evidence in one picture."""

from typing import Any

from . import curves, rows
from .style import GREY, panels, styled


@styled
def evidence(
    mixtures: Any, entropy: Any, silhouette: Any, stability: Any, *, title: str = "", ax: Any = None
) -> Any:
    """Fit, certainty, separation and stability on four axes (``ax``, or a new two-by-two figure).

    Each argument is the result of the function of that name (``fit_mixtures`` for the first), or a short
    text that says why this evidence cannot be had. Returns the four axes.

    Examples
    --------
    >>> import clusterlab
    >>> widths = clusterlab.silhouette([0, 1, 10, 11], [0, 0, 1, 1])
    >>> grid = evidence("no model", "no probabilities", widths, "nothing to refit")
    """
    grid = panels(2, title, rows=2, height=3.1) if ax is None else ax
    questions: dict[str, tuple[Any, Any]] = {
        "Fit: which model describes the data best?": (curves.mixtures, mixtures),
        "Certainty: are memberships clear?": (rows.entropy, entropy),
        "Separation: are the clusters apart?": (rows.silhouette, silhouette),
        "Stability: do they survive resampling?": (rows.jaccard, stability),
    }
    for cell, (question, (plot, result)) in zip(grid, questions.items(), strict=True):
        if isinstance(result, str):
            cell.text(0.5, 0.5, result, ha="center", va="center", color=GREY, parse_math=False)
            cell.set_axis_off()
        else:
            plot(result, ax=cell)
        cell.set_title(question)
    return grid
