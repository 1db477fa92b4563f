from browser_helpers import PHONE_SIZE, drag_by_touch, get_url_query, start_drag, wait_until_idle
from playwright.sync_api import expect

LOGISTIC_CHART = '[data-chart="logistic"]'
SCORE_SPAN = 10.6


def test_a_click_on_a_loss_curve_sets_the_score(visit):
    page = visit("losses")
    area = page.locator(f"{LOGISTIC_CHART} .nsewdrag").first.bounding_box()  # Plotly's own plot area
    page.mouse.click(area["x"] + area["width"] * (0.5 + 3 / SCORE_SPAN), area["y"] + 20)
    page.wait_for_url("**score=3")


def test_the_page_follows_a_drag_before_the_button_is_released(visit):
    page = visit("losses")
    width = page.locator(f"{LOGISTIC_CHART} .fm-overlay").bounding_box()["width"]
    start_drag(page.locator(f"{LOGISTIC_CHART} .fm-handle").first, 1.5 * width / SCORE_SPAN)
    expect(page.locator(f"{LOGISTIC_CHART} .fm-overlay text").last).to_have_text("g = −0.5")
    expect(page.get_by_role("slider", name="Prediction ŷ").first).to_have_value("0")
    # This section is off screen, so it is updated once the drag pauses.
    expect(page.locator('[data-chart="sigmoid"] .fm-overlay text').last).to_have_text("p = 0.500")
    page.mouse.up()


def test_the_handle_moves_by_touch_and_by_keyboard(visit):
    page = visit("losses", size=PHONE_SIZE)
    handle = page.locator(f"{LOGISTIC_CHART} .fm-handle").first
    drag_by_touch(
        handle, 2.5 * page.locator(f"{LOGISTIC_CHART} .fm-overlay").bounding_box()["width"] / SCORE_SPAN
    )
    assert get_url_query(wait_until_idle(page)) == {"score": "1"}
    handle.focus()
    for _ in range(12):
        page.keyboard.press("ArrowRight")
    assert get_url_query(wait_until_idle(page)) == {"score": "2.2"}


def test_superscripts_are_smaller_than_their_base(visit):
    """Fails if Streamlit's KaTeX module moves, or no longer matches its style sheet."""
    formula = visit("losses").locator(".fm-loss-panel fm-math").first
    get_font_size = "(element) => parseFloat(getComputedStyle(element).fontSize)"
    base_size = formula.locator(".katex").evaluate(get_font_size)
    assert formula.locator(".msupsub .mtight").last.evaluate(get_font_size) < 0.8 * base_size
