"""The default batch size, learning rate and initial model, derived from the training data."""

import numpy as np

from fm_core.losses import SQUARED
from fm_core.model import FM
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.problem import OptimizationProblem

SGD_DECAY_EPOCHS = 10  # after this many, the default learning rate has fallen by a factor of √2
MAX_SGD_EXCESS_LOSS = 0.015  # as a fraction of the base rate's log loss


def get_default_batch_size(problem: OptimizationProblem, solver: str) -> int:
    """Return the batch size. SGD takes more steps an epoch, since its updates of rare features are small."""
    m = len(problem.y)
    steps_per_epoch = {"sgd": 1024, "adagrad": 32, "adam": 32}.get(solver, 1)
    min_size = min(m, max(16, -(-m // steps_per_epoch)))
    # A last batch of a few rows would end each epoch with a noisy step, so take the size that best fills it.
    return min(range(min_size, min_size + min(min_size // 4, 32) + 1), key=lambda size: -m % size)


def get_default_learning_rate(
    problem: OptimizationProblem, solver: str, hyperparameters: Hyperparameters, completed_epochs: int
) -> float:
    """Return the learning rate, in the parameters' units (see `Descent`); 0 for ALS and Gibbs."""
    if solver == "sgd":
        # SGD is stable below 2 / the objective's maximum curvature: the loss's plus the L2 term's.
        data_curvature = 1 + problem.eigenvalue_bound + problem.mean_squared_norm / hyperparameters.batch_size
        loss_curvature = problem.loss.curvature * data_curvature * max(1, problem.y_scale / problem.y_unit)
        feature_beta = max(hyperparameters.beta / problem.y_unit, hyperparameters.beta_linear)
        l2_curvature = max(hyperparameters.beta_bias, feature_beta / problem.min_x_unit**2)
        # Rare features need a high rate, and the gradient noise of frequent ones needs it to decay.
        rate = 0.9 / (loss_curvature + l2_curvature) / (1 + completed_epochs / SGD_DECAY_EPOCHS) ** 0.5
        return min(rate, get_max_sgd_rate(problem, hyperparameters.batch_size))
    if solver == "adam":  # its step size does not decay, so noisier batches need a lower learning rate
        batch_ratio = min(1, hyperparameters.batch_size / get_default_batch_size(problem, solver))
        return 0.02 * (batch_ratio / problem.mean_squared_norm) ** 0.5
    if solver == "adagrad":
        # Its first steps have full size, and batches without the minority class all push the scores one way.
        minority_rate = 1.0 if problem.loss is SQUARED else (1 - abs(float(problem.y.mean()))) / 2
        minority_rows_per_batch = max(minority_rate, 1 / len(problem.y)) * hyperparameters.batch_size
        return 0.25 * (min(1, minority_rows_per_batch) / problem.mean_squared_norm) ** 0.5
    return 0.0


def get_max_sgd_rate(problem: OptimizationProblem, batch_size: int) -> float:
    """Return the learning rate at which gradient noise adds MAX_SGD_EXCESS_LOSS to the base rate's log loss.

    At a constant rate η, SGD settles η · E‖row gradient‖² / (4 · batch_size) above the minimum. Regression
    has no such limit: its gradient noise shrinks with the residuals.
    """
    if problem.loss is SQUARED:
        return np.inf
    y, loss = problem.y, problem.loss
    base_score = loss.fit_constant(y)
    gradient_variance = np.mean(loss.multiplier(y, base_score) ** 2) * (1 + problem.mean_squared_norm)
    return float(MAX_SGD_EXCESS_LOSS * loss.value(y, base_score).mean() * 4 * batch_size / gradient_variance)


def get_default_init_scale(problem: OptimizationProblem, solver: str) -> float:
    """Return V's initial standard deviation, at which the interaction term is a small part of the score.

    A constant target gives 0: the initial bias is then exact, and any other V would only add error.
    """
    if problem.has_constant_target:
        return 0.0
    fraction = 1.0 if solver == "gibbs" else 0.4
    return fraction * (problem.y_scale * problem.factor_variance) ** 0.5


def initialize_model(
    problem: OptimizationProblem, init_scale: float, rescale: bool, rng: np.random.Generator
) -> FM:
    """Return an FM with w₀ at the best constant, w = 0 and V random. Features in no row get V = 0."""
    n = problem.X.shape[1]
    scales = init_scale * (problem.feature_counts > 0) / (problem.x_unit if rescale else 1.0)
    V = scales[:, None] * rng.standard_normal((n, problem.k))
    return FM(problem.loss.fit_constant(problem.y, problem.sample_weight), np.zeros(n), V)
