"""The cost page's log-log plots."""

import math
from collections.abc import Mapping, Sequence

from fm_lab.features.cost.benchmark import FITTED_POINT_COUNT, Timings, fit_power_law
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure, format_number
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.overlay import PlotArea

ALGORITHM_COLORS = {
    "naive": colors.BIAS,
    "dense": colors.BIAS,
    "fast": colors.INTERACTION,
    "sparse": colors.INTERACTION,
}
_MARKER_SYMBOLS = {"naive": "square", "dense": "square", "fast": "circle", "sparse": "circle"}
_HEIGHT_PX = 330
_TIME_TICKS = {
    "1 µs": 1e-6,
    "10 µs": 1e-5,
    "100 µs": 1e-4,
    "1 ms": 1e-3,
    "10 ms": 0.01,
    "100 ms": 0.1,
    "1 s": 1,
}


def _build_trace(
    algorithm: str, x: Sequence[float], y: Sequence[float], name: str, **overrides: object
) -> Figure:
    marker = {"color": ALGORITHM_COLORS[algorithm], "symbol": _MARKER_SYMBOLS[algorithm], "size": 8}
    return {"type": "scatter", "x": x, "y": y, "name": name, "marker": marker, **overrides}


def _build_log_axis(title: str, low: float, high: float, **overrides: object) -> Figure:
    log_range = [math.log10(low), math.log10(high)]
    return {
        "type": "log",
        "range": log_range,
        "title": {"text": title},
        "exponentformat": "power",
        **overrides,
    }


def _build_layout(sizes: Sequence[int], x_title: str, y_axis: Figure) -> Figure:
    powers_of_two = [size for size in sizes if size.bit_count() == 1]
    x_axis = _build_log_axis(
        x_title, sizes[0] / 1.3, sizes[-1] * 1.3, tickvals=powers_of_two[::-2], tickformat=",d"
    )
    legend = {"orientation": "v", "x": 0.02, "y": 1, "yanchor": "top"}
    margin = {"t": 8, "l": 70, "r": 24}
    return {"height": _HEIGHT_PX, "xaxis": x_axis, "yaxis": y_axis, "legend": legend, "margin": margin}


def build_size_marker(figure: Figure, size: int, counts: Sequence[int] = ()) -> Html:
    """Return an overlay for `figure`: a vertical line at `size`, with a dot at each of `counts`."""
    area = PlotArea(figure["layout"]["xaxis"]["range"], figure["layout"]["yaxis"]["range"])
    x, (bottom, top) = math.log10(size), area.y_range
    return (
        area.build_line((x, bottom), (x, top), dashed=True),
        [area.build_point((x, math.log10(count))) for count in counts],
    )


def build_count_figure(
    sizes: Sequence[int],
    counts: Mapping[str, Sequence[int]],
    x_title: str,
    labels: Mapping[str, str],
) -> Figure:
    """Return each algorithm's multiplication count at each size."""
    style = {"mode": "lines+markers", "hovertemplate": "%{x:,}: %{y:,}"}
    layout = _build_layout(sizes, x_title, _build_log_axis(labels["multiplications"], 10, 1e10, dtick=2))
    return {
        "data": [
            _build_trace(algorithm, sizes, values, labels[algorithm], **style)
            for algorithm, values in counts.items()
        ],
        "layout": layout,
    }


def build_timing_figure(
    sizes: Sequence[int], timings: Timings | None, x_title: str, labels: Mapping[str, str]
) -> Figure:
    """Return each algorithm's timings and fitted line, or empty axes if `timings` is None.

    Points that are excluded from the fit have open markers.
    """
    ticks = {"tickvals": list(_TIME_TICKS.values()), "ticktext": list(_TIME_TICKS)}
    layout = _build_layout(sizes, x_title, _build_log_axis(labels["time"], 5e-7, 5, **ticks))
    if timings is None:
        return {"data": [], "layout": layout}
    traces = []
    for algorithm, seconds in timings.items():
        slope, intercept = fit_power_law(sizes, seconds)
        fitted_line = _build_trace(
            algorithm,
            sizes,
            [math.exp(intercept) * size**slope for size in sizes],
            labels["slope"].format(algorithm=labels[algorithm], slope=slope),
            mode="lines",
            line={
                "color": ALGORITHM_COLORS[algorithm],
                "width": 1.5,
                "dash": "dash" if algorithm in ("naive", "dense") else "solid",
            },
            hoverinfo="skip",
        )
        points = _build_trace(
            algorithm,
            sizes,
            seconds,
            labels[algorithm],
            mode="markers",
            text=[f"{format_number(1000 * value, 3)} ms" for value in seconds],
            hovertemplate="%{x:,}: %{text}",
            showlegend=False,
        )
        symbol, first_fitted_index = _MARKER_SYMBOLS[algorithm], len(sizes) - FITTED_POINT_COUNT
        points["marker"]["symbol"] = [
            f"{symbol}-open" if index < first_fitted_index else symbol for index in range(len(sizes))
        ]
        traces += [fitted_line, points]
    return {"data": traces, "layout": layout}


def build_rounding_error_figure(
    scales: Sequence[int],
    relative_errors: Mapping[tuple[str, str], Sequence[float]],
    labels: Mapping[str, str],
) -> Figure:
    """Return the relative error of each (algorithm, dtype) against the scale of the first feature."""
    traces = [
        _build_trace(
            algorithm,
            scales,
            errors,
            f"{labels[algorithm]}, {dtype}",
            mode="lines+markers" if dtype == "float32" else "lines",
            line={"color": ALGORITHM_COLORS[algorithm], "dash": "solid" if dtype == "float32" else "dash"},
            hovertemplate="%{x:,}: %{y:.1e}",
        )
        for (algorithm, dtype), errors in relative_errors.items()
    ]
    return {
        "data": traces,
        "layout": {
            "height": _HEIGHT_PX + 20,
            "xaxis": _build_log_axis(labels["scale"], scales[0] / 2, scales[-1] * 2, dtick=2),
            "yaxis": _build_log_axis(labels["error"], 1e-17, 100, dtick=4),
            "margin": {"t": 52},
        },
    }
