"""The hyperparameter controls of a player."""

from fm_lab.live_training.player import Player
from fm_lab.live_training.spec import list_adjustable_fields
from fm_lab.ui.scene.background import VOLATILE_MARKER
from fm_lab.ui.scene.common_settings import ONLY
from fm_lab.ui.scene.controls import (
    build_button,
    build_choice,
    build_control_group,
    build_slider,
    build_text_input,
)
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def _build_group(title: str | None, *controls: Html) -> Html:
    grid = build_control_group(*controls, css_class="fm-run-fields")
    return grid and t'<div class="fm-run-group">{title and t"<small>{title}</small>"}{grid}</div>'


def build_controls(
    player: Player,
    settings: Settings,
    data_controls: tuple[Html, ...] = (),
    advanced_data_controls: tuple[Html, ...] = (),
) -> Html:
    """Return the controls, grouped by whether they restart the run. The page may add those of its data."""
    live, tr = player.live, Translator(settings.language, "live")
    if (run := player.find_run(settings)) is None:
        return VOLATILE_MARKER if settings[live.task_token] else None
    config = run.spec.config
    restarting = _build_group(
        None,
        *data_controls,
        build_choice(settings, live.solver, "menu", value=config.solver),
        build_slider(settings, live.k, value=config.k),
    )
    sliders = (
        build_slider(settings, getattr(live, name), value=getattr(config, name))
        for name in list_adjustable_fields(config.solver)
    )
    adjustable = _build_group(tr("adjustable"), *sliders)
    advanced = _build_group(
        None,
        *advanced_data_controls,
        build_slider(settings, live.init_scale, value=config.init_scale),
        build_slider(settings, live.epochs, value=config.epochs),
        build_text_input(settings, live.seed),
    )
    notes = None
    if not settings[ONLY]:
        if note := tr.get_entry("solver_notes").get(config.solver):
            notes = t"<small>{note}</small>"
        is_open = settings[live.shows_advanced]
        button = build_button(
            tr("more"),
            changes={live.shows_advanced: not is_open},
            style="chip",
            attributes={"aria-expanded": str(is_open).lower(), "data-key": "more"},
        )
        advanced = button, (is_open and advanced) or None
    return build_control_group(restarting, adjustable, notes, advanced, css_class="fm-run-controls")
