"""The decks and handouts, made from a small lesson whose every cell is known."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools import slides
from tools.handouts import handout
from tools.preview import content_faults
from tools.refresh import seeds

LINKS = "[Next](04_k.ipynb#top), [terms](../docs/glossary.md) and [a paper](https://doi.org/10.1/x)"


def cell(make, source, slide_type, **metadata):
    return make(source, metadata={"slideshow": {"slide_type": slide_type}, **metadata})


@pytest.fixture
def lesson(tmp_path):
    figure = cell(new_code_cell, "plotting[0](code)", "slide", title="One < two", alt='A "dot"')
    figure.outputs = [new_output("display_data", {"image/png": "AAAA"})]
    cells = [
        cell(new_markdown_cell, f"# Title\n\n{LINKS}", "slide"),
        cell(new_markdown_cell, "Say this.", "notes"),
        figure,
        cell(new_code_cell, "assert guarded, 'why'", "-", tags=["guard"]),
        cell(new_markdown_cell, "<details>Solved</details>", "skip", tags=["solution"]),
        cell(new_markdown_cell, "### Question 1", "slide", tags=["question"]),
        cell(new_markdown_cell, "<details>\n<summary>Answer</summary>\n\nIt is B.\n\n</details>", "fragment"),
    ]
    cells[-1].metadata.tags = ["answer"]
    nbformat.write(new_notebook(cells=cells), tmp_path / "03_small.ipynb")
    return tmp_path / "03_small.ipynb"


def test_a_deck_has_titles_notes_figures_and_open_answers_and_nothing_else(lesson):
    body = slides.deck(lesson).partition("<body")[2]
    for shown in [
        "One &lt; two</h2>",
        "Say this.",
        'alt="A &quot;dot&quot;"',
        "It is B.",
        '"04_k.slides.html"',
    ]:
        assert shown in body
    for hidden in ["plotting", "guarded", "Solved", "<details", 'href="../']:
        assert hidden not in body


def test_a_change_in_nbconverts_template_is_an_error(lesson, monkeypatch):
    monkeypatch.setattr(slides.SlidesExporter, "from_notebook_node", lambda *args: ("<head></head>", {}))
    with pytest.raises(RuntimeError, match="no longer contains"):
        slides.deck(lesson)


def test_a_handout_has_no_answers_and_links_only_to_the_web(lesson):
    cells = handout(lesson).cells
    assert cells[0].source.endswith(
        "Next, terms (`docs/glossary.md` in the course) and [a paper](https://doi.org/10.1/x)"
    )
    kept = ["Say this.", "plotting[0](code)", "assert guarded, 'why'", "### Question 1"]
    assert [cell.source for cell in cells[1:]] == kept


def test_given_an_address_a_handout_starts_by_installing_from_it(lesson):
    notebook = handout(lesson, "https://example.org/course")
    nbformat.validate(notebook)
    assert notebook.cells[0].source.endswith('"clusterlab[lessons] @ git+https://example.org/course"')


def test_the_faults_of_a_slide_are_found():
    bare = cell(new_code_cell, "x = 1\nassert x", "slide")
    question = cell(new_markdown_cell, "### Question 1", "slide", tags=["question"])
    assert content_faults([bare]) == ["no title", "code that shows nothing but assertions"]
    assert content_faults([question]) == ["a question without its answer"]


def test_seeds_may_be_listed_or_given_as_ranges():
    assert seeds("1-3,42") == [1, 2, 3, 42]
