import ast
import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import nbformat
import pytest
import yaml

import clusterlab
from clusterlab import course, datasets, plots
from tools import ASSIGNMENT, KEY, ROOT, lessons


def functions(module):
    return [
        f
        for name, f in vars(module).items()
        if inspect.isfunction(f) and not name.startswith("_") and f.__module__.startswith("clusterlab")
    ]


def imported(path):
    code = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        code = "\n".join(cell.source for cell in nbformat.reads(code, 4).cells if cell.cell_type == "code")
    modules = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.append(node.module)
    return {module.split(".")[0] for module in modules}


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


def test_whatever_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    package = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    teaching = package | {
        re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"]["lessons"]
    }
    package.add("ipython")  # a report imports it only when IPython itself asks for a display
    providers = packages_distributions()
    for path in [*(ROOT / "clusterlab").rglob("*.py"), *lessons(extra=(ASSIGNMENT, KEY))]:
        declared = (
            teaching if path.suffix == ".ipynb" or "course" in path.relative_to(ROOT).parts else package
        )
        for module in imported(path) - sys.stdlib_module_names - {"clusterlab"}:
            assert {name.lower().replace("_", "-") for name in providers[module]} & declared, (path, module)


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


@pytest.mark.parametrize(
    "function",
    [function for module in (clusterlab, datasets, plots, course) for function in functions(module)],
    ids=lambda function: f"{function.__module__}.{function.__name__}",
)
def test_the_api_reference_has_every_parameter_and_what_is_returned(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    parameters = text.partition("Parameters\n---")[2].split("\n---")[0]
    documented = re.findall(r"\w+", " ".join(re.findall(r"(?m)^[\w*][\w*, ]*(?= :|$)", parameters)))
    assert set(signature.parameters) <= set(documented)
    result = signature.return_annotation
    assert result is None or "Returns\n---" in text
    if getattr(result, "__module__", "").startswith("clusterlab"):
        assert re.search(rf"Returns\n-+\n.*\b{result.__name__}\n", text)
        assert f".{result.__name__}()" in (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("lesson", "module", "formula"),
    [
        ("01", "centroids.py", "mean_squared_distance"),
        ("03", "silhouettes.py", "width"),
        ("04", "sweep.py", "elbow"),
        ("06", "mixtures.py", "bic"),
        ("07", "certainty.py", "normalized_entropy"),
        ("08", "consensus.py", "share_together"),
        ("08", "resampling.py", "jaccard_index"),
        ("11", "references.py", "monte_carlo_p"),
        ("11", "valleys/windows.py", "dip_p_value"),
    ],
)
def test_a_module_opens_with_the_formula_that_it_calls_and_its_lesson_names(lesson, module, formula):
    tree = ast.parse((ROOT / "clusterlab" / module).read_text(encoding="utf-8"))
    first = next(node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    assert first.name == formula and formula in calls
    assert re.search(rf"[`.]{formula}(\?\?)?`", lessons([lesson])[0].read_text(encoding="utf-8"))


def test_the_readme_lists_every_lesson():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\(notebooks/(\w+\.ipynb)\)", readme) == [path.name for path in lessons()]
