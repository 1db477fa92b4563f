"""The mean of many sampled FMs, represented as one FM of bounded rank.

w₀ and w are averaged directly. V is not, since each sample is defined only up to a rotation. Instead VVᵀ is
averaged: the mean over D samples is the VVᵀ of their concatenated factors, divided by √D. When the buffer of
factors is full, a truncated SVD reduces its rank, which discards mostly sampling noise.
"""

import numpy as np

from fm_core.arrays import Matrix, Vector

SPARE_FACTORS = 40  # the buffer's capacity beyond k, unless one more sample needs more


class PosteriorMean:
    """Sample t has weight t, which replaces a burn-in: the first 15% of the samples have 2% of the weight."""

    def __init__(self, k: int, feature_counts: Vector, extra_rank: int) -> None:
        """A truncation retains k + `extra_rank` factors.

        `feature_counts`, (p,), weights the truncation error, so that frequent features lose the least.
        """
        p = len(feature_counts)
        self.sample_count, self.total_weight = 0, 0.0
        self.w0, self.w = 0.0, np.zeros(p)
        self.feature_weights = np.sqrt(feature_counts)
        self.truncated_rank = min(k + extra_rank, p)
        capacity = self.truncated_rank + max(k, SPARE_FACTORS - extra_rank) if k else 0
        self.factors = np.zeros((capacity, p), feature_counts.dtype)
        self.factor_count = 0

    def add_sample(self, w0: float, w: Vector, factors: Matrix) -> None:
        """Add one sample: w is (p,), and `factors` is Vᵀ, (k, p)."""
        if self.factor_count + len(factors) > len(self.factors):
            self._truncate_factors()
        self.sample_count += 1
        weight = float(self.sample_count)
        self.total_weight += weight
        self.w0 += (w0 - self.w0) * weight / self.total_weight
        self.w += (w - self.w) * (weight / self.total_weight)
        destination = slice(self.factor_count, self.factor_count + len(factors))
        np.multiply(factors, self.feature_weights * weight**0.5, out=self.factors[destination])
        self.factor_count = destination.stop

    def get_parameters(self) -> tuple[float, Vector, Matrix]:
        """Return w₀, w and Vᵀ of the mean."""
        factors = self.factors[: self.factor_count] / (self.feature_weights * self.total_weight**0.5)
        return self.w0, self.w, factors

    def _truncate_factors(self) -> None:
        factors, rank = self.factors[: self.factor_count], self.truncated_rank
        _, eigenvectors = np.linalg.eigh(factors @ factors.T)  # by ascending eigenvalue
        self.factors[:rank] = eigenvectors[:, self.factor_count - rank :].T @ factors
        self.factor_count = rank
