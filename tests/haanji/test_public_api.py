import ast
import pkgutil
from graphlib import TopologicalSorter

import grimp
import pytest

import haanji
from tests.support import ROOT

ENGINE = {"control", "pipeline", "telephony", "media"}


@pytest.mark.parametrize("name", dir(haanji))
def test_a_public_name_loads_and_no_submodule_can_hide_it(name):
    assert getattr(haanji, name) is not None
    assert name not in {module.name for module in pkgutil.iter_modules(haanji.__path__)}


def test_profiles_import_only_the_public_api():
    """import-linter cannot see them: their folders are not import packages."""
    imported = set()
    for path in (ROOT / "profiles").glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert {name for name in imported if name.split(".")[0] == "haanji"} == {"haanji"}


def test_the_engine_names_no_profile():
    names = [path.parent.name for path in (ROOT / "profiles").glob("*/profile.yaml")]
    sources = [path for package in ENGINE | {"haanji"} for path in (ROOT / package).rglob("*.py")]
    assert [(path.name, name) for path in sources for name in names if name in path.read_text()] == []


def test_no_modules_import_each_other_in_a_circle():
    """import-linter's own contract for this compares whole packages, and would miss a circle within one."""
    graph = grimp.build_graph("haanji", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 400
