"""The table that compares each derived partial derivative with its finite difference."""

import numpy as np

from fm_core.mistakes import GRADIENT_MISTAKES, list_gradient_mistakes
from fm_lab.features.gradients.gradient_check import EPSILON, GradientCheck
from fm_lab.features.gradients.objective import RowObjective
from fm_lab.features.gradients.selection import Parameter, get_gradient_check, get_row_objective
from fm_lab.features.gradients.settings import MISTAKES
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import build_checkboxes
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

CENTRAL_DIFFERENCE_LATEX = (
    r"\frac{\partial L}{\partial\theta} \approx "
    r"\frac{L(\theta + \varepsilon) - L(\theta - \varepsilon)}{2\varepsilon}"
)


def _build_table(row: RowObjective, check: GradientCheck) -> Html:
    """Return one table row for w₀ and one for each feature, which has wᵢ and vᵢ."""
    n, k = row.model.V.shape
    derived, numeric, failed = check.derived.tolist(), check.numeric.tolist(), check.failed.tolist()

    def build_cell(parameter: Parameter) -> Html:
        index = parameter.get_index(row)
        verdict, symbol = ("differ", "✗") if failed[index] else ("agree", "✓")
        return (
            t'<td data-verdict="{verdict}"><span><i>{parameter.html}</i> {symbol}</span>'
            t"<b>{format_number(derived[index])}</b><small>{format_number(numeric[index])}</small></td>"
        )

    rows = [
        [Parameter("w0")],
        *([Parameter("w", i), *(Parameter("v", i, f) for f in range(k))] for i in range(n)),
    ]
    body = (t"<tr>{map(build_cell, parameters)}</tr>" for parameters in rows)
    return t'<table class="fm-gradient-table" data-columns="{k + 1}"><tbody>{body}</tbody></table>'


def build_gradient_check(settings: Settings) -> Html:
    tr = Translator(settings.language, "gradients")
    row, check = get_row_objective(settings), get_gradient_check(settings)
    labels = {
        key: tr.to_html(f"settings.slips.options.{key}") for key in list_gradient_mistakes(row.loss.name)
    }
    mistakes = [GRADIENT_MISTAKES[key] for key in settings[MISTAKES] if key in labels]
    notes = []
    for mistake in mistakes:
        formulas = {
            "incorrect": build_math(mistake.incorrect.latex),
            "correct": build_math(mistake.correct.latex),
        }
        replacement = tr.to_html("mistakes.replacement", **formulas)
        notes.append(t"<p>{replacement} {tr.to_html(f'mistakes.{mistake.key}')}</p>")
    failure_count = int(check.failed.sum())
    if mistakes and not failure_count:
        notes.append(t"<p>{tr.to_html('check.masked')}</p>")
    summary = tr(
        "check.failed" if failure_count else "check.passed", failed=failure_count, count=len(check.failed)
    )
    difference = format_number(float(np.abs(check.derived - check.numeric).max()), 2)
    return t"""
        <div class="fm-columns">
            <div class="fm-stack">
                {build_prose(tr.to_html("check.text"))}{build_math(CENTRAL_DIFFERENCE_LATEX, display=True)}
                {build_checkboxes(settings, MISTAKES, labels)}
                <p class="fm-check" data-verdict="{"differ" if failure_count else "agree"}">
                    <span class="fm-badge">{summary}</span>
                    <span>{tr("check.difference", difference=difference)}</span>
                </p>{notes}
            </div>
            <figure>
                {_build_table(row, check)}
                <figcaption>{tr.to_html("check.caption", epsilon=format_number(EPSILON))}</figcaption>
            </figure>
        </div>"""
