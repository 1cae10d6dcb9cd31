"""What nbval cannot see: the notebooks as saved, and as a set."""

import ast
import re
import tomllib

import nbformat
import pytest

from clusterlab.course.exercises import EXERCISES
from tools import ASSIGNMENT, KEY, ROOT, lessons, tagged
from tools.handouts import handout
from tools.preview import content_faults, slides
from tools.refresh import key_figures

each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
each_notebook = pytest.mark.parametrize("path", lessons(extra=(ASSIGNMENT, KEY)), ids=lambda path: path.stem)


def cells(path, kind=None):
    return [cell for cell in nbformat.read(path, 4).cells if kind in (None, cell.cell_type)]


@each_notebook
def test_saved_after_one_clean_run(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert outputs
    assert not [out for out in outputs if out.output_type == "error" or out.get("name") == "stderr"]
    assert "widgets" not in nbformat.read(path, 4).metadata


@each_notebook
def test_nothing_is_hidden_from_nbval(path):
    for cell in cells(path, "code"):
        assert not re.search(r"nbval|raises-exception", f"{cell.source} {cell.metadata}", re.IGNORECASE)


@each_lesson
def test_every_cell_has_a_slide_type(path):
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells(path)]
    assert set(kinds) <= {"slide", "fragment", "-", "notes", "skip"}
    assert kinds[0] == "slide"


@each_notebook
def test_every_picture_has_alt_text(path):
    for cell in cells(path, "code"):
        pictures = [out for out in cell.outputs if "image/png" in out.get("data", {})]
        assert len(pictures) <= 1
        assert not pictures or len(cell.metadata.get("alt", "")) > 30, cell.source


@each_lesson
def test_exported_figures_are_the_saved_ones(path):
    exported = {file.name: file.read_bytes() for file in (ROOT / "figures").glob(f"{path.name[:2]}_*")}
    assert exported
    assert exported == key_figures(path, nbformat.read(path, 4))


@each_lesson
def test_solutions_are_folded(path):
    solutions = [cell for cell in cells(path) if tagged(cell, "solution")]
    exercises = [cell for cell in cells(path, "markdown") if cell.source.count("### Exercise ")]
    assert len(solutions) >= len(exercises) >= (0 if path.name.startswith("00") else 3)
    assert all(cell.source.startswith("<details>") for cell in solutions)


@each_lesson
def test_links_lead_somewhere_and_on_to_the_next_lesson(path):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    links = [link for link in re.findall(r"\]\(([^)#\s]+\.(?:ipynb|md|png))", text) if "://" not in link]
    assert [link for link in links if not (path.parent / link).exists()] == []
    following = lessons()[lessons().index(path) + 1 :][:1]
    assert {lesson.name for lesson in following} <= set(links)


@pytest.mark.parametrize("path", lessons(extra=(ASSIGNMENT,)), ids=lambda path: path.stem)
def test_a_handout_travels_alone(path):
    text = "\n".join(cell.source for cell in handout(path).cells if cell.cell_type == "markdown")
    assert not re.findall(r"<summary>(?:Solution|Answer)|(?i:folded solution|solutions? below)", text)
    assert not re.findall(r"""(?:\]\(|href="|src=")(?!https?:|#)[\w./]+""", text)


@each_lesson
def test_every_slide_has_a_title_and_something_to_show(path):
    faults = {number: content_faults(slide) for number, slide in enumerate(slides(path), start=1)}
    assert {number: found for number, found in faults.items() if found} == {}


@each_notebook
def test_every_assertion_says_what_it_guards(path):
    for cell in cells(path, "code"):
        for node in ast.walk(ast.parse(cell.source)):
            assert not isinstance(node, ast.Assert) or node.msg, ast.unparse(node)


@each_lesson
def test_cells_that_only_guard_are_tagged_collapsed_and_silent(path):
    assert any(tagged(cell, "guard") for cell in cells(path))
    for cell in cells(path, "code"):
        if all(isinstance(statement, ast.Assert) for statement in ast.parse(cell.source).body or [None]):
            assert tagged(cell, "guard"), cell.source
        if tagged(cell, "guard"):
            assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.source
            assert cell.metadata.slideshow.slide_type == "skip", cell.source
            assert "assert " in cell.source and not cell.outputs, cell.source


@pytest.mark.parametrize("path", lessons()[1:], ids=lambda path: path.stem)
def test_three_quick_questions_have_folded_answers_that_cover_every_choice(path):
    every = cells(path)
    pairs = [(cell, every[i + 1]) for i, cell in enumerate(every) if tagged(cell, "question")]
    assert len(pairs) == 3 == sum(tagged(cell, "answer") for cell in every)
    for question, answer in pairs:
        assert tagged(answer, "answer") and answer.source.startswith("<details>")
        assert [cell.metadata.slideshow.slide_type for cell in (question, answer)] == ["slide", "fragment"]
        letters = re.findall(r"(?m)^- \*\*([A-E])\.\*\*", question.source)
        assert len(letters) >= 3, question.source
        assert set(letters) <= set(re.findall(r"\b[A-E]\b", answer.source)), answer.source


@each_lesson
def test_every_checked_exercise_has_trial_answers(path):
    code = "\n".join(cell.source for cell in cells(path, "code") if tagged(cell, "exercise"))
    for name in re.findall(r"(?m)^check\((\w+)\)", code):
        file = ROOT / "tests" / "lessons" / "mistakes" / f"{path.name[:2]}.toml"
        answers = tomllib.loads(file.read_text(encoding="utf-8"))["answers"][name]
        assert len(set(answers["right"])) >= 3 and len(set(answers["wrong"])) >= 3


def test_every_registered_exercise_is_set_in_a_lesson():
    code = "\n".join(cell.source for path in lessons() for cell in cells(path, "code"))
    assert set(re.findall(r"(?m)^check\((\w+)\)", code)) == set(EXERCISES)
