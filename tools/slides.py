"""Write a reveal.js deck for each lesson to build/slides/, from the cells' slide metadata."""

import argparse
import re
from html import escape
from pathlib import Path

import nbformat
from nbconvert import SlidesExporter

from . import ROOT, lessons, tagged
from .handouts import LINK_TO_A_FILE, in_words

STYLE = f"<style>{(Path(__file__).parent / 'slides.css').read_text(encoding='utf-8')}</style>"
REVEAL = "https://unpkg.com/reveal.js@4.6.1"  # nbconvert's default shows only a slide's first note

# The speaker's window gets a note's HTML without MathJax's styles, so it would show both the drawn formula
# and the MathML meant for screen readers. The browser can set the MathML alone.
NOTES = '<aside class="notes">'
NOTES_STYLE = "<style>.speaker-controls-notes .mjx-math { display: none; }</style>"


def patch(html: str, old: str, new: str, count: int = -1) -> str:
    if old not in html:
        raise RuntimeError(f"nbconvert's output no longer contains {old!r}. Update tools/slides.py.")
    return html.replace(old, new, count)


def link_in_a_deck(link: re.Match) -> str:
    text, target = link.groups()
    if re.fullmatch(r"\w+\.ipynb", target):
        return f"[{text}]({Path(target).stem}.slides.html)"
    return in_words(link)


def deck_cells(path: Path) -> list[nbformat.NotebookNode]:
    """A lesson's cells as the deck shows them, speaker notes included."""
    cells = []
    for cell in nbformat.read(path, 4).cells:
        if cell.metadata.slideshow.slide_type == "skip" or tagged(cell, "solution", "guard"):
            continue
        if "title" in cell.metadata:
            heading = nbformat.v4.new_markdown_cell(f"## {escape(cell.metadata.title, quote=False)}")
            heading.metadata.slideshow = cell.metadata.slideshow
            cell.metadata.slideshow = {"slide_type": "-"}
            cells.append(heading)
        if cell.cell_type == "markdown":
            cell.source = LINK_TO_A_FILE.sub(link_in_a_deck, cell.source)
        if tagged(cell, "answer"):
            cell.source = re.sub(r"</?details>|<summary>.*</summary>", "", cell.source).strip()
        pictures = [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]
        if pictures:  # a figure stands alone
            cell.outputs = pictures
            cell.metadata.transient = {"remove_source": True}
        cells.append(nbformat.from_dict(cell))
    return cells


def deck(path: Path) -> str:
    notebook = nbformat.read(path, 4)
    notebook.cells = deck_cells(path)
    exporter = SlidesExporter(
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        mathjax_url=patch(SlidesExporter().mathjax_url, "latest.js", "MathJax.js"),  # no surprise upgrades
        reveal_url_prefix=REVEAL,
        reveal_width="1280",
        reveal_height="720",
        reveal_transition="none",
        reveal_number="c/t",
    )
    exporter.log.setLevel("ERROR")  # it warns of missing alt text, which is added below
    html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    for cell in notebook.cells:
        if "transient" in cell.metadata:  # a figure; nbconvert's template has no place for its alt text
            alt = escape(cell.metadata.alt)
            html = patch(html, "No description has been provided for this image", alt, count=1)
    html = patch(html, "automatic: true", "automatic: false")  # MathJax would shred formulas in tables
    html = patch(html, "Reveal.addEventListener('slidechanged', update);", "")  # and blank them on each turn
    html = patch(html, NOTES, NOTES + NOTES_STYLE)
    return patch(html, "</head>", f"{STYLE}</head>", count=1)


def write_decks(paths: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        (folder / f"{path.stem}.slides.html").write_text(deck(path), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="lesson numbers, such as 03; all by default")
    folder = ROOT / "build" / "slides"
    write_decks(lessons(parser.parse_args().lessons), folder)
    print(f"Slides are in {folder}")


if __name__ == "__main__":
    main()
