"""The family page's scene."""

import math

import numpy as np

from fm_core import FM
from fm_lab.features.family import models
from fm_lab.features.family.comparison import build_model_counts, build_scale
from fm_lab.features.family.counts import count_multiplications
from fm_lab.features.family.diagram import build_diagram
from fm_lab.features.family.equations import EQUATIONS
from fm_lab.features.family.example import get_row_and_model
from fm_lab.features.family.factorization import build_factorization
from fm_lab.features.family.lineage import build_lineage
from fm_lab.features.family.low_rank import fit_observed_pairs
from fm_lab.features.family.reductions import (
    REDUCIBLE_MODELS,
    build_model_check,
    build_reductions,
    build_rewrite_failure,
)
from fm_lab.features.family.settings import MODEL, REDUCED
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import build_button, build_choice, build_toggle, is_shown
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.settings import W0, V, W, X


def create_prediction(settings: Settings) -> PredictionQuestion:
    """Ask which model's score depends on V when x has one non-zero. It uses the default parameters."""
    _, fm = get_row_and_model(Settings(settings.page, settings.language, {}))
    x, doubled = np.eye(fm.n)[0], FM(fm.w0, fm.w, 2 * fm.V)
    scores = [
        [models.evaluate_model(name, x, model).score for model in (fm, doubled)]
        for name in ("fm", "ffm", "nfm", "deepfm")
    ]
    correct = [index for index, pair in enumerate(scores) if not math.isclose(*pair)]
    before, after = map(format_number, scores[correct[0]])
    return create_question(settings, correct, before=before, after=after)


def build_overview(settings: Settings) -> Html:
    """The model selector, the diagram, and the selected model's formula and counts."""
    tr, name = Translator(settings.language, "family"), settings[MODEL]
    x, fm = get_row_and_model(settings)
    forward_pass = models.evaluate_model(name, x, fm, reduced=settings[REDUCED])
    score, *definitions = EQUATIONS[name]
    reduction: Html = None
    if name in REDUCIBLE_MODELS:
        check = settings[REDUCED] and build_model_check(settings, name, forward_pass.score, fm.score([x])[0])
        reduction = build_toggle(settings, REDUCED), check or None
    reset_button = is_shown(settings, X) and build_button(
        tr("diagram.reset"), changes={each: each.default for each in (X, W0, W, V)}, style="chip"
    )
    return t"""
        <div class="fm-columns fm-family" style="--columns: 3fr 2fr">
            <div class="fm-stack">
                {build_choice(settings, MODEL)}{build_diagram(settings, name, forward_pass)}
                <p class="fm-family-note"><small>{tr.to_html("diagram.note")}</small>{reset_button}</p>
            </div>
            <div class="fm-stack fm-family-summary">
                <h3>{tr.to_html(f"models.{name}.title")}</h3>
                {build_prose(tr.to_html(f"models.{name}.text"))}
                <div>
                    {build_math(score, display=True)}
                    <p class="fm-row">{map(build_math, definitions)}</p>
                </div>
                {build_model_counts(settings, name, forward_pass.x)}{reduction}{build_lineage(settings)}
            </div>
        </div>"""


SCENE = Scene(
    sections={
        "diagram": build_overview,
        "factorization": build_factorization,
        "scale": build_scale,
        "rewrite": build_rewrite_failure,
    },
    create_prediction=create_prediction,
    topics=[Topic("reductions", "family.reductions.title", build_reductions)],
    get_source=lambda settings: (
        models.evaluate_poly2,
        models.evaluate_fm,
        models.evaluate_ffm,
        models.evaluate_nfm,
        models.evaluate_deepfm,
        models.add_perceptron,
        count_multiplications,
        fit_observed_pairs,
    ),
)
