import inspect
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

import clusterlab
from clusterlab import datasets, plots
from tools import ROOT, lessons


def functions(module):
    return [
        f
        for name, f in vars(module).items()
        if inspect.isfunction(f) and not name.startswith("_") and f.__module__.startswith("clusterlab")
    ]


def test_the_conda_environment_matches_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [project["project"]["dependencies"], project["dependency-groups"]["test"]]
    groups += project["project"]["optional-dependencies"].values()
    wanted = [name for group in groups for name in group if not name.startswith("clusterlab")]
    wanted += [f"python{project['project']['requires-python']}", "pip"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    listed = [re.sub("-base", "", name) for name in environment["dependencies"] if isinstance(name, str)]
    assert sorted(listed) == sorted(wanted)
    assert environment["channels"] == ["conda-forge", "nodefaults"]


def test_importing_loads_no_plotting_or_widgets():
    code = (
        "import sys, clusterlab; print({'matplotlib', 'ipywidgets'} & set(sys.modules)); clusterlab.plots.gap"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("module", [clusterlab, datasets, plots], ids=lambda module: module.__name__)
def test_public_functions_have_an_example_and_measures_a_formula(module):
    assert functions(module)
    for function in functions(module):
        assert ">>>" in function.__doc__, function
        assert module is plots or "math:" in function.__doc__ or function.__name__ == "validate", function


def test_the_readme_lists_every_lesson():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\(notebooks/(\w+\.ipynb)\)", readme) == [path.name for path in lessons()]
