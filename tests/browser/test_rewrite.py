import pytest
from browser_helpers import (
    PHONE_SIZE,
    find_control,
    get_url_query,
    list_clipped_formulas,
    measure_overflow,
    start_drag,
    throttle_page,
    wait_until_idle,
)
from playwright.sync_api import expect

RECORD_MOVING_TILES = """() => {
    window.movingTiles = new Set();
    document.addEventListener("transitionrun", ({ target, propertyName }) => {
        if (propertyName === "translate") movingTiles.add(target.dataset.key);
    });
}"""


def assert_current_line(page, index):
    expect(wait_until_idle(page).locator(".fm-line-current")).to_have_count(1)
    assert page.locator(".fm-proof").get_attribute("data-line") == str(index)


def test_a_tile_shows_its_term_and_follows_a_drag_in_the_editor(visit):
    page = visit("rewrite")
    tile, term = page.locator('[data-key="pair-1-3"]'), page.locator(".fm-proof-tiles span:visible")
    tile.hover()
    expect(term).to_have_text("⟨v₂, v₄⟩ x₂ x₄ = 1.25 × 2 × 1 = 2.5")
    assert term.bounding_box() == pytest.approx(page.locator(".fm-proof-summary").bounding_box(), abs=1)
    start_drag(page.get_by_label("x₄", exact=True), 40)
    expect(tile).not_to_contain_text("= 2.5")
    page.mouse.up()
    tile.locator("input").press("ArrowLeft")
    expect(term).to_have_text("⟨v₂, v₃⟩ x₂ x₃ = (−2.5) × 2 × 0 = 0")


def test_a_step_moves_the_tiles_unless_motion_is_reduced(visit):
    page = visit("rewrite", line=1)
    page.evaluate(RECORD_MOVING_TILES)
    page.get_by_role("button", name="Next →").click()
    page.wait_for_function("movingTiles.has('product-1-0-3')")
    page.emulate_media(reduced_motion="reduce")
    page.evaluate("movingTiles.clear()")
    page.get_by_role("button", name="Back").click()
    assert_current_line(page, 1)
    assert page.evaluate("movingTiles.size") == 0


@pytest.mark.parametrize("is_throttled", [False, True])
def test_presenter_keys_are_never_dropped_and_keep_the_current_line_in_view(visit, is_throttled):
    page = visit("rewrite", present=1)
    if is_throttled:
        throttle_page(page)
    for key in ["ArrowRight", "PageDown", "ArrowRight", "ArrowRight", "ArrowLeft", "PageUp"]:
        page.keyboard.press(key)
    assert_current_line(page, 2)
    controls = [
        page.get_by_role("radio", name="A tie"),
        find_control(page, "all").get_by_role("switch"),
        page.get_by_role("radio", name="中文"),
    ]
    for index, control in enumerate(controls, 3):
        control.click()
        page.keyboard.press("ArrowRight")
        assert_current_line(page, index)
        expect(page.locator(".fm-line-current")).to_be_in_viewport(ratio=0.99)
    assert get_url_query(page) == {"present": "1", "line": "5", "all": "1", "lang": "zh"}


@pytest.mark.parametrize("present", [0, 1])
def test_no_formula_is_clipped_on_a_phone(visit, present):
    page = visit(
        "rewrite",
        size=PHONE_SIZE,
        present=present,
        all=1,
        line=3,
        n=8,
        k=4,
        open="slips.triples.substitution",
    )
    assert list_clipped_formulas(page) == []
    assert measure_overflow(page) == 0
