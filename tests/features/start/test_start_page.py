import re

import numpy as np
import pytest
from apps import get_document, get_page_text, open_page
from scenes import get_text, open_scene

from fm_lab.features.start.ratings import generate_ratings
from fm_lab.ui.page_registry import PAGES


def read_drawn_ratings(panel):
    """Return the rating that each cell's color stands for, or NaN for an empty cell."""
    ratings = np.full((16, 16), np.nan)
    for path in panel.select("path"):
        hue, percentage = re.search(r"--(low|high)\) (\d+)%", path["style"]).groups()
        for column, row in re.findall(r"M(\d+) (\d+)", path["d"]):
            ratings[int(row), int(column)] = 3 + (1.6 if hue == "high" else -1.6) * int(percentage) / 100
    return ratings.ravel()


def get_panel(scene, name):
    return scene.select_one(f'[data-panel="{name}"]')


def read_numbers(element, selector):
    return [float(number.text.replace("−", "-").rstrip("★")) for number in element.select(f"{selector} b")]


def test_the_page_links_to_every_other_page_by_chapter_and_has_no_plotly_chart():
    app = open_page("start", open="all")
    document = get_document(app)
    assert "recovers the pattern" in get_page_text(app)
    assert [link["data-page"] for link in document.select(".fm-course-map a")] == [
        page.name for page in PAGES[1:]
    ]
    assert len(document.select(".fm-course-map h3")) == len({page.chapter for page in PAGES})
    assert not document.select("fm-chart")


@pytest.mark.parametrize("name", ["linear", "poly2", "fm"])
def test_the_reported_rmse_matches_the_drawn_predictions(name):
    table, panel = generate_ratings(0.5, 0.2, 0), get_panel(open_scene("start"), name)
    errors = read_drawn_ratings(panel) - table.ratings.clip(1.4, 4.6)
    expected = [np.sqrt(np.mean(errors[mask] ** 2)) for mask in (~table.train_mask, table.train_mask)]
    assert read_numbers(panel, ".fm-board-metrics")[:2] == pytest.approx(expected, abs=0.06)


def test_the_training_panel_hides_exactly_the_test_cells():
    table, panel = generate_ratings(0.3, 0.2, 0), get_panel(open_scene("start", seen=30), "training")
    assert np.array_equal(np.isnan(read_drawn_ratings(panel)), ~table.train_mask)
    assert list("".join(row.text for row in panel.select("text"))) == [
        f"{rating:.0f}" if is_seen else "?"
        for rating, is_seen in zip(table.ratings, table.train_mask, strict=True)
    ]


@pytest.mark.parametrize(
    ("query", "user", "item"),
    [({"cell": 20}, 2, 4), ({"cell": 20, "item": 16}, 2, 16), ({"cell": 256}, 16, 16)],
)
def test_the_selected_cells_terms_add_up_to_its_drawn_prediction(query, user, item):
    scene, cell = open_scene("start", **query), 16 * (user - 1) + item - 1
    assert f"User {user}, item {item}:" in get_text(scene)
    for name in ("linear", "poly2", "fm"):
        panel = get_panel(scene, name)
        (prediction,) = read_numbers(panel, ".fm-board-total")
        assert sum(read_numbers(panel, ".fm-board-term")) == pytest.approx(prediction, abs=0.07)
        assert read_drawn_ratings(panel)[cell] == pytest.approx(np.clip(prediction, 1.4, 4.6), abs=0.13)


def test_the_page_reports_failure_with_few_training_cells():
    assert "✓ Yes: It fails" in get_text(open_scene("start", _guess=2))
    text = get_text(open_scene("start", seen=10))
    assert "the FM fails too" in text
    assert "26 training ratings are too few" in text


def test_too_many_factors_are_reported_as_overfitting():
    text = get_text(open_scene("start", seen=90, k=6, noise=1))
    true_k_panel = get_panel(open_scene("start", seen=90, k=2, noise=1), "fm")
    assert "The FM overfits: its extra factors" in text
    assert f"falls to {read_numbers(true_k_panel, '.fm-board-main')[0]:.2f}." in text
