"""The retrieval page's scene."""

from fm_lab.features.retrieval.example import create_example
from fm_lab.features.retrieval.example_sections import build_derivation, build_example
from fm_lab.features.retrieval.experiment import select_model
from fm_lab.features.retrieval.metrics import evaluate_ranking
from fm_lab.features.retrieval.movielens_sections import (
    build_metrics,
    build_timing,
    build_top_lists,
    require_experiment,
)
from fm_lab.features.retrieval.scoring import compute_item_vectors, compute_user_vectors, score_items
from fm_lab.features.retrieval.settings import ITEM, USER_SUM
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.definition import PredictionQuestion, Scene
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def create_prediction(settings: Settings) -> PredictionQuestion:
    user_sums = USER_SUM.default, tuple(2 * value for value in USER_SUM.default)
    before, after = (ITEM.options[int(create_example(each).score_full_rows().argmax())] for each in user_sums)
    start, end = (f"({first:g}, {second:g})" for first, second in user_sums)
    return create_question(settings, int(before != after), before=before, after=after, start=start, end=end)


def build_cold_start_link(settings: Settings) -> Html:
    tr = Translator(settings.language, "retrieval.cold_start")
    link = build_page_link(settings, PAGES_BY_NAME["data"], tr("link"), table="films", step="films")
    return t'<p class="fm-panel">{tr.to_html("text")} {link}</p>'


SCENE = Scene(
    sections={
        "example": build_example,
        "derivation": build_derivation,
        "metrics": require_experiment(build_metrics),
        "timing": require_experiment(build_timing, shows_progress=False),
        "top": require_experiment(build_top_lists),
        "cold_start": build_cold_start_link,
    },
    first_screen=("prediction", "example"),
    create_prediction=create_prediction,
    get_source=lambda settings: (
        compute_user_vectors,
        compute_item_vectors,
        score_items,
        evaluate_ranking,
        select_model,
    ),
)
