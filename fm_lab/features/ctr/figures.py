"""The line charts of the click-through rate page. Their x axes are logarithmic."""

import math
from collections.abc import Mapping, Sequence

from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.overlay import PlotArea

MODEL_COLORS = {"lr": colors.LINEAR, "poly2": colors.PINNED[1], "fm": colors.INTERACTION}
MODEL_SYMBOLS = {"lr": "square", "poly2": "diamond", "fm": "circle"}
X_PADDING = 0.2  # in decades
Y_PADDING = 0.13  # a fraction of the y range
LABEL_INDENT = 16  # in pixels, between the y axis's tick labels and a reference line's label


def create_plot_area(counts: Sequence[int], y_limits: Sequence[float]) -> PlotArea:
    low, high = min(y_limits), max(y_limits)
    return PlotArea(
        (math.log10(counts[0]) - X_PADDING, math.log10(counts[-1]) + X_PADDING),
        (low - Y_PADDING * (high - low), high + Y_PADDING * (high - low)),
    )


def build_cursor(area: PlotArea, count: int) -> Html:
    """Return a vertical line at the selected `count`. It omits the y padding, which holds the labels."""
    x, (low, high) = math.log10(count), area.y_range
    padding = (high - low) * Y_PADDING / (1 + 2 * Y_PADDING)
    return area.build_line((x, low + padding), (x, high - padding), "currentColor", dashed=True)


def build_model_trace(model: str, name: str, values: Mapping[int, float | None]) -> Figure:
    """Return one model's metric against a count. None leaves a gap; a click reports the count."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": list(values),
        "y": list(values.values()),
        "customdata": list(values),
        "line": {"color": MODEL_COLORS[model], "width": 2.5},
        "marker": {"size": 9, "symbol": MODEL_SYMBOLS[model]},
        "hovertemplate": "%{x:,}: %{y:.4f}<extra>%{fullData.name}</extra>",
    }


def build_metric_figure(
    traces: Sequence[Figure], area: PlotArea, references: Mapping[str, float], x_title: str, y_title: str
) -> Figure:
    """Return `traces` with a labeled horizontal line for each of `references`. Labels face outward."""
    counts, middle = traces[0]["x"], sum(area.y_range) / 2
    line = {"color": colors.MUTED, "width": 1.5, "dash": "dash"}
    label = {
        "xref": "paper",
        "x": 0,
        "xanchor": "left",
        "xshift": LABEL_INDENT,
        "showarrow": False,
        "bgcolor": colors.PAPER,
        "font": {"color": colors.MUTED},
    }
    above, below = {"yanchor": "bottom", "yshift": 2}, {"yanchor": "top", "yshift": -2}
    return {
        "data": list(traces),
        "layout": {
            "height": 380,
            "margin": {"l": 62},
            "showlegend": len(traces) > 1,
            "xaxis": {
                "type": "log",
                "range": area.x_range,
                "tickvals": counts,
                "ticktext": [f"{count:,}" for count in counts],
                "title": {"text": x_title},
            },
            "yaxis": {"range": area.y_range, "title": {"text": y_title}},
            "shapes": [
                {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": line}
                for y in references.values()
            ],
            "annotations": [
                label | {"text": text, "y": y} | (above if y > middle else below)
                for text, y in references.items()
            ],
        },
    }
