"""The gradients page's scene."""

import numpy as np

from fm_core import FM, LOGISTIC, SQUARED, gradient, objective, score_gradient
from fm_core.derivations import LOSS_GRADIENTS
from fm_core.formula import format_number_latex
from fm_lab.features.gradients.check_section import build_gradient_check
from fm_lab.features.gradients.computation_graph import build_computation_graph
from fm_lab.features.gradients.derivation_section import build_derivation
from fm_lab.features.gradients.gradient_check import compute_finite_differences
from fm_lab.features.gradients.operation_count import count_gradient_multiplications
from fm_lab.features.gradients.selection import get_parameter, get_row_objective
from fm_lab.features.gradients.settings import FACTOR, FEATURE, LOSS, PARAMETER_KIND
from fm_lab.features.gradients.tangent import build_tangent_plot
from fm_lab.features.gradients.update_section import build_update, compute_step_changes
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import build_choice, build_control_group, build_slider, is_shown
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.editor import EDITOR_ACTIONS, build_example_editor
from fm_lab.worked_example.settings import BETA, K, N, X

LARGE_N = 100  # large enough for the multiplication counts to show their growth
GRADIENT_FORMULA = LOSS_GRADIENTS["squared"][-1].formula  # in terms of g, so it holds for every loss


def create_prediction(settings: Settings) -> PredictionQuestion:
    model, x = FM(0, [0, 0], [[1], [3]]), np.array([1.0, 1.0])
    before, after = (float(score_gradient(model, scale * x).V[0, 0]) for scale in (1, 2))
    correct_index = [1, 2, 4].index(round(after / before))
    return create_question(settings, correct_index, before=format_number(before), after=format_number(after))


def build_controls(settings: Settings) -> Html:
    return build_prose(Translator(settings.language, "gradients").to_html("lead")), build_control_group(
        build_choice(settings, LOSS),
        build_choice(settings, PARAMETER_KIND),
        build_slider(settings, FEATURE, maximum=settings[N]),
        build_slider(settings, FACTOR, maximum=settings[K]),
        css_class="fm-row fm-gradient-controls",
    )


def build_overview(settings: Settings) -> Html:
    row, parameter = get_row_objective(settings), get_parameter(settings)
    index = parameter.get_index(row)
    variables = {
        "g": row.loss_derivative,
        "dscore": row.score_gradient[index],
        "beta": row.beta,
        "theta": row.parameters[index],
    }
    result = format_number_latex(row.gradient[index])
    formulas = (
        rf"\displaystyle \frac{{\partial L}}{{\partial \theta}} = {GRADIENT_FORMULA.latex}",
        rf"{{}} = {GRADIENT_FORMULA.to_latex(numbers=variables)} = \mathbf{{{result}}}",
    )
    return t"""
        <div class="fm-columns">
            <div class="fm-stack">{build_tangent_plot(settings)}</div>
            <div class="fm-stack">{build_computation_graph(settings)}<p>{map(build_math, formulas)}</p></div>
        </div>"""


def build_cost_topic(settings: Settings) -> Html:
    cost, large_cost = (
        count_gradient_multiplications(settings[LOSS], n, settings[K]) for n in (settings[N], LARGE_N)
    )
    return Translator(settings.language, "gradients").to_html(
        "cost.text",
        n=settings[N],
        with_reuse=cost.with_reuse,
        without_reuse=cost.without_reuse,
        large_n=LARGE_N,
        large_with_reuse=large_cost.with_reuse,
        large_without_reuse=large_cost.without_reuse,
    )


SCENE = Scene(
    sections={
        "controls": build_controls,
        "overview": build_overview,
        "derivation": build_derivation,
        "check": build_gradient_check,
        "update": build_update,
    },
    create_prediction=create_prediction,
    topics=[
        Topic(
            "example",
            "gradients.example",
            lambda settings: build_example_editor(settings, include_target=True),
            lambda settings: any(is_shown(settings, setting) for setting in (N, K, X, BETA)),
        ),
        Topic("cost", "gradients.cost.title", build_cost_topic),
    ],
    actions={"step": compute_step_changes, **EDITOR_ACTIONS},
    get_source=lambda settings: (
        gradient,
        score_gradient,
        type(LOGISTIC if settings[LOSS] == "logistic" else SQUARED).multiplier,
        objective,
        compute_finite_differences,
    ),
    first_screen=("prediction", "controls", "overview"),
)
