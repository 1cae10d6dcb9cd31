"""Render the templates."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from .._core.text import bare, figure, in_prose
from ..mixtures import NEAR_TIE
from .clustering import MIXTURE_ROWS, REFIT_ROWS
from .evidence import REFERENCE_ROWS
from .facts import facts
from .tables import STEADY, SURE

KINDS = ("fit", "certainty", "separation", "stability")
HEADINGS = ("Finding", "Data", "Fit", "Certainty", "Separation", "Stability", "In conflict", "Unknown")


def name(label: Any) -> str:
    """A user's label, in quotation marks if it could run into its neighbours."""
    text = bare(label)
    return text if re.fullmatch(r"[\w.-]+", text) else f"“{text}”"


def listing(labels: Any, most: int = 6) -> str:
    return in_prose([*map(name, labels)], most)


def _as_html(value: Any) -> Markup:
    """A value as text. MathJax does not pair dollar signs across elements."""
    if isinstance(value, Markup):
        return value
    if value is pd.NA or isinstance(value, float):
        value = "–" if pd.isna(value) else f"{value:z,.2f}"
    return escape(value).replace("$", Markup("<span>$</span>"))


TEXT = jinja2.Environment(loader=jinja2.PackageLoader("clusterlab.report"))
TEXT.filters.update(two="{:z.2f}".format, whole="{:,.0f}".format)
TEXT.filters.update(name=name, listing=listing, figure=figure, bare=bare, code=repr)
TEXT.globals.update(SURE=SURE, STEADY=STEADY, NEAR_TIE=NEAR_TIE, version=version)
TEXT.globals.update(MIXTURE_ROWS=MIXTURE_ROWS, REFIT_ROWS=REFIT_ROWS, REFERENCE_ROWS=REFERENCE_ROWS)
HTML = TEXT.overlay(autoescape=True, finalize=_as_html, trim_blocks=True)


def writer(report: Any) -> Callable[..., str]:
    """A function that gives any paragraph of templates/words.txt, by its macro's name."""
    macros = TEXT.get_template("words.txt").make_module({"report": report, "facts": facts(report)})

    @np.printoptions(legacy="1.25")  # 7, not np.int64(7)
    def say(macro: str, *args: Any) -> str:
        return " ".join(getattr(macros, macro)(*args).split())

    return say
