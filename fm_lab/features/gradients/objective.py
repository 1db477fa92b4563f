"""The objective L = loss + L2 term on a single row.

Every vector over the parameters is in the order of `flatten`: w₀, then w, then V row by row.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fm_core import FM, Loss, gradient, objective, score_gradient
from fm_core.arrays import Matrix, Vector
from fm_core.derivations import build_model_variables
from fm_core.gradients import flatten, unflatten


@dataclass(frozen=True)
class RowObjective:
    model: FM
    x: Vector
    y: float
    loss: Loss
    beta: float

    @cached_property
    def parameters(self) -> Vector:
        return flatten(self.model)

    @cached_property
    def score(self) -> float:
        return float(self.model.score([self.x])[0])

    @cached_property
    def value(self) -> float:
        """L."""
        return objective(self.model, [self.x], [self.y], self.loss, self.beta)

    @cached_property
    def loss_value(self) -> float:
        """L without the L2 term."""
        return float(self.loss.value(self.y, self.score))

    @cached_property
    def loss_derivative(self) -> float:
        """g = ∂loss/∂ŷ."""
        return float(self.loss.multiplier(self.y, self.score))

    @cached_property
    def score_gradient(self) -> Vector:
        """∂ŷ/∂θ for every parameter θ."""
        return flatten(score_gradient(self.model, self.x))

    @cached_property
    def gradient(self) -> Vector:
        """∂L/∂θ for every parameter θ, from fm_core."""
        return flatten(gradient(self.model, [self.x], [self.y], self.loss, self.beta))

    @cached_property
    def variables(self) -> dict[str, Any]:
        """The values of the variables in the gradient's formulas."""
        model = self.model
        return build_model_variables(self.x, model.w0, model.w, model.V) | {"y": self.y, "beta": self.beta}

    def get_parameter_index(self, kind: str, i: int, f: int) -> int:
        """Return the index in `parameters` of w0, w[i] or v[i, f], for `kind` "w0", "w" or "v"."""
        return {"w0": 0, "w": 1 + i, "v": 1 + self.model.n + i * self.model.k + f}[kind]

    def evaluate_batch(self, parameter_rows: Matrix) -> Vector:
        """Return L for each row of `parameter_rows`. One call costs about as much as one `value`."""
        n, k = self.model.V.shape
        w0, w, V = parameter_rows[:, 0], parameter_rows[:, 1 : n + 1], parameter_rows[:, n + 1 :]
        products = V.reshape(-1, n, k) * self.x[:, None]
        interactions = (products.sum(axis=1) ** 2 - (products**2).sum(axis=1)).sum(axis=1) / 2
        scores = w0 + (w * self.x).sum(axis=1) + interactions
        return self.loss.value(self.y, scores) + self.beta / 2 * (parameter_rows**2).sum(axis=1)

    def evaluate_along_parameter(self, parameter_index: int, values: Vector) -> Vector:
        """Return L as one parameter takes each of `values`."""
        parameter_rows = np.tile(self.parameters, (len(values), 1))
        parameter_rows[:, parameter_index] = values
        return self.evaluate_batch(parameter_rows)

    def apply_update(self, update_gradient: Vector, learning_rate: float) -> RowObjective:
        """Return the objective after θ ← θ − learning_rate · update_gradient."""
        parameters = self.parameters - learning_rate * update_gradient
        return replace(self, model=FM(*unflatten(parameters, *self.model.V.shape)))
