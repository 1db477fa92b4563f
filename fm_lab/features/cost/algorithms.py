"""The naive and fast algorithms for the interaction term: their multiplication counts and random inputs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fm_core import SparseRows, pair_term, pair_term_naive
from fm_core.arrays import Matrix, Vector

ALGORITHMS = ("naive", "fast")


@dataclass(frozen=True)
class ProblemSize:
    """m rows, n features and k factors. `nonzeros` is the count in each sparse row, or None if dense."""

    n: int
    k: int
    m: int
    nonzeros: int | None = None


def count_multiplications(size: ProblemSize) -> dict[str, int]:
    """Return each algorithm's count for all m rows. Each pair counts once, and sparse rows skip zeros."""
    n, k, m = size.n, size.k, size.m
    p = n if size.nonzeros is None else size.nonzeros
    pair_count = p * (p - 1) // 2
    # Dense rows all have the same pairs, so they share the pair weights. Sparse rows do not.
    naive = pair_count * k + m * (pair_count + p) if size.nonzeros is None else m * k * (pair_count + p)
    return {"naive": naive, "fast": n * k + m * (p * k + 2 * p + k + 1)}


def list_multiplication_counts(sizes: Iterable[ProblemSize]) -> dict[str, list[int]]:
    """Return each algorithm's multiplication count at each of `sizes`."""
    counts = [count_multiplications(size) for size in sizes]
    return {algorithm: [count[algorithm] for count in counts] for algorithm in ALGORITHMS}


def generate_inputs(size: ProblemSize, seed: int = 0) -> tuple[Matrix | SparseRows, Matrix]:
    """Return random X, (m, n), and V, (n, k). A sparse row has one non-zero in each of p column blocks."""
    rng = np.random.default_rng(seed)
    n, m, p = size.n, size.m, size.nonzeros
    V = rng.uniform(-1, 1, (n, size.k))
    if p is None:
        return rng.uniform(-1, 1, (m, n)), V
    columns = np.arange(p) * (n // p) + rng.integers(n // p, size=(m, p))
    return SparseRows(np.arange(m + 1) * p, columns.ravel(), rng.uniform(-1, 1, m * p), (m, n)), V


def compute_naive_sparse(X: SparseRows, V: Matrix) -> Vector:
    """Return the interaction term, (m,), summed over each row's pairs of non-zeros.

    Every row of X must have the same number p of non-zeros.
    """
    m, p = len(X), X.nnz // len(X)
    columns, values = X.columns.reshape(m, p), X.values.reshape(m, p, 1)
    upper_triangle = np.triu(np.ones((p, p)), 1).ravel()
    interactions = np.zeros(m)
    chunk_size = max(1, 2**16 // p**2)  # in rows, to bound the memory
    for start in range(0, m, chunk_size):
        rows = slice(start, start + chunk_size)
        U = V.take(columns[rows], axis=0) * values[rows]  # v_i x_i, (chunk_size, p, k)
        grids = U @ U.transpose(0, 2, 1).copy()  # ⟨v_i, v_j⟩ x_i x_j, (chunk_size, p, p)
        interactions[rows] = grids.reshape(-1, p * p) @ upper_triangle
    return interactions


def bind_algorithms(size: ProblemSize, seed: int = 0) -> dict[str, Callable[[], Vector]]:
    """Return each algorithm, bound to the same random inputs."""
    X, V = generate_inputs(size, seed)
    fast = partial(pair_term, X, V)
    if isinstance(X, SparseRows):
        return {"naive": partial(compute_naive_sparse, X, V), "fast": fast}
    return {"naive": partial(pair_term_naive, X, V), "fast": fast}


def compute_outputs(size: ProblemSize, seed: int) -> dict[str, Vector]:
    """Return each algorithm's interaction terms, (m,), on the same random inputs."""
    return {algorithm: run() for algorithm, run in bind_algorithms(size, seed).items()}
