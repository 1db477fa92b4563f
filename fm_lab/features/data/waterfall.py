"""A waterfall chart of one prediction: each term's bar starts at the sum of the terms before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fm_core import sigmoid
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, format_number, round_up_axis_limit

_MARGIN_TOP_PX, _MARGIN_BOTTOM_PX = 4, 46
_SIGMOID_HEIGHT_PX = 115
_BAR_WIDTH = 0.72  # as a fraction of a row
_AXIS_PADDING = 1.25  # the ratio of the x range to the extent of the bars


@dataclass(frozen=True)
class WaterfallTerm:
    label: str  # may contain Plotly markup, so user text must be escaped
    value: float
    color: str


def build_waterfall(
    terms: Sequence[WaterfallTerm],
    total_label: str,
    axis_title: str,
    probability_label: str | None = None,
    row_height: int = 22,
) -> Figure:
    """Return a figure with one horizontal bar for each term and one for their sum. Trace 1 has the bars.

    Parameters
    ----------
    terms : sequence of WaterfallTerm
        In order from top to bottom.
    total_label : str
        The label of the sum's bar.
    axis_title : str
        The title of the x axis.
    probability_label : str, optional
        If given, a subplot with this title maps the sum through the sigmoid.
    row_height : int
        In pixels.
    """
    values = [term.value for term in terms]
    running_totals = np.cumsum([0.0, *values])
    score = float(running_totals[-1])
    rows = list(range(len(terms) + 1))
    labels = [*(term.label for term in terms), f"<b>{total_label}</b>"]
    value_labels = [f"{'+' if value > 0 else ''}{format_number(value, 3)}" for value in values]
    x_max = _AXIS_PADDING * round_up_axis_limit(float(np.abs(running_totals).max()))
    x_min = -x_max if probability_label or running_totals.min() < 0 else 0.0
    sigmoid_height = _SIGMOID_HEIGHT_PX if probability_label else 0
    plot_height = row_height * len(rows) + sigmoid_height
    sigmoid_fraction = sigmoid_height / plot_height

    connectors = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for total in running_totals[1:].tolist() for x in (total, total, None)],
        "y": [y for row in rows[:-1] for y in (row - _BAR_WIDTH / 2, row + (1 + _BAR_WIDTH / 2), None)],
        "line": {"color": colors.MUTED, "width": 1},
        "hoverinfo": "skip",
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "x": [*values, score],
        "base": [*running_totals[:-1].tolist(), 0],
        "width": _BAR_WIDTH,
        "marker": {"color": [*(term.color for term in terms), colors.INK]},
        "text": [*value_labels, f"<b>{format_number(score)}</b>"],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": labels,
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
    }
    traces: list[Figure] = [connectors, bars]
    layout: Figure = {
        "height": _MARGIN_TOP_PX + plot_height + _MARGIN_BOTTOM_PX,
        "showlegend": False,
        "margin": {"t": _MARGIN_TOP_PX, "b": _MARGIN_BOTTOM_PX},
        "xaxis": {"range": [x_min, x_max], "title": {"text": axis_title}, "zerolinecolor": colors.GRID},
        "yaxis": {
            "domain": [sigmoid_fraction, 1],
            "range": [len(terms) + 0.6, -0.6],
            "tickvals": rows,
            "ticktext": labels,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
    }
    if probability_label:
        traces += _build_sigmoid_traces(score, x_max)
        layout["xaxis"]["anchor"] = "y2"
        layout["yaxis2"] = {
            "domain": [0, sigmoid_fraction],
            "range": [-0.08, 1.25],
            "tickvals": [0, 0.5, 1],
            "title": {"text": probability_label},
            "zeroline": False,
            "fixedrange": True,
        }
    return {"data": traces, "layout": layout}


def _build_sigmoid_traces(score: float, x_max: float) -> list[Figure]:
    """Return the sigmoid on [−x_max, x_max], and a vertical line that ends at σ(score)."""
    scores = np.linspace(-x_max, x_max, 201)
    probability = float(sigmoid(score))
    subplot = {"type": "scatter", "yaxis": "y2", "hoverinfo": "skip"}
    return [
        {**subplot, "mode": "lines", "x": scores, "y": sigmoid(scores), "line": {"color": colors.BIAS}},
        {
            **subplot,
            "mode": "lines+markers+text",
            "x": [score, score],
            "y": [1.3, probability],
            "line": {"color": colors.MUTED, "width": 1, "dash": "dot"},
            "marker": {"size": [0, 11], "color": colors.INK, "opacity": 1},
            "text": ["", f"<b>{probability:.3f}</b>"],
            "textposition": "bottom center" if score > 0 else "top left",
        },
    ]
