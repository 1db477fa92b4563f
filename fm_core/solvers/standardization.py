"""Standardizes the features for training, and converts the trained FM back to the original features.

No single β suits both a column in the millions and one below 1, and a column far from 0, such as a year,
makes the problem ill-conditioned. An FM of (x − center) / unit is exactly an FM of x.
"""

from dataclasses import replace

import numpy as np

from fm_core.arrays import Vector
from fm_core.model import FM
from fm_core.solvers.problem import OptimizationProblem, sum_column_powers
from fm_core.sparse import SparseRows

MIN_RELATIVE_RANGE = 1e-14  # non-zeros that differ by less than this are one value, up to rounding
MAX_ABSORBED_CENTER = 1e6  # in the column's units; absorbing it adds a rounding error of its square × 2⁻⁵²


def compute_centers(problem: OptimizationProblem) -> Vector:
    """Return the mean of each real-valued column whose |mean| exceeds its standard deviation, else 0; (n,).

    Such a column is mostly non-zeros already, so centering it adds few entries.
    """
    X, (m, n) = problem.X, problem.X.shape
    if X.is_binary:
        return np.zeros(n)
    mean = sum_column_powers(X, 1) / m
    mean_square = problem.square_sums / m
    is_off_center = 2 * mean**2 > mean_square
    if not is_off_center.any():
        return np.zeros(n)
    minimum, maximum = np.full(n, np.inf), np.full(n, -np.inf)
    np.minimum.at(minimum, X.columns, X.values)
    np.maximum.at(maximum, X.columns, X.values)
    is_real_valued = maximum - minimum > MIN_RELATIVE_RANGE * np.abs(mean)  # not an indicator
    return np.where(is_real_valued & is_off_center, mean, 0.0)


class Standardizer:
    """`problem` is the given problem on (x − center) / unit, or the same object if that changes nothing."""

    def __init__(self, problem: OptimizationProblem) -> None:
        self.center = compute_centers(problem)
        self.centered_columns = np.flatnonzero(self.center)
        if self.center.any():
            problem = replace(problem, X=problem.X.subtract_row(self.center, self.centered_columns))
        self.unit, X = problem.x_unit, problem.X
        self.is_identity = not self.center.any() and (self.unit == 1).all()
        if (self.unit != 1).any():
            problem = replace(problem, X=X.replace_values(X.values / self.unit[X.columns]))
        self.problem = problem

    def transform_rows(self, X: SparseRows) -> SparseRows:
        """Return (X − center) / unit."""
        if self.centered_columns.size:
            X = X.subtract_row(self.center, self.centered_columns)
        return X if self.is_identity else X.replace_values(X.values / self.unit[X.columns])

    def restore_model(self, model: FM) -> FM:
        """Return the FM whose score of x equals `model`'s score of (x − center) / unit."""
        if self.is_identity:
            return model
        w, V = model.w / self.unit, model.V / self.unit[:, None]
        if (np.abs(self.center) > MAX_ABSORBED_CENTER * self.unit).any():
            return FM(model.w0, w, V, self.center)
        # The bias is the score at x = 0, and the linear weights are the score's gradient there.
        origin = -self.center
        w_at_origin = w + V @ (origin @ V) - origin * np.einsum("if,if->i", V, V)
        return FM(FM(model.w0, w, V).score([origin])[0], w_at_origin, V)
