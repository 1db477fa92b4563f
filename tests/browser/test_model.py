import pytest
from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    get_url_query,
    list_clipped_formulas,
    measure_overflow,
    start_drag,
    wait_until_idle,
)
from playwright.sync_api import expect

LIST_HIGHLIGHTED_PARTS = """() => [...document.querySelectorAll("[data-part]")]
    .filter((element) => getComputedStyle(element).getPropertyValue("--highlight") === "1")
    .map((element) => element.dataset.part)"""


def find_arrow_tip(page, name):
    return page.get_by_role("slider", name=f"Latent vector {name}").locator("circle")


def measure_unit(page):
    """Return the number of pixels between the ticks 1 and 2."""
    first, second = (page.locator(".fm-plane-axes text").nth(index).bounding_box() for index in (2, 3))
    return second["x"] - first["x"]


def test_every_view_follows_an_arrow_before_it_is_released(visit):
    page = visit("model")
    unit, views = measure_unit(page), page.locator(".fm-model-views")
    height = views.bounding_box()["height"]
    start_drag(find_arrow_tip(page, "v₁"), -2 * unit, unit)  # from (1, 2) to (−1, 1)
    expect(page.locator(".fm-waterfall-total b")).to_have_text("−5.5")
    expect(page.get_by_label("v₁,₁")).to_have_value("−1")
    expect(page.locator(".fm-inner-products p").first).to_have_text("⟨v₁, v₂⟩ = (−1)·2 + 1·(−0.5) = −2.5")
    expect(page.locator(".fm-check b").first).to_have_text("−5.5")
    assert views.bounding_box()["height"] == height
    page.mouse.move(0, 0)
    expect(page.get_by_label("v₁,₁")).to_have_value("−2.5")  # the arrow stays inside the plane
    page.mouse.up()


def test_an_arrow_moves_by_touch_and_by_keyboard_and_its_axes_hold_still(visit):
    page = visit("model", size=PHONE_SIZE, v=4)
    unit = measure_unit(page) / 2  # the ticks are now 2 and 4
    drag_by_touch(find_arrow_tip(page, "v₁"), -3 * unit, 2 * unit)
    expect(page.get_by_label("v₁,₂")).to_have_value("0")
    expect(page.get_by_label("v₁,₁")).to_have_value("1")
    expect(page.locator(".fm-plane-axes text").first).to_have_text("−4")
    for key in ("ArrowUp", "ArrowUp", "Shift+ArrowLeft"):
        page.get_by_role("slider", name="Latent vector v₃").press(key)
    assert get_url_query(wait_until_idle(page)) == {"edited": "3", "v": "1_2_-2_0.5_0.5_-1_1_-0.5_0_-0.5_1.2"}


def test_pointing_at_one_view_highlights_the_others(visit):
    page = visit("model")
    pair = {"pair-0-3", "angle-pair-0-3", "v-0", "v-3", "x-0", "x-3", "sum-pair"}
    vector = {"v-0", "pair-0-1", "pair-0-2", "pair-0-3"}
    for selector, expected in (
        ('.fm-waterfall [data-part="pair-0-3"]', pair),
        ('.fm-equation [data-part="sum-linear"]', {"sum-linear", *(f"linear-{i}" for i in range(4))}),
        ('td[data-part="pair-0-3"]', pair),
        (".fm-arrow circle", vector),
        ('[aria-label="w₂"]', {"w-1", "linear-1"}),
    ):
        page.locator(selector).first.hover(force=True)  # an arrow's head covers its handle
        assert set(page.evaluate(LIST_HIGHLIGHTED_PARTS)) == expected


@pytest.mark.parametrize("size", [PHONE_SIZE, (1366, 768)])
def test_the_largest_example_is_not_clipped_in_presenter_mode(visit, size):
    x, v = ("_".join(["-9.8765"] * count) for count in (8, 32))
    page = visit("model", size=size, n=8, k=4, x=x, w=x, v=v, open="all", present=1)
    assert list_clipped_formulas(page) == []
    assert measure_overflow(page) == 0
    assert page.locator(".fm-grid input").first.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
