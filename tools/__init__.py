"""Commands that make everything else from the notebooks. Run them from the project's root."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def lessons(prefixes: list[str] | None = None) -> list[Path]:
    """Every notebook, or those whose names start with one of ``prefixes``, such as "03"."""
    every = sorted((ROOT / "notebooks").glob("*.ipynb"))
    for prefix in prefixes or []:
        if not any(path.name.startswith(prefix) for path in every):
            raise SystemExit(f"No lesson's name starts with {prefix!r}.")
    return [path for path in every if path.name.startswith(tuple(prefixes or [""]))]
