"""The pilot run: a few epochs of Gibbs sampling that estimate the default L2 coefficients.

No constant is adequate: noisy ratings need 100 times the coefficient that clean data needs. But L2
regularization is a normal prior, with λ = mβ = noise variance / parameter variance, and Gibbs sampling
estimates both variances.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fm_core.arrays import Vector
from fm_core.defaults import get_default_init_scale, initialize_model
from fm_core.losses import SQUARED
from fm_core.model import FM
from fm_core.solvers.als import ALS
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.blocks import is_wide
from fm_core.solvers.gibbs import Gibbs
from fm_core.solvers.problem import OptimizationProblem

MIN_PILOT_EPOCHS, MAX_PILOT_EPOCHS = 4, 12
PILOT_TOLERANCE = 0.05  # the relative fall of the noise variance in an epoch, below which the pilot run stops
MAX_CONVERGED_NOISE_VARIANCE = 0.9  # of the target's; above it, V may not have left its saddle point at 0 yet
HOLDOUT_FRACTION, MIN_HOLDOUT_ROWS, HOLDOUT_EPOCHS = 0.1, 200, 10
LAMBDA_FACTOR, MAX_LAMBDA_TRIALS = 4, 3
PILOT_K = 8
MAX_CLASS_RATIO = 9  # majority rows for each minority row, in the pilot run of a classification problem
LOSS_TOLERANCE = 0.01  # of the base rate's log loss: a smaller estimated gain does not raise beta_linear


class PilotResult(NamedTuple):
    lambdas: dict[str, float]  # λ = mβ, for each of beta, beta_linear and beta_bias
    model: FM | None  # the last sample, with up to PILOT_K factors, if it fits the problem's own targets


def run_pilot(problem: OptimizationProblem, seed: int) -> PilotResult:
    """Estimate the L2 coefficients for the training rows."""
    rng, is_regression = np.random.default_rng(seed), problem.loss is SQUARED
    pilot = problem if is_regression else downsample_majority_class(problem, rng)
    pilot = replace(pilot, loss=SQUARED, k=min(problem.k, PILOT_K))
    model = None
    if is_wide(pilot.X):  # so few rows would leave the variances near their priors
        variances = 0.5, 0.5 / pilot.mean_squared_norm, pilot.factor_variance
    else:
        sampler = sample_until_converged(pilot, rng)
        variances = sampler.estimate_variances()
        if is_regression and not problem.has_constant_target:
            model = sampler.build_model(*sampler.compute_denoised_sample())
    noise_variance, linear_variance, factor_variance = variances

    # A point estimate of V overfits more than a posterior mean does, so its λ is doubled.
    lambda_factors = 2 * noise_variance / factor_variance * pilot.y_scale
    lambda_linear = noise_variance / linear_variance
    if not is_regression:  # the log-odds are about 2ŷ / (the noise variance in the labels' units)
        lambda_factors /= 2
        lambda_linear = select_linear_lambda(problem, lambda_linear * noise_variance * pilot.y_scale**2 / 4)
        lambda_factors = select_factor_lambda(problem, lambda_factors, lambda_linear, rng)
    return PilotResult({"beta": lambda_factors, "beta_linear": lambda_linear, "beta_bias": 0.0}, model)


def sample_until_converged(problem: OptimizationProblem, rng: np.random.Generator) -> Gibbs:
    """Return a sampler whose noise variance has stopped falling, or that has run MAX_PILOT_EPOCHS."""
    initial_model = initialize_model(problem, get_default_init_scale(problem, "gibbs"), True, rng)
    sampler, previous_variance = Gibbs(problem, initial_model, rng), np.inf
    for epoch in range(1, MAX_PILOT_EPOCHS + 1):
        sampler.sample_parameters()
        variance = sampler.estimate_noise_variance()
        has_converged = (1 - PILOT_TOLERANCE) * previous_variance < variance < MAX_CONVERGED_NOISE_VARIANCE
        if epoch >= MIN_PILOT_EPOCHS and has_converged:
            break
        previous_variance = variance
    return sampler


def select_factor_lambda(
    problem: OptimizationProblem, max_lambda: float, lambda_linear: float, rng: np.random.Generator
) -> float:
    """Divide `max_lambda`, the λ of V, by LAMBDA_FACTOR for as long as the held-out log loss of ALS falls.

    The pilot run's least squares count a score beyond its label as noise, so they overestimate λ where the
    classes are nearly separable.
    """
    indices, holdout_count = rng.permutation(len(problem.y)), int(HOLDOUT_FRACTION * len(problem.y))
    if problem.k == 0 or holdout_count < MIN_HOLDOUT_ROWS:
        return max_lambda
    holdout, training = (problem.select_rows(np.sort(part)) for part in np.split(indices, [holdout_count]))
    training, m = replace(training, k=min(problem.k, PILOT_K)), len(training.y)
    initial_model = initialize_model(training, get_default_init_scale(training, "als"), True, rng)

    def compute_holdout_losses(candidate: float) -> Vector:
        solver = ALS(training, initial_model)
        for _ in range(HOLDOUT_EPOCHS):
            solver.step(Hyperparameters(candidate / m, lambda_linear / m, 0.0, 0.0, m, is_default_rate=True))
        losses = problem.loss.value(holdout.y, solver.get_model().score(holdout.X))
        return losses if holdout.sample_weight is None else losses * holdout.sample_weight

    best_lambda, best_losses = max_lambda, compute_holdout_losses(max_lambda)
    for _ in range(MAX_LAMBDA_TRIALS):
        losses = compute_holdout_losses(best_lambda / LAMBDA_FACTOR)
        gains = best_losses - losses
        if gains.mean() <= gains.std() / holdout_count**0.5:  # one standard error
            break
        best_lambda, best_losses = best_lambda / LAMBDA_FACTOR, losses
    return best_lambda


def downsample_majority_class(problem: OptimizationProblem, rng: np.random.Generator) -> OptimizationProblem:
    """Return `problem` with at most MAX_CLASS_RATIO majority rows for each minority row.

    The pilot run fits the labels by least squares. When nearly all labels are equal, it interpolates the few
    others, and its noise variance collapses. Downsampling a class changes only w₀ in the log-odds, so the
    variances of w and V carry over to all the rows.
    """
    minority, majority = sorted((np.flatnonzero(problem.y == label) for label in (-1, 1)), key=len)
    sample_size = MAX_CLASS_RATIO * len(minority)
    if not 0 < sample_size < len(majority):
        return problem
    indices = np.sort(np.r_[minority, rng.choice(majority, sample_size, replace=False)])
    return problem.select_rows(indices)


def select_linear_lambda(problem: OptimizationProblem, min_lambda: float) -> float:
    """Return the least λ ≥ `min_lambda` for w whose estimated held-out log loss is near the minimum.

    With many rare features the pilot run stays near its initial variance of w, which overfits weak signals.
    The estimate is Mallows's C_p for one Newton step from the base rate, with a diagonal Hessian: the change
    in the training loss, plus the effective degrees of freedom.
    """
    X, y, loss = problem.X, problem.y, problem.loss
    weights = np.ones(len(y)) if problem.sample_weight is None else problem.sample_weight
    base_score = loss.fit_constant(y, problem.sample_weight)
    base_rate = float(loss.to_prediction(np.array(base_score)))
    gradients = X.T @ (weights * loss.multiplier(y, base_score)) / problem.x_scale
    curvatures, gradient_variances = (
        base_rate * (1 - base_rate) * np.bincount(X.columns, (weights**power).repeat(X.lengths), X.shape[1])
        for power in (1, 2)
    )

    def estimate_loss_change(candidate: float) -> float:
        w = -gradients / (curvatures + candidate)
        degrees_of_freedom = np.sum(gradient_variances / (curvatures + candidate))
        return float(gradients @ w + curvatures @ w**2 / 2 + degrees_of_freedom)

    candidates = min_lambda * 2 ** np.arange(0, 20, 0.5)
    changes = np.array([estimate_loss_change(candidate) for candidate in candidates])
    tolerance = LOSS_TOLERANCE * weights @ loss.value(y, base_score)
    return float(candidates[changes <= changes.min() + tolerance][0])
