"""The calibration plot: the mean prediction against the observed mean, in quantile bins of the prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fm_core.arrays import Indices, Vector
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, round_up_axis_limit

MIN_BIN_COUNT, MAX_BIN_COUNT, ROWS_PER_BIN = 2, 10, 25
NORMAL_QUANTILE = 1.959964  # of a two-sided 95% interval
MARKER_SYMBOLS = ("circle", "diamond", "square", "triangle-up")


class CalibrationBins(NamedTuple):
    """For each non-empty bin in ascending order: the mean prediction, the mean target and the row count."""

    predicted: Vector
    observed: Vector
    row_counts: Indices

    @property
    def positive_counts(self) -> Indices:
        """For 0/1 targets, the number of positive rows in each bin."""
        return np.rint(self.observed * self.row_counts).astype(np.intp)


class CalibrationCurve(NamedTuple):
    bins: CalibrationBins
    label: str = ""  # for the legend, which a single curve does not have
    color: str = colors.INTERACTION


def compute_calibration_bins(predicted: Vector, actual: Vector) -> CalibrationBins:
    """Group the rows by quantiles of `predicted`. Equal predictions share a bin.

    Parameters
    ----------
    predicted : array of shape (m,)
    actual : array of shape (m,)
        For classification, labels in {0, 1} or booleans.
    """
    bin_count = int(np.clip(len(predicted) // ROWS_PER_BIN, MIN_BIN_COUNT, MAX_BIN_COUNT))
    edges = np.quantile(predicted, np.arange(1, bin_count) / bin_count)
    _, bins, counts = np.unique(np.searchsorted(edges, predicted), return_inverse=True, return_counts=True)
    return CalibrationBins(np.bincount(bins, predicted) / counts, np.bincount(bins, actual) / counts, counts)


def compute_wilson_intervals(bins: CalibrationBins) -> tuple[Vector, Vector]:
    """Return the lower and upper limits of the 95% Wilson score interval of each bin's observed rate."""
    rate, ratio = bins.observed, NORMAL_QUANTILE**2 / bins.row_counts
    center = (rate + ratio / 2) / (1 + ratio)
    half_width = np.sqrt(ratio * rate * (1 - rate) + ratio**2 / 4) / (1 + ratio)
    return center - half_width, center + half_width


def _build_curve_trace(curve: CalibrationCurve, symbol: str) -> Figure:
    bins, (lower, upper) = curve.bins, compute_wilson_intervals(curve.bins)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": curve.label,
        "x": bins.predicted,
        "y": bins.observed,
        "error_y": {"array": upper - bins.observed, "arrayminus": bins.observed - lower, "thickness": 1},
        "line": {"color": curve.color, "width": 2},
        "marker": {"size": 8, "symbol": symbol},
        "text": [f"{p:,} / {n:,}" for p, n in zip(bins.positive_counts, bins.row_counts, strict=True)],
        "hovertemplate": "%{x:.3g} → %{text} = %{y:.3g}<extra></extra>",
        "cliponaxis": False,
    }


def build_calibration_figure(
    curves: Sequence[CalibrationCurve], x_title: str, y_title: str, axis_limit: float | None = None
) -> Figure:
    """Plot observed rates with their 95% intervals. Trace 0 is the diagonal; hovering shows a bin's counts.

    Both axes run from 0 to `axis_limit`, which by default fits the data, so that low rates are legible.
    """
    if axis_limit is None:
        extents = (max(c.bins.predicted.max(), compute_wilson_intervals(c.bins)[1].max()) for c in curves)
        axis_limit = min(1.0, round_up_axis_limit(float(max(extents))))
    diagonal = {
        "type": "scatter",
        "mode": "lines",
        "x": [0, axis_limit],
        "y": [0, axis_limit],
        "line": {"color": colors.MUTED, "width": 1, "dash": "dash"},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    traces = [_build_curve_trace(c, MARKER_SYMBOLS[i % len(MARKER_SYMBOLS)]) for i, c in enumerate(curves)]
    axis = {"range": [0, axis_limit], "fixedrange": True, "zeroline": False}
    layout = {
        "height": 380,
        "margin": {"t": 16, "r": 14},
        "showlegend": len(curves) > 1,
        "xaxis": axis | {"title": {"text": x_title}},
        "yaxis": axis | {"title": {"text": y_title}},
    }
    return {"data": [diagonal, *traces], "layout": layout}
