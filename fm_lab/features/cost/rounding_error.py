"""Measures catastrophic cancellation in the fast algorithm when one feature is much larger than the rest."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from fm_core import pair_term, pair_term_naive
from fm_core.arrays import Matrix, Vector

DTYPES = ("float32", "float64")
_FIXED_POINT_SCALE = 2**64  # every float32 used here is an integer multiple of 1 / _FIXED_POINT_SCALE


@dataclass(frozen=True)
class RoundingComparison:
    """The interaction terms of the same rows, in exact and in floating-point arithmetic."""

    exact: Vector
    computed: dict[tuple[str, str], Vector]  # by (algorithm, dtype)
    subtracted_sums: tuple[float, float]  # for the first row: the square of sums, the sum of squares

    def compute_relative_error(self, algorithm: str, dtype: str) -> float:
        """Return ‖computed − exact‖ / ‖exact‖."""
        return float(
            np.linalg.norm(self.computed[algorithm, dtype] - self.exact) / np.linalg.norm(self.exact)
        )


def compute_exact_interactions(X: Matrix, V: Matrix) -> Vector:
    """Return the interaction term of each row, (m,), computed in arbitrary-precision integers."""
    to_fixed_point: Any = np.frompyfunc(lambda value: int(float(value) * _FIXED_POINT_SCALE), 1, 1)
    return (pair_term_naive(to_fixed_point(X), to_fixed_point(V)) / _FIXED_POINT_SCALE**4).astype(float)


@cache
def compare_rounding(feature_scale: float) -> RoundingComparison:
    """Compare on random rows whose first feature is about `feature_scale`, and the others within ±1."""
    rng = np.random.default_rng(0)
    X, V = rng.uniform(-1, 1, (32, 8)), rng.uniform(-1, 1, (8, 4))
    X[:, 0] = feature_scale * (1 + X[:, 0] / 4)
    X, V = (array.astype("float32").astype(float) for array in (X, V))  # both dtypes get the same inputs
    computed = {
        (algorithm, dtype): compute(X.astype(dtype), V.astype(dtype))
        for algorithm, compute in (("naive", pair_term_naive), ("fast", pair_term))
        for dtype in DTYPES
    }
    subtracted_sums = float(((X[0] @ V) ** 2).sum()), float((X[0] ** 2 @ V**2).sum())
    return RoundingComparison(compute_exact_interactions(X, V), computed, subtracted_sums)
