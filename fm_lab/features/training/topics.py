"""The topics of "Go deeper" that use the displayed run: a sweep, slow motion and exports."""

import zlib
from functools import partial
from urllib.parse import quote

from cachetools import LRUCache

from fm_lab.features.training.datasets import get_task
from fm_lab.features.training.exports import format_curves_csv, generate_script
from fm_lab.features.training.figures import plot_sweep
from fm_lab.features.training.player import PLAYER, get_dataset_source, get_run_source
from fm_lab.features.training.settings import LIVE, REQUESTED_SWEEP, ROW_NUMBER, SWEEP_PARAMETER
from fm_lab.features.training.slow_motion import build_update, trace_run
from fm_lab.features.training.sweep import SweepResult, sweep_parameter
from fm_lab.live_training.playback import Playback
from fm_lab.live_training.settings import resolve_config
from fm_lab.plotting.figure import format_number
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.background import BackgroundResults, build_pending
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_button, build_choice, build_slider, get_option_label
from fm_lab.ui.scene.definition import Work
from fm_lab.ui.scene.footer import highlight_python, is_topic_open
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

_sweeps = BackgroundResults(max_count=128)
_traces = Cache(LRUCache(512))


def _build_sweep_result(settings: Settings, result: SweepResult, parameter: str) -> Html:
    tr, symbol = (
        Translator(settings.language, "training.sweep"),
        get_option_label(settings, SWEEP_PARAMETER, parameter),
    )
    caption = tr("all_diverged")
    if result.best_value is not None:
        epochs, best = format_number(result.epochs, 3), format_number(result.best_value)
        caption = tr("result", epochs=epochs, name=symbol, best=best)
    labels = Translator(settings.language, "live").get_entry("curves")
    return build_chart("sweep", plot_sweep(result, symbol, labels), caption)


def build_sweep(settings: Settings) -> Html:
    tr, dataset = Translator(settings.language, "training.sweep"), get_dataset_source(settings)
    config = resolve_config(settings, LIVE, get_run_source(settings).default_config)
    options = ("k",) if config.solver == "gibbs" else SWEEP_PARAMETER.options
    parameter = settings[SWEEP_PARAMETER] if settings[SWEEP_PARAMETER] in options else "k"
    inputs = dataset, config, parameter
    digest = f"{zlib.crc32(repr(inputs).encode()):x}"
    content: Html = t"<small>{tr.to_html('explanation')}</small>"
    if settings[REQUESTED_SWEEP] == digest:
        result = _sweeps.request(inputs, lambda: sweep_parameter(get_task(dataset), config, parameter))
        content = _build_sweep_result(settings, result, parameter) if result else build_pending(tr("pending"))
    choice = build_choice(settings, SWEEP_PARAMETER, value=parameter, options=options)
    button = build_button(
        tr("start"), changes={REQUESTED_SWEEP: digest, LIVE.is_playing: False}, style="primary"
    )
    return t'<div class="fm-row fm-curve-options">{choice}{button}</div>{content}'


def _find_paused_playback(settings: Settings) -> Playback | None:
    playback = None if settings[LIVE.is_playing] else PLAYER.find_playback(settings)
    return playback if playback and not playback.is_pending else None


def _get_trace_key(settings: Settings, playback: Playback) -> tuple[object, ...]:
    return playback.recording.spec, playback.step, settings[ROW_NUMBER]


def find_topic_work(settings: Settings) -> Work | None:
    """Return the next unit of work for slow motion and exports, which need the run at the displayed step."""
    is_slow_motion_open, is_export_open = is_topic_open(settings, "slow"), is_topic_open(settings, "away")
    if not (is_slow_motion_open or is_export_open) or (playback := _find_paused_playback(settings)) is None:
        return None
    recording, step, key = playback.recording, playback.step, _get_trace_key(settings, playback)
    needs_trace = is_slow_motion_open and key not in _traces
    if (run := recording.find_run(step)) is None:
        return partial(recording.replay_towards, step) if needs_trace or is_export_open else None
    if not needs_trace:
        return None
    return lambda: _traces.set(key, trace_run(run, recording.spec.get_config(step), settings[ROW_NUMBER] - 1))


def _build_unavailable_notice(settings: Settings, topic_key: str) -> Html:
    if settings[LIVE.is_playing]:
        return t"<p>{Translator(settings.language, topic_key)('pause_first')}</p>"
    return build_pending(Translator(settings.language, "live")("pending"))


def build_slow_motion(settings: Settings) -> Html:
    playback = _find_paused_playback(settings)
    trace = _traces.get(_get_trace_key(settings, playback)) if playback else None
    content = build_update(settings, trace) if trace else _build_unavailable_notice(settings, "training.slow")
    return t'<div class="fm-row">{build_slider(settings, ROW_NUMBER)}</div>{content}'


def build_exports(settings: Settings) -> Html:
    playback, tr = _find_paused_playback(settings), Translator(settings.language, "training.export")
    if playback is None or (run := playback.recording.find_run(playback.step)) is None:
        return _build_unavailable_notice(settings, "training.export")
    script = generate_script(run, get_dataset_source(settings))
    links = (
        t'<a class="fm-button" download="{file_name}" '
        t'href="data:{media_type};charset=utf-8,{quote(content)}">{label}</a>'
        for label, content, file_name, media_type in (
            (tr("curves"), format_curves_csv(run), "curves.csv", "text/csv"),
            (tr("script"), script, "repeat_run.py", "text/x-python"),
        )
    )
    return t'<div class="fm-row">{links}<small>{tr("extent")}</small></div>{highlight_python(script)}'
