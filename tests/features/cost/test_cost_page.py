import time

import numpy as np
import pytest
from apps import get_page_text, open_page
from scenes import get_figure, get_text, list_verdicts, open_scene, run_action

from fm_lab.features.cost import measurements
from fm_lab.features.cost.measurements import MEASUREMENTS
from fm_lab.features.cost.settings import DIMENSION


@pytest.fixture(autouse=True)
def measured_benchmarks(monkeypatch):
    """Replace the clock by exact power laws, and return the benchmarks that have been run."""
    benchmarks = []

    def run_benchmark(benchmark):
        benchmarks.append(benchmark)
        sizes = np.array(benchmark.dimension_values, dtype=float)
        if benchmark.operation == "update":
            return {"dense": (1e-8 * sizes).tolist(), "sparse": [1e-4] * len(sizes)}
        return {"naive": (1e-9 * sizes**2).tolist(), "fast": (1e-8 * sizes).tolist()}

    monkeypatch.setattr(measurements, "run_benchmark", run_benchmark)
    return benchmarks


def open_finished_scene(**query):
    """Return the scene once its background jobs have finished, in a run that no other test has cached."""
    query, deadline = {"_run": MEASUREMENTS.next_run_index} | query, time.monotonic() + 60
    while (scene := open_scene("cost", **query)).select("[data-poll]"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return scene


def list_legend_entries(scene, chart_name):
    return [trace["name"] for trace in get_figure(scene, chart_name)["data"][::2]]


def test_the_page_renders_with_every_topic():
    assert "Is the benchmark fair?" in get_page_text(open_page("cost", open="all"))
    open_finished_scene(_run=0)


def test_the_prediction_question_is_graded_from_the_counts():
    assert "Yes: Neither" in get_text(open_finished_scene(_guess=2))


@pytest.mark.parametrize("zeros", [0, 90, 99])
@pytest.mark.parametrize(("n", "k", "rows"), [(4, 2, 32), (1024, 32, 128)])
def test_the_algorithms_agree(n, k, rows, zeros):
    assert list_verdicts(open_finished_scene(n=n, k=k, rows=rows, zeros=zeros)) == ["agree"]


def test_timings_are_measured_without_a_click_and_shared_across_settings(measured_benchmarks):
    run_index = MEASUREMENTS.next_run_index
    for query in {}, {"k": 16, "n": 64}:
        scene = open_finished_scene(_run=run_index, **query)
        assert list_legend_entries(scene, "times") == ["naive: slope <b>2.00</b>", "fast: slope <b>1.00</b>"]
        assert "$k$ = 8. At the largest size, naive takes 819 times as long" in get_text(scene)
        assert "takes 0.66 ms, and the sparse update takes 0.1 ms" in get_text(scene)
    assert len(measured_benchmarks) == 2


def test_measuring_again_uses_the_current_sizes_and_simultaneous_requests_share_a_run(measured_benchmarks):
    query = run_action("cost", "measure", k=16)
    assert run_action("cost", "measure", k=16) == query
    assert "dense rows, $k$ = 16." in get_text(open_finished_scene(**query))
    open_finished_scene(**run_action("cost", "measure", **query))
    assert [each.base_size.k for each in measured_benchmarks if each.operation == "interaction"] == [16, 16]


@pytest.mark.parametrize("dimension", DIMENSION.options)
@pytest.mark.parametrize(
    ("n", "zeros", "nonzeros"), [(512, 99, 5), (4, 90, 2), (1024, 90, 102), (8, 0, None)]
)
def test_the_chart_passes_through_the_displayed_counts(dimension, n, zeros, nonzeros):
    scene = open_finished_scene(n=n, zeros=zeros, against=dimension)
    markers = scene.select('[data-chart="counts"] .fm-point')
    if dimension == "nonzeros" and not zeros:
        assert markers == []
        assert "Yours have no zeros" in get_text(scene)
        return
    size = {"n": n, "k": 8, "nonzeros": nonzeros}[dimension]
    naive, fast = (trace["y"][trace["x"].index(size)] for trace in get_figure(scene, "counts")["data"])
    assert list(map(get_text, scene.select(".fm-algorithm-counts output"))) == [f"{naive:,}", f"{fast:,}"]
    assert len(markers) == 2
    assert f"{naive / fast:.3g} times" in get_text(scene)
    assert ("saves nothing" in get_text(scene)) == (naive <= fast)


def test_an_update_touches_the_rows_of_the_active_features():
    scene = open_finished_scene(user=6, item=1, device=3)
    rows = scene.select('.fm-update-rows [aria-pressed="true"] > :first-child')
    assert list(map(get_text, rows)) == ["User 6", "Item 1", "Device 3"]
    assert "3 of the 15 rows" in get_text(scene)
