"""The website. Its source folder is the project's root, so links work here as they do in JupyterLab."""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools import lessons, tagged
from tools.slides import write_decks

project = html_title = "Validating clusters without labels"
author = "The clusterlab maintainers"
html_show_copyright = False

root_doc = "docs/index"
include_patterns = ["docs/*.md", "notebooks/*.ipynb", "assignment/assignment.ipynb", "CHANGELOG.md"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]

nb_execution_mode = "off"  # the saved outputs are tested by nbval
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
mathjax4_config = {"output": {"displayOverflow": "linebreak"}}  # on a phone, wrap a long formula

html_theme = "sphinx_book_theme"
html_theme_options: dict[str, Any] = {"navbar_persistent": []}  # the sidebar has the search box
html_context = {"default_mode": "light"}  # the figures have white backgrounds
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_extra_path = ["_root"]
html_sourcelink_suffix = ""


def deck_link(stem: str, text: str) -> str:
    """In HTML, since Sphinx would look for a Markdown link's target among its sources."""
    return f'<a href="../slides/{stem}.slides.html">{text}</a>'


def prepare_notebook(app: Any, name: str, source: list[str]) -> None:
    """Drop the guards, put alt text where myst-nb looks for it, and offer the ways in under the title."""
    if not name.startswith(("notebooks/", "assignment/")):
        return
    notebook = nbformat.reads(source[0], 4)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "guard")]
    for cell in notebook.cells:
        if "alt" in cell.metadata:
            cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
    ways_in = "[Run this notebook](../docs/start.md)"
    if name.startswith("notebooks/"):
        ways_in += " · " + deck_link(Path(name).name, "Slides")
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(ways_in))
    source[0] = nbformat.writes(notebook)


def list_decks(app: Any, name: str, source: list[str]) -> None:
    if name != root_doc:
        return
    links = []
    for path in lessons():
        title = nbformat.read(path, 4).cells[0].source.splitlines()[0].removeprefix("# ")
        links.append(f"- {deck_link(path.stem, title)}")
    source[0] = source[0].replace("<!-- decks -->", "\n".join(links))


def drop_back_links(app: Any, name: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """A source page's [docs] links assume that a module's functions and classes share one public prefix."""
    if name.startswith("_modules/"):
        context["body"] = re.sub(r'<a class="viewcode-back".*?</a>\n?', "", context["body"])


def add_decks(app: Any, error: Exception | None) -> None:
    write_decks(lessons(), Path(app.outdir) / "slides")


def setup(app: Any) -> None:
    app.connect("source-read", prepare_notebook)
    app.connect("source-read", list_decks)
    app.connect("html-page-context", drop_back_links)
    app.connect("build-finished", add_decks)
