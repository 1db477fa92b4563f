"""Learning curves: the loss and the metric of a run, its pinned runs and the linear baseline."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Matrix, Vector
from fm_lab.live_training.recording import Recording, RecordingProgress
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, format_number, round_up_axis_limit

type Labels = Mapping[str, str]

_PIN_DASHES = ("dashdot", "longdash", "longdashdot", "dash")
_PIN_SYMBOLS = ("square", "diamond", "triangle-up", "cross")
_X_PADDING = 1.02


class _Curve(NamedTuple):
    """The columns of a sequence of checkpoints. The dictionaries are keyed by "loss" and "metric"."""

    x: Vector
    training: dict[str, Vector]
    validation: dict[str, Vector]


def _create_curve(checkpoints: ArrayLike, x_axis: str) -> _Curve:
    epochs, seconds, training_loss, validation_loss, training_metric, validation_metric = np.array(
        checkpoints
    ).T
    return _Curve(
        epochs if x_axis == "epoch" else seconds,
        {"loss": training_loss, "metric": training_metric},
        {"loss": validation_loss, "metric": validation_metric},
    )


def create_line_trace(x: Vector, y: Vector, name: str, color: str, dash: str, **options: object) -> Figure:
    """Return a Plotly line through `x`, (p,), and `y`, (p,). `options` override its attributes."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x.astype(np.float32),
        "y": np.minimum(y, 1e30).astype(np.float32),
        "name": name,
        "legendgroup": name,
        "line": {"color": color, "dash": dash, "width": 2.2},
        "hovertemplate": "%{x:.3g}: %{y:.4f}",
        **options,
    }


def create_baseline_trace(x_range: tuple[float, float], value: float, labels: Labels) -> Figure:
    """Return the horizontal line at the linear baseline's `value`."""
    return create_line_trace(np.array(x_range), np.full(2, value), labels["linear"], colors.LINEAR, "dash")


def _create_axis_range(low: float, high: float) -> Figure:
    """Unlike `range`, these options preserve the user's zoom when they change."""
    return {"autorange": True, "autorangeoptions": {"minallowed": low, "maxallowed": high}}


def _compute_y_range(values: Vector, initial_value: float) -> tuple[float, float]:
    """Return round bounds for `values`, clipping those above 2.5 times `initial_value`."""
    low, high = float(values.min()), min(float(values.max()), 2.5 * initial_value)
    step = round_up_axis_limit(max(high - low, 0.05 * initial_value) / 6)
    return float(np.floor(low / step) - 0.1) * step, float(np.ceil(high / step) + 0.1) * step


def _create_pin_traces(pins: Mapping[str, _Curve], quantity: str) -> list[Figure]:
    return [
        create_line_trace(
            curve.x,
            curve.validation[quantity],
            label,
            color,
            dash,
            mode="lines+markers",
            marker={"symbol": symbol, "size": 7, "maxdisplayed": 5},
        )
        for (label, curve), color, dash, symbol in zip(
            pins.items(), colors.PINNED, _PIN_DASHES, _PIN_SYMBOLS, strict=False
        )
    ]


def _create_run_traces(curve: _Curve, best: _Curve | None, quantity: str, labels: Labels) -> list[Figure]:
    star = {"symbol": "star", "size": 11, "color": colors.VALIDATION}
    traces = [
        create_line_trace(curve.x, curve.training[quantity], labels["training"], colors.TRAINING, "dot"),
        create_line_trace(
            curve.x, curve.validation[quantity], labels["validation"], colors.VALIDATION, "solid"
        ),
    ]
    if best is not None:
        traces.append(
            create_line_trace(best.x, best.validation[quantity], labels["best"], colors.VALIDATION, "solid")
            | {"mode": "markers", "marker": star, "cliponaxis": False}
        )
    previews = [
        trace | {"opacity": 0.16, "showlegend": False, "hoverinfo": "skip", "hovertemplate": ""}
        for trace in traces[:2]
    ]
    return [*previews, *(trace | {"meta": "live"} for trace in traces)]  # player.js clips the live ones


