"""Detects that a gradient solver has diverged, at a cost that does not depend on n."""

from typing import NamedTuple

import numpy as np

from fm_core.arrays import Vector
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.parameter_table import ParameterTable
from fm_core.solvers.problem import OptimizationProblem

DIVERGENCE_FACTOR = 5  # an epoch has diverged if it ends at this multiple of the initial objective
MAX_MONITORED_ROWS = 2048  # the sample on which that objective is evaluated, excluding outliers
OUTLIER_FACTOR = 10  # an outlying row or gradient has this multiple of the rows' mean squared norm


class ObjectiveTerms(NamedTuple):
    """A model's objective as a function of the betas, which may change between two steps."""

    mean_loss: float
    squared_norms: Vector  # of V, w and w₀

    def evaluate(self, hyperparameters: Hyperparameters) -> float:
        return self.mean_loss + float(self.squared_norms @ hyperparameters.betas) / 2


class DivergenceMonitor:
    """Compares the objective between epochs, since Adam and Adagrad diverge without overflowing."""

    def __init__(self, problem: OptimizationProblem, parameters: ParameterTable) -> None:
        row_count = len(problem.y)
        indices = np.linspace(0, row_count - 1, min(row_count, MAX_MONITORED_ROWS)).astype(np.intp)
        X, features = problem.X[indices].compact()
        squared_norms = X**2 @ problem.x_unit[features] ** -2.0
        max_squared_norm = OUTLIER_FACTOR * max(problem.mean_squared_norm, float(squared_norms.min()))
        self.problem, self.sample = problem, problem.select_rows(indices[squared_norms <= max_squared_norm])
        self.initial_terms = self.previous_terms = self._compute_terms(parameters)

    def detect_divergence(self, parameters: ParameterTable, hyperparameters: Hyperparameters) -> float | None:
        """At the end of an epoch, return the objective if training has diverged, and otherwise None."""
        terms = self._compute_terms(parameters)
        value = terms.evaluate(hyperparameters)
        if (
            value > DIVERGENCE_FACTOR * self.problem.y_scale**2 / 2
            and value > DIVERGENCE_FACTOR * self.initial_terms.evaluate(hyperparameters)
            and value > self.previous_terms.evaluate(hyperparameters)
        ):
            return value
        self.previous_terms = terms
        return None

    def _compute_terms(self, parameters: ParameterTable) -> ObjectiveTerms:
        sample, (X, features) = self.sample, self.sample.X.compact()
        losses = sample.loss.value(sample.y, parameters.build_model(features).score(X))
        return ObjectiveTerms(
            float(np.average(losses, weights=sample.sample_weight)),
            parameters.compute_squared_norms(self.problem.occurring_features),
        )
