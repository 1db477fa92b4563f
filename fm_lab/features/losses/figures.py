"""The losses page's figures."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fm_core import SQUARED, Loss, sigmoid
from fm_lab.features.losses.stability import Accuracy
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, format_number
from fm_lab.ui.scene.overlay import PlotArea

SCORE_RANGE = (-5.3, 5.3)
PROBABILITY_AREA = PlotArea(SCORE_RANGE, (-0.05, 1.15))
_SCORES = np.linspace(-5, 5, 101)
_ACCURACY_SYMBOLS = {"right": "✓", "rough": "≈", "zero": "0", "infinite": "∞", "undefined": "NaN"}
_SEVERITIES = {"right": 0, "rough": 0.3, "zero": 0.5, "infinite": 1, "undefined": 1}


def _build_curve(x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid", **overrides: object) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": color, "width": 2.5, "dash": dash, "simplify": False},
        "hovertemplate": "%{x:.1f}: %{y:.3f}<extra></extra>",
        **overrides,
    }


def _build_labeled_point(x: float, y: float, label: str, label_position: str, **overrides: object) -> Figure:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x],
        "y": [y],
        "text": [f"<b> {label} </b>"],
        "textposition": label_position,
        "marker": {"color": colors.HIGHLIGHT, "size": 13, "line": {"color": colors.PAPER, "width": 2}},
        "showlegend": False,
        "cliponaxis": False,
        "hoverinfo": "skip",
        **overrides,
    }


def _build_axis(title: str, low: float, high: float, **overrides: object) -> Figure:
    return {"title": {"text": title}, "range": [low, high], "fixedrange": True, **overrides}


def _build_score_axis(title: str, **overrides: object) -> Figure:
    return _build_axis(title, *SCORE_RANGE, dtick=1, zeroline=False, tickangle=0) | overrides


def get_loss_areas(loss: Loss) -> tuple[PlotArea, PlotArea]:
    """Return the subplots of the loss and of its derivative."""
    max_loss, max_derivative = (27.0, 8.5) if loss is SQUARED else (5.6, 1.45)
    return (
        PlotArea(SCORE_RANGE, (-0.06 * max_loss, max_loss), y_domain=(0.48, 1)),
        PlotArea(SCORE_RANGE, (-max_derivative, max_derivative), y_domain=(0, 0.43)),
    )


def build_loss_figure(loss: Loss, y: float, labels: Mapping[str, str]) -> Figure:
    """Return subplots of the loss and of g = ∂loss/∂ŷ against ŷ."""
    loss_area, derivative_area = get_loss_areas(loss)
    return {
        "data": [
            _build_curve(_SCORES, loss.value(y, _SCORES), colors.INK),
            _build_curve(_SCORES, loss.multiplier(y, _SCORES), colors.INK, yaxis="y2"),
        ],
        "layout": {
            "height": 390,
            "margin": {"t": 8},
            "showlegend": False,
            "xaxis": _build_score_axis(labels["score"], anchor="y2"),
            "yaxis": _build_axis(labels["loss"], *loss_area.y_range, domain=loss_area.y_domain),
            "yaxis2": _build_axis(
                labels["derivative"], *derivative_area.y_range, domain=derivative_area.y_domain
            ),
        },
    }


def build_probability_figure(labels: Mapping[str, str]) -> Figure:
    """Return the probability of each class against ŷ."""
    return {
        "data": [
            _build_curve(_SCORES, sigmoid(_SCORES), colors.POSITIVE, name=labels["plus"]),
            _build_curve(_SCORES, sigmoid(-_SCORES), colors.NEGATIVE, "dash", name=labels["minus"]),
        ],
        "layout": {
            "height": 270,
            "xaxis": _build_score_axis(labels["score"]),
            "yaxis": _build_axis(labels["probability"], *PROBABILITY_AREA.y_range, dtick=0.5),
        },
    }


def build_stability_figure(
    margins: Sequence[int],
    accuracies: Mapping[str, Sequence[Accuracy]],
    selected_index: int,
    labels: Mapping[str, str],
) -> Figure:
    """Return a heatmap with a row for each form in `accuracies` and a column for each margin.

    The column at `selected_index` is outlined.
    """
    rows = list(accuracies.values())
    heatmap = {
        "type": "heatmap",
        "z": [[_SEVERITIES[accuracy] for accuracy in row] for row in rows],
        "zmin": 0,
        "zmax": 1,
        "text": [[_ACCURACY_SYMBOLS[accuracy] for accuracy in row] for row in rows],
        "customdata": [[labels[accuracy] for accuracy in row] for row in rows],
        "colorscale": [[0, colors.PANEL], [1, colors.DIVERGING_SCALE[0][1]]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "textfont": {"color": colors.INK},
        "texttemplate": "%{text}",
        "hovertemplate": "%{customdata}<extra></extra>",
    }
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}
    x_ticks = {
        "tickvals": list(range(len(margins))),
        "ticktext": [format_number(margin) for margin in margins],
    }
    y_ticks = {"tickvals": list(range(len(rows))), "ticktext": list(accuracies)}
    outline = {"x0": selected_index - 0.5, "x1": selected_index + 0.5, "y0": -0.5, "y1": len(rows) - 0.5}
    return {
        "data": [heatmap],
        "layout": {
            "height": 290,
            "xaxis": {**axis, **x_ticks, "title": {"text": labels["margin"]}},
            "yaxis": {**axis, **y_ticks, "range": [len(rows) - 0.45, -0.55]},
            "shapes": [{"type": "rect", **outline, "line": {"color": colors.INK, "width": 2}}],
        },
    }


def build_regularization_figure(
    loss: Loss, y: float, beta: float, optimal_weight: float, labels: Mapping[str, str]
) -> Figure:
    """Return the loss, the L2 term and their sum against w, marked at `optimal_weight` if it is finite."""
    w = np.linspace(-1, 3 if loss is SQUARED else 6, 141)
    losses, l2_terms = loss.value(y, w), beta / 2 * w**2
    traces = [
        _build_curve(w, losses, colors.MUTED, "dash", name=labels["loss"]),
        _build_curve(w, l2_terms, colors.HIGHLIGHT, "dot", name=labels["penalty"]),
        _build_curve(w, losses + l2_terms, colors.INK, name=labels["sum"]),
    ]
    if math.isfinite(optimal_weight):
        minimum = float(loss.value(y, optimal_weight)) + beta / 2 * optimal_weight**2
        label = f"w = {format_number(optimal_weight, 3)}"
        traces.append(_build_labeled_point(optimal_weight, minimum, label, "top center"))
    return {
        "data": traces,
        "layout": {
            "height": 300,
            "xaxis": _build_axis(labels["weight"], w[0], w[-1]),
            "yaxis": _build_axis(labels["value"], -0.05, 1.4),
        },
    }
