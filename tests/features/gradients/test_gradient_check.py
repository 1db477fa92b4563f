import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import parse_settings

from fm_core import FM, LOGISTIC, SQUARED, objective
from fm_core.gradients import flatten, unflatten
from fm_lab.features.gradients.gradient_check import check_gradient
from fm_lab.features.gradients.objective import RowObjective
from fm_lab.features.gradients.operation_count import count_gradient_multiplications
from fm_lab.features.gradients.selection import get_row_objective


@st.composite
def row_objectives(draw):
    """Draw from the whole range of the worked example."""
    n, k = draw(st.integers(2, 8)), draw(st.integers(1, 4))
    elements = st.sampled_from([-10, 0, 1e-4, 10]) | st.floats(-10, 10).map(lambda value: round(value, 4))
    value_count = 1 + 2 * n + n * k
    values = np.array(draw(st.lists(elements, min_size=value_count, max_size=value_count)), float)
    loss, y = draw(st.sampled_from([(SQUARED, 0), (SQUARED, 10), (LOGISTIC, 1), (LOGISTIC, -1)]))
    beta = draw(st.sampled_from([0, 0.05, 1]))
    return RowObjective(FM(*unflatten(values[n:], n, k)), values[:n], y, loss, beta)


@settings(max_examples=100)
@given(row_objectives())
def test_the_correct_formulas_pass_the_check(row):
    check = check_gradient(row)
    assert not check.failed.any()
    assert check.derived == pytest.approx(row.gradient, abs=1e-6)


@given(row_objectives(), st.integers(0, 40), st.floats(-12, 12))
def test_evaluating_along_a_parameter_equals_the_objective(row, index, value):
    theta = flatten(row.model)
    index %= len(theta)
    theta[index] = value
    expected = objective(FM(*unflatten(theta, *row.model.V.shape)), [row.x], [row.y], row.loss, row.beta)
    assert row.evaluate_along_parameter(index, np.array([value])) == pytest.approx([expected], abs=1e-6)


def test_reusing_g_and_s_makes_the_cost_linear_in_n():
    cost, doubled = (count_gradient_multiplications("logistic", n, 4) for n in (500, 1000))
    assert doubled.with_reuse / cost.with_reuse == pytest.approx(2, rel=0.01)
    assert doubled.without_reuse / cost.without_reuse == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("loss_name", ["squared", "logistic"])
def test_batch_evaluation_equals_the_core_objective(loss_name):
    row = get_row_objective(parse_settings("gradients", loss=loss_name, n=7, k=3))
    steps = np.random.default_rng(0).normal(size=(5, len(row.parameters)))
    expected = [row.apply_update(step, 1).value for step in steps]
    assert row.evaluate_batch(row.parameters - steps) == pytest.approx(expected)
