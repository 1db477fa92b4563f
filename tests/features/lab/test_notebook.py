"""The downloadable notebook."""

import ast
import json
import subprocess
import sys
from collections import Counter

import pytest

from fm_lab import i18n
from fm_lab.autograder.stages import STAGES
from fm_lab.features.lab.listings import bundle_autograder, get_solution
from fm_lab.features.lab.notebook import build_notebook


def test_solved_notebook_passes_every_stage_without_fm_lab(tmp_path):
    script = "import sys\nsys.modules.update(fm_lab=None, fm_core=None, pandas=None)\n"
    for cell in json.loads(build_notebook("zh"))["cells"]:
        stage_key, _, kind = cell["id"].partition("-")
        if kind == "check":
            script += f"report = {cell['source']}\nassert report.passed, report\n"
        elif cell["cell_type"] == "code":
            script += (get_solution(stage_key) if kind == "code" else cell["source"]) + "\n"
    (path := tmp_path / "solved.py").write_text(script + "print(report)", "utf-8")
    result = subprocess.run([sys.executable, "-X", "utf8", path], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("★") == 24


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_notebook_has_no_solution_and_runs_on_python_3_11(language):
    cells = json.loads(build_notebook(language))["cells"]
    for cell in cells:
        if cell["cell_type"] == "code":
            ast.parse(cell["source"], feature_version=(3, 11))
        assert "#term-" not in cell["source"]
    ast.parse(bundle_autograder("grader"), feature_version=(3, 11))
    assert sum(
        "raise NotImplementedError" in cell["source"] for cell in cells if cell["id"].endswith("-code")
    ) == len(STAGES)
    assert "nn.Embedding" in cells[-1]["source"]


def test_bundle_defines_each_name_once_and_imports_only_numpy():
    tree = ast.parse(bundle_autograder("worker_session"))
    names = Counter(node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    names.update(
        name.id
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        for name in ast.walk(target)
        if isinstance(name, ast.Name)
    )
    assert max(names.values()) == 1
    modules = {node.module for node in tree.body if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in tree.body if isinstance(node, ast.Import) for alias in node.names}
    assert {module.partition(".")[0] for module in modules} - sys.stdlib_module_names == {"numpy"}
