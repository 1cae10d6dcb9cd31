"""Re-execute the lessons and the assignment, save their outputs, and export key figures to figures/."""

import argparse
import base64
import os
import re
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from clusterlab.course.sliders import WIDGET

from . import ASSIGNMENT, KEY, ROOT, lessons


def execute(path: Path, seed: int | None = None) -> nbformat.NotebookNode:
    """Run a lesson top to bottom, optionally with another value of its SEED."""
    os.environ["TQDM_DISABLE"] = "1"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells if seed is not None else []:
        cell.source = re.sub(r"(?m)^SEED = \d+", f"SEED = {seed}", cell.source)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(path.parent))
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            forms.pop(WIDGET, None)  # a slider is saved as its still and a line of text
            if "slider-still" in forms.get("text/html", ""):
                del forms["text/html"]
            if "image/png" in forms:  # for viewers that read it from the output
                output.metadata.setdefault("image/png", {})["alt"] = cell.metadata.get("alt", "")
    return notebook


def key_figures(path: Path, notebook: nbformat.NotebookNode) -> dict[str, bytes]:
    """File name and content for each cell whose metadata has a ``figure`` name."""
    return {
        f"{path.name[:2]}_{cell.metadata.figure}.png": base64.b64decode(output.data["image/png"])
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "figure" in cell.metadata and "image/png" in output.get("data", {})
    }


def refresh(path: Path) -> None:
    start = time.perf_counter()
    notebook = execute(path)
    nbformat.write(notebook, path)
    for old in (ROOT / "figures").glob(f"{path.name[:2]}_*.png"):
        old.unlink()
    for name, png in key_figures(path, notebook).items():
        (ROOT / "figures" / name).write_bytes(png)
    print(f"{path.name}: {time.perf_counter() - start:.0f} s")


def holds(path: Path, seed: int) -> bool:
    try:
        execute(path, seed)
    except CellExecutionError as error:
        print(f"{path.name}, seed {seed}: {error.ename}: {error.evalue}", flush=True)
        return False
    print(f"{path.name}, seed {seed}: holds", flush=True)
    return True


def seeds(text: str) -> list[int]:
    """The numbers in a list such as "1-19,42"."""
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        numbers += range(int(first), int(last or first) + 1)
    return numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="such as 03, assignment or key; all by default")
    parser.add_argument("--seed", type=seeds, help="save nothing, but try the guards with seeds: 1-19,42")
    args = parser.parse_args()
    paths = lessons(args.lessons, extra=(ASSIGNMENT, KEY))
    if args.seed is None:
        for path in paths:
            refresh(path)
        return
    results = [holds(path, seed) for path in paths for seed in args.seed]
    if not all(results):
        raise SystemExit(f"{results.count(False)} of {len(results)} runs failed.")


if __name__ == "__main__":
    main()
