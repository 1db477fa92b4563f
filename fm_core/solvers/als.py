"""Alternating least squares (ALS): coordinate descent with a closed-form step.

ŷ is linear in any single parameter θ, with partial derivative h = ∂ŷ/∂θ. Along θ, the objective is therefore
a parabola for the squared loss, and bounded above by one for the logistic loss. That parabola's minimum is

    θ ← θ − (mean(g·h) + βθ) / (c·mean(h²) + β)

where c is the loss's maximum curvature. With each row's residual e = g / c, and λ = mβ / c, that is

    θ ← θ − (Σ e·h + λθ) / (Σ h² + λ)  =  θ − derivative / curvature

and each e then changes by h times the step. The sums run over the rows that contain θ's feature, so an epoch
costs O(k · nnz). Features that share no row are independent, and are updated together as a block.
If the rows have weights ω, each term of both sums is multiplied by its row's ω.
"""

from typing import NamedTuple

import numpy as np

from fm_core.arrays import Matrix, Vector
from fm_core.losses import SQUARED
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.blocks import FeatureBlock
from fm_core.solvers.coordinate_solver import CoordinateSolver

MAX_LAMBDA = 1e24  # keeps λθ within the range of float32


class UpdateTerms(NamedTuple):
    """The terms of an update that do not depend on the rows. Each has θ's shape."""

    lambdas: Matrix
    l2_gradient: Matrix
    noise: Matrix | None


class ALS(CoordinateSolver):
    """θ is (1 + k, features): w stacked on Vᵀ. `residuals` is e, (m,)."""

    cached_betas: tuple[float, float, float] | None = None  # the betas from which `lambdas` was computed

    def run_epoch(self, hyperparameters: Hyperparameters) -> None:
        """Convert the loss and the betas to e and λ, then update every parameter."""
        y, loss = self.problem.y, self.problem.loss
        if loss is not SQUARED:
            # The logistic loss's quadratic upper bound at ŷ is a squared loss with the target ŷ − g/c.
            score = self.target + self.residuals
            self.residuals[:] = loss.multiplier(y, score) / loss.curvature
            self.target = score - self.residuals
        lambda_per_beta = len(y) / loss.curvature  # λ = mβ / c
        if hyperparameters.betas != self.cached_betas:
            betas = np.r_[hyperparameters.beta_linear, np.full(self.problem.k, hyperparameters.beta)]
            lambdas = lambda_per_beta * betas[:, None] * (self.units / self.y_scale) ** 2
            self.lambdas = np.minimum(lambdas, MAX_LAMBDA).astype(self.theta.dtype)
            self.cached_betas = hyperparameters.betas
        self.update_bias(lambda_per_beta * hyperparameters.beta_bias)
        self.update_blocks(self.lambdas, l2_gradient=self.lambdas * self.theta)

    def update_bias(self, lambda_bias: float, noise: float = 0.0) -> None:
        """Update w₀, whose h is 1 in every row."""
        e, omega = self.residuals, self.row_weights
        curvature = (len(e) if omega is None else float(omega.sum())) + lambda_bias
        derivative = float(e.sum() if omega is None else omega @ e) + lambda_bias * self.w0
        step = (derivative + noise * curvature**0.5) / curvature
        self.w0 -= step
        self.residuals -= step

    def update_blocks(self, lambdas: Matrix, l2_gradient: Matrix, noise: Matrix | None = None) -> None:
        """Update w and V, block by block. `lambdas` is λ and `l2_gradient` is λθ; all have θ's shape.

        Gibbs sampling passes `noise`, which offsets θ from the minimum by −noise / √curvature.
        """
        terms = UpdateTerms(lambdas + self.damping, l2_gradient, noise)
        for block in self.layout.blocks:  # p features, with c entries
            e = block.gather_rows(self.residuals)  # (c,)
            H = self.derivatives.compute_block(block, self.theta)  # (1 + k, c)
            weighted_H = H if self.row_weights is None else H * block.gather_rows(self.row_weights)
            steps = self.compute_steps(block, e, H, weighted_H, terms)  # (1 + k, p)
            self.theta[:, block.features] -= steps
            self.residuals[block.rows] = e
            del H, weighted_H  # a dense column's are as large as S
            self.derivatives.apply_steps(block, steps)

    def compute_steps(
        self, block: FeatureBlock, e: Vector, H: Matrix, weighted_H: Matrix, terms: UpdateTerms
    ) -> Matrix:
        """Return the steps of the block's w and then of each factor, and subtract their effect from `e`."""
        i, noise = block.features, terms.noise
        curvatures = (block.sum_products(weighted_H, H) + terms.lambdas[:, i]) / self.relaxation  # Σ h² + λ
        self.curvatures[:, i] = curvatures
        offsets = terms.l2_gradient[:, i]
        if noise is not None:
            offsets = offsets + noise[:, i] * np.sqrt(curvatures)
        steps = np.empty_like(curvatures)
        for f, h in enumerate(H):
            step = (block.sum_products(e, weighted_H[f]) + offsets[f]) / curvatures[f]
            if block.long_row_entries:
                step = self.long_rows.correct_steps(
                    block, f, step, self.theta, curvatures, noise, self.row_weights, self.relaxation
                )
            e -= block.broadcast_to_entries(step) * h
            steps[f] = step
        return steps
