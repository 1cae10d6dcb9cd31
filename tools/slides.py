"""Write a reveal.js deck for each lesson to build/slides/, from the cells' slide metadata."""

import sys
from pathlib import Path

from nbconvert import SlidesExporter

from . import ROOT, lessons
from .handouts import without_solutions

STYLE = f"<style>{(Path(__file__).parent / 'slides.css').read_text(encoding='utf-8')}</style>"


def deck(path: Path) -> str:
    notebook = without_solutions(path)
    for cell in notebook.cells:
        if pictures := [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]:
            cell.outputs, cell.metadata.transient = pictures, {"remove_source": True}  # a figure stands alone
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
    html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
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
