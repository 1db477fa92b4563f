"""The five panels: the training ratings, each model's predictions, and the true ratings."""

import numpy as np

from fm_lab.features.start.comparison import ComparisonConfig, RatingPredictions, get_comparison
from fm_lab.features.start.heatmap import build_cells, build_digits, compute_levels, format_color
from fm_lab.features.start.ratings import TABLE_SIZE, find_default_cell
from fm_lab.features.start.settings import (
    NOISE,
    SEED,
    SELECTED_CELL,
    SELECTED_ITEM,
    SELECTED_USER,
    TRAIN_PERCENT,
    K,
)
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_fixed
from fm_lab.ui.scene.gestures import DragAxis, get_drag_attributes
from fm_lab.ui.scene.markup import Html, format_attributes
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

FULL_BAR_RMSE = 1.6  # stars
_LEGEND = [
    t'<span style="background:{format_color(level)}">{stars}★</span>'
    for stars, level in enumerate(compute_levels(np.arange(1.0, 6)), 1)
]


def get_config(settings: Settings) -> ComparisonConfig:
    return ComparisonConfig(settings[TRAIN_PERCENT] / 100, settings[NOISE], settings[K], settings[SEED])


def get_selected_cell(settings: Settings) -> tuple[int, int]:
    """Return the 0-based user and item."""
    cell = settings[SELECTED_CELL] - 1 if settings[SELECTED_CELL] else find_default_cell(settings[SEED])
    user, item = divmod(cell, TABLE_SIZE)
    return (settings[SELECTED_USER] or user + 1) - 1, (settings[SELECTED_ITEM] or item + 1) - 1


def _get_selection_attributes(settings: Settings, label: str, user: int, item: int) -> dict[str, object]:
    """A click, a drag or an arrow key selects a cell. Users are numbered downward."""
    bounds = 1, TABLE_SIZE
    x = DragAxis(SELECTED_ITEM, span=TABLE_SIZE, origin=0.5, bounds=bounds, value=item + 1)
    y = DragAxis(
        SELECTED_USER, span=-TABLE_SIZE, step=-1, origin=TABLE_SIZE + 0.5, bounds=bounds, value=user + 1
    )
    return get_drag_attributes(settings, label, x, y)


def _build_line(label: str, value: str, css_class: str = "") -> Html:
    return t'<div class="fm-board-line {css_class}"><span>{label}</span><b>{value}</b></div>'


def _build_term(label: str, value: float, color: str, sign: str = "+") -> Html:
    line = _build_line(label, format_fixed(value, 2, sign))
    return t'<div class="fm-board-term" style="--color:{color}">{line}</div>'


def _build_metrics(labels: dict[str, str], predictions: RatingPredictions) -> Html:
    width = min(1, predictions.test_rmse / FULL_BAR_RMSE)
    return (
        _build_line(labels["test_rmse"], f"{predictions.test_rmse:.2f}", "fm-board-main"),
        t'<div class="fm-board-bar">'
        t'<div style="width:{width:.0%};background:{colors.VALIDATION}"></div></div>',
        _build_line(labels["train_rmse"], f"{predictions.train_rmse:.2f}"),
        _build_line(labels["parameters"], str(predictions.parameter_count)),
    )


def _build_terms(
    labels: dict[str, str],
    predictions: RatingPredictions,
    user: int,
    item: int,
    interaction_label: str | None,
) -> Html:
    """Return the terms of one model's prediction for the selected cell."""
    model, features = predictions.model, [user, TABLE_SIZE + item]
    parts = [
        _build_term(labels["bias"], model.w0, colors.BIAS, sign=""),
        _build_term(labels["user_weight"], model.w[features[0]], colors.LINEAR),
        _build_term(labels["item_weight"], model.w[features[1]], colors.LINEAR),
    ]
    if interaction_label:
        parts.append(_build_term(interaction_label, predictions.interactions[user, item], colors.INTERACTION))
    if model.k:
        first, second = (
            ", ".join(format_fixed(value, 1) for value in vector) for vector in model.V[features].tolist()
        )
        parts.append(t"<small><span>({first}) ·</span> <span>({second})</span></small>")
    prediction = f"{format_fixed(predictions.scores[user, item], 1)}★"
    return parts, _build_line(labels["prediction"], prediction, "fm-board-total")


def build_board(settings: Settings) -> Html:
    tr = Translator(settings.language, "start")
    labels, comparison = tr.get_entry("board"), get_comparison(get_config(settings))
    ratings, train_mask = comparison.table.ratings, comparison.table.train_mask
    user, item = get_selected_cell(settings)
    cell = user * TABLE_SIZE + item
    subset = "training" if train_mask[cell] else "test"
    cell_name = labels["selected"][subset].format(user=user + 1, item=item + 1)
    selection = _get_selection_attributes(settings, labels["select"], user, item)
    if selection:
        selection["aria-valuetext"] = cell_name
    pointer_attributes = format_attributes({"data-drag": selection.get("data-drag"), "aria-hidden": "true"})

    def build_panel(name: str, cells: Html, metrics: Html, details: Html) -> Html:
        attributes = selection if name == "training" else pointer_attributes  # one tab stop
        return (
            t'<div class="fm-board-panel" data-panel="{name}">'
            t"<div><b>{labels['titles'][name]}</b><small>{labels['subtitles'][name]}</small></div>"
            t'<div class="fm-board-grid" data-drag-area {attributes}>'
            t'<svg viewBox="-.04 -.5 {TABLE_SIZE} {TABLE_SIZE}">{cells}'
            t'<rect x="{item - 0.04:g}" y="{user - 0.5}" width="1" height="1" rx=".15" /></svg></div>'
            t'<div class="fm-board-metrics">{metrics}</div>'
            t'<div class="fm-board-details">{details}</div></div>'
        )

    models = (
        ("linear", comparison.linear, None),
        ("poly2", comparison.poly2, labels["pair_weight"][subset]),
        ("fm", comparison.fm, labels["inner_product"]),
    )
    panels = (
        build_panel(
            "training",
            (build_cells(ratings, train_mask), build_digits(ratings, train_mask)),
            t'<div class="fm-board-legend">{_LEGEND}</div><small>{labels["axes"]}</small>',
            t"<b>{cell_name}</b>{t'<small>{labels["hint"]}</small>' if selection else None}",
        ),
        (
            build_panel(
                name,
                build_cells(predictions.scores.ravel()),
                _build_metrics(labels, predictions),
                _build_terms(labels, predictions, user, item, interaction_label),
            )
            for name, predictions, interaction_label in models
        ),
        build_panel(
            "truth",
            (build_cells(ratings), build_digits(ratings)),
            t"<small>{tr.to_html('board.rmse')}</small>",
            _build_line(labels["true_rating"], f"{ratings[cell]:.1f}★", "fm-board-total"),
        ),
    )
    return t'<div class="fm-board">{panels}</div>'
