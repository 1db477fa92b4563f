"""The losses page's scene."""

import math

import numpy as np

from fm_core import LOGISTIC, SQUARED, Loss, penalty, sigmoid
from fm_core.derivations import (
    CROSS_ENTROPY,
    CROSS_ENTROPY_DERIVATIVE,
    LOSS_DERIVATIVES,
    LOSSES,
    PENALTY,
    SIGMOID,
    build_loss_variables,
)
from fm_core.formula import format_number_latex
from fm_lab.features.losses import figures
from fm_lab.features.losses.regularization import find_optimal_weight
from fm_lab.features.losses.settings import BETA, LABEL, LOSS, MARGIN, SCORE, TARGET
from fm_lab.features.losses.stability import (
    LOSS_FORMS,
    classify_accuracy,
    compute_exact_loss,
    evaluate_loss_forms,
)
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_choice, build_control_group, build_slider, get_label
from fm_lab.ui.scene.definition import PredictionQuestion, Scene
from fm_lab.ui.scene.derivation import highlight_changes
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.gestures import DragAxis, get_drag_attributes
from fm_lab.ui.scene.markup import Html, build_math, convert_markdown
from fm_lab.ui.scene.overlay import LabelSide, PlotArea, build_drag_surface
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

TANGENT_HALF_WIDTH = 1.3


def create_prediction(settings: Settings) -> PredictionQuestion:
    near, far = LOGISTIC.multiplier(1, [-10, -20])
    option_ratios = np.array([1, 2, 100])
    correct_index = int(np.abs(np.log(far / near / option_ratios)).argmin())
    return create_question(settings, correct_index, near=format_number(near, 9), far=format_number(far, 9))


def _get_label_value(settings: Settings) -> float:
    return 1.0 if settings[LABEL] == "plus" else -1.0


def _build_score_handle(
    settings: Settings, area: PlotArea, y: float, label: str, side: LabelSide, with_surface: bool = True
) -> Html:
    """Return the dot at (ŷ, `y`), which drags ŷ. `with_surface` makes the whole plot do so too."""
    score, (left, right) = settings[SCORE], area.x_range
    name = get_label(settings, SCORE)
    surface = get_drag_attributes(settings, name, DragAxis(SCORE, span=right - left, origin=left))
    return (
        build_drag_surface(surface) if with_surface else None,
        area.build_line((score, area.y_range[0]), (score, area.y_range[1]), dashed=True),
        area.build_point(
            (score, y), label, side, get_drag_attributes(settings, name, DragAxis(SCORE, span=right - left))
        ),
    )


def _build_loss_panel(settings: Settings, loss: Loss, y: float) -> Html:
    tr, score = Translator(settings.language, "losses"), settings[SCORE]
    value, g = float(loss.value(y, score)), float(loss.multiplier(y, score))
    loss_area, derivative_area = figures.get_loss_areas(loss)
    tangent = ((score + offset, value + g * offset) for offset in (-TANGENT_HALF_WIDTH, TANGENT_HALF_WIDTH))
    # A label points inward near an edge, and away from the curve elsewhere.
    side: LabelSide = "right" if (score < 0 if abs(score) > 3 else g < 0) else "left"
    derivative_side: LabelSide = "left" if score > -3 else "right"
    overlay = (
        loss_area.build_line(next(tangent), next(tangent)),
        _build_score_handle(settings, loss_area, value, format_number(value, 3), side),
        _build_score_handle(
            settings, derivative_area, g, f"g = {format_number(g, 3)}", derivative_side, False
        ),
    )
    title = tr.to_html(
        f"{loss.name}.title", loss=LOSSES[loss.name].latex, g=LOSS_DERIVATIVES[loss.name].latex
    )
    direction = "down" if g > 0 else "up" if g < 0 else "still"
    caption = tr.to_html(f"{loss.name}.says", push=tr.to_html(f"push.{direction}"))
    chart = build_chart(
        loss.name, figures.build_loss_figure(loss, y, tr.get_entry("figure")), caption, overlay=overlay
    )
    return t'<div class="fm-stack fm-loss-panel"><p>{title}</p>{chart}</div>'


def build_losses(settings: Settings) -> Html:
    tr = Translator(settings.language, "losses")
    controls = build_slider(settings, SCORE), build_slider(settings, TARGET), build_choice(settings, LABEL)
    sigmoid_formula = build_math(rf"\sigma(\hat y) = {SIGMOID.latex}", display=True)
    return t"""
        {build_prose(tr.to_html("lead"))}
        <div class="fm-columns" style="--columns: 2.6fr 4.4fr 4.4fr">
            <div class="fm-stack fm-loss-controls">
                {controls}{build_prose(tr.to_html("sigma"))}{sigmoid_formula}
            </div>
            {_build_loss_panel(settings, SQUARED, settings[TARGET])}
            {_build_loss_panel(settings, LOGISTIC, _get_label_value(settings))}
        </div>"""


