import json

import pytest
from apps import get_document, open_page
from scenes import get_text, list_verdicts, open_scene

from fm_lab.features.family.settings import MODEL


def get_node_text(scene, key):
    return get_text(scene.select_one(f'.fm-family-diagram > [data-key="{key}"] b'))


def list_visible_nodes(scene):
    return [node["data-node"] for node in scene.select("[data-node]:not([data-hidden])")]


def test_the_page_opens_on_the_worked_example_without_a_chart():
    document = get_document(open_page("family"))
    values = [get_node_text(document, key) for key in ("pair-0-1", "linear", "interaction", "score")]
    assert values == ["2", "−2.5", "4", "ŷ = 2"]
    assert not document.select("fm-chart")


@pytest.mark.parametrize(
    ("name", "pair_count", "vector_count", "has_mlp"),
    [
        ("lr", 0, 0, False),
        ("poly2", 6, 0, False),
        ("mf", 1, 3, False),
        ("fm", 6, 4, False),
        ("ffm", 6, 12, False),
        ("nfm", 0, 4, True),
        ("deepfm", 0, 4, True),
    ],
)
def test_each_model_shows_its_own_parts(name, pair_count, vector_count, has_mlp):
    scene = open_scene("family", model=name)
    nodes = list_visible_nodes(scene)
    vectors = scene.select('[data-node="feature"]:not([data-hidden]) > [data-kind="interaction"]')
    assert (nodes.count("pair"), len(vectors), "mlp" in nodes) == (pair_count, vector_count, has_mlp)


def test_every_model_has_the_same_keyed_elements_in_the_same_order():
    """The browser can animate only an element that it keeps in place."""
    scenes = [open_scene("family", model=name) for name in MODEL.options]
    keys = {
        tuple(node["data-key"] for node in scene.select(".fm-family-diagram [data-key]")) for scene in scenes
    }
    assert len(keys) == 1


@pytest.mark.parametrize("name", ["poly2", "ffm", "nfm", "deepfm"])
def test_the_switch_reduces_the_model_to_the_fm(name):
    assert get_node_text(open_scene("family", model=name), "score") != "ŷ = 2"
    scene = open_scene("family", model=name, reduced=1)
    assert (get_node_text(scene, "score"), list_verdicts(scene)) == ("ŷ = 2", ["agree"])


def test_the_lineage_selects_each_model_and_marks_the_current_one():
    buttons = open_scene("family", model="nfm").select(".fm-family-lineage button")
    assert {json.loads(button["data-set"])["model"] or "fm" for button in buttons} == set(MODEL.options)
    assert [get_text(button) for button in buttons if button["aria-pressed"] == "true"] == ["NFM"]


@pytest.mark.parametrize("query", [{}, {"x": "0_0_0_0"}, {"x": "10_-10_0.3_10", "v": "10_-10_7_10", "n": 2}])
def test_every_reduction_holds(query):
    assert list_verdicts(open_scene("family", open="reductions", **query)) == ["agree"] * 7


def test_the_rewrite_fails_for_ffm_unless_there_is_no_pair():
    def list_attempt_verdicts(**query):
        return [item["data-verdict"] for item in open_scene("family", **query).select("#section-rewrite li")]

    assert list_attempt_verdicts() == ["differ"] * 3
    assert list_attempt_verdicts(x="1_0_0_0") == ["agree"] * 3


def test_the_counts_follow_the_row_and_the_sliders():
    scene = open_scene("family", model="ffm", x="1_1_1_1", fields=10, factors=4)
    counts = [get_text(cell) for cell in scene.select(".fm-family-counts tbody td")]
    assert counts == ["29", "41,000,001", "28", "280"]
    assert [get_text(bar) for bar in scene.select("[data-selected] td > div > span")] == counts[1::2]


def test_both_matrices_mark_the_unobserved_pairs_and_only_poly2_leaves_them_at_zero():
    poly2, product, vectors = open_scene("family", rank=3).select(".fm-family-matrix")
    assert [get_text(cell) for cell in poly2.select("[data-unobserved]")] == ["0.0"] * 44
    assert len({get_text(cell) for cell in product.select("[data-unobserved]")}) > 5
    assert len(vectors.select("span")) == 12 * 3


def test_the_prediction_answer_is_deepfm_even_with_zero_vectors():
    scene = open_scene("family", _guess=3, v="0_0_0_0_0_0_0_0_0")
    assert get_text(scene.select_one('[data-verdict="right"]')) == "✓ Yes: DeepFM."
