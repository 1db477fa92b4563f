"""Measure how much of the target's sum of squares a numeric column explains, by a line, bins or values."""

import numpy as np
from numpy.typing import NDArray

from fm_core import sigmoid
from fm_core.arrays import Vector
from fm_lab.tables.encoding.transforms import compute_bin_edges

SIGNIFICANT_Z_SCORE = 3.5
NEWTON_STEP_COUNT, NEWTON_TOLERANCE = 8, 1e-3


def assign_bins(x: Vector) -> NDArray[np.intp]:
    return np.searchsorted(compute_bin_edges(x), x, side="right")


def compute_group_sum_of_squares(groups: NDArray[np.intp], y: Vector) -> float:
    """Return the sum of squares that the groups' means explain."""
    return float(np.sum(np.bincount(groups, y - y.mean()) ** 2 / np.maximum(np.bincount(groups), 1)))


def compute_linear_sum_of_squares(x: Vector, y: Vector) -> float:
    """Return the sum of squares that a least-squares line explains."""
    x = x - x.sum() / len(x)
    squared_norm = x @ x
    return float((x @ (y - y.sum() / len(y))) ** 2 / squared_norm) if squared_norm else 0.0


def compute_logistic_sum_of_squares(x: Vector, y: Vector) -> float:
    """Return the sum of squares of a two-valued y that a line in the log-odds explains."""
    if not x.std():
        return 0.0
    A, labels = np.stack([np.ones(len(x)), (x - x.mean()) / x.std()]), (y == y.max()).astype(float)
    theta = np.zeros(2)
    for _ in range(NEWTON_STEP_COUNT):
        p = sigmoid(theta @ A)
        step = np.linalg.solve(A * (p * (1 - p)) @ A.T + np.eye(2), A @ (labels - p) - theta)
        theta += step
        if step @ step < NEWTON_TOLERANCE**2:
            break
    explained = np.ptp(y) ** 2 * (labels.var() * len(y) - np.sum((labels - sigmoid(theta @ A)) ** 2))
    return max(float(explained), compute_linear_sum_of_squares(x, y))


def compute_significant_gain(explained: float, parameter_count: int, noise_variance: float) -> float:
    """Return the excess of `explained` over its expectation under pure noise, or 0 if not significant."""
    if parameter_count < 1:
        return 0.0
    variance = 2 / (9 * parameter_count)  # of the cube root of χ²/parameter_count, which is nearly normal
    expected = parameter_count * noise_variance
    threshold = expected * (1 - variance + SIGNIFICANT_Z_SCORE * variance**0.5) ** 3
    return explained - expected if explained > threshold else 0.0


def compute_value_gain(groups: NDArray[np.intp], residuals: Vector) -> float:
    """Return the sum of squares that the groups explain in `residuals`, or 0 if not significant.

    The statistic sums rᵢrⱼ over pairs of rows within a group. Unlike an F test, it stays valid when the noise
    variance differs between groups, as it does for a binary target, and when most groups have one row.
    """
    counts = np.bincount(groups)
    sums, squares, fourth_powers = (np.bincount(groups, residuals**power) for power in (1, 2, 4))
    gain = float(np.sum((sums**2 - squares) / counts))
    group_variances = 2 * np.maximum(squares**2 - fourth_powers, 0) / counts**2
    if not group_variances.any():
        return 0.0
    # The statistic is a shifted, scaled χ², whose degrees of freedom are the effective number of groups.
    group_count = round(group_variances.sum() ** 2 / np.sum(group_variances**2))
    scale = float(np.sqrt(group_variances.sum() / (2 * group_count)))
    return compute_significant_gain(gain + group_count * scale, group_count, scale)
