"""The random variates of Gibbs sampling that NumPy lacks, or generates too slowly."""

import numpy as np

from fm_core.arrays import Matrix, Vector

MIN_TILT = 0.1  # the moments are within 0.2% of their limits at 0, where their formulas cancel out


def sample_normal_like(rng: np.random.Generator, template: Matrix, std: float) -> Matrix:
    """Sample N(0, std²) in the shape and dtype of `template`. Box-Muller in float32 is the fastest."""
    u, v = rng.random((2, (template.size + 1) // 2), dtype=np.float32)
    radius, angle = np.sqrt(np.log(1 - u) * (-2 * std**2)), 2 * np.pi * v
    samples = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], dtype=template.dtype)
    return samples[: template.size].reshape(template.shape)


def sample_polya_gamma(rng: np.random.Generator, tilt: Vector, shape: Vector | None = None) -> Vector:
    """Sample the Pólya-Gamma distribution PG(shape, tilt), elementwise. `shape` is 1 by default.

    PG(b, c) is the series Σ_j 2g_j / ((2j − 1)²π² + c²) of independent g_j ~ Gamma(b). The first term is
    exact, and the remainder from the inverse Gaussian distribution of its mean and variance.
    """
    c = np.maximum(np.abs(tilt), MIN_TILT)
    tanh, first_coefficient = np.tanh(c / 2), 2 / (np.pi**2 + c * c)
    mean = tanh / (2 * c) - first_coefficient  # the remainder's, for b = 1
    variance = (2 * tanh - c * (1 - tanh * tanh)) / (4 * c * c * c) - first_coefficient**2
    b = 1.0 if shape is None else shape
    first_term = first_coefficient * rng.standard_gamma(b, len(c))
    remainder = rng.wald(b * mean, b * b * mean * mean * mean / variance)
    return (first_term + remainder).astype(tilt.dtype)
