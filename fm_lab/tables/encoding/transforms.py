"""The nonlinear transforms of a numeric column: the signed logarithm and quantile bins."""

import numpy as np

from fm_core.arrays import Vector

MIN_BIN_COUNT, MAX_BIN_COUNT = 4, 32
HEAVY_TAIL_KURTOSIS = 15


def compute_signed_log(x: Vector) -> Vector:
    return np.sign(x) * np.log1p(np.abs(x))


def is_heavy_tailed(x: Vector) -> bool:
    """Return whether a few outliers would dominate the interaction term."""
    squares = (x - x.sum() / len(x)) ** 2
    return bool(len(x) * (squares @ squares) > HEAVY_TAIL_KURTOSIS * squares.sum() ** 2)


def compute_bin_edges(x: Vector) -> Vector:
    """Return the interior edges of bins with about equal counts. The bin count grows with len(x)."""
    bin_count = min(max(int(1.2 * len(x) ** (1 / 3)), MIN_BIN_COUNT), MAX_BIN_COUNT)
    x = np.sort(x)
    distinct = _drop_repeats(x)
    if len(distinct) <= bin_count:
        return distinct[1:]
    if x[len(x) // 2] == x[0]:  # a mostly zero column: the minimum gets one bin, and the rest are binned anew
        return np.r_[distinct[1], compute_bin_edges(x[x > distinct[0]])[: MAX_BIN_COUNT - 2]]
    edges = _drop_repeats(x[(np.arange(1, bin_count) / bin_count * (len(x) - 1)).astype(np.intp)])
    return edges[edges > distinct[0]]


def _drop_repeats(sorted_values: Vector) -> Vector:
    return sorted_values[np.concatenate(([True], sorted_values[1:] != sorted_values[:-1]))]
