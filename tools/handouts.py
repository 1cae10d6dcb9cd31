"""Write the lessons and the assignment, without solutions or answers, to build/handouts/."""

import argparse
import re
from pathlib import Path

import nbformat

from . import ASSIGNMENT, ROOT, lessons, tagged

LINK_TO_A_FILE = re.compile(r"!?\[([^]]*)\]\((?!\w+:|#)([^)#]+)[^)]*\)")


def in_words(link: re.Match) -> str:
    """A link to another of the course's files, for a reader who has only this one."""
    text, target = link.groups()
    if target.endswith(".ipynb"):
        return text
    return f"{text} (`{target.removeprefix('../')}` in the course)"


def handout(path: Path, repository: str | None = None) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "solution", "answer")]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK_TO_A_FILE.sub(in_words, cell.source)
    if repository:
        install = f'%pip install -q "clusterlab[lessons] @ git+{repository.removeprefix("git+")}"'
        notebook.cells.insert(0, nbformat.v4.new_code_cell(f"# Run this first.\n{install}", id="install"))
    return notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="such as 03 or assignment; all by default")
    parser.add_argument("--repository", metavar="URL", help="start with a cell that installs from here")
    args = parser.parse_args()
    if args.repository and "://" not in args.repository:
        parser.error("give the repository's whole address, starting with https://")
    folder = ROOT / "build" / "handouts"
    folder.mkdir(parents=True, exist_ok=True)
    for path in lessons(args.lessons, extra=(ASSIGNMENT,)):
        nbformat.write(handout(path, args.repository), folder / path.name)
    print(f"Handouts are in {folder}")


if __name__ == "__main__":
    main()
