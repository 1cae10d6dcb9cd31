"""Write the lessons without their solutions to build/handouts/, for setting as homework."""

import re
import sys
from pathlib import Path

import nbformat

from . import ROOT, lessons


def without_solutions(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:  # a handout or a deck travels without the docs folder
        cell.source = re.sub(r"\[([^]]+)\]\(\.\./(docs/[^)]+)\)", r"\1 (`\2` in the course)", cell.source)
    return notebook


def main() -> None:
    folder = ROOT / "build" / "handouts"
    folder.mkdir(parents=True, exist_ok=True)
    for path in lessons(sys.argv[1:]):
        nbformat.write(without_solutions(path), folder / path.name)
    print(f"Handouts are in {folder}")


if __name__ == "__main__":
    main()
