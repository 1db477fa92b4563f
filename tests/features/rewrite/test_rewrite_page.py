import itertools
import re

import numpy as np
import pytest
from apps import get_page_text, open_page
from scenes import get_text, list_verdicts, open_scene

from fm_core import pair_term_naive
from fm_lab import i18n
from fm_lab.features.rewrite.proof_layout import ProofLayout, list_tiles

EXAMPLE_LINK = {"n": 3, "x": "1_2_3", "v": "1_3_2_0_0_0_0_0_2_-1_1"}
SIZES = list(itertools.product(range(2, 9), range(1, 5)))


def get_tile_values(line, kind):
    """Return the numbers on the visible tiles of `kind`, in an array whose other entries are 0."""
    tiles = open_scene("rewrite", line=line, **EXAMPLE_LINK).select(f".fm-proof-{kind}:not([inert])")
    indices = np.array([tile["data-key"].split("-")[1:] for tile in tiles], dtype=int)
    values = np.zeros(indices.max(axis=0) + 1)
    values[*indices.T] = [float(tile.contents[0].replace("−", "-")) for tile in tiles]
    return values


def get_boxes(n, k, line):
    return {(tile.kind, *tile.indices): tile.box for tile in list_tiles(ProofLayout(n, k, line))}


def test_the_page_renders_with_every_topic():
    assert "Line 0. The definition" in get_page_text(open_page("rewrite", open="all"))


@pytest.mark.parametrize("line", range(6))
def test_every_line_and_its_diagram_give_the_same_value(line):
    scene = open_scene("rewrite", line=line, open="substitution", **EXAMPLE_LINK)
    assert re.match(rf"Line {line}\..*Value: 44\.", get_text(scene.select_one(".fm-line-current")))
    assert list_verdicts(scene) == ["agree"]
    assert get_text(scene.select_one(".fm-proof-summary")).endswith("= 44")
    assert get_text(scene.select_one(".fm-line-substitution")).endswith(r"= \mathbf{44}$")


def test_the_diagrams_contain_each_lines_terms():
    assert get_tile_values(0, "pair").tolist() == [[0, 2, 12], [0, 0, 30]]
    grid = [[5, 2, 12], [2, 40, 30], [12, 30, 45]]
    assert get_tile_values(1, "pair").tolist() == grid
    assert get_tile_values(1, "diagonal").tolist() == [5, 40, 45]
    components = get_tile_values(2, "product")
    assert components.sum(axis=0).tolist() == grid
    columns, rows = get_tile_values(3, "column"), get_tile_values(3, "row")
    assert np.array_equal(columns[:, :, None] * rows[:, None, :], components)
    assert np.array_equal(get_tile_values(4, "square")[0], components.sum(axis=(1, 2)))
    assert get_tile_values(4, "component_diagonal")[1].tolist() == [4, 4, 9]
    X, V = get_tile_values(5, "input"), get_tile_values(5, "latent")
    assert X.tolist() == [[1, 2, 3], [3, 1, 2], [2, 3, 1]]
    assert np.array_equal(X @ V, get_tile_values(5, "sum"))
    assert np.array_equal((X @ V) ** 2, get_tile_values(5, "square"))
    assert np.array_equal(X**2 @ V**2, get_tile_values(5, "sum_of_squares"))
    assert np.array_equal(pair_term_naive(X, V), get_tile_values(5, "result").ravel())


@pytest.mark.parametrize(("n", "k"), SIZES)
def test_each_tile_moves_from_its_source_to_its_destination(n, k):
    boxes, last, f = [get_boxes(n, k, line) for line in range(6)], n - 1, k - 1
    assert all(list(line_boxes) == list(boxes[0]) for line_boxes in boxes)
    assert boxes[0]["pair", last, 0] == boxes[0]["pair", 0, last]
    assert boxes[0]["diagonal", last] == boxes[0]["pair", last, last]
    assert boxes[1]["product", f, 0, last] == boxes[1]["pair", 0, last]
    assert boxes[4]["product", f, 0, last] == boxes[4]["square", 0, f]
    assert boxes[4]["row", f, last] == boxes[4]["column", f, last]
    assert boxes[5]["column", f, last] == boxes[5]["sum", 0, f]


@pytest.mark.parametrize(("n", "k"), SIZES)
def test_visible_tiles_stay_in_their_frame_and_do_not_overlap(n, k):
    for line, panel in itertools.product(range(6), [None, *range(k)]):
        tiles = list_tiles(ProofLayout(n, k, line))
        boxes = np.reshape(
            [tile.box[:4] for tile in tiles if tile.is_visible and tile.box.panel == panel], (-1, 4)
        )
        starts, ends = boxes[:, :2] + 1e-9, boxes[:, :2] + boxes[:, 2:] - 1e-9
        assert np.all((starts >= 0) & (ends <= 1))
        overlaps = ((starts[:, None] < ends) & (starts < ends[:, None])).all(axis=2)
        assert overlaps.sum() == len(boxes)


def test_show_all_lists_each_line_with_its_multiplication_count():
    scene = open_scene("rewrite", all=1)
    counts = re.findall(r"Value: 4\. Multiplications: (\d+)", get_text(scene))
    assert list(map(int, counts)) == [24, 82, 121, 43, 35, 31]
    assert get_text(scene.select_one(".fm-line-counts button")) == f"{100 * 99 // 2 * (2 + 2):,}line 0"


def test_only_hides_the_other_controls():
    scene = open_scene("rewrite", only="line")
    assert scene.select(".fm-stepper")
    assert not scene.select("#section-proof [data-setting]:not([name=proof-tile])")
    assert not open_scene("rewrite", only="n").select(
        ".fm-rewrite-controls, .fm-line-counts :not([disabled])[data-set]"
    )


@pytest.mark.parametrize(
    ("n", "k", "expected_answer"), [(4, 2, "The definition"), (8, 2, "The rewrite"), (4, 1, "A tie")]
)
def test_the_prediction_question_is_graded_by_multiplication_count(n, k, expected_answer):
    assert f": {expected_answer}." in get_text(open_scene("rewrite", n=n, k=k, _guess=0))


def test_mistakes_are_evaluated_and_binary_features_mask_one():
    cells = open_scene("rewrite", open="slips", **EXAMPLE_LINK).select(".fm-table td:nth-child(3) > div")
    assert list(map(get_text, cells)) == ["69", "−37", "22", "134", "134", "88", "undefined"]
    assert get_text(open_scene("rewrite", open="slips", x="1_1_0_1")).count("undetected here") == 1


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_the_embedding_code_computes_the_interaction_term(language):
    code = i18n.get_entry(language, "rewrite.faq.embeddings.a").split("```")[1].removeprefix("python")
    namespace = {"V": np.random.default_rng(0).normal(size=(6, 3)), "ids": np.array([[0, 2, 5], [1, 3, 4]])}
    exec(code, namespace)
    assert namespace["pairs"] == pytest.approx(
        pair_term_naive(np.eye(6)[namespace["ids"]].sum(axis=1), namespace["V"])
    )


@pytest.mark.parametrize("values", [[0], [0.0001], [10], [-9.9999, 10, 0.0001]])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (8, 4)])
def test_extreme_values_agree_on_every_line(values, n, k):
    x, v = ("_".join(map(str, np.resize(values, count))) for count in (8, 32))
    for line in range(6):
        scene = open_scene("rewrite", n=n, k=k, x=x, v=v, line=line, open="slips.triples.substitution")
        assert list_verdicts(scene) == ["agree", "agree"]
        assert not re.search(r"(?i)\bnan\b", get_text(scene))
