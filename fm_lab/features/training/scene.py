"""The scene of /training."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from fm_core import GRADIENT_SOLVERS
from fm_core.datasets import planted
from fm_core.solvers.als import ALS
from fm_core.solvers.batch import compute_loss_gradient
from fm_core.solvers.descent import DIRECTIONS, Descent
from fm_core.solvers.gibbs import Gibbs
from fm_lab.features.training import topics
from fm_lab.features.training.experiments import EXPERIMENTS
from fm_lab.features.training.player import (
    DEFAULT_SOLVER,
    PLAYER,
    complete_experiment_link,
    get_experiment_changes,
    list_active_data_settings,
)
from fm_lab.features.training.settings import DATASET, ENCODING, EXPERIMENT, LIVE
from fm_lab.features.training.update_trace import compute_max_gradient_at_zero
from fm_lab.live_training.controls import build_controls
from fm_lab.ui.scene.controls import (
    build_button,
    build_choice,
    build_slider,
    build_toggle,
    get_label,
    is_shown,
)
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NumberSetting
from fm_lab.ui.scene.translator import Translator


@cache
def _get_max_gradient_at_zero() -> float:
    return compute_max_gradient_at_zero(planted(rows=50))


def create_prediction(settings: Settings) -> PredictionQuestion | None:
    if settings[EXPERIMENT]:
        return None
    max_gradient = _get_max_gradient_at_zero()
    return create_question(settings, 2 if max_gradient == 0 else 0, largest=f"{max_gradient:g}")


def build_experiments(settings: Settings) -> Html:
    """Return the selected experiment's description, and a button that plays each experiment."""
    tr, selected = Translator(settings.language, "training.experiments"), settings[EXPERIMENT]
    description = (
        t'<p class="fm-callout" data-key="description">{tr.to_html(f"{selected}.description")}</p>'
        if selected
        else None
    )
    if not is_shown(settings, EXPERIMENT):
        return description
    buttons = (
        build_button(
            tr(f"{name}.title"),
            changes={**get_experiment_changes(name), LIVE.is_playing: True},
            style="chip",
            attributes={"aria-pressed": str(name == selected).lower()},
        )
        for name in EXPERIMENTS
    )
    return (
        t'{description}<div class="fm-row fm-experiments" data-key="buttons">'
        t"<b>{get_label(settings, EXPERIMENT)}</b>{buttons}</div>"
    )


def build_run_controls(settings: Settings) -> Html:
    basic, advanced = [build_choice(settings, DATASET, "menu")], []
    for setting in list_active_data_settings(settings):
        if setting is ENCODING:
            basic.append(build_choice(settings, ENCODING))
        elif isinstance(setting, FlagSetting):
            advanced.append(build_toggle(settings, setting))
        elif isinstance(setting, ChoiceSetting | NumberSetting):
            advanced.append(build_slider(settings, setting))
    return build_controls(PLAYER, settings, tuple(basic), tuple(advanced))


def list_solver_source(settings: Settings) -> Sequence[Callable[..., Any]]:
    solver = settings[LIVE.solver] or DEFAULT_SOLVER
    if solver in GRADIENT_SOLVERS:
        return Descent.step, DIRECTIONS[solver], compute_loss_gradient
    return (ALS, Gibbs) if solver == "gibbs" else (ALS,)


SCENE = Scene(
    sections={**PLAYER.sections, "run-controls": build_run_controls, "experiments": build_experiments},
    create_prediction=create_prediction,
    topics=(
        Topic("compare", "training.sweep.title", topics.build_sweep),
        Topic("slow", "training.slow.title", topics.build_slow_motion),
        Topic("away", "training.export.title", topics.build_exports),
    ),
    actions=PLAYER.actions,
    find_work=lambda settings: PLAYER.find_work(settings) or topics.find_topic_work(settings),
    complete_link=complete_experiment_link,
    get_source=list_solver_source,
    first_screen=("prediction", "experiments", *(f"player/{name}" for name in PLAYER.sections)),
    preview_modules=("heatmap_element.js",),
)
