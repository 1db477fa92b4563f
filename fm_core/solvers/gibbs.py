"""Gibbs sampling: ALS plus noise, with learned priors instead of L2 coefficients (Rendle, 2012).

Let the targets have noise of precision α, and let θ have a normal prior of mean μ and precision τ. Given all
the other parameters, θ is normal too: centered on ALS's minimum with λ = τ/α and λ(θ − μ) for λθ, and with
variance 1 / (α · curvature). An epoch samples α, the priors and every θ; the model is the samples' mean.

Two refinements keep the posterior, and explore it in fewer epochs. The 1 + k parameters of a frequent feature
are sampled jointly. And each step is overrelaxed (Adler, 1981): multiplying the step to the minimum by r,
and the noise by √(r(2 − r)), leaves a normal distribution invariant.
"""

import numpy as np

from fm_core.arrays import Matrix, Vector
from fm_core.model import FM
from fm_core.solvers.als import ALS, UpdateTerms
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.blocks import FeatureBlock
from fm_core.solvers.posterior_mean import PosteriorMean
from fm_core.solvers.priors import FieldPriors
from fm_core.solvers.problem import OptimizationProblem
from fm_core.solvers.sampling import sample_normal_like

PRIOR_NOISE_VARIANCE = 1.0  # the prior on α is one pseudo-observation with the target's whole variance
PSEUDO_COUNT_FRACTION = 0.4  # with less, the factor variance of many rare features drifts upward
MAX_JOINT_FEATURES = 16  # in a block; with more, a joint update takes longer than 1 + k single ones


