"""The recordings of live training are charged to the memory quota."""

import gc
import time

import pytest
from scenes import get_text, open_scene, prepare_settings, run_action

from fm_lab.features.data import builtin_tables
from fm_lab.features.data.scene import PLAYER
from fm_lab.live_training import session_task as session_task_module
from fm_lab.live_training.recording import estimate_recording_bytes
from fm_lab.live_training.session_task import SessionTask
from fm_lab.runtime.memory_quota import MEMORY_QUOTA

REJECTION_TEXT = "too little free memory"


def create_session_task():
    experiment = builtin_tables.get_experiment("titanic")
    return SessionTask(experiment.task, "adam", experiment.get_default_config)


def find_recording(session_task, **query):
    return PLAYER.find_run(prepare_settings("data", _task=session_task.token, **query)).recording


def test_sessions_share_a_recording_which_is_charged_once_until_the_last_one_ends(set_free_bytes):
    first, second = create_session_task(), create_session_task()
    set_free_bytes(free_bytes := 100_000_000)
    recording = find_recording(first, seed=71)
    assert find_recording(second, seed=71) is recording
    recording_bytes = estimate_recording_bytes(recording.task, recording.spec)
    del recording, first
    gc.collect()
    assert MEMORY_QUOTA.free_bytes == free_bytes - recording_bytes
    del second
    gc.collect()
    assert MEMORY_QUOTA.free_bytes == free_bytes


def test_full_quota_rejects_a_run_and_keeps_the_earlier_one(set_free_bytes):
    session_task = create_session_task()
    earlier = find_recording(session_task, seed=72)
    set_free_bytes(0)
    query = {"_task": session_task.token, "seed": 73}
    scene = open_scene("data", **query)
    assert REJECTION_TEXT in get_text(scene.select_one(".fm-timeline"))
    assert not scene.select("[data-poll]")
    assert "_play" not in run_action("data", "advance", _play=1, **query)
    assert find_recording(session_task, seed=72) is earlier


def test_rejected_pin_is_not_polled(set_free_bytes):
    session_task = create_session_task()
    find_recording(session_task, seed=74)
    set_free_bytes(0)
    query = {"_task": session_task.token, "seed": 74, "pins": "seed=75&at=-1"}
    assert PLAYER.list_pins(prepare_settings("data", **query))[0].run.is_rejected
    assert not open_scene("data", **query).select("[data-poll]")


@pytest.mark.parametrize(("retry_delay", "is_retried"), [(60, False), (0.5, True)])
def test_rejected_run_is_retried_only_after_the_delay(set_free_bytes, monkeypatch, retry_delay, is_retried):
    monkeypatch.setattr(session_task_module, "RETRY_DELAY_SECONDS", retry_delay)
    session_task = create_session_task()
    set_free_bytes(0)
    assert find_recording(session_task, seed=76) is None
    set_free_bytes(100_000_000)
    time.sleep(0.5)
    assert (find_recording(session_task, seed=76) is not None) == is_retried
