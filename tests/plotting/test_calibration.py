import numpy as np
import pytest
from scipy.stats import binomtest

from fm_lab.plotting.calibration import (
    CalibrationCurve,
    build_calibration_figure,
    compute_calibration_bins,
    compute_wilson_intervals,
)


def test_equal_predictions_share_a_bin():
    bins = compute_calibration_bins(np.repeat([0.2, 0.9], [60, 40]), np.r_[[1] * 6, [0] * 54, [1] * 40])
    assert bins.predicted == pytest.approx([0.2, 0.9])
    assert bins.observed == pytest.approx([0.1, 1])
    assert (bins.positive_counts.tolist(), bins.row_counts.tolist()) == ([6, 40], [60, 40])
    expected = [binomtest(k, n).proportion_ci(method="wilson") for k, n in [(6, 60), (40, 40)]]
    assert np.column_stack(compute_wilson_intervals(bins)) == pytest.approx(np.array(expected), abs=1e-6)


def test_axes_fit_low_rates_and_show_a_miscalibrated_model_below_the_diagonal():
    rng = np.random.default_rng(0)
    rates = rng.uniform(0.01, 0.04, 100_000)
    bins = compute_calibration_bins(2 * rates, rng.random(len(rates)) < rates)
    figure = build_calibration_figure([CalibrationCurve(bins)], "predicted", "observed")
    assert figure["layout"]["xaxis"]["range"] == figure["layout"]["yaxis"]["range"] == [0, 0.1]
    assert figure["data"][1]["y"] == pytest.approx(figure["data"][1]["x"] / 2, abs=0.005)
    assert bins.row_counts.tolist() == [10_000] * 10
