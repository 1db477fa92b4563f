import numpy as np
import pytest
import sympy

from fm_core import LOGISTIC, SQUARED, sigmoid

Y, SCORE = sympy.symbols("y score")


@pytest.mark.parametrize(
    ("loss", "formula"), [(SQUARED, (Y - SCORE) ** 2 / 2), (LOGISTIC, sympy.log(1 + sympy.exp(-Y * SCORE)))]
)
def test_value_derivative_and_curvature_match_sympy(loss, formula):
    curvatures = []
    for y in (-1, 1):
        for score in (-40, -3, 0, 2, 40):
            value, derivative, curvature = (
                float(formula.diff(SCORE, d).subs({Y: y, SCORE: score}).evalf(50)) for d in range(3)
            )
            assert (loss.value(y, score), loss.multiplier(y, score)) == pytest.approx(
                (value, derivative), 1e-14, 0
            )
            curvatures.append(curvature)
    assert max(curvatures) == loss.curvature


def test_extreme_scores_do_not_overflow():
    assert (LOGISTIC.value(1, -1000), LOGISTIC.multiplier(1, -1000)) == (1000, -1)
    assert sigmoid([-1e300, 0, 1e300]).tolist() == [0, 0.5, 1]


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_optimal_constant_has_zero_gradient(loss):
    y = np.array([1.0, 1, 1, -1])
    assert loss.multiplier(y, loss.fit_constant(y)).sum() == pytest.approx(0)
    assert np.isfinite(loss.fit_constant(y[:3]))


@pytest.mark.parametrize(
    ("y", "score", "message"),
    [([0, -1], [0, 0], "both -1 and 0"), ([1, 1], [[0], [0]], "one shape"), (1, np.nan, "score is NaN")],
)
def test_invalid_input_raises_a_descriptive_error(y, score, message):
    for method in (LOGISTIC.value, LOGISTIC.multiplier):
        with pytest.raises(ValueError, match=message):
            method(y, score)
