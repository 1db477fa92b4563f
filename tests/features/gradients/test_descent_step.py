import numpy as np
import pytest

from fm_core import FM, SQUARED
from fm_lab.features.gradients.descent_step import classify_direction, classify_step
from fm_lab.features.gradients.objective import RowObjective


def build_row(w0):
    """Return the objective L = w0² / 2, whose gradient step is w0 ← (1 − η) · w0."""
    return RowObjective(FM(w0, np.zeros(2), np.zeros((2, 1))), np.zeros(2), y=0, loss=SQUARED, beta=0)


@pytest.mark.parametrize(
    ("sign", "learning_rate", "expected_direction", "expected_outcome"),
    [
        (1, 0.5, "descent", "decreased"),
        (1, 2, "descent", "unchanged"),
        (1, 3, "descent", "overshoot"),
        (-1, 0.001, "ascent", "ascent"),
        (0, 0.5, "stationary", "unchanged"),
    ],
)
def test_steps_on_a_parabola_are_classified(sign, learning_rate, expected_direction, expected_outcome):
    row = build_row(w0=1.0)
    update_gradient = sign * row.gradient
    updated = row.apply_update(update_gradient, learning_rate)
    assert classify_direction(row, update_gradient) == expected_direction
    assert classify_step(row, updated, update_gradient, learning_rate) == expected_outcome


def test_an_increase_that_the_exact_step_lacks_is_attributed_to_rounding():
    row = build_row(w0=1.0)
    assert classify_step(row, build_row(w0=1.0001), row.gradient, learning_rate=1e-6) == "rounding"
