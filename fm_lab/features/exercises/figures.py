"""The learning curves of a tuning exercise."""

from collections.abc import Mapping
from typing import Any

from fm_lab.features.exercises.kinds.tune import Sweep
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, round_up_axis_limit


def build_learning_curves(sweep: Sweep, option: str, epoch_count: int, labels: Mapping[str, str]) -> Figure:
    """Plot the training and validation RMSE of `option` and the target, on axes that all options share."""
    run = sweep.runs[option]
    y_max = 1.25 * max(other.validation_rmse[0] for other in sweep.runs.values())
    curve_style = {"mode": "lines+markers", "marker": {"size": 4}, "hovertemplate": "%{y:.3f}"}
    traces: list[dict[str, Any]] = [
        {
            "y": run.training_rmse,
            "name": labels["training"],
            "line": {"color": colors.TRAINING, "dash": "dot"},
            **curve_style,
        },
        {
            "y": run.validation_rmse,
            "name": labels["validation"],
            "line": {"color": colors.VALIDATION},
            **curve_style,
        },
        {
            "x": [0, epoch_count],
            "y": [sweep.target_rmse, sweep.target_rmse],
            "name": labels["target"],
            "mode": "lines",
            "line": {"color": colors.HIGHLIGHT, "dash": "dash", "width": 1.5},
        },
    ]
    if run.diverged_epoch:
        traces.append(
            {
                "x": [run.diverged_epoch],
                "y": [0.92 * y_max],
                "text": [labels["diverged"]],
                "showlegend": False,
                "mode": "markers+text",
                "textposition": "middle right",
                "marker": {"symbol": "x", "size": 13, "color": colors.NEGATIVE},
            }
        )
    layout = {
        "height": 230,
        "xaxis": {"title": {"text": labels["epoch"]}, "range": [-0.3, epoch_count + 0.3]},
        "yaxis": {"title": {"text": "RMSE"}, "range": [0, y_max], "dtick": round_up_axis_limit(y_max / 5)},
    }
    return {"data": traces, "layout": layout}
