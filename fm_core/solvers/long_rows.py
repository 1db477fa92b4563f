"""Coordinate updates for the few rows that have far more non-zeros than the rest.

A row needs a separate color for each of its features, so one long row would fragment every block. Instead, a
block's steps are computed from the short rows, then corrected sequentially for the features that occur in a
long row. The result is the exact coordinate update, at a cost proportional to the long row's length.
"""

from math import sqrt

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.solvers.blocks import FeatureBlock


class LongRowUpdater:
    """Maintains the long rows' sums s_f, and their entries of the solver's `residuals`."""

    def __init__(self, rows: Indices, residuals: Vector, S: Matrix) -> None:
        self.rows, self.residuals = rows, residuals
        self.sums: list[list[float]] = [[0.0] * len(rows), *S[rows].T.tolist()]  # index 0, for w, is unused

    def correct_steps(
        self,
        block: FeatureBlock,
        f: int,
        steps: Vector,
        theta: Matrix,
        curvatures: Matrix,
        noise: Matrix | None,
        row_weights: Vector | None,
        relaxation: float,
    ) -> Vector:
        """Return the block's `steps` for θ[f], (p,), with the long rows' terms included in the sums."""
        i = block.long_row_features
        noises = np.zeros(len(i)) if noise is None else noise[f, block.features][i]
        derivatives = steps[i] * curvatures[f, i] - noises * np.sqrt(curvatures[f, i])  # over the short rows
        arrays = derivatives, curvatures[f, i], theta[f, block.features][i], noises
        features = zip(block.long_row_entries, *(array.tolist() for array in arrays), strict=True)
        e, s, corrected_steps = self.residuals[self.rows].tolist(), self.sums[f], []
        omega = [1.0] * len(e) if row_weights is None else row_weights[self.rows].tolist()
        for entries, derivative, curvature, v, z in features:
            for r, x in entries:
                h = x * (s[r] - v * x) if f else x
                derivative += omega[r] * e[r] * h
                curvature += omega[r] * h * h / relaxation
            step = (derivative + z * sqrt(curvature)) / curvature
            for r, x in entries:
                e[r] -= step * (x * (s[r] - v * x) if f else x)
                s[r] -= step * x
            corrected_steps.append(step)
        steps[i], self.residuals[self.rows] = corrected_steps, e
        return steps