class Gibbs(ALS):
    """A sampler for the squared loss. It ignores the betas."""

    # The first epoch starts far from the posterior, where a longer step would only overshoot.
    first_relaxation, later_relaxation = 1.0, 1.6
    # The first α counts the target's whole variance as noise, so the first joint updates omit their noise.
    starts_at_mode = True
    extra_rank = 8  # the factors beyond k that a truncation of the posterior mean retains

    def __init__(self, problem: OptimizationProblem, initial_model: FM, rng: np.random.Generator) -> None:
        super().__init__(problem, initial_model)
        layout = self.layout
        self.rng = rng
        self.priors = self.create_priors()
        feature_counts = problem.feature_counts[layout.columns].astype(layout.dtype)
        self.posterior_mean = PosteriorMean(problem.k, feature_counts, self.extra_rank)
        self.has_sampled = False
        self.identity = np.eye(1 + problem.k)
        self.gram_damping = 1 + 16 * self.damping * self.identity  # keeps a rounded HHᵀ positive definite
        self.is_joint = np.zeros(len(layout.columns), bool)
        for block in filter(self.is_sampled_jointly, layout.blocks):
            self.is_joint[block.features] = True
        is_last = (layout.colors == layout.colors[-1:]) & (len(layout.long_rows) == 0)
        self.is_rao_blackwellized = is_last & ~self.is_joint

    def create_priors(self) -> FieldPriors:
        return FieldPriors(self.problem, self.layout, self.problem.factor_variance, PSEUDO_COUNT_FRACTION)

    def run_epoch(self, hyperparameters: Hyperparameters) -> None:
        self.sample_parameters()

    def sample_parameters(self) -> None:
        """Sample α, the priors, w₀ and θ once, each from its conditional distribution."""
        rng, priors, alpha = self.rng, self.priors, self.sample_noise_precision()
        if self.has_sampled:  # w is initialized to 0, from which its prior variance would collapse
            priors.sample_hyperparameters(self.theta, rng)
        self.relaxation = self.later_relaxation if self.has_sampled else self.first_relaxation
        self.previous_theta = self.theta.copy()
        lambdas = priors.broadcast_to_features(priors.precision / alpha)
        self.noise = sample_normal_like(rng, self.theta, ((2 - self.relaxation) / alpha) ** 0.5)
        if not self.has_sampled and self.starts_at_mode:
            self.noise[:, self.is_joint] = 0
        self.has_sampled = True
        self.update_bias(0.0, rng.standard_normal() * alpha**-0.5)
        self.update_blocks(lambdas, lambdas * priors.subtract_means(self.theta), self.noise)

    def sample_noise_precision(self) -> float:
        """Sample α, conditional on the residuals."""
        shape = (1 + len(self.residuals)) / 2
        return self.rng.gamma(shape) / (shape * self.estimate_noise_variance())

    def supports_joint_update(self, block: FeatureBlock) -> bool:
        """Return whether a joint update applies. It gains nothing on pairs, whose h are uncorrelated."""
        return self.problem.k > 0 and not self.layout.has_only_pairs and not block.long_row_entries

    def is_sampled_jointly(self, block: FeatureBlock) -> bool:
        """Return whether each of the block's features has its w and its factors sampled together."""
        return len(block.starts) <= MAX_JOINT_FEATURES and self.supports_joint_update(block)

    def compute_steps(
        self, block: FeatureBlock, e: Vector, H: Matrix, weighted_H: Matrix, terms: UpdateTerms
    ) -> Matrix:
        if terms.noise is None or not self.is_sampled_jointly(block):
            return super().compute_steps(block, e, H, weighted_H, terms)
        # Each feature's curvature is now the matrix HHᵀ + diag(λ), and its square root the Cholesky factor.
        i = block.features  # each term becomes (p, 1 + k, 1)
        lambdas, l2_gradient = terms.lambdas.T[i, :, None], terms.l2_gradient.T[i, :, None]
        noise = terms.noise.T[i, :, None]
        H_groups, e_groups = block.split_into_groups(H), block.split_into_groups(e[None])
        weighted_groups = H_groups if weighted_H is H else block.split_into_groups(weighted_H)
        gram = np.concatenate([a @ h.mT for a, h in zip(weighted_groups, H_groups, strict=True)])
        derivatives = np.concatenate([a @ r.mT for a, r in zip(weighted_groups, e_groups, strict=True)])
        curvatures = (gram * self.gram_damping + self.identity * lambdas) / self.relaxation
        steps = np.linalg.solve(
            curvatures, derivatives + l2_gradient + np.linalg.cholesky(curvatures) @ noise
        )
        steps = steps.mT.astype(e.dtype)  # (p, 1, 1 + k)
        for (features, _, _), h, residuals in zip(block.groups, H_groups, e_groups, strict=True):
            residuals -= steps[features] @ h
        return steps[:, 0].T

    def estimate_noise_variance(self) -> float:
        """Return the weighted mean of e², including the prior's pseudo-observation."""
        e, omega = self.residuals, self.row_weights
        return (PRIOR_NOISE_VARIANCE + float(e @ (e if omega is None else omega * e))) / (1 + len(e))

    def estimate_variances(self) -> tuple[float, float, float]:
        """Return the variances of the noise, of w and of V in the current sample, in the scaled units."""
        squares = (self.priors.subtract_means(self.theta) ** 2).sum(axis=1, dtype=float)
        variances = (self.priors.prior_variance[:, 0] + squares) / (1 + self.theta.shape[1])
        factor_variance = variances[1:].mean() if self.problem.k else variances[0]
        return self.estimate_noise_variance(), float(variances[0]), float(factor_variance)

    def compute_denoised_sample(self) -> tuple[float, Vector, Matrix]:
        """Return w₀, w and Vᵀ of the current sample, with the last color at its conditional mean.

        This is Rao-Blackwellization: nothing is sampled after the last color, and ŷ is linear in it, so the
        posterior mean is the same without its noise. The chain continues from the sample itself.
        """
        steps = self.previous_theta - self.theta - self.noise / np.sqrt(self.curvatures)
        sample = np.where(
            self.is_rao_blackwellized, self.previous_theta - steps / self.relaxation, self.theta
        )
        return self.priors.absorb_means(self.w0, sample)

    def commit_epoch(self) -> None:
        self.posterior_mean.add_sample(*self.compute_denoised_sample())
        self.cached_model = None

    def get_model(self) -> FM:
        if self.cached_model is None:
            self.cached_model = self.build_model(*self.posterior_mean.get_parameters())
        return self.cached_model
