import gc
from dataclasses import replace

import numpy as np
import pytest

from fm_core import SOLVERS
from fm_core.datasets import planted
from fm_lab.live_training import recording as recording_module
from fm_lab.live_training.playback import FRAME_BLOCK_SIZE, MIN_FRAMES_AHEAD, Playback
from fm_lab.live_training.recording import Recording
from fm_lab.live_training.session_task import SessionTask, create_session_player, get_finished_run
from fm_lab.live_training.settings import END, create_live_settings
from fm_lab.live_training.spec import RunSpec, Segment
from fm_lab.live_training.task import TrainingTask
from fm_lab.training.config import get_preset_config
from fm_lab.ui.page_registry import PAGES
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import InvalidSettingError

TASK = TrainingTask(planted(rows=200))
LIVE = create_live_settings("data", opens_finished=False)


def create_spec(solver="sgd", history=(), **overrides):
    return RunSpec(
        "key", replace(get_preset_config("planted", solver), **{"epochs": 20} | overrides), history
    )


def seek_playback(recording, position):
    playback = Playback(recording, position, is_eager=False)
    while work := playback.find_work():
        work()
    return playback


def train_directly(config, step_count, changes=()):
    """Return the validation loss from a plain Trainer. `changes` holds attribute values by step."""
    trainer = TASK.data.create_trainer(rescale=False, **TASK.get_trainer_arguments(config))
    for step in range(step_count):
        for name, value in dict(changes).get(step, {}).items():
            setattr(trainer, name, value)
        trainer.step()
    return TASK.evaluate_scores(TASK.data.y_validation, trainer.score(TASK.data.X_validation)).loss


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_position_shows_the_model_of_an_uninterrupted_trainer(solver):
    spec = create_spec(solver, batch_size=8)
    recording = Recording(TASK, spec)
    last_step = seek_playback(recording, END).step
    for step in (last_step, last_step - 1, 0, 1, 2 * last_step // 3, 2 * last_step // 3 + 1):
        frame = seek_playback(recording, step).frame
        assert (frame.step, frame.checkpoint.validation_loss) == (step, train_directly(spec.config, step))


@pytest.mark.parametrize("has_parent", [False, True])
def test_a_change_applies_from_its_step_whether_or_not_the_parent_is_cached(has_parent):
    original = create_spec(batch_size=8)
    spec = create_spec(learning_rate=0.05, batch_size=32, history=original.get_history_until(301))
    assert spec.get_parent() == original
    parent = seek_playback(Recording(TASK, original), END).recording if has_parent else None
    recording = Recording(TASK, spec, parent=parent)
    assert (recording.progress.frames[-1].step > 0) == has_parent
    frame = seek_playback(recording, END).frame
    changes = {301: {"learning_rate": 0.05, "batch_size": 32}}
    assert recording.finished_run.get_argument_changes() == changes
    assert frame.checkpoint.validation_loss == train_directly(original.config, frame.step, changes)
    assert np.all(np.diff([frame.step for frame in recording.progress.frames]) > 0)


def test_a_change_that_is_reverted_or_unused_gives_the_same_run():
    spec = create_spec()
    assert spec._replace(history=spec.get_history_until(9)).merge_segments() == spec
    als = create_spec("als")
    assert als._replace(history=(Segment(3, 5.0, als.config.beta, 1),)).merge_segments() == als


def test_an_expensive_run_is_trained_only_a_little_past_the_displayed_frame():
    playback = seek_playback(Recording(TASK, create_spec(batch_size=1, epochs=500)), 0)
    assert MIN_FRAMES_AHEAD < len(playback.recording.progress.frames) <= MIN_FRAMES_AHEAD + FRAME_BLOCK_SIZE
    assert not playback.is_pending


def test_a_long_recording_is_bounded_and_still_replays_any_step(monkeypatch):
    monkeypatch.setattr(recording_module, "MAX_FRAMES", 30)
    monkeypatch.setattr(recording_module, "RECENT_FRAME_COUNT", 10)
    monkeypatch.setattr(recording_module, "MAX_SNAPSHOTS", 2)
    spec = create_spec(batch_size=8)
    recording = seek_playback(Recording(TASK, spec), END).recording
    assert len(recording.progress.frames) <= 30 < recording.progress.recorded_count
    assert seek_playback(recording, 7).frame.checkpoint.validation_loss == train_directly(spec.config, 7)


@pytest.mark.parametrize(
    "text", ["5", "5_0.1_0.0", "0_0.1_0.0_8", "5_nan_0.0_8", "5_0.1_0.0_0", "5_0.1_0.0_8__5_0.2_0.0_8"]
)
def test_invalid_history_is_rejected(text):
    with pytest.raises(InvalidSettingError):
        LIVE.history.parse(text)


def test_session_run_finishes_only_at_its_end_and_is_freed_with_its_task():
    player = create_session_player(LIVE)
    session_task = SessionTask(TASK, "als", lambda solver: get_preset_config("planted", solver))
    settings = Settings(PAGES[0], "en", {LIVE.task_token: session_task.token})
    settings = settings.apply_changes(player.actions["play"](settings))
    while settings[LIVE.is_playing]:
        while work := player.find_work(settings):
            work()
        assert (get_finished_run(player, session_task, settings) is None) == (
            0 <= settings[LIVE.position] < 30
        )
        settings = settings.apply_changes(player.actions["advance"](settings))
    assert get_finished_run(player, session_task, settings).trainer.epochs == 30
    del session_task, work
    gc.collect()
    assert player.find_source(settings) is None
