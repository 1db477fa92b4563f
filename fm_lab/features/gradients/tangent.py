"""The plot of L against θ, on which θ is dragged with its tangent."""

import numpy as np

from fm_lab.features.gradients.objective import RowObjective
from fm_lab.features.gradients.selection import (
    PARAMETER_COLORS,
    Parameter,
    get_gradient_check,
    get_parameter,
    get_row_objective,
)
from fm_lab.plotting.figure import Figure, format_number
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.gestures import DragAxis, get_drag_attributes
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.overlay import PlotArea, build_drag_surface
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_factor_index
from fm_lab.worked_example.settings import MAX_ABS_VALUE, W0, V, W

DEFAULT_AXIS_LIMIT = 4.0  # a drag stays within the axis; a larger |θ| widens it to MAX_ABS_VALUE
DRAG_STEP = 0.05


def _build_figure(
    row: RowObjective, parameter: Parameter, limit: float, y_title: str
) -> tuple[Figure, PlotArea]:
    """Return the curve and its axis ranges. Neither depends on θ, so a drag redraws nothing."""
    index, thetas = parameter.get_index(row), np.linspace(-limit, limit, 121)
    values = row.evaluate_along_parameter(index, thetas)
    y_max = max(float(values.max()), 1e-3)
    area = PlotArea((-1.06 * limit, 1.06 * limit), (-0.1 * y_max, 1.1 * y_max))
    curve = {
        "type": "scatter",
        "mode": "lines",
        "x": thetas,
        "y": values,
        "line": {"color": PARAMETER_COLORS[parameter.kind], "width": 3, "simplify": False},
        "hoverinfo": "skip",
    }
    layout = {
        "height": 360,
        "margin": {"t": 10, "b": 52},
        "showlegend": False,
        "xaxis": {"title": {"text": f"θ = {parameter.html}"}, "range": area.x_range, "zeroline": False},
        "yaxis": {"title": {"text": y_title}, "range": area.y_range},
    }
    return {"data": [curve], "layout": layout}, area


def build_tangent_plot(settings: Settings) -> Html:
    tr = Translator(settings.language, "gradients")
    row, check, parameter = get_row_objective(settings), get_gradient_check(settings), get_parameter(settings)
    index = parameter.get_index(row)
    theta, derived, numeric = (float(each[index]) for each in (row.parameters, check.derived, check.numeric))
    limit = DEFAULT_AXIS_LIMIT if abs(theta) <= DEFAULT_AXIS_LIMIT else MAX_ABS_VALUE
    figure, area = _build_figure(row, parameter, limit, tr("tangent.objective"))

    setting, element_index = {
        "w0": (W0, 0),
        "w": (W, parameter.i),
        "v": (V, get_factor_index(parameter.i, parameter.f)),
    }[parameter.kind]
    left, right = area.x_range
    handle, surface = (
        get_drag_attributes(
            settings,
            f"θ = {parameter.letter} {parameter.subscript}",
            DragAxis(setting, element_index, right - left, DRAG_STEP, origin, bounds=(-limit, limit)),
        )
        for origin in (None, left)
    )
    start, end = ((theta + offset, row.value + derived * offset) for offset in (-limit / 3, limit / 3))
    # The label points inward near an edge, and away from the curve elsewhere.
    is_label_on_right = theta < 0 if abs(theta) > 0.3 * limit else derived < 0
    label = f"∂L/∂θ = {format_number(derived, 3)}"
    overlay = (
        build_drag_surface(surface),
        area.build_line((theta, area.y_range[0]), (theta, row.value), dashed=True),
        area.build_line(start, end),
        area.build_point((theta, row.value), label, "right" if is_label_on_right else "left", handle),
    )
    caption = tr.to_html("tangent.mistaken" if check.failed[index] else "tangent.caption")
    tolerance = check.tolerance[index] / max(1, abs(derived), abs(numeric))
    return (
        build_chart("tangent", figure, caption, overlay=overlay),
        build_check(settings, tr("check.derived"), derived, tr("check.numeric"), numeric, tolerance),
    )
