"""The documented Python names exist, and the examples in the docs run."""

import dataclasses
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import fm_core
from fm_core.datasets import Dataset, plane, planted
from fm_lab.data.movielens import movielens
from fm_lab.tables import BadInput, read_table

DOCS = Path(__file__).parents[2] / "docs"
RELEASED_NAMES = """
FM GRADIENT_SOLVERS LOGISTIC SOLVERS SQUARED Diverged Formula FormulaError Gradient Loss SparseRows Terms
Trainer auc gradient log_loss numeric_gradient objective pair_term pair_term_naive penalty rmse roc_curve
score_gradient sigmoid
"""


def read_examples(document):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / document).read_text("utf-8"), re.M | re.S)


def test_fm_core_exports_the_released_names():
    assert set(RELEASED_NAMES.split()) <= set(fm_core.__all__)


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        (planted, "two_classes stretch rows noise seed"),
        (plane, "shape bins rows noise seed"),
        (movielens, "liked fewest"),
    ],
)
def test_downloaded_scripts_find_their_keywords(function, keywords):
    assert set(keywords.split()) <= set(inspect.signature(function).parameters)


def test_dataset_keeps_its_fields():
    assert [field.name for field in dataclasses.fields(Dataset)][:6] == [
        "X",
        "y",
        "X_validation",
        "y_validation",
        "loss",
        "fields",
    ]


def test_formula_examples_run():
    value_example, error_example = read_examples("formulas.md")
    exec(value_example, {})
    exec(error_example + "else:\n    raise AssertionError('no FormulaError')", {})


def test_file_example_predicts_the_ratings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(user, item, 1 + user % 3 + item % 2) for user in range(12) for item in range(10)]
    lines = [f"u{user},i{item},{rating},{index}" for index, (user, item, rating) in enumerate(rows)]
    Path("ratings.csv").write_text("\n".join(["user,item,rating,timestamp", *lines]))
    namespace = {}
    exec(read_examples("files.md")[0], namespace)
    predictions = namespace["model"].predict(namespace["table"])
    np.testing.assert_allclose(predictions, [rating for *_, rating in rows], atol=0.2)


def test_bad_input_has_a_stable_code_and_both_languages():
    with pytest.raises(BadInput) as raised:
        read_table(b"", "empty.csv")
    note = raised.value.note
    assert note.code == "empty"
    assert "empty.csv" in note.say("en")
    assert note.say("zh") != note.say("en")
