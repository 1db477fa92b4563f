from fractions import Fraction

import numpy as np
import pytest

from fm_lab.features.cost.rounding_error import compare_rounding, compute_exact_interactions


def test_the_exact_value_equals_rational_arithmetic():
    x, V = np.float32([1e8, 0.3, -0.7]), np.float32([[0.1], [0.2], [0.9]])
    u = [Fraction(float(x_i)) * Fraction(float(v_i)) for x_i, v_i in zip(x, V[:, 0], strict=True)]
    assert compute_exact_interactions(x[None], V)[0] == float(u[0] * u[1] + u[0] * u[2] + u[1] * u[2])


def test_only_the_fast_algorithm_loses_precision_on_a_large_feature():
    unscaled, scaled = compare_rounding(1), compare_rounding(10_000)
    assert unscaled.compute_relative_error("fast", "float32") < 1e-6
    assert scaled.compute_relative_error("naive", "float32") < 1e-6
    assert scaled.compute_relative_error("fast", "float32") > 1e-4
    assert 1e-14 < scaled.compute_relative_error("fast", "float64") < 1e-10
    assert np.subtract(*scaled.subtracted_sums) / 2 == pytest.approx(scaled.exact[0])
