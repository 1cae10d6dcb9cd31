"""What nbval cannot see: the notebooks as saved, and as a set."""

import re

import nbformat
import pytest

from tools import ROOT, lessons
from tools.handouts import handout
from tools.refresh import key_figures
from tools.slides import deck

each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)


def cells(path, kind=None):
    return [cell for cell in nbformat.read(path, 4).cells if kind in (None, cell.cell_type)]


@each_lesson
def test_saved_after_one_clean_run(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert outputs
    assert not [out for out in outputs if out.output_type == "error" or out.get("name") == "stderr"]
    assert "widgets" not in nbformat.read(path, 4).metadata


@each_lesson
def test_nothing_is_hidden_from_nbval(path):
    for cell in cells(path, "code"):
        assert not re.search(r"nbval|raises-exception", f"{cell.source} {cell.metadata}", re.IGNORECASE)


@each_lesson
def test_every_cell_has_a_slide_type(path):
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells(path)]
    assert set(kinds) <= {"slide", "fragment", "-", "notes", "skip"}
    assert kinds[0] == "slide"


@each_lesson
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
def test_solutions_are_folded_and_handouts_have_none(path):
    solutions = [cell for cell in cells(path) if "solution" in cell.metadata.get("tags", [])]
    exercises = [cell for cell in cells(path, "markdown") if cell.source.count("### Exercise ")]
    assert len(solutions) >= len(exercises) >= (0 if path.name.startswith("00") else 3)
    assert all(cell.source.startswith("<details>") for cell in solutions)
    assert not [cell for cell in handout(path).cells if "<summary>Solution" in cell.source]


@each_lesson
def test_links_lead_somewhere_and_on_to_the_next_lesson(path):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    links = [link for link in re.findall(r"\]\(([^)#\s]+\.(?:ipynb|md|png))", text) if "://" not in link]
    assert [link for link in links if not (path.parent / link).exists()] == []
    following = lessons()[lessons().index(path) + 1 :][:1]
    assert {lesson.name for lesson in following} <= set(links)


def test_a_deck_has_notes_and_figures_but_no_solutions_or_plotting_code():
    html = deck(lessons(["03"])[0])
    assert '<aside class="notes">' in html and 'alt="Scatter plot of 342 penguins' in html
    assert "<summary>Solution" not in html and "penguin_labels" not in html
    assert 'href="04_choosing_k.slides.html"' in html
