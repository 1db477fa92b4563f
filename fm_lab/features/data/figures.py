"""The data page's figures. Names arrive as the user typed them, and are escaped here."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from fm_core import SparseRows, roc_curve
from fm_core.arrays import Matrix, Vector
from fm_lab.features.data.contributions import Contribution
from fm_lab.features.data.embeddings import EmbeddingProjection
from fm_lab.features.data.waterfall import WaterfallTerm, build_waterfall
from fm_lab.plotting import colors
from fm_lab.plotting.calibration import compute_calibration_bins
from fm_lab.plotting.figure import Figure, escape_figure_text, format_number

MAX_SCATTER_POINTS = 1_500
MAX_STEMS = 300
MAX_LABEL_CANDIDATES = 200

_TERM_COLORS = {"bias": colors.BIAS, "linear": colors.LINEAR, "pair": colors.INTERACTION}
_CUSTOM_HOVER = {"hovertemplate": "%{customdata}<extra></extra>"}
_PAIR_TICK_STYLE = {"tickfont": {"size": 12}, "ticklabelstandoff": 6}


def format_label(name: str, max_width: int) -> str:
    """Escape `name`, truncated to the width of `max_width` Latin letters. `column=value` keeps both ends."""
    has_wide_letters = any(unicodedata.east_asian_width(letter) in "WF" for letter in name)
    max_length = max_width * 2 // 3 if has_wide_letters else max_width
    if len(name) > max_length:
        name = re.sub(r" \(\d{4}\)$", "", name)  # the year of a movie title
    if len(name) > max_length:
        suffix = name[-(max_length // 2) :] if "=" in name else ""
        name = f"{name[: max_length - len(suffix) - 1].rstrip()}…{suffix}"
    return escape_figure_text(name)


def _format_pair_label(names: Sequence[str]) -> str:
    """Join the names, on two lines if one would leave no width for the bars on a phone."""
    separator = " × " if sum(map(len, names)) <= 24 else "<br>× "
    return separator.join(format_label(name, 22) for name in names)


def _format_span(span: range) -> str:
    return str(span.stop) if len(span) == 1 else f"{span.start + 1}–{span.stop}"


def _build_title(text: str) -> Figure:
    return {"title": {"text": text}}


def _build_scatter(x: object, y: object, mode: str, **attributes: object) -> Figure:
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "hoverinfo": "skip", **attributes}


def build_sparse_row_figure(
    x: SparseRows, spans: Mapping[str, range], feature_names: Sequence[str], axis_title: str
) -> Figure:
    """Plot x with a stem at each non-zero, and a band for each column, of logarithmic width."""
    features, values = x.get_row(0)
    sorted_spans = sorted(spans.items(), key=lambda item: item[1].start)
    widths = np.array([3 + np.log10(len(span)) / 2 for _, span in sorted_spans])
    starts = np.cumsum(widths + 0.15) - widths
    positions = np.full(len(features), np.nan)
    for (_, span), start, width in zip(sorted_spans, starts, widths, strict=True):
        in_span = (span.start <= features) & (features < span.stop)
        fractions = (features[in_span] - span.start + 0.5) / len(span)
        positions[in_span] = start + width * (0.04 + 0.92 * fractions)
    visible = np.flatnonzero(~np.isnan(positions))[:MAX_STEMS]
    positions, features, values = positions[visible], features[visible], values[visible]
    has_label = np.diff(positions, prepend=-np.inf) > 0.06 * widths.sum()  # closer labels would overlap
    y_limit = 1.5 * max(1.0, float(np.abs(values).max(initial=0)))

    stem_heights = np.column_stack([0 * values, values, np.nan * values]).ravel()
    stem_style = {"color": colors.MUTED, "width": 1.5}
    stems = _build_scatter(np.repeat(positions, 3), stem_heights, "lines", line=stem_style)
    markers = _build_scatter(
        positions,
        values,
        "markers+text" if len(values) <= 12 else "markers",
        hoverinfo="all",
        marker={"size": 9, "color": [colors.POSITIVE if v > 0 else colors.NEGATIVE for v in values]},
        text=[f"x<sub>{i + 1}</sub>" if shown else "" for i, shown in zip(features, has_label, strict=True)],
        textposition=["top center" if value > 0 else "bottom center" for value in values],
        customdata=[
            f"{escape_figure_text(feature_names[i])}: {format_number(v, 3)}"
            for i, v in zip(features, values, strict=True)
        ],
        cliponaxis=False,
        **_CUSTOM_HOVER,
    )
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    layout = {
        "height": 190,
        "showlegend": False,
        "shapes": [
            {**band, "x0": start, "x1": start + width, "fillcolor": colors.PANEL}
            for start, width in zip(starts, widths, strict=True)
        ],
        "xaxis": {
            "range": [0, starts[-1] + widths[-1]],
            "tickvals": starts + widths / 2,
            "ticktext": [f"<b>{format_label(name, 14)}</b><br>{_format_span(s)}" for name, s in sorted_spans],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
        "yaxis": {
            "range": [-y_limit if (values < 0).any() else -0.1, y_limit],
            "showgrid": False,
            "fixedrange": True,
            **_build_title(axis_title),
        },
    }
    return {"data": [stems, markers], "layout": layout}


def _select_labels(
    points: Matrix, candidates: Sequence[int], labeled: list[int], label_size: tuple[float, float]
) -> list[int]:
    """Greedily select the `candidates` whose labels overlap neither one another nor those of `labeled`.

    `label_size` is a fraction of the map's width and height.
    """
    scaled = points / np.maximum(np.ptp(points, axis=0), 1e-300) / label_size
    is_free = np.ones(len(points), dtype=bool)
    selected: list[int] = []
    for index in [*labeled, *candidates]:
        if index in labeled or is_free[index]:
            selected.append(index)
            is_free &= (np.abs(scaled - scaled[index]) > 1).any(axis=1)
    return [index for index in selected if index not in labeled]


def build_embedding_map(
    projection: EmbeddingProjection,
    point_ids: Sequence[int],
    selected: int,
    neighbors: Sequence[int],
    axis_titles: Mapping[str, str],
) -> Figure:
    """Plot the values, and label the most frequent. A point's `customdata` is its entry in `point_ids`."""
    names, count = projection.names, projection.plotted_count
    visible = list(dict.fromkeys([*range(count), selected]))
    visible_points, selected_position = projection.points[visible], visible.index(selected)

    def build_markers(indices: Sequence[int], **marker: object) -> Figure:
        x, y = projection.points[list(indices)].astype(np.float32).T
        hover = {"hoverinfo": "text", "hovertext": [escape_figure_text(names[i]) for i in indices]}
        return _build_scatter(
            x, y, "markers", marker=marker, customdata=[point_ids[i] for i in indices], **hover
        )

    def build_labels(positions: list[int], template: str = "{}") -> Figure:
        x, y = visible_points[positions].T
        low, high = visible_points[:, 0].min(), visible_points[:, 0].max()
        sides = np.digitize(x, [0.8 * low + 0.2 * high, 0.2 * low + 0.8 * high])
        return _build_scatter(
            x,
            y,
            "markers+text",
            text=[template.format(format_label(names[visible[i]], 28)) for i in positions],
            textposition=[f"top {('right', 'center', 'left')[side]}" for side in sides],
            textfont={"color": colors.INK},
            marker={"color": colors.INK, "size": 5},
            cliponaxis=False,
        )

    candidates = range(min(count, MAX_LABEL_CANDIDATES))
    narrow_size, wide_size = ((1.0, 0.11), (0.27, 0.075)) if count > 12 else ((0.5, 0.05), (0.17, 0.05))
    primary_labels = _select_labels(visible_points, candidates, [selected_position], narrow_size)
    extra_labels = _select_labels(visible_points, candidates, [selected_position, *primary_labels], wide_size)
    traces = [
        build_markers(range(count), size=6 if count > 50 else 10, color=colors.TRAINING, opacity=0.35),
        build_markers(neighbors, size=10, color=colors.INTERACTION, symbol="diamond"),
        build_labels(extra_labels),  # data.css hides the third trace on a narrow screen
        build_labels(primary_labels),
        build_markers([selected], size=15, color=colors.HIGHLIGHT, symbol="star"),
        build_labels([selected_position], "<b>{}</b>"),
    ]
    axis = {"showticklabels": False, "showgrid": False, "zerolinecolor": colors.GRID}
    layout = {
        "height": 390,
        "showlegend": False,
        "hovermode": "closest",
        "margin": {"t": 16, "l": 24, "b": 24},
        "uirevision": f"{len(names)} {projection.explained_ratio}",
        "xaxis": axis | _build_title(axis_titles["first"]),
        "yaxis": axis | _build_title(axis_titles["second"]),
    }
    return {"data": traces, "layout": layout}


