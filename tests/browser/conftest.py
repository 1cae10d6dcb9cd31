import os
import re
import shutil
from pathlib import Path

import pytest

# The decks load these from CDNs. Offline, set NODE_MODULES to a folder that holds npm's copies.
LOCAL_COPIES = {
    r".*/reveal\.js@[^/]+/": "reveal.js/",
    r".*/require\.js/[^/]+/require\.min\.js": "requirejs/require.js",
    r".*/mathjax/2[^/]+/": "mathjax2/",
}


def serve_locally(route):
    url = route.request.url.split("?")[0]
    for pattern, local in LOCAL_COPIES.items():
        path = Path(os.environ["NODE_MODULES"], re.sub(pattern, local, url))
        if re.match(pattern, url) and path.is_file():
            return route.fulfill(path=path)
    return route.abort()


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        if "NODE_MODULES" in os.environ:
            page.route(re.compile("^https://"), serve_locally)
        yield page
        browser.close()