def _create_divergence_marks(
    curve: _Curve, objective: float, x_max: float, y_max: float, labels: Labels
) -> tuple[Figure, Figure]:
    """Return a trace that continues the validation loss off the top of the plot, and its annotation."""
    losses = curve.validation["loss"]
    x, y = np.array([curve.x[-1], curve.x[-1] + 0.02 * x_max]), np.array([losses[-1], 2 * y_max])
    trace = create_line_trace(x, y, labels["validation"], colors.VALIDATION, "solid", showlegend=False)
    last_visible_x = curve.x[losses < y_max][-1]
    return trace | {"meta": "live"}, {
        "text": f"<b>▲ {labels['diverged']} {format_number(objective, 2)}</b>",
        "x": last_visible_x,
        "xanchor": "left" if last_visible_x < x_max / 2 else "right",
        "xshift": 12,
        "y": 1,
        "yref": "paper",
        "yanchor": "top",
        "showarrow": False,
    }


def _create_change_marker(x: float, description: str) -> Figure:
    label = {
        "text": description,
        "textposition": "end",
        "textangle": -90,
        "xanchor": "right",
        "yanchor": "top",
    }
    line = {"color": colors.HIGHLIGHT, "width": 1.2, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line, "label": label}


def plot_learning_curves(
    recording: Recording,
    progress: RecordingProgress,
    pinned_checkpoints: Mapping[str, Matrix],
    changes: Mapping[int, str],
    x_axis: str,
    labels: Labels,
) -> Figure:
    """Return a figure with the loss in its upper panel and the metric in its lower panel.

    Parameters
    ----------
    recording, progress
        The run, and the part of it to draw.
    pinned_checkpoints : mapping
        Each pinned run's checkpoints, keyed by legend label. Only their validation curves are drawn.
    changes : mapping
        A description of each change of hyperparameters, keyed by its step.
    x_axis : {"epoch", "seconds"}
    labels : mapping
        The `curves` table of live.toml.
    """
    curve = _create_curve([frame.checkpoint for frame in progress.frames], x_axis)
    # The model of Gibbs sampling is its final average, so no checkpoint is marked as the best.
    best = (
        None if recording.spec.config.solver == "gibbs" else _create_curve([progress.best_checkpoint], x_axis)
    )
    metric_name = recording.task.metric_name
    pins = {label: _create_curve(checkpoints, x_axis) for label, checkpoints in pinned_checkpoints.items()}
    all_curves = [curve, *pins.values()]
    largest_x = max(float(other.x.max()) for other in all_curves)
    x_max = round_up_axis_limit(largest_x)
    if x_axis == "epoch":
        x_max = min(x_max, max(largest_x, recording.spec.config.epochs))
    x_range = 0, _X_PADDING * x_max
    traces: list[Figure] = []
    layout: Figure = {
        "height": 380,
        "margin": {"l": 54, "r": 12, "t": 28, "b": 40},
        "shapes": [
            _create_change_marker(curve.x[progress.find_index(step)], description)
            for step, description in changes.items()
            if step <= progress.frames[-1].step
        ],
        "uirevision": f"{x_axis} {metric_name}",
        "xaxis": {**_create_axis_range(*x_range), "anchor": "y2", "title": {"text": labels[x_axis]}},
    }
    for quantity, baseline, axis_suffix, title, domain in (
        ("loss", recording.baseline.loss, "", labels["loss"], [0.53, 1]),
        ("metric", recording.baseline.metric, "2", labels[metric_name], [0, 0.47]),
    ):
        validation_values = [other.validation[quantity] for other in all_curves]
        values = np.concatenate([curve.training[quantity], *validation_values, [baseline]])
        y_min, y_max = _compute_y_range(values, max(curve.validation[quantity][0], baseline))
        layout[f"yaxis{axis_suffix}"] = {
            **_create_axis_range(y_min, y_max),
            "domain": domain,
            "title": {"text": title},
            "zeroline": False,
        }
        panel_traces = [
            create_baseline_trace(x_range, baseline, labels),
            *_create_pin_traces(pins, quantity),
            *_create_run_traces(curve, best, quantity, labels),
        ]
        panel = {} if quantity == "loss" else {"yaxis": "y2", "showlegend": False}
        traces += [trace | panel for trace in panel_traces]
        if progress.divergence and quantity == "loss":
            trace, annotation = _create_divergence_marks(
                curve, progress.divergence.objective, x_max, y_max, labels
            )
            traces.append(trace)
            layout["annotations"] = [annotation]
    return {"data": traces, "layout": layout}
