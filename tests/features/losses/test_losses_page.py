import math

import pytest
from apps import get_page_text, open_page
from scenes import get_figure, get_text, list_verdicts, open_scene


def get_point_labels(scene, name):
    return [get_text(label) for label in scene.select(f'[data-chart="{name}"] text')]


def test_points_are_labeled_with_the_loss_and_its_derivative():
    scene = open_scene("losses", score=2, target=-1, label="minus")
    assert get_point_labels(scene, "squared") == ["4.5", "g = 3"]
    assert get_point_labels(scene, "logistic") == [
        f"{math.log(1 + math.e**2):.3g}",
        f"g = {1 / (1 + math.e**-2):.3g}",
    ]
    assert get_text(scene).count(r"\mathbf{2.127}") == 3  # every line of the cross-entropy
    assert "should fall" in get_text(scene)
    assert "should rise" not in get_text(scene)
    assert list_verdicts(scene) == ["agree", "agree"]


def test_changing_the_score_moves_only_the_overlay():
    before, after = (open_scene("losses", score=score).select("fm-chart") for score in (-1, 3))
    assert before == after
    assert get_figure(open_scene("losses", target=2), "squared")["data"][0]["y"][0] == 24.5


@pytest.mark.parametrize(("margin", "expected_count"), [(2, 0), (-710, 3), (40, 5), (710, 5)])
def test_inaccurate_forms_are_flagged(margin, expected_count):
    assert (
        len(open_scene("losses", margin=margin).select('.fm-loss-form[data-verdict="differ"]'))
        == expected_count
    )


def test_without_regularization_only_the_logistic_loss_has_no_minimum():
    assert "no minimum" in get_page_text(open_page("losses", beta=0))
    assert "the minimum is at $w$ = 1:" in get_page_text(open_page("losses", beta=0, loss="squared"))


def test_the_prediction_question_is_graded_from_the_derivative():
    text = get_text(open_scene("losses", _guess=0))
    assert "Yes: It hardly changes" in text
    assert "from −0.999954602 to −0.999999998" in text