def build_error_dot_plot(
    errors: Mapping[str, float], marker_colors: Sequence[str], axis_title: str
) -> Figure:
    """Plot each model's error as a dot, which unlike a bar allows an axis that does not start at 0."""
    positions, values = list(range(len(errors))), list(errors.values())
    trace = _build_scatter(
        values,
        positions,
        "markers+text",
        text=[f"{value:.3f}" for value in values],
        marker={"size": 14, "color": list(marker_colors)},
        textposition="top center",
        cliponaxis=False,
    )
    ticks = {"tickvals": positions, "ticktext": list(errors), "range": [len(errors) - 0.6, -0.8]}
    x_range = [np.floor(min(values) * 10 - 0.2) / 10, np.ceil(max(values) * 10 + 0.2) / 10]
    layout = {
        "height": 60 + 58 * len(errors),
        "xaxis": {"range": x_range, "fixedrange": True, **_build_title(axis_title)},
        "yaxis": {**ticks, "fixedrange": True, "zeroline": False},
    }
    return {"data": [trace], "layout": layout}


def _build_diagonal_plot(traces: list[Figure], low: float, high: float, x_title: str, y_title: str) -> Figure:
    line_style = {"color": colors.MUTED, "width": 1, "dash": "dash"}
    layout = {
        "height": 380,
        "showlegend": False,
        "uirevision": f"{low} {high}",
        "xaxis": {"zeroline": False, **_build_title(x_title)},
        "yaxis": {"zeroline": False, **_build_title(y_title)},
    }
    diagonal = _build_scatter([low, high], [low, high], "lines", line=line_style)
    return {"data": [diagonal, *traces], "layout": layout}


