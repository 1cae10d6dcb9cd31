import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tools import lessons

pytestmark = pytest.mark.browser
LESSON = lessons(["03"])[0]
PATIENCE = 60_000  # milliseconds
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


@contextmanager
def jupyterlab(folder):
    """A JupyterLab on this machine, serving a folder. Yields the address of the lesson in it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    settings = folder / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')  # draw every cell
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    env = {"JUPYTER_TOKEN": token, "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings")}
    env |= {"JUPYTERLAB_WORKSPACES_DIR": str(folder / "workspaces"), "JUPYTER_DATA_DIR": str(folder / "data")}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=os.environ | env, stderr=log) as server,
    ):
        try:
            while "is running at" not in (folder / "log").read_text():
                with pytest.raises(subprocess.TimeoutExpired):
                    server.wait(0.3)
            yield f"http://127.0.0.1:{port}/lab/tree/{LESSON.name}?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    page.set_default_timeout(PATIENCE)
    return expect


def open_lesson(page, url):
    """Returns the first cell that has a slider."""
    page.goto(url)
    page.wait_for_function(f"{KERNEL}?.status === 'idle'")
    return page.locator(".jp-CodeCell", has_text="@slider(").first


def run_and_save(page, url):
    cell = open_lesson(page, url)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    return cell


def run_code(page, code):
    page.evaluate(f"code => {KERNEL}.requestExecute({{code}}).done.then(() => null)", code)


def drag(cell, key, expect):
    expect(cell.locator(".noUi-handle")).to_be_visible()
    picture = cell.locator("img:visible")
    expect(picture).to_have_count(1)
    before = picture.get_attribute("src")
    cell.locator(".noUi-handle").press(key)
    expect(picture).not_to_have_attribute("src", before)


def test_the_picture_follows_its_slider_even_after_a_reload(page, expect, tmp_path):
    shutil.copy(LESSON, tmp_path)
    with jupyterlab(tmp_path) as url:
        drag(run_and_save(page, url), "End", expect)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        drag(open_lesson(page, url), "Home", expect)


@pytest.mark.parametrize("trusted", [True, False], ids=["trusted", "on another machine"])
def test_a_reopened_lesson_shows_the_picture_and_a_calm_line(page, expect, tmp_path, trusted):
    shutil.copy(LESSON, tmp_path)
    with jupyterlab(tmp_path) as url:
        run_and_save(page, url)
    if not trusted:
        shutil.rmtree(tmp_path / "data")  # Jupyter's record of the notebooks that were run here
    with jupyterlab(tmp_path) as url:
        cell = open_lesson(page, url)
        if trusted:
            expect(cell.get_by_text("model not found")).to_be_attached()
        expect(cell.get_by_text("Run the notebook")).to_be_visible()
        expect(cell.locator("img:visible")).to_have_count(1)
        assert "model not found" not in page.inner_text("body")


def test_a_failure_to_draw_is_shown_beside_the_picture(page, expect, tmp_path):
    shutil.copy(LESSON, tmp_path)
    with jupyterlab(tmp_path) as url:
        cell = run_and_save(page, url)
        run_code(page, "kept, plots = plots, None")
        cell.locator(".noUi-handle").press("End")
        expect(cell.get_by_text("AttributeError")).to_be_visible()
        run_code(page, "plots = kept")
        drag(cell, "Home", expect)
        expect(cell.get_by_text("AttributeError")).to_have_count(0)
