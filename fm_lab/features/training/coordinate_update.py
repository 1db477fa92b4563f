"""One coordinate update of ALS or Gibbs sampling, for the slow-motion view.

ŷ is linear in a single parameter θ, with h = ∂ŷ/∂θ. Along θ, the objective is therefore a parabola, or for
ALS with the logistic loss is bounded above by one. ALS moves θ to its minimum; Gibbs sampling draws near it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fm_core import FM, SQUARED, SparseRows, Trainer
from fm_core.arrays import Vector
from fm_core.datasets import Dataset
from fm_core.solvers.gibbs import Gibbs

PLOT_POINT_COUNT = 41
MIN_ALS_PLOT_RADIUS = 0.25
FINITE_DIFFERENCE_STEP = 1e-5


class GibbsTerms(NamedTuple):
    noise_precision: float  # α
    prior_precision: float  # τ
    prior_mean: float  # μ
    draw: float


class CoordinateUpdate(NamedTuple):
    """Values of the objective are relative to its value at `theta`."""

    parameter: str  # LaTeX
    row_count: int  # the training rows that contain the parameter's feature
    theta: float
    derivative: float
    curvature: float
    is_bound: bool  # the parabola is an upper bound on the objective, and not equal to it
    numerical_derivative: float
    objective_at_minimum: float  # from the model's scores, and not from the parabola
    plot_thetas: Vector
    plot_objectives: Vector
    gibbs: GibbsTerms | None = None

    @property
    def minimum(self) -> float:
        return self.theta - self.derivative / self.curvature

    def evaluate_parabola[T: (float, Vector)](self, theta: T) -> T:
        return self.derivative * (theta - self.theta) + self.curvature / 2 * (theta - self.theta) ** 2


@dataclass
class _Coordinate:
    """θ = v_{i,1} for i = `feature`, or w_i in a linear model, with the rows that contain that feature."""

    model: FM
    X: SparseRows
    feature: int

    def __post_init__(self) -> None:
        column = (self.X @ (np.arange(self.model.n) == self.feature)[:, None].astype(float))[:, 0]
        self.rows = np.flatnonzero(column)
        self._X_rows, x = self.X[self.rows], column[self.rows]
        self.theta = float(self.model.V[self.feature, 0] if self.model.k else self.model.w[self.feature])
        self.scores = self.model.score(self._X_rows)
        self.h = x * ((self._X_rows @ self.model.V)[:, 0] - self.theta * x) if self.model.k else x

    def compute_scores(self, theta: float) -> Vector:
        model = self.model.copy()
        (model.V[:, 0] if model.k else model.w)[self.feature] = theta
        return model.score(self._X_rows)

    def create_update(
        self,
        compute_objective: Callable[[Vector, float], float],
        derivative: float,
        curvature: float,
        min_plot_radius: float,
        is_bound: bool = False,
    ) -> CoordinateUpdate:
        """`compute_objective(scores, theta)` may omit the terms that do not depend on θ."""
        baseline = compute_objective(self.scores, self.theta)

        def compute_change(theta: float) -> float:
            return compute_objective(self.compute_scores(theta), theta) - baseline

        minimum = self.theta - derivative / curvature
        radius = max(1.5 * abs(minimum - self.theta), min_plot_radius)
        thetas = np.linspace(minimum - radius, minimum + radius, PLOT_POINT_COUNT)
        objectives = [compute_objective(self.scores + self.h * (t - self.theta), t) for t in thetas]
        step = FINITE_DIFFERENCE_STEP * max(1, abs(self.theta))
        return CoordinateUpdate(
            f"v_{{{self.feature + 1},1}}" if self.model.k else f"w_{{{self.feature + 1}}}",
            len(self.rows),
            self.theta,
            derivative,
            curvature,
            is_bound,
            (compute_change(self.theta + step) - compute_change(self.theta - step)) / (2 * step),
            compute_change(minimum),
            thetas,
            np.array(objectives) - baseline,
        )


def trace_als_update(trainer: Trainer, data: Dataset, feature: int) -> CoordinateUpdate:
    """Return the update of one parameter of `feature`, from the trainer's current model."""
    coordinate, loss, m = _Coordinate(trainer.model, data.X, feature), data.loss, len(data.y)
    y, h = data.y[coordinate.rows], coordinate.h
    beta = trainer.beta if trainer.k else trainer.beta_linear
    derivative = loss.multiplier(y, coordinate.scores) @ h / m + beta * coordinate.theta
    curvature = loss.curvature * (h @ h) / m + beta
    return coordinate.create_update(
        lambda scores, theta: float(loss.value(y, scores).sum() / m + beta / 2 * theta**2),
        float(derivative),
        float(curvature) or 1.0,  # with h = 0 and β = 0 the derivative is 0 too, and θ stays
        MIN_ALS_PLOT_RADIUS,
        is_bound=loss is not SQUARED or curvature == 0,
    )


def trace_gibbs_update(sampler: Gibbs, feature: int) -> CoordinateUpdate:
    """Return the conditional distribution of one parameter of `feature` in the sampler's current sample.

    The objective is −ln p(θ | all else). This draws α or the rows' ω from `sampler`, so pass a copy.
    """
    alpha = sampler.sample_noise_precision() / sampler.y_scale**2
    sample = sampler.build_model(sampler.w0, sampler.theta[0], sampler.theta[1:])
    coordinate, priors = _Coordinate(sample, sampler.problem.X, feature), sampler.priors
    index = min(sample.k, 1), int(np.flatnonzero(sampler.layout.columns == feature)[0])
    tau = float(priors.broadcast_to_features(priors.precision)[index] / sampler.units[index] ** 2)
    mu = float(priors.broadcast_to_features(priors.mean)[index] * sampler.units[index])
    target, h = sampler.target[coordinate.rows], coordinate.h
    omega = np.ones(len(h)) if sampler.row_weights is None else sampler.row_weights[coordinate.rows]
    weights = alpha * omega.astype(float)
    curvature = float(weights @ h**2 + tau)
    update = coordinate.create_update(
        lambda scores, theta: float(weights @ (scores - target) ** 2 + tau * (theta - mu) ** 2) / 2,
        float(weights @ ((coordinate.scores - target) * h) + tau * (coordinate.theta - mu)),
        curvature,
        min_plot_radius=4 / curvature**0.5,
    )
    draw = sampler.rng.normal(update.minimum, curvature**-0.5)
    return update._replace(gibbs=GibbsTerms(float(alpha), tau, mu, draw))
