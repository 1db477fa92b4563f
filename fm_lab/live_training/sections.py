"""The sections of a player that show its run. `web/player.js` reads the timeline's attributes."""

import numpy as np

from fm_core import GRADIENT_SOLVERS
from fm_lab.live_training.figures import plot_learning_curves
from fm_lab.live_training.pins import Pin, label_pins
from fm_lab.live_training.playback import Playback
from fm_lab.live_training.player import Player
from fm_lab.live_training.recording import Recording
from fm_lab.live_training.settings import END
from fm_lab.plotting.figure import format_metric, format_number
from fm_lab.ui.scene.background import POLL_MARKER, VOLATILE_MARKER, build_pending
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import ButtonStyle, build_button, build_choice, build_control_group
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator

INCOMPLETE_TIMELINE_POSITIONS = 101
ICON_PATHS = {
    "play": "M4 2v12l10-6z",
    "pause": "M3 2h4v12H3zM9 2h4v12H9z",
    "step": "M2 2v12l9-6zM11 2h3v12h-3z",
    "reset": "M14 2v12L5 8zM2 2h3v12H2z",
    "pin": "M4 1h8v2h-1v4l2 2v1.5H9V15l-1 1-1-1v-4.5H3V9l2-2V3H4z",
}


def _build_transport_button(name: str, tr: Translator) -> Html:
    label = t'<svg viewBox="0 0 16 16" aria-hidden="true"><path d="{ICON_PATHS[name]}" /></svg>{tr(name)}'
    style: ButtonStyle = "primary" if name in ("play", "pause") else "plain"
    return build_button(label, action=name, style=style, attributes={"title": tr(f"help.{name}")})


def _list_timeline_steps(playback: Playback) -> list[int]:
    """Return the step of each frame. An incomplete recording gets evenly spaced steps up to its end."""
    progress = playback.recording.progress
    steps = [frame.step for frame in progress.frames]
    if not progress.is_complete:
        even_steps = np.linspace(0, playback.recording.estimate_step_count(), INCOMPLETE_TIMELINE_POSITIONS)
        steps = [
            step if step > steps[-1] else steps[progress.find_index(step)]
            for step in even_steps.astype(np.int64).tolist()
        ]
    return sorted({*steps, playback.step})


def _build_scrubber(player: Player, playback: Playback, tr: Translator) -> Html:
    frame, recording, steps = playback.frame, playback.recording, _list_timeline_steps(playback)
    position_text = tr("position", epoch=frame.checkpoint.epoch, step=frame.step)
    attributes = {
        "data-setting": player.live.position.code,
        "data-options": [str(step) for step in (*steps[:-1], END)],
        "max": len(steps) - 1,
        "value": steps.index(playback.step),
        "aria-label": tr("timeline"),
        "aria-valuetext": position_text,
    }
    readout = tr.to_html(
        "readout",
        metric=tr(f"curves.{recording.task.metric_name}"),
        value=format_metric(frame.checkpoint.validation_metric),
        linear=format_metric(recording.baseline.metric),
    )
    return (
        t'<div class="fm-field fm-scrubber">'
        t"<output><b>{position_text}</b><span>{readout}</span></output>"
        t'<input type="range" min="0" {attributes}></div>'
    )


