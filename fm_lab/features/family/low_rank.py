"""Factorizations W ≈ VVᵀ of a symmetric matrix of pair weights."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fm_core.arrays import Matrix
from fm_core.datasets import create_planted_model

SIMULATED_FEATURE_COUNT, TRUE_RANK = 12, 2
NOISE_DEVIATION = 0.15
UNOBSERVED_PAIR_COUNT = 22
ITERATION_COUNT = 100

type Mask = NDArray[np.bool_]


class SimulatedWeights(NamedTuple):
    """`poly2` is `truth` plus noise where `observed`, and 0 elsewhere. Both masks exclude the diagonal."""

    truth: Matrix
    poly2: Matrix
    observed: Mask
    unobserved: Mask


@cache
def simulate_weights() -> SimulatedWeights:
    n, rng = SIMULATED_FEATURE_COUNT, np.random.default_rng(0)
    V = 1.3 * create_planted_model(n, TRUE_RANK).V
    rows, columns = rng.permutation(np.triu_indices(n, 1), axis=1)[:, :UNOBSERVED_PAIR_COUNT]
    unobserved = np.zeros((n, n), dtype=bool)
    unobserved[rows, columns] = unobserved[columns, rows] = True
    observed = ~unobserved & ~np.eye(n, dtype=bool)
    noise = np.triu(rng.normal(0, NOISE_DEVIATION, (n, n)))
    return SimulatedWeights(V @ V.T, np.where(observed, V @ V.T + noise + noise.T, 0), observed, unobserved)


def truncate_to_rank(W: Matrix, k: int) -> Matrix:
    """Return the V of shape (n, k) that minimizes the squared distance from VVᵀ to the symmetric `W`."""
    eigenvalues, eigenvectors = np.linalg.eigh(W)
    V: Matrix = (eigenvectors * np.sqrt(eigenvalues.clip(0)))[:, ::-1][:, :k]
    return V * np.where(V[0] < 0, -1, 1)  # an eigenvector's sign is arbitrary


def factorize_weights(W: Matrix) -> Matrix:
    """Return a V of shape (n, n) such that VVᵀ equals the symmetric `W` off the diagonal."""
    return truncate_to_rank(W - np.linalg.eigvalsh(W)[0] * np.eye(len(W)), len(W))


def fit_observed_pairs(W: Matrix, observed: Mask, k: int) -> Matrix:
    """Fit VVᵀ to the `observed` entries of `W`, by alternately imputing the others and truncating."""
    V: Matrix = np.zeros((len(W), k))
    for _ in range(ITERATION_COUNT):
        V = truncate_to_rank(np.where(observed, W, V @ V.T), k)
    return V