def build_classes(settings: Settings) -> Html:
    """The sigmoid, the class labels and cross-entropy."""
    tr = Translator(settings.language, "losses")
    score, label = settings[SCORE], _get_label_value(settings)
    variables = build_loss_variables("logistic", label, score)
    p = float(variables["p"])
    chart = build_chart(
        "sigmoid",
        figures.build_probability_figure(tr.get_entry("figure")),
        tr.to_html("classes.says", score=format_number(score), p=p, q=1 - p),
        overlay=_build_score_handle(
            settings, figures.PROBABILITY_AREA, p, f"p = {p:.3f}", "left" if score > -3 else "right"
        ),
    )
    lines = []
    for line in CROSS_ENTROPY:
        latex = (
            rf"{highlight_changes(line)} = \mathbf{{{format_number_latex(line.formula.value(**variables))}}}"
        )
        lines.append(
            t'<p class="fm-row">{build_math(latex)}<small>{tr.to_html(f"reasons.{line.key}")}</small></p>'
        )
    check = build_check(
        settings,
        tr.to_html("classes.slope", formula=CROSS_ENTROPY_DERIVATIVE.latex),
        CROSS_ENTROPY_DERIVATIVE.value(**variables),
        build_math("g"),
        float(LOGISTIC.multiplier(label, score)),
    )
    zero_label_loss = format_number(LOSSES["logistic"].value(y=0, score=score), 3)
    return t"""
        <div class="fm-columns" style="--columns: 2fr 3fr">
            {chart}
            <div class="fm-stack">
                {build_prose(tr.to_html("classes.labels", stuck=zero_label_loss))}
                <p>{tr.to_html("classes.entropy", t=variables["t"])}</p>{lines}{check}
            </div>
        </div>"""


def build_regularization(settings: Settings) -> Html:
    tr = Translator(settings.language, "losses.penalty")
    loss, beta = SQUARED if settings[LOSS] == "squared" else LOGISTIC, settings[BETA]
    w = find_optimal_weight(loss, 1.0, beta)
    check = None
    if math.isfinite(w):
        check = build_check(
            settings, tr.to_html("push"), -float(loss.multiplier(1, w)), tr.to_html("pull"), beta * w
        )
    outcome = "endless" if math.isinf(w) else "balance" if beta else "free"
    labels = Translator(settings.language, "losses").get_entry("figure")
    figure = figures.build_regularization_figure(loss, 1.0, beta, w, labels)
    caption = tr.to_html("row"), " ", tr.to_html(outcome, w=format_number(w, 3))
    controls = build_control_group(build_choice(settings, LOSS), build_slider(settings, BETA))
    return t"""
        <div class="fm-columns">
            <div class="fm-stack">
                {build_prose(tr.to_html("text"))}{build_math(PENALTY.latex, display=True)}{controls}{check}
            </div>
            {build_chart("penalty", figure, caption)}
        </div>"""


def _build_form_row(tr: Translator, key: str, value: float, margin: int) -> Html:
    line, accuracy = LOSS_FORMS.get(key), classify_accuracy(value, margin)
    formula = (
        build_math(rf"\displaystyle {highlight_changes(line)}")
        if line
        else convert_markdown("`np.logaddexp(0, -y * score)`")
    )
    verdict, symbol = ("agree", "✓") if accuracy == "right" else ("differ", "✗")
    reason = tr.to_html(f"forms.reasons.{key}" if accuracy == "right" else f"figure.{accuracy}")
    value_text = "NaN" if math.isnan(value) else format_number(value, 6)
    return t"""
        <p class="fm-row fm-loss-form" data-verdict="{verdict}">
            <b>{tr(f"forms.names.{key}")}</b>{formula}
            <span class="fm-badge">{symbol} {value_text}</span><small>{reason}</small>
        </p>"""


def build_stability(settings: Settings) -> Html:
    tr, margin = Translator(settings.language, "losses"), settings[MARGIN]
    values = evaluate_loss_forms(margin)
    accuracies = {
        tr(f"forms.names.{key}"): [
            classify_accuracy(evaluate_loss_forms(option)[key], option) for option in MARGIN.options
        ]
        for key in values
    }
    selected_index = MARGIN.options.index(margin)
    figure = figures.build_stability_figure(
        MARGIN.options, accuracies, selected_index, tr.get_entry("figure")
    )
    exact_loss = format_number(compute_exact_loss(margin), 6)
    return t"""
        {build_prose(tr.to_html("forms.text"))}
        <div class="fm-columns">
            <div class="fm-stack">
                <p>{tr.to_html("forms.truth", margin=format_number(margin), value=exact_loss)}</p>
                {(_build_form_row(tr, key, value, margin) for key, value in values.items())}
            </div>
            <div class="fm-stack fm-first-on-phone">
                {build_slider(settings, MARGIN)}{build_chart("forms", figure, tr.to_html("forms.says"))}
            </div>
        </div>"""


SCENE = Scene(
    sections={
        "losses": build_losses,
        "classes": build_classes,
        "regularization": build_regularization,
        "stability": build_stability,
    },
    create_prediction=create_prediction,
    get_source=lambda settings: (type(SQUARED), type(LOGISTIC), sigmoid, penalty, find_optimal_weight),
    first_screen=("prediction", "losses"),
)