def _build_curve(x: Vector, y: Vector, mode: str) -> Figure:
    return _build_scatter(x, y, mode, line={"color": colors.INTERACTION, "width": 2.5}, hoverinfo="x+y")


def build_prediction_scatter(predicted: Vector, actual: Vector, axis_titles: Mapping[str, str]) -> Figure:
    """Plot a sample of the rows, and the binned means of all. A target with few levels is jittered."""
    rng = np.random.default_rng(0)
    sample, levels = rng.permutation(len(actual))[:MAX_SCATTER_POINTS], np.unique(actual)
    jitter = 0.3 * np.diff(levels).min() if 1 < len(levels) <= 20 < len(actual) else 0
    x, y = predicted[sample], actual[sample] + jitter * rng.uniform(-1, 1, len(sample))
    bins = compute_calibration_bins(predicted, actual)
    traces = [
        _build_scatter(x, y, "markers", marker={"size": 5, "color": colors.TRAINING, "opacity": 0.45}),
        _build_curve(bins.predicted, bins.observed, "lines+markers"),
    ]
    titles = axis_titles["predicted"], axis_titles["actual"]
    return _build_diagonal_plot(traces, float(actual.min()), float(actual.max()), *titles)


def build_roc_figure(predicted: Vector, actual: Vector, axis_titles: Mapping[str, str]) -> Figure:
    false_positive_rates, true_positive_rates = roc_curve(actual, predicted)
    sample = np.unique(np.linspace(0, len(false_positive_rates) - 1, 400).astype(np.intp))
    curve = _build_curve(false_positive_rates[sample], true_positive_rates[sample], "lines")
    return _build_diagonal_plot([curve], 0, 1, axis_titles["false_positive"], axis_titles["true_positive"])


def build_contribution_waterfall(
    contributions: Sequence[Contribution],
    feature_names: Sequence[str],
    is_classification: bool,
    labels: Mapping[str, str],
) -> Figure:
    """Plot the contributions as a waterfall, labeled with the names of their features."""
    terms, hover_texts = [], []
    for kind, features, value, term_count in contributions:
        names = [feature_names[feature] for feature in features]
        label = _format_pair_label(names) or labels[kind].format(term_count)
        terms.append(WaterfallTerm(label, value, _TERM_COLORS[kind]))
        hover_texts.append(" × ".join(map(escape_figure_text, names)) or label)
    figure = build_waterfall(terms, "ŷ", labels["axis"], "σ(ŷ)" if is_classification else None, row_height=32)
    figure["data"][1]["customdata"] = [*hover_texts, "ŷ"]
    figure["layout"]["xaxis"]["fixedrange"] = True
    figure["layout"]["yaxis"] |= _PAIR_TICK_STYLE
    if not is_classification:  # on an axis from 0, the bias would make the other terms too small to see
        totals = np.cumsum([contribution.value for contribution in contributions])
        margin = 0.6 * float(np.ptp(totals)) or 1
        figure["layout"]["xaxis"]["range"] = [totals.min() - margin, totals.max() + margin]
    return figure
