"""One step of gradient descent: its effect at each learning rate, and the action that takes it."""

import numpy as np

from fm_core.derivations import UPDATE
from fm_core.formula import format_number_latex
from fm_lab.features.gradients.descent_step import classify_direction, classify_step
from fm_lab.features.gradients.selection import get_gradient_check, get_parameter, get_row_objective
from fm_lab.features.gradients.settings import LEARNING_RATE
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import build_button, build_slider, is_shown
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Changes, Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_model_changes, is_within_limit
from fm_lab.worked_example.settings import MAX_ABS_VALUE


def compute_step_changes(settings: Settings) -> Changes:
    """Return the parameters after one step with the selected mistakes, or {} if one exceeds the limit."""
    gradient = get_gradient_check(settings).derived
    model = get_row_objective(settings).apply_update(gradient, settings[LEARNING_RATE]).model
    return get_model_changes(settings, model) if is_within_limit(model) else {}


def _build_outcome(settings: Settings, changes: Changes) -> Html:
    tr = Translator(settings.language, "gradients.update")
    if not changes:
        return t"<p>{tr('out_of_range', limit=MAX_ABS_VALUE)}</p>"
    before, after = get_row_objective(settings), get_row_objective(settings.apply_changes(changes))
    outcome = classify_step(before, after, get_gradient_check(settings).derived, settings[LEARNING_RATE])
    verdict = {"decreased": "agree", "overshoot": "differ", "ascent": "differ"}.get(outcome)
    summary = tr.to_html("effect", before=format_number(before.value), after=format_number(after.value))
    return (
        t"<p { ({'data-verdict': verdict}) }>{summary} "
        t'<span class="fm-badge">{tr(f"outcomes.{outcome}")}</span></p>'
    )


def _build_learning_rate_bars(settings: Settings) -> Html:
    """Return L after the step for each learning rate. The current L is at half of the full width."""
    tr = Translator(settings.language, "gradients.update")
    row, check = get_row_objective(settings), get_gradient_check(settings)
    steps = np.outer([0, *LEARNING_RATE.options], check.derived)
    current_value, *values = row.evaluate_batch(row.parameters - steps).tolist()
    bars = []
    for rate, value in zip(LEARNING_RATE.options, values, strict=True):
        symbol = "↑" if value > current_value else "↓" if value < current_value else "="
        attributes = {
            "data-set": is_shown(settings, LEARNING_RATE) and serialize_changes({LEARNING_RATE: rate}),
            "data-selected": rate == settings[LEARNING_RATE],
            "data-increase": value > current_value,
        }
        width = min(value / (2 * current_value), 1) if current_value else float(value > 0)
        bars.append(
            t'<div {attributes}><span>η = {rate:g}</span><div><i style="width:{width:.1%}"></i></div>'
            t"<b>{symbol} {format_number(value)}</b></div>"
        )
    caption = [tr.to_html("caption", value=format_number(current_value))]
    caption.append(tr.to_html(f"directions.{classify_direction(row, check.derived)}"))
    return t'<figure><div class="fm-rate-bars">{bars}</div><figcaption>{caption}</figcaption></figure>'


def build_update(settings: Settings) -> Html:
    tr = Translator(settings.language, "gradients.update")
    row, check, parameter = get_row_objective(settings), get_gradient_check(settings), get_parameter(settings)
    index, changes = parameter.get_index(row), compute_step_changes(settings)
    variables = {
        "theta": row.parameters[index],
        "learning_rate": settings[LEARNING_RATE],
        "dloss": check.derived[index],
    }
    result = format_number_latex(UPDATE.value(**variables))
    formulas = (
        rf"\theta \leftarrow {UPDATE.latex}",
        rf"{parameter.latex} \leftarrow {UPDATE.to_latex(numbers=variables)} = {result}",
    )
    button = build_button(tr("button"), action="step", style="primary", attributes={"disabled": not changes})
    return t"""
        <div class="fm-columns">
            <div class="fm-stack">
                {build_prose(tr.to_html("text"))}
                <div>{(build_math(latex, display=True) for latex in formulas)}</div>
                <div class="fm-row">{build_slider(settings, LEARNING_RATE)}{button}</div>
                <div role="status">{_build_outcome(settings, changes)}</div>
                {bool(check.failed.any()) and t"<p>{tr.to_html('mistaken')}</p>"}
            </div>
            {_build_learning_rate_bars(settings)}
        </div>"""
