import csv
import io
import json
import runpy
from urllib.parse import unquote

import numpy as np
import pytest
from apps import get_page_text, open_page
from cachetools import LRUCache
from scenes import get_figure, get_text, list_verdicts, open_scene, parse_settings
from training_page import change_control, click_button, get_playback, play_to_end, run_actions

from fm_lab.features.training import datasets
from fm_lab.features.training.player import PLAYER, record_default_run
from fm_lab.live_training.settings import MAX_SEGMENTS
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.builder import build_scene

FRAME_SECONDS = 0.04


def list_legend_traces(query):
    figure = get_figure(open_scene("training", **query), "curves")
    return {trace["name"]: trace for trace in figure["data"] if trace.get("showlegend", True)}


def download_exports(query):
    """Return the text of each file, by name."""
    links = open_scene("training", open="away", **query).select("a[download]")
    return {link["download"]: unquote(link["href"].partition(",")[2]) for link in links}


def execute_script(query, directory, capsys):
    """Run the downloadable script, and return its output lines."""
    path = directory / "repeat_run.py"
    path.write_text(download_exports(query)[path.name], encoding="utf-8")
    runpy.run_path(str(path))
    return capsys.readouterr().out.splitlines()


def assert_output_matches(lines, checkpoint):
    expected = [checkpoint.epoch, checkpoint.validation_loss, checkpoint.validation_metric]
    assert [float(line.split()[-1]) for line in lines] == pytest.approx(expected, rel=1e-6)


def test_page_opens_on_the_finished_run_that_was_recorded_at_start_up():
    record_default_run()
    assert PLAYER.find_work(parse_settings("training")) is None
    assert "Epoch 30.0 · step 480" in get_page_text(open_page("training"))


def test_timeline_offers_every_frame_and_only_the_frame_sections_change():
    steps = json.loads(open_scene("training").select_one('[data-setting="at"]')["data-options"])
    assert len(steps) > 100
    assert (steps[0], steps[-1]) == ("0", "-1")
    first, second = (build_scene(parse_settings("training", at=step)) for step in steps[20:22])
    assert {name for name in first if first[name] != second[name]} == {"run-timeline", "run-picture"}


def test_movielens_defaults_outperform_the_baseline_within_12_seconds_of_frames():
    recording = get_playback(data="ratings").recording
    is_better = [
        frame.checkpoint.validation_metric < recording.baseline.metric - 0.015
        for frame in recording.progress.frames
    ]
    assert is_better.index(True) * FRAME_SECONDS < 12
    assert is_better[-1]


@pytest.mark.parametrize("dataset_name", datasets.DATASET_NAMES)
@pytest.mark.parametrize("solver", ["adam", "gibbs"])
def test_every_dataset_plays(dataset_name, solver):
    start = {"data": dataset_name, "solver": solver, "epochs": 2, "at": 0}
    query = run_actions(start, "play", "advance", "pause")
    assert get_playback(**query).frame.step == int(query["at"]) > 0
    before, after = (open_scene("training", **q).select_one(".fm-picture") for q in (start, query))
    assert before != after


def test_learning_rate_applies_from_the_displayed_step_and_k_restarts_the_run():
    playing = run_actions({}, "play", "advance", "advance")
    query = change_control(change_control(playing, "rate", 0.02), "rate", 0.05)
    assert (query["at"], query["_play"]) == (playing["at"], "1")
    finished_query, (run,) = play_to_end(query)
    assert run.get_argument_changes() == {int(playing["at"]): {"learning_rate": 0.05}}
    shapes = get_figure(open_scene("training", **finished_query), "curves")["layout"]["shapes"]
    assert [shape["label"]["text"] for shape in shapes] == ["η = 0.05"]
    assert change_control(query, "k", 1) == {"k": "1", "rate": "0.05", "at": "0", "_play": "1"}
    assert change_control(finished_query, "data", "ratings") == {"data": "ratings"}
    assert change_control(finished_query, "solver", "sgd") == {"solver": "sgd"}


def test_learning_rate_change_on_a_finished_run_applies_to_the_whole_run():
    assert change_control({"earlier": "5_0.02_0.001_64"}, "rate", 0.05) == {"rate": "0.05"}


def test_changes_past_the_limit_keep_a_valid_address():
    query = {"epochs": 2, "at": 0}
    for index in range(MAX_SEGMENTS + 2):
        query = change_control(run_actions(query, "step"), "rate", (0.02, 0.05)[index % 2])
    assert len(get_playback(**query).recording.spec.history) <= MAX_SEGMENTS


def test_run_survives_the_eviction_of_its_task_by_other_sessions(monkeypatch):
    monkeypatch.setattr(datasets, "_generated_tasks", Cache(LRUCache(1)))
    recording = get_playback(seed=71, epochs=2).recording
    get_playback(seed=72, epochs=2)
    assert get_playback(seed=71, epochs=2).recording is recording


@pytest.mark.parametrize(
    ("start", "expected"), [({}, 5), ({"at": 300}, 305), ({"solver": "als", "at": 0}, 5)]
)
def test_each_step_makes_one_update_and_reset_discards_them(start, expected):
    query = run_actions(start, *["step"] * 5)
    assert get_playback(**query).frame.step == expected
    assert get_playback(**run_actions(query, "reset")).frame.step == 0


def test_play_resumes_a_paused_run_and_restarts_a_finished_one():
    assert run_actions({"at": 100}, "play")["at"] == "100"
    assert run_actions({}, "play")["at"] == "0"
    assert run_actions({"at": 100}, "advance") == {"at": "100"}


