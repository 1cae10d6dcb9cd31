"""Show a report in a notebook, or as one self-contained page."""

import base64
import io
import textwrap
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from .. import plots
from ..plots.style import plain, styled
from .result import Report
from .sentences import STEADY, SURE

KINDS = ("fit", "certainty", "separation", "stability")
MOST_ROWS = 500  # in each of the page's lists of rows
DPI = 130


def _text(value: Any) -> Markup:
    """A value as text. MathJax does not pair dollar signs across elements."""
    if isinstance(value, Markup):
        return value
    if value is pd.NA or isinstance(value, float):
        value = "–" if pd.isna(value) else f"{value:z,.2f}"
    return escape(value).replace("$", Markup("<span>$</span>"))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("clusterlab.report"), autoescape=True, finalize=_text, trim_blocks=True
)


def _shorten(axis: Any, names: Any = None) -> None:
    """Long cluster names would crowd out the picture."""
    names = (
        [tick.get_text().replace(r"\$", "$") for tick in axis.get_ticklabels()] if names is None else names
    )
    short = [name if len(name) <= 14 else f"{name[:8]}…{name[-5:]}" for name in map(str, names)]
    step = len(short) // 13 + 1
    axis.set_ticks(axis.get_ticklocs()[::step], [plain(name) for name in short[::step]])


def _draw(report: Report, grid: Any) -> None:
    results = report.mixtures, report.entropy, report.silhouette, report.stability
    notes = {kind: textwrap.fill(why, 26, max_lines=6) for kind, why in report.unavailable.items()}
    plots.evidence(*(notes.get(kind, result) for kind, result in zip(KINDS, results, strict=True)), ax=grid)
    for kind, ax in zip(KINDS, grid, strict=True):
        ax.set_title(kind.title(), fontweight="bold")
        ax.set_xlabel(ax.get_xlabel(), size=11, loc="right" if kind == "separation" else "center")
    _shorten(grid[2].yaxis)
    if report.stability:
        _shorten(grid[3].yaxis)
        for value in grid[3].texts:
            value.set_visible(report.k < 13)


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI, facecolor="white")
    return base64.b64encode(buffer.getvalue()).decode()


@styled
def show(report: Report) -> None:
    """The words and the panel go out apart: nbval compares HTML, and a picture's bytes vary."""
    from IPython.display import display

    html = TEMPLATES.get_template("summary.html").render(summary=report.summary)
    display({"text/html": html, "text/plain": repr(report)}, raw=True)
    figure = Figure(figsize=(13, 2.9))
    _draw(report, figure.subplots(1, 4))
    about = {"alt": "Fit, certainty, separation and stability, as described above.", "width": 1000}
    display(
        {"image/png": _png(figure), "text/plain": "<Evidence panel>"}, raw=True, metadata={"image/png": about}
    )


@styled
def whole(report: Report) -> str:
    """The page. Each picture is an image of its own, so that they stack on a narrow screen."""
    figures = {kind: Figure(figsize=(3.8, 3)) for kind in KINDS}
    _draw(report, [figure.subplots() for figure in figures.values()])
    panel = [(kind.title(), _png(figure)) for kind, figure in figures.items()]
    valleys = []
    if report.valleys:
        for i in sorted(report.valleys.pairs["p_value"].nlargest(6).index):
            pair = list(report.valleys.profiles)[i]
            ax = plots.valley(report.valleys, pair, ax=Figure((4.4, 2.8)).subplots())
            title = ax.get_title(loc="left").replace(r"\$", "$")
            ax.set_title("")
            _shorten(ax.xaxis, pair)
            valleys.append((title, _png(ax.figure)))  # type: ignore[arg-type]
    rows, used = report.rows, report._found.selection.row_reasons == ""
    doubtful = rows[used & (rows["doubt"] != "").to_numpy()]
    values = report.evidence["value"].astype(object)
    if report.valleys:
        values["valley_p"] = "< 0.001" if values["valley_p"] < 0.001 else f"{values['valley_p']:.3f}"
    return TEMPLATES.get_template("page.html").render(
        report=report,
        summary=report.summary,
        evidence=report.evidence.assign(value=values),
        panel=panel,
        valleys=valleys,
        doubtful=doubtful.sort_values(["stability", "silhouette"], kind="stable").dropna(axis=1, how="all"),
        dropped=rows["doubt"][~used].str.removeprefix("left out: ").to_frame("reason"),
        most=MOST_ROWS,
        sure=SURE,
        steady=STEADY,
    )
