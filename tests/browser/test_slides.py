import pytest

from tools import lessons
from tools.slides import deck

OVERFLOW = """() => {
    const slide = document.querySelector('section.present:not(.stack)');
    slide.querySelectorAll('.fragment').forEach(fragment => fragment.classList.add('visible'));
    const wide = [...slide.querySelectorAll('.jp-Cell *')].some(
        e => e.getBoundingClientRect().right > 1281 && !e.closest('.MJX_Assistive_MathML') ||
             e.matches('.highlight, pre, .jp-OutputArea-output, .MJXc-display')
             && e.scrollWidth > e.clientWidth + 4);
    if (slide.innerText.includes('$')) return `mathematics not typeset: ${slide.innerText.slice(0, 70)}`;
    const tall = slide.scrollHeight > 720;
    return wide || tall ? `${wide ? 'wide' : 'tall'}: ${slide.innerText.slice(0, 70)}` : '';
}"""
FIND_DECK = """() => {
    const modules = require.s.contexts._.defined;
    window.deck = modules[Object.keys(modules).find(name => name.endsWith('dist/reveal.js'))];
}"""
TYPESET = """() => [...document.querySelectorAll('section.present:not(.stack) script[type^="math/tex"]')]
    .filter(formula => !formula.closest('aside'))
    .every(formula => formula.previousSibling?.querySelector?.('.mjx-math')?.offsetWidth > 0)"""


def each_slide(page, path, folder):
    (folder / "deck.html").write_text(deck(path), encoding="utf-8")
    page.goto((folder / "deck.html").as_uri())
    page.wait_for_selector(".reveal.ready")
    page.wait_for_function("window.MathJax?.isReady && !MathJax.Hub.queue.pending")
    page.evaluate(FIND_DECK)
    for h, v in page.evaluate("deck.getSlides().map(s => deck.getIndices(s)).map(i => [i.h, i.v])"):
        page.evaluate("([h, v]) => deck.slide(h, v ?? 0)", [h, v])
        page.wait_for_function(TYPESET)
        yield page.evaluate(OVERFLOW)


@pytest.mark.browser
@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_every_slide_fits_the_screen(page, path, tmp_path):
    problems = list(each_slide(page, path, tmp_path))
    assert len(problems) > 5
    assert not any(problems), "\n".join(filter(None, problems))
