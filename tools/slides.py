"""Write a reveal.js deck for each lesson to build/slides/, from the cells' slide metadata."""

import sys
from html import escape
from pathlib import Path

from nbconvert import SlidesExporter

from . import ROOT, lessons
from .handouts import without_solutions

STYLE = f"<style>{(Path(__file__).parent / 'slides.css').read_text(encoding='utf-8')}</style>"


def deck(path: Path) -> str:
    notebook, alts = without_solutions(path), []
    notebook.cells = [cell for cell in notebook.cells if cell.metadata.slideshow.slide_type != "skip"]
    for cell in notebook.cells:
        if pictures := [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]:
            cell.outputs, cell.metadata.transient = pictures, {"remove_source": True}  # a figure stands alone
            alts.append(cell.metadata.alt)
    exporter = SlidesExporter(
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        mathjax_url=SlidesExporter().mathjax_url.replace("latest.js", "MathJax.js"),  # no surprise upgrades
        reveal_width="1280",
        reveal_height="720",
        reveal_transition="none",
        reveal_number="c/t",
    )
    exporter.log.setLevel("ERROR")  # it warns of missing alt text, which is added below
    html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    for alt in alts:  # nbconvert's template has no place for these
        html = html.replace("No description has been provided for this image", escape(alt), 1)
    html = html.replace("automatic: true", "automatic: false")  # MathJax would shred formulas in tables
    html = html.replace("Reveal.addEventListener('slidechanged', update);", "")  # and blank them on each turn
    return html.replace('.ipynb"', '.slides.html"').replace("</head>", f"{STYLE}</head>", 1)


def main() -> None:
    folder = ROOT / "build" / "slides"
    folder.mkdir(parents=True, exist_ok=True)
    for path in lessons(sys.argv[1:]):
        (folder / f"{path.stem}.slides.html").write_text(deck(path), encoding="utf-8")
    print(f"Slides are in {folder}")


if __name__ == "__main__":
    main()
