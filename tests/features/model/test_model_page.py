import json
import re

import numpy as np
import pytest
from apps import get_page_text, open_page
from scenes import get_figure, get_text, list_verdicts, open_scene, parse_settings

from fm_lab.worked_example.example import get_example


def parse_number(element):
    return float(element.text.replace("−", "-"))


def list_bar_values(scene):
    """Return each term, and then ŷ."""
    return [parse_number(value) for value in scene.select(".fm-waterfall > div > b")][:-1]


def list_arrow_tips(scene):
    """Return the tips' coordinates, as read from the axis ticks."""
    tick = scene.select_one(".fm-plane-axes text")
    scale = float(tick["x"]) / parse_number(tick)
    return [[float(tip["cx"]) / scale, -float(tip["cy"]) / scale] for tip in scene.select(".fm-arrow circle")]


def test_the_page_cites_the_paper_and_its_checks_agree():
    text = get_page_text(open_page("model", open="all"))
    assert "Rendle (2010), “Factorization Machines”, ICDM" in text
    assert text.count("they agree") == 2


def test_the_default_terms_match_a_manual_calculation():
    scene = open_scene("model")
    assert list_bar_values(scene) == [0.5, 1, -3, 0, -0.5, 2, 0, -0.5, 0, 2.5, 0, 2]
    assert [parse_number(value) for value in scene.select(".fm-equation b")] == [2, 0.5, -2.5, 4]
    assert "Linear term = 1 · 1 + (−1.5) · 2 + 2 · 0 + (−0.5) · 1 = −2.5" in get_text(scene)
    assert not scene.select("#section-example fm-chart")


def test_each_bar_starts_where_the_previous_one_ends():
    bars = open_scene("model").select(".fm-waterfall i")[:3]
    assert [re.findall(r"[\d.]+", bar["style"]) for bar in bars] == [
        ["50.0", "5.0"],
        ["55.0", "10.0"],
        ["35.0", "30.0"],
    ]


def test_the_selected_vectors_inner_products_are_shown_with_their_values():
    assert get_text(open_scene("model").select_one(".fm-inner-products p")) == "⟨v₂, v₁⟩ = 2·1 + (−0.5)·2 = 1"
    assert "⟨v₄, v₂⟩ = 0.5·2 + (−0.5)·(−0.5) = 1.25" in get_text(open_scene("model", edited=8))


def test_a_link_sets_every_value():
    scene = open_scene("model", n=3, x="1_2_3", w0=0, w="0_0_0", v="1_3_2_0_0_0_0_0_2_-1_1")
    assert list_bar_values(scene)[-1] == 44
    assert list_verdicts(scene) == ["agree"]


@pytest.mark.parametrize("value", [-10, 0, 0.0001, 10])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (3, 2), (8, 4)])
def test_extreme_values_give_the_closed_form_score(value, n, k):
    x, v = ("_".join(str(value) for _ in range(count)) for count in (8, 32))
    scene = open_scene("model", n=n, k=k, x=x, w=x, v=v, w0=value, open="all")
    expected = value + n * value**2 + n * (n - 1) / 2 * k * value**4
    assert parse_number(scene.select_one(".fm-waterfall-total b")) == pytest.approx(expected, rel=1e-3)
    assert list_verdicts(scene) == ["agree", "agree"]


@pytest.mark.parametrize(
    ("query", "factors"),
    [
        ({"k": 1}, [0]),
        ({"v": 9}, [0, 1]),
        ({"k": 3, "plane": 23}, [1, 2]),
        ({"k": 3, "plane": 34}, [0, 1]),
        ({"k": 4, "plane": 24, "n": 8}, [1, 3]),
    ],
)
def test_an_arrow_shows_and_drags_the_chosen_factors(query, factors):
    scene, V = open_scene("model", **query), get_example(parse_settings("model", **query)).model.V
    assert np.array(list_arrow_tips(scene))[:, : len(factors)] == pytest.approx(V[:, factors])
    axes = json.loads(scene.select(".fm-arrow")[2]["data-drag"]).values()
    edited = get_example(parse_settings("model", **query, **{axis["key"]: 7 for axis in axes})).model.V
    assert np.argwhere(edited == 7).tolist() == [[2, f] for f in factors]
    assert bool(scene.select(".fm-plane-signs")) == (V.shape[1] <= 2)


def test_the_positive_half_plane_faces_the_selected_vector():
    assert open_scene("model", edited=3).select_one(".fm-plane-signs")["transform"] == "rotate(-135.0)"
    assert "v₂ is the zero vector" in get_text(open_scene("model", k=1, v="1_0"))


def test_the_matrix_holds_the_symmetric_inner_products():
    rows = open_scene("model").select(".fm-inner-products tr")[1:]
    text = [[cell.text for cell in row.select("td")] for row in rows]
    assert text[1] == ["1", "", "−2.5", "1.25"]
    assert np.array_equal(text, np.transpose(text))


def test_only_removes_every_gesture_that_it_does_not_name():
    scene = open_scene("model", only="hours", k=3)
    assert not scene.select("[data-drag]")
    assert [field["data-control"] for field in scene.select("[data-control]")] == ["hours"]


def test_one_hot_encoding():
    scene = open_scene("model", viewer="c", film="alien", hours=0)
    assert [parse_number(cell) for cell in scene.select(".fm-encoded-row b")] == [0, 0, 1, 0, 1, 0, 0]
    assert "2 of these 7 features are non-zero" in get_text(scene)


def test_parameter_counts():
    scene = open_scene("model", features=100)
    assert "an FM has 901 parameters, and Poly2 has 5,051" in get_text(scene)
    assert [trace["y"][2] for trace in get_figure(scene, "counts")["data"]] == [5051, 901]


def test_the_prediction_question_is_graded_from_the_example():
    text = get_text(open_scene("model", _guess=2))
    assert "Yes: It quadruples" in text
    assert "from 4 to 16" in text
    assert "✗" in get_text(open_scene("model", _guess=1))


@pytest.mark.parametrize("query", [{"x": "0_0_0_0"}, {"n": 3, "k": 1, "x": "0.3_0.6_-0.2", "v": "1_1_1"}])
def test_an_interaction_term_of_zero_stays(query):
    text = get_text(open_scene("model", _guess=0, **query))
    assert "Yes: It stays" in text
    assert "from 0 to 0." in text


def test_a_tiny_interaction_term_still_quadruples():
    scene = open_scene("model", n=2, k=1, x="0.0001_0.0001", v="0.0001_0.0001", _guess=0)
    assert "The answer: It quadruples" in get_text(scene)
