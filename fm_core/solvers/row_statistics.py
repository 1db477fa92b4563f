"""Counts over all the rows that a gradient solver has been given, which may arrive in parts."""

from hashlib import blake2b

import numpy as np

from fm_core.arrays import Indices, Vector
from fm_core.solvers.problem import OptimizationProblem

MIN_RECOGNIZED_ROWS = 16  # a smaller part can equal an earlier one by chance


class RowStatistics:
    """The objective's m, and each feature's frequency. A part that recurs in later epochs counts once."""

    def __init__(self, problem: OptimizationProblem) -> None:
        self.row_count, self.feature_counts = len(problem.y), problem.feature_counts
        self._first_part: OptimizationProblem | None = problem  # hashed only if a second part arrives
        self._digests: set[bytes] = set()

    def add_rows(self, problem: OptimizationProblem) -> None:
        """Count the rows of `problem`, unless they equal an earlier part."""
        if self._first_part is not None:
            self._register_part(self._first_part)
            self._first_part = None
        if self._register_part(problem):
            self.row_count += len(problem.y)
            self.feature_counts = self.feature_counts + problem.feature_counts

    def compute_frequencies(self, features: Indices) -> Vector:
        """Return the fraction of the rows in which each of `features` occurs."""
        return self.feature_counts.take(features) / self.row_count

    def _register_part(self, problem: OptimizationProblem) -> bool:
        """Store the digest of the rows, and return whether it is new."""
        if len(problem.y) < MIN_RECOGNIZED_ROWS:
            return True
        hasher = blake2b(digest_size=16)
        for array in problem.X.starts, problem.X.columns, problem.X.values, problem.y:
            hasher.update(np.ascontiguousarray(array).data)
        is_new = hasher.digest() not in self._digests
        self._digests.add(hasher.digest())
        return is_new