def build_timeline(player: Player, settings: Settings) -> Html:
    """Return the transport buttons, the readout and the slider that scrubs through the run."""
    live, tr = player.live, Translator(settings.language, "live")
    if (run := player.find_run(settings)) is None and not settings[live.task_token]:
        return None
    playback, is_playing = player.find_playback(settings), settings[live.is_playing]
    marker: Html = POLL_MARKER  # chosen before the frame, because the recording may complete meanwhile
    if playback and not playback.is_pending:
        marker = None if playback.recording.progress.is_complete else VOLATILE_MARKER
    side_effects = player.get_side_effects(settings, playback)
    attributes: dict[str, object] = {
        "data-playing": is_playing,
        "data-side-effects": {
            setting.code: serialize_changes(side_effects[setting]) for setting in side_effects
        },
    }
    scrubber: Html = t'<div class="fm-scrubber">{build_pending(tr("pending"))}</div>'
    if playback:
        checkpoint = playback.frame.checkpoint
        attributes |= {
            "data-frame-step": playback.frame.step,
            "data-x": checkpoint.epoch if settings[live.x_axis] == "epoch" else checkpoint.seconds,
            "data-ended": playback.has_ended,
        }
        scrubber = _build_scrubber(player, playback, tr)
    elif run and run.is_rejected:
        scrubber = t'<div class="fm-scrubber fm-run-error" role="status">{tr("quota_exceeded")}</div>'
        marker = VOLATILE_MARKER
    names = "pause" if is_playing else "play", "step", "reset", "pin"
    buttons = [_build_transport_button(name, tr) for name in names]
    transport = t'<div class="fm-transport">{buttons}</div>'
    return t'<div class="fm-timeline" {attributes}>{transport}{scrubber}</div>{marker}'


def build_picture(player: Player, settings: Settings) -> Html:
    if (playback := player.find_playback(settings)) is None:
        return VOLATILE_MARKER if player.find_source(settings) else None
    if (picture := playback.recording.picture) is None:
        return None
    progress = playback.recording.progress
    marker = None if progress.is_complete and not playback.is_pending else VOLATILE_MARKER
    return picture.build_frame(playback.frame.picture, progress.frames[-1].picture, settings.language), marker


def _describe_changes(recording: Recording, tr: Translator) -> dict[int, str]:
    """Return the values that changed during the run, keyed by the step from which they applied."""
    spec, descriptions = recording.spec, {}
    for segment in spec.history:
        before, after = segment.apply_to(spec.config), spec.get_config(segment.end_step)
        changed = recording.task.get_changed_arguments(before, after)
        descriptions[segment.end_step] = ", ".join(
            tr(f"differs.{name}").format(f"{value:g}") for name, value in changed.items()
        )
    return descriptions


def build_curves(player: Player, settings: Settings) -> Html:
    """Return the learning curves. They do not read the position, so playback does not redraw them."""
    live, tr = player.live, Translator(settings.language, "live")
    run = player.find_run(settings)
    if run is None or (recording := run.recording) is None:
        return VOLATILE_MARKER if run or settings[live.task_token] else None
    progress, metric_name = recording.progress, recording.task.metric_name
    pins = player.list_pins(settings)
    curves = [pin.find_curve() for pin in pins]
    labels = label_pins([pin.get_schedules() for pin in pins], Pin(run, END).get_schedules(), tr)
    pinned_checkpoints = {
        label: curve.checkpoints
        for label, curve in zip(labels, curves, strict=True)
        if curve and curve.metric_name == metric_name
    }
    missing_pins = [pin for pin, curve in zip(pins, curves, strict=True) if curve is None]
    marker = None if progress.is_complete and not missing_pins else VOLATILE_MARKER
    if len(pins) < len(settings[live.pins]) or not all(pin.run.is_rejected for pin in missing_pins):
        marker = POLL_MARKER
    changes = _describe_changes(recording, tr)
    figure = plot_learning_curves(
        recording, progress, pinned_checkpoints, changes, settings[live.x_axis], tr.get_entry("curves")
    )
    caption: Html = tr.to_html(f"captions.{metric_name}")
    if progress.divergence:
        config = run.spec.get_config(progress.frames[-1].step)
        key = "diverged" if config.solver in GRADIENT_SOLVERS else "overflowed"
        message = tr.to_html(key, epoch=progress.divergence.epoch, rate=format_number(config.learning_rate))
        caption = t'<span class="fm-run-error" role="status">{message}</span>'
    options = build_control_group(
        build_choice(settings, live.x_axis),
        build_button(tr("unpin"), changes={live.pins: ()}) if settings[live.pins] else None,
        build_button(tr("undo_changes"), changes={live.history: ()}) if changes else None,
        css_class="fm-row fm-curve-options",
    )
    return build_chart("curves", figure, caption), options, marker
