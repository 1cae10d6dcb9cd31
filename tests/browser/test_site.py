import re
import subprocess
import sys
from urllib.parse import unquote

import pytest

from tools import ROOT

pytestmark = pytest.mark.browser
TYPESET = "[...document.querySelectorAll('article .math')].every(math => math.querySelector('mjx-container'))"
SPILLING = """() => [document.documentElement, ...document.querySelectorAll('article :is(td, div.math)')]
    .filter(element => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 3)
    .map(element => element.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "sphinx", "-q", "-c", "docs", ".", folder], cwd=ROOT, check=True)
    return folder


def pages(site):
    return [path for path in site.rglob("*.html") if "_static" not in path.parts]


def test_every_link_within_the_site_leads_somewhere(site):
    html = {path: path.read_text(encoding="utf-8") for path in pages(site)}
    for path, text in html.items():
        for link in set(re.findall(r'<a [^>]*href="(?!\w+:)([^"]+)"', text)):
            file, _, anchor = unquote(link).partition("#")
            target = (path.parent / file).resolve() if file else path
            assert target.exists() and (not anchor or f'id="{anchor}"' in html[target]), (path, link)


def test_the_site_has_the_slides_and_the_assignment_but_no_key_or_guards(site):
    lesson = (site / "notebooks" / "03_silhouette.html").read_text(encoding="utf-8")
    assert "../slides/03_silhouette.slides.html" in lesson and "tag_guard" not in lesson
    assert (site / "assignment" / "assignment.html").exists() and not list(site.rglob("key*"))


def test_on_a_phone_nothing_spills_from_its_page_or_cell(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    for path in pages(site):
        if path.parent.name in ("docs", "notebooks", "assignment"):
            page.goto(path.as_uri())
            page.wait_for_function(TYPESET)
            assert page.evaluate(SPILLING) == [], path
