"""The source code that the lab serves: starter code, reference solutions and the autograder."""

import ast
import re
import textwrap
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from fm_lab import autograder, i18n
from fm_lab.autograder.stages import STAGES

STUDENT_CODE_DIRECTORY = Path(__file__).parent / "student_code"
NUMPY_IMPORT = "import numpy as np"
AUTOGRADER_IMPORT = re.compile(r"^from fm_lab\.autograder\.(\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)


@cache
def _read_definitions() -> dict[str, str]:
    """Return the source of each top-level function and constant of solutions.py."""
    source = (STUDENT_CODE_DIRECTORY / "solutions.py").read_text("utf-8")
    return {
        node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node.targets[0]): (
            ast.get_source_segment(source, node) or ""
        )
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.Assign)
    }


def _join_definitions(definitions: list[str]) -> str:
    return "\n\n\n".join([NUMPY_IMPORT, *definitions]) + "\n"


def get_solution(stage_key: str) -> str:
    """Return the reference solution. The browser gets it only from the route in routes.py."""
    return _join_definitions([_read_definitions()[name] for name in STAGES[stage_key].definitions])


def build_starter_code(stage_key: str, language: str) -> str:
    """Return the solution with each function's body replaced by its docstring and a `raise`."""
    definitions = []
    for name in STAGES[stage_key].definitions:
        source, description = _read_definitions()[name], i18n.translate(language, f"lab.definitions.{name}")
        if source.startswith("def "):
            signature = source.partition(":\n")[0]
            body = textwrap.indent(f'"""{description}"""\nraise NotImplementedError', "    ")
            definitions.append(f"{signature}:\n{body}")
        else:
            definitions.append(f"# {description}\n{source}")
    return _join_definitions(definitions)


@cache
def bundle_autograder(entry_module: str) -> str:
    """Return `entry_module` and the modules of `fm_lab.autograder` that it needs, as one module."""
    directory = Path(autograder.__file__).parent
    sources: dict[str, str] = {}
    pending = [entry_module]
    while pending:
        if (name := pending.pop()) not in sources:
            sources[name] = (directory / f"{name}.py").read_text("utf-8")
            pending += AUTOGRADER_IMPORT.findall(sources[name])
    order = TopologicalSorter({name: AUTOGRADER_IMPORT.findall(source) for name, source in sources.items()})
    return "\n\n".join(AUTOGRADER_IMPORT.sub("", sources[name]) for name in order.static_order())
