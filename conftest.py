"""Settings for the whole test run, and a last check inside each lesson's kernel."""

import os

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

os.environ["TQDM_DISABLE"] = "1"  # a progress bar appears or not with the machine's speed


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """After a lesson's last cell, move its sliders and run its solutions, without a second execution."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.result:
        collector.skip_compare += ("text/html",)  # a slider's holds a picture; tables are compared as text
        script = collector.config.rootpath / "tests" / "lessons" / "in_kernel.py"
        for step in ("move_sliders", "run_solutions", "try_answers"):
            source = (
                f"__import__('runpy').run_path({str(script)!r})[{step!r}](globals(), {str(collector.path)!r})"
            )
            cell = nbformat.v4.new_code_cell(source, execution_count=1)
            options = report.result[-1].options
            item = IPyNbCell.from_parent(
                collector, name=step, cell_num=len(report.result), cell=cell, options=options
            )
            report.result.append(item)
    return report


@pytest.fixture(autouse=True)
def close_figures():
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    yield
    plt.close("all")
