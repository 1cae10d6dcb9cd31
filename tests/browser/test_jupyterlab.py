import os
import secrets
import shutil
import socket
import subprocess
import sys

import pytest

from tools import lessons


@pytest.fixture
def lab(tmp_path):
    """A JupyterLab on this machine, serving copies of the lessons. Yields a function from lesson to URL."""
    for path in lessons():
        shutil.copy(path, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    settings = tmp_path / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')  # draw every cell
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    command += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    env = {"JUPYTER_TOKEN": token, "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings")}
    env |= {"JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces")}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, env=os.environ | env, stderr=log) as server,
    ):
        while "is running at" not in (tmp_path / "log").read_text():
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(0.3)
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{name}?token={token}&reset"
        server.terminate()


def run_all_cells(page, url):
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


@pytest.mark.browser
def test_a_lesson_runs_and_its_slider_changes_the_picture(page, lab):
    from playwright.sync_api import expect

    run_all_cells(page, lab("03_silhouette.ipynb"))
    cell = page.locator(".jp-CodeCell", has=page.locator(".noUi-handle")).first
    before = cell.locator("img").get_attribute("src")
    cell.locator(".noUi-handle").press("End")
    expect(cell.locator("img")).not_to_have_attribute("src", before)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
