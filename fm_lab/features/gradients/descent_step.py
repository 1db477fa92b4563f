"""Classifies the effect on L of one update, whose gradient may contain mistakes."""

from typing import Literal

from fm_core.arrays import Vector
from fm_lab.features.gradients.objective import RowObjective

# These values are text keys in gradients.toml.
type StepDirection = Literal["descent", "ascent", "stationary"]
type StepOutcome = Literal["decreased", "unchanged", "rounding", "ascent", "overshoot"]


def classify_direction(row: RowObjective, update_gradient: Vector) -> StepDirection:
    """Return how L changes, to first order, along −update_gradient."""
    directional_derivative = -float(row.gradient @ update_gradient)
    if directional_derivative == 0:
        return "stationary"
    return "descent" if directional_derivative < 0 else "ascent"


def classify_step(
    before: RowObjective, after: RowObjective, update_gradient: Vector, learning_rate: float
) -> StepOutcome:
    """Return how a step changed L and, for an increase, its cause.

    `after` has the updated parameters, rounded as the worked example stores them.
    """
    if after.value <= before.value:
        return "decreased" if after.value < before.value else "unchanged"
    if before.apply_update(update_gradient, learning_rate).value <= before.value:
        return "rounding"
    return "ascent" if classify_direction(before, update_gradient) == "ascent" else "overshoot"
