"""Compares the gradient from the derived formulas, optionally with mistakes, with finite differences."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fm_core import FM
from fm_core.arrays import Vector
from fm_core.formula import Formula
from fm_core.mistakes import build_gradient_formula
from fm_lab.features.gradients.objective import RowObjective

EPSILON = 1e-6  # the step of the central difference

# For each kind of parameter, the comprehension clause that enumerates those parameters.
_INDEX_CLAUSES = {
    "w0": "for i in range(1)",
    "w": "for i in range(n)",
    "v": "for i in range(n) for f in range(k)",
}


@dataclass(frozen=True)
class GradientCheck:
    """Each vector has one entry for each parameter."""

    derived: Vector
    numeric: Vector
    tolerance: Vector  # a bound on the error of `numeric`

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.abs(self.derived - self.numeric) > self.tolerance


@cache
def _build_sum_over_parameters(expression: str, kind: str) -> Formula:
    """Return a sum whose terms are `expression` for each parameter of this `kind`."""
    return Formula(f"sum({expression} {_INDEX_CLAUSES[kind]})")


def derive_gradient(row: RowObjective, mistakes: Collection[str] = ()) -> Vector:
    """Return the gradient that the derived formulas give with `mistakes`, keys of GRADIENT_MISTAKES."""
    formulas = (
        _build_sum_over_parameters(build_gradient_formula(row.loss.name, kind, mistakes).text, kind)
        for kind in _INDEX_CLAUSES
    )
    return np.concatenate([formula.terms(**row.variables).ravel() for formula in formulas])


def compute_finite_differences(row: RowObjective) -> Vector:
    """Return (L(θ + ε) − L(θ − ε)) / 2ε for every parameter θ."""
    offsets = EPSILON * np.eye(len(row.parameters))
    differences = row.evaluate_batch(row.parameters + offsets) - row.evaluate_batch(row.parameters - offsets)
    return differences / (2 * EPSILON)


def check_gradient(row: RowObjective, mistakes: Collection[str] = ()) -> GradientCheck:
    """Compare `derive_gradient(row, mistakes)` with central differences."""
    model, x = row.model, row.x
    numeric = compute_finite_differences(row)
    # A central difference has the rounding error of L divided by ε, and a truncation error of order ε².
    term_magnitude = FM(abs(model.w0), abs(model.w), abs(model.V)).score([abs(x)])[0] + np.sum(
        x**2 @ model.V**2
    )
    objective_error = 8 * np.finfo(float).eps * (row.value + abs(row.loss_derivative) * term_magnitude)
    truncation_error = EPSILON**2 * np.abs(row.score_gradient) ** 3 / 50
    tolerance = 1e-7 * (1 + np.abs(numeric)) + objective_error / EPSILON + truncation_error
    return GradientCheck(derive_gradient(row, mistakes), numeric, tolerance)
