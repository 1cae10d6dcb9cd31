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
        controls, first = list(slider.controls.values()), slider.picture.value
        with capture_output() as printed:
            slider.render()
            assert slider.picture.value == first, f"a later cell changed what {slider.draw.__name__} draws"
            pictures = set()
            for corner in itertools.product(*[(0, len(control.options) - 1) for control in controls]):
                for control, position in zip(controls, corner, strict=True):
                    control.index = position
                assert not slider.problem.value, slider.problem.value
                pictures.add(slider.picture.value)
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
        solution = next(block for block in blocks if f"def {name}(" in block)
        hints = set()
        for slip in mistakes(path)[name]:
            assert slip["right"] in solution, slip
            hint = mark(solution.replace(slip["right"], slip["wrong"]), name, namespace)
            assert slip["hint"] in hint, hint
            hints.add(hint.removeprefix("Not yet. "))
        assert hints == set(EXERCISES[name].hints.values()), f"not every hint of {name} is tested"


def try_answers(namespace, path):
    """Differently written right answers must pass. Plausible wrong ones must run, and fail."""
    for name, answers in mistakes(path).get("answers", {}).items():
        for source in answers["right"]:
            reply = mark(source, name, namespace)
            assert reply.startswith("Well done"), f"a right answer was refused:\n{source}\n{reply}"
        for source in answers["wrong"]:
            reply = mark(source, name, namespace)
            assert reply.startswith("Not yet. "), f"a wrong answer passed or crashed:\n{source}\n{reply}"


def mistakes(path):
    file = Path(__file__).parent / "mistakes" / f"{Path(path).name[:2]}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def mark(source, name, namespace):
    """The feedback on the function that ``source`` defines, which may use any of the lesson's names."""
    scratch = {key: value for key, value in namespace.items() if key != name}
    exec(source, scratch)
    return feedback(scratch[name])
