"""The derivation of ∂L/∂θ, one step at a time, with the example's values."""

import math
from collections.abc import Mapping
from typing import Any

from fm_core.derivations import (
    EXPANDED_LOGISTIC_LOSS,
    GRADIENT_INPUTS,
    GRADIENTS,
    LOSSES,
    PARAMETERS,
    SCORE_GRADIENTS,
    DerivationLine,
    build_gradient_variables,
)
from fm_core.formula import format_number_latex
from fm_lab.features.gradients.selection import get_parameter, get_row_objective
from fm_lab.features.gradients.settings import DERIVATION_STEP, SHOW_ALL
from fm_lab.ui.scene.controls import build_control_group, build_stepper, build_toggle, is_shown
from fm_lab.ui.scene.derivation import build_line_card, highlight_changes, substitute_values
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def _list_steps(loss_name: str, kind: str) -> list[tuple[str, DerivationLine]]:
    """Return each step's left-hand side, as LaTeX, and its line."""
    *general_lines, final_line = GRADIENTS[loss_name, kind]
    denominator = rf"{{\partial {PARAMETERS[kind].latex}}}"
    return [
        *((r"\frac{\partial L}{\partial \theta}", line) for line in general_lines),
        *((rf"\frac{{\partial \hat y}}{denominator}", line) for line in SCORE_GRADIENTS[kind]),
        (rf"\frac{{\partial L}}{denominator}", final_line),
    ]


def _format_objective(loss_name: str) -> str:
    forms = [LOSSES[loss_name], *([EXPANDED_LOGISTIC_LOSS] if loss_name == "logistic" else [])]
    return "L = " + " = ".join(rf"{form.latex} + \frac{{\beta}}{{2}}\sum\theta^2" for form in forms)


def _format_evaluation(line: DerivationLine, variables: Mapping[str, Any], substitute: bool) -> str | None:
    """Return "= substitution = value" as LaTeX, or None if the line overflows."""
    if not math.isfinite(value := line.formula.value(**variables)):
        return None
    result = format_number_latex(value)
    substitution = substitute_values(line, variables) if substitute else result
    return ("" if substitution == result else f"= {substitution} ") + rf"= \mathbf{{{result}}}"


def build_derivation(settings: Settings) -> Html:
    tr = Translator(settings.language, "gradients.derivation")
    row, parameter, show_all = get_row_objective(settings), get_parameter(settings), settings[SHOW_ALL]
    loss_name, kind = row.loss.name, parameter.kind
    variables = build_gradient_variables(
        row.variables, loss_name, row.y, row.beta, kind, parameter.i, parameter.f
    )
    steps = _list_steps(loss_name, kind)
    current_index = min(settings[DERIVATION_STEP], len(steps)) - 1

    if current_index == 0 or show_all:
        premise = _format_objective(loss_name)
    else:
        # The last step continues the lines for a general θ, not those for ∂ŷ/∂θ.
        skipped_count = len(SCORE_GRADIENTS[kind]) if current_index == len(steps) - 1 else 0
        left_side, line = steps[current_index - 1 - skipped_count]
        premise = f"{left_side} = {line.formula.latex}"
    cards = [build_line_card("previous", [premise])]
    for index in range(len(steps)) if show_all else [current_index]:
        left_side, line = steps[index]
        evaluation = _format_evaluation(line, variables, substitute=index == current_index)
        cards.append(
            build_line_card(
                "current" if index == current_index else "other",
                [f"{left_side} = {highlight_changes(line)}", *filter(None, [evaluation])],
                tr.to_html("step", step=index + 1, last=len(steps), title=tr(f"lines.{line.key}.title")),
                tr.to_html(f"lines.{line.key}.why"),
                None if evaluation else tr.to_html("overflow"),
            )
        )

    used_names = {"theta", "i", "f", *steps[current_index][1].formula.names}
    given_values = (
        build_math(f"{{{quantity.latex} = {format_number_latex(quantity.value(**variables))}}}")
        for quantity in GRADIENT_INPUTS[kind]
        if show_all or set(quantity.names) <= used_names
    )
    stepper = is_shown(settings, DERIVATION_STEP) and build_stepper(settings, DERIVATION_STEP, len(steps))
    return t"""
        {build_control_group(stepper or None, build_toggle(settings, SHOW_ALL))}{cards}
        <p class="fm-row"><span>{tr.to_html("given", name=build_math(parameter.latex))}</span>
        {given_values}</p>"""
