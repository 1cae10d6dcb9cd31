"""Print a deck as the audience sees it, with each slide's faults, and photograph it to build/preview/."""

import argparse
import ast
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from . import ROOT, lessons, tagged
from .slides import deck_cells, write_decks

# Decks and the website load these from CDNs. Offline, set NODE_MODULES to a folder that holds npm's copies.
LOCAL_COPIES = {
    r".*/reveal\.js@[^/]+/": "reveal.js/",
    r".*/require\.js/[^/]+/require\.min\.js": "requirejs/require.js",
    r".*/mathjax/2[^/]+/": "mathjax2/",
    r".*/npm/mathjax@4/": "mathjax/",
    r".*/npm/@mathjax/([\w-]+)[^/]*/": r"@mathjax/\1/",
}
FIND_DECK = """() => {
    const modules = require.s.contexts._.defined;
    window.deck = modules[Object.keys(modules).find(name => name.endsWith('dist/reveal.js'))];
}"""
TYPESET = """() => [...document.querySelectorAll('section.present:not(.stack) script[type^="math/tex"]')]
    .filter(formula => !formula.closest('aside'))
    .every(formula => formula.previousSibling?.querySelector?.('.mjx-math')?.offsetWidth > 0)"""
LAYOUT_FAULTS = """() => {
    const slide = document.querySelector('section.present:not(.stack)');
    slide.querySelectorAll('.fragment').forEach(fragment => fragment.classList.add('visible'));
    const wide = [...slide.querySelectorAll('.jp-Cell *')].some(
        e => e.getBoundingClientRect().right > 1281 && !e.closest('.MJX_Assistive_MathML') ||
             e.matches('.highlight, pre, .jp-OutputArea-output, .MJXc-display')
             && e.scrollWidth > e.clientWidth + 4);
    const faults = [];
    if (wide) faults.push('too wide');
    if (slide.scrollHeight > 720) faults.push(`too tall by ${slide.scrollHeight - 720} pixels`);
    if (slide.innerText.includes('$')) faults.push('mathematics not typeset');
    return faults;
}"""


def slides(path: Path) -> list[list[NotebookNode]]:
    """The cells that the audience sees, slide by slide."""
    groups: list[list[NotebookNode]] = []
    for cell in deck_cells(path):
        if cell.metadata.slideshow.slide_type == "slide":
            groups.append([cell])
        elif cell.metadata.slideshow.slide_type != "notes":
            groups[-1].append(cell)
    return groups


def content_faults(slide: list[NotebookNode]) -> list[str]:
    faults = []
    if slide[0].cell_type != "markdown" or not slide[0].source.startswith("#"):
        faults.append("no title")
    if tagged(slide[-1], "question"):
        faults.append("a question without its answer")
    for cell in slide:
        if cell.cell_type == "code" and "transient" not in cell.metadata:
            statements = ast.parse(cell.source).body
            if not cell.outputs and isinstance(statements[-1], ast.Assert):
                faults.append("code that shows nothing but assertions")
            if "setup()" in cell.source:
                faults.append("set-up code")
    return faults


def as_text(cell: NotebookNode) -> str:
    if "transient" in cell.metadata:
        return f"[Figure: {cell.metadata.alt}]"
    printed = [output.get("text") or output.data["text/plain"] for output in cell.get("outputs", [])]
    return "\n>>> ".join([cell.source, *printed])


def serve_locally(route: Any) -> None:
    url = route.request.url.split("?")[0]
    for pattern, local in LOCAL_COPIES.items():
        path = Path(os.environ["NODE_MODULES"], re.sub(pattern, local, url))
        if re.match(pattern, url) and path.is_file():
            return route.fulfill(path=path)
    return route.abort()


@contextmanager
def chromium() -> Iterator[Any]:
    """A page the size of a projector's screen."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        if "NODE_MODULES" in os.environ:
            context.route(re.compile("^https://"), serve_locally)
        yield context.new_page()
        browser.close()


def open_deck(page: Any, path: Path, folder: Path) -> None:
    write_decks([path], folder)
    page.goto((folder / f"{path.stem}.slides.html").as_uri())
    page.wait_for_selector(".reveal.ready")
    page.wait_for_function("window.MathJax?.isReady && !MathJax.Hub.queue.pending")
    page.evaluate(FIND_DECK)


def layout_faults(page: Any, number: int) -> list[str]:
    """Turn to a slide, counted from 1, and say how it fails to fit the screen."""
    page.evaluate("number => deck.slide(number - 1, 0)", number)
    page.wait_for_function(TYPESET)
    return page.evaluate(LAYOUT_FAULTS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", help="a lesson's number, such as 03")
    parser.add_argument("--text", action="store_true", help="use no browser: no photographs or overflow")
    args = parser.parse_args()
    path = lessons([args.lesson])[0]
    faults = {}
    for number, slide in enumerate(slides(path), start=1):
        print(f"\n======== Slide {number}", *map(as_text, slide), sep="\n")
        faults[number] = content_faults(slide)
    if not args.text:
        folder = ROOT / "build" / "preview" / path.stem[:2]
        shutil.rmtree(folder, ignore_errors=True)
        with chromium() as page:
            open_deck(page, path, folder)
            for number in faults:
                faults[number] += layout_faults(page, number)
                page.screenshot(path=folder / f"{number:02}.png", animations="disabled")
        print(f"\nPhotographs are in {folder}")
    report = [f"Slide {number}: {', '.join(found)}" for number, found in faults.items() if found]
    print("\n======== Faults", "\n".join(report) or "None", sep="\n")


if __name__ == "__main__":
    main()
