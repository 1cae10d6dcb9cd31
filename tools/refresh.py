"""Re-execute the lessons, save their outputs, and export their key figures to figures/."""

import argparse
import base64
import os
import re
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from . import ROOT, lessons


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
            # Without its kernel a saved widget shows an error; its text stands in.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
            if "image/png" in output.get("data", {}):  # for viewers that read it from the output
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="lesson numbers, such as 03; all by default")
    parser.add_argument("--seed", type=int, help="only check that the assertions hold with this seed")
    args = parser.parse_args()
    for path in lessons(args.lessons):
        start = time.perf_counter()
        notebook = execute(path, args.seed)
        if args.seed is None:
            nbformat.write(notebook, path)
            for old in (ROOT / "figures").glob(f"{path.name[:2]}_*.png"):
                old.unlink()
            for name, png in key_figures(path, notebook).items():
                (ROOT / "figures" / name).write_bytes(png)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
