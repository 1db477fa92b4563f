"""The model page's scene."""

import math

from fm_core import FM, pair_term_naive, sigmoid
from fm_core.derivations import DOT_PRODUCT
from fm_lab.features.model.encoding import build_encoding, build_matrix_factorization
from fm_lab.features.model.parameter_counts import build_parameter_counts
from fm_lab.features.model.terms import (
    build_equation,
    build_substitution,
    build_waterfall,
    list_score_terms,
    sum_terms,
)
from fm_lab.features.model.vectors import build_arrows, build_inner_products
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.editor import EDITOR_ACTIONS, build_example_editor
from fm_lab.worked_example.settings import X


def create_prediction(settings: Settings) -> PredictionQuestion:
    """Ask what doubling x does to the interaction term."""
    doubled = settings.apply_changes({X: tuple(2 * value for value in settings[X])})
    before, after = (sum_terms(list_score_terms(each), "pair") for each in (settings, doubled))
    correct = [index for index, factor in enumerate((1, 2, 4)) if math.isclose(after, factor * before)]
    reason = Translator(settings.language, "model.predict").to_html("nonzero" if before else "zero")
    return create_question(
        settings, correct, before=format_number(before), after=format_number(after), reason=reason
    )


def build_example(settings: Settings) -> Html:
    """The equation, and the four linked views of the worked example."""
    tr = Translator(settings.language, "model")
    symbols = tr.to_html(
        "symbols", inner_product=build_math(rf"{{\langle v_i, v_j\rangle = {DOT_PRODUCT.latex}}}")
    )
    return t"""
        <div class="fm-model-header">
            {build_equation(settings)}
            <div>{build_prose(symbols)}<small>{tr.to_html("citation")}</small></div>
        </div>
        <div class="fm-model-views">
            {build_example_editor(settings)}{build_arrows(settings)}
            {build_inner_products(settings)}{build_waterfall(settings)}
        </div>"""


SCENE = Scene(
    sections={
        "example": build_example,
        "substitution": build_substitution,
        "encoding": build_encoding,
        "counts": build_parameter_counts,
    },
    create_prediction=create_prediction,
    topics=[Topic("mf", "model.mf.title", build_matrix_factorization)],
    actions=EDITOR_ACTIONS,
    get_source=lambda settings: (FM.score_naive, pair_term_naive, FM.score, FM.pair_weights, sigmoid),
    first_screen=("example", "prediction"),
)
