"""The figures of a hyperparameter sweep and of a coordinate update."""

import numpy as np

from fm_lab.features.training.coordinate_update import CoordinateUpdate
from fm_lab.features.training.sweep import SweepResult
from fm_lab.live_training.figures import Labels, create_baseline_trace, create_line_trace
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, format_number


def plot_sweep(result: SweepResult, axis_title: str, labels: Labels) -> Figure:
    """Return each run's final losses against the swept value. A diverged run leaves a gap."""
    values, checkpoints = result.final_checkpoints.keys(), result.final_checkpoints.values()
    x = np.arange(len(values), dtype=float)
    training = np.array([final.training_loss if final else np.nan for final in checkpoints])
    validation = np.array([final.validation_loss if final else np.nan for final in checkpoints])
    markers = {"mode": "lines+markers", "hovertemplate": "%{y:.4f}"}
    traces = [
        create_baseline_trace((-0.3, len(values) - 0.7), result.baseline_loss, labels),
        create_line_trace(x, training, labels["training"], colors.TRAINING, "dot", **markers),
        create_line_trace(x, validation, labels["validation"], colors.VALIDATION, "solid", **markers),
    ]
    ticks = {"tickvals": list(range(len(values))), "ticktext": [format_number(value) for value in values]}
    layout = {
        "height": 300,
        "xaxis": {**ticks, "title": {"text": axis_title}, "zeroline": False},
        "yaxis": {"title": {"text": labels["loss"]}},
    }
    return {"data": traces, "layout": layout}


def _create_marker_trace(x: float, y: float, name: str, color: str, symbol: str) -> Figure:
    marker = {"color": color, "symbol": symbol, "size": 12}
    return create_line_trace(
        np.array([x]), np.array([y]), name, color, "solid", mode="markers", marker=marker
    )


def plot_coordinate_update(update: CoordinateUpdate, labels: Labels) -> Figure:
    """Return the parabola along θ with its minimum, and for Gibbs sampling the density and the draw."""
    thetas, parabola = update.plot_thetas, update.evaluate_parabola(update.plot_thetas)
    parabola_name = labels["bound" if update.is_bound else "parabola"]
    traces = [create_line_trace(thetas, parabola, parabola_name, colors.INTERACTION, "solid")]
    layout: Figure = {
        "height": 300,
        "xaxis": {"title": {"text": "θ"}, "zeroline": False},
        "yaxis": {"title": {"text": labels["gibbs_axis" if update.gibbs else "als_axis"]}, "zeroline": False},
    }
    points = [
        (update.theta, "current", colors.BIAS, "circle-open"),
        (update.minimum, "minimum", colors.HIGHLIGHT, "triangle-down"),
    ]
    if update.is_bound:
        traces.append(
            create_line_trace(thetas, update.plot_objectives, labels["objective"], colors.TRAINING, "dash")
        )
    if update.gibbs:
        density = np.exp(update.evaluate_parabola(update.minimum) - parabola)
        traces.append(
            create_line_trace(
                thetas,
                density,
                labels["density"],
                colors.TRAINING,
                "dot",
                yaxis="y2",
                hoverinfo="skip",
                hovertemplate="",
            )
        )
        layout["yaxis2"] = {"overlaying": "y", "visible": False}
        points.append((update.gibbs.draw, "draw", colors.INTERACTION, "diamond"))
    traces += [
        _create_marker_trace(theta, update.evaluate_parabola(theta), labels[name], color, symbol)
        for theta, name, color, symbol in points
    ]
    return {"data": traces, "layout": layout}
