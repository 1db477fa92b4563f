"""The lab as a Jupyter notebook that needs only NumPy. It contains the autograder and the ratings."""

import base64
import json
import re
from functools import cache
from typing import Any

from fm_lab import i18n
from fm_lab.autograder.stages import STAGES, get_stage_number
from fm_lab.features.lab.listings import STUDENT_CODE_DIRECTORY, build_starter_code, bundle_autograder
from fm_lab.features.lab.ratings_archive import get_ratings_archive
from fm_lab.features.lab.report_texts import build_report_texts
from fm_lab.ui.scene.translator import Translator

GLOSSARY_LINK = re.compile(r"\[([^\]]+)\]\(#term-\w+\)")
SETUP_TEMPLATE = """\
import base64
import sys
import types

SOURCE = r'''{source}'''
TEXTS = {texts!r}
RATINGS = {ratings!r}

fm_autograder = sys.modules["fm_autograder"] = types.ModuleType("fm_autograder")
exec(compile(SOURCE, "fm_autograder.py", "exec"), vars(fm_autograder))
autograder = fm_autograder.Autograder(TEXTS, lambda: base64.b64decode(RATINGS))
"""


def _create_markdown_cell(cell_id: str, *paragraphs: str) -> dict[str, Any]:
    source = GLOSSARY_LINK.sub(r"\1", "\n\n".join(paragraphs))
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": source}


def _create_code_cell(cell_id: str, source: str, **metadata: object) -> dict[str, Any]:
    cell = {"cell_type": "code", "id": cell_id, "metadata": metadata, "source": source.rstrip()}
    return cell | {"execution_count": None, "outputs": []}


def _create_stage_cells(stage_key: str, language: str) -> list[dict[str, Any]]:
    tr, stage = Translator(language, "lab"), Translator(language, f"lab.stages.{stage_key}")
    hints = [
        f"<details><summary>{tr('hint', number=number)}</summary>\n\n{hint}\n\n</details>"
        for number, hint in enumerate(stage.get_entry("hints"), 1)
    ]
    heading = f"## {get_stage_number(stage_key)}. {stage('title')}"
    return [
        _create_markdown_cell(f"{stage_key}-statement", heading, stage("statement"), *hints),
        _create_code_cell(f"{stage_key}-code", build_starter_code(stage_key, language)),
        _create_code_cell(f"{stage_key}-check", f'autograder.check_stage("{stage_key}", globals())'),
    ]


@cache
def build_notebook(language: str) -> bytes:
    """Return the `.ipynb` file, in nbformat 4.5. It contains no reference solution."""
    tr = Translator(language, "lab")
    texts = build_report_texts(
        language, lambda name: "FM Lab → " + i18n.translate(language, f"common.pages.{name}")
    )
    ratings = base64.b64encode(get_ratings_archive()).decode()
    setup = SETUP_TEMPLATE.format(source=bundle_autograder("grader"), texts=texts, ratings=ratings)
    pytorch_source = (STUDENT_CODE_DIRECTORY / "pytorch_model.py").read_text("utf-8")
    cells = [
        _create_markdown_cell("introduction", f"# {tr('question')}", tr("notebook.introduction")),
        _create_code_cell(
            "setup",
            f"# @title {tr('notebook.setup')}\n{setup}",
            jupyter={"source_hidden": True},
            cellView="form",
        ),
        *(cell for stage_key in STAGES for cell in _create_stage_cells(stage_key, language)),
        _create_markdown_cell("pytorch", tr("notebook.pytorch"), f"```python\n{pytorch_source}```"),
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()
