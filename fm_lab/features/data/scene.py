"""The data page's scene. All sessions share it, so it has nothing that depends on an upload."""

from collections.abc import Callable
from dataclasses import replace

from fm_core import FM
from fm_lab.features.data import builtin_tables, ratings
from fm_lab.features.data.cold_start import evaluate_cold_start
from fm_lab.features.data.embeddings import project_embeddings
from fm_lab.features.data.interactions import get_field_name, rank_field_interactions
from fm_lab.features.data.recommender import fold_in_user
from fm_lab.features.data.settings import INSPECTION_VIEW, LIVE, STEP, TABLE, get_step, list_steps
from fm_lab.live_training.session_task import create_session_player
from fm_lab.plotting.figure import format_number
from fm_lab.tables import build_prediction_frame, compare_with_baselines, fit, prepare, save_model
from fm_lab.ui.scene.common_settings import GUESS
from fm_lab.ui.scene.controls import build_choice, build_control_group
from fm_lab.ui.scene.definition import PredictionQuestion, Scene
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings

PLAYER = replace(create_session_player(LIVE), pausing_settings=(TABLE, STEP))
SOURCE_FUNCTIONS_BY_STEP: dict[str, list[Callable[..., object]]] = {
    "x": [prepare],
    "train": [fit, compare_with_baselines],
    "learned": [project_embeddings, rank_field_interactions],
    "explain": [FM.terms],
    "away": [build_prediction_frame, save_model],
    "films": [evaluate_cold_start, fold_in_user],
}


def build_navigation(settings: Settings) -> Html:
    return build_control_group(
        build_choice(settings, TABLE),
        build_choice(settings, STEP, value=get_step(settings), options=list_steps(settings)),
        css_class="fm-row fm-data-toolbar fm-data-navigation",
    )


def create_prediction(settings: Settings) -> PredictionQuestion | None:
    """Offer the strongest, a middle and the weakest field pair of the default MovieLens model."""
    shows_answer = settings[INSPECTION_VIEW] == "pairs" and settings[GUESS] < 0
    if settings[TABLE] != "films" or get_step(settings) != "learned" or shows_answer:
        return None
    evaluated = builtin_tables.get_experiment("films").get_default_model()  # trained at server startup
    interactions = rank_field_interactions(evaluated)
    names = [
        " × ".join(get_field_name(evaluated.labeled, field) for field in fields) for fields, _ in interactions
    ]
    a, b, c = options = sorted([names[0], names[len(names) // 2 - 1], names[-1]])
    strongest, weakest = (format_number(interactions[index].strength, 2) for index in (0, -1))
    return create_question(
        settings, options.index(names[0]), a=a, b=b, c=c, last=names[-1], strongest=strongest, weakest=weakest
    )


SCENE = Scene(
    sections={"navigation": build_navigation, **PLAYER.sections},
    create_prediction=create_prediction,
    actions={"remove_examples": ratings.remove_examples, **PLAYER.actions},
    find_work=PLAYER.find_work,
    parameterized_actions={"rate": ratings.set_rating, "remove": ratings.remove_movie},
    get_source=lambda settings: SOURCE_FUNCTIONS_BY_STEP[get_step(settings)],
)
