"""The strongest interactions as bar charts: between fields, and between the features of two fields."""

from collections.abc import Sequence

from fm_core import LOGISTIC
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.interactions import (
    get_field_name,
    rank_feature_interactions,
    rank_field_interactions,
)
from fm_lab.features.data.settings import FIELD_PAIR
from fm_lab.features.data.views.widgets import truncate_cell
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_number
from fm_lab.ui.page import get_translator
from fm_lab.ui.scene.controls import is_shown
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings, serialize_changes


def _build_bar(names: Sequence[str], value: float, value_range: tuple[float, float], color: str) -> Html:
    """Return a label, a bar from 0 to `value` on an axis that spans `value_range`, and the value."""
    low, extent = value_range[0], value_range[1] - value_range[0] or 1
    style = f"margin-left:{(min(value, 0) - low) / extent:.1%};width:{abs(value) / extent:.1%};color:{color}"
    return (
        t"<span>{' × '.join(map(truncate_cell, names))}</span>"
        t'<span><i style="{style}"></i></span><b>{format_number(value, 3)}</b>'
    )


def _build_panel(title: str, bars: Html, caption: Html) -> Html:
    return t'<div class="fm-stack"><h3>{title}</h3><div>{bars}</div><small>{caption}</small></div>'


def build_interactions(settings: Settings, evaluated: EvaluatedModel) -> Html:
    tr = get_translator("data.interactions")
    interactions = rank_field_interactions(evaluated)[: FIELD_PAIR.maximum + 1]
    if not interactions:  # a single field, whose features interact with one another
        return _build_feature_interactions(evaluated, (0, 0))
    selected, bars = min(settings[FIELD_PAIR], len(interactions) - 1), []
    for index, (fields, strength) in enumerate(interactions):
        names = [get_field_name(evaluated.labeled, field) for field in fields]
        color = colors.INTERACTION if index == selected else colors.TRAINING
        bar = _build_bar(names, strength, (0, interactions[0].strength), color)
        attributes = {
            "data-set": serialize_changes({FIELD_PAIR: index}),
            "aria-pressed": str(index == selected).lower(),
            "disabled": not is_shown(settings, FIELD_PAIR),
        }
        bars.append(t'<button class="fm-pair-bar" {attributes}>{bar}</button>')
    unit = tr("log_odds" if evaluated.labeled.problem.loss is LOGISTIC else "target_units")
    return t"""<div class="fm-columns" style="--columns: 2fr 3fr">
        {_build_panel(tr("fields"), bars, tr.to_html("fields_caption", unit=unit))}
        {_build_feature_interactions(evaluated, interactions[selected].indices)}
    </div>"""


def _build_feature_interactions(evaluated: EvaluatedModel, fields: tuple[int, int]) -> Html:
    tr, names = get_translator("data.interactions"), evaluated.labeled.feature_names
    interactions, bars = rank_feature_interactions(evaluated, fields), []
    for features, weight in interactions:
        value_range = min(0, interactions[-1].strength), max(0, interactions[0].strength)
        color = colors.POSITIVE if weight > 0 else colors.NEGATIVE
        bar = _build_bar([names[feature] for feature in features], weight, value_range, color)
        bars.append(t'<div class="fm-pair-bar">{bar}</div>')
    title = tr("features", fields=" × ".join(get_field_name(evaluated.labeled, field) for field in fields))
    return _build_panel(title, bars, tr.to_html("features_caption" if bars else "no_pairs"))
