"""Commands that make everything else from the notebooks. Run them from the project's root."""

from pathlib import Path

from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
ASSIGNMENT = ROOT / "assignment" / "assignment.ipynb"
KEY = ROOT / "assignment" / "key.ipynb"


def lessons(prefixes: list[str] | None = None, extra: tuple[Path, ...] = ()) -> list[Path]:
    """The lessons and any ``extra`` notebooks, or those whose names start with a prefix such as "03"."""
    every = [*sorted((ROOT / "notebooks").glob("*.ipynb")), *extra]
    for prefix in prefixes or []:
        if not any(path.name.startswith(prefix) for path in every):
            raise SystemExit(f"No notebook's name starts with {prefix!r}.")
    return [path for path in every if path.name.startswith(tuple(prefixes or [""]))]


def tagged(cell: NotebookNode, *tags: str) -> bool:
    """Whether the cell has any of these tags."""
    return any(tag in cell.metadata.get("tags", []) for tag in tags)
