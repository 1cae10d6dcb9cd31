import pytest

from tools.preview import chromium


@pytest.fixture
def page():
    with chromium() as page:
        yield page
