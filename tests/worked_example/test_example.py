import json
import math

import numpy as np
import pytest
from scenes import open_scene, parse_settings, run_action

from fm_core import FM
from fm_lab.worked_example.example import get_example, is_within_limit
from fm_lab.worked_example.settings import BETA, W0, N, X


def list_cell_values(**query):
    return [cell["value"] for cell in open_scene("model", **query).select(".fm-grid input")]


def test_the_default_example_masks_no_mistake():
    x = X.default[: N.default]
    assert len(x) >= 4
    assert x.count(0) == 1
    assert len(set(x) - {0, 1}) == 1
    assert W0.default != (1,)
    assert BETA.default != 0


def test_randomize_is_stored_in_the_link_and_reset_clears_it():
    query = run_action("model", "randomize")
    assert list_cell_values(**query) != list_cell_values()
    reset = open_scene("model", **query).select_one(".fm-editor button[data-set]")
    changes = json.loads(reset["data-set"])
    assert set(query) <= set(changes)
    assert set(changes.values()) == {None}


def test_shrinking_n_and_restoring_it_keeps_the_values():
    query = parse_settings("model", n=2, x="1_2_3_4").to_query()
    assert len(list_cell_values(**query)) == 2 * 4 + 1
    assert list_cell_values(**query | {"n": 4}) == list_cell_values(x="1_2_3_4")


def test_each_cell_edits_the_parameter_that_it_names():
    cell = open_scene("model", k=3).select_one('[aria-label="v₂,₃"]')
    model = get_example(parse_settings("model", k=3, **{cell["data-setting"]: 7})).model
    assert np.argwhere(model.V == 7).tolist() == [[1, 2]]


@pytest.mark.parametrize(("value", "expected"), [(-10, True), (10.0001, False), (math.nan, False)])
def test_the_limit_applies_to_every_factor(value, expected):
    model = FM(0, np.zeros(2), np.zeros((2, 1)))
    model.V[-1, -1] = value
    assert is_within_limit(model) is expected
