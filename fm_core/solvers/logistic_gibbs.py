"""Gibbs sampling for the logistic loss, by Pólya-Gamma augmentation (Polson, Scott and Windle, 2013).

Give each row a latent ω ~ PG(1, ŷ). Conditional on ω, the likelihood σ(yŷ) is proportional to
exp(−ω(ŷ − y/2ω)² / 2): a squared loss with the target y/2ω, the weight ω and the noise precision α = 1. An
epoch samples every ω, then runs the epoch of the squared loss. The scores remain log-odds.
"""

from dataclasses import replace

import numpy as np

from fm_core.model import FM
from fm_core.solvers.blocks import FeatureBlock
from fm_core.solvers.calibration import ScoreCalibrator
from fm_core.solvers.gibbs import Gibbs
from fm_core.solvers.priors import FieldPriors
from fm_core.solvers.problem import OptimizationProblem
from fm_core.solvers.sampling import sample_polya_gamma

LINEAR_PILOT_EPOCHS = 6
MIN_SHAPE = 0.01
MIN_PRIOR_WIDENING, MAX_PRIOR_WIDENING = 2.5, 16  # with less, V is slow to find pure interactions
MAX_MATRIX_ELEMENTS_PER_ENTRY = 16  # for k = 8, a joint update needs about 5 entries for each feature


class LogisticGibbs(Gibbs):
    """A sampler for the logistic loss."""

    first_relaxation = later_relaxation = 1.8  # ω exceeds the curvature, so even the first steps are short
    starts_at_mode = False  # α is 1 from the first epoch
    extra_rank = 24  # labels determine V less than ratings do, so the samples span more dimensions

    def __init__(self, problem: OptimizationProblem, initial_model: FM, rng: np.random.Generator) -> None:
        super().__init__(problem, initial_model, rng)
        self.calibrator = ScoreCalibrator(len(problem.y), problem.sample_weight, rng)

    def create_priors(self) -> FieldPriors:
        """Widen the prior of V with the variance of the linear model's log-odds.

        Unlike a regression target, log-odds have no observed scale: it ranges from 0 on uninformative
        features to over 10 on nearly separable classes, and the chain alone finds it too slowly.
        """
        problem, widening = self.problem, 1.0
        if problem.k:
            n = problem.X.shape[1]
            constant_model = FM(problem.loss.fit_constant(problem.y), np.zeros(n), np.zeros((n, 0)))
            pilot = LogisticGibbs(replace(problem, k=0), constant_model, self.rng)
            for _ in range(LINEAR_PILOT_EPOCHS):
                pilot.sample_parameters()
            widening = float(
                np.clip(2 * np.var(pilot.target + pilot.residuals), MIN_PRIOR_WIDENING, MAX_PRIOR_WIDENING)
            )
        return FieldPriors(problem, self.layout, widening * problem.factor_variance, pseudo_count_fraction=0)

    def sample_noise_precision(self) -> float:
        """Sample each row's precision ω into `row_weights`, and set its target. α is then 1."""
        scores = (self.target + self.residuals).astype(self.residuals.dtype)
        weights = self.problem.sample_weight
        if weights is None:
            self.row_weights = omega = sample_polya_gamma(self.rng, scores)
        else:
            # A row of weight b has the precision PG(b, ŷ). For a tiny b that is too near 0 to divide by,
            # so a multiple of PG(MIN_SHAPE, ŷ) with the same mean replaces it.
            shape = np.maximum(weights, MIN_SHAPE)
            omega = sample_polya_gamma(self.rng, scores, shape) / shape
            self.row_weights = (weights * omega).astype(scores.dtype)
        self.target = self.problem.y / (2 * omega)
        self.residuals[:] = scores - self.target
        return 1.0

    def is_sampled_jointly(self, block: FeatureBlock) -> bool:
        """Also sample rare features jointly: the latent ω slow the chain, so mixing is worth more here."""
        matrix_elements = len(block.starts) * len(self.theta) ** 2
        is_amortized = matrix_elements <= MAX_MATRIX_ELEMENTS_PER_ENTRY * block.entry_count
        return super().is_sampled_jointly(block) or (is_amortized and self.supports_joint_update(block))

    def commit_epoch(self) -> None:
        super().commit_epoch()
        rows = self.calibrator.rows
        self.calibrator.add_sample(self.target[rows] + self.residuals[rows], self.posterior_mean.sample_count)

    def get_model(self) -> FM:
        if self.cached_model is None:
            w0, w, factors = self.posterior_mean.get_parameters()
            slope, intercept = self.calibrator.fit_line()
            self.cached_model = self.build_model(slope * w0 + intercept, slope * w, slope**0.5 * factors)
        return self.cached_model
