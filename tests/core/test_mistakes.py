import numpy as np
import pytest

from fm_core import FM, LOGISTIC, SQUARED, derivations, gradient, mistakes, numeric_gradient
from fm_core.formula import FormulaError
from tests.core.oracles import create_symbolic_model, is_zero, to_sympy

LOSSES = {"squared": SQUARED, "logistic": LOGISTIC}
EXAMPLE = derivations.build_model_variables([1, 2, 3], 0, [0, 0, 0], [[1, 2], [3, -1], [2, 1]])
MASKING_INPUTS = ("binary_x", "no_penalty", "theta_one", "one_factor", "positive_label")


def create_inputs(masking_input=None):
    """Return x, the model, y and β: generic values, except for the property `masking_input`."""
    rng = np.random.default_rng(0)
    x = np.array([1.0, 1, 0, 1]) if masking_input == "binary_x" else rng.normal(size=4)
    V = rng.normal(size=(4, 1 if masking_input == "one_factor" else 2))
    model = FM(1 if masking_input == "theta_one" else 0.3, rng.normal(size=4), V)
    return (
        x,
        model,
        1 if masking_input == "positive_label" else -1,
        0 if masking_input == "no_penalty" else 0.2,
    )


def is_gradient_correct(loss, keys, masking_input=None):
    x, model, y, beta = create_inputs(masking_input)
    numeric = numeric_gradient(model, [x], [y], LOSSES[loss], beta)
    variables = derivations.build_model_variables(x, model.w0, model.w, model.V) | {
        "y": y,
        "beta": beta,
        "i": 1,
        "f": 0,
    }
    actual = [
        mistakes.build_gradient_formula(loss, kind, keys).value(**variables)
        for kind in derivations.PARAMETERS
    ]
    return actual == pytest.approx([numeric.w0, numeric.w[1], numeric.V[1, 0]], abs=1e-6)


def test_interaction_mistakes_have_known_values():
    assert {
        key: mistake.incorrect.value(**EXAMPLE) for key, mistake in mistakes.INTERACTION_MISTAKES.items()
    } == {
        "x_unsquared": 69,
        "sum_unsquared": -37,
        "mean_over_f": 22,
        "diagonal_kept": 134,
        "plus_for_minus": 134,
        "half_dropped": 88,
    }


@pytest.mark.parametrize("mistake", mistakes.INTERACTION_MISTAKES.values(), ids=mistakes.INTERACTION_MISTAKES)
def test_interaction_mistake_is_detected_unless_masked(mistake: mistakes.FormulaMistake):
    assert not is_zero(
        to_sympy(mistake.incorrect, create_symbolic_model(2, 2))
        - to_sympy(mistake.correct, create_symbolic_model(2, 2))
    )
    for masking_input in (None, *MASKING_INPUTS):
        x, model, _, _ = create_inputs(masking_input)
        actual = mistake.incorrect.value(**derivations.build_model_variables(x, model.w0, model.w, model.V))
        assert (actual == pytest.approx(model.terms(x).pair.sum())) == (masking_input in mistake.masked_by), (
            masking_input
        )


@pytest.mark.parametrize("loss", LOSSES)
def test_gradient_mistake_is_detected_unless_masked(loss):
    assert is_gradient_correct(loss, [])
    assert not is_gradient_correct(loss, mistakes.list_gradient_mistakes(loss))
    assert len(mistakes.list_gradient_mistakes(loss)) == len(mistakes.GRADIENT_MISTAKES) - 1
    for key in mistakes.list_gradient_mistakes(loss):
        for masking_input in (None, *MASKING_INPUTS):
            is_masked = masking_input in mistakes.GRADIENT_MISTAKES[key].masked_by
            assert is_gradient_correct(loss, [key], masking_input) == is_masked, (key, masking_input)


@pytest.mark.parametrize(
    "mistake", mistakes.UNBOUND_INDEX_MISTAKES.values(), ids=mistakes.UNBOUND_INDEX_MISTAKES
)
def test_unbound_index_raises_formula_error(mistake: mistakes.FormulaMistake):
    assert mistake.correct.value(**EXAMPLE, beta=1) > 0
    with pytest.raises(FormulaError) as caught:
        mistake.incorrect.value(**EXAMPLE, beta=1)
    assert caught.value.code == "unbound_index"


def test_double_sigmoid_compresses_the_probability_range():
    actual = mistakes.SIGMOID_TWICE.incorrect.value(score=np.linspace(-50, 50, 11))
    assert (actual.min(), actual.max()) == pytest.approx((0.5, 0.731), abs=1e-3)


def test_identically_initialized_factors_stay_equal():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9, 4)), rng.normal(size=9)
    for V, expected_equal in [(np.full((4, 2), 0.1), True), (rng.normal(0, 0.1, (4, 2)), False)]:
        for _ in range(5):
            V[:] -= 0.1 * gradient(FM(0, np.zeros(4), V), X, y, SQUARED, 0.1).V
        assert np.allclose(V[:, 0], V[:, 1]) == expected_equal
