"""Rules for the source that import-linter cannot express."""

import ast
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def parse_sources(directory):
    trees = {path: ast.parse(path.read_text("utf-8")) for path in sorted((ROOT / directory).rglob("*.py"))}
    assert trees
    return trees


def list_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_fm_core_imports_only_numpy_and_the_standard_library():
    for path, tree in parse_sources("fm_core").items():
        packages = {module.partition(".")[0] for module in list_imports(tree)}
        assert packages <= {"fm_core", "numpy", *sys.stdlib_module_names}, path


@pytest.mark.parametrize("directory", ["fm_core", "fm_lab", "pages"])
def test_the_server_never_executes_text_or_unpickles(directory):
    for path, tree in parse_sources(directory).items():
        assert not any(module.startswith(("pickle", "plotly.express")) for module in list_imports(tree)), path
        assert not {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & {"eval", "exec"}, path


def test_new_javascript_is_type_checked():
    unchecked = {"exercises", "moving", "player", "plot", "tiles"}  # these predate the checks
    paths = [path for path in (ROOT / "fm_lab").glob("**/web/*.js") if path.stem not in unchecked]
    assert paths
    assert [path.name for path in paths if not path.read_text("utf-8").startswith("// @ts-check\n")] == []


def test_class_names_are_unique():
    trees = parse_sources("fm_core") | parse_sources("fm_lab")
    names = Counter(
        node.name for tree in trees.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
