"""Marking of outputs that travel as JSON: correct code passes for any seed, and known mistakes are named."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab_submissions import (
    ALTERNATIVE_SOLUTIONS,
    MISTAKE_EDITS,
    edit_solution,
    get_report_texts,
    load_namespace,
)

import fm_core
from fm_lab import i18n
from fm_lab.autograder.cases import decode_arguments
from fm_lab.autograder.execution import run_cases
from fm_lab.autograder.oracles import evaluate_gradients, evaluate_objective
from fm_lab.autograder.stages import STAGES, Mark, generate_cases, mark_outputs


def mark_source(stage_key, source, seed=0):
    cases = json.loads(json.dumps(generate_cases(stage_key, seed)))
    outputs = json.dumps(run_cases(load_namespace(source), cases), allow_nan=False)
    return mark_outputs(stage_key, seed, json.loads(outputs))


@pytest.mark.parametrize(("stage_key", "source"), [(key, "") for key in STAGES] + ALTERNATIVE_SOLUTIONS)
def test_correct_code_passes(stage_key, source):
    for seed in 0, 1, 20231234, 2**64 - 1:
        assert mark_source(stage_key, source, seed) == Mark(True)


@pytest.mark.parametrize(("stage_key", "mistake", "pattern", "replacement"), MISTAKE_EDITS)
def test_known_mistake_is_named(stage_key, mistake, pattern, replacement):
    source = edit_solution(stage_key, pattern, replacement)
    assert mark_source(stage_key, source) == Mark(False, mistake)
    assert not mark_source(stage_key, source, seed=7).is_correct


def test_every_mistake_has_a_test_a_text_and_a_page():
    tested = {edit[1] for edit in MISTAKE_EDITS} | {"quadratic_time", "dense_cost"}  # see test_grader.py
    assert tested == set(i18n.get_entry("en", "lab.mistakes")) == set(get_report_texts()["mistakes"])


def test_unknown_mistake_gets_no_name():
    assert mark_source("fast", edit_solution("fast", "0.5", "0.7")) == Mark(False)


@pytest.mark.parametrize("stage_key", STAGES)
def test_outputs_for_another_seed_fail(stage_key):
    outputs = run_cases(load_namespace(), generate_cases(stage_key, 1))
    assert not mark_outputs(stage_key, 2, outputs).is_correct


@settings(max_examples=15, deadline=None)
@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.just(10**400) | st.text(max_size=3),
        lambda values: (
            st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(["parameters", "history"]), values)
        ),
    )
)
def test_malformed_outputs_are_incorrect(value):
    for stage_key in STAGES:
        assert not mark_outputs(stage_key, 0, value).is_correct
        assert not mark_outputs(stage_key, 0, [value] * len(generate_cases(stage_key, 0))).is_correct
    initialization = [0, [0] * 5, (0.1 * np.eye(5, 3)).tolist()]
    assert not mark_outputs("training", 0, [initialization, value, value]).is_correct


def test_oracles_agree_with_fm_core():
    for case in generate_cases("gradients", 3):
        arguments = decode_arguments(case)
        X, y, w0, w, V, loss_function, beta = arguments.values()
        loss = fm_core.SQUARED if "squared" in loss_function else fm_core.LOGISTIC
        problem = fm_core.FM(w0, w, V), X, y, loss, beta
        assert evaluate_objective(**arguments) == pytest.approx(fm_core.objective(*problem))
        expected = fm_core.gradient(*problem)
        for actual, name in zip(evaluate_gradients(**arguments), ("w0", "w", "V"), strict=True):
            np.testing.assert_allclose(actual, getattr(expected, name), atol=1e-9)