@pytest.mark.parametrize("solver", ["sgd", "adam"])
def test_divergence_stops_the_run_with_a_warning(solver):
    query, (run,) = play_to_end(run_actions({"solver": solver, "rate": 100}, "play"))
    scene = open_scene("training", open="all", **query)
    assert "diverged in epoch 1" in get_text(scene)
    assert "diverged" in get_figure(scene, "curves")["layout"]["annotations"][0]["text"]
    assert np.isfinite(run.checkpoints).all()


@pytest.mark.parametrize(
    "settings",
    [{}, {"data": "spiral", "solver": "als"}, {"data": "liked"}, {"data": "ratings", "solver": "gibbs"}],
)
def test_exports_reproduce_the_displayed_step_of_a_run_whose_settings_changed(settings, tmp_path, capsys):
    query = run_actions({"epochs": 5, "at": 0, **settings}, "step")
    if settings.get("solver") != "gibbs":
        query = run_actions(change_control(query, "beta", 0.01), "step")
    if "solver" not in settings:
        query = run_actions(change_control(query, "batch", 512), "step")
    playback = get_playback(**query)
    assert len(playback.recording.spec.history) == playback.step - 1
    assert_output_matches(execute_script(query, tmp_path, capsys), playback.frame.checkpoint)
    rows = list(csv.DictReader(io.StringIO(download_exports(query)["curves.csv"])))
    metric = float(rows[-1][f"validation_{playback.recording.task.metric_name}"])
    assert metric == playback.frame.checkpoint.validation_metric


@pytest.mark.parametrize("query", [{"solver": "sgd", "rate": 10}, {"solver": "adam", "rate": 100}])
def test_script_of_a_diverged_run_prints_the_displayed_metric(query, tmp_path, capsys):
    playback = get_playback(**query)
    *metric_lines, error_line = execute_script(query, tmp_path, capsys)
    assert playback.frame.checkpoint.validation_metric > 1000
    assert_output_matches(metric_lines, playback.frame.checkpoint)
    assert error_line == str(playback.recording.progress.divergence)


@pytest.mark.parametrize(("dataset_name", "metric"), [("planted", "rmse"), ("classes", "auc")])
def test_csv_header_is_the_released_one(dataset_name, metric):
    expected = f"epoch,seconds,training_loss,validation_loss,training_{metric},validation_{metric}"
    assert download_exports({"data": dataset_name})["curves.csv"].splitlines()[0] == expected


def test_each_pin_has_its_own_label_color_and_dash():
    query = {"epochs": 2}
    for k in (0, 1, 2, 4, 6):
        query = change_control(run_actions(query, "pin", "pin"), "k", k)
    pins = {
        name: trace["line"] for name, trace in list_legend_traces(query).items() if name.startswith("k =")
    }
    assert list(pins) == ["k = 0", "k = 1", "k = 2", "k = 4"]
    assert (
        len({line["color"] for line in pins.values()}) == len({line["dash"] for line in pins.values()}) == 4
    )
    assert "pins" not in click_button(query, "Clear pinned runs")


@pytest.mark.parametrize(("step_count", "expected"), [(0, "η = 0.01"), (1, "η = 0.01 → 0.05")])
def test_pin_of_a_partial_run_is_labeled_only_with_learning_rates_that_it_used(step_count, expected):
    query = change_control(run_actions({"epochs": 500, "batch": 1, "at": 0}, "step"), "rate", 0.05)
    assert expected in list_legend_traces(run_actions(query, *["step"] * step_count, "pin", "reset"))


def test_sweep_over_k_finds_the_planted_rank():
    query = click_button({"open": "compare", "rows": 500, "noise": 1, "beta": 0}, "Run the sweep")
    while (scene := open_scene("training", **query)).select("[data-poll]"):
        pass
    assert "lowest at k = 3" in get_text(scene)
    assert "lowest at" not in get_text(open_scene("training", **change_control(query, "beta", 0.01)))


@pytest.mark.parametrize("settings", [{}, {"k": 0}, {"data": "band"}, {"data": "liked"}])
def test_slow_motion_formula_agrees_with_the_computed_gradient(settings):
    assert list_verdicts(open_scene("training", open="slow", row=7, at=1, epochs=2, **settings)) == ["agree"]


@pytest.mark.parametrize(
    ("solver", "expected"), [("sgd", {"rate", "beta", "batch"}), ("als", {"beta"}), ("gibbs", set())]
)
def test_only_the_sliders_that_the_solver_uses_are_shown(solver, expected):
    codes = {
        field["data-control"] for field in open_scene("training", solver=solver).select("[data-control]")
    }
    assert codes & {"rate", "beta", "batch"} == expected


@pytest.mark.parametrize(("code", "group_count"), [("k", 1), ("noise", 1), ("experiment", 0)])
def test_only_leaves_no_empty_group(code, group_count):
    groups = open_scene("training", only=code).select(".fm-run-group")
    assert [group.select_one("[data-control]")["data-control"] for group in groups] == [code] * group_count


@pytest.mark.parametrize(("language", "expected"), [("en", "upper bound"), ("zh", "上界")])
def test_solver_help_states_that_als_minimizes_a_bound_for_classification(language, expected):
    assert expected in get_text(open_scene("training", lang=language).select_one("#help-solver"))


@pytest.mark.parametrize(("solver", "has_best_marker"), [("als", True), ("gibbs", False)])
def test_the_best_checkpoint_is_marked_unless_the_model_is_an_average(solver, has_best_marker):
    traces = get_figure(open_scene("training", solver=solver, epochs=2), "curves")["data"]
    assert ("best" in [trace["name"] for trace in traces]) == has_best_marker
