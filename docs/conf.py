"""The website. Its source folder is the project's root, so links work here as they do in JupyterLab."""

import json
from typing import Any

project = html_title = "Validating clusters without labels"
author = "The clusterlab maintainers"
html_show_copyright = False

root_doc = "docs/index"
include_patterns = ["docs/*.md", "notebooks/*.ipynb", "CHANGELOG.md"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]

nb_execution_mode = "off"  # the saved outputs are tested by nbval
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True

html_theme = "sphinx_book_theme"
html_theme_options: dict[str, Any] = {"navbar_persistent": []}  # the sidebar has the search box
html_context = {"default_mode": "light"}  # the figures have white backgrounds
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_extra_path = ["_root"]
html_sourcelink_suffix = ""


def pass_on_alt_text(app: Any, name: str, source: list[str]) -> None:
    """Put each figure's alt text where myst-nb looks for it."""
    if name.startswith("notebooks/"):
        notebook = json.loads(source[0])
        for metadata in (cell["metadata"] for cell in notebook["cells"] if "alt" in cell["metadata"]):
            metadata["mystnb"] = {"image": {"alt": metadata["alt"]}}
        source[0] = json.dumps(notebook)


def setup(app: Any) -> None:
    app.connect("source-read", pass_on_alt_text)
