"""Checks that run in a lesson's own kernel once all its cells have run, as a student would find it."""

import contextlib
import io
import itertools
import re
import tomllib
from pathlib import Path

import nbformat
from IPython.utils.capture import capture_output

from clusterlab.course.checking import feedback
from clusterlab.course.exercises import EXERCISES
from clusterlab.course.sliders import Slider


def move_sliders(namespace, path):
    sliders = [value for value in namespace.values() if isinstance(value, Slider)]
    code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    assert len(set(sliders)) == code.count("@slider("), "two sliders share a name"
    for slider in sliders:
        controls, first = list(slider.controls.values()), slider.picture
        with capture_output() as printed:
            slider.render()
            assert slider.picture == first, f"a later cell changed what {slider.draw.__name__} draws"
            pictures = set()
            for corner in itertools.product(*[(0, len(control.options) - 1) for control in controls]):
                for control, position in zip(controls, corner, strict=True):
                    control.index = position
                pictures.add(slider.picture)
        assert len(pictures) > 1, f"{slider.draw.__name__} does not change"
        assert not printed.stderr + printed.stdout, printed.stderr + printed.stdout


def run_solutions(namespace, path):
    """Each solution as printed must run and pass its check; each usual mistake must get its own hint."""
    cells = nbformat.read(path, 4).cells
    tagged = {
        tag: "\n".join(c.source for c in cells if tag in c.metadata.get("tags", []))
        for tag in ("exercise", "solution")
    }
    blocks = re.findall(r"```python\n(.*?)```", tagged["solution"], flags=re.DOTALL)
    names = re.findall(r"(?m)^check\((\w+)\)", tagged["exercise"])
    for name in names:
        assert feedback(namespace[name]).startswith("Not attempted yet"), name
    with capture_output() as printed, contextlib.redirect_stdout(io.StringIO()):
        for block in blocks:
            exec(block, namespace)
    assert not printed.stderr, printed.stderr
    for name in names:
        assert feedback(namespace[name]).startswith("Well done"), feedback(namespace[name])
        slips = tomllib.loads(
            (Path(__file__).parent / "mistakes" / f"{Path(path).name[:2]}.toml").read_text()
        )
        solution, hints = next(block for block in blocks if f"def {name}(" in block), set()
        for slip in slips[name]:
            assert slip["right"] in solution, slip
            exec(solution.replace(slip["right"], slip["wrong"]), scratch := dict(namespace))
            assert slip["hint"] in (hint := feedback(scratch[name])), hint
            hints.add(hint.removeprefix("Not yet. "))
        assert hints == set(EXERCISES[name].mistakes), f"not every hint of {name} is tested"
