"""Show a report in a notebook, or as one self-contained page."""

import base64
import io
import textwrap
from typing import Any

from matplotlib.figure import Figure

from .. import plots
from ..plots.profiles import profiles
from ..plots.style import COLORS, styled
from .words import HTML, KINDS, writer

MOST_VALLEYS = 6
MOST_CLUSTERS = 8  # in the heat map
DPI = 130


def _draw_clusters(report: Any, grid: Any) -> None:
    largest = report.clusters["size"].rank(method="first", ascending=False) <= MOST_CLUSTERS
    by = "group" if report.k > len(COLORS) and report.valley_found else "cluster"
    profiles(report.numbers, report.rows[by].iloc[report.kept], report.profiles.loc[largest], *grid)


def _draw_evidence(report: Any, grid: Any) -> None:
    results = report.mixtures, report.entropy, report.silhouette, report.stability
    notes = {kind: textwrap.fill(why, 26, max_lines=6) for kind, why in report.unavailable.items()}
    plots.evidence(*map(notes.get, KINDS, results), ax=grid)
    for kind, ax in zip(KINDS, grid, strict=True):
        ax.set_title(kind.title())
        ax.xaxis.label.set_size(11)


def _png(figure: Any) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI, facecolor="white")
    return base64.b64encode(buffer.getvalue()).decode()


@styled
def show(report: Any) -> None:
    """The words and the pictures go out apart: nbval compares HTML, and a picture's bytes vary."""
    from IPython.display import display

    html = HTML.get_template("summary.html").render(report=report, say=writer(report))
    display({"text/html": html, "text/plain": repr(report)}, raw=True)
    figure: Any = Figure(figsize=(13, 3 if report.profiles.empty else 6))
    below = figure
    if not report.profiles.empty:
        above, below = figure.subfigures(2)
        _draw_clusters(report, above.subplots(1, 2))
    _draw_evidence(report, below.subplots(1, 4))
    about = {"image/png": {"alt": "The clusters and the evidence, as described above.", "width": 1000}}
    display({"image/png": _png(figure), "text/plain": "<Evidence panel>"}, raw=True, metadata=about)


@styled
def whole(report: Any) -> str:
    """The page. Each picture is an image of its own, so that they stack on a narrow screen."""
    panel = {kind.title(): Figure(figsize=(3.8, 3)).subplots() for kind in KINDS}
    _draw_evidence(report, panel.values())
    data = []
    valleys = {}
    if not report.profiles.empty:
        data = [Figure(figsize=(6.4, 3.9)).subplots() for _ in range(2)]
        _draw_clusters(report, data)
    if report.valleys:
        tested = report.valleys.pairs.query("n_a + n_b > 0")
        for pair in tested.nlargest(MOST_VALLEYS, "p_value").itertuples():
            ax = plots.valley(report.valleys, (pair.a, pair.b), ax=Figure(figsize=(4.4, 2.8)).subplots())
            valleys[ax.get_title(loc="left").replace(r"\$", "$")] = ax
            ax.set_title("")  # as a caption, it can wrap
    used = report.rows.iloc[report.kept]
    doubtful = used[used["doubt"] != ""].sort_values(["stability", "silhouette"], kind="stable")
    dropped = report.reasons[report.source < 0]
    return HTML.get_template("page.html").render(
        report=report,
        say=writer(report),
        png=_png,
        data=data,
        panel=panel,
        valleys=valleys,
        doubtful=doubtful,
        dropped=dropped,
    )
