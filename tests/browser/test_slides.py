import pytest

from tools import lessons
from tools.preview import layout_faults, open_deck, slides


@pytest.mark.browser
@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_every_slide_fits_the_screen(page, path, tmp_path):
    open_deck(page, path, tmp_path)
    count = page.evaluate("deck.getTotalSlides()")
    assert count == len(slides(path)) > 5
    faults = {number: layout_faults(page, number) for number in range(1, count + 1)}
    assert {number: found for number, found in faults.items() if found} == {}


@pytest.mark.browser
def test_speaker_notes_show_each_formula_once(page, tmp_path):
    open_deck(page, lessons(["03"])[0], tmp_path)
    page.wait_for_selector("aside.notes math", state="attached")
    page.evaluate("deck.slide(deck.getIndices(document.querySelector('aside math').closest('section')).h)")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    formula = popup.value.locator(".speaker-controls-notes .MathJax_CHTML").first
    assert (
        formula.inner_text().split()
        == formula.locator("math").evaluate("math => math.parentElement.innerText").split()
    )
    assert formula.locator("math").is_visible() and formula.locator(".mjx-math").is_hidden()
