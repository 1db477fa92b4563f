import time

import numpy as np
import pytest
from apps import get_document, open_page
from scenes import get_text, list_verdicts, open_scene, parse_settings

from fm_lab.features.retrieval import movielens_sections
from fm_lab.features.retrieval.experiment import request_experiment
from fm_lab.features.retrieval.metrics import RankingEvaluation
from fm_lab.features.retrieval.scene import SCENE
from fm_lab.ui.scene.markup import to_markup


@pytest.fixture(scope="module")
def experiment():
    while (result := request_experiment()) is None:
        time.sleep(0.1)
    return result


def read_column(scene, name):
    return [get_text(cell) for cell in scene.select(f'[data-column="{name}"] > span') if get_text(cell)]


def test_the_example_needs_no_training_and_no_chart(monkeypatch):
    monkeypatch.setattr(movielens_sections, "request_experiment", lambda: None)
    settings = parse_settings("retrieval")
    html = {name: to_markup(build(settings)) for name, build in SCENE.sections.items()}
    assert [name for name in html if "data-poll" in html[name]] == ["metrics", "timing", "top"]
    assert "<progress" in html["metrics"]
    assert "fm-chart" not in html["example"]


@pytest.mark.parametrize("user_sum", ["1_0.6", "0_0", "-2.2_2.2"])
def test_the_product_ranks_as_the_full_model_does(user_sum):
    scene = open_scene("retrieval", s=user_sum, item="E")
    assert read_column(scene, "scores")[1::2] == read_column(scene, "full")[1::2]
    assert set(list_verdicts(scene)) == {"agree"}


def test_the_default_scores_match_a_manual_calculation():
    assert read_column(open_scene("retrieval"), "scores")[:4] == ["2.26", "#1", "2", "#2"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"drop": 1}, "2 of the items have the wrong rank"),
        ({"cosine": 1}, "of the items have the wrong rank"),
        ({"drop": 1, "cosine": 1, "s": "0_0"}, "5 of the items have the wrong rank"),
        ({"drop": 1, "s": "2.2_1"}, "happen to agree"),
        ({"drop": 1, "s": "-2.2_-2.2"}, "no longer the FM"),  # the top item has b_I = 0
    ],
)
def test_a_mistake_fails_the_check_and_reports_its_effect(query, expected):
    section = open_scene("retrieval", **query).select_one("#section-example")
    assert list_verdicts(section) == ["differ"]
    assert expected in get_text(section)


def test_the_displayed_sums_have_the_limits_of_the_definitions(experiment):
    text = get_text(open_scene("retrieval"))
    assert r"\sum_{i=1}^{u} \sum_{j=u+1}^{n}" in text
    assert r"\frac{\sum_{i=1}^{K} h_{i} d_{i}}{\sum_{i=1}^{M} d_{i}}" in text


def test_doubling_the_user_sum_changes_the_top_item():
    text = get_text(open_scene("retrieval", _guess=1).select_one(".fm-prediction"))
    assert "✓" in text
    assert "from A to B" in text


def test_the_reported_recall_equals_that_of_the_full_model_on_every_row(experiment):
    feedback, recalls = experiment.feedback, []
    for user, positives in enumerate(feedback.test):
        items = np.flatnonzero(~feedback.training[user] & ~feedback.validation[user])
        scores = experiment.model.fm.score(feedback.encode_pairs(np.full(len(items), user), items))
        recalls.append(positives[items[np.argsort(-scores)[:7]]].sum() / positives.sum())
    cell = open_scene("retrieval", cutoff=7).select_one('tr[data-ranker="fm"] td')
    assert get_text(cell) == f"{np.mean(recalls):.3f}"
    assert experiment.times.max_difference < 1e-12


@pytest.mark.parametrize("mistake", ["drop", "cosine"])
def test_the_fm_beats_popularity_and_each_mistake(experiment, mistake):
    text = get_text(open_scene("retrieval", **{mistake: 1}).select_one("#section-metrics"))
    assert "higher than that of popularity" in text
    assert "This scoring loses" in text


@pytest.mark.parametrize(("shift", "expected"), [(0.2, "higher"), (-0.2, "lower"), (0.01, "similar")])
def test_a_comparison_needs_two_standard_errors(shift, expected):
    baseline = np.full((100, 1), 0.5)
    recalls = baseline + shift + np.resize([0.2, -0.2], (100, 1)), baseline
    evaluations = (RankingEvaluation(None, None, {"recall": recall}) for recall in recalls)
    assert movielens_sections.compare_recall(*evaluations, cutoff=1) == expected


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_last_user_has_two_lists_and_cold_start_is_linked(experiment, language):
    document = get_document(open_page("retrieval", user=671, lang=language))
    assert len(document.select(".fm-retrieval-list li")) == 20
    assert list_verdicts(document) == ["agree"] * 3
    assert document.select('a[href^="./data?table=films&step=films"]')
